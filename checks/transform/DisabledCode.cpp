#include "checks/transform/DisabledCode.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/Slice.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

namespace warplint {
using namespace clang;
namespace {

bool isMacro(StringRef word, const ASTContext &ast) { return ast.Idents.get(word).hadMacroDefinition(); }

/// The names that the function's code and its macros' texts spell, and those behind the constants and types it uses.
void collectNames(const Stmt &stmt, const ASTContext &ast, llvm::StringSet<> &locals, llvm::StringSet<> &outer) {
  const SourceManager &sources = ast.getSourceManager();
  for (SourceLocation at = stmt.getBeginLoc(); at.isMacroID(); at = sources.getImmediateMacroCallerLoc(at))
    outer.insert(Lexer::getImmediateMacroName(at, sources, ast.getLangOpts()));
  if (const auto *declaration = dyn_cast<DeclStmt>(&stmt))
    for (const Decl *decl : declaration->decls())
      if (const TypeSourceInfo *type = isa<VarDecl>(decl) ? cast<VarDecl>(decl)->getTypeSourceInfo() : nullptr)
        for (TypeLoc part = type->getTypeLoc(); part; part = part.getNextTypeLoc())
          if (const auto array = part.getAs<ArrayTypeLoc>())
            forEachStmt(array.getSizeExpr(), [&](const Stmt &size) { collectNames(size, ast, locals, outer); });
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

/// Whether it names a function of the maths library that takes and gives only numbers, as `sqrt` does.
bool isMathFunction(StringRef word, const ASTContext &ast) {
  const auto found = ast.getTranslationUnitDecl()->lookup(&ast.Idents.get(word));
  return llvm::any_of(found, [](const NamedDecl *decl) {
    const auto *function = dyn_cast<FunctionDecl>(decl->getUnderlyingDecl());
    return function && isBuiltIn(*function) && function->getReturnType()->isFloatingType() &&
           llvm::all_of(function->parameters(),
                        [](const ParmVarDecl *own) { return own->getType()->isFloatingType(); });
  });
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
           return llvm::isDigit(word.front()) || isArithmeticType(word) || isMathFunction(word, ast) ||
                  llvm::is_contained(parameters, word) ||
                  llvm::is_contained({"(", ")", "+", "-", "*", "/", "<<"}, word) ||
                  (isMacro(word, ast) && !word.starts_with("__"));
         });
}

/// Whether the macro at that word is defined as just the one that its arm tests for, which only a build can set.
bool passesOnSetting(llvm::ArrayRef<StringRef> words, size_t at) {
  const StringRef value = words[at + 1];
  const llvm::ArrayRef<StringRef> head = words.take_front(std::max<size_t>(at, 2) - 2).take_back(3);
  const bool isTested = head.size() == 3 && ((head[1] == "ifdef" && head[2] == value) ||
                                             (head[0] == "(" && head[1] == value && head[2] == ")"));
  return isTested && (at + 2 == words.size() || words[at + 2] == "#");
}

/// The words of a disabled range, but for an arm under `#if 0`, which no build has.
std::vector<StringRef> wordsOfOtherBuilds(SourceRange range, const ASTContext &ast) {
  std::vector<StringRef> words = rawWordsOf(range, ast);
  if (words.size() <= 2 || words[1] != "if" || words[2] != "0" || (words.size() > 3 && words[3] == "||"))
    return words;
  int depth = 0;
  for (size_t at = 3; at + 1 < words.size(); ++at)
    if (const StringRef directive = words[at] == "#" ? words[at + 1] : ""; depth == 0 && directive.starts_with("el"))
      return {words.begin() + static_cast<ptrdiff_t>(at), words.end()};
    else if (directive.starts_with("if") || directive == "endif")
      depth += directive == "endif" ? -1 : 1;
  return {};
}

/// Whether the command line defines it, or the source does only if that has not.
bool isSettable(StringRef macro, const ASTContext &ast, const Surroundings &surroundings) {
  if (!isMacro(macro, ast) || macro.starts_with("__"))
    return false;
  const llvm::Regex test(("(ifndef|ifdef|defined)[ \t(]+" + macro + "([^A-Za-z0-9_]|$)").str());
  return llvm::is_contained(surroundings.definedMacros, macro) ||
         llvm::any_of(surroundings.userFiles, [&](FileID file) {
           const StringRef text = ast.getSourceManager().getBufferData(file);
           return text.contains(macro) && test.match(text);
         });
}

/// Where the function's text spells a name that the parser was given.
class ParsedNames : public ConstDynamicRecursiveASTVisitor {
public:
  explicit ParsedNames(const FunctionDecl &function) : sources(function.getASTContext().getSourceManager()) {
    const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
    TraverseStmt((pattern ? pattern : &function)->getBody());
  }
  bool VisitStmt(const Stmt *stmt) override {
    return note(stmt->getEndLoc()) && note(isa<Expr>(stmt) ? cast<Expr>(stmt)->getExprLoc() : stmt->getBeginLoc());
  }
  bool VisitDecl(const Decl *decl) override { return note(decl->getLocation()); }

  llvm::DenseSet<const char *> spelled;

private:
  bool note(SourceLocation name) {
    if (name.isValid())
      spelled.insert(sources.getCharacterData(sources.getSpellingLoc(name)));
    return true;
  }
  const SourceManager &sources;
};

/// Whether a macro drops an argument that names one of `locals`, as `assert` does under `NDEBUG`.
bool dropsArgument(const FunctionDecl &function, llvm::ArrayRef<StringRef> words, const llvm::StringSet<> &locals) {
  const ParsedNames parsed(function);
  int depth = 0;
  for (const auto [before, word] : llvm::zip(words, words.drop_front()))
    if (word == "(" && (depth > 0 || isMacro(before, function.getASTContext())))
      ++depth;
    else if (depth > 0 && word == ")")
      --depth;
    else if (depth > 0 && locals.contains(word) && !parsed.spelled.contains(word.begin()))
      return true;
  return false;
}

} // namespace

bool isSameInEveryBuild(const Expr &expr, const FunctionDecl &caller, const Surroundings &surroundings) {
  const ASTContext &ast = caller.getASTContext();
  Slice slice(surroundings.index);
  slice.add(&expr);
  slice.addTemplateArguments(caller);
  llvm::StringSet<> names, builtIn;
  for (const Stmt *code : slice.code)
    forEachStmt(code, [&](const Stmt &part) { collectNames(part, ast, builtIn, names); });
  for (const VarDecl *variable : slice.variables)
    names.insert(plainName(*variable));
  for (const SourceRange range : surroundings.disabled) {
    const std::vector<StringRef> words = wordsOfOtherBuilds(range, ast);
    for (size_t at = 1; at + 1 < words.size(); ++at)
      if (names.contains(words[at]) && (words[at - 1] == "define" || words[at + 1].ends_with("=") ||
                                        llvm::is_contained({".", "(", "{"}, words[at + 1])))
        return false;
  }
  return llvm::none_of(names.keys(), [&](StringRef name) { return isSettable(name, ast, surroundings); });
}

BuildDependence dependenceOnDisabledCode(const FunctionDecl &function, const Surroundings &surroundings,
                                         const Stmt *part) {
  const ASTContext &ast = function.getASTContext();
  const Stmt *code = part ? part : function.getBody();
  llvm::StringSet<> locals, outer;
  locals.insert_range(std::array{"threadIdx", "__shared__"});
  forEachStmt(code, [&](const Stmt &stmt) { collectNames(stmt, ast, locals, outer); });
  // Macros and types in declarations are in no statement.
  const SourceRange own = ast.getSourceManager().getExpansionRange(code->getSourceRange()).getAsRange();
  const std::vector<StringRef> spelled = rawWordsOf(own, ast);
  for (const StringRef word : spelled)
    if (isMacro(word, ast) && !word.starts_with("__"))
      outer.insert(word);
  if (dropsArgument(function, spelled, locals))
    return BuildDependence::Code;
  BuildDependence dependence =
      llvm::any_of(outer.keys(), [&](StringRef name) { return isSettable(name, ast, surroundings); })
          ? BuildDependence::Settable
          : BuildDependence::None;
  for (const SourceRange range : surroundings.disabled) {
    const std::vector<StringRef> words = wordsOfOtherBuilds(range, ast);
    if (words.size() <= 3)
      continue;
    if (own.fullyContains(range)) {
      if (llvm::any_of(words, [&](StringRef word) { return locals.contains(word) || outer.contains(word); }) ||
          llvm::any_of(llvm::drop_begin(words, 3), [&](StringRef word) { return isMacro(word, ast); }))
        return BuildDependence::Code;
      continue;
    }
    for (size_t at = 1; at + 1 < words.size(); ++at) {
      const StringRef before = words[at - 1], after = words[at + 1];
      const bool isDeclared =
          llvm::is_contained({"=", ";", "("}, after) && llvm::isAlpha(before.front()) && before != "return";
      if (!outer.contains(words[at]) || (before != "define" && !isDeclared))
        continue;
      if (before == "define" && passesOnSetting(words, at)) {
        dependence = std::max(dependence, BuildDependence::Settable);
        continue;
      }
      if (before == "define"
              ? !definesNumber(llvm::ArrayRef(words).drop_front(at), llvm::is_contained(spelled, words[at]), ast)
              : after == "(" || !isArithmeticType(before))
        return BuildDependence::Code;
      dependence = BuildDependence::Numbers;
    }
  }
  return dependence;
}

} // namespace warplint
