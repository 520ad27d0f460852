#include "checks/ast/Edits.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/facts/Dependences.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

std::vector<const DeclRefExpr *> namesIn(const Stmt *root) {
  std::vector<const DeclRefExpr *> names;
  forEachStmt(root, [&](const Stmt &stmt) {
    if (const auto *name = dyn_cast<DeclRefExpr>(&stmt))
      names.push_back(name);
  });
  return names;
}

const Expr *resolve(const Expr *expr) {
  expr = expr->IgnoreParenCasts();
  const auto *name = dyn_cast<DeclRefExpr>(expr);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable && variable->isLocalVarDecl() && variable->hasInit() ? variable->getInit()->IgnoreParenCasts() : expr;
}

bool dependsOn(const Stmt &root, StringRef builtin, unsigned depth = 0) {
  constexpr unsigned kDeepest = 16;
  return llvm::any_of(namesIn(&root), [&](const DeclRefExpr *name) {
    const Stmt *definition = isa<FunctionDecl>(name->getDecl()) ? name->getDecl()->getBody() : resolve(name);
    return plainName(*name->getDecl()) == builtin ||
           (definition && definition != name && (depth == kDeepest || dependsOn(*definition, builtin, depth + 1)));
  });
}

/// Rewrites `for (i = id * chunk; i < min(id * chunk + chunk, n); ++i)`, whose parts may stand in variables.
class ChunkLoop {
public:
  ChunkLoop(const FunctionDecl &kernel, const ForStmt &loop, std::vector<Overlap> overlaps)
      : overlaps(std::move(overlaps)), kernel(kernel), ast(kernel.getASTContext()), body(*kernel.getBody()), loop(loop),
        bounds(kernel), editor(ast) {}

  std::optional<Fix> rewrite() {
    if (!readParts() || !coversEachElementOnce() || !isAllThatThreadsDo() || !areIterationsApart())
      return std::nullopt;
    const Expr *bound = total->IgnoreImplicit();
    const auto *binary = dyn_cast<BinaryOperator>(bound);
    const bool bindsLooser =
        isa<ConditionalOperator>(bound) || (binary && !binary->isAdditiveOp() && !binary->isMultiplicativeOp());
    editor.replace(start->getSourceRange(), editor.textOf(id->IgnoreParenImpCasts()->getSourceRange()));
    editor.replace(end->getSourceRange(),
                   (bindsLooser ? "(" : "") + editor.textOf(total->getSourceRange()) + (bindsLooser ? ")" : ""));
    editor.replace(loop.getInc()->getSourceRange(), counter->getName() + " += gridDim.x * blockDim.x");
    removeUnused({start, end}, {id, total});
    const std::optional<std::vector<Edit>> edits = editor.finish();
    return edits ? std::optional(
                       Fix{"make the loop a grid-stride loop, which changes the order of the work", false, *edits})
                 : std::nullopt;
  }

private:
  bool readParts() {
    const auto own = ignoringImpCasts(declRefExpr(to(equalsBoundNode("counter"))));
    const auto shape =
        forStmt(hasLoopInit(declStmt(hasSingleDecl(varDecl(hasInitializer(expr().bind("start"))).bind("counter")))),
                hasCondition(binaryOperator(hasOperatorName("<"), hasRHS(expr().bind("end")), hasLHS(own))),
                hasIncrement(unaryOperator(hasOperatorName("++"), hasUnaryOperand(own))));
    const auto matches = match(shape, loop, ast);
    if (matches.empty())
      return false;
    counter = matches[0].getNodeAs<VarDecl>("counter");
    start = matches[0].getNodeAs<Expr>("start");
    end = matches[0].getNodeAs<Expr>("end");
    const auto *product = dyn_cast<BinaryOperator>(resolve(start));
    const auto *least = dyn_cast<CallExpr>(resolve(end));
    if (!product || product->getOpcode() != BO_Mul || !least || least->getNumArgs() != 2)
      return false;
    id = dependsOn(*product->getLHS(), "gridDim") ? product->getRHS() : product->getLHS();
    total = least->getArg(dependsOn(*least->getArg(0), "gridDim") ? 1 : 0);
    return true;
  }

  /// Computes each thread's range under launches of round and awkward sizes.
  bool coversEachElementOnce() {
    for (const auto [blocks, threads, size] : {std::array<int64_t, 3>{2, 4, 64},
                                               {3, 5, 1},
                                               {3, 5, 44},
                                               {7, 3, 1009},
                                               {5, 2, 51},
                                               {3, 2, 100'000'007},
                                               {97, 64, 50'021}}) {
      int64_t next = size;
      for (const ParmVarDecl *parameter : kernel.parameters())
        bounds.given[plainName(*parameter).str()] = {next, next}, next += 3;
      bounds.given["gridDim.x"] = {blocks, blocks};
      bounds.given["blockDim.x"] = {threads, threads};
      std::optional<int64_t> covered = 0;
      for (int64_t thread = 0; thread < blocks * threads; ++thread) {
        bounds.given["blockIdx.x"] = {thread / threads, thread / threads};
        bounds.given["threadIdx.x"] = {thread % threads, thread % threads};
        const std::optional<int64_t> from = bounds.of(*start).single(), to = bounds.of(*end).single();
        if (!from || !to || bounds.of(*id).single() != thread || (from < to && from != covered))
          return false;
        covered = from < to ? to : covered;
      }
      if (covered != bounds.of(*total).single())
        return false;
    }
    return true;
  }

  /// Whether nothing but the loop's header tells the threads apart, and nothing beside the loop touches their elements.
  bool isAllThatThreadsDo() const {
    const auto isWrittenByLoop = [&](const MemoryAccess &load) {
      Forms forms(ast);
      return Effects::of(loop, forms).mayStoreTo(load.buffer, overlaps);
    };
    const bool isAlone = llvm::all_of(body.children(), [&](const Stmt *stmt) {
      const auto *declaration = dyn_cast<DeclStmt>(stmt);
      Forms forms(ast);
      const Effects effects = Effects::of(*stmt, forms);
      return stmt == &loop ||
             (declaration && effects.isPure() && llvm::none_of(effects.accesses, isWrittenByLoop) &&
              llvm::all_of(declaration->decls(), [&](const Decl *decl) {
                const auto *variable = dyn_cast<VarDecl>(decl);
                return !variable || (variable->getType()->isArithmeticType() && variable->hasInit() &&
                                     !variable->getInit()->HasSideEffects(ast, false) && bounds.isOnlyRead(*variable));
              }));
    });
    return isAlone && llvm::none_of(namesIn(loop.getBody()), [&](const DeclRefExpr *name) {
             return name->getDecl() != counter && !isInLoop(*name->getDecl()) &&
                    (dependsOn(*name, "threadIdx") || dependsOn(*name, "blockIdx"));
           });
  }

  bool isInLoop(const Decl &decl) const {
    return loop.getBody()->getSourceRange().fullyContains(decl.getSourceRange());
  }

  /// Whether each iteration changes only its own variables and elements, and runs to its end.
  bool areIterationsApart() const {
    Forms forms(ast);
    const std::optional<CountedLoop> counted = CountedLoop::read(loop, forms);
    bool leaves = false;
    forEachStmt(loop.getBody(), [&](const Stmt &part) { leaves |= isa<BreakStmt, ReturnStmt, GotoStmt>(part); });
    const Effects effects = Effects::of(*loop.getBody(), forms);
    return counted && !leaves && !effects.differsByThread && areIterationsIndependent(*counted, {}, overlaps, forms) &&
           llvm::all_of(effects.changed, [&](const VarDecl *variable) { return declares(*loop.getBody(), *variable); });
  }

  /// Removes the variables that only the dropped expressions used, so that the compiler does not warn of them.
  void removeUnused(llvm::ArrayRef<const Stmt *> dropped, llvm::ArrayRef<const Stmt *> copied) {
    llvm::DenseMap<const Decl *, int> uses;
    llvm::DenseSet<const Decl *> touched;
    const auto count = [&](const Stmt *root, int change) {
      for (const DeclRefExpr *name : namesIn(root)) {
        uses[name->getDecl()] += change;
        if (change < 0)
          touched.insert(name->getDecl());
      }
    };
    count(&body, 1);
    for (const auto [roots, change] : {std::pair{dropped, -1}, std::pair{copied, 1}})
      for (const Stmt *root : roots)
        count(root, change);
    for (const Stmt *stmt : llvm::reverse(cast<CompoundStmt>(body).body()))
      if (const auto *declaration = dyn_cast<DeclStmt>(stmt); declaration && declaration->isSingleDecl() &&
                                                              touched.contains(declaration->getSingleDecl()) &&
                                                              uses[declaration->getSingleDecl()] == 0) {
        editor.remove(declaration->getSourceRange());
        count(declaration, -1);
      }
  }

  const std::vector<Overlap> overlaps;
  const FunctionDecl &kernel;
  ASTContext &ast;
  const Stmt &body;
  const ForStmt &loop;
  Bounds bounds;
  Editor editor;
  const VarDecl *counter = nullptr;
  const Expr *start = nullptr, *end = nullptr, *id = nullptr, *total = nullptr;
};

} // namespace

std::optional<Proposal> strideOverGrid(const KernelView &view, const Finding &finding,
                                       const Surroundings &surroundings) {
  const FunctionDecl &kernel = *view.exploration.witnessOf(finding.sites.front()).entry->function;
  if (finding.cause != Cause::PerThreadChunk || finding.severity != Severity::Warning ||
      dependenceOnDisabledCode(kernel, surroundings) != Dependence::None)
    return std::nullopt;
  for (const Stmt *stmt : kernel.getBody()->children())
    if (const auto *loop = dyn_cast<ForStmt>(stmt)) {
      const std::optional<Fix> fix = ChunkLoop(kernel, *loop, overlapsOf(kernel, surroundings)).rewrite();
      return fix ? std::optional(Proposal{.fix = *fix, .isProved = true}) : std::nullopt;
    }
  return std::nullopt;
}

} // namespace warplint
