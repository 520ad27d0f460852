#include "driver/output/Digest.h"

#include "driver/output/Output.h"
#include "driver/output/Table.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Regex.h>

namespace warplint {
namespace {

/// The cause with no place in it, and its cure.
std::pair<std::string, std::string> causeOf(const Gap &gap) {
  if (!gap.missingHeader.empty())
    return {gap.missingHeader, "give the folder of '" + gap.missingHeader + "' with -I, or a compile database with -p"};
  const std::string cause = llvm::Regex("([^ ]+:|line )[0-9]+: ").sub("", gap.message);
  switch (gap.kind) {
  case Gap::Kind::CompileError: return {cause, "give the build's flags with -p or after --"};
  case Gap::Kind::Disabled: return {cause, "define its macro with -D"};
  case Gap::Kind::NoDefinition: return {cause, "name the file that defines it with -include"};
  case Gap::Kind::NoInstance: return {cause, "instantiate it explicitly, or give --launches"};
  default: return {cause, ""};
  }
}

} // namespace

std::vector<GapGroup> groupGaps(llvm::ArrayRef<KernelResult> incomplete) {
  std::map<std::pair<std::string, KernelResult::Coverage>, size_t> places;
  std::vector<GapGroup> gaps;
  for (const KernelResult &kernel : incomplete) {
    const auto [cause, cure] = causeOf(kernel.gap);
    const auto [place, isNew] = places.try_emplace({cause, kernel.coverage}, gaps.size());
    if (isNew)
      gaps.push_back({&kernel, 0, cure});
    ++gaps[place->second].kernels;
  }
  llvm::sort(gaps, [](const GapGroup &a, const GapGroup &b) {
    return std::tie(b.kernels, a.example) < std::tie(a.kernels, b.example);
  });
  return gaps;
}

std::vector<std::vector<const Finding *>> groupByCause(llvm::ArrayRef<Finding> findings, bool keepsAllApart) {
  constexpr size_t kFew = 3;
  using Key = std::tuple<CheckId, Cause, Severity>;
  // A fault, a verdict and an edit are each worth reading.
  const auto keyOf = [&](const Finding &finding) {
    return keepsAllApart || !finding.speedup || finding.validation || finding.fix
               ? std::nullopt
               : std::optional<Key>({finding.check, finding.cause, finding.severity});
  };
  std::map<std::optional<Key>, size_t> counts, places;
  for (const Finding &finding : findings)
    ++counts[keyOf(finding)];
  std::vector<std::vector<const Finding *>> groups;
  for (const Finding &finding : findings) {
    const std::optional<Key> key = keyOf(finding);
    const size_t place =
        key && counts[key] > kFew ? places.try_emplace(key, groups.size()).first->second : groups.size();
    groups.resize(std::max(groups.size(), place + 1));
    groups[place].push_back(&finding);
  }
  return groups;
}

void writeDigest(const Summary &summary, llvm::raw_ostream &out) {
  constexpr size_t kFew = 10, kFirst = 5;
  if (summary.findings.size() <= kFew)
    return;
  out << "warplint: start with\n";
  for (const auto causes = groupByCause(summary.findings, false);
       const auto &cause : llvm::ArrayRef(causes).take_front(kFirst)) {
    const Finding &finding = *cause.front();
    const std::string gain = finding.speedup ? describeGain(finding) : "a fault";
    out << printable(llvm::formatv("  {0}:{1} [{2}] {3}{4}", finding.place.file, finding.place.line,
                                   nameOf(finding.check), gain, finding.fix ? ", with a fix" : "")
                         .str())
        << '\n';
  }
  llvm::MapVector<llvm::StringRef, size_t> byCheck;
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
