// Each thread of the kernel becomes a warp. The lanes share the item's long loops, combine their sums with shuffles,
// and leave what else the item stores to the first of them. The grid grows by the warp's width.
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/Effects.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/SharedLoop.h"
#include "checks/measure/Passes.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

/// A block that is narrower than a warp gives each item as many lanes as it is wide.
constexpr int64_t kWarp = 32, kFewestLanes = 4;

bool contains(const Stmt &outer, const Stmt &inner) {
  return outer.getSourceRange().fullyContains(inner.getSourceRange());
}

/// The finding's loop first, and then those beside it that also walk along a row.
std::vector<SharedLoop> loopsToShare(const KernelView &view, const Finding &finding, const Observations &run) {
  std::vector<std::tuple<bool, int64_t, SiteId>> ranked;
  for (const auto &[site, loop] : measurePasses(run.traces)) {
    const bool isAtFault = finding.sharedLoops.empty() ? loop.sites.contains(finding.sites.front())
                                                       : llvm::is_contained(finding.sharedLoops, site);
    const bool walks = llvm::any_of(run.accesses, [&](const auto &access) {
      return loop.sites.contains(access.first) && access.second.runLength > 2;
    });
    if (view.site(site).context == 0 && isa<ForStmt>(view.site(site).stmt) && (isAtFault || walks) &&
        2 * loop.trips >= kWarp)
      ranked.emplace_back(!isAtFault, loop.sites.size(), site);
  }
  llvm::sort(ranked);
  std::vector<SharedLoop> loops;
  for (const auto &[isBeside, size, site] : ranked) {
    const auto &loop = *cast<ForStmt>(view.site(site).stmt);
    const bool isNested = llvm::any_of(
        loops, [&](const SharedLoop &other) { return contains(loop, *other.loop) || contains(*other.loop, loop); });
    if (const std::optional<SharedLoop> shared =
            isNested || (isBeside && loops.empty()) ? std::nullopt : SharedLoop::read(loop, view.kernel))
      loops.push_back(*shared);
  }
  return loops;
}

class Rewriter {
public:
  Rewriter(const FunctionDecl &kernel, std::vector<SharedLoop> loops, int64_t lanes)
      : editor(kernel.getASTContext()), kernel(kernel), ast(kernel.getASTContext()),
        body(*cast<CompoundStmt>(kernel.getBody())), loops(std::move(loops)), lanes(lanes),
        lane(unusedName(kernel, "lane")), offset(unusedName(kernel, "offset")),
        indent(editor.indentOf(*body.body_front()).substr(editor.indentOf(body).size())) {}

  /// `width` is the block's, where it is known.
  bool rewrite(int64_t width) {
    editor.insertBefore(*body.body_front(), {llvm::formatv("const int {0} = threadIdx.x % {1};", lane, lanes)});
    return (width == 1 ? !readsIndex() : divideIndices(width)) && rewriteStatement(body, nullptr);
  }

  Editor editor;

private:
  static auto xOf(StringRef builtin) {
    return memberExpr(member(hasName("x")), hasObjectExpression(declRefExpr(to(varDecl(hasName(builtin))))));
  }
  llvm::SmallVector<BoundNodes, 1> findAllOf(const StatementMatcher &matcher) const {
    return match(findAll(stmt(matcher).bind("each")), body, ast);
  }

  bool readsIndex() const { return !findAllOf(declRefExpr(to(varDecl(hasAnyName("threadIdx", "blockDim"))))).empty(); }

  /// Makes the kernel see blocks of one thread for each warp.
  bool divideIndices(int64_t width) {
    const auto isDivided =
        binaryOperator(hasAnyOperatorName("/", "%", "&", ">>"), hasLHS(ignoringParenImpCasts(xOf("threadIdx"))));
    if (!findAllOf(isDivided).empty() || findAllOf(xOf("threadIdx")).empty())
      return false;
    const auto isTerm = hasParent(implicitCastExpr(hasParent(binaryOperator(hasOperatorName("+")))));
    for (const BoundNodes &found :
         findAllOf(expr(anyOf(expr(xOf("threadIdx"), optionally(expr(isTerm).bind("term"))), xOf("blockDim"))))) {
      const bool isBare = found.getNodeAs<Expr>("term") != nullptr;
      editor.wrap(found.getNodeAs<Expr>("each")->getSourceRange(), isBare ? "" : "(",
                  llvm::formatv(" / {0}{1}", lanes, isBare ? "" : ")"));
    }
    // The block's width may be spelled as a constant.
    for (const BoundNodes &found : findAllOf(binaryOperator(
             hasOperatorName("*"),
             hasOperands(ignoringParenImpCasts(anyOf(xOf("blockIdx"), xOf("gridDim"))), expr().bind("width")))))
      if (const auto *factor = found.getNodeAs<Expr>("width"); constantOf(*factor, ast) == width)
        editor.wrap(factor->getSourceRange(), "(", llvm::formatv(" / {0})", lanes));
    return true;
  }

  /// Whether it is 0 each time that the loop starts.
  bool startsAtZero(const VarDecl &sum, const Stmt &loop, const CompoundStmt &block) const {
    bool isZero = false;
    for (const Stmt *earlier : llvm::ArrayRef(block.body_begin(), llvm::find(block.body(), &loop)))
      if (const auto *declaration = dyn_cast<DeclStmt>(earlier);
          declaration && llvm::is_contained(declaration->decls(), &sum))
        isZero = sum.hasInit() && constantOf(*sum.getInit(), ast) == 0;
      else if (!match(findAll(declRefExpr(to(equalsNode(&sum)))), *earlier, ast).empty())
        isZero = false;
    return isZero;
  }

  /// Puts a line ahead of a statement of the block, and of its pragma if it has one.
  bool insertAhead(const Stmt &whole, const CompoundStmt &block, const std::string &line) {
    const Stmt *const *place = llvm::find(block.body(), &whole);
    if (!isa<AttributedStmt>(whole))
      editor.insertBefore(whole, line);
    else if (place != block.body_begin())
      editor.insertAfter(*place[-1], line);
    return !isa<AttributedStmt>(whole) || place != block.body_begin();
  }

  bool share(const SharedLoop &shared, const Stmt *parent) {
    shared.deal(lane, std::to_string(lanes), editor);
    if (shared.sums.empty() && shared.storedSums.empty())
      return true;
    const auto *block = dyn_cast_or_null<CompoundStmt>(parent);
    // Items that share a warp must all come to a shuffle once.
    const bool isRepeated =
        !findAllOf(stmt(equalsNode(shared.loop), hasAncestor(stmt(anyOf(forStmt(), whileStmt(), doStmt()))))).empty();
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
    for (const auto &[variable, function] : shared.sums) {
      combine(variable->getName(), function);
      if (function.empty() && !startsAtZero(*variable, whole, *block) &&
          !insertAhead(whole, *block, llvm::formatv("if ({0} != 0) {1} = 0;", lane, variable->getName())))
        return false;
    }
    for (const CompoundAssignOperator *update : shared.storedSums) {
      const std::string name = unusedName(kernel, newSums++ == 0 ? "sum" : "sum" + std::to_string(newSums)),
                        place = editor.textOf(update->getLHS()->getSourceRange());
      editor.replace(update->getLHS()->getSourceRange(), name);
      combine(name, "");
      storing.push_back(llvm::formatv("if ({0} == 0) {1} += {2};", lane, place, name));
      if (!insertAhead(whole, *block, spellType(update->getLHS()->getType(), place, kernel) + " " + name + " = 0;"))
        return false;
    }
    const bool isBraced = combining.size() > 1;
    combining.insert(combining.begin(), llvm::formatv("for (int {0} = {1}; {0} > 0; {0} /= 2){2}", offset, lanes / 2,
                                                      isBraced ? " {" : ""));
    if (isBraced)
      combining.emplace_back("}");
    llvm::append_range(combining, storing);
    editor.insertAfter(*shared.loop, combining);
    return true;
  }

  bool rewriteStatement(const Stmt &stmt, const Stmt *parent) {
    if (const auto shared = llvm::find_if(loops, [&](const SharedLoop &own) { return own.loop == &stmt; });
        shared != loops.end())
      return share(*shared, parent);
    const auto *branch = dyn_cast_or_null<IfStmt>(parent);
    if (!isa<Expr, DeclStmt>(stmt))
      return llvm::all_of(stmt.children(), [&](const Stmt *child) {
        return !child || rewriteStatement(*child, isa<AttributedStmt>(stmt) ? parent : &stmt);
      });
    const auto [isSeen, isOwn] = Effects::of(stmt);
    const auto *loop = dyn_cast_or_null<ForStmt>(parent);
    const bool standsAlone = isa_and_nonnull<CompoundStmt>(parent) || (loop && loop->getBody() == &stmt) ||
                             (branch && (branch->getElse() ? branch->getElse() : branch->getThen()) == &stmt);
    if (isSeen && standsAlone && !isOwn && isa<Expr>(stmt))
      editor.wrap(stmt.getSourceRange(), "if (" + lane + " == 0) ", "");
    return !isSeen || (standsAlone && !isOwn && isa<Expr>(stmt));
  }

  const FunctionDecl &kernel;
  ASTContext &ast;
  const CompoundStmt &body;
  const std::vector<SharedLoop> loops;
  const int64_t lanes;
  const std::string lane, offset, indent;
  unsigned newSums = 0;
};

std::optional<Proposal> giveEachItemLanes(int64_t mostLanes, const KernelView &view, const Finding &finding,
                                          const Surroundings &surroundings) {
  const Observations &run = view.exploration.witnessOf(finding.sites.front());
  const int64_t width = run.scenario.block[0];
  const bool isAlone = !run.scenario.blockSampled && run.scenario.threads() == 1;
  if (!llvm::is_contained({Cause::ThreadPerRow, Cause::PerThreadChunk, Cause::FewThreads}, finding.cause) ||
      finding.severity != Severity::Warning || !view.target.isNvidia() || run.entry->language != &cudaLanguage() ||
      run.entry->function != &view.kernel || (isAlone && run.entry->mostThreads) ||
      !isa<CompoundStmt>(view.kernel.getBody()))
    return std::nullopt;
  std::vector<SharedLoop> loops = loopsToShare(view, finding, run);
  const auto launches = loops.empty() ? std::nullopt : allLaunchesOf(view.kernel, surroundings);
  if (!launches || dependsOnDisabledCode(view.kernel, surroundings))
    return std::nullopt;
  const int64_t lanes = isAlone || width % mostLanes == 0 ? mostLanes : width;
  if (lanes > mostLanes || (isAlone && lanes < kWarp) || lanes < kFewestLanes || !std::has_single_bit<uint64_t>(lanes))
    return std::nullopt;
  bool isWidthKnown = true;
  for (const Variant &variant : surroundings.variantsThatRun(view.kernel)) {
    const Dim3 block = blockOf(variant, view);
    isWidthKnown &= block[0] != 0;
    if ((isAlone ? block != Dim3{1, 1, 1} : block[0] % lanes != 0) || knowsItsPlace(*variant.kernel) ||
        hasHiddenParts(*variant.kernel))
      return std::nullopt;
  }
  Rewriter rewriter(view.kernel, std::move(loops), lanes);
  if (!rewriter.rewrite(width))
    return std::nullopt;
  const LaunchChange change = isAlone ? LaunchChange{.blockWidth = lanes} : LaunchChange{{lanes, 1, 1}};
  for (const CUDAKernelCallExpr *launch : *launches)
    changeLaunch(*launch, change, rewriter.editor);
  const std::optional<std::vector<Edit>> edits = rewriter.editor.finish();
  if (!edits)
    return std::nullopt;
  const std::string group = lanes == kWarp ? "a warp" : std::to_string(lanes) + " lanes";
  const std::string block =
      isWidthKnown ? "" : llvm::formatv(", and that its blocks are a multiple of {0} wide", lanes).str();
  return Proposal{.fix = {"give each item " + group +
                              ", which changes the order of sums and assumes that no other file launches the kernel" +
                              block,
                          false, *edits},
                  .launch = change,
                  .sharesLoops = true};
}

} // namespace

std::optional<Proposal> giveEachItemAWarp(const KernelView &view, const Finding &finding,
                                          const Surroundings &surroundings) {
  return giveEachItemLanes(kWarp, view, finding, surroundings);
}

std::optional<Proposal> giveEachItemAFewLanes(const KernelView &view, const Finding &finding,
                                              const Surroundings &surroundings) {
  return giveEachItemLanes(kFewestLanes, view, finding, surroundings);
}

} // namespace warplint
