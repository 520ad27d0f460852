#include "driver/output/Digest.h"

#include "driver/output/Output.h"
#include "driver/output/Table.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Regex.h>

using llvm::StringRef;

namespace warplint {
namespace {

/// The cause with no place in it, and its cure.
std::pair<std::string, std::string> causeOf(StringRef reason) {
  if (StringRef header = reason.rsplit(" ('").second; header.consume_back("' was not found)"))
    return {header.str(), "give the folder of '" + header.str() + "' with -I, or a compile database with -p"};
  const char *cure = reason.contains("disabled by")     ? "define its macro with -D"
                     : reason.contains("no definition") ? "name the file that defines it with -include"
                     : reason.contains("instantiates")  ? "instantiate it explicitly, or give --launches"
                     : reason.contains("did not")       ? "give the build's flags with -p or after --"
                                                        : "";
  return {llvm::Regex("([^ ]+:|line )[0-9]+: ").sub("", reason), cure};
}

} // namespace

std::vector<Gap> groupGaps(llvm::ArrayRef<KernelResult> incomplete) {
  std::map<std::pair<std::string, KernelResult::Coverage>, size_t> places;
  std::vector<Gap> gaps;
  for (const KernelResult &kernel : incomplete) {
    const auto [cause, cure] = causeOf(kernel.reason);
    const auto [place, isNew] = places.try_emplace({cause, kernel.coverage}, gaps.size());
    if (isNew)
      gaps.push_back({&kernel, 0, cure});
    ++gaps[place->second].kernels;
  }
  llvm::sort(
      gaps, [](const Gap &a, const Gap &b) { return std::tie(b.kernels, a.example) < std::tie(a.kernels, b.example); });
  return gaps;
}

void writeDigest(const Summary &summary, llvm::raw_ostream &out) {
  constexpr size_t kFew = 10, kFirst = 5;
  if (summary.findings.size() <= kFew)
    return;
  out << "warplint: start with\n";
  for (const Finding &finding : llvm::ArrayRef(summary.findings).take_front(kFirst)) {
    const std::string gain = finding.speedup ? describeGain(finding) : "a fault";
    out << printable(llvm::formatv("  {0}:{1} [{2}] {3}{4}", finding.place.file, finding.place.line,
                                   nameOf(finding.check), gain, finding.fix ? ", with a fix" : "")
                         .str())
        << '\n';
  }
  llvm::MapVector<StringRef, size_t> byCheck;
  for (const Finding &finding : summary.findings)
    ++byCheck[nameOf(finding.check)];
  auto counts = byCheck.takeVector();
  llvm::sort(counts,
             [](const auto &a, const auto &b) { return std::tie(b.second, a.first) < std::tie(a.second, b.first); });
  llvm::ListSeparator comma;
  out << "warplint: by check: ";
  for (const auto &[check, count] : counts)
    out << comma << count << ' ' << check;
  out << "\nwarplint: --top 0 shows all, --checks NAME one check's, and --write-baseline FILE sets today's aside\n";
}

} // namespace warplint
