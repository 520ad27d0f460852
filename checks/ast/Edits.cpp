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

std::string replaced(StringRef text, StringRef from, StringRef to) {
  llvm::SmallVector<StringRef> parts;
  text.split(parts, from);
  return llvm::join(parts, to);
}

/// Empty lines and directives stay as they are. `text` goes on in a line that is there already.
std::string indented(StringRef text, StringRef step) {
  std::string result;
  for (const auto [at, c] : llvm::enumerate(text)) {
    result += c;
    if (c == '\n' && !text.substr(at + 1).starts_with("\n") && !text.substr(at + 1).starts_with("#"))
      result += step;
  }
  return result;
}

std::string joined(const Lines &lines, StringRef indent) {
  std::string text;
  for (const std::string &line : lines)
    text += (&line == &lines.front() ? "" : line.empty() ? "\n" : "\n" + indent.str()) + line;
  return text;
}

/// What stands on the line ahead of an offset.
StringRef lineUpTo(StringRef text, unsigned offset) {
  return text.slice(text.take_front(offset).find_last_of("\r\n") + 1, offset);
}

} // namespace

CharSourceRange Editor::charactersOf(SourceRange range) const {
  const SourceManager &sources = ast.getSourceManager();
  const auto inFile = [&](SourceRange tokens) {
    return Lexer::makeFileCharRange(CharSourceRange::getTokenRange(tokens), sources, ast.getLangOpts());
  };
  if (range.isInvalid())
    return {};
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
  return found.isValid() && isUserCode(found.getBegin(), ast) && !placeOf(found.getBegin(), ast).file.empty()
             ? found
             : CharSourceRange();
}

bool Editor::canEdit(SourceRange range) const {
  const CharSourceRange found = charactersOf(range);
  // A macro may use its argument twice, or for something else.
  return found.isValid() &&
         (macros != Macros::Kept || found.getBegin() == ast.getSourceManager().getExpansionLoc(range.getBegin()) ||
          isUsedOnce(range.getBegin(), ast));
}

Editor::Span Editor::spanOf(SourceRange range, bool edits) {
  isSpoiled |= edits ? !canEdit(range) : !canRead(range);
  if (isSpoiled)
    return {};
  const CharSourceRange found = charactersOf(range);
  const auto [file, begin] = ast.getSourceManager().getDecomposedLoc(found.getBegin());
  return {file, begin, ast.getSourceManager().getFileOffset(found.getEnd())};
}

Editor::Span Editor::spanOf(const Stmt &first, const Stmt &last) {
  Span span = spanOf({first.getBeginLoc(), last.getEndLoc()}, /*edits=*/true);
  if (isSpoiled)
    return {};
  const StringRef text = contentsOf(span.file), ahead = lineUpTo(text, span.begin).ltrim(),
                  line = text.substr(span.end).take_until([](char c) { return c == '\r' || c == '\n'; });
  span.begin -= ahead.starts_with("#") ? ahead.size() : 0;
  const bool isClosed = llvm::is_contained({'}', ';'}, text[span.end - 1]) && !line.starts_with(";");
  StringRef rest = isClosed ? line : line.ltrim();
  isSpoiled |= !isClosed && !rest.consume_front(";");
  span.end += line.size() - (rest.ltrim().starts_with("//") ? 0 : rest.size());
  return span;
}

Editor::Patch *Editor::patchAt(const Span &span) {
  if (isSpoiled || (macros == Macros::Edited && patches.contains(span)))
    return nullptr;
  return &patches[span];
}

void Editor::replace(const Span &span, std::string text) {
  if (Patch *patch = patchAt(span)) {
    *patch = {.text = std::move(text)};
    std::erase_if(patches, [&](const auto &other) { return &other.second != patch && span.holds(other.first); });
  }
}

std::string Editor::textOf(SourceRange range) {
  const Span span = spanOf(range, /*edits=*/false);
  return isSpoiled
             ? ""
             : replaced(contentsOf(span.file).slice(span.begin, span.end), contentsOf(span.file).detectEOL(), "\n");
}

std::string Editor::editedTextOf(SourceRange range) { return render(spanOf(range, /*edits=*/false)); }

void Editor::replace(SourceRange range, const llvm::Twine &text) { replace(spanOf(range, /*edits=*/true), text.str()); }

void Editor::wrap(SourceRange range, const llvm::Twine &before, const llvm::Twine &after) {
  if (Patch *patch = patchAt(spanOf(range, /*edits=*/true))) {
    patch->before.insert(0, before.str());
    patch->after += after.str();
  }
}

void Editor::removeLines(const Stmt &stmt) {
  Span span = spanOf(stmt, stmt);
  if (isSpoiled)
    return;
  span.end = span.begin +
             std::min<size_t>(contentsOf(span.file).slice(span.begin, span.end).find("//"), span.end - span.begin);
  isSpoiled |= !contentsOf(span.file).take_front(span.end).rtrim().ends_with(";") &&
               !contentsOf(span.file).take_front(span.end).rtrim().ends_with("}");
  const StringRef text = contentsOf(span.file), ahead = lineUpTo(text, span.begin);
  StringRef rest = text.substr(span.end).ltrim(" \t");
  if (ahead.trim().empty() && rest.consume_front(text.detectEOL()))
    span = {span.file, static_cast<unsigned>(span.begin - ahead.size()),
            static_cast<unsigned>(text.size() - rest.size())};
  replace(span, "");
}

StringRef Editor::indentAt(SourceLocation place) const {
  return Lexer::getIndentationForLine(ast.getSourceManager().getExpansionLoc(place), ast.getSourceManager());
}

std::string Editor::indentOf(const Stmt &stmt) const {
  const auto *attributed = dyn_cast<AttributedStmt>(&stmt);
  return indents.contains(&stmt) ? indents.at(&stmt)
                                 : indentAt((attributed ? *attributed->getSubStmt() : stmt).getBeginLoc()).str();
}

void Editor::surround(const Stmt &first, const Stmt &last, const Lines &before, const Lines &after, StringRef step) {
  const Span span = spanOf(first, last);
  Patch *patch = patchAt(span);
  if (!patch)
    return;
  const std::string indent = indentOf(first);
  std::string head = joined(before, indent);
  if (const StringRef ahead = lineUpTo(contentsOf(span.file), span.begin); !before.empty()) {
    // A pragma may stand further left than its loop, and must start its line.
    const bool startsLine = ahead.trim().empty() || indents.contains(&first);
    const std::string own = ahead.trim().empty() && !indents.contains(&first) ? ahead.str() : indent;
    head = (startsLine ? StringRef(indent).substr(own.size()).str() : "\n" + indent) + head + "\n" + own + step.str();
  }
  patch->before = head + indented(patch->before, step);
  patch->after = indented(patch->after, step) + (after.empty() ? "" : "\n" + indent + joined(after, indent));
  patch->step += step;
}

void Editor::surroundInnermost(const Stmt &stmt, const Lines &before, const Lines &after) {
  Patch *patch = patchAt(spanOf(stmt, stmt));
  if (!patch)
    return;
  const Patch outer = std::exchange(*patch, {.text = patch->text});
  surround(stmt, stmt, before, after);
  *patch = {outer.before + indented(patch->before, outer.step), indented(patch->after, outer.step) + outer.after,
            outer.step, outer.text};
}

void Editor::indentAfter(const Stmt &first, const Stmt &last, StringRef step, const Lines &after) {
  const Span head = spanOf(first, first);
  if (Patch *patch = patchAt({head.file, head.end, spanOf(last, last).end})) {
    patch->after = indented(patch->after, step) + "\n" + indentOf(first) + joined(after, indentOf(first));
    patch->step += step;
  }
}

void Editor::brace(const Stmt &body, const Stmt &owner, StringRef step, bool isOnOwnLine) {
  const Span span = spanOf(body, body);
  if (isSpoiled || indents.contains(&body))
    return;
  const StringRef text = contentsOf(span.file), ahead = text.take_front(span.begin).rtrim();
  const std::string outer = indentOf(owner);
  const bool startsLine = lineUpTo(text, span.begin).trim().empty(),
             followsComment = lineUpTo(text, ahead.size()).contains("//") || lineUpTo(text, ahead.size()).contains('#');
  const std::string inner = startsLine ? indentOf(body) : outer + step.str();
  const auto gap = static_cast<unsigned>(ahead.size());
  if (gap < span.begin)
    replace({span.file, gap, span.begin}, "");
  Patch &patch = patches[{span.file, gap, span.end}];
  isSpoiled |= gap == span.begin;
  patch.before = (isOnOwnLine || followsComment ? "\n" + outer : " ") + "{\n" + inner;
  patch.after = "\n" + outer + "}";
  indents[&body] = inner;
}

Lines Editor::linesOf(const Stmt &first, const Stmt &last) {
  const std::string text = render(spanOf(first, last)), indent = indentOf(first);
  Lines lines;
  for (StringRef line : llvm::split(text, '\n')) {
    line.consume_front(indent);
    lines.push_back(line.str());
  }
  return lines;
}

void Editor::replaceLines(const Stmt &first, const Stmt &last, const Lines &lines) {
  replace(spanOf(first, last), joined(lines, indentOf(first)));
}

void Editor::insertAbove(SourceLocation place, const Lines &lines) {
  const SourceLocation at = ast.getSourceManager().getExpansionLoc(place);
  Span span = spanOf({at, at}, /*edits=*/true);
  if (isSpoiled)
    return;
  const StringRef text = contentsOf(span.file), end = text.detectEOL();
  const StringRef own = lineUpTo(text, span.begin).ltrim(kByteOrderMark);
  isSpoiled |= !own.trim().empty();
  span.begin -= own.size();
  for (StringRef above = text.take_front(span.begin); above.consume_back(end);) {
    const StringRef line = lineUpTo(text, above.size());
    const size_t opening = line.rtrim().ends_with("*/") ? above.rfind("/*") : above.size() - line.ltrim().size();
    if (opening == StringRef::npos || !lineUpTo(text, opening).trim().empty() ||
        (!above.substr(opening).starts_with("//") && !above.substr(opening).starts_with("/*")))
      break;
    span.begin = opening - lineUpTo(text, opening).size();
    above = text.take_front(span.begin);
  }
  span.end = span.begin;
  patches[span].before += own.str() + joined(lines, own) + "\n";
}

bool Editor::emit(const Span &span, std::map<Span, Patch>::const_iterator &next, const std::string &step,
                  std::vector<Piece> &pieces) const {
  const StringRef text = contentsOf(span.file), end = text.detectEOL();
  const auto add = [&](unsigned from, unsigned to, const std::string &added) {
    if (!pieces.empty() && pieces.back().span.file == span.file && pieces.back().span.end == from) {
      pieces.back().span.end = to;
      pieces.back().text += added;
    } else if (from < to || !added.empty()) {
      pieces.push_back({{span.file, from, to}, added});
    }
  };
  const auto keep = [&](unsigned from, unsigned to) {
    for (size_t at = text.find(end, from); !step.empty() && at < to; at = text.find(end, at + 1))
      if (const auto line = static_cast<unsigned>(at + end.size()); !StringRef("\r\n#").contains(text[line]))
        add(line, line, step);
  };
  unsigned done = span.begin;
  while (next != patches.end() && next->first.file == span.file && next->first.begin < span.end) {
    const auto &[inner, patch] = *next++;
    if (inner.begin < done || inner.end > span.end)
      return false;
    keep(done, inner.begin);
    add(inner.begin, inner.begin, indented(patch.before, step));
    if (patch.text)
      add(inner.begin, inner.end, indented(*patch.text, step + patch.step));
    else if (!emit(inner, next, step + patch.step, pieces))
      return false;
    add(inner.end, inner.end, indented(patch.after, step));
    done = inner.end;
  }
  keep(done, span.end);
  return true;
}

std::string Editor::render(const Span &span) {
  std::vector<Piece> pieces;
  auto next = std::as_const(patches).lower_bound(span);
  isSpoiled = isSpoiled || !emit(span, next, "", pieces);
  if (isSpoiled)
    return "";
  const StringRef text = contentsOf(span.file);
  std::string result;
  unsigned done = span.begin;
  for (const Piece &piece : pieces)
    result += replaced(text.slice(std::exchange(done, piece.span.end), piece.span.begin), text.detectEOL(), "\n") +
              piece.text;
  return result + replaced(text.slice(done, span.end), text.detectEOL(), "\n");
}

std::optional<std::vector<Edit>> Editor::finish() const {
  std::vector<Piece> pieces;
  for (auto next = patches.begin(); next != patches.end();)
    if (const FileID file = next->first.file;
        isSpoiled || !emit({file, 0, static_cast<unsigned>(contentsOf(file).size())}, next, "", pieces))
      return std::nullopt;
  std::vector<Edit> edits;
  for (const auto &[span, text] : pieces)
    if (Edit edit = editOf(span.file, span.begin, span.end - span.begin,
                           replaced(text, "\n", contentsOf(span.file).detectEOL()), ast);
        edit.original != edit.replacement)
      edits.push_back(std::move(edit));
  return isSpoiled || edits.empty() ? std::nullopt : std::optional(edits);
}

Edit editOf(FileID file, unsigned offset, unsigned length, std::string text, const ASTContext &ast) {
  const SourceManager &sources = ast.getSourceManager();
  const Place last = placeOf(sources.getComposedLoc(file, offset + length), ast);
  Edit edit{placeOf(sources.getComposedLoc(file, offset), ast), last.line, offset,
            sources.getBufferData(file).substr(offset, length).str(), std::move(text)};
  edit.place.endColumn = last.column;
  return edit;
}

} // namespace warplint
