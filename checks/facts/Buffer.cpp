#include "checks/facts/Buffer.h"

#include "checks/ast/Types.h"

namespace warplint {
namespace {

bool areListed(const Buffer &a, const Buffer &b, llvm::ArrayRef<Overlap> overlaps, bool isExact) {
  return llvm::any_of(overlaps, [&](const Overlap &own) {
    return own.isExact == isExact && std::minmax(own.first, own.second) == std::minmax(a, b);
  });
}

bool isDynamicShared(const Buffer &buffer) { return isShared(*buffer.root) && buffer.root->hasExternalStorage(); }

} // namespace

bool mayOverlap(const Buffer &a, const Buffer &b, llvm::ArrayRef<Overlap> overlaps) {
  return !a.root || !b.root || a == b || (isDynamicShared(a) && isDynamicShared(b)) ||
         areListed(a, b, overlaps, true) || areListed(a, b, overlaps, false);
}

bool startTogether(const Buffer &a, const Buffer &b, llvm::ArrayRef<Overlap> overlaps) {
  return a.root && (a == b || (areListed(a, b, overlaps, true) && !areListed(a, b, overlaps, false)));
}

} // namespace warplint
