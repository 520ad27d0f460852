#include "checks/ast/Source.h"
#include "checks/tensor/ConvolutionCalls.h"
#include "checks/tensor/GemmCalls.h"
#include "checks/tensor/TensorChecks.h"
#include "checks/tensor/Weighing.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

/// Measured on an H100, against the same large call on the tensor cores.
constexpr double kFp32Slowdown = 7.7, kPedanticSlowdown = 18, kPlanarSlowdown = 2, kInterleavedSlowdown = 14;

/// Another GPU's matrix units have another lead over its lanes.
void weigh(const HostView &view, const LibraryProduct &product, double measuredSlowdown, bool keepsResults,
           Finding &finding) {
  const auto leadOf = [](const Target &target) { return target.gpu.matrixTeraflops / target.laneTeraflops(); };
  weighSlowdown(finding, product, std::max(measuredSlowdown * leadOf(view.target) / leadOf(defaultTarget()), 1.0),
                view.target);
  finding.caveat = keepsResults ? Caveat::None : Caveat::Inherent;
}

std::optional<HostDiagnosis> checkGemm(const HostView &view, const Gemm &gemm) {
  const MatrixType type = gemm.inputType().value_or(kFp64);
  const bool isHalf = type == kHalf || type == kBFloat;
  if (!view.target.multiplies(type) || gemm.isSmall() || !(isHalf ? gemm.isPedantic() : gemm.isPlainFp32()))
    return std::nullopt;
  HostDiagnosis finding = view.findingAt(*gemm.call);
  weigh(view, gemm.product(), isHalf ? kPedanticSlowdown : kFp32Slowdown, isHalf, finding);
  finding.cause = gemm.isPedantic() ? Cause::Pedantic : Cause::Fp32;
  finding.message = llvm::formatv(
      "{0}, so this product runs on the lanes, about {1} times slower than on the tensor cores",
      gemm.isPedantic() ? "a pedantic mode is asked for" : "nothing allows TF32", formatCount(*finding.speedup));
  finding.help = isHalf ? "drop the pedantic mode, which is meant for numerical tests"
                        : "if 10 bits of mantissa will do for the inputs, set CUBLAS_TF32_TENSOR_OP_MATH on the handle "
                          "or pass CUBLAS_COMPUTE_32F_FAST_TF32";
  if (!gemm.isPedantic() && gemm.mayBeSetElsewhere)
    finding.waivers = {"CUBLAS_TF32_TENSOR_OP_MATH", "CUBLAS_TENSOR_OP_MATH", "CUBLAS_FP32_EMULATED",
                       "getCurrentCUDABlasHandle"};
  std::map<std::string, int64_t> twin = gemm.numbers();
  twin["math"] = cublas::DefaultMath;
  twin["compute"] = !isHalf                                  ? cublas::FastTf32
                    : twin["compute"] <= cublas::Pedantic16F ? cublas::Plain16F
                                                             : cublas::Plain32F;
  if (view.plansValidation)
    finding.experiment = {.original = describeCall("gemm", gemm.numbers()),
                          .twin = describeCall("gemm", twin),
                          .change = "the same product with the tensor cores allowed"};
  return finding;
}

std::optional<HostDiagnosis> checkConvolution(const HostView &view, const Convolution &convolution) {
  if (!convolution.isOnLanes(view.target) ||
      !(convolution.isHalf() || (convolution.type.constant == cudnn::Float && view.target.multiplies(kTf32))))
    return std::nullopt;
  HostDiagnosis finding = view.findingAt(*convolution.call);
  const bool isDefault = convolution.math == cudnn::DefaultMath;
  weigh(view, convolution.product(),
        convolution.format.constant == cudnn::Nhwc ? kInterleavedSlowdown : kPlanarSlowdown, convolution.isHalf(),
        finding);
  finding.cause = Cause::MathType;
  finding.message = llvm::formatv("the math type is {0}, which keeps this convolution off the tensor cores",
                                  isDefault ? "the default" : "CUDNN_FMA_MATH");
  finding.help = "call cudnnSetConvolutionMathType with CUDNN_TENSOR_OP_MATH";
  if (isDefault && convolution.mayBeSetElsewhere)
    finding.waivers = {"CUDNN_TENSOR_OP_MATH"};
  std::map<std::string, int64_t> twin = convolution.numbers();
  twin["math"] = cudnn::TensorOpMath;
  if (view.plansValidation)
    finding.experiment = {.original = describeCall("convolution", convolution.numbers()),
                          .twin = describeCall("convolution", twin),
                          .change = "a forward convolution with the tensor cores allowed"};
  return finding;
}

/// TensorRT 11 has no precision flags, and types every network strongly.
bool hasPrecisionFlags(const CallExpr &build) {
  ASTContext &ast = build.getDirectCallee()->getASTContext();
  const DeclContext *library = build.getDirectCallee()->getEnclosingNamespaceContext();
  const auto *flags = library->lookup(&ast.Idents.get("BuilderFlag")).find_first<EnumDecl>();
  return flags && flags->getDefinition() && !flags->getDefinition()->lookup(&ast.Idents.get("kFP16")).empty();
}

/// TensorRT's builders, where the unit names no lower precision and does not leave the types to the network.
void checkEngineBuilds(const HostView &view, std::vector<HostDiagnosis> &findings) {
  const std::vector<std::string> choices{"kFP16", "kBF16", "kINT8", "kFP8", "kSTRONGLY_TYPED"};
  for (const CallSite &site : view.index.hostCalls()) {
    if (!llvm::is_contained({"buildSerializedNetwork", "buildEngineWithConfig"}, calleeName(*site.call)) ||
        !hasPrecisionFlags(*site.call))
      continue;
    const SourceManager &sources = view.ast.getSourceManager();
    const StringRef text = sources.getBufferData(sources.getFileID(sources.getFileLoc(site.call->getExprLoc())));
    if (llvm::any_of(choices, [&](StringRef choice) { return text.contains(choice); }))
      continue;
    Finding &finding = findings.emplace_back(view.findingAt(*site.call));
    finding.speedup = 1;
    finding.cause = Cause::Tensorrt;
    finding.caveat = Caveat::Unsure;
    finding.message = "this engine is built with no reduced precision, so its layers use TF32 at best";
    finding.help = "build a strongly typed network with 16-bit types or, before TensorRT 11, set BuilderFlag::kFP16 or "
                   "kBF16; then check its accuracy";
    finding.waivers = choices;
  }
}

} // namespace

std::vector<HostDiagnosis> checkTensorCorePrecision(const HostView &view) {
  std::vector<HostDiagnosis> findings;
  // CDNA multiplies FP32 on its matrix units as it is, and the other modes are NVIDIA's.
  if (!view.target.isNvidia())
    return findings;
  for (const Gemm &gemm : readGemms(view))
    if (std::optional<HostDiagnosis> finding = checkGemm(view, gemm))
      findings.push_back(std::move(*finding));
  for (const Convolution &convolution : readConvolutions(view))
    if (std::optional<HostDiagnosis> finding = checkConvolution(view, convolution))
      findings.push_back(std::move(*finding));
  checkEngineBuilds(view, findings);
  return findings;
}

} // namespace warplint
