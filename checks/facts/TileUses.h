// Whether a shared array is used only element by element, within its rows, so that the rows may be spaced out.
#pragma once

#include "checks/target/Target.h"

#include <clang/AST/Expr.h>

namespace warplint {

/// What a tile's uses ask of a longer row.
struct TileUses {
  /// Rows must stay a multiple of this many bytes.
  int64_t alignment = 1;
  /// The `ldm` arguments that give the row's length.
  std::vector<const clang::Expr *> pitches;
  /// The last subscript of each use.
  std::vector<const clang::Expr *> indices;
  /// Whether some index is not shown to stay in its row.
  bool mayLeaveRow = false;
  /// How many places name the tile.
  size_t count = 0;
};

/// Unset where a use may depend on the rows being contiguous, or on their length. `block` has 0 where it is not known;
/// there, `assumed` stands in, but not to keep an index within a constant row.
std::optional<TileUses> usesOf(const clang::VarDecl &tile, const Dim3 &block, const Dim3 &assumed);

/// How often a function's text names the tile, also in types and in arms that an instance drops.
size_t mentionsOf(const clang::VarDecl &tile);

} // namespace warplint
