#include "driver/openmp/Tokens.h"

#include "driver/openmp/Directive.h"

#include <clang/Lex/Lexer.h>

using namespace clang;

namespace warplint {
namespace {

int nestingOf(const Token &token) {
  return token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace, tok::annot_pragma_openmp)       ? 1
         : token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace, tok::annot_pragma_openmp_end) ? -1
                                                                                                  : 0;
}

/// The end of the statement that starts at `start`.
std::optional<size_t> endOfStatement(Tokens tokens, std::optional<size_t> start) {
  const std::optional<size_t> length = start ? lengthOfStatement(tokens.drop_front(*start)) : std::nullopt;
  return start && length ? std::optional(*start + *length) : std::nullopt;
}

} // namespace

StringRef wordOf(const Token &token) {
  const IdentifierInfo *word = token.isAnnotation() ? nullptr : token.getIdentifierInfo();
  return word ? word->getName() : "";
}

size_t findOuter(Tokens tokens, std::initializer_list<tok::TokenKind> kinds) {
  int depth = 0;
  for (const auto [index, token] : llvm::enumerate(tokens)) {
    if (depth == 0 && llvm::is_contained(kinds, token.getKind()))
      return index;
    depth += nestingOf(token);
  }
  return tokens.size();
}

llvm::SmallVector<Tokens, 3> splitOuter(Tokens tokens, tok::TokenKind separator) {
  llvm::SmallVector<Tokens, 3> parts;
  while (!tokens.empty()) {
    parts.push_back(tokens.take_front(findOuter(tokens, {separator})));
    tokens = tokens.drop_front(std::min(parts.back().size() + 1, tokens.size()));
  }
  return parts;
}

std::optional<size_t> lengthOfGroup(Tokens tokens) {
  int depth = 0;
  for (const auto [index, token] : llvm::enumerate(tokens))
    if (depth += nestingOf(token); depth <= 0)
      return index + 1;
  return std::nullopt;
}

std::optional<size_t> lengthOfStatement(Tokens tokens) {
  if (tokens.empty())
    return std::nullopt;
  const Token &first = tokens.front();
  if (first.isOneOf(tok::l_brace, tok::r_brace))
    return lengthOfGroup(tokens);
  if (first.is(tok::annot_pragma_openmp)) {
    const std::optional<size_t> length = lengthOfGroup(tokens);
    return length && Directive(tokens.take_front(*length)).standsAlone() ? length : endOfStatement(tokens, length);
  }
  // Another pragma, such as `unroll`.
  if (first.isAnnotation())
    return endOfStatement(tokens, 1);
  if (first.is(tok::kw_do))
    return endOfStatement(tokens, endOfStatement(tokens, 1));
  if (!first.isOneOf(tok::kw_for, tok::kw_while, tok::kw_switch, tok::kw_if)) {
    const size_t last = findOuter(tokens, {tok::semi, tok::r_brace});
    return last < tokens.size() ? std::optional(last + 1) : std::nullopt;
  }
  const size_t open = findOuter(tokens, {tok::l_paren});
  const std::optional<size_t> head = lengthOfGroup(tokens.drop_front(open));
  const std::optional<size_t> end = head ? endOfStatement(tokens, open + *head) : std::nullopt;
  if (!end || first.isNot(tok::kw_if))
    return end;
  return *end == tokens.size() ? std::nullopt : tokens[*end].is(tok::kw_else) ? endOfStatement(tokens, *end + 1) : end;
}

bool areSame(Tokens a, Tokens b, const Preprocessor &preprocessor) {
  return llvm::equal(a, b, [&](const Token &x, const Token &y) {
    return !x.isAnnotation() && x.is(y.getKind()) && preprocessor.getSpelling(x) == preprocessor.getSpelling(y);
  });
}

TokenWriter &TokenWriter::operator<<(Tokens more) {
  llvm::append_range(tokens, more);
  return *this;
}

TokenWriter &TokenWriter::operator<<(const char *text) {
  Lexer lexer(SourceLocation(), preprocessor.getLangOpts(), text, text, StringRef(text).end());
  Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    preprocessor.CreateString({lexer.getBufferLocation() - token.getLength(), token.getLength()}, token, place, place);
    if (token.is(tok::raw_identifier))
      preprocessor.LookUpIdentifierInfo(token);
    tokens.push_back(token);
  }
  return *this;
}

} // namespace warplint
