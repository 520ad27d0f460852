#pragma once

#include <string>

namespace warplint {

/// It is no part of a file's first line.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Lines and columns start at 1; columns count bytes.
struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  /// Exclusive, and on the same line.
  unsigned endColumn = 0;

  auto operator<=>(const Place &) const = default;
};

} // namespace warplint
