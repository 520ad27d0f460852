// Memory outside a thread, by where a kernel's pointers come from.
//
// Assumes: a kernel's pointers lead to buffers of their own unless a launch shows otherwise.
#pragma once

#include <clang/AST/Decl.h>

namespace warplint {

/// A variable outside the thread, or what the pointer at `offset` in a kernel's parameter leads to.
struct Buffer {
  /// Null for memory that may be any.
  const clang::VarDecl *root = nullptr;
  int64_t offset = 0;

  auto operator<=>(const Buffer &) const = default;
};

/// Two of a kernel's pointers that some launch takes from one allocation.
struct Overlap {
  Buffer first, second;
  /// Whether they are equal.
  bool isExact;
};

bool mayOverlap(const Buffer &a, const Buffer &b, llvm::ArrayRef<Overlap> overlaps);

/// Whether offsets in the one can be compared with offsets in the other.
bool startTogether(const Buffer &a, const Buffer &b, llvm::ArrayRef<Overlap> overlaps);

} // namespace warplint
