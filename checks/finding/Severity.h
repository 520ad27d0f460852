// The one rule for what is a warning: acting on it makes the program measurably faster, or the code is wrong.
//
// A check only says what it knows, as a gain and a caveat. The user's config may then overrule the result.
#pragma once

#include "checks/finding/Finding.h"

namespace warplint {

/// `leastSpeedup` is the threshold for a gain.
inline Severity severityOf(const Finding &finding, double leastSpeedup) {
  const bool isWrong = !finding.speedup;
  return finding.caveat == Caveat::None && (isWrong || finding.speedup >= leastSpeedup) ? Severity::Warning
                                                                                        : Severity::Note;
}

/// Call it again once a gain or a caveat has changed.
inline void grade(Finding &finding, double leastSpeedup) { finding.severity = severityOf(finding, leastSpeedup); }

} // namespace warplint
