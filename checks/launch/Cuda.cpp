#include "checks/launch/Cuda.h"

#include "checks/ast/Types.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringSwitch.h>

namespace warplint {
using namespace clang;
namespace {

struct Signature {
  Intrinsic intrinsic;
  unsigned leastArguments;
};

llvm::StringMap<Signature> listIntrinsics() {
  using enum Intrinsic;
  llvm::StringMap<Signature> table;
  const auto add = [&](Intrinsic intrinsic, unsigned leastArguments, std::initializer_list<StringRef> names) {
    for (const StringRef name : names)
      table[name] = {intrinsic, leastArguments};
  };
  add(Barrier, 0, {"__syncthreads", "__syncthreads_and", "__syncthreads_or", "__syncthreads_count"});
  add(WarpBarrier, 0, {"__syncwarp"});
  add(ActiveMask, 0, {"__activemask"});
  add(LaneIndex, 0, {"__warplint_lane"});
  add(WarpWidth, 0, {"__warplint_width"});
  add(Opaque, 0, {"__warplint_opaque"});
  add(ShuffleIndex, 4, {"__shfl_sync"});
  add(ShuffleUp, 4, {"__shfl_up_sync"});
  add(ShuffleDown, 4, {"__shfl_down_sync"});
  add(ShuffleXor, 4, {"__shfl_xor_sync"});
  add(Match, 2, {"__match_any_sync"});
  add(Ballot, 2, {"__ballot_sync", "__ballot64_sync"});
  add(Any, 2, {"__any_sync"});
  add(All, 2, {"__all_sync"});
  add(Reduce, 2,
      {"__reduce_add_sync", "__reduce_min_sync", "__reduce_max_sync", "__reduce_and_sync", "__reduce_or_sync",
       "__reduce_xor_sync"});
  add(Load, 1, {"__ldg", "__ldca", "__ldcg", "__ldcs", "__ldlu", "__ldcv"});
  add(Store, 2, {"__stwb", "__stcg", "__stcs", "__stwt"});
  add(Copy, 3, {"memcpy", "__builtin_memcpy"});
  add(CopyAsync, 3, {"__pipeline_memcpy_async"});
  add(LoadFragment, 3, {"load_matrix_sync"});
  add(StoreFragment, 3, {"store_matrix_sync"});
  add(MultiplyFragments, 4, {"mma_sync"});
  add(IsShared, 1, {"__isShared", "__isCtaShared", "__isClusterShared"});
  add(IsGlobal, 1, {"__isGlobal"});
  add(MapToOtherBlock, 1, {"__cluster_map_shared_rank"});
  add(Min, 2, {"min", "umin", "llmin", "ullmin", "fmin", "fminf"});
  add(Max, 2, {"max", "umax", "llmax", "ullmax", "fmax", "fmaxf"});
  add(Add, 2, {"__fadd_rn"});
  add(Multiply, 2, {"__mul24", "__umul24", "__fmul_rn"});
  add(Divide, 2, {"__fdividef"});
  add(MultiplyHigh, 2, {"__umulhi"});
  add(Abs, 1, {"abs", "labs", "llabs", "fabs", "fabsf"});
  add(Floor, 1, {"floor", "floorf"});
  add(Ceil, 1, {"ceil", "ceilf"});
  add(CountOnes, 1, {"__popc"});
  add(CountOnes64, 1, {"__popcll"});
  add(FindFirstSet, 1, {"__ffs"});
  add(CountLeadingZeros, 1, {"__clz"});
  add(ReverseBits, 1, {"__brev"});
  add(AssumeAligned, 2, {"__builtin_assume_aligned"});
  add(Identity, 1,
      {"move", "forward", "addressof", "__addressof", "__builtin_addressof", "as_const", "__builtin_expect",
       "__builtin_launder", "__cvta_generic_to_shared", "__cvta_shared_to_generic", "__cvta_generic_to_global",
       "__cvta_global_to_generic", "__nvvm_get_smem_pointer", "__nv_associate_access_property"});
  return table;
}

MatrixType matrixTypeOf(QualType element) {
  const TagDecl *tag = element->getAsTagDecl();
  if (!tag)
    return element->isBFloat16Type()   ? kBFloat
           : element->isFloat16Type()  ? kHalf
           : element->isDoubleType()   ? kFp64
           : element->isFloatingType() ? kFp32
                                       : kInt8;
  const StringRef name = plainName(*tag);
  return name.contains("bfloat") ? kBFloat : name.contains("half") ? kHalf : name == "tf32" ? kTf32 : kInt4;
}

} // namespace

KernelEntry Cuda::entryOf(const FunctionDecl &kernel) const {
  KernelEntry entry{.function = &kernel, .body = kernel.getBody(), .language = this};
  for (const ParmVarDecl *parameter : kernel.parameters())
    entry.inputs.push_back({parameter, spaceOf(*parameter)});
  if (const auto *bounds = kernel.getAttr<CUDALaunchBoundsAttr>())
    entry.mostThreads = constantOf(*bounds->getMaxThreads(), kernel.getASTContext());
  if (const auto *cluster = kernel.getAttr<CUDAClusterDimsAttr>())
    for (const auto [size, given] :
         llvm::zip(entry.cluster, std::array{cluster->getX(), cluster->getY(), cluster->getZ()}))
      size = given ? std::max<int64_t>(constantOf(*given, kernel.getASTContext()).value_or(1), 1) : 1;
  return entry;
}

Space Cuda::spaceOf(const VarDecl &variable) const {
  // Clang adds the attribute to every constant, which nvcc leaves in global memory.
  const auto *constant = variable.getAttr<CUDAConstantAttr>();
  return isShared(variable) ? Space::Shared : constant && !constant->isImplicit() ? Space::Constant : Space::Global;
}

std::optional<IndexVariable> Cuda::indexVariableOf(const VarDecl &variable) const {
  return llvm::StringSwitch<std::optional<IndexVariable>>(plainName(variable))
      .Case("threadIdx", IndexVariable::Thread)
      .Case("blockIdx", IndexVariable::Block)
      .Case("blockDim", IndexVariable::BlockSize)
      .Case("gridDim", IndexVariable::GridSize)
      .Case("__warplint_cluster", IndexVariable::ClusterSize)
      .Default(std::nullopt);
}

std::optional<Intrinsic> Cuda::intrinsicOf(const CallExpr &call, const FunctionDecl &callee) const {
  static const llvm::StringMap<Signature> table = listIntrinsics();
  const StringRef name = plainName(callee);
  if (name.starts_with("atomic") && !table.contains(name) && call.getNumArgs() >= 2 &&
      call.getArg(0)->getType()->isPointerType())
    return Intrinsic::Atomic;
  const auto found = table.find(name);
  if (found == table.end() || call.getNumArgs() < found->second.leastArguments)
    return std::nullopt;
  // `std::min` and its like return references and have bodies; `std::move` also names an algorithm.
  const Intrinsic intrinsic = found->second.intrinsic;
  const bool isMath = intrinsic >= Intrinsic::Min && intrinsic <= Intrinsic::ReverseBits;
  if ((isMath && (!call.isPRValue() || !call.getType()->isArithmeticType())) ||
      (name == "move" && call.getNumArgs() > 1))
    return std::nullopt;
  return intrinsic;
}

bool Cuda::ownsScratch(const FunctionDecl &callee) const { return libraryOf(callee) == "cub"; }

Operation Cuda::operationOf(const FunctionDecl &callee) const {
  // The operators of the 16-bit types have no bodies, nor have the fused functions.
  const StringRef name = plainName(callee);
  if ((name.contains("fma") || name == "__dp4a") && callee.getNumParams() == 3)
    return Operation::FusedProduct;
  if (name.starts_with("__hmul") || (callee.getOverloadedOperator() == OO_Star && callee.getNumParams() == 2))
    return Operation::SimpleProduct;
  const auto startsName = [&](StringRef stem) { return name.starts_with(stem); };
  if (llvm::any_of(std::array{"floor", "ceil", "trunc", "rint", "nearbyint", "round", "__float2int", "__float2uint"},
                   startsName))
    return Operation::Round;
  if (llvm::any_of(std::array{"__popc", "__clz", "__ffs", "__brev"}, startsName))
    return Operation::CountBits;
  const auto isFloat = [](QualType type) { return type->isSpecificBuiltinType(BuiltinType::Float); };
  if (callee.getNumParams() > 0 && isFloat(callee.getParamDecl(0)->getType()) && usesFastMath(callee.getASTContext()) &&
      llvm::is_contained({"sin", "cos", "tan", "sincos", "log", "log2", "log10", "exp", "exp2", "exp10", "pow", "sqrt",
                          "rsqrt", "tanh"},
                         name.drop_back(name.ends_with('f') ? 1 : 0)))
    return Operation::Approximate;
  return operationOfFunction(name);
}

/// Reads `wmma::fragment<Use, m, n, k, T, Layout>`.
std::optional<std::pair<Fragment, MatrixType>> Cuda::fragmentOf(QualType type) const {
  const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  if (!instance || instance->getTemplateArgs().size() != 6)
    return std::nullopt;
  const TemplateArgumentList &arguments = instance->getTemplateArgs();
  const auto nameAt = [&](unsigned index) {
    const TagDecl *tag = arguments[index].getAsType()->getAsTagDecl();
    return tag ? plainName(*tag) : "";
  };
  const auto sizeAt = [&](unsigned index) {
    return static_cast<unsigned>(arguments[index].getAsIntegral().getZExtValue());
  };
  const Fragment::Use use = nameAt(0) == "matrix_a"   ? Fragment::A
                            : nameAt(0) == "matrix_b" ? Fragment::B
                                                      : Fragment::Accumulator;
  return std::pair(Fragment{use, sizeAt(1), sizeAt(2), sizeAt(3), nameAt(5) != "col_major"},
                   matrixTypeOf(arguments[4].getAsType()));
}

const Language &cudaLanguage() {
  static const Cuda language;
  return language;
}

bool usesFastMath(const ASTContext &ast) { return ast.Idents.get("__USE_FAST_MATH__").hasMacroDefinition(); }

} // namespace warplint
