#include "driver/frontend/OmittedWords.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace warplint {
using namespace clang;

/// Whether `name<arguments>(` comes next. As comparisons that would be `name < a > (b)`, which nobody writes.
static bool startsTemplateCall(StringRef text) {
  constexpr size_t kLongestName = 400;
  static const llvm::Regex call("^[ ]*[A-Za-z_][A-Za-z_0-9]*<[^;{}&|<>]*(<[^;{}&|<>]*>[^;{}&|<>]*)*>[ \r\n]*\\(");
  // This is asked for every member that is named, and the pattern is slow.
  return text.ltrim(' ').drop_while([](char c) { return llvm::isAlnum(c) || c == '_'; }).starts_with('<') &&
         call.match(text.take_front(kLongestName));
}

static void insert(StringRef word, SourceLocation place, Preprocessor &preprocessor) {
  auto *token = new (preprocessor.getPreprocessorAllocator().Allocate<Token>()) Token();
  token->startToken();
  token->setIdentifierInfo(preprocessor.getIdentifierInfo(word));
  token->setKind(token->getIdentifierInfo()->getTokenID());
  token->setLocation(place);
  preprocessor.EnterTokenStream(llvm::ArrayRef(*token), /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
}

void insertOmittedWords(Preprocessor &preprocessor) {
  // `depth` is 1 between a launch's chevrons, more within brackets there, and else 0.
  preprocessor.setTokenWatcher([&preprocessor, depth = 0](const Token &token) mutable {
    if (token.isOneOf(tok::lesslessless, tok::greatergreatergreater))
      depth = token.is(tok::lesslessless) ? 1 : 0;
    else if (depth > 0)
      depth += int{token.isOneOf(tok::l_paren, tok::l_brace)} - int{token.isOneOf(tok::r_paren, tok::r_brace)};
    const bool startsShape = depth == 1 && token.isOneOf(tok::lesslessless, tok::comma);
    const SourceManager &sources = preprocessor.getSourceManager();
    if ((!startsShape && !token.isOneOf(tok::coloncolon, tok::period, tok::arrow)) ||
        sources.isInSystemHeader(token.getLocation()))
      return;
    const auto [file, offset] = sources.getDecomposedSpellingLoc(token.getLocation());
    const StringRef text = sources.getBufferData(file).substr(offset), rest = text.substr(token.getLength());
    // An edit of the shape must start at its brace.
    if (const StringRef shape = rest.ltrim(" \t\r\n\\"); startsShape && shape.starts_with('{'))
      insert("dim3",
             token.getLocation().getLocWithOffset(
                 token.getLocation().isFileID() ? static_cast<int>(text.size() - shape.size()) : 0),
             preprocessor);
    else if (!startsShape && startsTemplateCall(rest))
      insert("template", token.getLocation(), preprocessor);
  });
}

} // namespace warplint
