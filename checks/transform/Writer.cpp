#include "checks/transform/Writer.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/facts/Mutations.h"
#include "checks/facts/Statements.h"
#include "checks/transform/LaunchText.h"
#include "checks/transform/Refusal.h"

#include <clang/AST/PrettyPrinter.h>
#include <clang/Lex/Lexer.h>

namespace warplint {
namespace {

using namespace clang;

/// Lets Clang print the inside of a macro, and takes every part that has text of its own from `textOf`.
class PartPrinter : public PrinterHelper {
public:
  explicit PartPrinter(std::function<std::optional<std::string>(const Stmt &)> textOf) : textOf(std::move(textOf)) {}

  bool handledStmt(Stmt *stmt, llvm::raw_ostream &out) override {
    const std::optional<std::string> text = textOf(*stmt);
    out << text.value_or("");
    return text.has_value();
  }

private:
  std::function<std::optional<std::string>(const Stmt &)> textOf;
};

/// How the function's declarations name a type: plainly, or by a macro, which leaves no trace in the type itself.
std::set<std::string> spellingsOf(QualType type, const FunctionDecl &function) {
  const ASTContext &ast = function.getASTContext();
  const SourceManager &sources = ast.getSourceManager();
  std::set<std::string> spellings;
  for (const Decl *decl : llvm::concat<const Decl *const>(llvm::to_vector_of<const Decl *>(function.parameters()),
                                                          llvm::to_vector_of<const Decl *>(function.decls()))) {
    const TypeSourceInfo *written = isa<VarDecl>(decl) ? cast<VarDecl>(decl)->getTypeSourceInfo() : nullptr;
    TypeLoc leaf = written ? written->getTypeLoc() : TypeLoc();
    while (leaf && leaf.getNextTypeLoc())
      leaf = leaf.getNextTypeLoc();
    if (!leaf || leaf.getType() != type)
      continue;
    const SourceLocation first = leaf.getBeginLoc();
    const bool isMacro = first.isMacroID() && sources.isMacroBodyExpansion(first) &&
                         sources.isAtStartOfImmediateMacroExpansion(first) &&
                         Lexer::isAtEndOfMacroExpansion(leaf.getEndLoc(), sources, ast.getLangOpts());
    spellings.insert(isMacro ? Lexer::getSourceText(sources.getExpansionRange(first), sources, ast.getLangOpts()).str()
                             : type.getAsString(ast.getPrintingPolicy()));
  }
  return spellings;
}

} // namespace

SourceLocation startOf(const Decl &decl) {
  const FunctionDecl *function = decl.getAsFunction();
  const FunctionDecl *pattern = function ? function->getTemplateInstantiationPattern(/*ForDefinition=*/true) : nullptr;
  function = pattern ? pattern : function;
  const Decl &whole = !function                                  ? decl
                      : function->getDescribedFunctionTemplate() ? *function->getDescribedFunctionTemplate()
                                                                 : static_cast<const Decl &>(*function);
  const auto *linkage = dyn_cast<LinkageSpecDecl>(whole.getLexicalDeclContext());
  return decl.getASTContext().getSourceManager().getExpansionLoc(
      linkage && !linkage->hasBraces() ? linkage->getBeginLoc() : whole.getBeginLoc());
}

Writer::Writer(const FunctionDecl &function, const ParentMap &parents)
    : habits(function), editor(function.getASTContext()), function(function), parents(parents) {
  const ASTContext &ast = function.getASTContext();
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  const FunctionTemplateDecl *whole = pattern ? pattern->getDescribedFunctionTemplate() : nullptr;
  names.insert_range(rawWordsOf(ast.getSourceManager()
                                    .getExpansionRange(whole ? whole->getSourceRange() : function.getSourceRange())
                                    .getAsRange(),
                                ast));
  // A macro may declare or use a name that the text does not show.
  forEachStmt(function.getBody(), [&](const Stmt &stmt) {
    if (const auto *use = dyn_cast<DeclRefExpr>(&stmt); use && use->getLocation().isMacroID())
      names.insert(use->getDecl()->getNameAsString());
  });
}

std::string Writer::spell(const Expr &expr) {
  PartPrinter printer([&](const Stmt &part) -> std::optional<std::string> {
    if (hidden.contains(&part))
      return hidden[&part];
    const bool hidesEdit = llvm::any_of(hidden.keys(), [&](const Stmt *inner) { return holds(&part, *inner); });
    return !hidesEdit && editor.canRead(part.getSourceRange())
               ? std::optional(editor.editedTextOf(part.getSourceRange()))
               : std::nullopt;
  });
  std::string text;
  llvm::raw_string_ostream out(text);
  expr.printPretty(out, &printer, editor.ast.getPrintingPolicy());
  return text;
}

std::string Writer::operand(const Expr &expr, Size::Binding loosest) {
  const std::string text = spell(expr);
  // A step may have put more in the place of a word.
  const bool isEdited = text != Writer(function, parents).spell(expr);
  return (isEdited ? Size::Binding::Loose : bindingOf(expr, text)) > loosest ? "(" + text + ")" : text;
}

std::string Writer::spellWith(const Expr &expr, const VarDecl &variable, const std::string &code) const {
  Writer scratch(function, parents);
  forEachStmt(&expr, [&](const Stmt &part) {
    if (variableNamedBy(part) == &variable)
      scratch.rewrite(cast<Expr>(part), code);
  });
  return scratch.spell(expr);
}

std::string Writer::spell(QualType type) {
  const PrintingPolicy policy = editor.ast.getPrintingPolicy();
  for (QualType own = type;; own = own.getSingleStepDesugaredType(editor.ast)) {
    // The signature's types belong to the template, and the body's to the instance.
    if (const auto *parameter = dyn_cast<SubstTemplateTypeParmType>(own.getTypePtr());
        parameter && (parameter->getAssociatedDecl() == function.getPrimaryTemplate() ||
                      declaresSameEntity(parameter->getAssociatedDecl(), &function)))
      return parameter->getReplacedParameter()->getName().str();
    if (const auto *alias = dyn_cast<TypedefType>(own.getTypePtr());
        alias && (alias->getDecl()->getDeclContext()->getRedeclContext()->isTranslationUnit() ||
                  alias->getDecl()->getDeclContext() == &function))
      return alias->getDecl()->getName().str();
    if (own.getSingleStepDesugaredType(editor.ast).getTypePtr() != own.getTypePtr())
      continue;
    // Another unit may have an instance in which it is another.
    require(own.getTypePtr() == type.getTypePtr() || !function.isTemplateInstantiation() ||
                editor.ast.getSourceManager().isInMainFile(function.getLocation()),
            Refusal::UnknownType);
    const std::set<std::string> spellings = spellingsOf(own.getUnqualifiedType(), function);
    hasGuessedType |= spellings.size() > 1;
    return spellings.size() == 1 ? *spellings.begin() : own.getUnqualifiedType().getAsString(policy);
  }
}

void Writer::rewrite(const Expr &expr, const llvm::Twine &code) {
  hidden.remove_if([&](const auto &inner) { return holds(&expr, *inner.first); });
  if (editor.canEdit(expr.getSourceRange()))
    editor.replace(expr.getSourceRange(), code);
  else
    hidden[&expr] = code.str();
}

void Writer::rewrite(const Expr &expr, const Size &code) {
  const Stmt *user = parents.getParent(&expr);
  while (isa_and_nonnull<ImplicitCastExpr, FullExpr, MaterializeTemporaryExpr>(user))
    user = parents.getParent(user);
  const auto *binary = dyn_cast_or_null<BinaryOperator>(user);
  const bool standsAlone = !isa_and_nonnull<Expr>(user) || isa<ParenExpr>(user) ||
                           (binary && binary->isAssignmentOp()) ||
                           (isa<CallExpr>(user) && !isa<CXXOperatorCallExpr>(user)) ||
                           (isa<ArraySubscriptExpr>(user) && holds(cast<ArraySubscriptExpr>(user)->getRHS(), expr));
  const bool isTight = code.binding == Size::Binding::Word ||
                       (code.binding == Size::Binding::Product && binary && !binary->isMultiplicativeOp());
  rewrite(expr, standsAlone || isTight ? code.code : "(" + code.code + ")");
}

const Stmt &Writer::wholeOf(const Stmt &stmt) const {
  const Stmt *parent = parents.getParent(&stmt);
  return *(isa_and_nonnull<AttributedStmt, FullExpr>(parent) ? parent : &stmt);
}

void Writer::makeRoomAt(const Stmt &stmt) {
  const Stmt *owner = parents.getParent(&stmt);
  require(owner && !isa<SwitchCase, LabelStmt>(owner), Refusal::OtherForm);
  if (!isa<CompoundStmt>(owner))
    editor.brace(stmt, wholeOf(*owner), habits.indent, habits.hasBraceOnOwnLine);
}

void Writer::surround(const Stmt &first, const Stmt &last, const Lines &before, const Lines &after) {
  makeRoomAt(wholeOf(first));
  editor.surround(wholeOf(first), wholeOf(last), before, after);
}

void Writer::surroundInnermost(const Stmt &stmt, const Lines &before, const Lines &after) {
  makeRoomAt(wholeOf(stmt));
  editor.surroundInnermost(wholeOf(stmt), before, after);
}

void Writer::surroundBody(const Lines &before, const Lines &after) {
  const auto &body = *cast<CompoundStmt>(function.getBody());
  const SourceManager &sources = editor.ast.getSourceManager();
  require(!body.body_empty() && body.getLBracLoc().isFileID(), Refusal::OtherForm);
  // A conditional directive there might leave a build with only one of the new braces.
  for (const auto &[from, to] :
       {std::pair(body.getLBracLoc(), sources.getExpansionLoc(body.body_front()->getBeginLoc())),
        {sources.getExpansionLoc(body.body_back()->getEndLoc()), body.getRBracLoc()}}) {
    const StringRef between =
        Lexer::getSourceText(CharSourceRange::getCharRange(from, to), sources, editor.ast.getLangOpts());
    require(!between.contains("#if") && !between.contains("#e"), Refusal::OtherBuilds);
  }
  editor.surround(*body.body_front(), *body.body_back(), before, after, habits.indent);
}

void Writer::enclose(const Stmt &first, const Stmt &last, const std::string &head) {
  // With no braces, the new `if` would take an `else` that follows for its own.
  if (&first != &last || !isa<Expr>(first) || isa_and_nonnull<IfStmt>(parents.getParent(&wholeOf(first))))
    makeRoomAt(wholeOf(first));
  if (&first == &last && isa<Expr>(first))
    editor.wrap(first.getSourceRange(), head + " ", "");
  else
    editor.surround(wholeOf(first), wholeOf(last), habits.opening(head), {"}"}, habits.indent);
}

void Writer::encloseInPlaceOf(const Stmt &first, const Stmt &last, const std::string &head) {
  const std::string old = llvm::join(linesOf(first, first), " ");
  Lines opening = habits.opening(head);
  opening.front() += StringRef(old).contains("//") ? " " + old.substr(old.find("//")) : "";
  editor.replaceLines(first, first, opening);
  editor.indentAfter(first, wholeOf(last), habits.indent, {"}"});
}

Lines Writer::linesOf(const Stmt &first, const Stmt &last) {
  spellOutMacros();
  return editor.linesOf(wholeOf(first), wholeOf(last));
}

void Writer::replace(const Stmt &first, const Stmt &last, const Lines &lines) {
  if (lines.size() > 1)
    makeRoomAt(wholeOf(first));
  editor.replaceLines(wholeOf(first), wholeOf(last), lines);
}

std::string Writer::name(StringRef words) { return typeName(habits.nameOf(words)); }

std::string Writer::typeName(const std::string &plain) {
  std::string name = plain;
  for (unsigned number = 2; editor.ast.Idents.get(name).hadMacroDefinition() || !names.insert(name).second; ++number)
    name = plain + std::to_string(number);
  return name;
}

std::string Writer::localName(StringRef words) {
  const std::string local = name(words);
  names.erase(local);
  return local;
}

void Writer::spellOutMacros() {
  while (!hidden.empty()) {
    const Stmt *outer = hidden.front().first;
    while (isa_and_nonnull<Expr, DeclStmt>(outer) && (isa<DeclStmt>(outer) || !editor.canEdit(outer->getSourceRange())))
      outer = parents.getParent(outer);
    if (const auto *expr = dyn_cast_or_null<Expr>(outer)) {
      rewrite(*expr, spell(*expr));
      continue;
    }
    const auto *loop = dyn_cast_or_null<ForStmt>(outer);
    const auto *declaration = loop ? dyn_cast_or_null<DeclStmt>(loop->getInit()) : nullptr;
    const auto *counter =
        declaration && declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
    require(counter && counter->hasInit() && loop->getCond() && loop->getInc() &&
                !holds(loop->getBody(), *hidden.front().first) &&
                editor.canEdit({loop->getForLoc(), loop->getRParenLoc()}),
            Refusal::UneditableText);
    const std::string head =
        llvm::formatv("for ({0} {1} = {2}; {3}; {4})", spell(counter->getType()), counter->getName(),
                      spell(*counter->getInit()), spell(*loop->getCond()), spell(*loop->getInc()));
    editor.replace({loop->getForLoc(), loop->getRParenLoc()}, head);
    hidden.remove_if(
        [&](const auto &inner) { return holds(loop, *inner.first) && !holds(loop->getBody(), *inner.first); });
  }
}

std::vector<Edit> Writer::finish() {
  spellOutMacros();
  if (const std::vector<const Stmt *> body = statementsOf(*function.getBody()); !prologue.empty())
    surround(*body.front(), *body.back(), prologue, {});
  std::optional<std::vector<Edit>> edits = editor.finish();
  require(edits.has_value(), Refusal::UneditableText);
  return std::move(*edits);
}

} // namespace warplint
