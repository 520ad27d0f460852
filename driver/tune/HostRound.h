// The last round of `tune`: the fixes of host code, which only a run of the whole program can time.
#pragma once

#include "driver/tune/Ledger.h"
#include "driver/tune/Session.h"
#include "driver/tune/Sources.h"

namespace warplint {

/// `launchFile` holds the session's latest run.
llvm::Error tuneHostCode(Ledger &ledger, const std::string &launchFile, Session &session, Sources &sources);

} // namespace warplint
