#include "checks/verify/Runs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint::verify {
namespace {

using Kind = Outcome::Kind;
using Results = Comparison::Results;
using Slot = Interface::Slot;

std::string describe(const std::array<int64_t, 3> &size) {
  return size[1] * size[2] == 1 ? std::to_string(size[0])
                                : llvm::formatv("dim3({0}, {1}, {2})", size[0], size[1], size[2]).str();
}

std::string describe(const std::map<int64_t, int64_t> &scale) {
  return llvm::join(llvm::map_range(scale,
                                    [](const auto &size) {
                                      return llvm::formatv("{0} scaled down to {1}", size.first, size.second).str();
                                    }),
                    " and ");
}

/// The first scalars of a buffer from where it is touched, and where that ends.
std::string describeContents(Interface &interface, unsigned buffer, std::pair<int64_t, int64_t> extent,
                             const Input &input) {
  constexpr size_t kMostShown = 8;
  const Layout &layout = *interface.buffers[buffer].layout;
  std::vector<std::string> values;
  forEachField(layout, extent.first, std::min<int64_t>(extent.second, extent.first + 8 * (kMostShown + 1)),
               [&](int64_t element, const Layout::Field &field, int64_t) {
                 if (!field.pointee && field.privateTo.empty())
                   values.push_back(describe(interface.initial(buffer, element, field, input), field.type));
               });
  if (values.size() > kMostShown)
    values.resize(kMostShown), values.push_back("... up to " + interface.nameAt(buffer, extent.second - 1));
  return values.empty() ? ""
                        : (extent.first == 0 ? "" : "from " + interface.nameAt(buffer, extent.first) + ": ") +
                              llvm::join(values, ", ");
}

} // namespace

std::vector<Comparison::Setting> settingsOf(const Input &input, const Interface &interface, bool onlySizes) {
  std::vector<Comparison::Setting> settings;
  for (const auto [slot, number] : llvm::zip(interface.slots, input.numbers))
    if (onlySizes && slot.kind != Slot::Kind::Size)
      continue;
    else if (slot.kind == Slot::Kind::Real)
      settings.emplace_back(slot.name, describe(Value::ofReal(number), slot.field->type));
    else if (slot.kind != Slot::Kind::Pointer || number == Input::kNull)
      settings.emplace_back(slot.name,
                            slot.kind == Slot::Kind::Pointer ? "null" : std::to_string(static_cast<int64_t>(number)));
  if (interface.programs[kOld]->isKernel)
    settings.emplace_back("the launch", "<<<" + describe(input.shapes[kOld].grid) + ", " +
                                            describe(input.shapes[kOld].block) + ">>>");
  return settings;
}

Runs::Summary Runs::attempt(const Input &input, int64_t steps, llvm::function_ref<bool(const Outcome &)> counts) {
  for (const Attempt &earlier : attempts)
    if (earlier.input == input && (earlier.summary.kind != Kind::TooLong || earlier.steps >= steps))
      return earlier.summary;
  if (isOver())
    return {Kind::TooLong};
  const Outcome outcome = referee.judge(input, steps);
  const bool isJudged = outcome.kind != Kind::Invalid && outcome.kind != Kind::TooLong;
  if (counts && isJudged && !counts(outcome))
    return {Kind::Invalid};
  return attempts.emplace_back(input, steps, add(input, outcome)).summary;
}

Runs::Summary Runs::add(const Input &input, const Outcome &outcome) {
  if (outcome.kind == Kind::Differs) {
    difference.emplace(input, outcome);
  } else if (outcome.kind == Kind::Doubtful || outcome.kind == Kind::Unmodelled) {
    doubts.push_back({outcome.kind, outcome.reason, outcome.place});
  } else if (outcome.kind != Kind::Agrees) {
    failure = failure ? failure : Outcome{outcome.kind, outcome.reason, outcome.place};
  } else {
    const bool isWhole =
        input.extent == Input::Extent::Whole || (takesSamplesForWhole && outcome.isDecisive && outcome.isBlockForBlock);
    if (coverage.add(input, outcome, isWhole))
      pioneers.push_back(input);
    if (!isWhole) {
      ++samples;
    } else if (outcome.compared > 0 &&
               (!outcome.records[kOld].launches.empty() || !outcome.records[kOld].products.empty())) {
      ++wholeRuns;
      isExact &= outcome.isExact;
      longest = std::max(longest, {outcome.steps, input.scale});
      for (const auto [slot, number] : llvm::zip(interface.slots, input.numbers))
        largestSize = std::max(largestSize, slot.kind == Slot::Kind::Size ? number : 0);
    }
  }
  return {outcome.kind,     outcome.steps, outcome.accesses,
          outcome.compared, outcome.reach, outcome.records[kOld].isCutShort || outcome.records[kNew].isCutShort};
}

void Runs::testRounding(const Input &base, int64_t steps) {
  // Two orders of a sum round alike by chance about one time in three.
  constexpr int64_t kEnough = 12;
  const int64_t most = referee.spent + kStepsAfterDoubt / 4;
  pioneers.insert(pioneers.begin(), base);
  for (Input input : pioneers) {
    input.roundsCoarsely = true;
    input.data.reals = input.data.reals == Data::Reals::Plain || input.data.integers != base.data.integers
                           ? Data::Reals::Fine
                           : input.data.reals;
    for (int64_t compared = 0; compared < kEnough && isExact && !isOver() && referee.spent < most; ++input.data.seed) {
      const Outcome outcome = referee.judge(input, 2 * steps);
      const bool isLost = outcome.kind == Kind::Invalid || outcome.kind == Kind::TooLong;
      isExact = isLost || (outcome.kind == Kind::Agrees && (outcome.isExact || outcome.compared == 0));
      compared += outcome.compared > 0 ? outcome.compared : kEnough;
    }
  }
}

bool Runs::isUnmodelled() const {
  return !doubts.empty() && llvm::all_of(doubts, [](const Outcome &each) { return each.kind == Kind::Unmodelled; });
}

Comparison Runs::conclusionOfDifference() {
  constexpr int64_t kStepsToSimplify = 2'000'000;
  auto [input, outcome] = *difference;
  const int64_t enough = referee.spent + 10 * kStepsToSimplify;
  // A buffer matters if the difference goes once it holds zeros.
  for (const unsigned buffer : llvm::to_vector(llvm::make_first_range(outcome.extents))) {
    Input simpler = input;
    simpler.data.zeroed.insert(buffer);
    if (referee.spent < enough && outcome.steps < kStepsToSimplify)
      if (Outcome again = referee.judge(simpler, std::max(2 * outcome.steps, kStepsToSimplify));
          again.kind == Kind::Differs && again.mismatch.has_value() == outcome.mismatch.has_value())
        std::tie(input, outcome) = std::pair(std::move(simpler), std::move(again));
  }
  Comparison::Witness witness{.arguments = settingsOf(input, interface), .newPlace = outcome.place};
  (outcome.mismatch ? witness.oldPlace : witness.otherPlace) = outcome.otherPlace;
  if (outcome.mismatch)
    std::tie(witness.element, witness.before, witness.after) =
        std::tie(outcome.mismatch->element, outcome.mismatch->values[kOld], outcome.mismatch->values[kNew]);
  for (const auto [buffer, extent] : outcome.extents)
    if (std::string contents =
            input.data.zeroed.contains(buffer) ? "" : describeContents(interface, buffer, extent, input);
        !contents.empty())
      witness.inputs.emplace_back(interface.buffers[buffer].name, std::move(contents));
  std::string reason = outcome.reason;
  if (input.isRepeated)
    reason += ", when it is called twice";
  if (!input.scale.empty())
    reason += ", with " + describe(input.scale);
  return {.results = Results::Different,
          .reason = std::move(reason),
          .cause = outcome.place,
          .witness = std::move(witness)};
}

std::string Runs::describeRuns() const {
  std::string text = llvm::formatv("in {0} run{1}", wholeRuns, wholeRuns == 1 ? "" : "s");
  if (takesSamplesForWhole)
    text += " of only a few blocks of each launch";
  if (largestSize > 0)
    text += llvm::formatv(" with sizes up to {0}", static_cast<int64_t>(largestSize));
  if (!longest.second.empty())
    text += ", with " + describe(longest.second);
  if (samples > 0 && !takesSamplesForWhole && (largestSize > 0 || !longest.second.empty()))
    text += longest.second.empty() ? ", and in a sample of the blocks at larger sizes"
                                   : ", and in a sample of the blocks at full size";
  if (interface.programs[kOld]->isKernel && !attempts.empty())
    text += ", in blocks of " + describe(attempts.back().input.shapes[kOld].block);
  return text;
}

Comparison Runs::conclude() {
  if (difference)
    return conclusionOfDifference();
  if (!doubts.empty())
    return {.reason = doubts.front().reason, .cause = doubts.front().place};
  if (wholeRuns == 0 && failure)
    return {.reason = (failure->kind == Kind::Invalid ? "no input was found that can be compared: "
                                                      : "it is too large to run: ") +
                      failure->reason,
            .cause = failure->place};
  if (wholeRuns == 0)
    return {.reason = "no run launched a kernel and stored something that outlives it"};
  for (const Coverage::Goal &goal : coverage.goals())
    if (const Site &site = coverage.siteOf(goal); coverage.isOpen(goal))
      return {.reason =
                  llvm::formatv("no run made {0} {1} in the {2} version", site.text,
                                goal.holds != site.isNegated ? "true" : "false", goal.side == kOld ? "old" : "new"),
              .cause = placeIn(*interface.programs[goal.side], site.place)};
  if (referee.isSpent())
    return {.reason = "the budget ended before all inputs were tried"};
  return {.results = isExact ? Results::Same : Results::Reordered,
          .reason = (isExact ? "bit for bit " : "equal over the reals ") + describeRuns()};
}

} // namespace warplint::verify
