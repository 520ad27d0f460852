// Every check, with what runs it and what fixes it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace warplint {

struct Check;

const std::vector<Check> &allChecks();

} // namespace warplint
