// `if`, `?:` and `switch`.
//
// A condition on the thread index splits the lanes exactly. One on lane-varying data splits them as random data would.
// One that is the same in all lanes but not known, or not understood at all, splits nothing: the warp takes one arm,
// and the other is run on the side for what it shows.
#include "checks/ast/SameCode.h"
#include "checks/warp/run/Warp.h"

namespace warplint {
using namespace clang;
namespace {

constexpr unsigned kSpeculationsPerArm = 2;
/// The share of executions that an arm on the side stands for.
constexpr double kSideArmShare = 0.25;
/// One lane in this many takes a jump that data decides.
constexpr unsigned kRareJump = 4;

/// A comparison, the branch on it, and the jump out of the case.
constexpr unsigned kInstructionsOfCase = 3;

/// Of two dozen values in random order, one in this many is the greatest so far.
constexpr unsigned kNewBest = 6;

/// An arm that does nothing but leave.
bool isBareJump(const Stmt *stmt) {
  if (const auto *block = dyn_cast_or_null<CompoundStmt>(stmt); block && block->size() == 1)
    stmt = block->body_front();
  const auto *exit = dyn_cast_or_null<ReturnStmt>(stmt);
  return exit ? !exit->getRetValue() : isa_and_nonnull<BreakStmt, ContinueStmt>(stmt);
}

/// Other blocks than the one that is run take the other arms.
bool isChosenByBlock(const Provenance &from) {
  return from.followsBlock() && !from.followsThread() && !from.isSampled();
}

bool onlyContinues(const Stmt *stmt) {
  const auto *block = dyn_cast_or_null<CompoundStmt>(stmt);
  return block ? !block->body_empty() && isa<ContinueStmt>(block->body_back()) &&
                     llvm::all_of(llvm::drop_end(block->body()), llvm::IsaPred<BinaryOperator, UnaryOperator>)
               : isa_and_nonnull<ContinueStmt>(stmt);
}

/// An arm that reports a fault and stops the kernel.
bool isFailure(const Stmt *stmt) {
  if (const auto *block = dyn_cast_or_null<CompoundStmt>(stmt); block && !block->body_empty())
    return isFailure(block->body_back());
  return isa_and_nonnull<Expr>(stmt) && alwaysJumps(stmt);
}

bool testsEquality(const Stmt *condition) {
  const auto *binary = dyn_cast_or_null<BinaryOperator>(condition);
  if (binary && !binary->isLogicalOp())
    return !binary->isRelationalOp();
  if (binary || isa<ParenExpr>(condition))
    return llvm::any_of(condition->children(), testsEquality);
  return true;
}

bool holdsAtomic(const Stmt *stmt, const Language &language) {
  const auto *call = dyn_cast_or_null<CallExpr>(stmt);
  return (call && call->getDirectCallee() &&
          language.intrinsicOf(*call, *call->getDirectCallee()) == Intrinsic::Atomic) ||
         (stmt && llvm::any_of(stmt->children(), [&](const Stmt *child) { return holdsAtomic(child, language); }));
}

/// `if (found != expected) atomicAdd(errors, 1)`, which a working program never takes.
bool countsMismatches(const Expr &condition, const Stmt *arm, Warp &warp) {
  const auto *test = dyn_cast<BinaryOperator>(condition.IgnoreParenImpCasts());
  return test && test->getOpcode() == BO_NE && !warp.model.constantOf(*test->getRHS()) &&
         holdsAtomic(arm, *warp.entry.language);
}

/// `if (a[i] != b[i]) return ...`, which unrelated data takes at once.
bool leavesAtMismatch(const Expr &condition, const Stmt *arm, Warp &warp) {
  const auto *test = dyn_cast<BinaryOperator>(condition.IgnoreParenImpCasts());
  return test && test->getOpcode() == BO_NE && !warp.model.constantOf(*test->getRHS()) && alwaysJumps(arm) &&
         !isFailure(arm) && !onlyContinues(arm);
}

/// `if (value > best) best = value;`.
bool keepsBest(const Expr &condition, const Stmt *arm, Warp &warp) {
  const auto *test = dyn_cast<BinaryOperator>(condition.IgnoreParenImpCasts());
  if (!test || !test->isRelationalOp() || !arm)
    return false;
  const auto setsOneToOther = [&](const Stmt *stmt) {
    const auto *update = dyn_cast<BinaryOperator>(stmt);
    const auto sets = [&](const Expr &best, const Expr &value) {
      return isSameCode(*update->getLHS(), best, warp.ast) && isSameCode(*update->getRHS(), value, warp.ast) &&
             !warp.model.constantOf(value);
    };
    return update && update->getOpcode() == BO_Assign &&
           (sets(*test->getLHS(), *test->getRHS()) || sets(*test->getRHS(), *test->getLHS()));
  };
  return isa<CompoundStmt>(arm) ? llvm::any_of(arm->children(), setsOneToOther) : setsOneToOther(arm);
}

/// The arm that a float takes where it is all but zero, as in `if (length < 1e-12f)`. Data seldom does.
std::optional<unsigned> degenerateArmOf(const Expr &condition, Warp &warp) {
  constexpr double kTiny = 1e-5;
  const auto *test = dyn_cast<BinaryOperator>(condition.IgnoreParenImpCasts());
  if (!test || !test->isRelationalOp() || !test->getRHS()->getType()->isRealFloatingType())
    return std::nullopt;
  const std::optional<int64_t> bound = warp.model.constantOf(*test->getRHS());
  const Decl *named = test->getRHS()->IgnoreParenCasts()->getReferencedDeclOfCallee();
  const bool isEpsilon = isa_and_nonnull<ValueDecl>(named) &&
                         llvm::is_contained({"eps", "epsilon"}, plainName(*cast<ValueDecl>(named)).lower());
  if (bound ? toReal(*bound) <= 0 || toReal(*bound) > kTiny : !isEpsilon)
    return std::nullopt;
  return test->getOpcode() == BO_LT || test->getOpcode() == BO_LE ? 0 : 1;
}

/// The arm that data all but never takes.
std::optional<unsigned> rareArmOf(const Expr &condition, const Decision &decision, const Stmt *first,
                                  const Stmt *second, Warp &warp) {
  if (decision.maybe == 0)
    return std::nullopt;
  return !second && countsMismatches(condition, first, warp) ? 0 : degenerateArmOf(condition, warp);
}

} // namespace

void Branches::speculate(SiteId site, unsigned arm, llvm::function_ref<void()> run) {
  if (warp.options.captured || speculations[{site, arm}]++ >= kSpeculationsPerArm)
    return;
  Locals::Snapshot savedLocals = warp.memory.locals.snapshot();
  Frame savedFrame = *warp.stack.frame;
  const LaneMask entering = warp.writer.active;
  {
    const llvm::SaveAndRestore onTheSide(warp.writer.isOnTheSide, true);
    const llvm::SaveAndRestore share(warp.writer.weight, warp.writer.weight * kSideArmShare);
    run();
  }
  warp.writer.setActive(entering);
  *warp.stack.frame = std::move(savedFrame);
  warp.memory.locals.restore(std::move(savedLocals));
}

size_t Branches::open(SiteId site, llvm::ArrayRef<Arm> arms, Branch branch) {
  for (const Arm &arm : arms)
    branch.arms.push_back({.lanes = arm.lanes,
                           .endsInJump = alwaysJumps(arm.stmt),
                           .onlyContinues = onlyContinues(arm.stmt),
                           .isEmpty = !arm.stmt});
  branch.loop = warp.stack.frame->innermostLoop();
  const Event event{.kind = Event::Kind::Branch, .site = site, .inputs = {branch.from.maker}};
  return warp.writer.trace[warp.writer.add(event, &Trace::branches, std::move(branch))].detail;
}

LaneMask Branches::lanesTaking(const Expr &condition, const Decision &decision, const Provenance &from,
                               const std::array<Arm, 2> &arms) {
  if (decision.maybe == 0 || isFailure(arms[0].stmt))
    return decision.yes;
  const auto isUnlikely = [&](unsigned arm) { return alwaysJumps(arms[arm].stmt) && !alwaysJumps(arms[1 - arm].stmt); };
  if (isFailure(arms[1].stmt) || !from.splitsLanes())
    return decision.yes | (isUnlikely(0) ? 0 : decision.maybe);
  if (warp.stack.frame->innermostLoop() != kNoSite && keepsBest(condition, arms[0].stmt, warp))
    return decision.yes | warp.conditions.someOf(decision.maybe, from, kNewBest);
  if (isUnlikely(1))
    return decision.yes | (decision.maybe & ~warp.conditions.someOf(decision.maybe, from, kRareJump));
  return decision.yes | warp.conditions.someOf(decision.maybe, from, isUnlikely(0) ? kRareJump : 2);
}

Provenance Branches::branch(const Stmt &stmt, const Expr &condition, std::array<Arm, 2> arms,
                            llvm::function_ref<void(const Stmt *)> run) {
  const Decision decision = warp.conditions.test(condition, /*endsLoop=*/false);
  if (warp.writer.active == 0)
    return {};
  if (decision.from.isConstant() && (decision.yes == warp.writer.active || decision.yes == 0)) {
    run(arms[decision.yes != 0 ? 0 : 1].stmt);
    return {};
  }

  const SiteId site = warp.stack.siteOf(Site::Kind::Branch, stmt, condition);
  const Provenance from =
      warp.conditions.truthOf(Decision{decision.yes, decision.maybe != 0 ? warp.writer.active : 0, decision.from}).from;
  const bool isOpen = decision.maybe != 0 && !from.splitsLanes();
  const std::optional<unsigned> rare = rareArmOf(condition, decision, arms[0].stmt, arms[1].stmt, warp);
  const LaneMask taken =
      rare ? decision.yes | (rare == 0 ? 0 : decision.maybe) : lanesTaking(condition, decision, from, arms);
  arms[0].lanes = taken;
  arms[1].lanes = warp.writer.active & ~taken;
  const bool splits = arms[0].lanes != 0 && arms[1].lanes != 0;

  const size_t record = open(site, arms, {.from = from, .isDecided = decision.maybe == 0});
  const llvm::SaveAndRestore doubt(warp.writer.isUncertain,
                                   warp.writer.isUncertain ||
                                       (from.followsThread() && isOpen && testsEquality(&condition) &&
                                        !alwaysJumps(arms[0].stmt) && from.isOpaque()));
  const llvm::SaveAndRestore guarded(warp.writer.predicate, std::max(warp.writer.predicate, from.maker));
  if (decision.maybe != 0 && from.isLoaded() && leavesAtMismatch(condition, arms[0].stmt, warp) &&
      !warp.stack.frame->breakables.empty())
    warp.stack.frame->breakables.back().mismatch.dependOn(from);
  // Lanes that are known to go the other way stay out of an arm that is run on the side.
  const LaneMask undecided = decision.maybe != 0 ? decision.maybe : warp.writer.active;
  const auto runArm = [&](unsigned arm) {
    warp.stack.guards.push_back({site, arm, from, /*isLoop=*/false, splits, warp.writer.nextId()});
    run(arms[arm].stmt);
    warp.stack.guards.pop_back();
  };
  for (const unsigned arm : {0, 1}) {
    const Stmt *body = arms[arm].stmt;

    if (arms[arm].lanes != 0 && isFailure(body))
      warp.writer.contradict(from.arguments(),
                             warp.conditions.comparisons.empty() ? 0 : warp.conditions.comparisons.back().right.number);
    if (arms[arm].lanes != 0 || isFailure(body))
      continue;
    const bool isWorthSeeing = body && !isBareJump(body);
    const llvm::SaveAndRestore seldom(warp.writer.isUncertain, warp.writer.isUncertain || arm == rare);
    if (isWorthSeeing && (decision.maybe != 0 || isChosenByBlock(from)))
      speculate(site, arm, [&] {
        warp.writer.setActive(undecided);
        runArm(arm);
      });
    else if (decision.maybe == 0 && (isWorthSeeing || alwaysJumps(arms[1 - arm].stmt)))
      warp.conditions.noteAlternative(site, arm);
  }

  const size_t firstWrite = warp.memory.locals.writeCount();

  LaneMask rejoining = 0;
  for (const unsigned arm : {0, 1})
    if (arms[arm].lanes != 0) {
      warp.writer.setActive(arms[arm].lanes, site);
      const EventId first = warp.writer.nextId();
      runArm(arm);
      rejoining |= warp.writer.active;
      Branch::Arm &ran = warp.writer.trace.branches[record].arms[arm];
      ran.first = first;
      ran.end = warp.writer.nextId();
      ran.endsKernel = (arms[arm].lanes & warp.stack.live()) == 0;
    }
  warp.writer.setActive(rejoining);
  warp.memory.dependOnControl(firstWrite, from);

  return from;
}

void Branches::executeIf(const IfStmt &stmt) {
  warp.statements.execute(stmt.getInit());
  warp.statements.execute(stmt.getConditionVariableDeclStmt());
  if (stmt.isConsteval())
    warp.statements.execute(stmt.isNegatedConsteval() ? stmt.getThen() : stmt.getElse());
  else
    branch(stmt, *stmt.getCond(), {{{0, stmt.getThen()}, {0, stmt.getElse()}}},
           [&](const Stmt *arm) { warp.statements.execute(arm); });
}

Value Branches::choose(const AbstractConditionalOperator &choice, llvm::function_ref<Value(const Expr *)> evaluate) {
  if (const auto *elvis = dyn_cast<BinaryConditionalOperator>(&choice)) {
    const Value common = elvis->getCommon()->isGLValue() ? warp.expressions.addressOf(elvis->getCommon())
                                                         : warp.expressions.valueOf(elvis->getCommon());
    warp.stack.frame->addresses[elvis->getOpaqueValue()] = common;
  }
  // A condition may itself stand in a condition, whose comparisons must survive it.
  const llvm::SaveAndRestore ownComparisons(warp.conditions.comparisons, {});
  const bool wasSpeculating = warp.writer.isOnTheSide;
  std::optional<Value> result;
  const Provenance from = branch(choice, *choice.getCond(), {{{0, choice.getTrueExpr()}, {0, choice.getFalseExpr()}}},
                                 [&](const Stmt *arm) {
                                   const Value value = evaluate(cast<Expr>(arm));
                                   if (result)
                                     warp.writer.noteMeeting(value, *result);
                                   if (warp.writer.isOnTheSide == wasSpeculating)
                                     result = result ? warp.lanes.blend(warp.writer.active, value, *result) : value;
                                 });
  if (!result)
    return opaqueValue();
  result->from.dependOnChoice(from);
  if (!from.isConstant() && choice.getType()->isArithmeticType())
    warp.registers.call("?:", Operation::Select, result->mayVary() ? Operands::Integer : Operands::Uniform, *result,
                        Value(*result), {.from = from});
  return *result;
}

void Branches::executeSwitch(const SwitchStmt &choice) {
  warp.statements.execute(choice.getInit());
  warp.statements.execute(choice.getConditionVariableDeclStmt());
  const Value value = warp.expressions.valueOf(choice.getCond());
  const SiteId site = warp.stack.siteOf(Site::Kind::Branch, choice, *choice.getCond());
  const bool isOpen = !value.from.isExact();

  // The last arm is the default, or the way past the switch.
  llvm::SmallVector<Arm> arms;
  Arm fallback{warp.writer.active, nullptr};
  for (const SwitchCase *label = choice.getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
    const auto *numbered = dyn_cast<CaseStmt>(label);
    if (!numbered) {
      fallback.stmt = label;
      continue;
    }
    const int64_t number = warp.model.constantOf(*numbered->getLHS()).value_or(0);
    warp.conditions.noteTest({Op::Eq, value, constantValue(number)}, /*endsLoop=*/false);
    const LaneMask matching =
        isOpen ? 0
               : warp.writer.active & warp.lanes.nonZero(warp.lanes.apply(Op::Eq, value, constantValue(number), kLong));
    arms.insert(arms.begin(), {matching, label});
    fallback.lanes &= ~matching;
    if (matching == 0 && value.from.freeArgument() && !warp.writer.isOnTheSide)
      warp.writer.trace.alternatives.push_back(
          {site, static_cast<unsigned>(arms.size()) + 1, *value.from.freeArgument(), Op::Eq, true, number, number});
  }
  arms.push_back(fallback);

  if (isOpen && value.from.splitsLanes()) {
    const unsigned ways = std::max<unsigned>(arms.size() - (fallback.stmt ? 0 : 1), 1);
    arms.back().lanes = 0;
    LaneMask rest = warp.writer.active;
    for (unsigned arm = 0; arm < ways; ++arm) {
      arms[arm].lanes = warp.conditions.someOf(rest, value.from, ways - arm);
      rest &= ~arms[arm].lanes;
    }
  } else if (isOpen || isChosenByBlock(value.from)) {
    if (isOpen) {
      arms.back().lanes = 0;
      arms.front().lanes = warp.writer.active;
    }
    for (const auto [index, arm] : llvm::enumerate(arms))
      if (const Arm only{warp.writer.active, arm.stmt}; only.stmt && arm.lanes == 0)
        speculate(site, index, [&] { runSwitch(site, choice, only, value.from); });
  }
  runSwitch(site, choice, arms, value.from);
}

void Branches::runSwitch(SiteId site, const SwitchStmt &choice, llvm::ArrayRef<Arm> arms, const Provenance &from) {
  const bool splits = llvm::count_if(arms, [](const Arm &arm) { return arm.lanes != 0; }) > 1;
  const size_t firstWrite = warp.memory.locals.writeCount();
  const size_t record = open(site, arms, {.from = from, .isSwitch = true});
  warp.stack.frame->breakables.emplace_back();
  warp.stack.guards.push_back({site, 0, from, /*isLoop=*/false, splits, warp.writer.nextId()});
  warp.writer.setActive(0, site);

  size_t current = 0;
  Value test;
  const Stmt *body = choice.getBody();
  const auto *block = dyn_cast<CompoundStmt>(body);
  for (const Stmt *stmt :
       block ? llvm::ArrayRef<const Stmt *>(block->body_begin(), block->body_end()) : llvm::ArrayRef(body)) {
    bool isEntered = false;
    for (; isa<SwitchCase>(stmt); stmt = cast<SwitchCase>(stmt)->getSubStmt())
      for (const auto [index, arm] : llvm::enumerate(arms))
        if (arm.stmt == stmt && arm.lanes != 0) {
          warp.writer.setActive(warp.writer.active | arm.lanes);
          current = index;
          isEntered = true;
        }
    const EventId first = warp.writer.nextId();
    // nvcc makes a tree of tests, so lanes that part pay for one more test and one more jump for each way.
    for (unsigned left = splits && isEntered ? kInstructionsOfCase : 0; left > 0; --left)
      warp.writer.compute(Operation::Compare, Operands::Integer, test, {.from = from});
    warp.statements.execute(stmt);
    Branch::Arm &ran = warp.writer.trace.branches[record].arms[current];
    ran.first = ran.first == kNoEvent ? first : ran.first;
    ran.end = warp.writer.nextId();
  }
  warp.stack.guards.pop_back();
  warp.writer.setActive(warp.writer.active | warp.stack.frame->breakables.pop_back_val().broken |
                        (arms.back().stmt ? 0 : arms.back().lanes));
  warp.memory.dependOnControl(firstWrite, from);
}

} // namespace warplint
