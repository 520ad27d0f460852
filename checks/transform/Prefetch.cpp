// A prefetch of any address is harmless, so the distance to the element that it asks for needs no proof.
#include "checks/ast/Types.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {

using namespace clang;

static void requirePrefetches(const Draft &draft) {
  draft.requireShuffles();
  require(!draft.function.hasAttr<CUDAHostAttr>() && !draft.function.isConstexpr(), Refusal::OtherForm);
}

bool canPrefetch(const Expr &load) {
  return isa<ArraySubscriptExpr, MemberExpr, UnaryOperator>(load) && load.isLValue() && !load.refersToBitField() &&
         !load.getType().isVolatileQualified();
}

void stageByPrefetching(Draft &draft, const Stmt &loop, llvm::ArrayRef<const Expr *> loads) {
  requirePrefetches(draft);
  Writer &text = draft.text;
  const std::string helper =
      draft.helper("prefetching",
                   {"// Gives the element, and asks for the one that a loop with this stride needs some iterations on.",
                    "template <typename T>", "__device__ __forceinline__ T &@(T &element, size_t &last) {",
                    "  const size_t address = reinterpret_cast<size_t>(&element);",
                    R"(  asm volatile("prefetch.global.L2 [%0];" ::"l"(address + 8 * (address - last)));)",
                    "  last = address;", "  return element;", "}"});
  Lines declarations;
  for (const Expr *load : loads) {
    const auto *element = dyn_cast<ArraySubscriptExpr>(load);
    const ValueDecl *buffer = element ? baseOf(*element->getBase()) : nullptr;
    const std::string last = text.name("last " + (buffer ? plainName(*buffer).str() : "address"));
    declarations.push_back(last + " = 0");
    text.rewrite(*load, llvm::formatv("{0}({1}, {2})", helper, text.spell(*load), last));
  }
  text.surround(loop, loop, {"size_t " + llvm::join(declarations, ", ") + ";"}, {});
}

void stageForLaterBlocks(Draft &draft, llvm::ArrayRef<std::pair<const Expr *, int64_t>> distances) {
  requirePrefetches(draft);
  const std::string helper = draft.helper(
      "prefetching ahead",
      {"// Gives the element, and asks for the one that many bytes on, which a block that has yet to start will load.",
       "template <typename T>", "__device__ __forceinline__ T &@(T &element, long long bytes) {",
       R"(  asm volatile("prefetch.global.L2 [%0];" ::"l"(reinterpret_cast<size_t>(&element) + bytes));)",
       "  return element;", "}"});
  for (const auto &[load, bytes] : distances)
    draft.text.rewrite(*load, llvm::formatv("{0}({1}, {2})", helper, draft.text.spell(*load), bytes));
}

} // namespace warplint::steps
