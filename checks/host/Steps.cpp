#include "checks/host/Steps.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/target/Rates.h"

#include <llvm/ADT/StringSwitch.h>

namespace warplint {
using namespace clang;
namespace {

using Kind = HostStep::Kind;

/// Unset for a call that is nothing to the GPU.
std::optional<Kind> kindOf(const FunctionDecl &callee, const ASTContext &ast) {
  StringRef name = plainName(callee);
  const std::string lower = name.lower();
  if (name == "now" || llvm::any_of(std::array{"time", "clock", "nvtx"},
                                    [&](StringRef word) { return StringRef(lower).contains(word); }))
    return Kind::Timer;
  if (name.consume_front("cuda") || name.consume_front("hip"))
    return llvm::StringSwitch<std::optional<Kind>>(name)
        .Cases({"DeviceSynchronize", "StreamSynchronize", "ThreadSynchronize", "EventSynchronize"}, Kind::Wait)
        .Cases({"Memcpy", "MemcpyFromSymbol", "MemcpyToSymbol"}, Kind::BlockingCopy)
        .Cases({"MemcpyAsync", "MemcpyFromSymbolAsync", "MemcpyToSymbolAsync"}, Kind::AsyncCopy)
        .Cases({"Memset", "MemsetAsync"}, Kind::Fill)
        .Cases({"Malloc", "MallocPitch", "MallocManaged"}, Kind::Allocate)
        .Case("Free", Kind::Free)
        .Cases({"GetLastError", "PeekAtLastError", "GetErrorString", "GetErrorName", "MallocAsync", "FreeAsync",
                "EventRecord"},
               std::nullopt)
        .Default(Kind::Unknown);
  const bool isPlain = callee.isInStdNamespace() || callee.getBuiltinID() != 0 || callee.isOverloadedOperator() ||
                       isa<CXXMethodDecl>(callee) || name.ends_with("printf") || name == "min" || name == "max";
  return isPlain && !isUserCode(callee.getLocation(), ast) ? std::nullopt : std::optional(Kind::Unknown);
}

void collect(const Stmt *stmt, const ASTContext &ast, HostStep around, unsigned depth, std::vector<HostStep> &steps) {
  constexpr unsigned kDeepest = 3;
  if (!stmt || isa<LambdaExpr>(stmt))
    return;
  if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(stmt)) {
    steps.push_back({Kind::Launch, launch, around.isGuarded, around.isNested});
    return;
  }
  const auto *branch = dyn_cast<IfStmt>(stmt);
  const auto *choice = dyn_cast<ConditionalOperator>(stmt);
  for (const Stmt *child : stmt->children()) {
    HostStep inner = around;
    inner.isGuarded |= (branch && (child == branch->getThen() || child == branch->getElse())) ||
                       (choice && child != choice->getCond()) || isa<SwitchStmt>(stmt);
    inner.isNested |= repeats(*stmt);
    collect(child, ast, inner, depth, steps);
  }
  const auto *call = dyn_cast<CallExpr>(stmt);
  if (!call)
    return;
  const FunctionDecl *callee = call->getDirectCallee();
  const std::optional<Kind> kind = callee ? kindOf(*callee, ast) : Kind::Unknown;
  if (kind == Kind::Unknown && callee && callee->hasBody() && isUserCode(callee->getLocation(), ast) &&
      depth < kDeepest)
    collect(callee->getBody(), ast, around, depth + 1, steps);
  else if (kind)
    steps.push_back({*kind, call, around.isGuarded, around.isNested});
}

bool isShort(const Stmt &loop, const ASTContext &ast) {
  const auto *counting = dyn_cast<ForStmt>(&loop);
  // A counter that doubles or halves makes a few dozen trips at most.
  const auto *step = counting ? dyn_cast_or_null<CompoundAssignOperator>(counting->getInc()) : nullptr;
  return (step && step->getOpcode() != BO_AddAssign && step->getOpcode() != BO_SubAssign) ||
         (counting && roundsOf(*counting, ast).value_or(kFewestRounds) < kFewestRounds);
}

} // namespace

std::vector<HostStep> stepsOf(const Stmt &code, const ASTContext &ast) {
  std::vector<HostStep> steps;
  for (const Stmt *child : code.children())
    collect(child, ast, {}, 0, steps);
  return steps;
}

std::vector<const Stmt *> longLoopsOf(const HostView &view) {
  llvm::SetVector<const Stmt *> loops;
  for (const CallSite &site : view.index.hostCalls().take_front(view.index.kernels().empty() ? 0 : SIZE_MAX))
    if (site.loop && !loops.contains(site.loop) && !isShort(*site.loop, view.ast))
      loops.insert(site.loop);
  return {loops.begin(), loops.end()};
}

bool mentions(const Stmt *code, const ValueDecl *variable) {
  bool found = false;
  forEachStmt(code, [&](const Stmt &part) {
    found |= isa<DeclRefExpr, MemberExpr>(part) && baseOf(cast<Expr>(part)) == variable;
  });
  return found;
}

double paceOf(const Workload &work, const Target &target) {
  const Rates rates = ratesOf(target);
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
