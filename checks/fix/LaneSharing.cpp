#include "checks/fix/LaneSharing.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/fix/Accounting.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;

LaneSharing::LaneSharing(const FunctionDecl &kernel, std::vector<SharedLoop> loops, int64_t lanes, std::string lane,
                         Editor &editor)
    : editor(editor), kernel(kernel), ast(kernel.getASTContext()), loops(std::move(loops)), lanes(lanes),
      lane(std::move(lane)), offset(unusedName(kernel, "offset")), indent(editor.indentStepOf(*kernel.getBody())) {}

/// A constant's name may stand for another number in another instance or build.
static bool readsName(const Expr &expr) {
  bool reads = false;
  forEachStmt(&expr, [&](const Stmt &part) { reads |= isa<DeclRefExpr, SubstNonTypeTemplateParmExpr>(part); });
  return reads;
}

/// Whether it is 0 each time that the loop starts.
bool LaneSharing::startsAtZero(const VarDecl &sum, const Stmt &loop, const CompoundStmt &block) const {
  bool isZero = false;
  for (const Stmt *earlier : llvm::ArrayRef(block.body_begin(), llvm::find(block.body(), &loop)))
    if (const auto *declaration = dyn_cast<DeclStmt>(earlier);
        declaration && llvm::is_contained(declaration->decls(), &sum))
      isZero = sum.hasInit() && sum.getInit()->getBeginLoc().isFileID() && constantOf(*sum.getInit(), ast) == 0 &&
               !readsName(*sum.getInit());
    else if (usesIn(earlier, sum) > 0)
      isZero = false;
  return isZero;
}

/// Puts a line ahead of a statement of the block, and of its pragma if it has one.
bool LaneSharing::insertAhead(const Stmt &whole, const CompoundStmt &block, const std::string &line) {
  const Stmt *const *place = llvm::find(block.body(), &whole);
  if (!isa<AttributedStmt>(whole))
    editor.insertBefore(whole, line);
  else if (place != block.body_begin())
    editor.insertAfter(*place[-1], line);
  return !isa<AttributedStmt>(whole) || place != block.body_begin();
}

bool LaneSharing::share(const SharedLoop &shared, const Stmt *parent) {
  shared.deal(lane, /*isShareSigned=*/false, std::to_string(lanes), editor);
  if (shared.sums.empty() && shared.storedSums.empty())
    return true;
  const auto *block = dyn_cast_or_null<CompoundStmt>(parent);
  // Items that share a warp must all come to a shuffle once.
  const bool isRepeated =
      !match(stmt(hasAncestor(stmt(anyOf(forStmt(), whileStmt(), doStmt())))), *shared.loop, ast).empty();
  if (!block || (lanes < kWarp && isRepeated))
    return false;
  const Stmt &whole =
      **llvm::find_if(block->body(), [&](const Stmt *own) { return own->getEndLoc() == shared.loop->getEndLoc(); });
  std::vector<std::string> combining, storing;
  const auto combine = [&](StringRef name, StringRef function) {
    const std::string other = llvm::formatv("__shfl_xor_sync(0xffffffff, {0}, {1})", name, offset);
    combining.push_back(indent + (function.empty()
                                      ? llvm::formatv("{0} += {1};", name, other).str()
                                      : llvm::formatv("{0} = {1}({0}, {2});", name, function, other).str()));
  };
  for (const auto &[variable, function, assumesNumbers] : shared.sums) {
    combine(variable->getName(), function);
    if (function.empty() && !startsAtZero(*variable, whole, *block) &&
        !insertAhead(whole, *block, llvm::formatv("if ({0} != 0) {1} = 0;", lane, variable->getName())))
      return false;
  }
  for (const StoredSum &sum : shared.storedSums) {
    const std::string name = unusedName(kernel, newSums++ == 0 ? "sum" : "sum" + std::to_string(newSums)),
                      place = editor.textOf(sum.place().getSourceRange());
    sum.redirect(name, editor);
    combine(name, "");
    storing.push_back(llvm::formatv("if ({0} == 0) {1} += {2};", lane, place, name));
    if (!insertAhead(whole, *block, spellType(sum.place().getType(), place, kernel) + " " + name + " = 0;"))
      return false;
  }
  const bool isBraced = combining.size() > 1;
  combining.insert(combining.begin(),
                   llvm::formatv("for (int {0} = {1}; {0} > 0; {0} /= 2){2}", offset, lanes / 2, isBraced ? " {" : ""));
  if (isBraced)
    combining.emplace_back("}");
  llvm::append_range(combining, storing);
  editor.insertAfter(*shared.loop, combining);
  return true;
}

/// Whether the first lane can take all of it, so that no other reads what that one has just stored.
bool LaneSharing::onlyStores(const IfStmt &branch) {
  bool steers = false;
  forEachStmt(&branch, [&](const Stmt &part) {
    steers |= isa<ForStmt, WhileStmt, DoStmt, ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(part);
  });
  const Effects effects = Effects::of(branch, forms);
  return effects.isSeen() && !effects.changesVariable() && !effects.synchronises && !steers && !branch.getElse() &&
         !branch.isConstexpr() && !branch.getInit() && !branch.getConditionVariable();
}

/// An `if` that is put around such a statement would take that `else` for its own.
bool LaneSharing::precedesElse(const Stmt &stmt) {
  const ParentMap &parents = forms.mutationsOf(kernel).parents;
  for (const Stmt *inner = &stmt, *outer = nullptr; (outer = parents.getParent(inner)) && !isa<CompoundStmt>(outer);
       inner = outer)
    if (const auto *branch = dyn_cast<IfStmt>(outer); branch && branch->getElse() && branch->getThen() == inner)
      return true;
  return false;
}

bool LaneSharing::rewriteStatement(const Stmt &stmt, const Stmt *parent) {
  if (const auto shared = llvm::find_if(loops, [&](const SharedLoop &own) { return own.loop == &stmt; });
      shared != loops.end())
    return share(*shared, parent);
  if (const auto *own = dyn_cast<IfStmt>(&stmt); own && onlyStores(*own)) {
    const auto *test = dyn_cast<BinaryOperator>(own->getCond()->IgnoreImpCasts());
    const bool isTight = test ? test->isComparisonOp() || test->getOpcode() == BO_LAnd
                              : !isa<ConditionalOperator>(own->getCond()->IgnoreImpCasts());
    editor.wrap(own->getCond()->getSourceRange(), lane + " == 0 && " + (isTight ? "" : "("), isTight ? "" : ")");
    return true;
  }
  const auto *branch = dyn_cast_or_null<IfStmt>(parent);
  if (!isa<Expr, DeclStmt>(stmt))
    return llvm::all_of(stmt.children(), [&](const Stmt *child) {
      return !child || rewriteStatement(*child, isa<AttributedStmt>(stmt) ? parent : &stmt);
    });
  const Effects effects = Effects::of(stmt, forms);
  // Lanes that each read a clock would part ways.
  if (!effects.isSeen())
    return !effects.readsClock;
  const auto *loop = dyn_cast_or_null<ForStmt>(parent);
  const bool standsAlone = isa_and_nonnull<CompoundStmt>(parent) || (loop && loop->getBody() == &stmt) ||
                           (branch && (branch->getElse() == &stmt || branch->getThen() == &stmt));
  if (!standsAlone || !isa<Expr>(stmt) || effects.changesVariable() || effects.synchronises || precedesElse(stmt))
    return false;
  editor.wrap(stmt.getSourceRange(), "if (" + lane + " == 0) ", "");
  return true;
}

} // namespace warplint
