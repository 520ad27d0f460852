// Runs of preprocessed tokens: how they nest, where a statement ends, and how new ones are made.
//
// Assumes: a directive stands between `annot_pragma_openmp` and `annot_pragma_openmp_end`.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <optional>
#include <vector>

namespace warplint {

using Tokens = llvm::ArrayRef<clang::Token>;

/// Empty for a token that is no identifier or keyword.
llvm::StringRef wordOf(const clang::Token &token);
/// The index of the first of these kinds outside all brackets; the size if there is none.
size_t findOuter(Tokens tokens, std::initializer_list<clang::tok::TokenKind> kinds);
llvm::SmallVector<Tokens, 3> splitOuter(Tokens tokens, clang::tok::TokenKind separator);
/// Of the bracketed group that the tokens start with; unset if it is not closed.
std::optional<size_t> lengthOfGroup(Tokens tokens);
/// Unset if the tokens end before it is certain that the statement does.
std::optional<size_t> lengthOfStatement(Tokens tokens);
bool areSame(Tokens a, Tokens b, const clang::Preprocessor &preprocessor);

/// The user's tokens keep their places. Those made of text lie at `place`, as a macro's would.
class TokenWriter {
public:
  TokenWriter(clang::Preprocessor &preprocessor, clang::SourceLocation place)
      : place(place), preprocessor(preprocessor) {}

  TokenWriter &operator<<(Tokens more);
  TokenWriter &operator<<(const char *text);

  clang::SourceLocation place;
  std::vector<clang::Token> tokens;

private:
  clang::Preprocessor &preprocessor;
};

} // namespace warplint
