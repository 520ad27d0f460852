// Changes to source text.
#pragma once

#include "checks/finding/Place.h"
#include "checks/target/Target.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <vector>

namespace warplint {

struct Edit {
  /// `place.endColumn` is on `endLine`.
  Place place;
  unsigned endLine = 0;
  /// In bytes from the start of the file as it is stored.
  unsigned offset = 0;
  std::string original, replacement;

  auto operator<=>(const Edit &) const = default;
};

/// What a fix does to its kernel's launches.
struct LaunchChange {
  void applyTo(Dim3 &grid, Dim3 &block) const {
    for (size_t axis = 0; axis < grid.size(); ++axis)
      grid[axis] *= gridFactors[axis];
    grid[0] = (grid[0] + gridDivisor - 1) / gridDivisor;
    block[0] = blockWidth != 0 ? blockWidth : block[0];
    if (swapsBlockAxes)
      std::swap(block[0], block[1]);
  }
  int64_t gridFactor() const { return gridFactors[0] * gridFactors[1] * gridFactors[2]; }

  bool operator==(const LaunchChange &) const = default;

  Dim3 gridFactors{1, 1, 1};
  /// 0 where it stays.
  int64_t blockWidth = 0;
  /// Along x, rounding up.
  int64_t gridDivisor = 1;
  bool swapsBlockAxes = false;
};

struct Fix {
  std::string description;
  /// Whether it keeps the results, and suits every launch.
  bool isSafe = false;
  std::vector<Edit> edits;
  /// Those that run the edited text. Two fixes that share one have not been tried together.
  std::vector<std::string> kernels;

  bool operator==(const Fix &) const = default;
};

/// Applies the edits that are for `file`; those at one offset go in the order given. Fails if they overlap, or if the
/// text is not what they were made for.
llvm::Expected<std::string> applyEdits(llvm::StringRef file, llvm::StringRef text, llvm::ArrayRef<Edit> edits);

/// One edit that does what all of these do. They are for the file that holds `text`, and there is at least one.
llvm::Expected<Edit> joinEdits(llvm::StringRef text, llvm::ArrayRef<Edit> edits);

} // namespace warplint
