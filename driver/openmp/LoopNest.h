// The loops that a directive shares out, and their heads once they are.
#pragma once

#include "driver/openmp/Tokens.h"

namespace warplint {

class LoopNest {
public:
  /// Unset if the statement does not start with that many loops in OpenMP's canonical form.
  static std::optional<LoopNest> read(Tokens statement, unsigned depth);

  void writeTrips(TokenWriter &out) const;
  /// Writes all up to the innermost body. `first` and `stride` count iterations.
  void writeHeads(TokenWriter &out, const char *first, const char *stride) const;

  /// The innermost body, and the braces that close around it.
  Tokens rest;

private:
  struct Loop {
    /// The braces and pragmas ahead of it.
    Tokens lead;
    clang::SourceLocation place;
    /// `int i`, or `i` alone.
    Tokens declarator;
    Tokens start, condition, bound, step;
    bool isInclusive = false, countsDown = false;
  };

  static std::optional<Loop> readHead(Tokens head);
  static void writeTrips(TokenWriter &out, const Loop &loop);
  /// Writes what stands between a value and the iterations to move it on by.
  static void writeStep(TokenWriter &out, const Loop &loop);

  std::vector<Loop> loops;
};

} // namespace warplint
