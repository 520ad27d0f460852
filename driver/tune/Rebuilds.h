// Applies the winners, and keeps those with which the rebuilt program passes and is faster.
#pragma once

#include "driver/tune/Ledger.h"
#include "driver/tune/Session.h"
#include "driver/tune/Sources.h"

namespace warplint {

/// `first` is the run that was captured.
llvm::Error applyWinners(Ledger &ledger, const Session::Outcome &first, Session &session, Sources &sources);

} // namespace warplint
