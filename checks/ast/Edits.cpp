#include "checks/ast/Edits.h"

#include "checks/ast/Source.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;

namespace {

/// Whether each macro that a token is passed to spells that parameter once.
bool isUsedOnce(SourceLocation token, const ASTContext &ast) {
  const SourceManager &sources = ast.getSourceManager();
  for (; sources.isMacroArgExpansion(token); token = sources.getImmediateSpellingLoc(token)) {
    const SourceLocation use = sources.getImmediateExpansionRange(token).getBegin();
    const FileID body = sources.getFileID(use);
    const SourceLocation start = sources.getSpellingLoc(sources.getComposedLoc(body, 0));
    const SourceLocation last = start.getLocWithOffset(static_cast<int>(sources.getFileIDSize(body)) - 1);
    if (llvm::count(rawWordsOf({start, last}, ast), rawWordsOf(sources.getSpellingLoc(use), ast).front()) != 1)
      return false;
  }
  return true;
}

} // namespace

CharSourceRange Editor::charactersOf(SourceRange range) {
  const SourceManager &sources = ast.getSourceManager();
  const auto inFile = [&](SourceRange tokens) {
    return Lexer::makeFileCharRange(CharSourceRange::getTokenRange(tokens), sources, ast.getLangOpts());
  };
  CharSourceRange found = inFile(range);
  if (found.isInvalid() && macros == Macros::Edited) {
    // An end that came from an argument stands for the parameter in the definition.
    const auto inDefinition = [&](SourceLocation at) {
      while (sources.isMacroArgExpansion(at))
        at = sources.getImmediateExpansionRange(at).getBegin();
      return at;
    };
    const SourceLocation begin = inDefinition(range.getBegin()), end = inDefinition(range.getEnd());
    if (sources.getFileID(begin) == sources.getFileID(end))
      found = inFile({sources.getSpellingLoc(begin), sources.getSpellingLoc(end)});
  }
  // A macro may use its argument twice, or for something else.
  isSpoiled |= macros == Macros::Kept && found.getBegin() != sources.getExpansionLoc(range.getBegin()) &&
               !isUsedOnce(range.getBegin(), ast);
  isSpoiled |= found.isInvalid() || !isUserCode(found.getBegin(), ast) || placeOf(found.getBegin(), ast).file.empty();
  return isSpoiled ? CharSourceRange() : found;
}

void Editor::add(SourceLocation begin, SourceLocation end, const llvm::Twine &text) {
  const SourceManager &sources = ast.getSourceManager();
  const Place last = placeOf(end, ast);
  Edit edit{placeOf(begin, ast), last.line, sources.getFileOffset(begin),
            Lexer::getSourceText(CharSourceRange::getCharRange(begin, end), sources, ast.getLangOpts()).str(),
            text.str()};
  edit.place.endColumn = last.column;
  edits.push_back(std::move(edit));
}

std::string Editor::textOf(SourceRange range) {
  const CharSourceRange found = charactersOf(range);
  return isSpoiled ? "" : Lexer::getSourceText(found, ast.getSourceManager(), ast.getLangOpts()).str();
}

void Editor::replace(SourceRange range, const llvm::Twine &text) {
  if (const CharSourceRange found = charactersOf(range);
      !isSpoiled && changed.insert({found.getBegin(), found.getEnd()}).second)
    add(found.getBegin(), found.getEnd(), text);
}

void Editor::wrap(SourceRange range, const llvm::Twine &before, const llvm::Twine &after) {
  const CharSourceRange found = charactersOf(range);
  if (isSpoiled || !changed.insert({found.getBegin(), found.getEnd()}).second)
    return;
  if (!before.str().empty())
    add(found.getBegin(), found.getBegin(), before);
  if (!after.str().empty())
    add(found.getEnd(), found.getEnd(), after);
}

StringRef Editor::indentOf(const Stmt &stmt) const {
  return Lexer::getIndentationForLine(ast.getSourceManager().getExpansionLoc(stmt.getBeginLoc()),
                                      ast.getSourceManager());
}

std::string Editor::newLineAt(const Stmt &stmt) const {
  const SourceManager &sources = ast.getSourceManager();
  return (sources.getBufferData(sources.getFileID(sources.getExpansionLoc(stmt.getBeginLoc()))).detectEOL() +
          indentOf(stmt))
      .str();
}

void Editor::insertBefore(const Stmt &stmt, llvm::ArrayRef<std::string> lines) {
  if (const CharSourceRange found = charactersOf(stmt.getSourceRange()); !isSpoiled)
    add(found.getBegin(), found.getBegin(), llvm::join(lines, newLineAt(stmt)) + newLineAt(stmt));
}

SourceLocation Editor::endOfStatement(SourceLocation end) {
  const StringRef line =
      StringRef(ast.getSourceManager().getCharacterData(end)).take_until([](char c) { return c == '\r' || c == '\n'; });
  const bool isClosed = llvm::is_contained({'}', ';'}, *(line.begin() - 1));
  StringRef rest = isClosed ? line : line.ltrim();
  isSpoiled |= !isClosed && !rest.consume_front(";");
  return end.getLocWithOffset(static_cast<int>(line.size() - (rest.ltrim().starts_with("//") ? 0 : rest.size())));
}

void Editor::insertAfter(const Stmt &stmt, llvm::ArrayRef<std::string> lines) {
  const CharSourceRange found = charactersOf(stmt.getSourceRange());
  if (const SourceLocation end = isSpoiled ? SourceLocation() : endOfStatement(found.getEnd()); !isSpoiled)
    add(end, end, newLineAt(stmt) + llvm::join(lines, newLineAt(stmt)));
}

void Editor::indent(SourceRange range, StringRef step) {
  const CharSourceRange found = charactersOf(range);
  const StringRef text = isSpoiled ? "" : Lexer::getSourceText(found, ast.getSourceManager(), ast.getLangOpts());
  for (size_t at = text.find('\n'); at != StringRef::npos; at = text.find('\n', at + 1))
    if (const SourceLocation line = found.getBegin().getLocWithOffset(static_cast<int>(at) + 1);
        !llvm::is_contained(StringRef("\r\n#"), text[at + 1]))
      add(line, line, step);
}

std::string Editor::indentStepOf(const Stmt &block) const {
  return indentOf(**block.child_begin()).substr(indentOf(block).size()).str();
}

void Editor::replaceToEnd(SourceLocation from, const Stmt &stmt, const llvm::Twine &text) {
  const CharSourceRange found = charactersOf({from, stmt.getEndLoc()});
  if (const SourceLocation end = isSpoiled ? SourceLocation() : endOfStatement(found.getEnd()); !isSpoiled)
    add(found.getBegin(), end, text);
}

void Editor::replaceLines(const Stmt &first, const Stmt &last, llvm::ArrayRef<std::string> lines) {
  replaceToEnd(first.getBeginLoc(), last, llvm::join(lines, newLineAt(first)));
}

std::vector<std::string> Editor::linesOf(const Stmt &first, const Stmt &last) {
  const SourceManager &sources = ast.getSourceManager();
  const CharSourceRange found = charactersOf({first.getBeginLoc(), last.getEndLoc()});
  const SourceLocation end = isSpoiled ? SourceLocation() : endOfStatement(found.getEnd());
  if (isSpoiled)
    return {};
  std::string text =
      Lexer::getSourceText(CharSourceRange::getCharRange(found.getBegin(), end), sources, ast.getLangOpts()).str();
  llvm::sort(edits, [](const Edit &a, const Edit &b) { return a.offset > b.offset; });
  for (const Edit &edit : std::exchange(edits, {}))
    text.replace(edit.offset - sources.getFileOffset(found.getBegin()), edit.original.size(), edit.replacement);
  std::vector<std::string> lines;
  for (StringRef line : llvm::split(text, '\n')) {
    line.consume_front(indentOf(first));
    lines.push_back(line.rtrim('\r').str());
  }
  return lines;
}

void Editor::remove(SourceRange range) {
  const CharSourceRange found = charactersOf(range);
  if (isSpoiled)
    return;
  const SourceManager &sources = ast.getSourceManager();
  const StringRef text = sources.getBufferData(sources.getFileID(found.getBegin()));
  const StringRef before = text.take_front(sources.getFileOffset(found.getBegin()));
  const StringRef after = text.substr(sources.getFileOffset(found.getEnd()));
  StringRef rest = after.ltrim(" \t\r");
  const bool isAlone = before.rtrim(" \t").ends_with("\n") && rest.consume_front("\n");
  const auto indent = static_cast<int>(isAlone ? before.size() - before.rtrim(" \t").size() : 0);
  const auto tail = static_cast<int>(isAlone ? after.size() - rest.size() : 0);
  add(found.getBegin().getLocWithOffset(-indent), found.getEnd().getLocWithOffset(tail), "");
}

std::optional<std::vector<Edit>> Editor::finish() const {
  const bool changesNothing = llvm::all_of(edits, [](const Edit &edit) { return edit.original == edit.replacement; });
  return isSpoiled || changesNothing ? std::nullopt : std::optional(edits);
}

} // namespace warplint
