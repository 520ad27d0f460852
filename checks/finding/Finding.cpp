#include "checks/finding/Finding.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>
#include <set>

namespace warplint {

void forEachPlace(Finding &finding, llvm::function_ref<void(Place &)> visit) {
  visit(finding.place);
  for (Remark &note : finding.notes)
    visit(note.place);
  for (Place &place : finding.also)
    visit(place);
  if (finding.fix)
    for (Edit &edit : finding.fix->edits)
      visit(edit.place);
}

void mergeFindings(std::vector<Finding> &findings) {
  const auto rank = [](const Finding &finding) {
    const double speedup = finding.speedup.value_or(std::numeric_limits<double>::infinity());
    return std::tuple<bool, double, const Place &, llvm::StringRef, const std::string &, const std::string &,
                      const std::vector<Place> &>(finding.severity != Severity::Warning, -speedup, finding.place,
                                                  nameOf(finding.check), finding.kernel, finding.message, finding.also);
  };
  llvm::sort(findings, [&](const Finding &a, const Finding &b) { return rank(a) < rank(b); });

  std::set<std::tuple<CheckId, std::string, unsigned>> reported;
  std::vector<Finding> merged;
  for (Finding &finding : findings) {
    const auto isRepeat = [&](const Place &place) {
      return !reported.emplace(finding.check, place.file, place.line).second;
    };
    const bool repeated = isRepeat(finding.place);
    llvm::erase_if(finding.also, isRepeat);
    if (!repeated) {
      merged.push_back(std::move(finding));
      continue;
    }
    // The lines that only this finding has join the one that took its place.
    for (Finding &kept : merged) {
      const auto isSameLine = [&](const Place &place) {
        return place.file == finding.place.file && place.line == finding.place.line;
      };
      if (kept.check == finding.check && (isSameLine(kept.place) || llvm::any_of(kept.also, isSameLine))) {
        llvm::append_range(kept.also, finding.also);
        // Another unit's instance or launch may not bear the edit.
        if (kept.severity == finding.severity && kept.place == finding.place && !finding.fix)
          kept.fix.reset();
        break;
      }
    }
  }
  findings = std::move(merged);
}

} // namespace warplint
