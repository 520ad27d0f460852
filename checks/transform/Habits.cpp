#include "checks/transform/Habits.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/facts/Statements.h"

#include <clang/Format/Format.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Regex.h>

namespace warplint {

using namespace clang;

Habits::Habits(const FunctionDecl &function) {
  const ASTContext &ast = function.getASTContext();
  const SourceManager &sources = ast.getSourceManager();
  const Editor editor(ast);
  const auto lineOf = [&](SourceLocation place) { return sources.getExpansionLineNumber(place); };
  const Stmt &body = *function.getBody();
  for (const Stmt *stmt : statementsOf(body))
    if (const StringRef own = editor.indentAt(stmt->getBeginLoc()).substr(editor.indentAt(body.getEndLoc()).size());
        !own.empty()) {
      indent = own;
      break;
    }
  int ownLines = 0;
  forEachStmt(&body, [&](const Stmt &stmt) {
    const auto *branch = dyn_cast<IfStmt>(&stmt);
    const auto *loop = dyn_cast<ForStmt>(&stmt);
    if (const Stmt *inner = branch ? branch->getThen()
                            : loop ? loop->getBody()
                                   : nullptr;
        isa_and_nonnull<CompoundStmt>(inner))
      ownLines +=
          lineOf(inner->getBeginLoc()) > lineOf(branch ? branch->getRParenLoc() : loop->getRParenLoc()) ? 1 : -1;
  });
  hasBraceOnOwnLine = ownLines > 0;

  int snakes = 0;
  for (const StringRef word : rawWordsOf(sources.getExpansionRange(function.getSourceRange()).getAsRange(), ast))
    if (llvm::isLower(word.front()) && !word.ends_with("_t") && !word.ends_with("_cast") &&
        !word.starts_with("atomic") && !llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"}, word))
      snakes += word.contains('_') ? 1 : llvm::any_of(word, llvm::isUpper) ? -1 : 0;
  hasSnakeCase = snakes > 0;
  marksConstantsWithK =
      llvm::Regex("[ (]k[A-Z][a-z][A-Za-z]* =")
          .match(sources.getBufferData(sources.getFileID(sources.getExpansionLoc(function.getLocation()))));
}

static std::string inSnakeCase(StringRef words) {
  return llvm::convertToSnakeFromCamelCase(llvm::join(llvm::to_vector(llvm::split(words, ' ')), "_"));
}

std::string Habits::nameOf(StringRef words) const {
  return hasSnakeCase ? inSnakeCase(words)
         : words.contains(' ')
             ? llvm::convertToCamelFromSnakeCase(llvm::join(llvm::to_vector(llvm::split(words, ' ')), "_"))
             : words.str();
}

std::string Habits::constantNameOf(StringRef words) const {
  const std::string snake = inSnakeCase(words.trim('_'));
  return marksConstantsWithK ? "k" + llvm::convertToCamelFromSnakeCase(snake, /*capitalizeFirst=*/true)
                             : StringRef(snake).upper();
}

Lines Habits::opening(const std::string &head) const {
  return hasBraceOnOwnLine ? Lines{head, "{"} : Lines{head + " {"};
}

Lines Habits::block(const std::string &head, const Lines &body) const {
  Lines lines = body.size() == 1 ? Lines{head} : opening(head);
  for (const std::string &line : body)
    lines.push_back(line.empty() ? line : indent + line);
  if (body.size() != 1)
    lines.emplace_back("}");
  return lines;
}

Lines Habits::branch(const std::string &condition, const Lines &then, const Lines &otherwise) const {
  Lines lines = block("if (" + condition + ")", then), rest = block("else", otherwise);
  if (!hasBraceOnOwnLine && lines.back() == "}") {
    lines.pop_back();
    rest.front().insert(0, "} ");
  }
  llvm::append_range(lines, rest);
  return lines;
}

/// Where code is indented against its style, a formatted line would stand out, or take the following ones with it.
static bool staysInLines(const tooling::Replacements &changes, StringRef text, const format::FormatStyle &style) {
  std::vector<tooling::Range> lines;
  for (const tooling::Replacement &change : changes) {
    const size_t first = text.rfind('\n', change.getOffset()) + 1,
                 last = std::min(text.find('\n', change.getOffset() + change.getLength()), text.size());
    lines.emplace_back(first, last - first);
  }
  return llvm::all_of(format::reformat(style, text, lines), [&](const tooling::Replacement &change) {
    const tooling::Range changed(change.getOffset(), change.getLength());
    // A new indent starts at the end of the line before.
    return !text.substr(change.getOffset(), change.getLength()).contains('\n') &&
           llvm::any_of(lines, [&](const tooling::Range &line) { return line.contains(changed); });
  });
}

std::vector<Edit> formatted(std::vector<Edit> edits, llvm::ArrayRef<FileID> files, const ASTContext &ast) {
  const SourceManager &sources = ast.getSourceManager();
  for (const FileID file : files) {
    const std::string path = placeOf(sources.getLocForStartOfFile(file), ast).file;
    const auto isHere = [&](const Edit &edit) { return edit.place.file == path; };
    if (llvm::none_of(edits, isHere))
      continue;
    const StringRef text = sources.getBufferData(file);
    std::optional<format::FormatStyle> style = llvm::expectedToOptional(
        format::getStyle("file", path, "none", "", &sources.getFileManager().getVirtualFileSystem(),
                         /*AllowUnknownOptions=*/true, [](const llvm::SMDiagnostic &, void *) {}));
    if (!style || style->DisableFormat)
      continue;
    style->SortIncludes.Enabled = false;
    tooling::Replacements changes;
    bool isAdded = true;
    for (const Edit &edit : llvm::make_filter_range(edits, isHere))
      isAdded &= !llvm::errorToBool(
          changes.add({path, edit.offset, static_cast<unsigned>(edit.original.size()), edit.replacement}));
    const std::optional<tooling::Replacements> tidy =
        isAdded && staysInLines(changes, text, *style)
            ? llvm::expectedToOptional(format::formatReplacements(text, changes, *style))
            : std::nullopt;
    if (!tidy)
      continue;
    std::erase_if(edits, isHere);
    for (const tooling::Replacement &change : *tidy)
      edits.push_back(editOf(file, change.getOffset(), change.getLength(), change.getReplacementText().str(), ast));
  }
  return edits;
}

} // namespace warplint
