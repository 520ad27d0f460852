#include "driver/output/ComparisonOutput.h"

#include "checks/finding/FindingJson.h"
#include "driver/output/Output.h"
#include "driver/output/Table.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

namespace json = llvm::json;
using Results = Comparison::Results;

/// The model cannot tell less from no change.
constexpr double kLeastChange = 1.1;
/// GitHub takes 65,536 characters in a comment.
constexpr size_t kLongestPage = 60000;

std::string joined(llvm::ArrayRef<Comparison::Setting> settings) {
  return llvm::join(
      llvm::map_range(settings, [](const Comparison::Setting &each) { return each.first + " = " + each.second; }),
      ", ");
}

std::string describeSpeedup(double speedup) {
  return speedup >= kLeastChange      ? llvm::formatv("{0:f1}x faster", speedup).str()
         : speedup > 1 / kLeastChange ? "about as fast"
         : speedup > 0                ? llvm::formatv("{0:f1}x slower", 1 / speedup).str()
                                      : "over 200x slower";
}

std::string describeKernel(const Comparison::KernelTimes &kernel) {
  if (kernel.before == 0 || kernel.after == 0)
    return llvm::formatv("`{0}` is {1} ({2})", kernel.name, kernel.after == 0 ? "gone" : "new",
                         describeTime(kernel.before + kernel.after));
  return llvm::formatv("`{0}` goes from {1} to {2}", kernel.name, describeTime(kernel.before),
                       describeTime(kernel.after));
}

void addWitness(const Comparison::Witness &witness, std::vector<std::string> &lines) {
  if (!witness.arguments.empty())
    lines.push_back("with " + joined(witness.arguments));
  for (const auto &[buffer, values] : witness.inputs)
    lines.push_back(llvm::formatv("`{0}` holds {1}", buffer, values));
  const auto stores = [](llvm::StringRef version, const std::optional<Place> &place) {
    return ("the " + version + " version " + (place ? "stores it at " + fileAndLine(*place) : "never stores it")).str();
  };
  if (!witness.element.empty())
    lines.push_back(stores("old", witness.oldPlace) + "; " + stores("new", witness.newPlace));
  else if (witness.newPlace)
    lines.push_back("at " + fileAndLine(*witness.newPlace) +
                    (witness.otherPlace ? " and " + fileAndLine(*witness.otherPlace) : ""));
}

std::string countsOf(const ComparisonSummary &summary) {
  std::vector<std::string> counts;
  for (const Results results : {Results::Same, Results::Reordered, Results::Different, Results::Unknown})
    if (const auto count = llvm::count(
            llvm::map_range(summary.comparisons, [](const Comparison &each) { return each.results; }), results))
      counts.push_back(llvm::formatv("{0} {1}", count, nameOf(results)));
  if (summary.unchanged > 0)
    counts.push_back(llvm::formatv("{0} unchanged", summary.unchanged));
  return counts.empty() ? "no entry has changed" : "entries: " + llvm::join(counts, ", ");
}

void writeText(const ComparisonSummary &summary, llvm::raw_ostream &out) {
  using Colour = llvm::raw_ostream::Colors;
  for (const Comparison &comparison : summary.comparisons) {
    const Place &place = comparison.place;
    const std::vector<std::string> lines = linesOf(comparison);
    out.changeColor(Colour::SAVEDCOLOR, /*Bold=*/true) << printable(fileAndLine(place)) << ':' << place.column << ": ";
    out.changeColor(comparison.passes()                      ? Colour::GREEN
                    : comparison.results == Results::Unknown ? Colour::MAGENTA
                                                             : Colour::RED,
                    /*Bold=*/true)
        << nameOf(comparison.results) << ": ";
    out.resetColor() << printable(lines.front()) << '\n';
    for (const std::string &line : llvm::drop_begin(lines))
      out << "  " << printable(line) << '\n';
  }
}

void writeAsJson(const ComparisonSummary &summary, llvm::raw_ostream &out) {
  json::Array skipped;
  for (const Failure &failure : summary.failures)
    skipped.push_back(json::Object{{"file", jsonText(failure.file)}, {"reason", jsonText(failure.reason)}});
  for (const Remark &note : summary.notes)
    skipped.push_back(json::Object{{"file", jsonText(note.place.file)}, {"reason", jsonText(note.message)}});
  out << llvm::formatv(
      "{0:2}\n",
      json::Value(json::Object{{"version", 1}, {"comparisons", summary.comparisons}, {"skipped", std::move(skipped)}}));
}

void writeAsMarkdown(const ComparisonSummary &summary, llvm::raw_ostream &out) {
  auto worstFirst = llvm::to_vector(llvm::make_pointer_range(summary.comparisons));
  llvm::sort(worstFirst, [](const Comparison *a, const Comparison *b) {
    return std::tuple(std::max(a->results, Results::Reordered), isSlower(*a), b) >
           std::tuple(std::max(b->results, Results::Reordered), isSlower(*b), a);
  });
  std::vector<std::string> parts{"## warplint compare\n\n" + countsOf(summary) + "\n\n"};
  for (const Comparison *comparison : worstFirst) {
    std::string &part = parts.emplace_back(
        llvm::formatv("### {0}: {1}{2}\n\n", markdownText(fileAndLine(comparison->place)), nameOf(comparison->results),
                      comparison->speedup ? ", " + describeSpeedup(*comparison->speedup) : ""));
    for (const std::string &line : linesOf(*comparison))
      part += "- " + markdownText(line) + '\n';
    part += '\n';
  }
  for (const Failure &failure : summary.failures)
    parts.push_back("- " + markdownText(failure.file + " was not compared: " + failure.reason) + '\n');
  for (const Remark &note : summary.notes)
    parts.push_back("- " + markdownText(note.place.file + ": " + note.message) + '\n');
  size_t length = 0, left = 0;
  for (const std::string &part : parts)
    if (length += part.size(); length <= kLongestPage)
      out << (json::isUTF8(part) ? part : json::fixUTF8(part));
    else
      ++left;
  if (left > 0)
    out << '\n' << left << " more entries would not fit a comment.\n";
}

} // namespace

bool isSlower(const Comparison &comparison) { return comparison.speedup.value_or(1) <= 1 / kLeastChange; }

std::vector<std::string> linesOf(const Comparison &comparison) {
  std::vector<std::string> lines{"`" + comparison.entry + "`: " + comparison.reason};
  if (comparison.witness)
    addWitness(*comparison.witness, lines);
  else if (comparison.cause)
    lines.push_back("at " + fileAndLine(*comparison.cause));
  if (comparison.speedup && !comparison.isUnchanged)
    lines.push_back("predicted: " + describeSpeedup(*comparison.speedup) +
                    (comparison.timedAt.empty() ? "" : " with " + joined(comparison.timedAt)) + "; " +
                    llvm::join(llvm::map_range(comparison.kernels, describeKernel), ", "));
  return lines;
}

void writeComparisons(Format format, const ComparisonSummary &summary, llvm::raw_ostream &out) {
  switch (format) {
  case Format::Text: writeText(summary, out); break;
  case Format::Json: writeAsJson(summary, out); break;
  case Format::Markdown: writeAsMarkdown(summary, out); break;
  default: writeComparisonReview(format, summary, out);
  }
}

void writeComparisonStatus(const ComparisonSummary &summary, llvm::raw_ostream &out) {
  for (const Failure &failure : summary.failures)
    out << printable(failure.file + ": error: " + failure.reason) << '\n';
  for (const Remark &note : summary.notes)
    out << printable(note.place.file + ": note: " + note.message) << '\n';
  if (summary.failures.empty() || !summary.comparisons.empty())
    out << "warplint: " << countsOf(summary) << '\n';
}

} // namespace warplint
