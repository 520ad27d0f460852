// Splits headers into declarations, and says of each when code could come to depend on it.
#pragma once

#include "driver/prune/Shape.h"
#include "driver/prune/Transcript.h"

#include <clang/Basic/IdentifierTable.h>

namespace warplint {

struct Declaration {
  /// Its tokens, with those of its members.
  unsigned begin = 0, end = 0;
  /// Its members come right behind it in the list, up to this index.
  unsigned pastMembers = 0;
  /// Where a body starts that no parse of warplint's reads; else `end`.
  unsigned idleBody = 0;
  /// It is needed if its class is, one of `names` is, and all of `classes` are. No name is no condition.
  Names names, classes;
  /// Nothing depends on an assertion outside a class, or on an `extern template`.
  bool isNeverNeeded = false;
};

/// Whether a pragma makes the function at this token one of the device's too.
using IsForDevice = llvm::function_ref<bool(unsigned)>;

/// The first stands for the whole text. Its members are the declarations of those `headers` that are included between
/// declarations. Where a declaration's form is not understood, it has no conditions.
std::vector<Declaration> declarationsIn(const Brackets &text, llvm::ArrayRef<Transcript::Stretch> headers,
                                        clang::IdentifierTable &identifiers, IsForDevice isForDevice);

/// An identifier's own name; a keyword's, which a header may turn into one; a literal's suffix behind a quote; or null.
const clang::IdentifierInfo *nameIn(const clang::Token &token, clang::IdentifierTable &identifiers);

} // namespace warplint
