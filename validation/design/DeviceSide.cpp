#include "validation/design/DeviceSide.h"

#include "checks/ast/Source.h"
#include "checks/program/UnitIndex.h"

#include <clang/AST/QualTypeNames.h>
#include <clang/Lex/Lexer.h>

namespace warplint {
using namespace clang;
namespace {

/// Whether code at the end of the file can spell the argument.
bool isNameable(const TemplateArgument &argument) {
  if (argument.getKind() == TemplateArgument::Pack)
    return llvm::all_of(argument.pack_elements(), isNameable);
  if (argument.getKind() != TemplateArgument::Type)
    return true;
  const TagDecl *tag = argument.getAsType()->getPointeeOrArrayElementType()->getAsTagDecl();
  const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(tag);
  return !tag || (tag->hasNameForLinkage() && !tag->getParentFunctionOrMethod() &&
                  !llvm::is_contained({AS_private, AS_protected}, tag->getAccess()) &&
                  (!instance || llvm::all_of(instance->getTemplateArgs().asArray(), isNameable)));
}

std::string referenceTo(const FunctionDecl &kernel) {
  if (kernel.getDeclContext()->getRedeclContext()->lookup(kernel.getDeclName()).isSingleResult())
    return displayName(kernel);
  std::vector<std::string> types;
  PrintingPolicy policy = kernel.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  for (const ParmVarDecl *parameter : kernel.parameters())
    types.push_back(parameter->getType().getCanonicalType().getAsString(policy));
  return "(void (*)(" + llvm::join(types, ", ") + "))" + displayName(kernel);
}

class Blanker {
public:
  Blanker(const ASTContext &ast, const ParseErrors &errors, bool keepsLaunches, std::vector<Blank> &blanks)
      : ast(ast), sources(ast.getSourceManager()), errors(errors), keepsLaunches(keepsLaunches), blanks(blanks) {}

  void visit(const DeclContext &scope) {
    for (const Decl *decl : scope.noload_decls()) {
      if (!isUserCode(decl->getLocation(), ast) || decl->isImplicit())
        continue;
      const auto *pattern = dyn_cast<TemplateDecl>(decl);
      const Decl *inner = pattern && pattern->getTemplatedDecl() ? pattern->getTemplatedDecl() : decl;
      const auto *function = dyn_cast<FunctionDecl>(inner);
      if (isa<NamespaceDecl, LinkageSpecDecl>(inner) || (isa<RecordDecl>(inner) && !inner->isInvalidDecl()))
        visit(*cast<DeclContext>(inner));
      else if (function && !function->isInvalidDecl())
        visitFunction(*function, decl->getSourceRange());
      else if (inner->isInvalidDecl() || holdsError(decl->getSourceRange()))
        blankTokens(decl->getSourceRange());
    }
  }

  void blank(SourceLocation begin, SourceLocation end, bool isDirective = false) {
    if (begin.isFileID() && end.isFileID() && sources.isWrittenInSameFile(begin, end) && begin < end)
      blanks.push_back(
          {placeOf(begin, ast).file, sources.getFileOffset(begin), sources.getFileOffset(end), isDirective});
  }

private:
  void visitFunction(const FunctionDecl &function, SourceRange whole) {
    const bool isHost =
        !isKernel(function) && !function.hasAttr<CUDADeviceAttr>() && !function.getReturnType()->getContainedAutoType();
    const auto *body =
        function.doesThisDeclarationHaveABody() ? dyn_cast_or_null<CompoundStmt>(function.getBody()) : nullptr;
    if (body && (holdsError(whole) ? isHost || isKernel(function) : isHost && !keepsLaunches))
      blank(body->getLBracLoc().getLocWithOffset(1), body->getRBracLoc());
  }

  void blankTokens(SourceRange range) {
    const CharSourceRange written = sources.getExpansionRange(range);
    blank(written.getBegin(), Lexer::getLocForEndOfToken(written.getEnd(), 0, sources, ast.getLangOpts()));
  }

  bool holdsError(SourceRange range) const {
    const CharSourceRange written = sources.getExpansionRange(range);
    return llvm::any_of(errors.all(), [&](const ParseErrors::Error &error) {
      const SourceLocation at = sources.getExpansionLoc(error.location);
      return written.getBegin() <= at && at <= written.getEnd();
    });
  }

  const ASTContext &ast;
  const SourceManager &sources;
  const ParseErrors &errors;
  const bool keepsLaunches;
  std::vector<Blank> &blanks;
};

} // namespace

void isolateKernel(const FunctionDecl &kernel, const ParseErrors &errors, llvm::ArrayRef<SourceRange> missing,
                   Experiment &experiment) {
  if (!experiment.obstacle.empty())
    return;
  if (const std::optional<ParseErrors::Damage> damage = errors.damageTo(kernel)) {
    experiment.obstacle = "a part of the kernel did not compile: " + damage->message;
    return;
  }
  // An instance for a lambda or a local type is made only by its launch.
  const TemplateArgumentList *arguments = kernel.getTemplateSpecializationArgs();
  const bool needsLaunch = arguments && !llvm::all_of(arguments->asArray(), isNameable);
  if (!needsLaunch && (kernel.isTemplateInstantiation() || !kernel.isExternallyVisible()))
    experiment.reference = referenceTo(kernel);
  Blanker blanker(kernel.getASTContext(), errors, needsLaunch, experiment.blanks);
  blanker.visit(*kernel.getASTContext().getTranslationUnitDecl());
  for (const SourceRange directive : missing)
    blanker.blank(directive.getBegin(), directive.getEnd(), /*isDirective=*/true);
}

} // namespace warplint
