#include "driver/commands/FixCheck.h"

#include "driver/commands/Compare.h"
#include "driver/project/Paths.h"

namespace warplint {

llvm::Expected<std::string> FixCheck::differenceOf(llvm::ArrayRef<Edit> edits, Rewrite &text) const {
  Options before = options;
  Rewrite edited = text.branch();
  before.paths.clear();
  before.shard = before.shards = 1;
  for (const Edit &edit : edits)
    before.paths.push_back(edit.place.file);
  Options after = before;
  if (llvm::Error error = edited.add(edits))
    return error;
  if (llvm::Error error =
          llvm::joinErrors(text.overlays().moveInto(before.overlays), edited.overlays().moveInto(after.overlays)))
    return error;
  llvm::Expected<ComparisonSummary> summary = compareOverlays(before, after);
  if (!summary)
    return summary.takeError();
  for (const Comparison &comparison : summary->comparisons)
    if (comparison.results == Comparison::Results::Different)
      return "in `" + comparison.entry + "`, " + comparison.reason;
  return "";
}

llvm::Expected<FixRound> FixCheck::roundOf(std::vector<Finding> findings, Rewrite &text) {
  for (;;) {
    std::erase_if(findings, [&](const Finding &finding) { return refused.contains(finding.fingerprint); });
    FixRound round(findings, options.allowsUnsafeFixes, /*sparesReadOnly=*/options.fixes);
    std::string difference;
    if (llvm::Error error =
            round.edits.empty() ? llvm::Error::success() : differenceOf(round.edits, text).moveInto(difference))
      return error;
    if (difference.empty())
      return round;
    // The fixes are put together one by one, and the first that brings the difference goes.
    std::vector<Edit> edits;
    for (const Finding &finding : findings) {
      if (!round.cured.contains(finding.fingerprint))
        continue;
      for (const Edit &edit : finding.fix->edits)
        if (!llvm::is_contained(edits, edit))
          edits.push_back(edit);
      std::string own = difference;
      if (llvm::Error error =
              edits.size() == round.edits.size() ? llvm::Error::success() : differenceOf(edits, text).moveInto(own))
        return error;
      if (!own.empty()) {
        refused[finding.fingerprint] = {finding.place, "the fix is left out, since it changes the results: " + own};
        break;
      }
    }
  }
}

} // namespace warplint
