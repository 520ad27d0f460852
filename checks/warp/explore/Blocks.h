// Looks at a few warps of other blocks: whether blocks differ in their work, and how far the whole grid reaches.
//
// Guarantees: where blocks are alike it runs one warp to find that out.
// Assumes: a block's work changes slowly, or at random, with its place in the grid.
#pragma once

#include "checks/warp/explore/Observations.h"
#include "checks/warp/run/Run.h"

namespace warplint {

/// A block that is typical of where the grid's work is.
struct BlockChoice {
  void applyTo(Scenario &scenario) const;

  /// Along each axis, from 0 to 1. Unset where the sampler's own block will do.
  std::optional<std::array<double, 3>> place;
  /// The work of the mean block and of the slowest, over this one's.
  double mean = 1, slowest = 1;
  /// Below 1 where the grid is far larger than its data.
  double busyShare = 1;
};

/// Unset where the blocks are alike.
std::optional<BlockChoice> chooseBlock(Model &model, const Observations &run);

/// Where `run`'s block lies outside the data, as in the empty half of a triangle: the first probe that lies inside.
std::optional<BlockChoice> chooseInsideData(Model &model, const Observations &run);

/// The mean block's work over that of `run`'s, where a short axis of the grid ends in blocks that are partly empty.
double meanWithLastBlocks(Model &model, const Observations &run);

/// Whether a block has far more to do than `run`'s, as where one thread of the grid sums up.
bool isSpecial(const Dim3 &block, Model &model, const Observations &run);

std::map<SiteId, Span> spansOfGrid(Model &model, const Observations &run);

} // namespace warplint
