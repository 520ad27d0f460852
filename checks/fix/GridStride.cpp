#include "checks/fix/GridStride.h"

#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/Effects.h"
#include "checks/fix/FlatIndex.h"
#include "checks/fix/SharedLoop.h"

namespace warplint {
namespace {

using namespace clang;

/// Through the initial values of the variables that it uses, save `counter`.
bool dependsOnGrid(const Stmt *code, const VarDecl &counter, unsigned depth = 0) {
  constexpr unsigned kDeepest = 8;
  bool depends = depth > kDeepest;
  forEachStmt(depends ? nullptr : code, [&](const Stmt &part) {
    const VarDecl *variable = localNamedBy(part);
    depends = depends || namesBuiltin(&part, "blockIdx") || namesBuiltin(&part, "gridDim") ||
              (variable && variable != &counter && dependsOnGrid(variable->getInit(), counter, depth + 1));
  });
  return depends;
}

} // namespace

bool onlyStridesOverGrid(const FunctionDecl &kernel) {
  const auto *body = dyn_cast<CompoundStmt>(kernel.getBody());
  const auto *last = body && !body->body_empty() ? dyn_cast<ForStmt>(body->body_back()) : nullptr;
  const std::optional<SharedLoop> loop = last ? SharedLoop::read(*last, kernel) : std::nullopt;
  if (!loop || !loop->sums.empty() || !loop->storedSums.empty() || hasHiddenParts(kernel) || knowsItsPlace(kernel) ||
      dependsOnGrid(last->getBody(), *loop->counter) || dependsOnGrid(last->getCond(), *loop->counter) ||
      !llvm::all_of(llvm::drop_end(body->body()), [](const Stmt *stmt) {
        return isa<DeclStmt>(stmt) && !Effects::of(*stmt).isSeen && !Effects::of(*stmt).changesVariable;
      }))
    return false;
  return llvm::all_of(std::array<int64_t, 3>{1, 7, 131}, [&](int64_t blocks) {
    const ASTContext &ast = kernel.getASTContext();
    const std::optional<int64_t> first = valueAt(loop->start, 0, 1, ast),
                                 past = valueAt(loop->start, blocks, blocks, ast);
    return first && past && valueAt(loop->step, 1, blocks, ast) == fold(Op::Sub, *past, *first, kLong);
  });
}

} // namespace warplint
