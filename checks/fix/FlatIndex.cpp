#include "checks/fix/FlatIndex.h"

#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/facts/ThreadPlace.h"
#include "checks/fix/Accounting.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

void readGuard(FlatIndex &index) {
  const auto compares = [&](const char *operation) {
    return hasCondition(ignoringParens(binaryOperator(
        hasOperatorName(operation), hasLHS(ignoringParenImpCasts(declRefExpr(to(equalsNode(index.variable))))),
        hasRHS(ignoringParenImpCasts(declRefExpr(to(parmVarDecl(hasType(isInteger())).bind("count"))))))));
  };
  const auto leaves = hasThen(anyOf(returnStmt(), compoundStmt(statementCountIs(1), has(returnStmt()))));
  const auto found =
      match(ifStmt(unless(anyOf(hasElse(stmt()), hasInitStatement(stmt()))),
                   anyOf(allOf(compares(">="), leaves), allOf(compares("<"), hasThen(stmt().bind("work"))))),
            *index.work.front(), index.kernel->getASTContext());
  const Stmt *inside = found.empty() ? nullptr : found[0].getNodeAs<Stmt>("work");
  if (found.empty() || (inside && index.work.size() > 1))
    return;
  index.guard = cast<IfStmt>(index.work.front());
  index.count = found[0].getNodeAs<ParmVarDecl>("count");
  index.work.erase(index.work.begin());
  if (const auto *block = dyn_cast_or_null<CompoundStmt>(inside))
    index.work.assign(block->body_begin(), block->body_end());
  else if (inside)
    index.work = {inside};
}

} // namespace

std::optional<FlatIndex> FlatIndex::read(const FunctionDecl &kernel) {
  const auto *body = dyn_cast<CompoundStmt>(kernel.getBody());
  if (!body)
    return std::nullopt;
  FlatIndex index{&kernel};
  llvm::ArrayRef<Stmt *> rest(body->body_begin(), body->body_end());
  Forms forms(kernel.getASTContext());
  const auto declaresOnly = [&](const Stmt *stmt) { return isa<DeclStmt>(stmt) && Effects::of(*stmt, forms).isPure(); };
  const auto isFlat = [&](const VarDecl &variable) {
    return variable.hasLocalStorage() && variable.hasInit() && sizeOf(variable.getType(), forms.ast) >= 4 &&
           forms.numberOf(*variable.getInit()) == flatIndex();
  };
  while (!index.variable && !rest.empty() && declaresOnly(rest.front()))
    if (const auto *declaration = cast<DeclStmt>(rest.consume_front()); declaration->isSingleDecl())
      if (const auto *variable = dyn_cast<VarDecl>(declaration->getSingleDecl()); variable && isFlat(*variable))
        index.variable = variable;
  if (rest.empty() || !index.variable)
    return std::nullopt;
  index.work.assign(rest.begin(), rest.end());
  readGuard(index);
  return index.work.empty() ? std::nullopt : std::optional(index);
}

bool FlatIndex::isAllThatThreadsKnow() const {
  Forms forms(kernel->getASTContext());
  return !hasHiddenParts(*kernel) && !knowsItsPlace(*kernel) &&
         knowsOnlyFlatIndex(*kernel, /*mayKnowCount=*/false, forms);
}

std::optional<int64_t> FlatIndex::countIn(const Scenario &scenario) const {
  for (const Argument &argument : scenario.arguments)
    if (count && argument.parameter == count->getFunctionScopeIndex())
      return argument.number;
  return std::nullopt;
}

bool FlatIndex::allowsDividing(int64_t divisor, const KernelView &view, const Surroundings &surroundings) const {
  const Dim3 shape = view.exploration.plainRuns().front().scenario.block;
  // A grid with fewer threads than items leaves the rest alone, which the added threads would not.
  if (guard)
    return llvm::all_of(surroundings.variantsThatRun(*kernel), [&](const Variant &variant) {
      const Scenario scenario =
          Sampler(cudaLanguage().entryOf(*variant.kernel), variant.launch, view.hints, std::nullopt)
              .sample(1, shape, {});
      return countIn(scenario) <= scenario.grid[0] * scenario.block[0];
    });
  return llvm::all_of(surroundings.variantsThatRun(*kernel), [&](const Variant &variant) {
    return variant.launch && !variant.launch->grid.empty() &&
           variant.launch->terms.constantValue(variant.launch->grid[0]).value_or(1) % divisor == 0;
  });
}

} // namespace warplint
