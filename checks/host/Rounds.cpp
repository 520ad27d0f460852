#include "checks/host/Rounds.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/CallTrace.h"
#include "checks/program/Offload.h"
#include "checks/target/Rates.h"

#include <llvm/ADT/StringSwitch.h>

namespace warplint {
using namespace clang;

/// The greatest bound that its function's callers give it. Unset unless all of them give a number.
static std::optional<int64_t> boundFromCallers(const Program::Loop &loop, const UnitIndex &index) {
  const auto *counting = dyn_cast<ForStmt>(loop.stmt);
  const Expr *bound = counting ? boundOf(*counting) : nullptr;
  const auto *site = llvm::find_if(index.hostCalls(), [&](const CallSite &own) { return own.loop == loop.stmt; });
  if (!bound || site == index.hostCalls().end() || index.callersOf(*site->caller).empty())
    return std::nullopt;
  int64_t greatest = 0;
  for (const CallTrace &way : CallTracer(index).trace(
           *site, [&](HostEvaluator &host) { return std::vector{HostValue::of(host.scalar(bound))}; })) {
    const std::optional<int64_t> number = way.terms.constantValue(way.values.front().scalars.at(0));
    if (!number || way.hasUnreadWays)
      return std::nullopt;
    greatest = std::max(greatest, *number);
  }
  return greatest;
}

std::vector<Program> programsOf(const HostView &view) {
  const llvm::ArrayRef<CallSite> calls = view.index.hostCalls().take_front(view.index.kernels().empty() ? 0 : SIZE_MAX);
  llvm::SetVector<const CallExpr *> launching;
  llvm::SmallVector<CallSite> pending;
  llvm::copy_if(calls, std::back_inserter(pending),
                [](const CallSite &site) { return isa<CUDAKernelCallExpr>(site.call) || kernelBehind(*site.call); });
  while (!pending.empty())
    if (const CallSite site = pending.pop_back_val(); launching.insert(site.call))
      llvm::append_range(pending, view.index.callersOf(*site.caller));

  llvm::SetVector<const FunctionDecl *> entries;
  const CallSite *previous = nullptr;
  for (const CallSite &site : calls)
    if (launching.contains(site.call)) {
      if (site.loop || (previous && previous->caller == site.caller && previous->arm == site.arm))
        entries.insert(site.caller);
      previous = &site;
    }
  std::vector<Program> programs;
  for (const FunctionDecl *entry : entries)
    for (Program::Loop &loop : programs.emplace_back(Program::of(*entry, view.index)).loops)
      if (loop.function == entry && !loop.rounds && loop.first < loop.end)
        loop.rounds = boundFromCallers(loop, view.index);
  return programs;
}

std::vector<const Program::Loop *> longLoopsOf(const Program &program) {
  std::vector<const Program::Loop *> loops;
  for (const Program::Loop &loop : program.loops)
    if (loop.function == program.entry && loop.rounds.value_or(kFewestRounds) >= kFewestRounds && loop.first < loop.end)
      loops.push_back(&loop);
  return loops;
}

bool mentions(const Stmt *code, const ValueDecl *variable) {
  bool found = false;
  forEachStmt(code, [&](const Stmt &part) {
    found |= isa<DeclRefExpr, MemberExpr>(part) && baseOf(cast<Expr>(part)) == variable;
  });
  return found;
}

double paceOf(const Workload &work, const Target &target) {
  const Rates &rates = target.rates;
  const double predicted = work.microseconds + rates.kernelOverhead;
  return std::max(work.recorded ? work.recorded->currentMicroseconds().value_or(predicted) : predicted,
                  rates.launchInterval);
}

void weighRound(const HostView &view, Finding &finding, llvm::ArrayRef<Workload> launches, double before,
                double after) {
  finding.speedup = before / after;
  finding.estimatedSaving = launches.front().repeats * (before - after);
  const bool isKnown = llvm::all_of(
      launches, [](const Workload &work) { return work.isSized || (work.recorded && work.recorded->microseconds); });
  finding.caveat = isKnown ? Caveat::None : Caveat::Unsure;
  if (!isKnown)
    finding.notes.push_back(
        {finding.place, "the size of the launches comes at run time; `warplint record` shows whether they are short"});
  if (launches.front().recorded)
    finding.savedMicroseconds = static_cast<double>(launches.front().recorded->count) * (before - after);
  if (!view.plansValidation)
    return;
  double round = 0;
  for (const Workload &work : launches) {
    const std::optional<double> time = work.recorded ? work.recorded->currentMicroseconds() : std::nullopt;
    if (!time) {
      finding.experiment = {.obstacle = work.recorded
                                            ? "host code is judged by a recorded run, and this one may be of other "
                                              "code or another GPU; record again"
                                            : "host code is judged by a recorded run; give one with --launches"};
      return;
    }
    round += *time + work.recorded->idleMicroseconds.value_or(0);
  }
  finding.experiment = {.change = "the recorded round, without the time in which the GPU waits",
                        .recordedTimes = {round, after}};
}

} // namespace warplint
