#include "checks/fix/FlatIndex.h"

#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/Effects.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

bool isFlat(const VarDecl &variable) {
  return variable.getType()->isIntegerType() && llvm::all_of(std::array<int64_t, 3>{0, 3, 130}, [&](int64_t block) {
           return valueAt(variable.getInit(), block, 2 * block + 1, variable.getASTContext()) ==
                  block * kProbedThreads + kProbedThread;
         });
}

size_t readsOfPlace(const Stmt &code, ASTContext &ast) {
  const auto builtin = declRefExpr(to(varDecl(hasAnyName("threadIdx", "blockIdx", "blockDim", "gridDim"))));
  return match(findAll(builtin.bind("each")), code, ast).size() -
         match(findAll(memberExpr(member(hasAnyName("y", "z")), hasObjectExpression(builtin)).bind("each")), code, ast)
             .size();
}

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

std::optional<int64_t> valueAt(const Expr *expr, int64_t block, int64_t blocks, const ASTContext &ast) {
  if (!expr || constantOf(*expr, ast))
    return expr ? constantOf(*expr, ast) : std::nullopt;
  expr = expr->IgnoreParenCasts();
  if (const VarDecl *variable = localNamedBy(*expr))
    return usesIn(variable->getInit(), *variable) == 0 ? valueAt(variable->getInit(), block, blocks, ast)
                                                       : std::nullopt;
  if (const auto *member = dyn_cast<MemberExpr>(expr); member && plainName(*member->getMemberDecl()) == "x")
    for (const auto &[name, value] : {std::pair{"threadIdx", kProbedThread},
                                      {"blockDim", kProbedThreads},
                                      {"blockIdx", block},
                                      {"gridDim", blocks}})
      if (namesBuiltin(member->getBase(), name))
        return value;
  const auto *binary = dyn_cast<BinaryOperator>(expr);
  if (!binary || !llvm::is_contained({BO_Add, BO_Mul}, binary->getOpcode()))
    return std::nullopt;
  const std::optional<int64_t> a = valueAt(binary->getLHS(), block, blocks, ast),
                               b = valueAt(binary->getRHS(), block, blocks, ast);
  return a && b ? std::optional(fold(binary->getOpcode() == BO_Add ? Op::Add : Op::Mul, *a, *b, kLong)) : std::nullopt;
}

std::optional<FlatIndex> FlatIndex::read(const FunctionDecl &kernel) {
  const auto *body = dyn_cast<CompoundStmt>(kernel.getBody());
  if (!body)
    return std::nullopt;
  FlatIndex index{&kernel};
  llvm::ArrayRef<Stmt *> rest(body->body_begin(), body->body_end());
  const auto declaresOnly = [](const Stmt *stmt) {
    return isa<DeclStmt>(stmt) && !Effects::of(*stmt).isSeen && !Effects::of(*stmt).changesVariable;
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
  ASTContext &ast = kernel->getASTContext();
  return !hasHiddenParts(*kernel) && !knowsItsPlace(*kernel) &&
         readsOfPlace(*kernel->getBody(), ast) == readsOfPlace(*variable->getInit(), ast);
}

std::optional<int64_t> FlatIndex::countIn(const Scenario &scenario) const {
  for (const Argument &argument : scenario.arguments)
    if (count && argument.parameter == count->getFunctionScopeIndex())
      return argument.number;
  return std::nullopt;
}

bool FlatIndex::allowsDividing(int64_t divisor, const KernelView &view, const Surroundings &surroundings) const {
  if (guard) {
    const Scenario &scenario = view.exploration.plainRuns().front().scenario;
    return countIn(scenario) <= scenario.grid[0] * scenario.block[0];
  }
  return llvm::all_of(surroundings.variantsThatRun(*kernel), [&](const Variant &variant) {
    return variant.launch && !variant.launch->grid.empty() &&
           variant.launch->terms.constantValue(variant.launch->grid[0]).value_or(1) % divisor == 0;
  });
}

} // namespace warplint
