// A prefetch of any address is harmless, so the stride needs no proof: it is taken from the last two addresses.
#include "checks/ast/Types.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {

using namespace clang;

void stageByPrefetching(Draft &draft, const Stmt &loop, llvm::ArrayRef<const Expr *> loads) {
  draft.requireShuffles();
  require(!draft.function.hasAttr<CUDAHostAttr>() && !draft.function.isConstexpr(), Refusal::OtherForm);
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
    require(element && !element->getType().isVolatileQualified(), Refusal::OtherForm);
    const ValueDecl *buffer = baseOf(*element->getBase());
    const std::string last = text.name("last " + (buffer ? plainName(*buffer).str() : "address"));
    declarations.push_back(last + " = 0");
    text.rewrite(*load, llvm::formatv("{0}({1}, {2})", helper, text.spell(*load), last));
  }
  text.surround(loop, loop, {"size_t " + llvm::join(declarations, ", ") + ";"}, {});
}

} // namespace warplint::steps
