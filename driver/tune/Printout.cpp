#include "driver/tune/Printout.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

#include <cmath>

namespace warplint {
namespace {

llvm::SmallVector<llvm::StringRef> tokensOf(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> tokens;
  llvm::SplitString(text, tokens, " \t\r\n()[],:;=|");
  return tokens;
}

/// Without numbers and their units of time.
std::set<std::string> wordsOf(llvm::StringRef output) {
  std::set<std::string> words;
  for (const llvm::StringRef word : tokensOf(output))
    if (llvm::none_of(word, llvm::isDigit) && !llvm::is_contained({"ns", "us", "µs", "ms", "s"}, word.rtrim('.')))
      words.insert(word.str());
  return words;
}

/// A time that is printed with few digits may be the same twice. So may the rows of a table of times, so a line with no
/// words goes with the last that had some.
std::vector<double> numbersOf(llvm::StringRef output) {
  static const llvm::Regex speed(
      "time|timing|elapsed|took|speed|bandwidth|throughput|flop|cycle|clock|latency|performance|seconds|/s|"
      "(^|[^a-z])(([mun]|µ)?s(ecs?)?|rate|perf|[kmgt]i?(b|bps|ops?))([^a-z]|$)",
      llvm::Regex::IgnoreCase);
  std::vector<double> numbers;
  bool isOfSpeed = false;
  for (const llvm::StringRef line : llvm::split(output, '\n')) {
    isOfSpeed = wordsOf(line).empty() ? isOfSpeed || speed.match(line) : speed.match(line);
    for (const llvm::StringRef token : isOfSpeed ? llvm::SmallVector<llvm::StringRef>() : tokensOf(line))
      if (double number = 0; llvm::to_float(token.rtrim(".%"), number) && std::isfinite(number))
        numbers.push_back(number);
  }
  return numbers;
}

} // namespace

Printout::Printout(llvm::StringRef first, llvm::StringRef second) {
  if (wordsOf(first) == wordsOf(second))
    words = wordsOf(first);
  if (const std::vector<double> a = numbersOf(first), b = numbersOf(second); a.size() == b.size())
    for (numbers.emplace(); const auto [x, y] : llvm::zip(a, b))
      numbers->push_back(x == y ? std::optional(x) : std::nullopt);
}

std::string Printout::differenceFrom(llvm::StringRef output) const {
  // The second is for an error that a program prints of itself, which any other rounding may double.
  constexpr double kTolerance = 1e-3, kNoise = 1e-4;
  if (words && wordsOf(output) != *words)
    return "other words";
  if (!numbers)
    return "";
  const std::vector<double> printed = numbersOf(output);
  if (printed.size() != numbers->size())
    return "another count of numbers";
  for (const auto [before, after] : llvm::zip(*numbers, printed))
    if (before && std::abs(*before - after) > kTolerance * std::abs(*before) + kNoise)
      return llvm::formatv("{0} in place of {1}", llvm::format("%g", after), llvm::format("%g", *before));
  return "";
}

} // namespace warplint
