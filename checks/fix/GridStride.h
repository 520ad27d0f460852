// A kernel that is one loop over the grid, and so does the same work in a grid of any size.
#pragma once

#include <clang/AST/Decl.h>

namespace warplint {

/// Whether the grid only decides which thread takes which trip: the loop steps by what all blocks' starts span, carries
/// nothing from pass to pass, and is all that has effects.
bool onlyStridesOverGrid(const clang::FunctionDecl &kernel);

} // namespace warplint
