// Precompiles the libraries' headers that a file includes, which are most of its parse. Files and runs share the
// result.
#pragma once

#include "driver/cache/Inputs.h"
#include "driver/cache/Store.h"
#include "driver/job/Job.h"

namespace warplint {

struct Preamble {
  /// Where Clang finds the source and its precompiled form, both in memory.
  static constexpr llvm::StringLiteral kSource = "/warplint/preamble.cu", kCompiled = "/warplint/preamble.pch";

  /// Loads it from the cache, or builds and stores it. Unset if the headers have an error, which the parse must see.
  static std::optional<Preamble> obtain(const Job &job, const std::string &includes, Inputs &inputs);

  /// The inputs, with its two files.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> layOver(Inputs &inputs) const;

  std::string includes;
  Entry entry;
  llvm::StringRef compiled;
};

} // namespace warplint
