// An answer is a warning if it does not pass or is slower, and else a note.
#include "checks/finding/FindingJson.h"
#include "driver/output/ComparisonOutput.h"
#include "driver/output/Output.h"
#include "validation/Bundle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

namespace json = llvm::json;

struct Annotation {
  std::string rule;
  bool isWarning;
  std::string path;
  unsigned line;
  std::string message, fingerprint;
};

/// The warnings come first.
std::vector<Annotation> annotationsOf(const ComparisonSummary &summary) {
  std::vector<Annotation> all;
  const auto add = [&](llvm::StringRef rule, bool isWarning, const Place &place, llvm::StringRef subject,
                       std::string message) {
    const std::string path = pathInRepository(place.file), name = ("compare-" + rule).str();
    all.push_back(
        {name, isWarning, path, std::max(place.line, 1U), std::move(message), hashOf(name + path + subject.str())});
  };
  for (const Comparison &comparison : summary.comparisons) {
    // A review shows only the lines of the change, and the fault's is likelier to be one than the entry's.
    const Place &place = comparison.witness && comparison.cause ? *comparison.cause : comparison.place;
    if (!comparison.isUnchanged)
      add(comparison.passes() && isSlower(comparison) ? "slower" : nameOf(comparison.results),
          !comparison.passes() || isSlower(comparison), place, comparison.entry,
          nameOf(comparison.results).str() + ": " + llvm::join(linesOf(comparison), "\n"));
  }
  for (const Failure &failure : summary.failures)
    add("unknown", true, {failure.file}, "", "the file was not compared: " + failure.reason);
  for (const Remark &note : summary.notes)
    add("unknown", false, note.place, note.message, note.message);
  llvm::sort(all, [](const Annotation &a, const Annotation &b) {
    return std::tie(b.isWarning, a.path, a.line, a.message) < std::tie(a.isWarning, b.path, b.line, b.message);
  });
  return all;
}

/// Each of `reserved` becomes what `replace` makes of it.
std::string escaped(llvm::StringRef text, llvm::StringRef reserved, llvm::function_ref<std::string(char)> replace) {
  std::string result;
  for (const char c : text)
    result += reserved.contains(c) ? replace(c) : std::string(1, c);
  return result;
}

void writeGithub(llvm::ArrayRef<Annotation> annotations, llvm::raw_ostream &out) {
  const auto percent = [](char c) { return "%" + llvm::toHex(llvm::StringRef(&c, 1)); };
  for (const Annotation &each : annotations)
    out << llvm::formatv("::{0} file={1},line={2},title=warplint-{3}::{4}\n", each.isWarning ? "warning" : "notice",
                         escaped(each.path, "%\r\n:,", percent), each.line, each.rule,
                         escaped(each.message, "%\r\n", percent));
}

json::Value gitlabIssueOf(const Annotation &each) {
  return json::Object{
      {"description", jsonText(each.message)},
      {"check_name", "warplint-" + each.rule},
      {"fingerprint", each.fingerprint},
      {"severity", !each.isWarning                    ? "info"
                   : each.rule == "compare-different" ? "critical"
                                                      : "major"},
      {"location", json::Object{{"path", jsonText(each.path)}, {"lines", json::Object{{"begin", each.line}}}}}};
}

json::Value reviewdogDiagnosticOf(const Annotation &each) {
  return json::Object{{"message", jsonText(each.message)},
                      {"location", json::Object{{"path", jsonText(each.path)},
                                                {"range", json::Object{{"start", json::Object{{"line", each.line}}}}}}},
                      {"severity", each.isWarning ? "WARNING" : "INFO"},
                      {"code", json::Object{{"value", "warplint-" + each.rule}}}};
}

json::Value sarifResultOf(const Annotation &each) {
  // In a message, square brackets make links and braces make placeholders.
  const std::string text =
      escaped(each.message, "{}[]", [](char c) { return std::string{c == '[' || c == ']' ? '\\' : c, c}; });
  json::Object place{{"artifactLocation",
                      json::Object{{"uri", (each.path.starts_with('/') ? "file://" : "") + percentEncoded(each.path)}}},
                     {"region", json::Object{{"startLine", each.line}}}};
  return json::Object{{"ruleId", each.rule},
                      {"level", each.isWarning ? "warning" : "note"},
                      {"message", json::Object{{"text", jsonText(text)}}},
                      {"locations", json::Array{json::Object{{"physicalLocation", std::move(place)}}}},
                      {"partialFingerprints", json::Object{{"warplint/v1", each.fingerprint}}}};
}

json::Value sarifOf(llvm::ArrayRef<Annotation> annotations) {
  json::Object run{
      {"tool", json::Object{{"driver", json::Object{{"name", "warplint"}, {"version", WARPLINT_VERSION}}}}},
      {"automationDetails", json::Object{{"id", "warplint-compare/"}}},
      {"results", json::Array(llvm::map_range(annotations, sarifResultOf))}};
  return json::Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                      {"version", "2.1.0"},
                      {"runs", json::Array{std::move(run)}}};
}

} // namespace

void writeComparisonReview(Format format, const ComparisonSummary &summary, llvm::raw_ostream &out) {
  const std::vector<Annotation> annotations = annotationsOf(summary);
  if (format == Format::Github) {
    writeGithub(annotations, out);
    return;
  }
  const json::Value root =
      format == Format::Sarif ? sarifOf(annotations)
      : format == Format::Gitlab
          ? json::Value(json::Array(llvm::map_range(annotations, gitlabIssueOf)))
          : json::Object{{"source", json::Object{{"name", "warplint"}}},
                         {"diagnostics", json::Array(llvm::map_range(annotations, reviewdogDiagnosticOf))}};
  out << llvm::formatv("{0:2}\n", root);
}

} // namespace warplint
