#include "checks/report/Fitness.h"

#include "checks/ast/Source.h"
#include "checks/program/Offload.h"
#include "checks/target/Occupancy.h"
#include "checks/tensor/ConvolutionCalls.h"
#include "checks/tensor/GemmCalls.h"

namespace warplint {
namespace {

std::vector<LineShare> linesOf(const KernelView &view, const Estimate &estimate) {
  constexpr size_t kMostLines = 5;
  constexpr double kLeastShare = 0.05;
  std::map<std::pair<std::string, unsigned>, double> shares;
  for (const auto [site, share] : estimate.shares) {
    if (!isUserCode(view.site(site).range.getBegin(), view.ast()))
      continue;
    const Place place = view.placeOf(site);
    shares[{place.file, place.line}] += share;
  }
  std::vector<LineShare> lines;
  for (const auto &[place, share] : shares)
    if (share >= kLeastShare)
      lines.push_back({{place.first, place.second}, share});
  llvm::sort(lines, [](const LineShare &a, const LineShare &b) {
    return std::pair(-a.share, a.place.line) < std::pair(-b.share, b.place.line);
  });
  lines.resize(std::min(lines.size(), kMostLines));
  return lines;
}

/// The estimate's DRAM traffic leaves out stores that are still in L2 at the end, though all go to DRAM in time. And
/// where no address follows the block, the other blocks only repeat the sampled one's arithmetic, so that one is
/// counted alone.
std::optional<double> intensityOf(const KernelView &view, const Observations &run, const Estimate &estimate) {
  double stored = 0, touched = 0;
  bool blocksDiffer = false;
  for (const AccessObservation &access : llvm::make_second_range(run.accesses))
    if (access.space == Space::Global) {
      touched += access.flow.distinct;
      stored += access.kind == Event::Kind::Store ? access.flow.distinct : 0;
      blocksDiffer |= access.from.followsBlock();
    }
  const double bytes =
      std::max(estimate.dramBytes, (blocksDiffer ? stored : touched) * view.target.sectorBytes * estimate.blocks);
  return bytes > 0 ? std::optional((run.laneFlops + run.matrixFlops) * estimate.blocks / bytes) : std::nullopt;
}

void addEstimate(const KernelView &view, const Observations &run, Fitness &row) {
  const Target profiled = view.target.underProfiler();
  const auto estimateWith = [&](double openTrips) {
    return view.exploration.estimateOn(profiled, run,
                                       view.launch && view.launch->recorded ? view.launch->recorded->registers : 0,
                                       {.openTrips = openTrips});
  };
  const Estimate estimate = estimateWith(1);
  row.roof = nameOf(estimate.bound());
  row.occupancy = static_cast<double>(estimate.occupancy.warps) / view.target.residentWarps;
  row.limiter = estimate.occupancy.limiter;
  row.registers = estimate.registers;
  row.lines = linesOf(view, estimate);
  row.intensity = intensityOf(view, run, estimate);
  const Rates &rates = profiled.rates;
  // Also at assumed sizes, where they are all that the report can rank the kernel by.
  for (const auto [unit, cycles] : llvm::enumerate(estimate.units.cycles))
    if (cycles > 0) {
      double &busy = row.units[nameOf(static_cast<Unit>(unit)).str()];
      busy = std::max(busy, cycles / rates.cyclesPerMicrosecond);
    }
  if (!run.isSized())
    return;
  row.microseconds = estimate.microseconds + rates.kernelOverhead;
  if (run.hasLoopThatDataEnds()) {
    row.leastMicroseconds = estimateWith(1 / kAssumedTrips).microseconds + rates.kernelOverhead;
    row.mostMicroseconds = estimateWith(kSampledSize / kAssumedTrips).microseconds + rates.kernelOverhead;
  }
  std::tie(row.instructions, row.wavefronts, row.l2Sectors, row.dramBytes) =
      std::tie(estimate.instructions, estimate.wavefronts, estimate.l2Sectors, estimate.dramBytes);
}

Fitness rowFor(const HostView &view, const clang::CallExpr &call, bool isOnLanes, bool isEligible,
               std::optional<double> intensity) {
  const Gpu &gpu = view.target.gpu;
  const double ridge = 1000 * (isOnLanes ? view.target.laneTeraflops() : gpu.matrixTeraflops) / gpu.gigabytesPerSecond;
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

Fitness fitnessOf(const KernelView &view, llvm::ArrayRef<Finding> findings, bool isTimed) {
  const Observations &run = view.exploration.plainRuns().front();
  const Scenario &scenario = run.scenario;

  Fitness row{.name = kernelNameOf(view.kernel),
              .place = placeOf(authorOf(view.kernel).getLocation(), view.ast()),
              .target = view.target.name.str(),
              .laneUse = run.laneInstructions / run.instructions / view.target.warpSize};
  if (isTimed)
    addEstimate(view, run, row);
  if (view.launch && view.launch->recorded) {
    row.symbol = view.launch->kernel;
    row.localBytes = view.launch->recorded->localBytes;
    row.launches = view.launch->recorded->count;
    row.recordedMicroseconds = view.launch->recorded->microseconds;
  }

  double sectors = 0, idealSectors = 0;
  for (const AccessObservation &access : llvm::make_second_range(run.accesses))
    if (access.understood > 0 && view.region(access.region).space == Space::Global) {
      sectors += access.actual;
      idealSectors += access.ideal;
    }
  if (sectors > 0)
    row.sectorEfficiency = idealSectors / sectors;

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
  return row;
}

void addLaunch(Fitness &row, const Fitness &other) {
  const auto totalOf = [](const Fitness &own, std::optional<double> time) {
    return static_cast<double>(own.launches) * time.value_or(0);
  };
  Fitness sum = totalOf(row, row.microseconds) >= totalOf(other, other.microseconds) ? row : other;
  sum.launches = llvm::SaturatingAdd<uint64_t>(row.launches, other.launches) & INT64_MAX;
  for (const auto time : {&Fitness::microseconds, &Fitness::recordedMicroseconds})
    sum.*time =
        row.*time && other.*time
            ? std::optional((totalOf(row, row.*time) + totalOf(other, other.*time)) / static_cast<double>(sum.launches))
        : row.*time ? row.*time
                    : other.*time;
  row = std::move(sum);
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
               fits = isNative || gemm.asksForTensorOps(view.target) ||
                      view.target.multiplies(gemm.inputType().value_or(kHalf));
    rows.push_back(rowFor(view, *gemm.call,
                          !fits || (gemm.isPlainFp32() && !isNative && !gemm.asksForTensorOps(view.target)) ||
                              (gemm.isPedantic() && gemm.inputType() != kFp64),
                          fits, intensity));
  }
  for (const Convolution &convolution : readConvolutions(view))
    rows.push_back(rowFor(view, *convolution.call, convolution.isOnLanes(view.target), true, std::nullopt));
  return rows;
}

} // namespace warplint
