// The time of a matrix product in a library, from its size.
//
// Guarantees: a product is never faster than its bytes or its launch allow.
// Assumes: a slowdown that was measured on a large product is one of the arithmetic alone.
#pragma once

#include "checks/target/Target.h"

namespace warplint {

struct LibraryProduct {
  /// On the matrix units, with its arithmetic `slowdown` times slower than at their best.
  double microseconds(const Target &target, double slowdown = 1) const;

  double multiplyAdds, bytes;
  MatrixType type;
};

} // namespace warplint
