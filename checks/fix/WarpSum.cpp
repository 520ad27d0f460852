// An atomic sum to one address becomes a thread's own sum. After the statement that held it, the warp adds those up,
// and its first lane makes the atomic.
#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

using namespace clang;
using namespace clang::ast_matchers;

/// The kernel's one way out, where that is a statement `if (...) return;` of its own block; else null.
const IfStmt *guardOf(const FunctionDecl &kernel) {
  const auto exits = match(findAll(stmt(anyOf(returnStmt(), gotoStmt(), lambdaExpr())).bind("exit")), *kernel.getBody(),
                           kernel.getASTContext());
  const auto guard =
      ifStmt(hasThen(anyOf(returnStmt(), compoundStmt(statementCountIs(1), has(returnStmt())))),
             unless(anyOf(hasElse(stmt()), hasInitStatement(stmt()), hasConditionVariableStatement(anything()))));
  return exits.size() == 1 ? selectFirst<IfStmt>("guard", match(stmt(has(guard.bind("guard"))), *kernel.getBody(),
                                                                kernel.getASTContext()))
                           : nullptr;
}

/// The statements from the guard on; none unless the atomic is in one of them.
llvm::ArrayRef<Stmt *> guardedCodeAround(const CallExpr &atomic, const IfStmt *guard, const FunctionDecl &kernel) {
  if (!guard ||
      !kernel.getASTContext().getSourceManager().isBeforeInTranslationUnit(guard->getEndLoc(), atomic.getBeginLoc()))
    return {};
  const auto &body = *cast<CompoundStmt>(kernel.getBody());
  return {llvm::find(body.body(), guard), body.body_end()};
}

/// Lets the threads that the guard turned away go past the code behind it, and so come to the shuffles.
void encloseInGuard(const IfStmt &guard, const Stmt &last, StringRef indent, const ASTContext &ast, Editor &editor) {
  const std::string text = llvm::join(Editor(ast).linesOf(*guard.getThen(), guard), " ");
  const std::string comment = StringRef(text).contains("//") ? " " + text.substr(text.find("//")) : "";
  const auto *test = dyn_cast<BinaryOperator>(guard.getCond()->IgnoreImpCasts());
  if (test && test->isComparisonOp() && test->getLHS()->getType()->isIntegerType())
    editor.replace(test->getOperatorLoc(),
                   BinaryOperator::getOpcodeStr(BinaryOperator::negateComparisonOp(test->getOpcode())));
  else
    editor.wrap(guard.getCond()->getSourceRange(), "!(", ")");
  editor.replaceToEnd(guard.getRParenLoc(), guard, ") {" + comment);
  editor.indent({guard.getEndLoc(), last.getEndLoc()}, indent);
  editor.insertAfter(last, {"}"});
}

/// The outermost statement of a block that holds the atomic and keeps its address. Null unless every thread comes to
/// the end of it as often as the others.
const Stmt *statementAround(const CallExpr &atomic, const Stmt &block, Forms &forms) {
  for (const Stmt *stmt : block.children()) {
    bool holds = false, leaves = false, jumps = false;
    forEachStmt(stmt, [&](const Stmt &part) {
      holds |= &part == &atomic;
      leaves |= isa<ReturnStmt, GotoStmt, LambdaExpr>(part);
      jumps |= isa<BreakStmt, ContinueStmt>(part);
    });
    if (leaves || (holds && isa<AttributedStmt>(stmt)))
      return nullptr;
    if (!holds)
      continue;
    if (isInvariant(*atomic.getArg(0), *stmt, {}, forms))
      return stmt;
    const auto *loop = dyn_cast<ForStmt>(stmt);
    if (!loop || jumps || !isa<CompoundStmt>(loop->getBody()))
      return nullptr;
    const bool isInStep = llvm::all_of(std::array<const Stmt *, 3>{loop->getInit(), loop->getCond(), loop->getInc()},
                                       [&](const Stmt *part) { return part && isUniform(*part, nullptr, forms); });
    return isInStep ? statementAround(atomic, *loop->getBody(), forms) : nullptr;
  }
  return nullptr;
}

/// Whether nothing can tell that the sum comes later, and from another thread: no fence orders it, and only what lies
/// behind a barrier reads it.
bool isUnobserved(const CallExpr &atomic, llvm::ArrayRef<Stmt *> code, const FunctionDecl &kernel,
                  llvm::ArrayRef<Overlap> overlaps, Forms &forms) {
  const Buffer target = forms.targetOf(*atomic.getArg(0)).buffer;
  const Effects whole = Effects::of(*kernel.getBody(), forms);
  const auto observes = [&](const MemoryAccess &access) {
    const bool adds = access.kind == MemoryAccess::Kind::Update && access.operation == "atomicAdd";
    return !adds && mayOverlap(access.buffer, target, overlaps);
  };
  const auto isFence = [](const FunctionDecl *function) { return plainName(*function).contains("fence"); };
  const bool isBlocksOwn = target.root && isShared(*target.root);
  return !whole.isOpaque && llvm::none_of(Reach(kernel).functions, isFence) &&
         (isBlocksOwn || llvm::none_of(whole.accesses, observes)) && llvm::all_of(code, [&](const Stmt *stmt) {
           const Effects effects = Effects::of(*stmt, forms);
           return !effects.synchronises && llvm::none_of(effects.accesses, observes) &&
                  isInvariant(*atomic.getArg(0), *stmt, overlaps, forms);
         });
}

/// Whether some warp makes it with more than one lane. If none does, the warp has added up already.
bool isMadeByLanes(const Observations &run, SiteId site) {
  return llvm::any_of(run.traces, [&](const Trace &trace) {
    return llvm::any_of(trace.events, [&](const Event &event) {
      return event.site == site && event.isAccess() && std::popcount(event.lanes) > 1;
    });
  });
}

} // namespace

std::optional<Proposal> sumBeforeAtomic(const KernelView &view, const Finding &finding,
                                        const Surroundings &surroundings) {
  const Observations &run = view.exploration.witnessOf(finding.sites.front());
  if (finding.severity != Severity::Warning || !takesShuffles(view, surroundings) ||
      run.entry->language != &cudaLanguage() || dependsOnDisabledCode(view.kernel, surroundings))
    return std::nullopt;
  const std::optional<std::vector<std::string>> assumption = assumeWholeWarps(view, surroundings);
  if (!assumption)
    return std::nullopt;
  Editor editor(view.ast());
  const std::string offset = unusedName(view.kernel, "offset"), indent = editor.indentStepOf(*view.kernel.getBody());
  const auto adds = callExpr(callee(functionDecl(hasName("atomicAdd"))), argumentCountIs(2), unless(hasParent(expr())),
                             unless(hasParent(decl())), anyOf(hasType(isInteger()), hasType(realFloatingPointType())));
  unsigned sums = 0;
  Forms forms(view.ast());
  const std::vector<Overlap> overlaps = overlapsOf(view.kernel, surroundings);
  const IfStmt *guard = guardOf(view.kernel);
  bool isEnclosed = false;
  for (const SiteId site : finding.sites) {
    if (view.site(site).context != 0 || !isMadeByLanes(run, site) || !view.matches(site, adds) ||
        !isUniform(*cast<CallExpr>(view.site(site).stmt)->getArg(0), nullptr, forms))
      continue;
    const auto &atomic = *cast<CallExpr>(view.site(site).stmt);
    llvm::ArrayRef<Stmt *> code = guardedCodeAround(atomic, guard, view.kernel);
    const bool isGuarded = !code.empty();
    auto *around = const_cast<Stmt *>(statementAround(atomic, *view.kernel.getBody(), forms));
    code = around ? llvm::ArrayRef(around) : code;
    if (code.empty() || !isUnobserved(atomic, code, view.kernel, overlaps, forms))
      continue;
    if (isGuarded && !std::exchange(isEnclosed, true))
      encloseInGuard(*guard, *code.back(), indent, view.ast(), editor);
    const Stmt *whole = code.front();
    const std::string name = unusedName(view.kernel, sums++ == 0 ? "warpSum" : "warpSum" + std::to_string(sums)),
                      address = editor.textOf(atomic.getArg(0)->getSourceRange()),
                      value = editor.textOf(atomic.getArg(1)->getSourceRange()),
                      type = spellType(atomic.getArg(0)->getType()->getPointeeType(),
                                       llvm::formatv("*({0})", address).str(), view.kernel),
                      declaration = llvm::formatv("{0} {1}", type, name);
    if (whole != &atomic)
      editor.insertBefore(*whole, {declaration + " = 0;"});
    editor.replace(atomic.getSourceRange(),
                   Twine(whole == &atomic ? declaration : name) + (whole == &atomic ? " = " : " += ") + value);
    editor.insertAfter(*code.back(),
                       {llvm::formatv("for (int {0} = 16; {0} > 0; {0} /= 2)", offset),
                        llvm::formatv("{0}{1} += __shfl_down_sync(0xffffffff, {1}, {2});", indent, name, offset),
                        llvm::formatv("if (threadIdx.x % 32 == 0{2}) atomicAdd({0}, {1});", address, name,
                                      whole == &atomic ? "" : " && " + name + " != 0")});
  }
  return propose({.fix = {"add up in each warp first, which changes the order of the sum" + andAssumes(*assumption)}},
                 editor);
}

} // namespace warplint
