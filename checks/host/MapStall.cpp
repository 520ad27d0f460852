// `host-stall` for OpenMP: a `map` clause that copies an array in every round of a loop. Each clause reaches the AST
// as a call `__warplint_map(array, length, directions)`, or `__warplint_hold` for a data construct.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/host/HostChecks.h"
#include "checks/host/Rounds.h"
#include "checks/program/Offload.h"
#include "checks/target/Rates.h"

using namespace clang;

namespace warplint {
namespace {

constexpr unsigned kDeepest = 3;
enum Direction : uint8_t { To = 1, From = 2 };

bool calls(const CallExpr &call, StringRef name) {
  return call.getDirectCallee() && plainName(*call.getDirectCallee()) == name && call.getNumArgs() == 3;
}

bool isMapClause(const CallExpr &call) { return calls(call, "__warplint_map") || calls(call, "__warplint_hold"); }

bool leadsTo(const FunctionDecl &outer, const FunctionDecl &inner, const UnitIndex &index, unsigned depth = 0) {
  return depth < kDeepest && llvm::any_of(
                                 index.callersOf(inner),
                                 [&](const CallSite &site) {
                                   return site.caller == &outer || leadsTo(outer, *site.caller, index, depth + 1);
                                 });
}

/// Whether a data construct outside the round may keep the array on the device. Across a call its name is not followed.
bool mayBePresent(const CallExpr &map, bool isInCallee, llvm::ArrayRef<const HostStep *> maps,
                  const FunctionDecl &function, const HostView &view) {
  return llvm::any_of(view.index.hostCalls(), [&](const CallSite &site) {
    if (!calls(*site.call, "__warplint_hold") ||
        llvm::any_of(maps, [&](const HostStep *own) { return own->call == site.call; }))
      return false;
    return baseOf(*site.call->getArg(0)) == baseOf(*map.getArg(0)) || (isInCallee && site.caller == &function) ||
           leadsTo(*site.caller, function, view.index);
  });
}

/// Whether the host looks at the array in each round, or the round maps another piece of it.
bool isUsedOnHost(const Stmt *stmt, const ValueDecl *array) {
  const auto *call = dyn_cast_or_null<CallExpr>(stmt);
  if (!stmt || (call && (kernelBehind(*call) || isMapClause(*call))))
    return false;
  return (isa<DeclRefExpr, MemberExpr>(stmt) && baseOf(*cast<Expr>(stmt)) == array) ||
         llvm::any_of(stmt->children(), [&](const Stmt *child) { return isUsedOnHost(child, array); });
}

std::optional<HostDiagnosis> judge(const Program &program, const Program::Loop &loop, const HostView &view) {
  std::vector<const HostStep *> launches, maps;
  for (const HostStep &step : program.stepsOf(loop))
    if (!Program::isGuarded(step, loop) &&
        llvm::is_contained({HostStep::Kind::Launch, HostStep::Kind::Map, HostStep::Kind::Hold}, step.kind))
      (step.kind == HostStep::Kind::Launch ? launches : maps).push_back(&step);
  std::vector<const CallExpr *> copied;
  llvm::SmallPtrSet<const ValueDecl *, 4> arrays;
  for (const HostStep *map : maps)
    if (const ValueDecl *array = baseOf(*map->call->getArg(0));
        array && program.terms.constantValue(map->arguments[2]) > 0 &&
        !mayBePresent(*map->call, map->caller != loop.function, maps, *loop.function, view) &&
        !isUsedOnHost(loop.stmt, array) && arrays.insert(array).second)
      copied.push_back(map->call);
  if (copied.empty() || launches.empty())
    return std::nullopt;

  double busy = 0, touched = 0, lost = 0;
  for (const HostStep *launch : launches) {
    const std::optional<Workload> work = view.workloadOf(*launch->call);
    if (!work)
      return std::nullopt;
    busy += paceOf(*work, view.target);
    touched = std::max(touched, work->dramBytes);
  }
  const Rates &rates = view.target.rates;
  for (const CallExpr *map : copied) {
    // An array of unknown length has its share of what the kernels touch.
    const QualType element(map->getArg(0)->getType()->getPointeeOrArrayElementType(), 0);
    const std::optional<int64_t> length = constantOf(*map->getArg(1), view.ast);
    const double bytes = length ? static_cast<double>(*length) * static_cast<double>(sizeOf(element, view.ast))
                                : touched / static_cast<double>(maps.size());
    const int64_t directions = constantOf(*map->getArg(2), view.ast).value_or(0);
    for (const auto [direction, latency] : {std::pair{To, rates.copyIn}, {From, rates.copyBack}})
      lost += (directions & direction) != 0 ? latency + bytes / rates.hostBytes : 0;
  }

  HostDiagnosis finding = view.findingAt(*copied.front());
  finding.speedup = (busy + lost) / busy;
  finding.cause = Cause::Map;
  const auto names = llvm::map_range(copied, [&](const CallExpr *map) { return spell(*map->getArg(0), view.ast); });
  finding.message = llvm::formatv(
      "`map` copies `{0}` between the host and the device in every round of a loop whose regions take about {1} µs",
      llvm::join(names, "`, `"), formatCount(busy));
  finding.help = "map the arrays once, with `target data` around the loop";
  for (const CallExpr *map : copied)
    if (const Place place = view.findingAt(*map).place; place.line != finding.place.line)
      finding.also.push_back(place);
  return finding;
}

} // namespace

std::vector<HostDiagnosis> findMapsInLoops(const HostView &view, const Program &program) {
  std::vector<HostDiagnosis> findings;
  for (const Program::Loop *loop : longLoopsOf(program))
    if (std::optional<HostDiagnosis> finding = judge(program, *loop, view))
      findings.push_back(std::move(*finding));
  return findings;
}

} // namespace warplint
