#include "checks/finding/FindingJson.h"
#include "driver/output/Output.h"
#include "driver/output/Verdicts.h"
#include "driver/rewrite/Rewrite.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

/// GitHub takes 65,536 characters in a comment.
constexpr size_t kLongestPage = 60000;

/// The fence is longer than any that the text holds.
std::string fenced(llvm::StringRef language, llvm::StringRef text) {
  std::string fence = "```";
  while (text.contains(fence))
    fence += '`';
  return llvm::formatv("{0}{1}\n{2}\n{0}\n\n", fence, language, text.rtrim());
}

std::string sectionOf(const Finding &finding) {
  std::string text =
      llvm::formatv("### {0}: {1}, {2}\n\n{3}", markdownText(fileAndLine(finding.place)), nameOf(finding.severity),
                    nameOf(finding.check).str(), fenced("cuda", printable(finding.sourceLine)));
  for (const std::string message = fullMessage(finding); const llvm::StringRef line : llvm::split(message, '\n'))
    text += "- " + markdownText(line) + '\n';
  std::string patch;
  llvm::raw_string_ostream stream(patch);
  if (Rewrite rewrite; finding.fix && !llvm::errorToBool(rewrite.add(finding.fix->edits)))
    rewrite.print(stream);
  return text + '\n' + (patch.empty() ? "" : fenced("diff", patch));
}

} // namespace

void writeMarkdown(const Summary &summary, llvm::raw_ostream &out) {
  std::vector<std::string> parts{"## warplint\n\n" + countsOf(summary) + "\n\n"};
  for (const auto &[title, table] : summary.measurements ? validationTables(summary) : std::vector<TitledTable>()) {
    llvm::raw_string_ostream stream(parts.emplace_back("### " + markdownText(title) + "\n\n"));
    table.writeMarkdown(stream);
    stream << '\n';
  }
  llvm::append_range(parts, llvm::map_range(summary.findings, sectionOf));
  for (const Remark &gap : gapsOf(summary))
    parts.push_back("- " + markdownText(fileAndLine(gap.place) + ": " + gap.message) + '\n');
  size_t length = 0, left = 0;
  for (std::string &part : parts) {
    if (!llvm::json::isUTF8(part))
      part = llvm::json::fixUTF8(part);
    const bool fits = length + part.size() <= kLongestPage;
    out << (fits ? part : "");
    (fits ? length : left) += fits ? part.size() : 1;
  }
  if (left > 0)
    out << '\n' << left << " more entries would not fit a comment.\n";
}

} // namespace warplint
