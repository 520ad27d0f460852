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
      if (isa<NamespaceDecl, LinkageSpecDecl>(inner)) {
        llvm::append_values(known, SourceRange(decl->getBeginLoc(), decl->getLocation()), decl->getEndLoc());
        visit(*cast<DeclContext>(inner));
        continue;
      }
      known.push_back(decl->getSourceRange());
      const auto *function = dyn_cast<FunctionDecl>(inner);
      if (const auto *record = dyn_cast<CXXRecordDecl>(inner); record && record->getBraceRange().isValid())
        visitRecord(*record, decl->getSourceRange());
      else if (function && !function->isInvalidDecl())
        visitFunction(*function, decl->getSourceRange());
      else if (inner->isInvalidDecl() || holdsError(decl->getSourceRange()))
        blankTokens(decl->getSourceRange());
    }
  }

  /// Clang keeps no trace of some declarations that it rejects, such as a `using` of what is missing. One reaches from
  /// the last that `visit` has seen in its file to the next.
  void blankLostCode(SourceLocation error) {
    const FileID file = sources.getFileID(error);
    SourceLocation begin = sources.getLocForStartOfFile(file), end = sources.getLocForEndOfFile(file);
    for (const SourceRange range : known) {
      const CharSourceRange written = sources.getExpansionRange(range);
      if (sources.getFileID(written.getBegin()) != file || written.getEnd() < begin)
        continue;
      if (error < written.getBegin()) {
        end = std::min(end, written.getBegin());
        continue;
      }
      if (error <= written.getEnd())
        return;
      const std::optional<Token> next = Lexer::findNextToken(written.getEnd(), sources, ast.getLangOpts());
      begin = next && next->isOneOf(tok::semi, tok::l_brace) ? next->getEndLoc() : endOf(written.getEnd());
    }
    blank(begin, end);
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

  /// One that did not compile stays declared, since others may name it. Clang goes on without a base that it lacks.
  void visitRecord(const CXXRecordDecl &record, SourceRange whole) {
    const SourceRange braces = record.getBraceRange();
    if (record.isInvalidDecl() && (isa<ClassTemplateSpecializationDecl>(record) || !record.getIdentifier()))
      blankTokens(whole);
    else if (record.isInvalidDecl())
      blank(endOf(record.getLocation()), endOf(braces.getEnd()));
    else
      visit(record);
    if (!record.isInvalidDecl() && record.getNumBases() == 0 && holdsError({record.getLocation(), braces.getBegin()}))
      blank(endOf(record.getLocation()), braces.getBegin());
  }

  SourceLocation endOf(SourceLocation token) const {
    return Lexer::getLocForEndOfToken(sources.getExpansionRange(token).getEnd(), 0, sources, ast.getLangOpts());
  }

  void blankTokens(SourceRange range) { blank(sources.getExpansionLoc(range.getBegin()), endOf(range.getEnd())); }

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
  /// The declarations, and the two ends of each namespace.
  std::vector<SourceRange> known;
};

} // namespace

void isolateKernel(const FunctionDecl &kernel, const ParsedUnit &unit, Experiment &experiment) {
  if (!experiment.obstacle.empty())
    return;
  if (const std::optional<ParseErrors::Damage> damage = unit.errors.damageTo(kernel)) {
    experiment.obstacle = "a part of the kernel did not compile: " + damage->message;
    return;
  }
  // An instance for a lambda or a local type is made only by its launch.
  const TemplateArgumentList *arguments = kernel.getTemplateSpecializationArgs();
  const bool needsLaunch = arguments && !llvm::all_of(arguments->asArray(), isNameable);
  if (!needsLaunch && (kernel.isTemplateInstantiation() || !kernel.isExternallyVisible()))
    experiment.reference = referenceTo(kernel);
  Blanker blanker(kernel.getASTContext(), unit.errors, needsLaunch, experiment.blanks);
  blanker.visit(*kernel.getASTContext().getTranslationUnitDecl());
  for (const ParseErrors::Error &error : unit.errors.all())
    if (isUserCode(error.location, unit.ast))
      blanker.blankLostCode(unit.ast.getSourceManager().getExpansionLoc(error.location));
  for (const MissingHeader &header : unit.missingHeaders) {
    blanker.blank(header.directive.getBegin(), header.directive.getEnd(), /*isDirective=*/true);
    if (!header.standIn.empty() && !llvm::is_contained(experiment.standIns, header.standIn))
      experiment.standIns.push_back(header.standIn);
  }
}

} // namespace warplint
