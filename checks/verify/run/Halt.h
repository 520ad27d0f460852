// How a run ends early.
#pragma once

#include "checks/verify/code/Numbers.h"

namespace warplint::verify {

/// Thrown from any depth of a run, and caught where the run or a sampled block was started.
struct Halt {
  enum class Kind : uint8_t {
    /// The program is wrong on this input, or refuses it.
    Fault,
    Race,
    LaunchLimit,
    Unmodelled,
    /// It needs a value that the run left undecided.
    Undecided,
    TooLong,
  };

  Kind kind;
  /// Follows "the new version".
  std::string message;
  PlaceId place = 0;
  /// The other access of a race, or the use of what was undefined.
  PlaceId other = 0;
};

[[noreturn]] inline void haltOnPoison(Value poison, PlaceId place) {
  if (poison.tag == kUndecided)
    throw Halt{Halt::Kind::Undecided, "depends on the time, its command line, or something else that a run leaves open",
               place};
  throw Halt{Halt::Kind::Fault, "uses a value that is undefined, such as memory that nothing has written",
             static_cast<PlaceId>(poison.tag), place};
}

/// The bits of a value that decides what is done.
inline uint64_t definite(Value value, PlaceId place) {
  if (value.isPoison())
    haltOnPoison(value, place);
  return value.bits;
}

/// Work is counted in steps, each about one instruction, so that no answer depends on a clock.
struct Budget {
  void spend(int64_t steps) {
    left -= steps;
    if (left < 0)
      runOut();
  }
  [[noreturn]] static void runOut() { throw Halt{Halt::Kind::TooLong, "runs too long"}; }

  int64_t left;
};

} // namespace warplint::verify
