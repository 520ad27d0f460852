// A loop of compare-and-swaps, or of exchanges, that makes an update for which the target has an instruction.
#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/memory/MemoryChecks.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// A loop whose passes all swap at one address, and that the swap's result ends.
struct Retry {
  SiteId loop;
  /// The load that makes the first guess; and the functions of the user's that a pass runs.
  SiteId guess = kNoSite;
  llvm::SmallSetVector<SiteId, 8> statements;
};

std::map<SiteId, Retry> retriesOf(const Observations &run) {
  std::map<SiteId, Retry> sites;
  const Trace &trace = run.traces.front();
  for (const Event &start : trace.events) {
    const Loop *loop = start.kind == Event::Kind::Loop ? &trace.loops[start.detail] : nullptr;
    if (!loop || loop->isDecided || loop->iterations.size() < 2)
      continue;
    const llvm::ArrayRef<Event> body =
        llvm::ArrayRef(trace.events).slice(trace.idOf(start), loop->end - trace.idOf(start));
    const auto isAtomic = [](const Event &event) { return event.kind == Event::Kind::Atomic; };
    const Event *swap = llvm::find_if(body, isAtomic);
    const auto isThere = [&](const Event &event) {
      return trace.accessOf(event).address.number == trace.accessOf(*swap).address.number;
    };
    // A second atomic of integers frees a lock.
    const auto isNoRetry = [&](const Event &event) {
      return event.kind == Event::Kind::Loop ||
             (isAtomic(event) && (!isThere(event) || (event.site != swap->site && !trace.accessOf(event).isFloat)));
    };
    if (swap == body.end() || llvm::any_of(body.drop_front(), isNoRetry))
      continue;
    Retry &retry = sites.try_emplace(swap->site, start.site).first->second;
    for (const Event &event : body)
      retry.statements.insert(event.statement);
    for (const Event &event : llvm::ArrayRef(trace.events).take_front(trace.idOf(*swap)).take_back(64))
      retry.guess = event.kind == Event::Kind::Load && isThere(event) ? event.site : retry.guess;
  }
  return sites;
}

/// What a pass computes from the old value, masks and shifts aside.
struct Update {
  enum class Kind : uint8_t { None, Sum, Extreme, Other };

  void note(Kind own, QualType of) {
    type = kind == Kind::None ? of : type;
    kind = kind == Kind::None || kind == own ? own : Kind::Other;
  }

  void read(const Stmt &part) {
    const auto *binary = dyn_cast<BinaryOperator>(&part);
    const auto *call = dyn_cast<CallExpr>(&part);
    const auto *choice = dyn_cast<ConditionalOperator>(&part);
    if (const auto *test = choice ? dyn_cast<BinaryOperator>(choice->getCond()->IgnoreParenImpCasts()) : nullptr;
        test && test->isRelationalOp())
      note(Kind::Extreme, choice->getType());
    if (const std::optional<Op> op = binary ? opOf(binary->getOpcode()) : std::nullopt;
        op <= Op::Rem && op && !binary->getType()->isPointerType())
      note(op <= Op::Sub ? Kind::Sum : Kind::Other, binary->getType());
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    if (!callee || isUserCode(callee->getLocation(), callee->getASTContext()))
      return;
    const StringRef name = plainName(*callee);
    if (const OverloadedOperatorKind op = callee->getOverloadedOperator();
        op == OO_Plus || op == OO_PlusEqual || op == OO_Minus || name.starts_with("__hadd"))
      note(Kind::Sum, call->getType());
    else if (name.contains("min") || name.contains("max"))
      note(Kind::Extreme, call->getType());
    else if (op == OO_Star || op == OO_Slash || name.contains("mul") || operationOfFunction(name) != Operation::Simple)
      note(Kind::Other, call->getType());
  }

  Kind kind = Kind::None;
  QualType type;
};

Update updateOf(const KernelView &view, const Retry &retry) {
  llvm::SmallSetVector<const Stmt *, 4> code;
  const ContextId own = view.site(retry.loop).context;
  code.insert(view.site(retry.loop).stmt);
  for (const SiteId statement : retry.statements)
    if (view.site(statement).context != own)
      code.insert(view.site(statement).stmt);
  Update update;
  // The arithmetic of a subscript finds an operand, and is no part of the update.
  llvm::DenseSet<const Stmt *> subscripts;
  for (const Stmt *stmt : code)
    forEachStmt(stmt, [&](const Stmt &part) {
      if (const auto *element = dyn_cast<ArraySubscriptExpr>(&part))
        forEachStmt(element->getIdx(), [&](const Stmt &inner) { subscripts.insert(&inner); });
      if (!subscripts.contains(&part))
        update.read(part);
    });
  return update;
}

/// Empty where the target has no instruction for it.
std::string cureFor(const Update &update, int64_t wordBytes, const KernelView &view) {
  constexpr unsigned kFirstWithBFloatAtomics = 80;
  const TagDecl *record = update.type->getAsTagDecl();
  const StringRef name = record ? plainName(*record) : "";
  const bool isShort = name.contains_insensitive("half") ||
                       (name.contains_insensitive("bfloat") && view.target.capability >= kFirstWithBFloatAtomics);
  if (update.kind == Update::Kind::Sum && isShort)
    return "call `atomicAdd`, best on an aligned pair with a zero in the other half";
  if (update.kind == Update::Kind::Sum && update.type->isRealFloatingType())
    return "call `atomicAdd`";
  if (!update.type->isIntegerType() || sizeOf(update.type, view.ast()) != wordBytes)
    return "";
  return update.kind == Update::Kind::Sum ? "call `atomicAdd`" : "call `atomicMin` or `atomicMax`";
}

} // namespace

std::vector<Diagnosis> checkEmulatedAtomic(const KernelView &view) {
  std::vector<Diagnosis> findings;
  // An exchange of integers is a lock.
  const auto isSwap = anyOf(matchesName("CAS"), allOf(matchesName("Exch"), returns(realFloatingPointType())));
  for (const Evidence<Retry> &swap : view.evidence(retriesOf, callExpr(callee(functionDecl(isSwap))))) {
    const Update update = updateOf(view, swap.seen());
    const auto access = swap.run().accesses.find(swap.site);
    // In shared memory the hardware's own sum of floats is such a loop.
    if (update.kind == Update::Kind::None || update.kind == Update::Kind::Other ||
        access == swap.run().accesses.end() || (access->second.space == Space::Shared && !update.type->isIntegerType()))
      continue;
    const auto &call = *cast<CallExpr>(view.site(swap.site).stmt);
    bool isPartOfWord = false;
    forEachStmt(view.site(swap.seen().loop).stmt, [&](const Stmt &part) {
      isPartOfWord |= isa<BinaryOperator>(part) && cast<BinaryOperator>(part).isShiftOp();
    });
    const std::string cure =
        isPartOfWord && update.type->isIntegerType() ? "" : cureFor(update, sizeOf(call.getType(), view.ast()), view);
    const bool isOrderOfFloats = update.kind == Update::Kind::Extreme && update.type->isRealFloatingType();
    if (cure.empty() && !isOrderOfFloats)
      continue;

    Diagnosis &finding = findings.emplace_back(view.findingAt(swap.site, swap.run()));
    Cure native{.shortened = {swap.seen().loop}};
    if (swap.seen().guess != kNoSite)
      native.dropped.insert(swap.seen().guess);
    view.weigh(finding, swap.runs(), native);
    finding.picture = {};
    finding.cause = Cause::SwapLoop;
    finding.message =
        view.say("this loop makes {0} of {1}, and goes round again whenever another $thread has come between",
                 update.kind == Update::Kind::Sum ? "a sum" : "a least or a greatest value",
                 call.getNumArgs() == 2 ? "exchanges" : "compare-and-swaps");
    finding.help =
        isOrderOfFloats
            ? "call `atomicMax` and `atomicMin` on the float's bits as an integer, whose order turns round below zero"
            : cure;
    // That cure treats NaNs and the sign of zero in its own way.
    if (isOrderOfFloats)
      finding.caveat = Caveat::Unsure;
  }
  return findings;
}

} // namespace warplint
