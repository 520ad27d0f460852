// Reads a Makefile's variables, conditionals and rules, and runs nothing: a function's result is unknown.
#pragma once

#include "driver/buildfiles/Words.h"

#include <llvm/ADT/StringRef.h>

namespace warplint {

/// The recipe that compiles `source` under a plain `make`; else the first that runs a GPU's compiler; else nothing.
Words commandInMakefile(llvm::StringRef makefile, llvm::StringRef source);

/// The first command under `make run` or `make bench` that starts a program made of `source`; else nothing.
Words runInMakefile(llvm::StringRef makefile, llvm::StringRef source);

} // namespace warplint
