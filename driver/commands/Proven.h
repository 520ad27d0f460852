// `validate --fix`: the fixes that a GPU found faster, with the same outputs.
#pragma once

#include "driver/rewrite/Rewrite.h"
#include "driver/summary/Summary.h"

namespace warplint {

/// Takes the fix from every other finding.
void keepProvenFixes(Summary &summary);

/// Each cured kernel's time before and after, and the program's where a recording or a profile gives it.
void writeGains(const Summary &summary, const FixRound &round, llvm::raw_ostream &out);

} // namespace warplint
