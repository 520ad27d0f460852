// `tensor-core-layout` in host code: matrix products, convolutions and tensor maps.
#include "checks/target/MatrixInstructions.h"
#include "checks/tensor/ConvolutionCalls.h"
#include "checks/tensor/GemmCalls.h"
#include "checks/tensor/TensorChecks.h"
#include "checks/tensor/Weighing.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

using Role = GemmLayout::Quantity::Role;

/// Unset where the product does not use the tensor cores, or its speed there does not depend on its layout.
std::optional<GemmInput> inputOf(const Gemm &gemm, const Target &target) {
  const MatrixType type = gemm.inputType().value_or(kFp64);
  const bool allowsTf32 = gemm.math == cublas::Tf32Math || gemm.math == cublas::TensorOpMath ||
                          gemm.asksForTensorOps(target) || gemm.constant(Gemm::ComputeType) >= cublas::Fast16F;
  if (gemm.isPedantic() || type == kFp64 ||
      !target.multiplies(gemm.asksForTensorOps(target) && type == kTf32 ? kHalf : type) ||
      (type == kTf32 && !allowsTf32))
    return std::nullopt;
  return type == kTf32   ? GemmInput::Tf32
         : type == kInt8 ? GemmInput::Int8
         : type == kFp8  ? GemmInput::Fp8
                         : GemmInput::Half;
}

GemmLayout layoutOf(const Gemm &gemm, GemmInput input) {
  GemmLayout layout{.input = input};
  const int64_t inputBytes = gemm.bytesOf(Gemm::InputType);
  const int64_t outputBytes = gemm.bytesOf(Gemm::OutputType);
  const auto add = [&](Gemm::Part part, const std::string &name, Role role, int64_t bytes) {
    const std::optional<int64_t> value = gemm.constant(part);
    const std::string label = value ? llvm::formatv("{0} = {1}", name, *value) : name;
    layout.quantities.push_back({label, role, gemm.parts[part].alignment * bytes});
  };
  const std::optional<int64_t> opA = gemm.constant(Gemm::OpA), opB = gemm.constant(Gemm::OpB);
  if (opA && opB)
    layout.isTN = *opA != 0 && *opB == 0;
  if (opA)
    add(*opA == 0 ? Gemm::M : Gemm::K, *opA == 0 ? "m" : "k", Role::InputExtent, inputBytes);
  if (opB)
    add(*opB == 0 ? Gemm::K : Gemm::N, *opB == 0 ? "k" : "n", Role::InputExtent, inputBytes);
  add(Gemm::M, "m", Role::OutputExtent, outputBytes);
  add(Gemm::Lda, "lda", Role::InputStorage, inputBytes);
  add(Gemm::Ldb, "ldb", Role::InputStorage, inputBytes);
  add(Gemm::Ldc, "ldc", Role::OutputStorage, outputBytes);
  add(Gemm::A, "the address of A", Role::InputStorage, 1);
  add(Gemm::B, "the address of B", Role::InputStorage, 1);
  add(Gemm::C, "the address of C", Role::OutputStorage, 1);
  if (gemm.constant(Gemm::Batches) != 1) {
    add(Gemm::StrideA, "strideA", Role::InputStorage, inputBytes);
    add(Gemm::StrideB, "strideB", Role::InputStorage, inputBytes);
    add(Gemm::StrideC, "strideC", Role::OutputStorage, outputBytes);
  }
  return layout;
}

Experiment experimentOn(const Gemm &gemm, GemmInput input) {
  std::map<std::string, int64_t> twin = gemm.numbers();
  for (const char *size : {"m", "n", "k"})
    twin[size] = static_cast<int64_t>(llvm::alignTo(twin[size], kGemmAlignment / gemm.bytesOf(Gemm::InputType)));
  if (input == GemmInput::Int8 || input == GemmInput::Fp8) {
    twin["transa"] = 1;
    twin["transb"] = 0;
  }
  twin["lda"] = twin[twin["transa"] != 0 ? "k" : "m"];
  twin["ldb"] = twin[twin["transb"] != 0 ? "n" : "k"];
  twin["ldc"] = twin["m"];
  twin["a"] = twin["b"] = twin["c"] = twin["skew"] = 0;
  return {.original = describeCall("gemm", gemm.numbers()),
          .twin = describeCall("gemm", twin),
          .change = "the same product, padded and aligned"};
}

std::optional<HostDiagnosis> checkGemm(const HostView &view, const Gemm &gemm) {
  HostDiagnosis finding = view.findingAt(*gemm.call);
  if (gemm.inputType() == kFp8 && !view.target.multiplies(kFp8)) {
    finding.cause = Cause::Target;
    finding.message =
        llvm::formatv("{0} lacks {1}: cuBLAS refuses the call", view.target.name, lackedFor(kFp8, view.target));
    finding.help = "use FP16 or BF16 on this target";
    return finding;
  }
  const std::optional<GemmInput> input = inputOf(gemm, view.target);
  GemmLayout layout = input ? layoutOf(gemm, *input) : GemmLayout{};
  // cuBLAS asks it of FP8 only on 8.9, 9.0 and 12.x.
  layout.needsTN = input != GemmInput::Fp8 || view.target.capability < 100 || view.target.capability >= 120;
  const std::optional<GemmPenalty> penalty = penaltyOf(layout);
  if (!penalty)
    return std::nullopt;
  llvm::SmallSetVector<llvm::StringRef, 4> names;
  for (const size_t culprit : penalty->culprits)
    names.insert(layout.quantities[culprit].name);
  if (penalty->slowdown)
    weighSlowdown(finding, gemm.product(), *penalty->slowdown, view.target);
  finding.caveat = finding.speedup && gemm.isSmall() ? Caveat::Small : Caveat::None;
  finding.cause = names.empty() ? Cause::Transposes : Cause::Alignment;
  finding.message = names.empty() ? "8-bit inputs are not in the TN form"
                                  : llvm::formatv("{0} {1} not a multiple of 16 bytes", llvm::join(names, ", "),
                                                  names.size() == 1 ? "is" : "are")
                                        .str();
  finding.message += penalty->slowdown
                         ? ": cuBLAS picks a kernel that is about " + formatCount(*penalty->slowdown) + " times slower"
                         : ": cuBLAS refuses the call";
  finding.help = names.empty() ? "store both inputs with k contiguous, and pass CUBLAS_OP_T, CUBLAS_OP_N"
                               : llvm::formatv("pad to multiples of {0} elements and align the addresses; padding a "
                                               "leading dimension does not make up for a size",
                                               kGemmAlignment / gemm.bytesOf(Gemm::InputType))
                                     .str();
  if (!view.target.isNvidia()) {
    if (names.empty())
      return std::nullopt;
    finding.caveat = Caveat::Unsure;
    finding.speedup = 1;
    finding.message =
        finding.message.substr(0, finding.message.rfind(':')) + ", so the library cannot use its widest loads";
  }
  if (view.plansValidation)
    finding.experiment = experimentOn(gemm, *input);
  return finding;
}

std::optional<HostDiagnosis> checkConvolution(const HostView &view, const Convolution &convolution) {
  // Measured: a first layer's few channels cost nothing, and a 1x1 filter hardly minds either fault.
  constexpr int64_t kFewChannels = 8;
  constexpr double kHalfSlowdown = 1.6, kFloatSlowdown = 1.4;
  if (!view.target.isNvidia() || (!convolution.isHalf() && convolution.type.constant != cudnn::Float) ||
      convolution.isOnLanes(view.target) || convolution.inputs.example() <= kFewChannels)
    return std::nullopt;
  const int64_t multiple = kGemmAlignment / (convolution.isHalf() ? 2 : 4);
  const bool isRagged = std::min(convolution.inputs.alignment, convolution.outputs.alignment) < multiple,
             isPlanar = convolution.format.constant == cudnn::Nchw;
  const bool isPointwise = convolution.height.constant == 1 && convolution.width.constant == 1;
  if (!isRagged && (!isPlanar || isPointwise))
    return std::nullopt;
  HostDiagnosis finding = view.findingAt(*convolution.call);
  weighSlowdown(finding, convolution.product(), convolution.isHalf() && !isPointwise ? kHalfSlowdown : kFloatSlowdown,
                view.target);
  finding.caveat = convolution.isHalf() && !isPointwise ? Caveat::None : Caveat::Small;
  finding.cause = isRagged ? Cause::Channels : Cause::Nchw;
  finding.message =
      isRagged
          ? llvm::formatv("the {0} channels are not a multiple of {1}, so cuDNN pads a copy of the data on every call",
                          convolution.inputs.alignment < multiple ? "input" : "output", multiple)
                .str()
          : "the tensors are NCHW and the tensor cores want NHWC, so cuDNN transposes them on every call";
  finding.help = llvm::formatv("keep the tensors in CUDNN_TENSOR_NHWC, with channels in multiples of {0}", multiple);
  std::map<std::string, int64_t> twin = convolution.numbers();
  twin["format"] = cudnn::Nhwc;
  for (const char *channels : {"c", "k"})
    twin[channels] = static_cast<int64_t>(llvm::alignTo(twin[channels], multiple));
  if (view.plansValidation)
    finding.experiment = {.original = describeCall("convolution", convolution.numbers()),
                          .twin = describeCall("convolution", twin),
                          .change = "a forward convolution in NHWC, with padded channels"};
  return finding;
}

/// Also through a pointer from `cudaGetDriverEntryPoint`, which is known by its type.
bool encodesTensorMap(const clang::CallExpr &call) {
  constexpr unsigned kArguments = 12;
  if (call.getDirectCallee())
    return calleeName(call) == "cuTensorMapEncodeTiled";
  const clang::TagDecl *last =
      call.getNumArgs() == kArguments ? call.getArg(kArguments - 1)->getType()->getAsTagDecl() : nullptr;
  return last && plainName(*last).starts_with("CUtensorMapFloatOOBfill");
}

/// Why the driver refuses `cuTensorMapEncodeTiled` with these arguments; empty if it does not.
std::string faultOfTensorMap(const Arguments &arguments) {
  enum Argument : uint8_t { Map, Type, Rank, Address, Sizes, Strides, Box, Steps, Interleave, Swizzle };
  constexpr auto kElementBytes = std::to_array<int64_t>({1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4});
  constexpr int64_t kAlignment = 16, kLongestSide = 256;
  if (arguments.size() <= Swizzle)
    return "";
  const auto rank = static_cast<size_t>(std::max<int64_t>(arguments[Rank].constant.value_or(2), 1));
  const llvm::ArrayRef<HostNumber> box = llvm::ArrayRef(arguments[Box].pointee).take_front(rank);
  if (arguments[Address].alignment < kAlignment)
    return "the global address is not a multiple of 16 bytes";
  if (llvm::any_of(llvm::ArrayRef(arguments[Strides].pointee).take_front(rank - 1),
                   [](const HostNumber &stride) { return stride.alignment < kAlignment; }))
    return "a global stride is not a multiple of 16 bytes";
  if (llvm::any_of(box, [&](const HostNumber &side) { return side.constant > kLongestSide; }))
    return "a side of the box is longer than 256 elements";
  const auto type = static_cast<size_t>(arguments[Type].constant.value_or(-1));
  if (type >= kElementBytes.size() || box.empty() || arguments[Interleave].constant != 0)
    return "";
  if (box.front().alignment * kElementBytes[type] < kAlignment)
    return "the box's inner side is not a multiple of 16 bytes";
  const int64_t swizzle = std::clamp<int64_t>(arguments[Swizzle].constant.value_or(0), 0, 3);
  return swizzle > 0 && box.front().constant.value_or(0) * kElementBytes[type] > kAlignment << swizzle
             ? "the box's inner side is wider than the swizzle"
             : "";
}

} // namespace

std::vector<HostDiagnosis> checkLibraryLayout(const HostView &view) {
  std::vector<HostDiagnosis> findings;
  for (const Gemm &gemm : readGemms(view))
    if (std::optional<HostDiagnosis> finding = checkGemm(view, gemm))
      findings.push_back(std::move(*finding));
  for (const Convolution &convolution : readConvolutions(view))
    if (std::optional<HostDiagnosis> finding = checkConvolution(view, convolution))
      findings.push_back(std::move(*finding));
  for (const CallSite &site : view.index.hostCalls())
    for (const Arguments &arguments :
         encodesTensorMap(*site.call) ? readArguments(view, site) : std::vector<Arguments>())
      if (const std::string fault = faultOfTensorMap(arguments); !fault.empty()) {
        Finding &finding = findings.emplace_back(view.findingAt(*site.call));
        finding.cause = Cause::TensorMap;
        finding.message = fault + ": the driver refuses the tensor map";
        finding.help = "pad the tensor's rows, and choose a box within these limits";
      }
  return findings;
}

} // namespace warplint
