#include "checks/finding/FindingJson.h"
#include "checks/finding/Names.h"
#include "driver/output/Manual.h"
#include "driver/output/Output.h"
#include "driver/project/Paths.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace json = llvm::json;
namespace {

/// What GitHub shows.
constexpr size_t kMostResults = 5000, kMostLocations = 100, kLongestDescription = 1024;

/// In a message, square brackets make links and braces make placeholders.
json::Object messageOf(llvm::StringRef text) {
  std::string escaped;
  for (const char c : text)
    escaped += c == '{' || c == '}'   ? std::string(2, c)
               : c == '[' || c == ']' ? std::string{'\\', c}
                                      : std::string(1, c);
  return json::Object{{"text", jsonText(escaped)}};
}

json::Object artifactOf(const std::string &file) {
  const std::string path = pathInRepository(file);
  return json::Object{{"uri", (path.starts_with('/') ? "file://" : "") + percentEncoded(path)}};
}

json::Object regionOf(const Place &place, llvm::StringRef first, unsigned endLine, llvm::StringRef last) {
  return json::Object{{"startLine", place.line},
                      {"startColumn", utf16Column(first, place.column)},
                      {"endLine", endLine},
                      {"endColumn", utf16Column(last, place.endColumn)}};
}

json::Object locationOf(const std::string &file, json::Object region) {
  return json::Object{
      {"physicalLocation", json::Object{{"artifactLocation", artifactOf(file)}, {"region", std::move(region)}}}};
}

json::Value ruleOf(llvm::StringRef check) {
  const std::string page = textOrNothing(pathOfPage(check));
  std::string opening =
      llvm::StringRef(page).split("\n\n").second.split("\n\n").first.take_front(kLongestDescription).str();
  llvm::replace(opening, '\n', ' ');
  return json::Object{{"id", check},
                      {"name", check},
                      {"shortDescription", messageOf(llvm::StringRef(opening).split(". ").first)},
                      {"fullDescription", messageOf(opening)},
                      {"help", json::Object{{"text", page}, {"markdown", page}}},
                      {"properties", json::Object{{"tags", json::Array{"performance"}}}}};
}

json::Object fixOf(const Fix &fix) {
  std::map<std::string, json::Array> replacements;
  for (const Edit &edit : fix.edits) {
    const std::string text = textOrNothing(edit.place.file);
    replacements[edit.place.file].push_back(
        json::Object{{"deletedRegion",
                      regionOf(edit.place, lineOf(text, edit.place.line), edit.endLine, lineOf(text, edit.endLine))},
                     {"insertedContent", json::Object{{"text", jsonText(edit.replacement)}}}});
  }
  json::Array changes;
  for (auto &[file, list] : replacements)
    changes.push_back(json::Object{{"artifactLocation", artifactOf(file)}, {"replacements", std::move(list)}});
  return json::Object{{"description", messageOf(fix.description)}, {"artifactChanges", std::move(changes)}};
}

json::Value resultOf(const Finding &finding) {
  std::vector<Remark> remarks = finding.notes;
  for (const Place &place : finding.also)
    remarks.push_back({place, "the same here"});
  json::Array related;
  for (const auto [index, remark] : llvm::enumerate(llvm::ArrayRef(remarks).take_front(kMostLocations - 1))) {
    json::Object location = locationOf(remark.place.file, json::Object{{"startLine", std::max(remark.place.line, 1U)}});
    location["id"] = index;
    location["message"] = messageOf(remark.message);
    related.push_back(std::move(location));
  }
  json::Object result{
      {"ruleId", nameOf(finding.check).str()},
      {"level", nameOf(finding.severity)},
      {"message", messageOf(fullMessage(finding))},
      {"locations", json::Array{locationOf(finding.place.file, regionOf(finding.place, finding.sourceLine,
                                                                        finding.place.line, finding.sourceLine))}},
      {"relatedLocations", std::move(related)},
      // `upload-sarif` works out `primaryLocationLineHash` itself, and warns of any other value.
      {"partialFingerprints", json::Object{{"warplint/v1", finding.fingerprint}}}};
  if (finding.fix)
    result["fixes"] = json::Array{fixOf(*finding.fix)};
  if (finding.validation)
    result["properties"] = json::Object{{"validation", *finding.validation}};
  return json::Value(std::move(result));
}

} // namespace

void writeSarif(const Summary &summary, llvm::raw_ostream &out) {
  json::Array notifications;
  for (const Remark &gap : gapsOf(summary))
    notifications.push_back(json::Object{
        {"level", "warning"},
        {"message", messageOf(gap.message)},
        {"locations", json::Array{locationOf(gap.place.file, json::Object{{"startLine", gap.place.line}})}}});
  if (summary.findings.size() > kMostResults)
    notifications.push_back(
        json::Object{{"level", "warning"}, {"message", messageOf("only the 5000 most costly findings are listed")}});
  const llvm::ArrayRef<llvm::StringRef> checks = checkNames();
  json::Object run{
      {"tool", json::Object{{"driver", json::Object{{"name", "warplint"},
                                                    {"version", WARPLINT_VERSION},
                                                    {"rules", json::Array(llvm::map_range(checks, ruleOf))}}}}},
      {"columnKind", "utf16CodeUnits"},
      {"results", json::Array(llvm::map_range(llvm::ArrayRef(summary.findings).take_front(kMostResults), resultOf))},
      {"invocations", json::Array{json::Object{{"executionSuccessful", !summary.hasFailed()},
                                               {"toolExecutionNotifications", std::move(notifications)}}}}};
  if (summary.shards > 1)
    run["automationDetails"] = json::Object{{"id", llvm::formatv("warplint-{0}/", summary.shard)}};
  out << llvm::formatv("{0:2}\n", json::Value(json::Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                                           {"version", "2.1.0"},
                                                           {"runs", json::Array{std::move(run)}}}));
}

} // namespace warplint
