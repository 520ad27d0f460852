#include "checks/fix/DisabledCode.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {
using namespace clang;
namespace {

bool isMacro(StringRef word, const ASTContext &ast) { return ast.Idents.get(word).hadMacroDefinition(); }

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

bool isArithmeticType(StringRef word) {
  return llvm::is_contained({"float", "double", "int", "long", "unsigned"}, word);
}

/// Whether a macro stands for no more than arithmetic on numbers, other macros and its own parameters. `words` start
/// at its name. One with parameters that the function itself calls could bring in text that is now dropped.
bool definesNumber(llvm::ArrayRef<StringRef> words, bool isCalledByName, const ASTContext &ast) {
  const StringRef name = words.front(),
                  line = StringRef(name.begin(), words.back().end() - name.begin()).split('\n').first;
  llvm::ArrayRef<StringRef> text = words.drop_front().take_while(
                                [&](StringRef word) { return word.begin() < line.end(); }),
                            parameters;
  if (!text.empty() && text.front() == "(" && text.front().begin() == name.end())
    parameters = text.take_until([](StringRef word) { return word == ")"; });
  return !line.contains('\\') && !text.empty() && (parameters.empty() || !isCalledByName) &&
         llvm::all_of(text, [&](StringRef word) {
           return llvm::isDigit(word.front()) || isArithmeticType(word) || llvm::is_contained(parameters, word) ||
                  llvm::is_contained({"(", ")", "+", "-", "*", "/", "<<"}, word) ||
                  (isMacro(word, ast) && !word.starts_with("__"));
         });
}

} // namespace

Dependence dependenceOnDisabledCode(const FunctionDecl &function, const Surroundings &surroundings) {
  const ASTContext &ast = function.getASTContext();
  llvm::StringSet<> locals, outer;
  locals.insert_range(std::array{"threadIdx", "__shared__"});
  forEachStmt(function.getBody(), [&](const Stmt &stmt) { collectNames(stmt, ast, locals, outer); });
  // Macros and types in declarations are in no statement.
  const SourceRange own = ast.getSourceManager().getExpansionRange(function.getBody()->getSourceRange()).getAsRange();
  const std::vector<StringRef> spelled = rawWordsOf(own, ast);
  for (const StringRef word : spelled)
    if (isMacro(word, ast) && !word.starts_with("__"))
      outer.insert(word);
  Dependence dependence = Dependence::None;
  for (const SourceRange range : surroundings.disabled) {
    const std::vector<StringRef> words = rawWordsOf(range, ast);
    if (words.size() > 2 && words[1] == "if" && words[2] == "0")
      continue;
    if (own.fullyContains(range)) {
      if (llvm::any_of(words, [&](StringRef word) { return locals.contains(word) || outer.contains(word); }) ||
          llvm::any_of(llvm::drop_begin(words, 3), [&](StringRef word) { return isMacro(word, ast); }))
        return Dependence::Code;
      continue;
    }
    for (size_t at = 1; at + 1 < words.size(); ++at) {
      const StringRef before = words[at - 1], after = words[at + 1];
      const bool isDeclared =
          llvm::is_contained({"=", ";", "("}, after) && llvm::isAlpha(before.front()) && before != "return";
      if (!outer.contains(words[at]) || (before != "define" && !isDeclared))
        continue;
      if (before == "define"
              ? !definesNumber(llvm::ArrayRef(words).drop_front(at), llvm::is_contained(spelled, words[at]), ast)
              : after == "(" || !isArithmeticType(before))
        return Dependence::Code;
      dependence = Dependence::Numbers;
    }
  }
  return dependence;
}

} // namespace warplint
