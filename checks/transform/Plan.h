// What some steps have made of a kernel: its edits, what they take for granted, and what becomes of its launches.
#pragma once

#include "checks/finding/Fix.h"
#include "checks/transform/Extents.h"

#include <map>
#include <set>

namespace warplint {

/// An edit with none of these is safe. The first few are things that it changes.
enum class Assumption : uint8_t {
  OrderOfWork,
  OrderOfSums,
  Rounding,
  LowerPrecision,
  LaterErrors,
  OtherCallers,
  SpeedOfOthers,
  NoOtherLaunch,
  NoOtherCaller,
  WidthIsMultiple,
  BlockStaysSquare,
  GridCoversItems,
  BuffersApart,
  BuffersAligned,
  BuffersCoverItems,
  IterationsApart,
  ElementIsOwn,
  ElementExists,
  OnlyAdds,
  NoNan,
  FloatRange,
  PositiveBases,
  SmallAngles,
  GridWithinLimit,
  IndicesInRow,
  IndicesInArray,
  SharedRoom,
  LengthIsMultiple,
  HostObjectsApart,
  LoopRuns,
  BuiltForTensorCores,
};

struct Plan {
  /// "give each item a warp, which changes ... and assumes that ...".
  Fix toFix() const;
  /// What a launch becomes. `arguments` are its integers, by parameter.
  Shape shapeOf(const Shape &before, llvm::ArrayRef<int64_t> arguments = {}) const;
  /// The values that a launch of that shape gives the new parameters.
  std::vector<int64_t> addedArgumentsOf(const Shape &before) const;
  size_t addedParameters() const { return addedArgumentsOf({{1, 1, 1}, {1, 1, 1}}).size(); }
  bool editsLaunch(const Place &launch) const { return editsEveryLaunch || launches.contains(launch); }

  std::string action;
  std::vector<Edit> edits;
  /// Each with the name or the number that its words need.
  std::map<Assumption, std::string> assumptions;
  std::vector<std::string> helpers;

  std::vector<Relaunch> relaunches;
  std::set<Place> launches;
  bool editsEveryLaunch = false;

  /// Whether its steps have shown that it keeps the results, so that a trial which cannot be run is no objection.
  bool isProved = true;
  /// Whether a grid is worked out anew, or by a function of the user's, so that it cannot be told from the old one.
  bool hasNewGrid = false;
  /// Whether it deals the same items to other blocks. A few blocks of each version then do different work.
  bool movesItems = false;
  /// Whether it works for a grid of any size, so that a few more blocks try it as well as many do.
  bool suitsAnyGrid = false;
  /// Whether the kernel steps by the number of threads in the grid, which must then fit an `int`.
  bool stridesOverGrid = false;
  /// How many threads share a loop that one ran.
  int64_t sharers = 1;
};

} // namespace warplint
