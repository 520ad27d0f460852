// The round of `tune` that tries the fixes of host code, which only a run of the whole program can time.
#pragma once

#include "driver/tune/Ledger.h"
#include "driver/tune/Session.h"
#include "driver/tune/Sources.h"

namespace warplint {

class HostRound {
public:
  /// `launchFile` holds the run `first`, without its captures.
  static llvm::Expected<HostRound> run(const Session::Outcome &first, const std::string &launchFile, Session &session,
                                       Sources &sources);

  /// Makes the ledger of the later rounds start from the program as it was before this one.
  void addTo(Ledger &later) const;

private:
  std::vector<TunedKernel> warnings;
  /// Unset if no edit was kept.
  std::optional<Session::Outcome> original;
};

} // namespace warplint
