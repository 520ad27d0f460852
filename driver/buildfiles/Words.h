// What the readers of build scripts give: words of a compiler's command line, of which a part may be unknown.
#pragma once

#include <string>
#include <vector>

namespace warplint {

using Words = std::vector<std::string>;

/// Stands in a word for what only running the script would tell.
constexpr char kOpenPart = '\x01';
/// A longer value is taken to be unknown, so that variables which double each other cannot fill the memory.
constexpr size_t kLongestValue = 1 << 16;

} // namespace warplint
