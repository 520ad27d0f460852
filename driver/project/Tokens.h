// C++ text as tokens, with no preprocessing.
#pragma once

#include <clang/Basic/TokenKinds.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace warplint {

struct RawToken {
  clang::tok::TokenKind kind;
  llvm::StringRef text;
  bool isInDirective;
};

/// Comments are left out. The tokens point into `text`.
std::vector<RawToken> tokensOf(const std::string &text);

} // namespace warplint
