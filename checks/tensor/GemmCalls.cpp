#include "checks/tensor/GemmCalls.h"

#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

/// cuBLAS's own names for the parameters, in the order of `Gemm::Part`. Batched calls pass arrays of pointers under
/// other names, which leaves those parts unknown.
constexpr std::array<llvm::StringLiteral, Gemm::PartCount> kParameters{
    "transa", "transb", "m",     "n",           "k",       "A",       "lda",     "B",          "ldb", "C",
    "ldc",    "Atype",  "Ctype", "computeType", "strideA", "strideB", "strideC", "batchCount", "algo"};

void readMathMode(const HostView &view, const CallSite &use, Gemm &gemm) {
  const ValueDecl *handle = objectOf(*use.call->getArg(0));
  std::vector<CallSite> setters = settersOf(view, use, handle, "cublasSetMathMode");
  if (setters.empty() && !isPrivate(view, use, handle, "cublasCreate")) {
    // The handle may be any that is not another function's own.
    llvm::copy_if(view.index.hostCalls(), std::back_inserter(setters), [&](const CallSite &site) {
      return calleeName(*site.call) == "cublasSetMathMode" && site.call->getNumArgs() == 2 &&
             !isPrivate(view, site, objectOf(*site.call->getArg(0)), "cublasCreate") &&
             (site.caller != use.caller || objectOf(*site.call->getArg(0)) != handle || !handle);
    });
    gemm.mayBeSetElsewhere = setters.empty();
  }
  // The high bits are flags.
  constexpr int64_t kModeBits = 0xF;
  if (const Arguments common = commonArguments(view, setters); setters.empty())
    gemm.math = cublas::DefaultMath;
  else if (common.size() == 2 && common[1].constant)
    gemm.math = static_cast<cublas::MathMode>(std::min<int64_t>(*common[1].constant & kModeBits, cublas::EmulatedMath));
}

Gemm readCall(const HostView &view, const CallSite &site, const Arguments &arguments) {
  Gemm gemm{site.call};
  const char precision = llvm::toUpper(calleeName(*site.call).split("blas").second.ltrim('_').front());
  gemm.parts[Gemm::InputType] = gemm.parts[Gemm::OutputType] = HostNumber::of(precision == 'H'   ? cublas::F16
                                                                              : precision == 'D' ? cublas::F64
                                                                                                 : cublas::F32);
  gemm.parts[Gemm::ComputeType] = HostNumber::of(precision == 'H'   ? cublas::Plain16F
                                                 : precision == 'D' ? cublas::Plain64F
                                                                    : cublas::Plain32F);
  gemm.parts[Gemm::Batches] = HostNumber::of(1);
  for (const auto [parameter, argument] : llvm::zip(site.call->getDirectCallee()->parameters(), arguments))
    if (const auto *known = llvm::find(kParameters, plainName(*parameter)); known != kParameters.end())
      gemm.parts[known - kParameters.begin()] = argument;
  // An older overload takes the compute type as a data type.
  for (const auto [data, compute] : {std::pair{cublas::F32, cublas::Plain32F},
                                     {cublas::F16, cublas::Plain16F},
                                     {cublas::F64, cublas::Plain64F},
                                     {cublas::I32, cublas::Plain32I}})
    if (gemm.constant(Gemm::ComputeType) == data)
      gemm.parts[Gemm::ComputeType] = HostNumber::of(compute);
  readMathMode(view, site, gemm);
  return gemm;
}

/// `cublasLtMatmul(handle, operation, alpha, A, aLayout, B, bLayout, beta, C, cLayout, D, dLayout, ...)`.
class LtReader {
public:
  LtReader(const HostView &view, const CallSite &site, const Arguments &own) : view(view), site(site), own(own) {}

  std::optional<Gemm> read() const {
    enum Attribute : uint8_t { Order = 1, TransA = 3, TransB = 4, Batches = 5, BatchOffset = 6 };
    constexpr unsigned kOperation = 1, kLastLayout = 11;
    if (site.call->getNumArgs() <= kLastLayout)
      return std::nullopt;
    const Arguments operation = created(kOperation, "cublasLtMatmulDescCreate");
    Gemm gemm{.call = site.call, .math = cublas::DefaultMath, .isLt = true};
    gemm.parts[Gemm::ComputeType] = operation.size() > 1 ? operation[1] : HostNumber{};
    gemm.parts[Gemm::OpA] = attribute(kOperation, "cublasLtMatmulDesc", TransA, 0);
    gemm.parts[Gemm::OpB] = attribute(kOperation, "cublasLtMatmulDesc", TransB, 0);
    // A layout is (type, rows, columns, ld). One in row order is left alone.
    std::array<Arguments, 3> layouts;
    for (const auto [matrix, argument] : llvm::enumerate(std::array{4U, 6U, kLastLayout})) {
      layouts[matrix] = created(argument, "cublasLtMatrixLayoutCreate");
      if (layouts[matrix].size() != 5 || attribute(argument, "cublasLtMatrixLayout", Order, 0).constant != 0)
        return std::nullopt;
      gemm.parts[Gemm::A + 2 * matrix] = own[argument - 1];
      gemm.parts[Gemm::Lda + 2 * matrix] = layouts[matrix][4];
      gemm.parts[Gemm::StrideA + matrix] = attribute(argument, "cublasLtMatrixLayout", BatchOffset, 0);
    }
    gemm.parts[Gemm::Batches] = attribute(kLastLayout, "cublasLtMatrixLayout", Batches, 1);
    gemm.parts[Gemm::InputType] = layouts[0][1];
    gemm.parts[Gemm::OutputType] = layouts[2][1];
    gemm.parts[Gemm::M] = layouts[2][2];
    gemm.parts[Gemm::N] = layouts[2][3];
    if (const std::optional<int64_t> opA = gemm.constant(Gemm::OpA))
      gemm.parts[Gemm::K] = layouts[0][*opA == 0 ? 3 : 2];
    return gemm;
  }

private:
  /// Empty unless the descriptor was followed from its making to the call. One that was not is sought by its name.
  llvm::ArrayRef<HostNumber> fieldsOf(unsigned descriptor) const {
    const llvm::ArrayRef<HostNumber> fields = own[descriptor].pointee;
    return fields.size() == kDescriptorArguments + kDescriptorAttributes && fields[0].constant ? fields
                                                                                               : fields.take_front(0);
  }

  Arguments created(unsigned descriptor, StringRef creator) const {
    if (const llvm::ArrayRef<HostNumber> fields = fieldsOf(descriptor); !fields.empty())
      return {own[descriptor], fields[0], fields[1], fields[2], fields[3]};
    return commonArguments(view, settersOf(view, site, objectOf(*site.call->getArg(descriptor)), creator));
  }

  HostNumber attribute(unsigned descriptor, const std::string &family, int64_t key, int64_t fallback) const {
    if (const llvm::ArrayRef<HostNumber> fields = fieldsOf(descriptor); !fields.empty())
      return fields[kDescriptorArguments + key];
    const ValueDecl *object = objectOf(*site.call->getArg(descriptor));
    const Arguments set =
        commonArguments(view, settersOf(view, site, object, family + "SetAttribute", [&](const CallExpr &call) {
                          return call.getNumArgs() == 4 && constantOf(*call.getArg(1), view.ast) == key;
                        }));
    if (!set.empty())
      return set[2].pointee.empty() ? HostNumber{} : set[2].pointee.front();
    return isa_and_nonnull<FieldDecl>(object) || isPrivate(view, site, object, family + "Create")
               ? HostNumber::of(fallback)
               : HostNumber{};
  }

  const HostView &view;
  const CallSite &site;
  const Arguments &own;
};

} // namespace

int64_t Gemm::bytesOf(Part type) const {
  switch (constant(type).value_or(cublas::F32)) {
  case cublas::I8:
  case cublas::E4M3:
  case cublas::E5M2: return 1;
  case cublas::F16:
  case cublas::BF16: return 2;
  case cublas::F64: return 8;
  default: return 4;
  }
}

std::optional<MatrixType> Gemm::inputType() const {
  switch (constant(InputType).value_or(-1)) {
  case cublas::F16: return kHalf;
  case cublas::BF16: return kBFloat;
  case cublas::I8: return kInt8;
  case cublas::E4M3:
  case cublas::E5M2: return kFp8;
  case cublas::F32: return kTf32;
  case cublas::F64: return kFp64;
  default: return std::nullopt;
  }
}

bool Gemm::isPedantic() const {
  // Measured: the handle's pedantic mode binds only the calls that name no compute type.
  return constant(ComputeType) == cublas::Pedantic16F || constant(ComputeType) == cublas::Pedantic32F ||
         (math == cublas::PedanticMath && !calleeName(*call).ends_with("Ex"));
}

bool Gemm::asksForTensorOps(const Target &target) const {
  constexpr int64_t kDefaultTensorOp = 99;
  return target.capability < 80 && constant(Algorithm) >= kDefaultTensorOp;
}

bool Gemm::isPlainFp32() const {
  return inputType() == kTf32 && !calleeName(*call).starts_with("roc") &&
         (isPedantic() ||
          (constant(ComputeType) == cublas::Plain32F && (math == cublas::DefaultMath || math == cublas::PedanticMath)));
}

bool Gemm::isSmall() const {
  constexpr double kLeastWork = 1 << 27, kLeastSize = 16;
  auto work = static_cast<double>(constant(Batches).value_or(1));
  for (const Part part : {M, N, K}) {
    const auto size = static_cast<double>(parts[part].example());
    if (size < kLeastSize)
      return true;
    work *= size;
  }
  return work < kLeastWork;
}

LibraryProduct Gemm::product() const {
  std::map<std::string, int64_t> at = numbers();
  const auto m = static_cast<double>(at["m"]), n = static_cast<double>(at["n"]), k = static_cast<double>(at["k"]),
             batches = static_cast<double>(at["batch"]);
  return {batches * m * n * k,
          batches * ((m + n) * k * static_cast<double>(bytesOf(InputType)) +
                     m * n * static_cast<double>(bytesOf(OutputType))),
          inputType().value_or(kHalf)};
}

std::map<std::string, int64_t> Gemm::numbers() const {
  constexpr int64_t kTypicalBatches = 8;
  std::map<std::string, int64_t> at{
      {"m", parts[M].example()},
      {"n", parts[N].example()},
      {"k", parts[K].example()},
      {"transa", constant(OpA).value_or(0)},
      {"transb", constant(OpB).value_or(0)},
      {"input", constant(InputType).value_or(cublas::F32)},
      {"output", constant(OutputType).value_or(constant(InputType).value_or(cublas::F32))},
      {"compute", constant(ComputeType).value_or(inputType() == kInt8 ? cublas::Plain32I : cublas::Plain32F)},
      {"math", math.value_or(cublas::DefaultMath)},
      {"batch", constant(Batches).value_or(kTypicalBatches)},
      {"lt", isLt || inputType() == kFp8}};
  const std::array<int64_t, 3> rows{at[at["transa"] != 0 ? "k" : "m"], at[at["transb"] != 0 ? "n" : "k"], at["m"]};
  for (const auto [matrix, name] : llvm::enumerate(std::array<std::string, 3>{"a", "b", "c"})) {
    const HostNumber &leading = parts[Lda + 2 * matrix];
    // An unknown leading dimension is the least that has the alignment that it is known to have.
    int64_t least = rows[matrix];
    while (leading.alignment < kGemmAlignment && HostNumber::of(least).alignment > leading.alignment)
      least += leading.alignment;
    at["ld" + name] = std::max(leading.constant.value_or(least), rows[matrix]);
    at[name] = parts[A + 2 * matrix].alignment % HostNumber::kBestAlignment;
    at["skew"] |= parts[StrideA + matrix].alignment % kGemmAlignment;
  }
  return at;
}

std::vector<Gemm> readGemms(const HostView &view) {
  const auto product = functionDecl(matchesName("^::(cublas([SDH]g|G)emm(Batched|StridedBatched)?(Ex)?|rocblas_[sdh]?"
                                                "gemm(_strided_batched)?(_ex)?)(_v2)?(_64)?$"));
  std::vector<Gemm> gemms;
  for (const CallSite &site : view.index.hostCalls()) {
    const StringRef name = calleeName(*site.call);
    if (name == "cublasLtMatmul") {
      for (const Arguments &arguments : readArguments(view, site))
        if (std::optional<Gemm> gemm = LtReader(view, site, arguments).read())
          gemms.push_back(std::move(*gemm));
    } else if (name.contains("blas") && site.call->getNumArgs() > 0 &&
               !match(product, *site.call->getDirectCallee(), view.ast).empty()) {
      for (const Arguments &arguments : readArguments(view, site))
        gemms.push_back(readCall(view, site, arguments));
    }
  }
  return gemms;
}

} // namespace warplint
