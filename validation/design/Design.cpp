#include "validation/design/Design.h"

#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/launch/Symbols.h"
#include "checks/measure/Products.h"
#include "checks/tensor/GemmCalls.h"
#include "validation/design/Relaunch.h"
#include "validation/design/WhatIf.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

/// In microseconds.
constexpr double kEnoughWork = 100, kTooMuchWork = 5e4;
constexpr int64_t kEnoughThreads = 1 << 18;
constexpr size_t kMostBuffers = 256;

/// Enough blocks to fill a large GPU several times.
constexpr int64_t kLeastCutGrid = 2048;

bool fits(const CaseInputs &inputs) { return inputs.totalBytes() <= kMostBufferBytes; }

double workOf(const KernelView &view, const CaseInputs &inputs) {
  Observations run = inputs.run;
  run.scenario.gridSampled = false;
  return view.estimate(run).microseconds;
}

/// Gives an open grid as many blocks as have work at the site.
void fitGrid(const KernelView &view, const Observations &witness, SiteId site, Scenario &scenario) {
  if (!scenario.isGridGiven) {
    uint32_t flags = 0;
    for (const AccessObservation &access : llvm::make_second_range(witness.accesses))
      flags |= access.from.blockAxes();
    constexpr std::array<int64_t, 4> kSides{1, 1 << 14, 256, 32};
    for (unsigned axis = 0; axis < 3; ++axis)
      scenario.grid[axis] = hasLane(flags, axis) ? kSides[std::popcount(flags)] : 1;
  }
  for (unsigned axis = 0; axis < 3 && scenario.gridSampled; ++axis)
    for (int64_t &size = scenario.grid[axis]; size > 1; size /= 2) {
      Scenario probe = scenario;
      probe.blockIndex[axis] = size / 2;
      if (view.exploration.runAgain(witness, probe).reaches(site))
        break;
    }
}

/// The witness's launch, with what the source leaves open grown until the GPU is busy.
CaseInputs planLaunch(const KernelView &view, const Diagnosis &finding, const Observations &witness, bool grows) {
  Sizing sizing;
  for (const BranchObservation &branch : llvm::make_second_range(witness.branches))
    sizing.arguments |= branch.from.followsBlock() ? branch.from.arguments() : 0;
  const auto plan = [&](Scenario scenario) {
    fitGrid(view, witness, finding.sites.front(), scenario);
    CaseInputs inputs = planInputs(view, finding, scenario);
    // A part of a grid needs a part of the memory, unless the grid's size decides each thread's share.
    while (scenario.blocks() > (scenario.isGridGiven ? kLeastCutGrid : 4) && !fits(inputs)) {
      *llvm::max_element(scenario.grid) /= 2;
      CaseInputs smaller = planInputs(view, finding, scenario);
      if (smaller.totalBytes() >= inputs.totalBytes())
        break;
      inputs = std::move(smaller);
    }
    return inputs;
  };
  CaseInputs inputs = plan(witness.scenario);
  // Several sampled sizes multiply. They shrink for as long as the fault stays.
  for (const int64_t rest : {512, 128, 64, 32, 16, 8, 4}) {
    if (fits(inputs) && workOf(view, inputs) <= kTooMuchWork)
      break;
    sizing.rest = rest;
    CaseInputs smaller = plan(view.exploration.resize(witness, sizing));
    if (smaller.run.scenario.block == witness.scenario.block && smaller.run.reaches(finding.sites.front()))
      inputs = std::move(smaller);
  }
  for (const int bits : {8, 10, 12, 13, 14, 16, 18, 20, 22, 24}) {
    if ((int64_t{1} << bits) <= (sizing.rest != 0 ? sizing.rest : kSampledSize))
      continue;
    const Scenario &current = inputs.run.scenario;
    if (!grows || (workOf(view, inputs) >= kEnoughWork && current.blocks() * current.threads() >= kEnoughThreads))
      break;
    sizing.grown = int64_t{1} << bits;
    const Scenario scenario = view.exploration.resize(witness, sizing);
    if (scenario.block != current.block || (!scenario.gridSampled && sizing.arguments == 0) ||
        std::max(scenario.grid[1], scenario.grid[2]) > UINT16_MAX)
      break;
    CaseInputs larger = plan(scenario);
    if (!fits(larger) || workOf(view, larger) > kTooMuchWork || !larger.run.reaches(finding.sites.front()))
      break;
    inputs = std::move(larger);
  }
  return inputs;
}

bool prints(const FunctionDecl &kernel) {
  return llvm::any_of(Reach(kernel).functions,
                      [](const FunctionDecl *callee) { return plainName(*callee) == "printf"; });
}

int64_t bitsOf(const Argument &argument, const ASTContext &ast) {
  const ScalarType type = scalarTypeOf(argument.type, ast);
  return type.isFloat && type.bits == 32 ? std::bit_cast<int32_t>(static_cast<float>(toReal(argument.number)))
                                         : argument.number;
}

/// `given` holds each argument's bytes, where they are to be passed as they were recorded.
std::string describeArguments(const CaseInputs &inputs, llvm::ArrayRef<std::string> given) {
  const ASTContext &ast = inputs.run.entry->function->getASTContext();
  std::string text;
  size_t buffer = 0;
  for (const auto [index, parameter] : llvm::enumerate(inputs.run.entry->function->parameters())) {
    text += llvm::formatv("parameter {0}\n", std::max<int64_t>(sizeOf(parameter->getType(), ast), sizeof(void *)));
    if (!given.empty())
      text += "bytes " + llvm::toHex(given[index]) + '\n';
    for (const Argument &argument : inputs.run.scenario.arguments) {
      if (argument.parameter != index)
        continue;
      if (argument.type->isPointerType() || argument.type->isReferenceType()) {
        if (++buffer; !argument.isNull)
          text += llvm::formatv("pointer {0} {1} {2}\n", argument.offset, buffer, argument.number);
      } else if (given.empty()) {
        text += llvm::formatv("scalar {0} {1} {2}\n", argument.offset, std::min<int64_t>(sizeOf(argument.type, ast), 8),
                              bitsOf(argument, ast));
      }
    }
  }
  return text;
}

/// Those that a fix gives the kernel.
std::string describeAddedArguments(const KernelView &view, const Scenario &launch) {
  std::string text;
  for (const Argument &argument : launch.arguments)
    if (argument.parameter >= view.kernel.getNumParams())
      text += llvm::formatv("parameter 8\nscalar 0 4 {0}\n", argument.number);
  return text;
}

std::string describeBuffers(CaseInputs &inputs) {
  std::string text;
  for (PlannedBuffer &buffer : inputs.buffers) {
    text += llvm::formatv("buffer {0} {1} {2} {3:d}\n", buffer.bytes, buffer.margin, buffer.stride,
                          static_cast<int>(buffer.isWritten));
    for (Field &field : llvm::make_second_range(buffer.fields)) {
      text += "field";
      field.forEachMember([&](int64_t member) { text += " " + std::to_string(member); });
      text += '\n';
    }
  }
  return text;
}

/// A barrier across the grid traps in any launch but a cooperative one.
std::string describeAttributes(const KernelView &view) {
  const bool isCooperative = llvm::any_of(Reach(view.kernel).functions, [](const clang::FunctionDecl *function) {
    return function->getQualifiedNameAsString() == "cooperative_groups::grid_group::sync";
  });
  return (isCooperative ? "cooperative 1\n" : "") +
         (view.launch && view.launch->cluster
              ? llvm::formatv("cluster {0:$[ ]}\n", llvm::iterator_range(*view.launch->cluster)).str()
              : "");
}

std::string describeKernel(const KernelView &view, const CaseInputs &inputs, const Scenario &launch,
                           int64_t sharedSlack, llvm::ArrayRef<std::string> given) {
  return llvm::formatv(
      "kernel {0}\nlaunch {1:$[ ]} {2:$[ ]} {3}\n{4}", symbolOf(*inputs.run.entry->function),
      llvm::iterator_range(launch.grid), llvm::iterator_range(launch.block),
      std::max(launch.sharedBytes.value_or(0), given.empty() ? inputs.dynamicSharedBytes : 0) + sharedSlack,
      describeAttributes(view) + describeArguments(inputs, given) + describeAddedArguments(view, launch));
}

/// The twin is cuBLAS, on square matrices that take as many multiplications.
void callLibrary(const Diagnosis &finding, const CaseInputs &inputs, Experiment &experiment) {
  constexpr int64_t kTile = 16;
  const std::map<SiteId, ProductObservation> products = measureProducts(inputs.run.traces);
  const auto found = products.find(finding.sites.back());
  if (found == products.end()) {
    experiment.obstacle = "the generated inputs do not reach the product";
    return;
  }
  const ProductObservation &product = found->second;
  const int64_t side =
      std::max<int64_t>(
          std::llround(std::cbrt(product.multiplications * static_cast<double>(inputs.run.scenario.blocks())) / kTile),
          1) *
      kTile;
  const auto [input, output, compute] =
      product.isInteger           ? std::tuple(cublas::I8, cublas::I32, cublas::Plain32I)
      : product.operandBytes <= 2 ? std::tuple(cublas::F16, cublas::F32, cublas::Plain32F)
      : product.operandBytes == 4 ? std::tuple(cublas::F32, cublas::F32, cublas::FastTf32)
                                  : std::tuple(cublas::F64, cublas::F64, cublas::Plain64F);
  experiment.twin = describeCall("gemm", {{"m", side},
                                          {"n", side},
                                          {"k", side},
                                          {"lda", side},
                                          {"ldb", side},
                                          {"ldc", side},
                                          {"transa", 1},
                                          {"batch", 1},
                                          {"input", input},
                                          {"output", output},
                                          {"compute", compute}});
  experiment.change = "cuBLAS, on square matrices that take as many multiplications";
}

} // namespace

Experiment designExperiment(const KernelView &view, const Diagnosis &finding,
                            llvm::function_ref<Scenario(const Scenario &)> underFix) {
  const bool mayFault = finding.check == CheckId::TensorCoreLayout && finding.cause != Cause::Target;
  const bool isForSanitizer = finding.check == CheckId::DivergentBarrier || finding.check == CheckId::SharedRace;
  if (!finding.speedup && !mayFault && !isForSanitizer)
    return {.obstacle = "the code's behaviour is undefined, so it has no time to compare"};
  const Observations &witness = view.exploration.witnessOf(finding.sites.front());

  // The twin of a chain of links computes those that were generated.
  const bool isCaptured = view.launch && !view.launch->capture.empty() && finding.check != CheckId::PointerChasing;
  if (!isCaptured && !witness.scenario.uploads.empty())
    return {.obstacle = "it needs what the host puts in constant memory; record the program with --capture"};
  const llvm::ArrayRef<std::string> given =
      isCaptured ? llvm::ArrayRef(view.launch->argumentBytes) : llvm::ArrayRef<std::string>();
  CaseInputs inputs = isCaptured ? planInputs(view, finding, witness.scenario)
                                 : planLaunch(view, finding, witness, /*grows=*/!isForSanitizer);
  // A sanitizer is slow, and needs no busy GPU.
  constexpr int64_t kBlocksForRaces = 4;
  for (int64_t &size : inputs.run.scenario.grid)
    size = finding.check == CheckId::SharedRace ? std::min(size, kBlocksForRaces) : size;
  if (inputs.buffers.size() > kMostBuffers || llvm::any_of(inputs.buffers, [&](const PlannedBuffer &buffer) {
        return !isCaptured && buffer.bytes + buffer.margin > kMostBufferBytes;
      }))
    return {.obstacle = "its buffers would be too large; give its sizes under `kernels` in .warplint.yaml"};

  Experiment experiment;
  if (finding.fix)
    experiment = {.change = finding.fix->description, .edits = finding.fix->edits, .isRealFix = true};
  else if (!mayFault && !isForSanitizer && !needsOnlyALaunch(finding) && finding.check != CheckId::TensorCoreUnused)
    makeWhatIf(view, finding, inputs, experiment);
  // A what-if may stray a little past a shared array. Both get the room, so that their occupancy stays alike.
  const bool strays = !experiment.isRealFix && !experiment.edits.empty() &&
                      (view.exploration.staticSharedBytes() > 0 || inputs.dynamicSharedBytes > 0);
  const int64_t sharedSlack = strays ? 2048 : 0;
  experiment.isSilenced = !isCaptured && prints(view.kernel);
  experiment.capture = isCaptured ? view.launch->capture : "";
  experiment.original = describeKernel(view, inputs, inputs.run.scenario, sharedSlack, given) + describeBuffers(inputs);
  if (finding.check == CheckId::TensorCoreUnused && !finding.fix)
    callLibrary(finding, inputs, experiment);
  else if (isForSanitizer)
    experiment.twin = finding.check == CheckId::SharedRace ? "sanitizer racecheck\n" : "sanitizer synccheck\n";
  else if (experiment.isRealFix)
    experiment.twin = describeKernel(view, inputs, underFix(inputs.run.scenario), 0, given) + "compare 1\n";
  else
    experiment.twin.insert(
        0, describeKernel(view, inputs, relaunch(view, finding, inputs.run, experiment), sharedSlack, given));
  return experiment;
}

} // namespace warplint
