// Loops. A short one runs in full. A long one runs for a few iterations, which share the weight of all its trips.
#include "checks/ast/SameCode.h"
#include "checks/warp/run/Warp.h"

namespace warplint {
using namespace clang;
namespace {

/// Steps for an outermost loop. A nested loop gets a part of what is left.
constexpr uint64_t kLoopSteps = 6000, kLeastLoopSteps = 300, kNestedShare = 3;
constexpr int64_t kMostIterations = 40, kSampledIterations = 8;
/// A loop that data ends runs this many iterations, each standing for `kTripsPerOpenIteration` trips.
constexpr int64_t kOpenIterations = 6;
constexpr double kTripsPerOpenIteration = 4;

bool stepsEvenly(const Expr *increment, const ASTContext &ast) {
  const Expr *bare = increment ? increment->IgnoreParenImpCasts() : nullptr;
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(bare))
    return unary->isIncrementDecrementOp();
  const auto *binary = dyn_cast_or_null<BinaryOperator>(bare);
  if (binary && binary->isCommaOp())
    return stepsEvenly(binary->getLHS(), ast) && stepsEvenly(binary->getRHS(), ast);
  // `s += s` doubles.
  return binary && (binary->getOpcode() == BO_AddAssign || binary->getOpcode() == BO_SubAssign) &&
         !isSameCode(*binary->getLHS(), *binary->getRHS(), ast);
}

bool mayWrap(const Expr *increment) {
  const auto *step = dyn_cast_or_null<CompoundAssignOperator>(increment);
  return step && step->getComputationResultType()->isUnsignedIntegerType();
}

} // namespace

class Loops::LoopRun {
public:
  LoopRun(Warp &warp, const Parts &parts)
      : warp(warp), parts(parts),
        site(warp.stack.siteOf(Site::Kind::Loop, parts.loop, parts.condition ? *parts.condition : parts.loop)),
        outerWeight(warp.writer.weight), firstStep(warp.writer.trace.steps),
        limit(firstStep +
              (warp.loops.loopLimit
                   ? std::max((std::max(*warp.loops.loopLimit, firstStep) - firstStep) / kNestedShare, kLeastLoopSteps)
                   : kLoopSteps)),
        trips(warp.lanes.width) {}

  void run() {
    const llvm::SaveAndRestore ownLimit(warp.loops.loopLimit, std::optional(limit));
    const EventId start = warp.writer.add({.kind = Event::Kind::Loop, .site = site}, &Trace::loops, {});
    index = warp.writer.trace[start].detail;
    const llvm::SaveAndRestore ownStatement(warp.writer.statement, site);
    const size_t firstWrite = warp.memory.locals.writeCount();
    warp.stack.frame->breakables.push_back({.loop = site});
    warp.stack.guards.push_back({site, 0, {}, /*isLoop=*/true, /*isSplit=*/false, start});
    bool cutShort = false;
    for (; warp.writer.active != 0; ++iteration) {
      const size_t height = warp.memory.locals.height();
      if (iteration > 0 || !isa<DoStmt>(parts.loop))
        test();
      if (warp.writer.active == 0)
        break;
      cutShort = !planIteration();
      if (cutShort)
        break;
      runBody();
      warp.memory.locals.release(height);
    }
    if (const int64_t room = warp.stack.guards.pop_back_val().room;
        total > room && !isOpen && seen.from.isSampled() && warp.stack.frame->breakables.back().exits.isConstant())
      warp.writer.contradict(seen.from.arguments(), room);
    const Breakable state = warp.stack.frame->breakables.pop_back_val();
    warp.writer.weight = outerWeight;
    warp.writer.setActive(warp.writer.active | finished | state.broken);
    record(cutShort);
    control.dependOn(state.exits);
    warp.memory.dependOnControl(firstWrite, control);
    // On real data, stale numbers are as good a sample as the true ones.
    if ((cutShort && !warp.options.captured) || isOpen) {
      // Cursors that all made as many steps are still as far apart as they were.
      const bool isEven = counted && !isOpen && !warp.writer.trace.loops[index].from.followsThread();
      warp.memory.locals.revise(firstWrite, [&](Value &value) {
        value.from.blur(value.lanes != nullptr && !(isEven && value.from.isCursor()));
      });
      warp.writer.noteDoubt(Doubt::LoopCutShort, opaqueValue());
    }
  }

private:
  void stop(LaneMask lanes) {
    lanes &= warp.writer.active;
    if (lanes != 0 && lanes != warp.writer.active)
      warp.writer.add({.kind = Event::Kind::Parting, .site = site, .detail = index});

    finished |= lanes;
    warp.writer.setActive(warp.writer.active & ~lanes, site);
  }

  /// Evaluates the condition, and stops the lanes for which it fails.
  void test() {
    if (!parts.condition)
      return;
    warp.statements.execute(parts.conditionVariable);
    const Decision decision = warp.conditions.test(*parts.condition, /*endsLoop=*/true);
    seen.from.dependOn(decision.from);
    warp.stack.guards.back().isUnrolled = seen.isUnrolled = isHinted && seen.from.isConstant();
    if (decision.maybe != 0) {
      isOpen = true;
      control.dependOn(decision.from);
    } else {
      warp.stack.guards.back().from.dependOn(decision.from);
      if (iteration == 0 && decision.yes == 0 && warp.writer.active != 0)
        warp.conditions.noteAlternative(site, 0);
      if (!counted && !isOpen)
        estimateTrips(decision.yes);
    }
    LaneMask failing = ~(decision.yes | decision.maybe);
    if (iteration > 0 && decision.maybe != 0 && decision.from.isLaneData() && !decision.from.isOpaque() &&
        iteration < kOpenIterations) {
      const LaneMask done = warp.conditions.someOf(decision.maybe, decision.from, kOpenIterations + 1 - iteration);
      seen.isSplitByData |= done != 0 && done != warp.writer.active;
      failing |= done;
    }
    stop(failing);
  }

  /// Once a comparison's gap is seen to close evenly, works out how many trips each lane will make.
  void estimateTrips(LaneMask staying) {
    if (warp.conditions.comparisons.empty() || staying == 0)
      return;
    const auto *binary = dyn_cast<BinaryOperator>(parts.condition->IgnoreParenImpCasts());
    if (binary && binary->getOpcode() == BO_LOr)
      return;
    gaps.emplace_back();
    for (const TestedPair &comparison : warp.conditions.comparisons)
      gaps.back().push_back(warp.lanes.apply(Op::Sub, comparison.right, comparison.left, kLong));
    const size_t needed = stepsEvenly(parts.increment, warp.ast) ? 2 : 3;
    if (gaps.size() < needed)
      return;
    const auto history = llvm::ArrayRef(gaps).take_back(needed);
    if (history.front().size() != history.back().size() || history[1].size() != history.back().size())
      return;

    const auto tripsLeft = [&](unsigned lane) {
      std::optional<int64_t> least;
      for (const auto [index, comparison] : llvm::enumerate(warp.conditions.comparisons)) {
        const auto gapAt = [&](size_t time) { return history[time][index].at(lane); };
        const int64_t gap = gapAt(needed - 1), closing = fold(Op::Sub, gapAt(0), gapAt(1), kLong);
        // Floats compare by their bits here, which makes gaps far too large to be trips.
        if (closing == 0 || llvm::AbsoluteValue(closing) > INT32_MAX * uint64_t{1024} ||
            llvm::AbsoluteValue(gap) > INT64_MAX / 2 || fold(Op::Sub, gapAt(needed - 2), gap, kLong) != closing ||
            gap / closing < 0 || (gap < 0) != (closing < 0 && gap != 0))
          continue;
        const bool inclusive = comparison.op == Op::Le || comparison.op == Op::Ge;
        least = std::min(least.value_or(INT32_MAX), gap / closing + (inclusive || gap % closing != 0 ? 1 : 0));
      }
      return least;
    };
    const bool lanesDiffer = llvm::any_of(history, [](llvm::ArrayRef<Value> test) {
      return llvm::any_of(test, [](const Value &gap) { return gap.lanes; });
    });
    const std::optional<int64_t> common = lanesDiffer ? std::nullopt : tripsLeft(0);
    for (LaneMask rest = staying; rest != 0; rest &= rest - 1)
      if (const std::optional<int64_t> left = lanesDiffer ? tripsLeft(std::countr_zero(rest)) : common) {
        counted = true;
        if (*left != INT32_MAX)
          trips[std::countr_zero(rest)] = iteration + *left;
      }
    if (!counted)
      return;
    total = *llvm::max_element(trips);
  }

  /// Sets the weight of the next iteration. Returns false if there is to be none.
  bool planIteration() {
    const uint64_t stepsPerIteration = (warp.writer.trace.steps - firstStep) / std::max<int64_t>(iteration, 1) + 1;
    const auto affordable =
        static_cast<int64_t>((std::max(limit, warp.writer.trace.steps) - warp.writer.trace.steps) / stepsPerIteration);
    if (warp.writer.trace.steps > TraceWriter::kMostSteps)
      return false;
    if (warp.options.captured && !isOpen && warp.writer.trace.steps < warp.options.captured->stepsInFull) {
      tripsDone = iteration + 1;
      if (!counted)
        noteTrips();
      return true;
    }
    // A comparison of two sequences ends long before its bound.
    if (const Provenance &data = warp.stack.frame->breakables.back().mismatch;
        data.isLoaded() && total > kMostIterations) {
      isOpen = true;
      seen.from.dependOn(data);
    }
    if (!counted || isOpen) {
      // Three iterations are needed to see a gap close, and two to see a load depend on itself.
      const bool isDataDriven = isOpen || warp.stack.frame->breakables.back().exits.isLoaded();
      warp.writer.weight = outerWeight * (isOpen ? kTripsPerOpenIteration : 1);
      tripsDone = iteration + 1;
      noteTrips();
      return iteration < (isDataDriven ? kOpenIterations : kMostIterations) && (iteration < 3 || affordable > 0);
    }
    const int64_t remaining = total - tripsDone;
    if (remaining <= 0)
      return false;
    const bool isFavoured =
        warp.options.favoursShortLoops && total <= kSampledIterations && warp.writer.trace.steps < 2 * kLoopSteps;
    const bool runsInFull =
        tripsDone == iteration && total <= kMostIterations && (remaining <= affordable || isFavoured);
    const int64_t sampled = warp.options.favoursShortLoops ? 0 : kSampledIterations;
    // Where the GPU has room for more threads, the checks ask what a loop carries, which takes three iterations to see.
    const int64_t least = hasRoomToSpread() ? std::max<int64_t>(3 - iteration, 1) : 1;
    const int64_t iterations =
        runsInFull ? remaining : std::min(std::max(std::min(sampled - iteration, affordable), least), remaining);
    const int64_t share = remaining / iterations;
    // Lanes sit out an iteration whose trips they mostly do not make.
    LaneMask absent = 0;
    for (unsigned lane = 0; share > 1 && lane < warp.lanes.width; ++lane)
      absent |= static_cast<LaneMask>(trips[lane] <= tripsDone + share / 2) << lane;
    stop(absent);
    warp.writer.weight = outerWeight * static_cast<double>(share);
    tripsDone += share;
    return true;
  }

  bool hasRoomToSpread() const {
    const Scenario &scenario = warp.scenario;
    return isOutermost && scenario.isGridGiven && !scenario.gridSampled &&
           static_cast<double>(scenario.blocks() * scenario.threads()) <=
               kUnderfilled * warp.model.target.threadCapacity();
  }

  void noteTrips() {
    for (unsigned lane = 0; lane < warp.lanes.width; ++lane)
      if (hasLane(warp.writer.active, lane))
        trips[lane] = tripsDone;
  }

  void runBody() {
    warp.writer.countExecution();
    warp.writer.trace.loops[index].iterations.push_back(
        warp.writer.add({.kind = Event::Kind::Iteration, .site = site, .detail = index, .inputs = {seen.from.maker}}));
    warp.statements.execute(parts.element);
    warp.statements.execute(parts.body);
    warp.writer.setActive(warp.writer.active | std::exchange(warp.stack.frame->breakables.back().continued, 0));
    warp.statements.execute(parts.increment);
  }

  void record(bool cutShort) {
    seen.iterations = std::move(warp.writer.trace.loops[index].iterations);
    seen.trips = std::move(trips);
    seen.end = warp.writer.nextId();
    seen.countedTrips = total;
    seen.isOpen = isOpen;
    seen.isCountable = stepsEvenly(parts.increment, warp.ast);
    const auto *step = dyn_cast_or_null<CompoundAssignOperator>(parts.increment);
    seen.hasConstantStep =
        seen.isCountable && (isa<UnaryOperator>(parts.increment) || (step && warp.model.constantOf(*step->getRHS())));
    seen.mayWrap = mayWrap(parts.increment) && !seen.from.isConstant();
    seen.isDecided = !isOpen && (counted || !cutShort) && !control.isLoaded();
    warp.writer.trace.loops[index] = std::move(seen);
  }

  Warp &warp;
  const Parts &parts;
  const SiteId site;
  const bool isHinted = warp.loops.unrolled == &parts.loop;
  const bool isOutermost = !warp.loops.loopLimit;
  Loop seen;
  /// Its place among the trace's loops.
  uint32_t index = 0;
  const double outerWeight;
  const uint64_t firstStep, limit;

  int64_t iteration = 0;
  /// The trips that the iterations so far stand for, of `total`.
  int64_t tripsDone = 0, total = 0;
  std::vector<int64_t> trips;
  /// For each test so far, the distance between the sides of each comparison.
  llvm::SmallVector<llvm::SmallVector<Value, 2>, 3> gaps;
  bool counted = false;
  /// The condition depends on data, or on something that is not understood.
  bool isOpen = false;
  LaneMask finished = 0;
  Provenance control;
};

void Loops::noteHints(const AttributedStmt &loop) {
  for (const Attr *attribute : loop.getAttrs())
    if (const auto *hint = dyn_cast<LoopHintAttr>(attribute);
        hint && hint->getOption() == LoopHintAttr::Unroll && hint->getState() != LoopHintAttr::Disable)
      unrolled = loop.getSubStmt();
}

void Loops::executeLoop(const Parts &parts) {
  if (warp.writer.active == 0)
    return;
  // `do { ... } while (0)` only wraps a macro.
  if (isa<DoStmt>(parts.loop) && warp.model.constantOf(*parts.condition) == 0) {
    warp.stack.frame->breakables.emplace_back();
    warp.statements.execute(parts.body);
    warp.writer.setActive(warp.writer.active | warp.stack.frame->breakables.pop_back_val().broken);
    return;
  }
  const llvm::SaveAndRestore ownComparisons(warp.conditions.comparisons, {});
  LoopRun(warp, parts).run();
}

} // namespace warplint
