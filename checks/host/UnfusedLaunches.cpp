#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/host/HostChecks.h"
#include "checks/host/Steps.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

using Kind = HostStep::Kind;

/// Whether the expression, or a variable of the loop's body in it, moves on with the loop's counter.
bool followsCounter(const Stmt *code, const ForStmt &loop, const ValueDecl *counter) {
  bool follows = false;
  forEachStmt(code, [&](const Stmt &part) {
    const auto *name = dyn_cast<DeclRefExpr>(&part);
    const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    follows |=
        variable && (variable == counter ||
                     (loop.getBody()->getSourceRange().fullyContains(variable->getSourceRange()) &&
                      !mentions(variable->getInit(), variable) && followsCounter(variable->getInit(), loop, counter)));
  });
  return follows;
}

/// Whether each launch writes a row of its own, and reads nothing that another writes.
bool areRowsIndependent(const CallExpr &launch, const Workload &work, const ForStmt &loop, const ASTContext &ast) {
  const auto *step = dyn_cast_or_null<UnaryOperator>(loop.getInc());
  const auto *stride = dyn_cast_or_null<CompoundAssignOperator>(loop.getInc());
  const ValueDecl *counter = step ? baseOf(*step) : stride ? baseOf(*stride->getLHS()) : nullptr;
  bool writes = false;
  for (const auto &[index, buffer] : work.buffers) {
    if (!buffer.isWritten)
      continue;
    const Expr &row = *launch.getArg(index);
    const auto isAnotherRow = [&](const Expr *other) {
      return other->getType()->isPointerType() && baseOf(*other) == baseOf(row) &&
             compactText(other->getSourceRange(), ast) != compactText(row.getSourceRange(), ast);
    };
    const auto follows = [&](unsigned argument) { return followsCounter(launch.getArg(argument), loop, counter); };
    // The kernel may be told its row, and then must read no other of this buffer.
    const bool isToldItsRow = buffer.offsets == buffer.writtenOffsets && llvm::any_of(buffer.movers, follows);
    if (!counter || !(follows(index) || isToldItsRow) || llvm::any_of(launch.arguments(), isAnotherRow))
      return false;
    writes = true;
  }
  return writes;
}

std::optional<Finding> launchForEachRow(const HostView &view, const ForStmt &loop) {
  const std::vector<HostStep> steps = stepsOf(loop, view.ast);
  const auto isOther = [](const HostStep &step) { return !step.isGuarded && step.kind != Kind::Wait; };
  const auto step = llvm::find_if(steps, isOther);
  if (llvm::count_if(steps, isOther) != 1 || step->kind != Kind::Launch || step->isNested ||
      !loop.getSourceRange().fullyContains(step->call->getSourceRange()) ||
      llvm::none_of(step->call->arguments(), [](const Expr *argument) { return argument->getType()->isPointerType(); }))
    return std::nullopt;
  // Launches on streams of their own already run side by side.
  if (const CallExpr *config = cast<CUDAKernelCallExpr>(step->call)->getConfig();
      config && config->getNumArgs() > 3 &&
      isa<ArraySubscriptExpr, CXXOperatorCallExpr>(config->getArg(3)->IgnoreParenImpCasts()))
    return std::nullopt;
  const std::optional<Workload> work = view.workloadOf(*step->call);
  if (!work || static_cast<double>(work->grid[0] * work->grid[1] * work->grid[2]) > view.target.gpu.processors ||
      !areRowsIndependent(*step->call, *work, loop, view.ast))
    return std::nullopt;
  const double pace = paceOf(*work, view.target);
  const auto rounds =
      static_cast<double>(work->recorded ? work->recorded->count : roundsOf(loop, view.ast).value_or(kFewestRounds));
  Finding finding = view.findingAt(*step->call);
  weighRound(view, finding, *work, pace, work->busyMicroseconds + pace / rounds);
  finding.cause = Cause::LaunchPerRow;
  finding.message = llvm::formatv(
      "each round launches {0} blocks for a row of its own, so starting the kernel costs more than its work",
      work->grid[0] * work->grid[1] * work->grid[2]);
  finding.help = "make the loop's counter an axis of the grid, and launch once";
  return finding;
}

/// How a function uses its variables.
class PointerUses {
public:
  explicit PointerUses(const FunctionDecl &function) {
    forEachStmt(function.getBody(), [&](const Stmt &stmt) {
      if (const auto *name = dyn_cast<DeclRefExpr>(&stmt))
        ++uses[name->getDecl()].all;
      else if (const auto *call = dyn_cast<CallExpr>(&stmt); call && call->getDirectCallee() && call->getNumArgs() > 0)
        noteCall(plainName(*call->getDirectCallee()), *call->getArg(0)->IgnoreParenCasts());
    });
  }

  /// Whether a local pointer is only allocated, freed and given to the two launches.
  bool isTemporary(const VarDecl &pointer, const CallExpr &first, const CallExpr &second) const {
    const auto isGiven = [&](const Expr *argument) { return baseOf(*argument) == &pointer; };
    const size_t launches = llvm::count_if(first.arguments(), isGiven) + llvm::count_if(second.arguments(), isGiven);
    const Counts counts = uses.lookup(&pointer);
    return pointer.isLocalVarDecl() && counts.allocations > 0 &&
           counts.all == counts.allocations + counts.frees + launches;
  }

private:
  struct Counts {
    size_t all = 0, allocations = 0, frees = 0;
  };

  void noteCall(StringRef callee, const Expr &argument) {
    const auto *address = dyn_cast<UnaryOperator>(&argument);
    const auto *name = dyn_cast<DeclRefExpr>(address ? address->getSubExpr()->IgnoreParenCasts() : &argument);
    if (name && callee.contains(address ? "Malloc" : "Free"))
      ++(address ? uses[name->getDecl()].allocations : uses[name->getDecl()].frees);
  }

  llvm::DenseMap<const ValueDecl *, Counts> uses;
};

std::optional<Finding> joinedByTemporary(const HostView &view, const PointerUses &uses, const CallExpr &first,
                                         const CallExpr &second) {
  for (const auto [from, argument] : llvm::enumerate(first.arguments())) {
    const auto *pointer = dyn_cast_or_null<VarDecl>(argument->getType()->isPointerType() ? baseOf(*argument) : nullptr);
    const auto taken = llvm::find_if(second.arguments(), [&](const Expr *other) { return baseOf(*other) == pointer; });
    if (!pointer || taken == second.arg_end() || !uses.isTemporary(*pointer, first, second))
      continue;
    std::optional<Workload> writer = view.workloadOf(first), reader = view.workloadOf(second);
    if (!writer || !reader || !writer->isElementWise || !reader->isElementWise || writer->grid != reader->grid ||
        writer->block != reader->block)
      return std::nullopt;
    const Workload::Buffer &written = writer->buffers[from], &read = reader->buffers[taken - second.arg_begin()];
    if (!written.isWritten || !read.isRead || written.offsets != read.offsets)
      continue;
    // Each kernel keeps the part of its time that its other buffers take.
    const auto timeWithout = [&](const Workload &work) {
      const auto passes = llvm::map_range(work.buffers, [](const auto &buffer) {
        return static_cast<double>(buffer.second.offsets.size()) *
               (buffer.second.isRead && buffer.second.isWritten ? 2 : 1);
      });
      return paceOf(work, view.target) * (1 - static_cast<double>(read.offsets.size()) / llvm::sum_of(passes));
    };
    const double writing = paceOf(*writer, view.target), reading = paceOf(*reader, view.target);
    Finding finding = view.findingAt(second);
    weighRound(view, finding, {*reader, *writer}, writing + reading,
               std::max({timeWithout(*writer) + timeWithout(*reader), writing, reading}));
    if (finding.experiment && !finding.experiment->recordedTimes.empty())
      finding.experiment = {.change = "the longer of the two recorded kernels alone",
                            .isUpperBound = true,
                            .recordedTimes = {writing + reading, std::max(writing, reading)}};
    finding.cause = Cause::Temporary;
    finding.message = llvm::formatv("each thread reads the element of `{0}` that the same thread of the launch before "
                                    "wrote, and nothing else reads it",
                                    plainName(*pointer));
    finding.notes.insert(finding.notes.begin(), {view.findingAt(first).place, "it is written here"});
    finding.help = "do both steps in one kernel, and keep the value in a register";
    return finding;
  }
  return std::nullopt;
}

} // namespace

std::vector<Finding> checkUnfusedLaunches(const HostView &view) {
  std::vector<Finding> findings;
  const auto add = [&](std::optional<Finding> finding) {
    if (finding && finding->speedup >= kLeastNotedSpeedup)
      findings.push_back(std::move(*finding));
  };
  for (const Stmt *loop : longLoopsOf(view))
    if (const auto *counting = dyn_cast<ForStmt>(loop))
      add(launchForEachRow(view, *counting));
  std::map<const FunctionDecl *, PointerUses> uses;
  const CallSite *previous = nullptr;
  for (const CallSite &site : view.index.hostCalls())
    if (isa<CUDAKernelCallExpr>(site.call)) {
      if (previous && previous->caller == site.caller && previous->loop == site.loop)
        add(joinedByTemporary(view, uses.try_emplace(site.caller, *site.caller).first->second, *previous->call,
                              *site.call));
      previous = &site;
    }
  return findings;
}

} // namespace warplint
