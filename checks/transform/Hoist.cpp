// Waits and allocations leave a loop. The launches of one stream run in order with no wait, so all that must be shown
// is that nothing else in the loop can tell how far the GPU has come.
#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/HostSteps.h"

namespace warplint::steps {
namespace {

using namespace clang;
using Step = Program::Step;
using Kind = Step::Kind;

StringRef nameOf(const Step &step) {
  return step.call->getDirectCallee() ? plainName(*step.call->getDirectCallee()) : "";
}

class Hoisting {
public:
  Hoisting(HostDraft &draft, const Program::Loop &round) : draft(draft), round(round) {}

  void moveAllocation(const Step &allocation, bool keepsWait) {
    const auto *address = dyn_cast<UnaryOperator>(allocation.call->getArg(0)->IgnoreParenCasts());
    const VarDecl *pointer = address ? variableNamedBy(*address->getSubExpr()->IgnoreParens()) : nullptr;
    require(nameOf(allocation) == "cudaMalloc" && pointer && pointer->hasLocalStorage() &&
                !pointer->getType()->isReferenceType(),
            Refusal::OtherForm);
    const Stmt &maker = statementOf(allocation, pointer);
    const Step &release = releaseOf(*pointer, allocation);
    require(program.isInvariant(allocation.arguments[1], round), Refusal::ChangesInLoop);
    // The pointer must be this buffer's wherever the loop reads it, and nobody's once it is released.
    for (const Stmt *change : draft.forms.mutationsOf(draft.function).changesOf(*pointer))
      require(change == address || (change && !holds(&loop, *change)), Refusal::ChangesInLoop);
    for (const Stmt *earlier : llvm::make_range(body.begin(), llvm::find(body, &maker)))
      require(usesIn(earlier, *pointer) == 0, Refusal::ChangesInLoop);
    if (declares(loop, *pointer))
      moveDeclaration(*pointer);
    move(maker, before);
    const Stmt &releaser = statementOf(release, pointer);
    // What leaves a round early takes the buffer along.
    for (const Stmt *between : llvm::make_range(llvm::find(body, &maker), llvm::find(body, &releaser)))
      require(!jumpsOutOf(*between).breaks && !jumpsOutOf(*between).continues, Refusal::LeavesLoop);
    if (keepsWait) {
      llvm::append_range(after, linesOf(releaser));
      draft.text.editor.replace(release.call->getSourceRange(), "cudaDeviceSynchronize()");
    } else {
      move(releaser, after);
    }
    draft.assume(Assumption::LoopRuns);
  }

  /// The last one goes behind the loop.
  void moveWaits(HostSteps waits) {
    for (const Step *wait : waits) {
      require(nameOf(*wait) == "cudaDeviceSynchronize" ||
                  (nameOf(*wait) == "cudaStreamSynchronize" && isOnStream(wait->arguments[0])),
              Refusal::NeedsWait);
      // One ahead of the first launch may be for work that was started earlier.
      require(firstLaunch() < wait, Refusal::NeedsWait);
      Lines dropped;
      move(statementOf(*wait), wait == waits.back() ? after : dropped);
    }
  }

  void requireNoWaitNeeded() {
    for (const Step &step : steps) {
      const bool isOrdered = step.kind == Kind::Launch ? isOnStream(step.stream()) && !prints(step)
                             : step.kind == Kind::Fill || step.kind == Kind::BlockingCopy
                                 ? isOnStream(std::nullopt) && !nameOf(step).ends_with("Async")
                                 : step.kind == Kind::Wait || llvm::is_contained(moved, &step);
      require(isOrdered, Refusal::NeedsWait);
    }
    require(!mayReachDeviceMemory(loop, draft.ast), Refusal::NeedsWait);
    forEachStmt(&loop, [&](const Stmt &part) {
      const VarDecl *variable = variableNamedBy(part);
      const FunctionDecl *callee = isa<CallExpr>(part) ? cast<CallExpr>(part).getDirectCallee() : nullptr;
      if (isa<CXXThisExpr>(part) || (variable && variable->getType()->isReferenceType()) ||
          (callee && !isKernel(*callee) &&
           (isa<CXXMethodDecl>(callee) || isUserCode(callee->getLocation(), draft.ast))))
        draft.assume(Assumption::HostObjectsApart);
    });
    draft.assume(Assumption::LaterErrors);
  }

  void finish() {
    // What follows the loop must be reached, but for a failure.
    const Jumps jumps = jumpsOutOf(loop);
    require(!jumps.hasGoto && llvm::all_of(jumps.returns,
                                           [&](const ReturnStmt *exit) {
                                             return llvm::any_of(body, [&](const Stmt *stmt) {
                                               return holds(stmt, *exit) &&
                                                      (statements.contains(stmt) || draft.onlyChecks(*stmt));
                                             });
                                           }),
            Refusal::LeavesLoop);
    draft.text.surround(loop, loop, before, after);
  }

private:
  const Step *firstLaunch() const {
    return llvm::find_if(steps, [](const Step &step) { return step.kind == Kind::Launch; });
  }

  /// Whether it is the stream of the first launch, in every round.
  bool isOnStream(std::optional<TermId> stream) const {
    const auto isDefault = [&](std::optional<TermId> own) { return !own || program.terms.constantValue(*own) == 0; };
    return isDefault(stream) ? isDefault(firstLaunch()->stream())
                             : stream == firstLaunch()->stream() && program.isInvariant(*stream, round);
  }

  /// What a kernel prints comes out at a wait, and is lost if too much piles up.
  bool prints(const Step &launch) const {
    const Reach reach(draft.kernelOf(launch));
    return reach.isOpen ||
           llvm::any_of(reach.functions, [](const FunctionDecl *own) { return plainName(*own).ends_with("printf"); });
  }

  const Step &releaseOf(const VarDecl &pointer, const Step &allocation) const {
    const auto releases = [&](const Step &step) {
      return step.kind == Kind::Free && variableNamedBy(*step.call->getArg(0)->IgnoreParenCasts()) == &pointer;
    };
    const Step *release = llvm::find_if(steps, releases);
    // Buffers that took turns would now need their memory at once.
    require(std::none_of(release, steps.end(), [](const Step &step) { return step.kind == Kind::Allocate; }),
            Refusal::OtherForm);
    require(llvm::count_if(steps, releases) == 1 && &allocation < release && nameOf(*release) == "cudaFree",
            Refusal::OtherForm);
    return *release;
  }

  /// One that every round makes, and that can stand outside the loop.
  const Stmt &statementOf(const Step &step, const VarDecl *pointer = nullptr) {
    const Stmt &stmt = draft.statementOf(step);
    require(llvm::is_contained(body, &stmt), Refusal::ResultIsUsed);
    require(draft.isSteady(stmt, loop, pointer), Refusal::ChangesInLoop);
    moved.push_back(&step);
    statements.insert(&stmt);
    return stmt;
  }

  void moveDeclaration(const VarDecl &pointer) {
    const auto declaration = llvm::find_if(body, [&](const Stmt *stmt) { return declares(*stmt, pointer); });
    const auto *own = declaration == body.end() ? nullptr : dyn_cast<DeclStmt>(*declaration);
    if (statements.contains(own))
      return;
    require(own && draft.isSteady(*own, loop), Refusal::ChangesInLoop);
    for (const Decl *decl : own->decls()) {
      const auto *variable = dyn_cast<VarDecl>(decl);
      require(variable && variable->getType()->isPointerType() &&
                  (!variable->hasInit() || variable->getInit()->isEvaluatable(draft.ast)) &&
                  draft.forms.mutationsOf(draft.function).changesOf(*variable).size() == 1 &&
                  draft.forms.mutationsOf(draft.function).escaped.contains(variable),
              Refusal::ChangesInLoop);
      // Its name must not hide another's.
      forEachStmt(draft.function.getBody(), [&](const Stmt &part) {
        const auto *name = dyn_cast<DeclRefExpr>(&part);
        const ValueDecl *other = name                    ? name->getDecl()
                                 : isa<MemberExpr>(part) ? cast<MemberExpr>(part).getMemberDecl()
                                                         : nullptr;
        require(!other || other == variable || other->getDeclName() != variable->getDeclName(), Refusal::OtherForm);
      });
    }
    statements.insert(own);
    move(*own, before);
  }

  /// A comment that ends its line stays where it is.
  Lines linesOf(const Stmt &stmt) {
    Lines lines = draft.text.linesOf(stmt, stmt);
    lines.back() = StringRef(lines.back()).split(" //").first.rtrim();
    return lines;
  }

  void move(const Stmt &stmt, Lines &to) {
    llvm::append_range(to, linesOf(stmt));
    draft.text.editor.removeLines(stmt);
  }

  HostDraft &draft;
  const Program &program = draft.program;
  const Program::Loop &round;
  const Stmt &loop = *round.stmt;
  const std::vector<const Stmt *> body = statementsOf(*innerStatementsOf(loop).front());
  const llvm::ArrayRef<Step> steps = program.stepsOf(round);
  std::vector<const Step *> moved;
  llvm::SmallPtrSet<const Stmt *, 4> statements;
  Lines before, after;
};

} // namespace

void hoist(HostDraft &draft, const Program::Loop &loop, HostSteps stalls, bool keepsWaits) {
  draft.requireWholeText(*loop.stmt);
  std::vector<const Step *> inOrder = stalls.vec(), waits;
  llvm::sort(inOrder);
  llvm::copy_if(inOrder, std::back_inserter(waits), [](const Step *step) { return step->kind == Kind::Wait; });
  Hoisting hoisting(draft, loop);
  if (!keepsWaits)
    hoisting.moveWaits(waits);
  for (const Step *step : inOrder) {
    require(llvm::is_contained({Kind::Wait, Kind::Allocate, Kind::Free}, step->kind), Refusal::OtherForm);
    if (step->kind == Kind::Allocate)
      hoisting.moveAllocation(*step, keepsWaits);
  }
  if (!keepsWaits)
    hoisting.requireNoWaitNeeded();
  hoisting.finish();
}

} // namespace warplint::steps
