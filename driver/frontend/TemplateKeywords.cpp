#include "driver/frontend/TemplateKeywords.h"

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

void insertTemplateKeywords(Preprocessor &preprocessor) {
  preprocessor.setTokenWatcher([&preprocessor](const Token &token) {
    const SourceManager &sources = preprocessor.getSourceManager();
    if (!token.isOneOf(tok::coloncolon, tok::period, tok::arrow) || sources.isInSystemHeader(token.getLocation()))
      return;
    const auto [file, offset] = sources.getDecomposedSpellingLoc(token.getLocation());
    if (!startsTemplateCall(sources.getBufferData(file).substr(offset + token.getLength())))
      return;
    auto *keyword = new (preprocessor.getPreprocessorAllocator().Allocate<Token>()) Token(token);
    keyword->setKind(tok::kw_template);
    keyword->setIdentifierInfo(preprocessor.getIdentifierInfo("template"));
    preprocessor.EnterTokenStream(llvm::ArrayRef(*keyword), /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
  });
}

} // namespace warplint
