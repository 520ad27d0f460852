#include "driver/output/Verdicts.h"

#include "checks/finding/FindingJson.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

std::string times(std::optional<double> ratio) { return ratio ? llvm::formatv("{0:f1}x", *ratio).str() : "-"; }

std::string describe(std::optional<Timing> timing) {
  return timing ? llvm::formatv("{0:f0} ±{1:f0}", timing->median, timing->spread).str() : "-";
}

std::string describeCounter(const Validation &validation) {
  if (!validation.counter)
    return "-";
  const bool isRatio = validation.counterUnit == "sectors" || validation.counterUnit == "wavefronts";
  return (isRatio ? times(validation.counter)
                  : llvm::formatv("{0:f0} {1}", *validation.counter, validation.counterUnit).str()) +
         (validation.isOnRealData ? " (real)" : "");
}

} // namespace

std::string describe(const Validation &validation) {
  std::string text = nameOf(validation.verdict).str();
  if (validation.speedup)
    text += llvm::formatv(": {0}{1:f2} times as fast with {2} ({3}){4}", validation.isUpperBound ? "at most " : "",
                          *validation.speedup, validation.isRealFix ? "the fix" : "a what-if", validation.change,
                          validation.isCaptured ? ", on the program's data" : "");
  return validation.reason.empty() ? text : text + (validation.speedup ? "; " : ": ") + validation.reason;
}

std::vector<TitledTable> validationTables(const Summary &summary) {
  const Measurements &measured = *summary.measurements;
  Table verdicts{{{"line", "check", "predicted waste", "measured", "predicted gain", "measured", "original µs",
                   "twin µs", "twin", "verdict"}}};
  for (const Finding &finding : summary.findings) {
    const Validation &validation = *finding.validation;
    verdicts.rows.push_back({fileAndLine(finding.place), nameOf(finding.check).str(),
                             finding.predicted ? times(finding.predicted->actual / finding.predicted->ideal) : "-",
                             describeCounter(validation), times(finding.speedup),
                             (validation.isUpperBound ? "≤" : "") + times(validation.speedup),
                             describe(validation.original), describe(validation.twin),
                             !validation.twin       ? "-"
                             : validation.isRealFix ? "fix"
                                                    : "what-if",
                             nameOf(validation.verdict).str()});
  }
  Table kernels{{{"kernel", "launches", "µs", "share of GPU time"}}};
  for (const KernelMeasurement &kernel : measured.kernels)
    if (kernel.launches > 0)
      kernels.rows.push_back({kernel.name, std::to_string(kernel.launches),
                              llvm::formatv("{0:f0}", kernel.totalMicroseconds),
                              llvm::formatv("{0:P1}", kernel.totalMicroseconds / measured.gpuMicroseconds())});
  Table missed{{{"line", "kernel", "measured waste"}}};
  for (const MissedLine &line : measured.missed)
    missed.rows.push_back({fileAndLine(line.place), line.kernel, times(line.ratio) + " " + line.unit});

  std::vector<TitledTable> tables{{"Measured on " + measured.gpu + " with " + measured.compiler, verdicts},
                                  {"The program's kernels", kernels},
                                  {"Slow lines that have no finding", missed}};
  std::erase_if(tables, [](const TitledTable &titled) { return titled.table.rows.size() == 1; });
  return tables;
}

} // namespace warplint
