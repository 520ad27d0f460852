#include "driver/output/Output.h"

#include "driver/output/Verdicts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {

void writeFindings(Format format, const Summary &summary, llvm::raw_ostream &out) {
  // In the order of `Format`.
  constexpr std::array kWriters{writeDiagnostics,  writeJsonFindings, writeSarif,   writeGithubCommands,
                                writeGitlabReport, writeRdjson,       writeMarkdown};
  kWriters.at(static_cast<size_t>(format))(summary, out);
}

std::string fullMessage(const Finding &finding) {
  std::string text = finding.message + "\nhelp: " + finding.help;
  if (const std::string gain = describeGain(finding); !gain.empty())
    text += " (estimated gain: " + gain + ")";
  if (finding.fix)
    text += (finding.fix->isSafe ? "\nfix: " : "\nunsafe fix: ") + finding.fix->description;
  return finding.validation ? text + "\ngpu: " + describe(*finding.validation) : text;
}

std::string describeTime(double microseconds) {
  return microseconds < 1e3   ? llvm::formatv(microseconds < 10 ? "{0:f1} µs" : "{0:f0} µs", microseconds).str()
         : microseconds < 1e6 ? llvm::formatv("{0:f1} ms", microseconds / 1e3).str()
                              : llvm::formatv("{0:f1} s", microseconds / 1e6).str();
}

std::string describeGain(const Finding &finding) {
  constexpr double kLeastShown = 1.05;
  if (finding.mostSpeedup.value_or(finding.speedup.value_or(0)) < kLeastShown)
    return "";
  std::string text = llvm::formatv("{0:f1}x", *finding.speedup);
  if (finding.mostSpeedup)
    text += llvm::formatv(" to {0:f1}x, as the data decides", *finding.mostSpeedup);
  return finding.savedMicroseconds
             ? text + ", which saves " + describeTime(*finding.savedMicroseconds) + " of the recorded run"
             : text;
}

std::vector<Remark> gapsOf(const Summary &summary) {
  std::vector<Remark> gaps;
  gaps.reserve(summary.incomplete.size() + summary.unread.size() + summary.failures.size());
  for (const KernelResult &kernel : summary.incomplete)
    gaps.push_back(
        {kernel.place, "`" + kernel.name +
                           (kernel.coverage == KernelResult::Coverage::Skipped ? "` was not analysed: "
                                                                               : "` was analysed in part: ") +
                           kernel.gap.message});
  for (const Remark &gap : summary.unread)
    gaps.push_back({gap.place, "not analysed: " + gap.message});
  for (const Failure &failure : summary.failures)
    gaps.push_back({{failure.file, 1, 1, 1}, "the file was not analysed: " + failure.reason});
  return gaps;
}

unsigned utf16Column(llvm::StringRef line, unsigned column) {
  unsigned units = 1;
  for (const unsigned char byte : line.take_front(column - 1))
    units += (byte & 0xC0) == 0x80 ? 0 : byte >= 0xF0 ? 2 : 1;
  return units;
}

llvm::StringRef lineOf(llvm::StringRef text, unsigned number) {
  const auto endOfLine = [&] { return std::min(text.find_first_of("\r\n"), text.size()); };
  for (; number > 1; --number)
    text = text.substr(endOfLine() + (text.substr(endOfLine()).starts_with("\r\n") ? 2 : 1));
  return text.take_front(endOfLine());
}

std::string percentEncoded(llvm::StringRef path) {
  std::string encoded;
  for (const char c : path)
    encoded += llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c) ? std::string(1, c)
                                                                        : "%" + llvm::toHex(llvm::StringRef(&c, 1));
  return encoded;
}

} // namespace warplint
