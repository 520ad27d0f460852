#include "driver/unit/LazyBodies.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/launch/UnitIndex.h"
#include "driver/prune/HostLibraries.h"

#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace warplint {
namespace {

class TemplateDelay : public PPCallbacks {
public:
  TemplateDelay(CompilerInstance &compiler, bool delaysUsers) : compiler(compiler), delaysUsers(delaysUsers) {}

  void FileChanged(SourceLocation location, FileChangeReason, SrcMgr::CharacteristicKind kind, FileID) override {
    compiler.getLangOpts().DelayedTemplateParsing =
        SrcMgr::isSystem(kind) || (delaysUsers && !compiler.getSourceManager().isWrittenInMainFile(location));
  }

private:
  CompilerInstance &compiler;
  const bool delaysUsers;
};

bool isLibraryHostCode(const Decl &function) {
  return !function.hasAttr<CUDADeviceAttr>() && !isUserCode(function.getLocation(), function.getASTContext()) &&
         isHostLibrary(libraryOf(function));
}

/// A template that is given a function of the user's may instantiate it, and so a launch.
bool takesFunction(const FunctionDecl &instance) {
  const auto lacksBody = [](const NamedDecl *call) {
    return !isa<FunctionDecl>(call) || !cast<FunctionDecl>(call)->isDefined();
  };
  const TemplateArgumentList *arguments = instance.getTemplateSpecializationArgs();
  return arguments && llvm::any_of(arguments->asArray(), [&](const TemplateArgument &argument) {
           return argument.getKind() == TemplateArgument::Type &&
                  llvm::any_of(usersCallOperators(argument.getAsType()), lacksBody);
         });
}

void parseUsersTemplatesIf(Sema &sema, llvm::function_ref<bool(const CachedTokens &)> isWanted) {
  // Parsing one may add others.
  for (size_t at = 0; at < sema.LateParsedTemplateMap.size() && sema.LateTemplateParser; ++at)
    if (const auto &[function, late] = sema.LateParsedTemplateMap.begin()[static_cast<ptrdiff_t>(at)];
        function->isLateTemplateParsed() && isUserCode(function->getLocation(), sema.Context) && isWanted(late->Toks))
      sema.LateTemplateParser(sema.OpaqueParser, *late);
}

/// Clang cannot precompile the tokens of most pragmas, nor those that it has parsed or loaded.
void keepOnlyWritableTokens(Sema &sema) {
  parseUsersTemplatesIf(sema, [](const CachedTokens &tokens) {
    return llvm::any_of(
        tokens, [](const Token &token) { return token.isAnnotation() && token.isNot(tok::annot_pragma_loop_hint); });
  });
  sema.LateParsedTemplateMap.remove_if(
      [](const auto &entry) { return entry.first->isFromASTFile() || !entry.first->isLateTemplateParsed(); });
}

class BodySkipper : public MultiplexConsumer {
public:
  BodySkipper(std::unique_ptr<ASTConsumer> consumer, llvm::ArrayRef<std::string> skippedKernels)
      : MultiplexConsumer(std::move(consumer)), skippedKernels(skippedKernels) {}

  void InitializeSema(Sema &own) override {
    sema = &own;
    MultiplexConsumer::InitializeSema(own);
  }

  void HandleCXXImplicitFunctionInstantiation(FunctionDecl *instance) override {
    // Clang has just queued it.
    if (auto &pending = sema->PendingInstantiations;
        !pending.empty() && pending.back().first == instance &&
        (awaitsBody(*instance) || (isLibraryHostCode(*instance) && !takesFunction(*instance))))
      pending.pop_back();
  }

  void HandleTranslationUnit(ASTContext &ast) override {
    // Whoever loads precompiled headers would read all these, to check calls that warplint lets pass.
    sema->DeclsToCheckForDeferredDiags.clear();
    if (sema->TUKind == TU_Prefix)
      keepOnlyWritableTokens(*sema);
    MultiplexConsumer::HandleTranslationUnit(ast);
  }

  bool shouldSkipFunctionBody(Decl *function) override {
    return !function->isTemplated() && (isLibraryHostCode(*function) || skipsKernel(*function->getAsFunction()));
  }

private:
  /// Gives it the extent that it would have with its body.
  bool skipsKernel(FunctionDecl &function) const {
    const SourceManager &sources = sema->getSourceManager();
    const SourceLocation name = function.getLocation();
    if (skippedKernels.empty() || !isKernel(function) || !sources.isWrittenInMainFile(name))
      return false;
    const StringRef rest = sources.getBufferData(sources.getMainFileID()).substr(sources.getFileOffset(name));
    const auto *text = llvm::find_if(skippedKernels, [&](StringRef known) { return rest.starts_with(known); });
    if (text != skippedKernels.end())
      function.setRangeEnd(name.getLocWithOffset(static_cast<int>(text->size()) - 1));
    return text != skippedKernels.end();
  }

  const llvm::ArrayRef<std::string> skippedKernels;
  Sema *sema = nullptr;
};

} // namespace

std::unique_ptr<ASTConsumer> withLazyBodies(CompilerInstance &compiler, std::unique_ptr<ASTConsumer> consumer,
                                            bool delaysUsers, llvm::ArrayRef<std::string> skippedKernels) {
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<TemplateDelay>(compiler, delaysUsers));
  compiler.getFrontendOpts().SkipFunctionBodies = true;
  return consumer ? std::make_unique<BodySkipper>(std::move(consumer), skippedKernels) : nullptr;
}

void parseUsersTemplates(Sema &sema) {
  if (ExternalSemaSource *precompiled = sema.getExternalSource())
    precompiled->ReadLateParsedTemplates(sema.LateParsedTemplateMap);
  parseUsersTemplatesIf(sema, [](const CachedTokens &) { return true; });
}

} // namespace warplint
