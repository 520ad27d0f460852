// Has `compare` judge the fixes of a round together, with the host's code, before they are applied.
//
// Each has passed its own trial, which ran its kernel alone. So only a witness refuses it here, not a doubt.
#pragma once

#include "driver/options/Options.h"
#include "driver/rewrite/Rewrite.h"

namespace warplint {

class FixCheck {
public:
  explicit FixCheck(const Options &options) : options(options) {}

  /// The round that these findings make on top of `text`, without the fixes that change results.
  llvm::Expected<FixRound> roundOf(std::vector<Finding> findings, Rewrite &text);

  /// Why each was left out, by its finding's fingerprint.
  std::map<std::string, Remark> refused;

private:
  /// Empty if none was found.
  llvm::Expected<std::string> differenceOf(llvm::ArrayRef<Edit> edits, Rewrite &text) const;

  const Options &options;
};

} // namespace warplint
