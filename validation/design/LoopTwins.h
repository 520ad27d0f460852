// What-ifs that change how threads go through a loop.
#pragma once

#include "checks/ast/Edits.h"
#include "validation/design/Inputs.h"

namespace warplint {

// Each makes no edit where the loop is not of a form that allows it.

/// Multiplies a loop's step. With `share`, that expression says which of the trips between a thread takes.
void lengthenStep(const clang::Stmt &loop, int64_t factor, llvm::StringRef share, Editor &editor);

/// Lets all of a block's threads past the test of the thread index that keeps most of them from the loop.
void openGuard(const KernelView &view, const Observations &run, const clang::Stmt &loop, Editor &editor);

/// For each load in the loop that moves evenly: how many bytes in one iteration.
std::map<SiteId, int64_t> stridesIn(const Observations &run, SiteId loop);

/// A loop from 0 to a small constant, whose counter can be named at `code`.
struct ShortLoop {
  llvm::StringRef counter;
  int64_t trips;
};
std::optional<ShortLoop> shortLoopAround(const clang::Stmt &code, clang::ASTContext &ast);

} // namespace warplint
