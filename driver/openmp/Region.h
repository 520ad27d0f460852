// Spells a `target` region as a lambda, and a call that launches it.
//
// Guarantees: the user's tokens keep their places. Iterations go to teams and threads as Clang gives them on a GPU.
// Assumes: code between `teams` and `parallel` may be run by all of a team's threads alike, as it is in SPMD mode.
#pragma once

#include "driver/openmp/Directive.h"

#include <clang/Sema/Sema.h>

namespace warplint {

void writeRegion(const Directive &directive, Tokens statement, clang::Sema &sema, TokenWriter &out);
/// For each array of a `map` clause a call of `function`, with its length and the ways in which it is copied.
void writeMaps(const Directive &directive, const char *function, TokenWriter &out);

} // namespace warplint
