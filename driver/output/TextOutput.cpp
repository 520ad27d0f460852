#include "checks/finding/FindingJson.h"
#include "driver/output/Digest.h"
#include "driver/output/Output.h"
#include "driver/output/Verdicts.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

using Colour = llvm::raw_ostream::Colors;

void writeBold(llvm::raw_ostream &out, Colour colour, const llvm::Twine &text) {
  out.changeColor(colour, /*Bold=*/true) << printable(text.str());
  out.resetColor();
}

void writeLine(llvm::raw_ostream &out, const Place &place, llvm::StringRef label, Colour colour,
               const llvm::Twine &message) {
  std::string where = place.file;
  for (const unsigned number : {place.line, place.column})
    where += number != 0 ? ":" + std::to_string(number) : "";
  writeBold(out, Colour::SAVEDCOLOR, where + ": ");
  writeBold(out, colour, label + ": ");
  out << printable(message.str()) << '\n';
}

void writeSource(llvm::raw_ostream &out, const Finding &finding) {
  // Tabs are kept and UTF-8 continuation bytes dropped, so that the marks stand under the text.
  std::string indent, marks;
  for (const auto [index, c] :
       llvm::enumerate(llvm::StringRef(finding.sourceLine).take_front(finding.place.endColumn - 1))) {
    if ((c & 0xC0) == 0x80)
      continue;
    if (index + 1 < finding.place.column)
      indent += c == '\t' ? '\t' : ' ';
    else
      marks += marks.empty() ? '^' : '~';
  }
  out << llvm::format_decimal(finding.place.line, 5) << " | " << printable(finding.sourceLine) << "\n      | "
      << indent;
  writeBold(out, Colour::GREEN, marks);
  out << '\n';
}

std::string counted(size_t count, llvm::StringRef noun) {
  return llvm::formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

/// A few are listed, and more are counted.
void writeOtherPlaces(llvm::ArrayRef<const Finding *> cause, bool listsAll, llvm::raw_ostream &out) {
  constexpr size_t kFew = 3;
  const Finding &first = *cause.front();
  if (cause.size() == 1 && (listsAll || first.also.size() + first.otherKernels.size() <= kFew)) {
    for (const Place &place : first.also)
      writeLine(out, place, "note", Colour::CYAN, "the same here");
    for (const Remark &other : first.otherKernels)
      writeLine(out, other.place, "note", Colour::CYAN, "the same in kernel `" + other.message + "`");
    return;
  }
  std::set<std::pair<llvm::StringRef, unsigned>> lines;
  std::set<llvm::StringRef> kernels, files;
  for (const Finding *finding : cause) {
    for (const Place &place : llvm::concat<const Place>(llvm::ArrayRef(finding->place), finding->also)) {
      lines.emplace(place.file, place.line);
      files.insert(place.file);
    }
    kernels.insert(finding->kernel);
    for (const Remark &other : finding->otherKernels)
      kernels.insert(other.message);
  }
  writeBold(out, Colour::CYAN, "also: ");
  out << counted(lines.size() - 1, "more line");
  if (kernels.size() > 1)
    out << ", in " << counted(kernels.size(), "kernel") << " of " << counted(files.size(), "file");
  out << " (--all-places lists them)\n";
}

} // namespace

std::vector<Remark> writeCauses(const Summary &summary, Brevity brevity, llvm::raw_ostream &out) {
  const std::vector<std::vector<const Finding *>> causes = groupByCause(summary.findings, brevity.listsAllPlaces);
  size_t shown = 0;
  for (const auto &cause :
       llvm::ArrayRef(causes).take_front(brevity.mostCauses == 0 ? causes.size() : brevity.mostCauses)) {
    const Finding &finding = *cause.front();
    shown += cause.size();
    writeLine(out, finding.place, nameOf(finding.severity),
              finding.severity == Severity::Warning ? Colour::MAGENTA : Colour::CYAN,
              finding.message + " [" + nameOf(finding.check).str() + "]");
    writeSource(out, finding);
    for (const Remark &note : finding.notes)
      writeLine(out, note.place, "note", Colour::CYAN, note.message);
    writeOtherPlaces(cause, brevity.listsAllPlaces, out);
    writeBold(out, Colour::GREEN, "help: ");
    out << printable(finding.help);
    if (const std::string gain = describeGain(finding); !gain.empty())
      out << " (estimated gain: " << gain << ')';
    out << '\n';
    if (finding.fix) {
      writeBold(out, Colour::GREEN, "fix: ");
      out << printable(finding.fix->description) << (finding.fix->isSafe ? " (--fix)\n" : " (--fix --unsafe-fixes)\n");
    }
    if (finding.validation) {
      writeBold(out, Colour::BLUE, "gpu: ");
      out << printable(describe(*finding.validation)) << '\n';
    }
    out << '\n';
  }
  for (const auto &[title, table] : summary.measurements ? validationTables(summary) : std::vector<TitledTable>()) {
    writeBold(out, Colour::SAVEDCOLOR, title);
    table.writeText(out << '\n');
    out << '\n';
  }
  if (shown == summary.findings.size())
    return {};
  return {{{"warplint"}, llvm::formatv("{0} of {1} findings are shown; see --top", shown, summary.findings.size())}};
}

void writeStatus(const Summary &summary, llvm::raw_ostream &out, bool listsAll) {
  constexpr size_t kFewGaps = 5;
  for (const std::string &remark : summary.measurements.value_or(Measurements{}).remarks)
    writeLine(out, {"warplint"}, "remark", Colour::BLUE, remark);
  for (const Remark &remark : summary.advice)
    writeLine(out, remark.place, "remark", Colour::BLUE, remark.message);
  const size_t together = listsAll || summary.incomplete.size() <= kFewGaps ? 1 : summary.incomplete.size();
  for (size_t first = 0; first < summary.incomplete.size(); first += together)
    for (const auto &[kernel, count, cure] : groupGaps(llvm::ArrayRef(summary.incomplete).slice(first, together)))
      writeLine(out, kernel->place, kernel->coverage == KernelResult::Coverage::Skipped ? "skipped" : "partly analysed",
                Colour::YELLOW,
                "`" + kernel->name +
                    (count > 1 ? llvm::formatv("` and {0} more (see --verbose): ", count - 1).str() : "`: ") +
                    kernel->gap.message + (cure.empty() ? "" : "; " + cure));
  llvm::StringMap<size_t> places;
  for (const Remark &gap : summary.unread)
    ++places[gap.message];
  for (const Remark &gap : summary.unread)
    if (const size_t count = listsAll ? 1 : std::exchange(places[gap.message], 0))
      writeLine(out, gap.place, "not analysed", Colour::YELLOW,
                gap.message +
                    (count > 1 ? "; likewise in " + counted(count - 1, "more place") + " (see --verbose)" : ""));
  for (const Failure &failure : summary.failures)
    writeLine(out, {failure.file}, "error", Colour::RED, failure.reason);
  writeDigest(summary, out);
  out << "warplint: " << countsOf(summary) << '\n';
}

std::string countsOf(const Summary &summary) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << llvm::formatv("{0}, {1} analysed, {2} skipped, {3}", counted(summary.files.size(), "file"),
                       counted(summary.analysed, "kernel"), summary.skipped, counted(summary.warnings, "warning"));
  if (summary.notes > 0)
    out << ", " << counted(summary.notes, "note") << (summary.hiddenNotes.empty() ? "" : " (see --notes)");
  std::map<Verdict, size_t> verdicts;
  for (const Finding &finding : summary.findings)
    if (finding.validation)
      ++verdicts[finding.validation->verdict];
  for (const auto [verdict, count] : verdicts)
    out << ", " << count << ' ' << nameOf(verdict);
  if (!summary.unread.empty())
    out << ", " << counted(summary.unread.size(), "other part") << " not analysed";
  if (!summary.failures.empty())
    out << ", " << counted(summary.failures.size(), "file") << " failed";
  if (summary.instancesLeft > 0)
    out << ", " << counted(summary.instancesLeft, "template instance") << " not run (see --thorough)";
  if (summary.known > 0)
    out << ", " << summary.known << " known and left out";
  return text;
}

} // namespace warplint
