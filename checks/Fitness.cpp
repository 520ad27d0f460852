#include "checks/Fitness.h"

#include "checks/ast/Source.h"
#include "checks/target/Occupancy.h"
#include "checks/tensor/ConvolutionCalls.h"
#include "checks/tensor/GemmCalls.h"

namespace warplint {
namespace {

llvm::StringRef roofOf(const Observations &run) {
  const Demand demand = run.demand();
  const double busiest = std::max({demand.issue, demand.l1, demand.l2, demand.dram});
  if (busiest == demand.issue)
    return run.matrixFlops > 0 ? "matrix units" : "lanes";
  return busiest == demand.dram ? "DRAM" : busiest == demand.l2 ? "L2" : "L1 and shared";
}

Fitness rowFor(const HostView &view, const clang::CallExpr &call, bool isOnLanes, bool isEligible,
               std::optional<double> intensity) {
  const TypicalGpu &gpu = view.target.gpu;
  const double ridge = 1000 * (isOnLanes ? gpu.laneTeraflops : gpu.matrixTeraflops) / gpu.gigabytesPerSecond;
  return {.name = calleeName(call).str(),
          .place = placeOf(call.getCallee()->getSourceRange(), view.ast),
          .target = view.target.name.str(),
          .bucket = (!isOnLanes   ? bucket::kMatrix
                     : isEligible ? bucket::kEligible
                                  : bucket::kSimt)
                        .str(),
          .intensity = intensity,
          .roof = !intensity           ? ""
                  : *intensity < ridge ? "DRAM"
                  : isOnLanes          ? "lanes"
                                       : "matrix units",
          .isLibraryCall = true};
}

} // namespace

Fitness fitnessOf(const KernelView &view, llvm::ArrayRef<Finding> findings) {
  const Observations &run = view.exploration.plainRuns().front();
  const Scenario &scenario = run.scenario;
  const Occupancy occupancy = occupancyOf(view.target, scenario.threads(), view.exploration.sharedBytes(scenario));
  Fitness row{.name = displayName(view.kernel),
              .place = placeOf(view.kernel.getLocation(), view.ast()),
              .target = view.target.name.str(),
              .laneUse = run.laneInstructions / run.instructions / view.target.warpSize,
              .roof = roofOf(run).str(),
              .occupancy = static_cast<double>(occupancy.warps) / view.target.residentWarps,
              .limiter = occupancy.limiter.str()};

  double sectors = 0, idealSectors = 0;
  for (const AccessObservation &access : llvm::make_second_range(run.accesses))
    if (access.understood > 0 && view.region(access.region).space == Space::Global) {
      sectors += access.actual;
      idealSectors += access.ideal;
    }
  if (sectors > 0)
    row.sectorEfficiency = idealSectors / sectors;
  if (const double bytes = run.demand().dram / kCyclesPerDramSector * view.target.sectorBytes; bytes > 0)
    row.intensity = (run.laneFlops + run.matrixFlops) / bytes;

  const auto has = [&](CheckId check) {
    return llvm::any_of(findings, [&](const Finding &finding) { return finding.check == check; });
  };
  // A CPU's few threads each wait far less than a GPU's.
  const bool isSerial =
      !scenario.gridSampled && !scenario.blockSampled && scenario.blocks() * scenario.threads() <= view.target.warpSize;
  row.bucket = run.matrixFlops > 0                        ? bucket::kMatrix
               : has(CheckId::TensorCoreUnused)           ? bucket::kEligible
               : isSerial || has(CheckId::PointerChasing) ? bucket::kLatency
                                                          : bucket::kSimt;
  if (row.bucket == bucket::kLatency)
    row.roof = "latency";
  return row;
}

std::vector<Fitness> fitnessOfLibraryCalls(const HostView &view) {
  std::vector<Fitness> rows;
  for (const Gemm &gemm : readGemms(view)) {
    std::optional<double> intensity;
    if (gemm.constant(Gemm::M) > 0 && gemm.constant(Gemm::N) > 0 && gemm.constant(Gemm::K) > 0) {
      const auto bytesPerProduct = [&](Gemm::Part type, Gemm::Part size) {
        return static_cast<double>(gemm.bytesOf(type)) / static_cast<double>(*gemm.constant(size));
      };
      intensity = 2 / (bytesPerProduct(Gemm::InputType, Gemm::M) + bytesPerProduct(Gemm::InputType, Gemm::N) +
                       bytesPerProduct(Gemm::OutputType, Gemm::K));
    }
    const bool isNative = gemm.inputType() == kTf32 && view.target.multiplies(kFp32),
               fits = isNative || view.target.multiplies(gemm.inputType().value_or(kHalf));
    rows.push_back(
        rowFor(view, *gemm.call,
               !fits || (gemm.isPlainFp32() && !isNative) || (gemm.isPedantic() && gemm.inputType() != kFp64), fits,
               intensity));
  }
  for (const Convolution &convolution : readConvolutions(view))
    rows.push_back(rowFor(view, *convolution.call, convolution.isOnLanes(view.target), true, std::nullopt));
  return rows;
}

} // namespace warplint
