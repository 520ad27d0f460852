#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/host/HostChecks.h"
#include "checks/host/Rounds.h"
#include "checks/target/Rates.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

using Kind = HostStep::Kind;

struct Stall {
  const HostStep *step;
  Cause cause;
  double microseconds;
  llvm::StringRef message, cure;
};

class Round {
public:
  Round(const HostView &view, const Program &program, const Program::Loop &round)
      : view(view), program(program), round(round) {}

  std::optional<HostDiagnosis> judge() const {
    // Work of unknown length may hide any stall.
    if (!has(Kind::Launch) || has(Kind::Unknown) || has(Kind::Map) || llvm::any_of(steps, [&](const HostStep &step) {
          return !isGuarded(step) && (program.isNested(step, round) || (isCopy(step) && !isSmall(step)));
        }))
      return std::nullopt;
    std::vector<Stall> stalls;
    for (const HostStep &step : steps)
      if (const std::optional<Stall> stall = isGuarded(step) ? std::nullopt : stallOf(step))
        stalls.push_back(*stall);
    if (stalls.empty())
      return std::nullopt;
    std::vector<Workload> launches;
    double busy = 0, lost = 0;
    for (const HostStep &step : steps) {
      if (step.kind != Kind::Launch)
        continue;
      // What a library does round its launch is not known.
      if (!isa<CUDAKernelCallExpr>(step.call))
        return std::nullopt;
      const std::optional<Workload> work = view.workloadOf(*step.call);
      if (!work)
        return std::nullopt;
      launches.push_back(*work);
      busy += paceOf(*work, view.target);
    }
    std::iter_swap(stalls.begin(), llvm::max_element(stalls, [](const Stall &a, const Stall &b) {
                     return a.microseconds < b.microseconds;
                   }));
    HostDiagnosis finding = view.findingAt(*stalls.front().step->call);
    for (const Stall &stall : stalls) {
      lost += stall.microseconds;
      finding.steps.push_back(stall.step);
      if (&stall != stalls.data())
        finding.also.push_back(view.findingAt(*stall.step->call).place);
    }
    weighRound(view, finding, launches, busy + lost, busy);
    std::tie(finding.program, finding.loop) = std::pair(&program, &round);
    finding.cause = stalls.front().cause;
    finding.message = llvm::formatv("{0} in every round of a loop whose launches take about {1} µs",
                                    stalls.front().message, formatCount(busy));
    finding.help = stalls.front().cure;
    return finding.speedup < kLeastNotedSpeedup ? std::nullopt : std::optional(finding);
  }

private:
  bool isGuarded(const HostStep &step) const { return Program::isGuarded(step, round); }
  static bool isCopy(const HostStep &step) { return step.kind == Kind::BlockingCopy || step.kind == Kind::AsyncCopy; }

  bool has(Kind kind) const {
    return llvm::any_of(
        steps, [&](const HostStep &step) { return step.kind == kind && (!isGuarded(step) || kind == Kind::Timer); });
  }

  bool isSmall(const HostStep &copy) const {
    constexpr int64_t kSmallBytes = 4096;
    return copy.arguments.size() > 2 &&
           program.terms.constantValue(copy.arguments[2]).value_or(INT64_MAX) <= kSmallBytes;
  }

  bool steersLoop(const ValueDecl *variable) const {
    bool steers = false;
    forEachStmt(&loop, [&](const Stmt &part) {
      const auto *branch = dyn_cast<IfStmt>(&part);
      steers |= branch && !mentions(branch->getThen(), variable) && alwaysJumps(branch->getThen()) &&
                mentions(branch->getCond(), variable);
    });
    return steers || llvm::any_of(loop.children(), [&](const Stmt *part) {
             return isa_and_nonnull<Expr>(part) && mentions(part, variable);
           });
  }

  std::optional<Stall> stallOfCopy(const HostStep &copy) const {
    const CallExpr &call = *copy.call;
    // The values of `cudaMemcpyKind`.
    constexpr int64_t kToDevice = 1, kToHost = 2;
    const auto kind =
        llvm::find_if(call.arguments(), [](const Expr *argument) { return argument->getType()->isEnumeralType(); });
    const std::optional<int64_t> direction =
        kind == call.arg_end() ? std::nullopt : program.terms.constantValue(copy.arguments[kind - call.arg_begin()]);
    if (direction == kToDevice)
      return Stall{&copy, Cause::SmallCopy, rates.copyIn, "the host makes a small blocking copy to the device",
                   "pass the value as a kernel argument, or set it with an asynchronous call or in a kernel"};
    if (direction != kToHost)
      return std::nullopt;
    return Stall{&copy, Cause::SmallCopy, rates.copyBack, "the host waits for a small copy from the device",
                 steersLoop(baseOf(*call.getArg(0)))
                     ? "test for the end only once in several rounds"
                     : "leave the value on the device, and let the next kernel read it there"};
  }

  std::optional<Stall> stallOf(const HostStep &step) const {
    if (!isUserCode(view.ast.getSourceManager().getExpansionLoc(step.call->getBeginLoc()), view.ast))
      return std::nullopt;
    // The rate is that of the pair.
    if ((step.kind == Kind::Allocate || step.kind == Kind::Free) && has(Kind::Allocate) && has(Kind::Free) &&
        !plainName(*step.call->getDirectCallee()).ends_with("Async"))
      return Stall{&step, Cause::Allocation, step.kind == Kind::Allocate ? rates.allocation : 0,
                   "device memory is allocated and freed",
                   "allocate it once ahead of the loop, or take it from a pool with the stream-ordered allocator"};
    if (has(Kind::Timer))
      return std::nullopt;
    if (step.kind == Kind::BlockingCopy)
      return stallOfCopy(step);
    // An asynchronous copy that is waited for at once is a blocking one.
    if (const HostStep *before = &step - 1;
        step.kind == Kind::Wait && &step != steps.data() && before->kind == Kind::AsyncCopy && !isGuarded(*before)) {
      std::optional<Stall> stall = stallOfCopy(*before);
      if (stall)
        stall->step = &step;
      return stall;
    }
    if (step.kind != Kind::Wait || has(Kind::AsyncCopy) || mayReachDeviceMemory(loop, view.ast) || usesOtherStreams())
      return std::nullopt;
    return Stall{&step, Cause::Synchronisation, rates.synchronisation, "the host waits for the device",
                 "wait once, after the loop: the launches of one stream run in order anyway"};
  }

  /// A wait may be what orders them.
  bool usesOtherStreams() const {
    constexpr size_t kStream = 3;
    const HostStep *first = nullptr;
    return llvm::any_of(steps, [&](const HostStep &step) {
      if (!step.stream())
        return false;
      first = first ? first : &step;
      // Which stream an array gives may change from round to round.
      return !program.areEqual(*first->stream(), *step.stream()) ||
             isa<ArraySubscriptExpr, CXXOperatorCallExpr>(
                 cast<CUDAKernelCallExpr>(step.call)->getConfig()->getArg(kStream)->IgnoreParenImpCasts());
    });
  }

  const HostView &view;
  const Program &program;
  const Program::Loop &round;
  const Stmt &loop = *round.stmt;
  const Rates &rates = view.target.rates;
  const llvm::ArrayRef<HostStep> steps = program.stepsOf(round);
};

} // namespace

std::vector<HostDiagnosis> checkHostStall(const HostView &view) {
  std::vector<HostDiagnosis> findings;
  for (const Program &program : view.programs) {
    llvm::append_range(findings, findMapsInLoops(view, program));
    for (const Program::Loop *loop : longLoopsOf(program))
      if (std::optional<HostDiagnosis> finding = Round(view, program, *loop).judge())
        findings.push_back(std::move(*finding));
  }
  return findings;
}

} // namespace warplint
