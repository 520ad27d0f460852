// Puts plain C++ in the place of Clang's OpenMP directives, so that the model needs to know none of them.
//
// A target region becomes the launch of a lambda. The calls that are added are declared in `warplint/openmp.h`.
//
//   #pragma omp target teams distribute parallel for        launch(teamsFor(n, 128), 128, [x, n] {
//   for (int i = 0; i < n; ++i)                               for (int i = threadOfLeague(); i < n; i +=
//   threadsOfLeague())
//     x[i] = 0;                                                 x[i] = 0; });
#pragma once

#include "checks/ast/ParsedUnit.h"

namespace warplint {

void lowerOpenMp(ParsedUnit &unit);

} // namespace warplint
