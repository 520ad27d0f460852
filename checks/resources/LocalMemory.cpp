#include "checks/ast/Types.h"
#include "checks/resources/ResourceChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

/// By nvcc 13.0's output: an array of the first size gets a stack frame if it is indexed in a loop, and one of the
/// second, which is also about all that registers can hold, in any case. Below that the compiler uses selects.
constexpr int64_t kSpilledInALoop = 64, kAlwaysSpilled = 256;

/// A subscript of a thread's own array that the compiler cannot resolve.
struct LocalIndexObservation {
  const VarDecl *variable = nullptr;
  double executions = 0;
  bool differsByLane = false;
};

bool mentions(const Stmt *stmt, const ValueDecl *variable) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(stmt);
  return name ? name->getDecl() == variable
              : stmt && llvm::any_of(stmt->children(), [&](const Stmt *child) { return mentions(child, variable); });
}

/// The variable of `i < bound`. A loop with any other condition may have a constant limit too.
const ValueDecl *counterOf(const Stmt &loop) {
  const auto *counting = dyn_cast<ForStmt>(&loop);
  const auto *test =
      counting && counting->getCond() ? dyn_cast<BinaryOperator>(counting->getCond()->IgnoreParenImpCasts()) : nullptr;
  const auto *name =
      test && test->isComparisonOp() ? dyn_cast<DeclRefExpr>(test->getLHS()->IgnoreParenImpCasts()) : nullptr;
  return name ? name->getDecl() : nullptr;
}

std::map<SiteId, LocalIndexObservation> subscriptsOf(const KernelView &view, const Observations &run) {
  std::map<SiteId, LocalIndexObservation> sites;
  for (const Trace &trace : run.traces)
    for (const Event &event : trace.events) {
      if (event.kind != Event::Kind::Subscript)
        continue;
      const Subscript &index = trace.subscripts[event.detail];
      const auto *variable = static_cast<const VarDecl *>(index.array);
      const auto countsToRunTimeBound = [&](SiteId guard) {
        const ValueDecl *counter = counterOf(*view.site(guard).stmt);
        return counter && mentions(cast<ArraySubscriptExpr>(view.site(event.site).stmt)->getIdx(), counter);
      };
      if (!variable || !index.from.isUnderstood() || variable->getType().isConstant(view.ast()) ||
          (index.from.isConstant() && llvm::none_of(index.openGuards, countsToRunTimeBound)))
        continue;
      LocalIndexObservation &seen = sites[event.site];
      seen = {variable, seen.executions + event.weight, seen.differsByLane || index.differsByLane};
    }
  return sites;
}

Finding findingFor(const KernelView &view, const VarDecl &array,
                   llvm::ArrayRef<Evidence<LocalIndexObservation>> subscripts) {
  const Observations &run = subscripts.front().run();
  const int64_t bytes = sizeOf(array.getType(), view.ast());
  const double words = static_cast<double>(bytes) / 4,
               warps = std::ceil(static_cast<double>(run.scenario.threads()) / view.target.warpSize);
  Finding finding = view.findingAt(subscripts.front().site, run);
  double executions = 0, lines = 0;
  bool isInALoop = false;
  for (const Evidence<LocalIndexObservation> &subscript : subscripts) {
    if (&subscript != &subscripts.front())
      view.addSite(finding, subscript.site);
    const double count = &subscript.run() == &run ? subscript.seen().executions : 0;
    executions += count;
    lines += count * (subscript.seen().differsByLane ? std::min<double>(words, view.target.warpSize) : 1);
    isInALoop |= count > 2 * warps;
  }
  const bool isSpilled = bytes >= (isInALoop ? kSpilledInALoop : kAlwaysSpilled);
  Demand before = run.idealDemand();
  // Measured: each thread's copy is written through to DRAM.
  const double sectors = warps * static_cast<double>(bytes * view.target.warpSize) / view.target.sectorBytes;
  before += isSpilled ? Demand{.l1 = lines, .dram = sectors * kCyclesPerDramSector}
                      : Demand{.issue = 2 * words * executions * kCyclesPerInstruction};
  finding.speedup = before.cycles() / run.idealDemand().cycles();
  finding.severity = isSpilled && bytes <= kAlwaysSpilled && *finding.speedup >= view.thresholds.speedup
                         ? Severity::Warning
                         : Severity::Note;
  finding.cause = isSpilled ? Cause::Stack : Cause::Selects;
  finding.message = llvm::formatv("this subscript is not known at compile time, so the {0} bytes of `{1}` {2}", bytes,
                                  plainName(array),
                                  isSpilled ? "live in local memory, not in registers"
                                            : "are searched register by register, or go to local memory");
  finding.help = "index it only with constants and the counters of loops of constant length, selecting the wanted "
                 "element on the way; or keep it in shared memory";
  return finding;
}

} // namespace

std::vector<Finding> checkLocalMemory(const KernelView &view) {
  llvm::MapVector<const VarDecl *, std::vector<Evidence<LocalIndexObservation>>> arrays;
  for (const Evidence<LocalIndexObservation> &subscript :
       view.evidence([&](const Observations &run) { return subscriptsOf(view, run); }, arraySubscriptExpr()))
    arrays[subscript.seen().variable].push_back(subscript);
  std::vector<Finding> findings;
  for (const auto &[array, subscripts] : arrays)
    if (sizeOf(array->getType(), view.ast()) > static_cast<int64_t>(sizeof(double)))
      findings.push_back(findingFor(view, *array, subscripts));
  return findings;
}

} // namespace warplint
