#include "driver/project/Tokens.h"

#include <clang/Lex/Lexer.h>

namespace warplint {

std::vector<RawToken> tokensOf(const std::string &text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = language.RawStringLiterals =
      true;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  std::vector<RawToken> tokens;
  bool isInDirective = false;
  for (clang::Token token{}; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    isInDirective = token.isAtStartOfLine() ? token.is(clang::tok::hash) : isInDirective;
    tokens.push_back(
        {token.getKind(), {lexer.getBufferLocation() - token.getLength(), token.getLength()}, isInDirective});
  }
  return tokens;
}

} // namespace warplint
