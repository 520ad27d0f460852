// Reads what matters for parsing from an nvcc, Clang or GCC command line.
#pragma once

#include "checks/target/Architecture.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <string>
#include <vector>

namespace warplint {

struct CompilerFlags {
  /// For Clang: macros, include paths, forced includes and the standard. Nothing else is passed on, so no flag from
  /// a project can load a plugin or write a file.
  std::vector<std::string> arguments;
  /// The last AMD GPU named, else the newest NVIDIA one.
  std::optional<Architecture> architecture;
  /// A standard older than the C++17 that warplint's own headers need, such as `c++14`.
  std::string olderStandard;
  /// Whether the command compiles device code whatever the file is called, and whether that is HIP.
  bool forcesCuda = false, isHip = false;
};

/// As a shell would, with nothing expanded.
std::vector<std::string> splitCommandLine(llvm::StringRef text);

/// `command` starts with the compiler, or with launchers such as ccache and then the compiler. Paths and options
/// files are relative to `directory`. Fails only on an options file.
llvm::Expected<CompilerFlags> translateCommand(llvm::ArrayRef<std::string> command, llvm::StringRef directory,
                                               llvm::vfs::FileSystem &files);

/// The same for bare flags, as a user writes them: nvcc's options are known, but commas do not split.
llvm::Expected<CompilerFlags> translateFlags(llvm::ArrayRef<std::string> flags, llvm::StringRef directory);

} // namespace warplint
