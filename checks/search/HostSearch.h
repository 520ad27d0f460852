// The fixes of findings in host code.
//
// Guarantees: a fix compiles, and `compare` has found no input on which it changes the results. For one that its steps
// have not proved, `compare` has also passed the edited function.
#pragma once

#include "checks/transform/Surroundings.h"

namespace warplint {

/// Gives each warning the first fix that passes its trial, or else the reason why it has none.
void offerHostFixes(llvm::MutableArrayRef<HostDiagnosis> findings, ParsedUnit &unit, const Target &target,
                    const Surroundings &surroundings, size_t &trialsLeft);

} // namespace warplint
