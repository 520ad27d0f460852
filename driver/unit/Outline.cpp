#include "driver/unit/Outline.h"

#include "checks/ast/Bounds.h"
#include "checks/launch/UnitIndex.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>

namespace warplint {
using namespace clang;
namespace {

/// Whether the rest of the unit means the same whatever the body holds. A type that it declares may go to a kernel.
bool keepsBodyToItself(const FunctionDecl &function) {
  if (function.hasSkippedBody())
    return isKernel(function);
  if (!function.doesThisDeclarationHaveABody() || !function.getBody() || function.isInvalidDecl())
    return false;
  bool declaresType = false;
  forEachStmt(function.getBody(), [&](const Stmt &stmt) {
    const auto *declaration = dyn_cast<DeclStmt>(&stmt);
    declaresType |=
        isa<LambdaExpr>(stmt) || (declaration && llvm::any_of(declaration->decls(), llvm::IsaPred<TagDecl>));
  });
  return isKernel(function) || (!declaresType && !function.hasAttr<CUDADeviceAttr>() && !function.isConstexpr() &&
                                !function.getDeclaredReturnType()->getContainedDeducedType());
}

/// Whether a line holds nothing but a variable that nothing uses.
bool isUnusedVariable(const Decl &decl, StringRef line) {
  const auto *variable = dyn_cast<VarDecl>(&decl);
  if (!variable || variable->isReferenced() || !variable->isFirstDecl() || !variable->getType()->isScalarType() ||
      (variable->hasInit() && variable->getInit()->HasSideEffects(decl.getASTContext())))
    return false;
  // A body that was left out of the parse may use it.
  const SourceManager &sources = decl.getASTContext().getSourceManager();
  if (!variable->getIdentifier() || sources.getBufferData(sources.getMainFileID()).count(variable->getName()) > 1)
    return false;
  line = line.trim();
  return line.consume_back(";") && line == Lexer::getSourceText(CharSourceRange::getTokenRange(decl.getSourceRange()),
                                                                sources, decl.getLangOpts());
}

} // namespace

Outline::Outline(const ASTContext &ast) : sources(ast.getSourceManager()) {
  const FileID file = sources.getMainFileID();
  const StringRef text = sources.getBufferData(file);
  const unsigned count = sources.getLineNumber(file, text.size());
  const auto startOf = [&](unsigned line) {
    return line > count ? text.size() : sources.getFileOffset(sources.translateLineCol(file, line, 1));
  };
  for (unsigned line = 1; line <= count; ++line) {
    const StringRef own = text.slice(startOf(line), startOf(line + 1)).rtrim("\r\n");
    lines.push_back({own, !own.trim().empty() && (!own.ltrim().starts_with("//") || own.contains("*/"))});
  }
  read(*ast.getTranslationUnitDecl());
  // A directive holds beyond the body that it stands in.
  bool continues = false;
  for (Line &line : lines) {
    const bool goesOn = line.text.rtrim().ends_with("\\");
    if (std::exchange(continues, goesOn) || goesOn ||
        (line.text.ltrim().starts_with("#") && !line.text.contains("pragma unroll")))
      line = {line.text, true};
  }
}

llvm::MutableArrayRef<Outline::Line> Outline::linesOf(SourceRange range) {
  const CharSourceRange written = sources.getExpansionRange(range);
  if (range.isInvalid() || !sources.isWrittenInMainFile(written.getBegin()) ||
      !sources.isWrittenInMainFile(written.getEnd()) || written.getEnd() < written.getBegin())
    return {};
  return llvm::MutableArrayRef(lines)
      .take_front(sources.getSpellingLineNumber(written.getEnd()))
      .drop_front(sources.getSpellingLineNumber(written.getBegin()) - 1);
}

void Outline::read(const DeclContext &scope) {
  for (const Decl *decl : scope.noload_decls()) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(decl)) {
      read(*cast<DeclContext>(decl));
      continue;
    }
    const llvm::MutableArrayRef<Line> own = linesOf(decl->getSourceRange());
    for (Line &line : own)
      line.matters = std::exchange(line.isInDeclaration, true) || !isUnusedVariable(*decl, line.text);
    const FunctionDecl *function = decl->getAsFunction();
    if (own.empty() || !function || !keepsBodyToItself(*function))
      continue;
    const SourceLocation start = isKernel(*function) ? function->getTypeSourceInfo()->getTypeLoc().getEndLoc()
                                                     : function->getBody()->getBeginLoc();
    // Its first and last lines may hold other code too.
    if (const llvm::MutableArrayRef<Line> body = linesOf({start, function->getEndLoc()});
        body.size() > 2 && start.isFileID() && function->getEndLoc().isFileID()) {
      owners.insert(function->getLocation());
      for (Line &line : body.drop_front().drop_back())
        line.owner = function->getLocation();
    }
  }
}

std::vector<unsigned> Outline::linesFor(const FunctionDecl *kernel) const {
  std::vector<unsigned> numbers;
  const FunctionDecl *definition = kernel && kernel->getDefinition() ? kernel->getDefinition() : kernel;
  for (const auto [index, line] : llvm::enumerate(lines))
    if (line.matters && (!kernel || line.owner.isInvalid() || line.owner == definition->getLocation()))
      numbers.push_back(index + 1);
  return numbers;
}

bool Outline::leavesOut(const FunctionDecl &function) const {
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  return owners.contains((pattern ? pattern : &function)->getLocation());
}

} // namespace warplint
