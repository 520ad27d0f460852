#include "driver/commands/Proven.h"

#include "validation/Profile.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

/// The kernel's launches and microseconds in the whole program; 0 where they are not known.
std::pair<double, double> totalOf(const Finding &finding, const Summary &summary) {
  for (const KernelMeasurement &kernel :
       summary.measurements ? llvm::ArrayRef(summary.measurements->kernels) : llvm::ArrayRef<KernelMeasurement>())
    if (kernel.launches > 0 && kernel.name == plainKernelName(finding.kernel))
      return {kernel.launches, kernel.totalMicroseconds};
  double launches = 0, total = 0;
  for (const Fitness &row : summary.rows)
    if (row.name == finding.kernel) {
      launches += static_cast<double>(row.launches);
      total += static_cast<double>(row.launches) * row.recordedMicroseconds.value_or(0);
    }
  return {launches, total};
}

} // namespace

void keepProvenFixes(Summary &summary) {
  for (Finding &finding : summary.findings)
    if (const std::optional<Validation> &seen = finding.validation;
        !seen || seen->verdict != Verdict::Confirmed || !seen->isRealFix || !seen->outputsAgree)
      finding.fix.reset();
}

void writeGains(const Summary &summary, const FixRound &round, llvm::raw_ostream &out) {
  const double profiled = summary.measurements ? summary.measurements->gpuMicroseconds() : 0;
  const double program = profiled > 0 ? profiled : summary.recordedMicroseconds;
  double saved = 0;
  std::set<std::string> kernels;
  for (const Finding &finding : summary.findings) {
    if (!round.cured.contains(finding.fingerprint) || !kernels.insert(finding.kernel).second)
      continue;
    const Validation &seen = *finding.validation;
    out << llvm::formatv("warplint: `{0}`: {1:f0} µs before, {2:f0} µs after\n", finding.kernel, seen.original->median,
                         seen.twin->median);
    // The kernel's other launches may be far longer than the one that was timed, and gain nothing.
    const auto [launches, microseconds] = totalOf(finding, summary);
    saved += std::min(microseconds, launches * seen.original->median) * (1 - 1 / *seen.speedup);
  }
  if (saved > 0)
    out << llvm::formatv("warplint: the program's kernels: {0:f1} ms before, and at those gains {1:f1} ms after\n",
                         program / 1000, (program - saved) / 1000);
}

} // namespace warplint
