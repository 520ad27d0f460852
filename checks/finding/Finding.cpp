#include "checks/finding/Finding.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>
#include <set>

namespace warplint {

namespace {

void absorb(Finding &kept, const Finding &repeat) {
  llvm::append_range(kept.also, repeat.also);
  if (kept.severity != repeat.severity)
    return;
  kept.estimatedSaving = std::max(kept.estimatedSaving, repeat.estimatedSaving);
  // Another unit's instance or launch may not bear the edit.
  if (kept.place == repeat.place && (!repeat.fix || (kept.fix && kept.fix->edits != repeat.fix->edits)))
    kept.fix.reset();
  // Several units may have judged the same recorded launch.
  if (kept.savedMicroseconds && repeat.savedMicroseconds && kept.savedMicroseconds != repeat.savedMicroseconds)
    *kept.savedMicroseconds += *repeat.savedMicroseconds;
  const auto writtenName = [](llvm::StringRef kernel) { return kernel.split('<').first; };
  std::vector<Remark> others = repeat.otherKernels;
  others.push_back({repeat.place, repeat.kernel});
  for (const Remark &other : others)
    if (writtenName(other.message) != writtenName(kept.kernel) &&
        llvm::none_of(kept.otherKernels,
                      [&](const Remark &known) { return writtenName(known.message) == writtenName(other.message); }))
      kept.otherKernels.push_back(other);
}

} // namespace

void forEachPlace(Finding &finding, llvm::function_ref<void(Place &)> visit) {
  visit(finding.place);
  for (Remark &note : llvm::concat<Remark>(finding.notes, finding.otherKernels))
    visit(note.place);
  for (Place &place : finding.also)
    visit(place);
  if (finding.fix)
    for (Edit &edit : finding.fix->edits)
      visit(edit.place);
}

void mergeFindings(std::vector<Finding> &findings) {
  // Of the findings at one line, that with the greatest gain speaks for the rest. The lines then go by what they save.
  bool isMerged = false;
  const auto rank = [&](const Finding &finding) {
    const double speedup = finding.speedup.value_or(std::numeric_limits<double>::infinity());
    return std::tuple<bool, double, double, double, const Place &, llvm::StringRef, const std::string &,
                      const std::string &, const std::vector<Place> &>(
        finding.severity != Severity::Warning, finding.speedup ? -finding.savedMicroseconds.value_or(0) : -speedup,
        isMerged && finding.speedup ? -finding.estimatedSaving.value_or(0) : 0, -speedup, finding.place,
        nameOf(finding.check), finding.kernel, finding.message, finding.also);
  };
  const auto isEarlier = [&](const Finding &a, const Finding &b) { return rank(a) < rank(b); };
  llvm::sort(findings, isEarlier);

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
        absorb(kept, finding);
        break;
      }
    }
  }
  isMerged = true;
  llvm::sort(merged, isEarlier);
  findings = std::move(merged);
}

} // namespace warplint
