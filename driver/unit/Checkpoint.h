// Stops a parse behind the leading includes of a file that is being edited, so that it can go on from there for each
// new version of the file. Nothing is serialised: the caller keeps the stopped process, and forks it.
#pragma once

#include "driver/cache/Inputs.h"

#include <clang/Lex/Preprocessor.h>

namespace warplint {

class Checkpoint {
public:
  /// Brings the stopped parse up to date. Fails if the file's size or any text that has been read has changed.
  using Renew = llvm::function_ref<bool()>;

  /// `file` must be one of the overlays of `inputs`. The parse goes on when `stop` returns.
  Checkpoint(std::string file, Inputs &inputs, std::function<void(Renew)> stop)
      : file(std::move(file)), inputs(inputs), stop(std::move(stop)) {}

  /// Only the first parse to get there stops. `renewMore` sees to what it knows that did not come through `inputs`.
  void watch(clang::Preprocessor &preprocessor, std::function<bool()> renewMore);

  bool wasReached = false;
  /// Set if the stopped parse turns out to be of no use.
  bool isWasted = false;

private:
  class Watcher;

  const std::string file;
  Inputs &inputs;
  const std::function<void(Renew)> stop;
};

} // namespace warplint
