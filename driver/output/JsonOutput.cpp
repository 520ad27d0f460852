#include "checks/finding/FindingJson.h"
#include "driver/output/Output.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace json = llvm::json;

void writeJsonFindings(const Summary &summary, llvm::raw_ostream &out) {
  json::Array skipped;
  for (const KernelResult &kernel : summary.incomplete)
    skipped.push_back(json::Object{{"file", jsonText(kernel.place.file)},
                                   {"line", kernel.place.line},
                                   {"kernel", jsonText(kernel.name)},
                                   {"reason", jsonText(kernel.gap.message)},
                                   {"partial", kernel.coverage == KernelResult::Coverage::Partial}});
  for (const Remark &gap : summary.unread)
    skipped.push_back(json::Object{{"file", jsonText(gap.place.file)},
                                   {"line", gap.place.line},
                                   {"kernel", ""},
                                   {"reason", jsonText(gap.message)},
                                   {"partial", true}});
  for (const Failure &failure : summary.failures)
    skipped.push_back(json::Object{
        {"file", jsonText(failure.file)}, {"kernel", ""}, {"reason", jsonText(failure.reason)}, {"partial", false}});
  json::Object counts{{"files", summary.files.size()},
                      {"kernelsAnalysed", summary.analysed},
                      {"kernelsSkipped", summary.skipped},
                      {"warnings", summary.warnings},
                      {"notes", summary.notes},
                      {"instancesNotRun", summary.instancesLeft}};
  std::vector<Finding> findings = summary.findings;
  for (Finding &finding : findings)
    finding.picture = {};
  json::Object root{
      {"version", 1}, {"findings", findings}, {"skipped", std::move(skipped)}, {"summary", std::move(counts)}};
  if (!summary.unmatchedLaunches.empty())
    root["unmatchedLaunches"] = jsonTexts(summary.unmatchedLaunches);
  if (summary.shards > 1)
    root["shard"] = summary;
  if (summary.measurements)
    root["validation"] = *summary.measurements;
  out << llvm::formatv("{0:2}\n", json::Value(std::move(root)));
}

} // namespace warplint
