// Times each kernel's candidates against it, on the memory that its launches had.
#pragma once

#include "driver/tune/Ledger.h"
#include "driver/tune/Session.h"

namespace warplint {

/// Gives each kernel its winners, or the reason why it has none. `architecture` is as in `sm_90`. It leaves `reserve`
/// of the budget.
llvm::Error timeCandidates(llvm::MutableArrayRef<TunedKernel> kernels, llvm::StringRef architecture, Session &session,
                           Session::Seconds reserve);

} // namespace warplint
