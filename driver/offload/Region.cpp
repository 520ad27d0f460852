#include "driver/offload/Region.h"

#include "checks/ast/Types.h"
#include "driver/offload/Closure.h"
#include "driver/offload/Constructs.h"
#include "driver/offload/LoopNest.h"

#include <clang/AST/DeclOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
using namespace clang;
using enum llvm::omp::Directive;
namespace {

bool holdsParallel(const Stmt *stmt) {
  if (const auto *directive = dyn_cast_or_null<OMPExecutableDirective>(stmt))
    return has(*directive, OMPD_parallel) || has(*directive, OMPD_loop) ||
           (!directive->isStandaloneDirective() && holdsParallel(directive->getRawStmt()));
  return stmt && llvm::any_of(stmt->children(), holdsParallel);
}

/// An array that is declared outside all parallel regions is the team's.
void shareArrays(DeclStmt &declarations) {
  for (Decl *decl : declarations.decls())
    if (auto *array = dyn_cast<VarDecl>(decl);
        array && array->getType()->isArrayType() && (!array->hasInit() || isa<CXXConstructExpr>(array->getInit())))
      array->addAttr(AnnotateAttr::CreateImplicit(array->getASTContext(), "warplint.shared", nullptr, 0));
}

/// On a GPU, Clang gives neighbouring iterations to neighbouring threads unless a clause says otherwise. Where teams
/// and threads both share a loop, a team's chunk has an iteration for each of its threads.
llvm::SmallVector<Sharers, 2> sharersOf(const OMPExecutableDirective &directive, bool overTeams, bool overThreads,
                                        const AstBuilder &build) {
  const auto follow = [&](Sharers sharers, bool isStatic, const Expr *chunk) {
    sharers.takesStretch = isStatic && !chunk;
    sharers.chunk = chunk && constantOf(*chunk, build.sema.Context) != 1 ? asWritten(chunk) : nullptr;
    return sharers;
  };
  Sharers teams{"team", "teams"}, threads{"thread", "threads"};
  const auto *distribution = directive.getSingleClause<OMPDistScheduleClause>();
  if (distribution)
    teams = follow(teams, /*isStatic=*/true, distribution->getChunkSize());
  if (const auto *schedule = directive.getSingleClause<OMPScheduleClause>())
    threads = follow(threads, schedule->getScheduleKind() == OMPC_SCHEDULE_static, schedule->getChunkSize());
  if (!overTeams || !overThreads)
    return {overTeams ? teams : threads};
  if (!distribution && !threads.chunk)
    return {{"threadOfLeague", "threadsOfLeague"}};
  if (teams.isCyclic())
    teams.chunk = distribution ? build.number(1) : build.call("threads");
  return {teams, threads};
}

class RegionLowering {
public:
  RegionLowering(OMPExecutableDirective &target, const AstBuilder &host)
      : target(target), host(host), closure(target, host) {}

  Stmt *run() {
    const SourceLocation end = endOf(target, host.sema.Context);
    Expr *lambda = closure.finish(*closure.device.block(lower(&target, /*isOutermost=*/true), end));
    const auto threadsIf = [&](bool areUsed) {
      return !areUsed ? host.number(1) : threads ? threads : host.call("threadsByDefault");
    };
    Expr *league = teams       ? teams
                   : !hasTeams ? host.number(1)
                   : !trips    ? host.call("anyTeams")
                               : host.call("teamsFor", {trips, threadsIf(isCombined)});
    std::vector<Stmt *> steps = lowerMaps(target, "__warplint_map", host);
    steps.push_back(host.call("launch", {league, threadsIf(hasParallel), lambda}, end));
    return host.block(steps);
  }

private:
  /// `isOutermost` says that nothing comes ahead of it in the region but constructs that share no loop among the teams.
  Stmt *lower(Stmt *stmt, bool isOutermost = false) {
    if (auto *directive = dyn_cast_or_null<OMPExecutableDirective>(stmt))
      return lowerDirective(*directive, closure.device.at(directive->getBeginLoc()), isOutermost);
    if (!stmt)
      return stmt;
    // Clang names a member that a clause lists by a variable of its own.
    if (auto *name = dyn_cast<DeclRefExpr>(stmt); name && isa<OMPCapturedExprDecl>(name->getDecl()))
      return asWritten(name);
    adoptDeclarations(*stmt, closure.device.scope);
    if (auto *declarations = dyn_cast<DeclStmt>(stmt); declarations && !isParallel)
      shareArrays(*declarations);
    bool isFirst = isOutermost && isa<CompoundStmt>(stmt);
    for (Stmt *&child : stmt->children())
      child = lower(child, std::exchange(isFirst, false));
    return stmt;
  }

  Stmt *lowerDirective(OMPExecutableDirective &directive, const AstBuilder &build, bool isOutermost) {
    if (directive.isStandaloneDirective())
      return has(directive, OMPD_barrier) ? static_cast<Stmt *>(build.call("__syncthreads")) : build.block({});
    if (auto *atomic = dyn_cast<OMPAtomicDirective>(&directive))
      return lower(lowerAtomic(*atomic, build));
    const bool isSingle = has(directive, OMPD_single);
    if (!isParallel || isShared || (!isSingle && !has(directive, OMPD_master) && !has(directive, OMPD_masked)))
      return lowerSharing(directive, build, isOutermost);
    std::vector<Stmt *> steps{
        build.branch(build.binary(build.call("thread"), BO_EQ, build.number(0)), lower(directive.getRawStmt()))};
    if (isSingle && !directive.hasClausesOfKind<OMPNowaitClause>())
      steps.push_back(build.call("__syncthreads"));
    return build.block(steps, endOf(directive, host.sema.Context));
  }

  void readSizes(const OMPExecutableDirective &directive) {
    const auto take = [&](Expr *&size, const Expr *given) {
      size = closure.isKnownAhead(*asWritten(given)) ? asWritten(given) : size;
    };
    if (const auto *clause = directive.getSingleClause<OMPNumTeamsClause>())
      take(teams, clause->getNumTeams().back());
    if (const auto *clause = directive.getSingleClause<OMPThreadLimitClause>())
      take(threads, clause->getThreadLimit().back());
    if (const auto *clause = directive.getSingleClause<OMPNumThreadsClause>())
      take(threads, clause->getNumThreads());
  }

  /// For the constructs that start teams or threads, or share a loop among them. Any other is just its statement.
  Stmt *lowerSharing(OMPExecutableDirective &directive, const AstBuilder &build, bool isOutermost) {
    // A `loop` that holds a parallel construct of its own goes to the teams alone.
    const bool isLoop = has(directive, OMPD_loop), startsThreads = has(directive, OMPD_parallel);
    const bool overTeams =
        has(directive, OMPD_distribute) || (isLoop && (has(directive, OMPD_teams) || (hasTeams && isOutermost)));
    const bool forks =
        !isParallel && (startsThreads || (isLoop && !(overTeams && holdsParallel(directive.getRawStmt()))));
    const bool overThreads =
        (has(directive, OMPD_for) || isLoop) && (forks || (isParallel && !isShared && !startsThreads));
    const bool joins = !overTeams && !has(directive, OMPD_target) &&
                       (forks || (overThreads && !directive.hasClausesOfKind<OMPNowaitClause>()));
    hasTeams |= has(directive, OMPD_teams);
    hasParallel |= forks;
    readSizes(directive);

    const llvm::SaveAndRestore parallel(isParallel, isParallel || forks);
    const llvm::SaveAndRestore shared(isShared, isShared || overThreads);
    Stmt *code = lower(directive.getRawStmt(), isOutermost && !overTeams);
    if (overTeams || overThreads) {
      std::optional<LoopNest> nest = LoopNest::read(cast<OMPLoopDirective>(directive), build);
      // The model then says that it cannot run this.
      if (!nest)
        return &directive;
      if (overTeams && isOutermost)
        std::tie(trips, isCombined) = std::pair(nest->trips(), overThreads);
      code = nest->deal(sharersOf(directive, overTeams, overThreads, build));
    }

    std::vector<Stmt *> steps;
    if (forks && joins)
      steps.push_back(build.call("__syncthreads"));
    steps.push_back(code);
    for (const OMPReductionClause *reduction : directive.getClausesOfKind<OMPReductionClause>())
      for (const Expr *item : reduction->varlist())
        if (Expr *sum = asWritten(item);
            (forks || overThreads) && !isa<ArraySectionExpr>(sum) && !sum->getType()->isArrayType())
          steps.push_back(build.binary(sum, BO_Assign, build.call("combined", sum)));
    if (joins)
      steps.push_back(build.call("__syncthreads"));
    return build.block(steps, code->getEndLoc());
  }

  OMPExecutableDirective &target;
  const AstBuilder host;
  Closure closure;
  /// What the launch is made of: the clauses' sizes, and the iterations that the teams share. Each may be null.
  Expr *teams = nullptr, *threads = nullptr, *trips = nullptr;
  bool hasTeams = false, hasParallel = false, isCombined = false;
  /// Whether the code at hand is in a parallel region, and in a loop that its threads share.
  bool isParallel = false, isShared = false;
};

} // namespace

Stmt *lowerRegion(OMPExecutableDirective &target, const AstBuilder &host) { return RegionLowering(target, host).run(); }

} // namespace warplint
