// What the host evaluator knows of an object.
#pragma once

#include "checks/program/ByOffset.h"
#include "checks/program/Terms.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/SetVector.h>

namespace warplint {

/// A variable; the expression that makes a temporary or an object on the heap; or the class of an object whose making
/// was not seen.
using HostObject = llvm::PointerUnion<const clang::Decl *, const clang::Expr *>;

/// A part of an object.
struct Slot {
  Slot operator+(int64_t bytes) const { return {object, offset + bytes}; }
  bool operator==(const Slot &) const = default;

  HostObject object;
  int64_t offset = 0;
};

struct HostValue {
  static HostValue of(TermId term) { return {.scalars = ByOffset(term)}; }

  /// The `bytes` from `offset` on.
  HostValue part(int64_t offset, int64_t bytes = INT32_MAX) const;
  /// Copies `part` in at `offset`, where it takes the place of `bytes`.
  void embed(int64_t offset, const HostValue &part, int64_t bytes = 0);
  /// Makes the pointer at `offset` one that may lead into the slot's object, or to wherever it did.
  void mayPointTo(int64_t offset, Slot slot);

  /// The object's known scalars.
  ByOffset<TermId> scalars;
  /// What a function pointer may point to.
  llvm::SmallSetVector<const clang::FunctionDecl *, 1> functions;
  /// What its pointers point to.
  ByOffset<Slot> pointees;
};

/// Of two arms of a branch. What only one of them has is taken from that.
HostValue merged(TermId condition, const HostValue &ifTrue, const HostValue &ifFalse, Terms &terms);

} // namespace warplint
