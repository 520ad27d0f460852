#include "driver/adoption/Baseline.h"

#include "checks/finding/FindingJson.h"
#include "driver/project/Paths.h"
#include "validation/Results.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>

namespace warplint {
namespace json = llvm::json;
namespace {

/// It holds no line, so the file changes only when the findings do.
struct Entry {
  std::string file, check, subject, fingerprint;
  /// Unset in the entries of the first release, which then cover a finding of any extent.
  std::optional<std::string> severity;
  std::optional<int64_t> lines;

  auto operator<=>(const Entry &) const = default;
};

struct Baseline {
  std::vector<Entry> findings;
};

json::Value toJSON(const Entry &entry) {
  json::Object fields{{"file", jsonText(entry.file)},
                      {"check", entry.check},
                      {"subject", jsonText(entry.subject)},
                      {"fingerprint", entry.fingerprint}};
  if (entry.severity)
    fields["severity"] = *entry.severity;
  if (entry.lines)
    fields["lines"] = *entry.lines;
  return json::Value(std::move(fields));
}

bool fromJSON(const json::Value &json, Entry &entry, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("file", entry.file) && fields.map("check", entry.check) &&
         fields.map("subject", entry.subject) && fields.map("fingerprint", entry.fingerprint) &&
         fields.map("severity", entry.severity) && fields.map("lines", entry.lines);
}

bool fromJSON(const json::Value &json, Baseline &baseline, json::Path path) {
  json::ObjectMapper fields(json, path);
  return hasKnownVersion(fields, path) && fields.map("findings", baseline.findings);
}

llvm::Expected<Baseline> readBaseline(llvm::StringRef path) {
  llvm::Expected<Baseline> baseline = readJson<Baseline>(path);
  if (!baseline)
    return llvm::createStringError("cannot read the baseline " + llvm::toString(baseline.takeError()));
  return baseline;
}

} // namespace

llvm::Expected<size_t> writeBaseline(const Summary &summary, const std::set<CheckId> &checksRun, llvm::StringRef path) {
  llvm::Expected<Baseline> baseline = llvm::sys::fs::exists(path) ? readBaseline(path) : Baseline{};
  if (!baseline)
    return baseline.takeError();
  std::set<std::string> linted;
  for (const std::string &file : summary.files)
    linted.insert(pathInRepository(file));
  for (const Failure &failure : summary.failures)
    linted.erase(pathInRepository(failure.file));
  for (const KernelResult &kernel : summary.incomplete)
    if (kernel.coverage == KernelResult::Coverage::Skipped)
      linted.erase(pathInRepository(kernel.place.file));
  std::set<Entry> entries;
  llvm::StringSet<> shown, hidden;
  for (const Finding &finding : summary.hiddenNotes)
    hidden.insert(finding.fingerprint);
  for (const Finding &finding : summary.findings) {
    shown.insert(finding.fingerprint);
    entries.insert({pathInRepository(finding.place.file), nameOf(finding.check).str(), finding.subject,
                    finding.fingerprint, nameOf(finding.severity).str(), Extent::of(finding).lines});
  }
  size_t gone = 0;
  for (const Entry &entry : baseline->findings) {
    if (shown.contains(entry.fingerprint))
      continue;
    if (!linted.contains(entry.file) || !checksRun.contains(checkNamed(entry.check).value_or(CheckId::NotAnalysed)) ||
        hidden.contains(entry.fingerprint))
      entries.insert(entry);
    else
      ++gone;
  }
  const json::Value written = json::Object{{"version", 1}, {"findings", json::Array(entries)}};
  if (llvm::Error error = writeText(path, llvm::formatv("{0:1}\n", written).str()))
    return error;
  return gone;
}

llvm::Error applyBaseline(Summary &summary, llvm::StringRef path) {
  llvm::Expected<Baseline> baseline = readBaseline(path);
  if (!baseline)
    return baseline.takeError();
  llvm::StringMap<Extent> listed;
  for (const Entry &entry : baseline->findings)
    listed[entry.fingerprint] = {entry.severity == nameOf(Severity::Note) ? Severity::Note : Severity::Warning,
                                 static_cast<size_t>(entry.lines.value_or(INT64_MAX))};
  summary.leaveOutKnown(listed);
  return llvm::Error::success();
}

} // namespace warplint
