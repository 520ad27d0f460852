// What the host evaluator knows of PyTorch's tensors.
//
// A tensor's value is an unknown that is its identity, so that every function which is given the tensor sees the same
// sizes. Its strides are known only where it was made in view, or checked to be contiguous and of a given rank.
#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace warplint {
using namespace clang;
namespace {

/// Stand in `tensorSizes` for the number of axes, that of elements, a copy, whether it is contiguous, and the first
/// axis's stride.
constexpr int64_t kRank = 1 << 10, kElements = kRank + 1, kCopy = kRank + 2, kIsContiguous = kRank + 3,
                  kStrides = 2 * kRank;
/// One with more axes may be laid out with its channels last.
constexpr int64_t kMostPlainAxes = 3;

} // namespace

TermId HostEvaluator::sizeOfAxis(TermId tensor, int64_t axis) {
  if (const auto rank = tensorSizes.find({tensor, kRank}); axis < 0 && rank != tensorSizes.end())
    axis += terms.constantValue(rank->second).value_or(0);
  const auto [size, isNew] = tensorSizes.try_emplace({tensor, axis});
  if (isNew) {
    size->second = terms.unknown(kLong);
    // A caller may know the size of a tensor that it passes.
    if (llvm::is_contained(parameters, tensor))
      parameters.push_back(size->second);
  }
  return size->second;
}

TermId HostEvaluator::newTensor(llvm::ArrayRef<TermId> sizes, bool isContiguous) {
  const TermId tensor = terms.unknown(kLong);
  TermId elements = terms.constant(1);
  for (const int64_t axis : llvm::reverse(llvm::seq<int64_t>(std::ssize(sizes)))) {
    tensorSizes[{tensor, axis}] = sizes[axis];
    if (isContiguous)
      tensorSizes[{tensor, kStrides + axis}] = elements;
    elements = terms.binary(Op::Mul, elements, sizes[axis], kLong);
  }
  tensorSizes[{tensor, kRank}] = terms.constant(std::ssize(sizes));
  tensorSizes[{tensor, kElements}] = elements;
  return tensor;
}

HostValue HostEvaluator::copyOfTensor(const Expr &tensor) {
  const TermId key = keyOf(tensor);
  const auto copy = tensorSizes.find({key, kCopy});
  return HostValue::of(copy == tensorSizes.end() ? key : copy->second);
}

void HostEvaluator::deriveStrides(TermId tensor) {
  constexpr int64_t kMostAxes = 8;
  const auto rank = tensorSizes.find({tensor, kRank}), isContiguous = tensorSizes.find({tensor, kIsContiguous});
  if (rank == tensorSizes.end() || isContiguous == tensorSizes.end() ||
      !llvm::is_contained(conditions, isContiguous->second))
    return;
  for (const TermId condition : conditions)
    if (const Term test = terms[condition];
        test.kind == Term::Kind::Binary && test.op == Op::Eq && terms.bareUnknown(test.operands[0]) == rank->second)
      if (const std::optional<int64_t> axes = terms.constantValue(test.operands[1]); axes > 0 && axes <= kMostAxes) {
        rank->second = terms.constant(*axes);
        TermId stride = terms.constant(1);
        for (const int64_t axis : llvm::reverse(llvm::seq(*axes))) {
          // It may have been asked for from the end.
          if (const auto size = tensorSizes.find({tensor, axis - *axes}); size != tensorSizes.end())
            tensorSizes.try_emplace({tensor, axis}, size->second);
          tensorSizes[{tensor, kStrides + axis}] = stride;
          stride = terms.binary(Op::Mul, stride, sizeOfAxis(tensor, axis), kLong);
        }
        return;
      }
}

std::optional<HostValue> HostEvaluator::callWithStrides(const CallExpr &call, TermId tensor) {
  if (!tensorSizes.contains({tensor, kStrides}))
    deriveStrides(tensor);
  if (!tensorSizes.contains({tensor, kStrides}))
    return std::nullopt;
  const StringRef name = plainName(*call.getDirectCallee());
  const int64_t rank = terms[tensorSizes.at({tensor, kRank})].number;
  llvm::SmallVector<int64_t> axes, order = llvm::to_vector(llvm::seq(rank));
  const auto readAxes = [&](Arguments written) {
    for (const Expr *axis : written)
      if (const std::optional<int64_t> at =
              isa<CXXDefaultArgExpr>(axis) ? std::nullopt : facts.constantOf(*axis->IgnoreUnlessSpelledInSource());
          at >= -rank && at < rank)
        axes.push_back((*at + rank) % rank);
    return std::ssize(axes);
  };
  if (name == "stride" && readAxes(argumentsOf(call)) == 1)
    return HostValue::of(tensorSizes.at({tensor, kStrides + axes[0]}));
  if (name == "transpose" && readAxes(argumentsOf(call)) == 2)
    std::swap(order[axes[0]], order[axes[1]]);
  else if (name == "permute" && readAxes(listIn(call.getArg(0)).value_or(llvm::ArrayRef<Expr *>())) == rank)
    order = axes;
  else if (name == "t")
    std::ranges::reverse(order);
  else if (name != "contiguous")
    return std::nullopt;
  const auto sizes = llvm::map_to_vector(order, [&](int64_t axis) { return sizeOfAxis(tensor, axis); });
  const TermId view = newTensor(sizes, /*isContiguous=*/true);
  if (name == "contiguous")
    return HostValue::of(view);
  for (const int64_t axis : llvm::seq(rank))
    tensorSizes[{view, kStrides + axis}] = tensorSizes.at({tensor, kStrides + order[axis]});
  tensorSizes[{view, kCopy}] = newTensor(sizes, /*isContiguous=*/false);
  return HostValue::of(view);
}

std::optional<HostValue> HostEvaluator::callTensor(const CallExpr &call, const Expr &tensor) {
  const StringRef name = plainName(*call.getDirectCallee());
  if (llvm::is_contained({"contiguous", "stride", "transpose", "permute", "t"}, name)) {
    const TermId key = keyOf(tensor);
    const std::optional<HostValue> result = callWithStrides(call, key);
    return result || name != "contiguous" ? result : HostValue::of(key);
  }
  if (llvm::is_contained({"clone", "to", "cuda", "detach"}, name))
    return copyOfTensor(tensor);
  if (name == "is_contiguous" && llvm::all_of(argumentsOf(call), llvm::IsaPred<CXXDefaultArgExpr>))
    return HostValue::of(tensorSizes.try_emplace({keyOf(tensor), kIsContiguous}, terms.unknown(kBool)).first->second);
  if (name == "numel" || name == "dim")
    return HostValue::of(sizeOfAxis(keyOf(tensor), name == "dim" ? kRank : kElements));
  if (name == "size" && call.getNumArgs() == 1)
    if (const std::optional<int64_t> axis = terms.constantValue(scalar(call.getArg(0))); axis < kRank)
      return axis ? std::optional(HostValue::of(sizeOfAxis(keyOf(tensor), *axis))) : std::nullopt;
  // These change a tensor's shape, though they are `const`.
  if (name.starts_with("resize") || llvm::is_contained({"squeeze_", "unsqueeze_", "transpose_", "t_", "set_"}, name))
    assign(tensor.IgnoreParenImpCasts(), HostValue::of(terms.unknown(kLong)));
  if (!name.starts_with("packed_accessor"))
    return std::nullopt;
  const TermId key = keyOf(tensor);
  HostValue accessor = unknown(call.getType());
  int64_t axis = 0;
  for (const Leaf &leaf : facts.leavesOf(call.getType()))
    if (StringRef(leaf.path).contains(".sizes_["))
      accessor.scalars[leaf.offset] = terms.converted(sizeOfAxis(key, axis++), scalarType(leaf.type));
  return accessor;
}

std::optional<HostValue> HostEvaluator::makeTensor(const CallExpr &call) {
  StringRef name = plainName(*call.getDirectCallee());
  const bool isAlike = name.consume_back("_like");
  name.consume_front("new_");
  if (call.getNumArgs() == 0 ||
      !llvm::is_contained({"empty", "zeros", "ones", "full", "rand", "randn", "view", "reshape"}, name))
    return std::nullopt;
  if (isAlike)
    return copyOfTensor(*call.getArg(0));
  const std::optional<llvm::ArrayRef<Expr *>> shape = listIn(call.getArg(0));
  if (!shape)
    return std::nullopt;
  const auto sizes = llvm::map_to_vector(*shape, [&](const Expr *item) {
    // In a view, -1 stands for what is left.
    const TermId given = terms.converted(scalar(item), kLong);
    return terms.constantValue(given) == -1 ? terms.unknown(kLong) : given;
  });
  return HostValue::of(newTensor(sizes, name != "view" && name != "reshape" && std::ssize(sizes) <= kMostPlainAxes));
}

} // namespace warplint
