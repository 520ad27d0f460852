// Applies the winners, and keeps those with which the rebuilt program passes and is faster.
#pragma once

#include "driver/tune/Ledger.h"
#include "driver/tune/Session.h"
#include "driver/tune/Sources.h"

namespace warplint {

/// Sets the session's latest run, unless it has one. `first` will not do, since capturing takes time of its own. A
/// second run also shows which of the output stays the same.
llvm::Error timeOriginal(const Session::Outcome &first, Session &session);

/// `first` is the run that was captured.
llvm::Error applyWinners(Ledger &ledger, const Session::Outcome &first, Session &session, Sources &sources);

} // namespace warplint
