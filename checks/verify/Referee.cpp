#include "checks/verify/Referee.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint::verify {
namespace {

using Kind = Outcome::Kind;

/// A faster version may have far more threads, which cost steps even where they have nothing to do.
constexpr int64_t kNewSteps = 100'000'000, kNewStepsForEach = 50;
/// One that stores as it runs away fills the run's memory in about this many.
constexpr int64_t kRunawaySteps = 10'000'000;

void settle(Outcome &outcome, Kind kind, std::string reason, std::optional<Place> place = std::nullopt) {
  outcome.kind = kind;
  outcome.reason = std::move(reason);
  outcome.place = std::move(place);
}

std::string describe(const Mismatch &mismatch) {
  return llvm::formatv("`{0}` is {1} in the old version and {2} in the new", mismatch.element, mismatch.values[0],
                       mismatch.values[1]);
}

Outcome ended(const Halt &halt, const Machine &machine) {
  const bool isWhole = machine.input.extent == Input::Extent::Whole;
  const Kind kind = halt.kind == Halt::Kind::TooLong || (halt.kind == Halt::Kind::Undecided && !isWhole) ? Kind::TooLong
                    : halt.kind == Halt::Kind::Unmodelled || halt.kind == Halt::Kind::Undecided ? Kind::Unmodelled
                    : machine.side == kOld                                                      ? Kind::Invalid
                                                                                                : Kind::Differs;
  return {kind, (machine.side == kOld ? "the old version " : "the new version ") + halt.message,
          placeIn(machine.program, halt.place),
          halt.other == halt.place ? std::nullopt : placeIn(machine.program, halt.other)};
}

std::vector<Data> probesFor(const Program &program) {
  using enum Data::Reals;
  std::set<double> numbers{0, 1, -1, 255, 4000, -4000};
  for (const Site &site : program.sites)
    if (site.threshold && std::isfinite(site.threshold->real()) && numbers.size() < 40)
      numbers.insert({site.threshold->real(), site.threshold->real() - 1, site.threshold->real() + 1});
  std::vector<Data> probes{
      {Positive, Data::Integers::Wide}, {Rising, Data::Integers::Steep}, {Falling, Data::Integers::Distinct}};
  for (const double number : numbers)
    probes.push_back({Constant, Data::Integers::Constant, probes.size(), {Value::ofReal(number)}});
  for (uint64_t seed = 0; seed < 8; ++seed)
    probes.push_back({Varied, Data::Integers::Varied, seed});
  return probes;
}

/// The objects of the buffers whose size is not known.
template <typename Run> auto openBuffersOf(Run &machine) {
  return llvm::make_filter_range(llvm::make_second_range(machine.memory.objects), [](const Object &object) {
    return object.buffer && object.begin < 0 && object.isTouched();
  });
}

} // namespace

std::optional<Place> placeIn(const Program &program, PlaceId place) {
  return place == 0 || program.places[place].file.empty() ? std::nullopt : std::optional(program.places[place]);
}

std::optional<Halt> Referee::run(Machine &machine) {
  std::optional<Halt> halt = machine.run();
  spent += machine.record.steps = machine.stepsTaken();
  return halt;
}

std::optional<Record> Referee::recordOf(Side side, const Input &input, int64_t steps) {
  Machine machine(interface, side, input, steps, /*givesUpEarly=*/true);
  const std::optional<Halt> halt = run(machine);
  return !halt || halt->kind == Halt::Kind::TooLong || halt->kind == Halt::Kind::Undecided
             ? std::optional(std::move(machine.record))
             : std::nullopt;
}

bool Referee::goesBelowBuffers(const Machine &before) {
  std::set<unsigned> below;
  for (const Object &object : openBuffersOf(before))
    if (object.low < 0)
      below.insert(*object.buffer);
  if (!haloed)
    haloed = below;
  return !llvm::includes(*haloed, below);
}

Outcome Referee::judge(const Input &input, int64_t steps) {
  const bool isSample = input.extent != Input::Extent::Whole;
  Machine before(interface, kOld, input, std::min(steps, mostSteps - spent), /*givesUpEarly=*/true);
  if (const std::optional<Halt> halt = run(before))
    return ended(*halt, before);
  if (goesBelowBuffers(before))
    return {Kind::Invalid, "the old version indexes a buffer below its start"};
  const int64_t allowed = isSample ? steps : kNewSteps + kNewStepsForEach * before.stepsTaken();
  Machine after(interface, kNew, input, std::min(allowed, mostSteps - spent), /*givesUpEarly=*/false);
  const std::optional<Halt> halt = run(after);
  Outcome outcome = halt ? ended(*halt, after) : Outcome{Kind::Agrees};
  outcome.steps = before.stepsTaken();
  for (const Machine *machine : {&after, &before})
    for (const Object &object : openBuffersOf(*machine))
      outcome.extents[*object.buffer] = {object.low, object.high};
  for (const Object &object : openBuffersOf(before))
    outcome.accesses += object.accesses;
  if (outcome.kind == Kind::TooLong && !isSample &&
      after.stepsTaken() >= kRunawaySteps + kNewStepsForEach * before.stepsTaken() && !isSpent())
    settle(outcome, Kind::Doubtful, "the new version runs far longer than the old, and may never end");
  try {
    // Comparing reads what only one of them has touched.
    before.budget.left = after.budget.left = INT64_MAX;
    if (!halt)
      judgeResults(before, after, outcome);
    if (outcome.kind == Kind::Agrees)
      judgeExtents(before, after, outcome);
  } catch (const Halt &stop) {
    outcome = ended(stop, before);
  }
  const bool givesNan = llvm::any_of(input.data.numbers, [](Value number) { return !std::isfinite(number.real()); });
  const bool isRoundingsDoing =
      input.data.reals == Data::Reals::Fine && (before.record.hadCloseCall || after.record.hadCloseCall);
  // The old version may go wrong at these sizes too, in a block that its sample did not finish.
  const bool isUnproven =
      isSample && before.record.isCutShort && interface.hasSizes() && (!halt || halt->kind != Halt::Kind::LaunchLimit);
  if ((outcome.kind == Kind::Differs || outcome.kind == Kind::Doubtful) &&
      (isRoundingsDoing || isUnproven || (before.record.comparedNan && !givesNan)))
    outcome = {Kind::Invalid, "the old version compares a NaN"};
  outcome.records = {std::move(before.record), std::move(after.record)};
  return outcome;
}

void Referee::judgeResults(Machine &before, Machine &after, Outcome &outcome) {
  const Record &first = before.record, &second = after.record;
  const bool isSample = before.input.extent != Input::Extent::Whole;
  if (second.emptyLaunch != 0 && first.emptyLaunch == 0) {
    settle(outcome, Kind::Differs, "the new version launches an empty grid, which is an error",
           placeIn(after.program, second.emptyLaunch));
    return;
  }
  if (isSample && (first.isCutShort || second.isCutShort || first.usedAtomics || second.usedAtomics))
    return;
  Agreement agreement = compareResults(interface, before, after);
  const bool isJudged = agreement.mismatches.empty() || !first.usedAtomics || allowForOrder(before, after, agreement);
  // A program with no buffers of its caller's has only what it fetches from the device.
  const bool goesByDownloads =
      first.downloaded != 0 &&
      llvm::all_of(interface.buffers, [](const Interface::Buffer &each) { return each.isSingle; });
  outcome.compared = agreement.compared + (first.printed != 0 || goesByDownloads ? 1 : 0);
  outcome.isExact =
      agreement.isExact && !goesByDownloads && first.printed == 0 &&
      !(first.overruledRounding || second.overruledRounding || first.usedRealAtomics || second.usedRealAtomics);
  outcome.isBlockForBlock =
      agreement.unmatched == 0 &&
      llvm::equal(first.launches, second.launches, [](const LaunchRecord &a, const LaunchRecord &b) {
        return a.shape.grid == b.shape.grid && a.shape.block == b.shape.block && a.count == b.count;
      });
  const auto mismatches = llvm::make_second_range(agreement.mismatches);
  if (const auto clear =
          llvm::min_element(mismatches, [](const Mismatch &a, const Mismatch &b) { return !a.isNear && b.isNear; });
      clear != mismatches.end()) {
    const Mismatch &mismatch = outcome.mismatch.emplace(*clear);
    settle(outcome, mismatch.isNear || !isJudged ? Kind::Doubtful : Kind::Differs,
           describe(mismatch) + (!isJudged ? ", but the old version's results depend on the order of its threads"
                                 : mismatch.isNear
                                     ? ", which is within rounding, but they are not shown to be equal over the reals"
                                     : ""),
           placeIn(after.program, mismatch.places[kNew]));
    if (const std::optional<Place> origin = placeIn(after.program, mismatch.poisonedAt.value_or(0)))
      outcome.reason += ", as line " + std::to_string(origin->line) + " takes a value that nothing has set";
    outcome.otherPlace = placeIn(before.program, mismatch.places[kOld]);
  } else if (agreement.drift && before.input.data.reals <= Data::Reals::Positive) {
    settle(outcome, Kind::Doubtful, describe(*agreement.drift) + ": equal over the reals, but rounded far apart",
           placeIn(after.program, agreement.drift->places[kNew]));
  } else if (!isSample &&
             (first.printed != second.printed || (goesByDownloads && first.downloaded != second.downloaded))) {
    settle(outcome, Kind::Doubtful,
           first.printed != second.printed ? "the versions print different things"
                                           : "the versions copy different things to the host",
           placeIn(after.program, second.firstPrint));
  } else if (second.brokenRestrict != 0 && first.brokenRestrict == 0) {
    settle(outcome, Kind::Doubtful,
           "the new version gives a `__restrict__` pointer a buffer that another pointer has too",
           placeIn(after.program, second.brokenRestrict));
  }
}

bool Referee::allowForOrder(Machine &before, Machine &after, Agreement &agreement) {
  Input turned = before.input;
  turned.isReversed = !turned.isReversed;
  Machine again(interface, kOld, turned, 2 * before.allowed, /*givesUpEarly=*/false);
  if (run(again))
    return false;
  again.budget.left = INT64_MAX;
  std::set<unsigned> unordered;
  for (const unsigned buffer :
       llvm::to_vector(llvm::make_first_range(compareResults(interface, before, again).mismatches)))
    unordered.insert(buffer);
  const auto isUnordered = [&](const auto &mismatch) { return unordered.contains(mismatch.first); };
  // Threads that take their places from a counter leave the same elements, in some order.
  const uint64_t hash = hashInAnyOrder(interface, before, unordered);
  if (llvm::all_of(agreement.mismatches, isUnordered)) {
    if (hash != hashInAnyOrder(interface, again, unordered))
      return false;
    if (hash != hashInAnyOrder(interface, after, unordered))
      return true;
  }
  std::erase_if(agreement.mismatches, isUnordered);
  agreement.isExact = false;
  return true;
}

void Referee::judgeExtents(Machine &before, Machine &after, Outcome &outcome) {
  constexpr int64_t kDense = 16;
  const bool isSample = before.input.extent != Input::Extent::Whole;
  const bool isComplete = !before.record.isCutShort && !after.record.isCutShort;
  for (const Object &own : openBuffersOf(before)) {
    const Object &other = after.memory.objectOfBuffer(*own.buffer);
    if (isSample && isComplete && !own.isGathered &&
        (other.isTouched() || (own.lastWrite != 0 && !after.record.usedAtomics)))
      outcome.reach =
          std::min(outcome.reach, static_cast<double>(std::max<int64_t>(std::min(own.high, other.high), 1)) /
                                      static_cast<double>(std::max<int64_t>({own.high, other.high, 1})));
  }
  outcome.isDecisive = isSample && isComplete && outcome.reach >= kFullReach && outcome.compared > 0;
  for (const Object &touched : openBuffersOf(after)) {
    const unsigned buffer = *touched.buffer;
    const Object &own = before.memory.objectOfBuffer(buffer);
    const bool isBelow = touched.low<std::min<int64_t>(own.low, 0), isAbove = touched.high> own.high && !isSample;
    // Where data picks the elements, only many picks show where a buffer ends.
    const bool isBounded =
        !own.isGathered || own.accesses * interface.buffers[buffer].layout->bytes >= kDense * (own.high - own.low);
    if ((isBelow || isAbove) && isBounded &&
        (isSample ? isComplete && !own.isGathered : !canReach(before, buffer, touched))) {
      settle(outcome, Kind::Differs,
             "the new version touches `" + interface.nameAt(buffer, isBelow ? touched.low : touched.high - 1) + "`, " +
                 (own.isTouched() ? "which is outside all that the old version can touch"
                                  : "though the old version leaves that buffer alone"),
             placeIn(after.program, touched.edges[isBelow ? 0 : 1]));
      return;
    }
  }
}

bool Referee::canReach(const Machine &before, unsigned buffer, const Object &touched) {
  if (probes.empty())
    probes = probesFor(before.program);
  Input other = before.input;
  for (auto probe = probes.begin(); probe != probes.end() && !isSpent(); ++probe) {
    other.data = *probe;
    Machine machine(interface, kOld, other, 2 * before.allowed, /*givesUpEarly=*/true);
    // What it touched ahead of a race or the end of its budget counts too.
    run(machine);
    if (const Object &own = machine.memory.objectOfBuffer(buffer);
        own.high >= touched.high && std::min<int64_t>(own.low, 0) <= touched.low) {
      std::rotate(probes.begin(), probe, probe + 1);
      return true;
    }
  }
  return isSpent();
}

} // namespace warplint::verify
