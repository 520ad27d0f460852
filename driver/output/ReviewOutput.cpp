// The formats of GitHub's annotations, GitLab's Code Quality and reviewdog.
#include "checks/finding/FindingJson.h"
#include "driver/output/Output.h"
#include "validation/Bundle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace warplint {
namespace json = llvm::json;
namespace {

/// The findings, then what was not analysed as notes: a review must not take it for clean.
std::vector<Finding> withGaps(const Summary &summary) {
  std::vector<Finding> all = summary.findings;
  for (const Remark &gap : gapsOf(summary))
    all.push_back(
        {.check = CheckId::NotAnalysed,
         .place = gap.place,
         .fingerprint = hashOf(pathInRepository(gap.place.file) + gap.message + std::to_string(gap.place.line)),
         .message = gap.message,
         .help = "run warplint with --verbose to see Clang's errors"});
  return all;
}

std::string commandText(llvm::StringRef text, llvm::StringRef reserved) {
  std::string encoded;
  for (const char c : text)
    encoded += reserved.contains(c) ? "%" + llvm::toHex(llvm::StringRef(&c, 1)) : std::string(1, c);
  return encoded;
}

json::Object rangeOf(const Place &place, unsigned endLine) {
  return json::Object{{"start", json::Object{{"line", place.line}, {"column", place.column}}},
                      {"end", json::Object{{"line", endLine}, {"column", place.endColumn}}}};
}

json::Object locationOf(const Place &place) {
  return json::Object{{"path", jsonText(place.file)}, {"range", rangeOf(place, place.line)}};
}

/// A reviewer accepts suggestions one by one, so all of a fix's edits make one. A suggestion names no file of its own.
json::Array suggestionsFor(const Finding &finding) {
  if (!finding.fix ||
      llvm::any_of(finding.fix->edits, [&](const Edit &edit) { return edit.place.file != finding.place.file; }))
    return {};
  const auto text = llvm::MemoryBuffer::getFile(finding.place.file);
  const std::optional<Edit> whole =
      text ? llvm::expectedToOptional(joinEdits((*text)->getBuffer(), finding.fix->edits)) : std::nullopt;
  if (!whole)
    return {};
  return json::Array{
      json::Object{{"range", rangeOf(whole->place, whole->endLine)}, {"text", jsonText(whole->replacement)}}};
}

} // namespace

void writeGithubCommands(const Summary &summary, llvm::raw_ostream &out) {
  constexpr size_t kMostOfALevel = 10;
  std::map<Severity, size_t> counts;
  size_t left = 0;
  for (const Finding &finding : withGaps(summary)) {
    if (++counts[finding.severity] > kMostOfALevel) {
      ++left;
      continue;
    }
    const Place &place = finding.place;
    out << llvm::formatv("::{0} file={1},line={2},col={3},endColumn={4},title=warplint-{5}::{6}\n",
                         finding.severity == Severity::Warning ? "warning" : "notice",
                         commandText(pathInRepository(place.file), "%\r\n:,"), place.line, place.column,
                         place.endColumn, nameOf(finding.check).str(), commandText(fullMessage(finding), "%\r\n"));
  }
  if (left > 0)
    out << left << " more are past GitHub's limit for a step; the sarif and markdown formats hold them.\n";
}

void writeGitlabReport(const Summary &summary, llvm::raw_ostream &out) {
  json::Array issues;
  for (const Finding &finding : withGaps(summary))
    issues.push_back(json::Object{{"description", jsonText(fullMessage(finding))},
                                  {"check_name", "warplint-" + nameOf(finding.check).str()},
                                  {"fingerprint", finding.fingerprint},
                                  {"severity", finding.severity == Severity::Note ? "info"
                                               : finding.speedup                  ? "major"
                                                                                  : "critical"},
                                  {"location", json::Object{{"path", jsonText(pathInRepository(finding.place.file))},
                                                            {"lines", json::Object{{"begin", finding.place.line}}}}}});
  out << llvm::formatv("{0:2}\n", json::Value(std::move(issues)));
}

void writeRdjson(const Summary &summary, llvm::raw_ostream &out) {
  json::Array diagnostics;
  for (const Finding &finding : withGaps(summary)) {
    json::Array related;
    for (const Remark &note : finding.notes)
      related.push_back(json::Object{{"message", jsonText(note.message)}, {"location", locationOf(note.place)}});
    diagnostics.push_back(json::Object{{"message", jsonText(fullMessage(finding))},
                                       {"location", locationOf(finding.place)},
                                       {"severity", finding.severity == Severity::Warning ? "WARNING" : "INFO"},
                                       {"code", json::Object{{"value", "warplint-" + nameOf(finding.check).str()}}},
                                       {"suggestions", suggestionsFor(finding)},
                                       {"related_locations", std::move(related)}});
  }
  out << llvm::formatv("{0:2}\n", json::Value(json::Object{{"source", json::Object{{"name", "warplint"}}},
                                                           {"diagnostics", std::move(diagnostics)}}));
}

} // namespace warplint
