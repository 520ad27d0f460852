#include "checks/launch/TextHashes.h"

#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/program/Slice.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/xxhash.h>

#include <set>

using namespace clang;

namespace warplint {
namespace {

class TextHasher : public ConstDynamicRecursiveASTVisitor {
public:
  explicit TextHasher(const ASTContext &ast) : ast(ast) {}

  void add(const Decl *decl) {
    if (decl && !decl->isImplicit() && isUserCode(decl->getLocation(), ast) && seen.insert(decl).second) {
      addText(decl->getSourceRange());
      TraverseDecl(decl);
    }
  }
  void add(const Stmt &code) {
    addText(code.getSourceRange());
    TraverseStmt(&code);
  }
  /// The pieces are a set, since the order in which they are met is Clang's.
  std::string hash() const { return llvm::formatv("{0:x-16}", llvm::xxh3_64bits(llvm::join(pieces, "\n"))); }

  bool VisitExpr(const Expr *expr) override {
    // What a macro of the user's stands for is in no range.
    const SourceManager &sources = ast.getSourceManager();
    const SourceLocation spelling = sources.getSpellingLoc(expr->getExprLoc());
    if (expr->getExprLoc().isMacroID() && isUserCode(spelling, ast) &&
        sources.getFileEntryRefForID(sources.getFileID(spelling)))
      addDefinitionAround(spelling);
    if (const auto *name = dyn_cast<DeclRefExpr>(expr)) {
      const auto *variable = dyn_cast<VarDecl>(name->getDecl());
      if (variable ? !variable->isLocalVarDeclOrParm() : isa<EnumConstantDecl>(name->getDecl()))
        add(name->getDecl());
    }
    if (const RecordDecl *record = expr->getType().isNull() ? nullptr : expr->getType()->getAsRecordDecl();
        record && record->getDefinition() && record->getIdentifier())
      for (const FieldDecl *field : record->getDefinition()->fields())
        pieces.insert(isUserCode(field->getLocation(), ast)
                          ? llvm::formatv("{0} {1}", field->getFieldIndex(), textOf(field->getSourceRange())).str()
                          : "");
    return true;
  }
  bool VisitTypedefType(const TypedefType *type) override {
    add(type->getDecl());
    return true;
  }

private:
  std::string textOf(SourceRange range) const { return range.isValid() ? llvm::join(rawWordsOf(range, ast), " ") : ""; }
  void addText(SourceRange range) { pieces.insert(textOf(range)); }

  /// The words of the line, which is one of a macro's definition or holds its argument.
  void addDefinitionAround(SourceLocation spelling) {
    const SourceManager &sources = ast.getSourceManager();
    const auto [file, offset] = sources.getDecomposedLoc(spelling);
    const StringRef text = sources.getBufferData(file), before = text.take_front(offset);
    const size_t start = before.find_last_of("\r\n") + 1,
                 end = std::min(text.find_first_of("\r\n", offset), text.size());
    if (text.slice(start, end).ltrim().starts_with("#") || before.take_front(start).rtrim().ends_with("\\"))
      addText({sources.getComposedLoc(file, start), sources.getComposedLoc(file, end)});
  }

  const ASTContext &ast;
  llvm::DenseSet<const Decl *> seen;
  std::set<std::string> pieces{""};
};

} // namespace

std::string hashOfKernel(const FunctionDecl &kernel) {
  TextHasher hasher(kernel.getASTContext());
  hasher.ShouldVisitTemplateInstantiations = true;
  for (const Reach reach(kernel); const FunctionDecl *function : reach.functions)
    hasher.add(function);
  return hasher.hash();
}

std::string hashOfLaunch(const CallSite &site, const UnitIndex &index) {
  Slice slice(index);
  if (const auto *chevrons = dyn_cast<CUDAKernelCallExpr>(site.call))
    slice.add(chevrons->getConfig());
  for (const Expr *argument : site.call->arguments())
    if (!argument->getType()->isPointerType())
      slice.add(argument);
  slice.addTemplateArguments(*site.caller);
  TextHasher hasher(index.context);
  hasher.add(*site.call);
  for (const Stmt *code : slice.code)
    hasher.add(*code);
  return hasher.hash();
}

} // namespace warplint
