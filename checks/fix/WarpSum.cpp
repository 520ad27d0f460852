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

/// The kernel's own statement that holds the atomic; null unless every thread comes to the end of it.
const Stmt *statementAround(const CallExpr &atomic, const FunctionDecl &kernel) {
  for (const Stmt *stmt : kernel.getBody()->children()) {
    bool holds = false, leaves = false;
    forEachStmt(stmt, [&](const Stmt &part) {
      holds |= &part == &atomic;
      leaves |= isa<ReturnStmt, GotoStmt, LambdaExpr>(part);
    });
    if (holds || leaves)
      return leaves || isa<AttributedStmt>(stmt) ? nullptr : stmt;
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
  const std::string offset = unusedName(view.kernel, "offset"),
                    indent = editor.indentOf(**view.kernel.getBody()->child_begin())
                                 .substr(editor.indentOf(*view.kernel.getBody()).size())
                                 .str();
  const auto adds = callExpr(callee(functionDecl(hasName("atomicAdd"))), argumentCountIs(2), unless(hasParent(expr())),
                             unless(hasParent(decl())), anyOf(hasType(isInteger()), hasType(realFloatingPointType())));
  unsigned sums = 0;
  for (const SiteId site : finding.sites) {
    const auto access = run.accesses.find(site);
    if (access == run.accesses.end() || access->second.from.followsThread() || access->second.from.isLaneData() ||
        !view.matches(site, adds))
      continue;
    const auto &atomic = *cast<CallExpr>(view.site(site).stmt);
    const Stmt *whole = statementAround(atomic, view.kernel);
    if (!whole || holdsBarrier(*whole, view.ast()) || !isInvariant(*atomic.getArg(0), *whole, view.ast()))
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
  const std::optional<std::vector<Edit>> edits = editor.finish();
  if (!edits)
    return std::nullopt;
  return Proposal{.fix = {std::string("add up in each warp first, which changes the order of the sum") +
                              (isWidthKnown ? "" : " and assumes that blocks are a multiple of 32 wide"),
                          false, *edits}};
}

} // namespace warplint
