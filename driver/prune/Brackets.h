// Preprocessed tokens, in which a bracket can be passed in one step.
#pragma once

#include <clang/Lex/Token.h>

#include <optional>
#include <vector>

namespace warplint {

class Brackets {
public:
  /// Unset if they do not pair up. The last token must be the end of the file.
  static std::optional<Brackets> pair(llvm::ArrayRef<clang::Token> tokens);

  const clang::Token &operator[](unsigned at) const { return tokens[at]; }
  /// Null unless the token is an identifier.
  const clang::IdentifierInfo *nameAt(unsigned at) const {
    return tokens[at].is(clang::tok::identifier) ? tokens[at].getIdentifierInfo() : nullptr;
  }
  /// Whether the token closes a bracket, or the file.
  bool closes(unsigned at) const {
    return tokens[at].isOneOf(clang::tok::r_paren, clang::tok::r_square, clang::tok::r_brace, clang::tok::eof);
  }
  /// The position behind the token, and behind the bracket that it opens. A `<` behind a name opens one if it can.
  unsigned past(unsigned at) const;

  llvm::ArrayRef<clang::Token> tokens;

private:
  bool mayOpenAngle(unsigned at) const;

  std::vector<unsigned> ends;
};

} // namespace warplint
