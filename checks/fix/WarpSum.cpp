// An atomic sum to one address becomes a thread's own sum. After the statement that held it, the warp adds those up,
// and its first lane makes the atomic.
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/Effects.h"
#include "checks/fix/Fixes.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace {

using namespace clang;
using namespace clang::ast_matchers;

/// The outermost statement of a block that holds the atomic and keeps its address. Null unless every thread comes to
/// the end of it as often as the others.
const Stmt *statementAround(const CallExpr &atomic, const Stmt &block, const FunctionDecl &kernel) {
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
    if (isInvariant(*atomic.getArg(0), *stmt, kernel.getASTContext()))
      return stmt;
    const auto *loop = dyn_cast<ForStmt>(stmt);
    if (!loop || jumps || !isa<CompoundStmt>(loop->getBody()))
      return nullptr;
    const llvm::SetVector<const VarDecl *> changed = variablesChangedIn(*loop->getBody(), kernel.getASTContext());
    const bool isInStep = llvm::all_of(
        std::array<const Stmt *, 3>{loop->getInit(), loop->getCond(), loop->getInc()}, [&](const Stmt *part) {
          return isUniform(part, *loop, kernel) &&
                 llvm::none_of(changed, [&](const VarDecl *variable) { return usesIn(part, *variable) > 0; });
        });
    return isInStep ? statementAround(atomic, *loop->getBody(), kernel) : nullptr;
  }
  return nullptr;
}

/// What lies behind a barrier may read the sum so far.
bool holdsBarrier(const Stmt &code, ASTContext &ast) {
  return !match(findAll(callExpr(callee(functionDecl(matchesName("sync|fence")))).bind("call")), code, ast).empty();
}

} // namespace

std::optional<Proposal> sumBeforeAtomic(const KernelView &view, const Finding &finding,
                                        const Surroundings &surroundings) {
  const Observations &run = view.exploration.witnessOf(finding.sites.front());
  if (finding.severity != Severity::Warning || !view.target.isNvidia() || run.entry->language != &cudaLanguage() ||
      dependsOnDisabledCode(view.kernel, surroundings))
    return std::nullopt;
  bool isWidthKnown = true;
  for (const Variant &variant : surroundings.variantsThatRun(view.kernel))
    if (const int64_t width = blockOf(variant, view)[0]; width % view.target.warpSize != 0)
      return std::nullopt;
    else
      isWidthKnown &= width != 0;
  Editor editor(view.ast());
  const std::string offset = unusedName(view.kernel, "offset"), indent = editor.indentStepOf(*view.kernel.getBody());
  const auto adds = callExpr(callee(functionDecl(hasName("atomicAdd"))), argumentCountIs(2), unless(hasParent(expr())),
                             unless(hasParent(decl())), anyOf(hasType(isInteger()), hasType(realFloatingPointType())));
  unsigned sums = 0;
  for (const SiteId site : finding.sites) {
    const auto access = run.accesses.find(site);
    if (access == run.accesses.end() || access->second.from.followsThread() || access->second.from.isLaneData() ||
        !view.matches(site, adds))
      continue;
    const auto &atomic = *cast<CallExpr>(view.site(site).stmt);
    const Stmt *whole = statementAround(atomic, *view.kernel.getBody(), view.kernel);
    if (!whole || holdsBarrier(*whole, view.ast()))
      continue;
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
    editor.insertAfter(*whole,
                       {llvm::formatv("for (int {0} = 16; {0} > 0; {0} /= 2)", offset),
                        llvm::formatv("{0}{1} += __shfl_down_sync(0xffffffff, {1}, {2});", indent, name, offset),
                        llvm::formatv("if (threadIdx.x % 32 == 0{2}) atomicAdd({0}, {1});", address, name,
                                      whole == &atomic ? "" : " && " + name + " != 0")});
  }
  return propose({.fix = {std::string("add up in each warp first, which changes the order of the sum") +
                          (isWidthKnown ? "" : " and assumes that blocks are a multiple of 32 wide")}},
                 editor);
}

} // namespace warplint
