// Turns a `target` region into a lambda, and a call that launches it.
//
// Guarantees: the user's statements keep their places. Iterations go to teams and threads as Clang gives them on a GPU.
// Assumes: code between `teams` and `parallel` may be run by all of a team's threads alike, as it is in SPMD mode.
#pragma once

#include "driver/offload/AstBuilder.h"

#include <clang/AST/StmtOpenMP.h>

namespace warplint {

clang::Stmt *lowerRegion(clang::OMPExecutableDirective &target, const AstBuilder &host);

} // namespace warplint
