// What an analysis produces. Plain values: they outlive the AST and cross process boundaries.
#pragma once

#include "checks/finding/Experiment.h"
#include "checks/finding/Names.h"
#include "checks/target/Target.h"

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warplint {

enum class Severity : uint8_t { Note, Warning };

/// Why a finding is only a note, whatever its gain.
enum class Caveat : uint8_t {
  None,
  /// The algorithm or its data bring the cost with them.
  Inherent,
  /// It rests on something that was assumed.
  Unsure,
  /// The launch is too short, or the cure too much work, for the gain.
  Small,
  /// Another finding has a better cure for the same fault.
  Outdone,
  /// Nothing launches the kernel.
  Dead,
};

struct Remark {
  Place place;
  std::string message;

  bool operator==(const Remark &) const = default;
};

/// Sectors or wavefronts per request.
struct Prediction {
  double actual = 0;
  double ideal = 0;
};

struct WitnessArgument {
  std::string name;
  double value = 0;
  bool assumed = false;
};

/// A launch under which a finding happens.
struct Witness {
  Dim3 grid{};
  Dim3 block{};
  bool blockAssumed = false;
  std::vector<WitnessArgument> arguments;
};

/// Where each lane of one warp went.
struct Picture {
  /// `sector`, `bank`, `arm` or `trips`; empty where there is no picture.
  std::string unit;
  /// -1 for an idle lane.
  std::vector<int> lanes;
};

struct Finding {
  CheckId check = CheckId::NotAnalysed;
  /// Set by `grade`.
  Severity severity = Severity::Note;
  Caveat caveat = Caveat::None;
  Place place;
  std::string sourceLine;
  /// Empty for a library call.
  std::string kernel;
  /// The code at fault with no white space, and the kernel that holds it: what stays the same when lines move.
  std::string subject;
  std::string fingerprint;
  Cause cause = Cause::None;
  std::string message;
  std::string help;
  /// How many times faster a fix is estimated to make the kernel. Unset where the code is wrong, not slow.
  std::optional<double> speedup;
  /// Where data decides, `speedup` is the least gain and this the greatest.
  std::optional<double> mostSpeedup;
  /// What the cure would save of a recorded program's time.
  std::optional<double> savedMicroseconds;
  /// The same by the model, for the sizes and the loops that the source shows or that are assumed.
  std::optional<double> estimatedSaving;
  std::optional<Prediction> predicted;
  std::vector<Remark> notes;
  /// Other lines with the same cause and cure.
  std::vector<Place> also;
  /// Other kernels that it stands for, each by its name and its line.
  std::vector<Remark> otherKernels;
  std::optional<Witness> witness;
  /// Those that it holds on.
  std::vector<std::string> targets;
  Picture picture;
  /// The finding does not hold if another file of the project has one of these words.
  std::vector<std::string> waivers;
  std::optional<Fix> fix;
  /// An edit that was tried in its place, and why it is not offered.
  std::string refusedFix;
  /// Whether there is an edit, which was not tried since its file has had its share of trials.
  bool isFixUntried = false;
  std::optional<Experiment> experiment;
  std::optional<Validation> validation;
  /// The kernel's time by the model; 0 if it was not weighed.
  double microseconds = 0;
};

/// Calls `visit` with every place in the finding.
void forEachPlace(Finding &finding, llvm::function_ref<void(Place &)> visit);

/// Leaves one finding for a check and a line, the most costly, and puts the most costly first.
void mergeFindings(std::vector<Finding> &findings);

} // namespace warplint
