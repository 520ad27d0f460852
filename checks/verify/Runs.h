// The runs that one comparison has made, and the answer that follows from them.
#pragma once

#include "checks/finding/Comparison.h"
#include "checks/verify/Coverage.h"

namespace warplint::verify {

class Runs {
public:
  /// What is kept of an outcome.
  struct Summary {
    bool agrees() const { return kind == Outcome::Kind::Agrees; }

    Outcome::Kind kind;
    int64_t steps = 0, accesses = 0, compared = 0;
    double reach = 1;
    bool isCutShort = false;
  };

  Runs(Interface &interface, int64_t mostSteps)
      : interface(interface), referee(interface, mostSteps), coverage(interface) {}

  /// Runs an input, unless it has been. The outcome is dropped if `counts` refuses it.
  Summary attempt(const Input &input, int64_t steps, llvm::function_ref<bool(const Outcome &)> counts = nullptr);
  Summary add(const Input &input, const Outcome &outcome);
  void doubt(const std::string &reason) { doubts.push_back({Outcome::Kind::Doubtful, reason}); }
  /// Where all runs have agreed bit for bit, sees whether that is because the operations are the same.
  void testRounding(const Input &base, int64_t steps);
  bool hasWholeRun() const { return wholeRuns > 0; }
  bool hasDifference() const { return difference.has_value(); }
  bool hasDoubt() const { return !doubts.empty() || referee.isSpent(); }
  /// After a doubt, only a witness can change the answer, and it is worth less.
  bool isOver() const {
    return difference || referee.isSpent() || (!doubts.empty() && referee.spent > kStepsAfterDoubt);
  }
  bool isUnmodelled() const;
  /// Its entry, its place and its times are left to the caller.
  Comparison conclude();

  Interface &interface;
  Referee referee;
  Coverage coverage;
  /// The inputs that were the first to reach an arm.
  std::vector<Input> pioneers;
  /// Set where nothing else can be run. It then holds for a sample that agrees block for block.
  bool takesSamplesForWhole = false;

private:
  static constexpr int64_t kStepsAfterDoubt = 100'000'000;
  struct Attempt {
    Input input;
    int64_t steps;
    Summary summary;
  };

  Comparison conclusionOfDifference();
  std::string describeRuns() const;

  std::vector<Attempt> attempts;
  std::optional<std::pair<Input, Outcome>> difference;
  std::vector<Outcome> doubts;
  /// The first run that did not count.
  std::optional<Outcome> failure;
  int64_t wholeRuns = 0, samples = 0;
  bool isExact = true;
  /// The largest size of a whole run, and the scale of the longest.
  double largestSize = 0;
  std::pair<int64_t, std::map<int64_t, int64_t>> longest;
};

/// The scalars and the null pointers.
std::vector<Comparison::Setting> settingsOf(const Input &input, const Interface &interface, bool onlySizes = false);

} // namespace warplint::verify
