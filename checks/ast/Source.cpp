#include "checks/ast/Source.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace warplint {
using namespace clang;
namespace {

/// The line around a file location, and the location's offset in it.
std::pair<StringRef, unsigned> lineAround(SourceLocation location, const SourceManager &sources) {
  const auto [file, offset] = sources.getDecomposedLoc(location);
  unsigned column = sources.getColumnNumber(file, offset) - 1;
  StringRef line = sources.getBufferData(file).substr(offset - column);
  if (offset == column && line.consume_front(kByteOrderMark))
    column -= std::min<unsigned>(column, kByteOrderMark.size());
  return {line.take_until([](char c) { return c == '\n' || c == '\r'; }), column};
}

} // namespace

Place placeOf(SourceRange range, const ASTContext &context) {
  const SourceManager &sources = context.getSourceManager();
  const SourceLocation begin = sources.getFileLoc(range.getBegin());
  const OptionalFileEntryRef file = sources.getFileEntryRefForID(sources.getFileID(begin));
  if (!file)
    return {};
  const auto [line, column] = lineAround(begin, sources);
  SourceLocation last = sources.getFileLoc(range.getEnd());
  if (last < begin || !sources.isWrittenInSameFile(begin, last))
    last = begin;
  const unsigned length = sources.getFileOffset(last) - sources.getFileOffset(begin) +
                          Lexer::MeasureTokenLength(last, sources, context.getLangOpts());
  return {sources.getFileManager().getCanonicalName(*file).str(), sources.getSpellingLineNumber(begin), column + 1,
          std::min<unsigned>(column + length, line.size()) + 1};
}

std::string sourceLineAt(SourceLocation location, const ASTContext &context) {
  const SourceManager &sources = context.getSourceManager();
  return lineAround(sources.getFileLoc(location), sources).first.str();
}

std::string spell(const Expr &expr, const ASTContext &context) {
  constexpr size_t kLongest = 60;
  std::string text;
  llvm::raw_string_ostream stream(text);
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressImplicitBase = true;
  expr.IgnoreParenImpCasts()->printPretty(stream, nullptr, policy, 0, " ");
  llvm::replace(text, '\n', ' ');
  return text.size() > kLongest ? text.substr(0, kLongest - 3) + "..." : text;
}

std::string compactText(SourceRange range, const ASTContext &context) {
  const SourceManager &sources = context.getSourceManager();
  const auto tokens =
      CharSourceRange::getTokenRange(sources.getFileLoc(range.getBegin()), sources.getFileLoc(range.getEnd()));
  std::string text = Lexer::getSourceText(tokens, sources, context.getLangOpts()).str();
  std::erase_if(text, [](char c) { return llvm::isSpace(c) || c == '\\'; });
  return text;
}

std::vector<StringRef> rawWordsOf(SourceRange range, const ASTContext &ast) {
  const SourceManager &sources = ast.getSourceManager();
  const CharSourceRange written = sources.getExpansionRange(range);
  const auto [file, offset] = sources.getDecomposedLoc(written.getBegin());
  const StringRef text = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), ast.getLangOpts(), text.begin(), text.begin() + offset, text.end());
  std::vector<StringRef> words;
  for (Token token{}; lexer.LexFromRawLexer(token), token.isNot(tok::eof) && token.getLocation() <= written.getEnd();)
    words.emplace_back(sources.getCharacterData(token.getLocation()), token.getLength());
  return words;
}

std::string displayName(const FunctionDecl &function) {
  PrintingPolicy policy = function.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  std::string name;
  llvm::raw_string_ostream stream(name);
  function.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  return name;
}

std::string linkName(const FunctionDecl &function) {
  return displayName(function) + " " + function.getType().getCanonicalType().getAsString();
}

bool isUserCode(SourceLocation location, const ASTContext &context) {
  const SourceManager &sources = context.getSourceManager();
  return location.isValid() && !sources.isInSystemHeader(sources.getExpansionLoc(location));
}

bool isBuiltIn(const FunctionDecl &function) {
  const ASTContext &ast = function.getASTContext();
  // The C library declares some of CUDA's functions too, such as `__expf`.
  return function.getBuiltinID() != 0 || llvm::any_of(function.redecls(), [&](const FunctionDecl *declared) {
           const SourceLocation place = ast.getSourceManager().getExpansionLoc(declared->getLocation());
           const StringRef file = ast.getSourceManager().getFilename(place);
           return !isUserCode(place, ast) && (file.contains("/share/warplint/") || file.ends_with("/assert.h") ||
                                              file.contains("/bits/mathcalls") || function.isInStdNamespace());
         });
}

DeclContextLookupResult usersCallOperators(QualType type) {
  const CXXRecordDecl *record = type.getNonReferenceType()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || !isUserCode(record->getLocation(), record->getASTContext()))
    return {};
  return record->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call));
}

std::vector<const Decl *> usersDeclarationsIn(const DeclContext &scope) {
  const ASTContext &ast = scope.getParentASTContext();
  std::vector<const Decl *> found;
  if (scope.isTranslationUnit()) {
    // Asking the unit for all of them would load the system headers' too.
    llvm::append_range(found, ast.getTraversalScope());
    llvm::copy_if(scope.noload_decls(), std::back_inserter(found),
                  [](const Decl *decl) { return !decl->isFromASTFile(); });
  } else {
    llvm::append_range(found, scope.decls());
  }
  std::erase_if(found, [&](const Decl *decl) { return !isUserCode(decl->getLocation(), ast); });
  return found;
}

} // namespace warplint
