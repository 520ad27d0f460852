// Runs both versions on one input, and says what that shows.
//
// Guarantees: an input counts only if the old version is sound on it. A buffer is as large as what the old version can
// touch of it on any data.
#pragma once

#include "checks/verify/Results.h"

namespace warplint::verify {

/// The last block of a loop over the grid does not end at the end, but past half of it.
constexpr double kFullReach = 0.875, kLeastReach = 0.45;

struct Outcome {
  enum class Kind : uint8_t {
    Agrees,
    Differs,
    /// They may differ, or not.
    Doubtful,
    /// A version does what the model lacks.
    Unmodelled,
    /// The old version is wrong on this input, or refuses it.
    Invalid,
    TooLong
  };

  Kind kind;
  std::string reason;
  /// Of the reason; for a mismatch, the two stores.
  std::optional<Place> place, otherPlace;
  std::optional<Mismatch> mismatch;
  std::array<Record, 2> records;
  /// Of the old version.
  int64_t steps = 0, accesses = 0;
  int64_t compared = 0;
  bool isExact = false;
  /// Of a sample: how far one version gets into a buffer, as a share of how far the other does; the least of all.
  double reach = 1;
  /// Whether it shows them to agree; and whether they have the same launches, whose blocks store the same elements.
  bool isDecisive = false, isBlockForBlock = false;
  /// The part of each buffer that was touched, in bytes.
  std::map<unsigned, std::pair<int64_t, int64_t>> extents;
};

class Referee {
public:
  /// `mostSteps` is for all runs together.
  Referee(Interface &interface, int64_t mostSteps) : interface(interface), mostSteps(mostSteps) {}

  /// `steps` is what the old version may take.
  Outcome judge(const Input &input, int64_t steps);
  /// Unset if the run does not end well.
  std::optional<Record> recordOf(Side side, const Input &input, int64_t steps);
  bool isSpent() const { return spent >= mostSteps; }

  Interface &interface;
  int64_t spent = 0;

private:
  std::optional<Halt> run(Machine &machine);
  void judgeResults(Machine &before, Machine &after, Outcome &outcome);
  /// Drops the mismatches that the order of the threads explains. Returns false if that cannot be told.
  bool allowForOrder(Machine &before, Machine &after, Agreement &agreement);
  void judgeExtents(Machine &before, Machine &after, Outcome &outcome);
  bool canReach(const Machine &before, unsigned buffer, const Object &touched);
  bool goesBelowBuffers(const Machine &before);

  const int64_t mostSteps;
  /// The buffers that the old version indexes below 0 on its first sound input, as a stencil does its halo.
  std::optional<std::set<unsigned>> haloed;
  /// Other data to show how far the old version can reach; what last did so comes first.
  std::vector<Data> probes;
};

std::optional<Place> placeIn(const Program &program, PlaceId place);

} // namespace warplint::verify
