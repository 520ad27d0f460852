#include "checks/fix/Accounting.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {
using namespace clang;
namespace {

/// With no macro expanded, and no comment.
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

/// The names that the function's code and its macros' texts spell, and those behind the constants and types it uses.
void collectNames(const Stmt &stmt, const ASTContext &ast, llvm::StringSet<> &locals, llvm::StringSet<> &outer) {
  const SourceManager &sources = ast.getSourceManager();
  for (SourceLocation at = stmt.getBeginLoc(); at.isMacroID(); at = sources.getImmediateMacroCallerLoc(at))
    outer.insert(Lexer::getImmediateMacroName(at, sources, ast.getLangOpts()));
  const auto *name = dyn_cast<DeclRefExpr>(&stmt);
  if (!name)
    return;
  if (const auto *alias = name->getType()->getBaseElementTypeUnsafe()->getAs<TypedefType>();
      alias && isUserCode(alias->getDecl()->getLocation(), ast))
    outer.insert(alias->getDecl()->getName());
  const auto *variable = dyn_cast<VarDecl>(name->getDecl());
  if (variable && (variable->isLocalVarDeclOrParm() || !isUserCode(variable->getLocation(), ast))) {
    if (!variable->getType()->isFloatingType())
      locals.insert(plainName(*variable));
  } else if (isUserCode(name->getDecl()->getLocation(), ast) && outer.insert(plainName(*name->getDecl())).second &&
             variable) {
    forEachStmt(variable->getAnyInitializer(), [&](const Stmt &part) { collectNames(part, ast, locals, outer); });
  }
}

} // namespace

Dim3 blockOf(const Variant &variant, const KernelView &view) {
  if (view.hints.block && variant.kernel->getLocation() == view.kernel.getLocation())
    return *view.hints.block;
  Dim3 block{};
  if (variant.launch)
    for (const auto [size, term] : llvm::zip(block, variant.launch->block))
      size = variant.launch->terms.constantValue(term).value_or(0);
  return block;
}

bool dependsOnDisabledCode(const FunctionDecl &function, const Surroundings &surroundings) {
  const ASTContext &ast = function.getASTContext();
  llvm::StringSet<> locals, outer;
  locals.insert_range(std::array{"threadIdx", "__shared__"});
  forEachStmt(function.getBody(), [&](const Stmt &stmt) { collectNames(stmt, ast, locals, outer); });
  // Macros and types in declarations are in no statement.
  const SourceRange own = ast.getSourceManager().getExpansionRange(function.getBody()->getSourceRange()).getAsRange();
  for (const StringRef word : rawWordsOf(own, ast))
    if (const auto known = ast.Idents.find(word);
        known != ast.Idents.end() && known->second->hadMacroDefinition() && !word.starts_with("__"))
      outer.insert(word);
  return llvm::any_of(surroundings.disabled, [&](SourceRange range) {
    const std::vector<StringRef> words = rawWordsOf(range, ast);
    if (words.size() > 2 && words[1] == "if" && words[2] == "0")
      return false;
    if (own.fullyContains(range))
      return llvm::any_of(words, [&](StringRef word) { return locals.contains(word) || outer.contains(word); }) ||
             llvm::any_of(llvm::drop_begin(words, 3), [&](StringRef word) {
               const auto known = ast.Idents.find(word);
               return known != ast.Idents.end() && known->second->hadMacroDefinition();
             });
    for (size_t at = 1; at + 1 < words.size(); ++at)
      if (outer.contains(words[at]) &&
          (words[at - 1] == "define" || (llvm::is_contained({"=", ";", "("}, words[at + 1]) &&
                                         llvm::isAlpha(words[at - 1].front()) && words[at - 1] != "return")))
        return true;
    return false;
  });
}

bool isSharedWithOtherUnits(const FunctionDecl &function) {
  return (function.isTemplateInstantiation() || !isKernel(function)) &&
         !function.getASTContext().getSourceManager().isInMainFile(function.getLocation());
}

} // namespace warplint
