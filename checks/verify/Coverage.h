// Which outcomes of both versions' conditions the runs have seen, and which of the others matter.
//
// An outcome that no run saw is taken to be dead if its operands come from no data, and larger sizes brought them no
// nearer to it.
#pragma once

#include "checks/verify/Referee.h"

namespace warplint::verify {

class Coverage {
public:
  struct Progress {
    /// Over the whole runs.
    Outcomes outcomes;
    /// The first input that came nearest, and a sample that came nearer still.
    std::optional<Input> best, sample;
    /// What samples saw, and those of them that showed the versions to agree.
    uint8_t seenInSamples = 0, vouchedFor = 0;
    bool isSampleCutShort = false;
    double sampleGap = INFINITY;
    /// By the sizes of the run. A gap that they do not decide comes from data, through control flow.
    std::map<uint64_t, double> gaps;
  };
  /// An outcome that no whole run has seen.
  struct Goal {
    bool isSeenIn(const Outcome &outcome) const;

    Side side;
    unsigned site;
    bool holds;
  };

  explicit Coverage(const Interface &interface);
  /// Returns whether it saw an outcome for the first time. A sample may have to stand for a whole run.
  bool add(const Input &input, const Outcome &outcome, bool isWhole);

  std::vector<Goal> goals() const;
  const Site &siteOf(const Goal &goal) const { return interface.programs[goal.side]->sites[goal.site]; }
  const Progress &progressOf(const Goal &goal) const { return sites[goal.side][goal.site]; }
  bool isSeen(const Goal &goal) const { return (progressOf(goal).outcomes.seen >> goal.holds & 1) != 0; }
  /// Whether the versions could differ there, were it reached.
  bool matters(const Goal &goal) const;
  /// Whether it matters, some input may reach it, and no sample has.
  bool isOpen(const Goal &goal) const;

  bool doesDataDecide() const;
  /// The constants that data is compared with, or those that sizes are. `onlyChanged` leaves out what both versions
  /// have.
  std::vector<Value> thresholds(bool ofData, bool onlyChanged = false) const;

private:
  bool hasTwin(Side side, const Site &site, bool holds) const {
    return keys[side == kOld ? kNew : kOld].contains(site.keys[holds]);
  }

  const Interface &interface;
  std::array<std::vector<Progress>, 2> sites;
  std::array<std::set<uint64_t>, 2> keys;
  bool hasRunUnscaled = false;
};

} // namespace warplint::verify
