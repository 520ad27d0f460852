#include "checks/measure/Iterations.h"
#include "checks/measure/LibraryTime.h"
#include "checks/measure/Products.h"
#include "checks/tensor/TensorChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;
namespace {

constexpr int64_t kFragmentSide = 16;

MatrixType typeOf(const ProductObservation &product, const Target &target) {
  if (product.operandBytes == sizeof(float))
    return target.multiplies(kFp32) ? kFp32 : kTf32;
  return product.isInteger ? kInt8 : product.operandBytes == sizeof(double) ? kFp64 : kHalf;
}

std::string adviceFor(MatrixType type, const Target &target) {
  if (!target.multiplies(type))
    return llvm::formatv("{0} has no {1} matrix units, but a library's product is still better tuned", target.name,
                         nameOf(type));
  if (target.isIntel())
    return llvm::formatv("{0} fits XMX: call oneMKL's gemm, or use joint_matrix", nameOf(type));
  if (target.isAmd())
    return llvm::formatv("{0} fits the matrix unit as it is: call hipblasGemmEx, or use rocWMMA", nameOf(type));
  switch (type) {
  case kTf32:
    return "FP32 fits the matrix unit as TF32, with 10 bits of mantissa: call cublasGemmEx with "
           "CUBLAS_COMPUTE_32F_FAST_TF32";
  case kFp64: return "FP64 fits the matrix unit as it is: call cublasDgemm";
  case kInt8: return "8-bit integers fit the matrix unit as they are: call cublasGemmEx in the TN form, or use $matrix";
  default:
    return "16-bit floats fit the matrix unit as they are: call cublasGemmEx, or use $matrix to keep a fused kernel";
  }
}

/// Whether the whole grid's sums are a contraction, however its index is split: each operand holds many rows of a sum's
/// length, and each of its elements meets many of the other's. A filter's taps that slide over one plane are none.
bool isContraction(const KernelView &view, const Observations &run, const ProductObservation &product) {
  double results = 0;
  for (const Trace &trace : run.traces)
    for (const Event &event : trace.events)
      results += event.kind == Event::Kind::Store && trace.accessOf(event).space == Space::Global
                     ? event.weight * std::popcount(event.lanes)
                     : 0;
  const double length = product.multiplications / std::max(results, 1.0);
  const std::map<SiteId, LoopObservation> loops =
      product.slides ? measureIterations(run.traces) : std::map<SiteId, LoopObservation>();
  const auto isOverPlanes = [&](const auto &loop) {
    return loop.first != product.loop && loop.second.sites.contains(product.loop) &&
           loop.second.trips >= kFragmentSide && loop.second.dependence == LoopDependence::Reduction &&
           !loop.second.from.followsThread();
  };
  if (length < kFragmentSide || product.isStaged || (product.slides && llvm::none_of(loops, isOverPlanes)))
    return false;
  const std::map<SiteId, Span> &spans = view.exploration.gridSampleOf(run).spans;
  const double blocks = static_cast<double>(run.scenario.blocks()) * view.exploration.busyShare(run);
  return llvm::all_of(product.operands, [&](SiteId site) {
    const double elements = spans.contains(site) ? spans.at(site).bytes() / product.operandBytes : 0;
    return elements >= kFragmentSide * length && product.multiplications * blocks >= kFragmentSide * elements;
  });
}

/// A convolution's patches are no matrix in memory. The loops still fetch them, but once for each side of a fragment.
double timeOfGathering(const Observations &run, const ProductObservation &product, const Estimate &now) {
  llvm::DenseSet<SiteId> inside;
  for (const auto &[site, loop] : measureIterations(run.traces))
    if (loop.sites.contains(product.loop) && loop.dependence == LoopDependence::Reduction)
      inside.insert_range(loop.sites);
  double left = 0;
  for (const auto [site, share] : now.shares)
    left += inside.contains(site) ? share / kFragmentSide : share;
  return left * now.microseconds;
}

/// Whether a product's operands are rows and columns, and it is the kernel's main work.
bool isMatrixProduct(const KernelView &view, const Observations &run, const ProductObservation &product) {
  constexpr double kLeastShare = 0.1;
  // A long loop has only a few iterations run, so its trips speak for it.
  constexpr unsigned kShortestSum = 4;
  const bool isLong = product.longestSum >= kShortestSum || run.branches.at(product.loop).mostTrips >= kShortestSum;
  return isLong && !product.isRecurrent && product.advances[0] && product.advances[1] && run.matrixFlops == 0 &&
         product.multiplications >= static_cast<double>(kFragmentSide * run.scenario.threads()) &&
         product.multiplications >= kLeastShare * run.laneFlops &&
         ((product.isOuter && !product.slides) || isContraction(view, run, product));
}

} // namespace

std::vector<Diagnosis> checkTensorCoreUnused(const KernelView &view) {
  // Lanes that add up each other's sums make dot products, a few columns at a time, and are bound by memory,
  // unless known sizes say otherwise.
  const bool sumsAcrossLanes =
      !view.evidence(&Observations::syncs, callExpr(callee(functionDecl(matchesName("__shfl"))))).empty();
  std::map<SiteId, Diagnosis> loops;
  for (const Evidence<ProductObservation> &product :
       view.evidence([](const Observations &run) { return measureProducts(run.traces); },
                     expr(anyOf(binaryOperator(), callExpr())))) {
    const ProductObservation &seen = product.seen();
    if (!product.always(std::bind_front(isMatrixProduct, std::cref(view))) ||
        (sumsAcrossLanes && seen.isAcrossLanes && !seen.isTiled &&
         !(product.run().isSized() && isContraction(view, product.run(), seen))) ||
        !view.matches(seen.loop, stmt()))
      continue;
    const auto [entry, isNew] = loops.try_emplace(seen.loop, view.findingAt(seen.loop, product.run()));
    Diagnosis &finding = entry->second;
    view.addSite(finding, product.site);
    if (!isNew)
      continue;
    const MatrixType type = typeOf(seen, view.target);
    const Estimate now = view.estimate(product.run());
    const bool fits = view.target.multiplies(type);
    const LibraryProduct library{seen.multiplications * now.blocks, now.dramBytes, type};
    const double gathering = seen.slides ? timeOfGathering(product.run(), seen, now) : 0;
    view.weigh(finding,
               {now.microseconds, fits ? std::max(library.microseconds(view.target), gathering) : now.microseconds});
    // At open sizes, a kernel that stages an operand is often a fallback that was written on purpose. TF32 changes
    // results. No library's product takes its operands through indices, or scatters its results.
    const bool isIndirect =
        llvm::any_of(llvm::make_second_range(product.run().accesses), [](const AccessObservation &access) {
          return access.space == Space::Global && access.from.isLoaded();
        });
    if ((seen.isStaged && !product.run().isSized()) || isIndirect || (type != kHalf && type != kInt8))
      finding.caveat = Caveat::Unsure;
    finding.picture = {};
    finding.cause = seen.isTiled ? Cause::Tiled : Cause::Naive;
    finding.message = "this loop is a matrix product in scalar arithmetic, and leaves the matrix units idle";
    finding.help = view.say(adviceFor(type, view.target));
    if (seen.slides && fits) {
      finding.message = "this convolution is a matrix product over its channels and taps, in scalar arithmetic, and "
                        "leaves the matrix units idle";
      finding.help = view.say("call the vendor's convolution library, or gather patches into tiles for $matrix");
    }
    if (const BranchObservation &loop = product.run().branches.at(seen.loop); !loop.from.isOpen())
      finding.notes.insert(
          finding.notes.begin(),
          {finding.place,
           llvm::formatv("its {0} steps {1} whole fragments of {2}", loop.mostTrips,
                         loop.mostTrips % kFragmentSide == 0 ? "make" : "would need padding to make", kFragmentSide)});
  }
  const auto findings = llvm::make_second_range(loops);
  return {findings.begin(), findings.end()};
}

} // namespace warplint
