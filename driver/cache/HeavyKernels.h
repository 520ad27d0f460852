// The kernels of a file that are slow to parse, since Clang instantiates much of a library for them.
//
// A parse leaves out the bodies of those whose text is as it was, in the hope that their results can be recalled. It is
// void if anything then asks for such a body.
#pragma once

#include "driver/cache/Inputs.h"
#include "driver/unit/Job.h"

#include <clang/AST/ASTContext.h>

namespace warplint {

/// The texts that are worth leaving out of this version of the file, each from the kernel's name to its last brace.
std::vector<std::string> loadHeavyKernels(const Job &job, Inputs &inputs);

/// `readsWholeUnit` says whether some kernel's result hangs on the others' bodies.
void storeHeavyKernels(const Job &job, llvm::ArrayRef<const clang::FunctionDecl *> kernels, bool readsWholeUnit);

} // namespace warplint
