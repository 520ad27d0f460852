// The mechanisms that save time. None may change a result, so each can be switched off to test that.
#pragma once

#include <cstdint>

namespace warplint {

enum class Shortcut : uint8_t { Results, Preamble, LeadingHeaders, LibraryBodies, LazyInstances, PyTorchStandIn };

struct Shortcuts {
  bool has(Shortcut shortcut) const { return (off & bitOf(shortcut)) == 0; }
  void remove(Shortcut shortcut) { off |= bitOf(shortcut); }
  bool useCache() const { return has(Shortcut::Results) || has(Shortcut::Preamble); }

  /// A bit for each.
  int off = 0;

private:
  static int bitOf(Shortcut shortcut) { return 1 << static_cast<int>(shortcut); }
};

} // namespace warplint
