// How a finding is put to the test on a GPU, and what came of it.
#pragma once

#include "checks/finding/Fix.h"

#include <optional>

namespace warplint {

/// Bytes of a source that become spaces. Line ends stay, and so do the directives inside, unless it is one itself.
struct Blank {
  std::string file;
  unsigned begin = 0, end = 0;
  bool isDirective = false;

  auto operator<=>(const Blank &) const = default;
};

struct Experiment {
  /// Why it cannot be run; empty if it can.
  std::string obstacle;
  /// What to run, in the runner's words.
  std::string original, twin;
  /// The manifest of the memory that both run on; empty where that is generated.
  std::string capture;
  /// What makes the twin from the original, in words and as edits.
  std::string change;
  std::vector<Edit> edits;
  /// Goes ahead of the twin's source.
  std::string prelude;
  /// Whether the twin must compute what the original does.
  bool isRealFix = false;
  /// Whether no cure can gain more than the twin does, and any may gain less.
  bool isUpperBound = false;
  /// Whether both sides are built without their `printf`s.
  bool isSilenced = false;
  /// What the kernel does not need.
  std::vector<Blank> blanks;
  /// warplint's headers that take the place of missing libraries.
  std::vector<std::string> standIns;
  /// Names a kernel that the compiler would otherwise leave out.
  std::string reference;

  /// For host code, from a recording: the microseconds of one round as it ran, and of its kernels alone.
  std::vector<double> recordedTimes;

  /// The translation unit: its files with the main one first, and its flags as Clang spells them.
  std::vector<std::string> files, flags;
};

enum class Verdict : uint8_t { Confirmed, Harmless, Refuted, Inconclusive, NotRun };

/// In microseconds: the median, and half the interquartile range.
struct Timing {
  double median = 0, spread = 0;
};

struct Validation {
  Verdict verdict = Verdict::NotRun;
  std::string reason;
  std::optional<double> speedup;
  std::optional<Timing> original, twin, control;
  std::string change;
  bool isRealFix = false, isUpperBound = false;
  /// Whether the twin left what the original did; and whether the original itself leaves something else each time.
  bool outputsAgree = false, outputsVary = false;
  /// Whether both ran on the program's own memory.
  bool isCaptured = false;
  /// What the profiler or the compiler saw of the mechanism: a ratio to the ideal, active lanes or stack bytes.
  std::optional<double> counter;
  std::string counterUnit;
  /// Whether the counter is from the user's program, not from generated inputs.
  bool isOnRealData = false;
};

} // namespace warplint
