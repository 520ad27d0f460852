// Why some of a kernel was not analysed.
#pragma once

#include <cstdint>
#include <string>

namespace warplint {

struct Gap {
  /// By what the user can do about it. Shards store the numbers.
  enum class Kind : uint8_t { Other, CompileError, Disabled, NoDefinition, NoInstance, NeedsOpenMp };

  bool empty() const { return message.empty(); }

  std::string message;
  Kind kind = Kind::Other;
  /// For a `CompileError`: the header that was not found, and is its likeliest cause.
  std::string missingHeader;
  /// Whether the error may be for want of what a library declares. Never leaves the worker.
  bool mayLackLibrary = true;
};

} // namespace warplint
