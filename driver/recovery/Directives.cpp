#include "driver/recovery/Directives.h"

#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {
using namespace clang;
namespace {

bool isForeign(StringRef macro) {
  return macro.starts_with("_") || llvm::any_of(std::array{"HIP", "ROCM", "MUSA", "AMD"},
                                                [&](StringRef vendor) { return macro.contains(vendor); });
}

/// Whether the middle word is being declared, by the look of its neighbours.
bool looksDeclared(const Word &before, const Word &after) {
  if (before.text == "define")
    return true;
  const bool followsType = (before.isIdentifier() && before.text != "return") || before.text == "*";
  return followsType && llvm::is_contained({";", "=", "(", "{", "[", ","}, after.text);
}

} // namespace

std::vector<Word> wordsOf(FileID file, const ASTContext &ast) {
  const SourceManager &sources = ast.getSourceManager();
  std::vector<Word> words;
  Lexer lexer(file, sources.getBufferOrFake(file), sources, ast.getLangOpts());
  Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token))
    words.push_back({{sources.getCharacterData(token.getLocation()), token.getLength()},
                     token.getLocation(),
                     token.isAtStartOfLine()});
  return words;
}

void forEachWord(llvm::ArrayRef<Word> words, llvm::function_ref<void(size_t, llvm::ArrayRef<Condition>)> visit) {
  std::vector<Condition> conditions;
  for (size_t at = 0; at < words.size(); ++at) {
    if (words[at].text != "#" || !words[at].startsLine) {
      visit(at, conditions);
      continue;
    }
    const Condition directive = words.drop_front(at + 1).take_until([](const Word &word) { return word.startsLine; });
    const StringRef name = directive.empty() ? "" : directive.front().text;
    if ((name == "endif" || name.starts_with("el")) && !conditions.empty())
      conditions.pop_back();
    if (name.starts_with("if") || name.starts_with("el"))
      conditions.push_back(directive);
    if (name == "pragma")
      visit(at + 1, conditions);
    if (name == "define" && directive.size() > 1)
      visit(at + 2, conditions);
    at += directive.size();
  }
}

llvm::ArrayRef<Condition> failedConditions(const Word &word, llvm::ArrayRef<Condition> conditions,
                                           const ParsedUnit &unit) {
  for (const SourceRange range : unit.disabled)
    if (range.getBegin() <= word.location && word.location <= range.getEnd())
      return conditions.drop_while([&](Condition condition) { return condition.front().location < range.getBegin(); });
  return {};
}

void addWantedMacros(llvm::ArrayRef<Condition> conditions, const ParsedUnit &unit, Macros &macros) {
  for (const Condition condition : conditions) {
    bool negated = false;
    for (size_t at = 1; at < condition.size() && !condition.front().text.ends_with("ndef"); ++at) {
      const Word &word = condition[at];
      negated = word.text == "!" || (negated && (word.text == "(" || word.isIdentifier()));
      if (negated || !word.isIdentifier() || word.text == "defined" || isForeign(word.text) ||
          unit.sema.getPreprocessor().isMacroDefined(word.text))
        continue;
      const bool hasValue = at + 2 < condition.size() && llvm::is_contained({"==", ">="}, condition[at + 1].text);
      macros.try_emplace(word.text.str(), hasValue ? condition[at + 2].text : "1");
      // One of several alternatives is enough, and they may exclude each other.
      if (llvm::any_of(condition, [](const Word &other) { return other.text == "||"; }) &&
          llvm::none_of(condition, [](const Word &other) { return other.text == "&&"; }))
        break;
    }
  }
}

void addMacrosForUnknownNames(const ParsedUnit &unit, Macros &macros) {
  llvm::StringSet<> unknown;
  using enum ParseErrors::Error::Kind;
  for (const ParseErrors::Error &error : unit.errors.all())
    if (llvm::is_contained({UnknownType, UnknownName, UnknownMember}, error.kind))
      unknown.insert(error.name);
  for (const FileID file : unit.userFiles) {
    if (unknown.empty())
      return;
    const std::vector<Word> words = wordsOf(file, unit.ast);
    forEachWord(words, [&](size_t at, llvm::ArrayRef<Condition> conditions) {
      if (at == 0 || at + 1 == words.size() || !unknown.contains(words[at].text) ||
          !looksDeclared(words[at - 1], words[at + 1]))
        return;
      if (const llvm::ArrayRef<Condition> failed = failedConditions(words[at], conditions, unit); !failed.empty()) {
        addWantedMacros(failed, unit, macros);
        unknown.erase(words[at].text);
      }
    });
  }
}

void addMacrosForLaunches(const ParsedUnit &unit, const llvm::StringSet<> &kernels, Macros &macros) {
  const FileID file = unit.ast.getSourceManager().getMainFileID();
  const std::vector<Word> words =
      kernels.empty() || unit.disabled.empty() ? std::vector<Word>() : wordsOf(file, unit.ast);
  forEachWord(words, [&](size_t at, llvm::ArrayRef<Condition> conditions) {
    if (at + 1 < words.size() && kernels.contains(words[at].text) && words[at + 1].text.starts_with("<"))
      addWantedMacros(failedConditions(words[at], conditions, unit), unit, macros);
  });
}

Macros undefinedSizesOf(const ParsedUnit &unit) {
  constexpr llvm::StringLiteral kAssumedSize = "64";
  // A header that was not found may define them.
  if (llvm::any_of(unit.missingHeaders, [](const MissingHeader &header) { return header.standIn.empty(); }))
    return {};
  llvm::StringSet<> unknown;
  for (const ParseErrors::Error &error : unit.errors.all())
    if (const StringRef name = error.name; error.kind == ParseErrors::Error::Kind::UnknownName &&
                                           !name.starts_with("__") && !name.trim('_').empty() &&
                                           llvm::isUpper(name.trim('_').front()))
      unknown.insert(name);
  Macros sizes;
  llvm::StringSet<> others;
  for (const FileID file : llvm::ArrayRef(unit.userFiles).take_front(unknown.empty() ? 0 : SIZE_MAX)) {
    const std::vector<Word> words = wordsOf(file, unit.ast);
    int subscripts = 0;
    for (size_t at = 1; at + 1 < words.size(); ++at) {
      const StringRef word = words[at].text, before = words[at - 1].text, after = words[at + 1].text;
      subscripts += word == "[" || word == "<<<" ? 1 : word == "]" || word == ">>>" ? -1 : 0;
      if (!unknown.contains(word))
        continue;
      if (llvm::is_contained({"(", "::", ".", "->", "[", "=", "{"}, after) ||
          llvm::is_contained({"::", ".", "->", "define"}, before) ||
          (before != "*" && looksDeclared(words[at - 1], words[at + 1])))
        others.insert(word);
      else if (subscripts > 0 || before == "%" || before == "<")
        sizes[word.str()] = kAssumedSize;
    }
  }
  std::erase_if(sizes, [&](const auto &size) { return others.contains(size.first); });
  return sizes;
}

Gap gapOf(Condition condition) {
  std::string text = "#";
  for (const auto [index, word] : llvm::enumerate(condition))
    text += (index > 0 && word.text.begin() != condition[index - 1].text.end() ? " " : "") + word.text.str();
  return {"it is disabled by `" + text + "`", Gap::Kind::Disabled};
}

} // namespace warplint
