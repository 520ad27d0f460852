#include "driver/frontend/LazyBodies.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/UnitIndex.h"
#include "driver/frontend/LibraryHeaders.h"

#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace warplint {
namespace {

class TemplateDelay : public PPCallbacks {
public:
  TemplateDelay(CompilerInstance &compiler, const Job &job) : compiler(compiler), libraries(job) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind, FileID,
                        SourceLocation) override {
    libraries.follow(compiler.getSourceManager(), file, reason, kind);
    compiler.getLangOpts().DelayedTemplateParsing = libraries.isInside();
  }

private:
  CompilerInstance &compiler;
  LibraryHeaders libraries;
};

bool isLibraryHostCode(const Decl &function) {
  return !function.hasAttr<CUDADeviceAttr>() && !isUserCode(function.getLocation(), function.getASTContext()) &&
         llvm::is_contained({"std", "__gnu_cxx", "at", "c10", "torch", "pybind11"}, libraryOf(function));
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

class BodySkipper : public MultiplexConsumer {
public:
  BodySkipper(std::unique_ptr<ASTConsumer> consumer, Shortcuts shortcuts)
      : MultiplexConsumer(std::move(consumer)), shortcuts(shortcuts) {}

  void InitializeSema(Sema &own) override {
    sema = &own;
    MultiplexConsumer::InitializeSema(own);
  }

  void HandleCXXImplicitFunctionInstantiation(FunctionDecl *instance) override {
    // Clang has just queued it.
    if (auto &pending = sema->PendingInstantiations;
        !pending.empty() && pending.back().first == instance &&
        ((shortcuts.has(Shortcut::LazyInstances) && awaitsBody(*instance)) ||
         (isSkipped(*instance) && !takesFunction(*instance))))
      pending.pop_back();
  }

  void HandleTranslationUnit(ASTContext &ast) override {
    // Whoever loads precompiled headers would read all these, to check calls that warplint lets pass.
    sema->DeclsToCheckForDeferredDiags.clear();
    // Clang cannot precompile the tokens of a template that it has parsed or loaded.
    if (sema->TUKind == TU_Prefix)
      sema->LateParsedTemplateMap.remove_if(
          [](const auto &entry) { return entry.first->isFromASTFile() || !entry.first->isLateTemplateParsed(); });
    MultiplexConsumer::HandleTranslationUnit(ast);
  }

  bool shouldSkipFunctionBody(Decl *function) override { return !function->isTemplated() && isSkipped(*function); }

private:
  bool isSkipped(const Decl &function) const {
    return shortcuts.has(Shortcut::LibraryBodies) && isLibraryHostCode(function);
  }

  const Shortcuts shortcuts;
  Sema *sema = nullptr;
};

} // namespace

std::unique_ptr<ASTConsumer> withLazyBodies(CompilerInstance &compiler, const Job &job,
                                            std::unique_ptr<ASTConsumer> consumer) {
  if (job.shortcuts.has(Shortcut::LibraryBodies))
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<TemplateDelay>(compiler, job));
  compiler.getFrontendOpts().SkipFunctionBodies = true;
  return std::make_unique<BodySkipper>(std::move(consumer), job.shortcuts);
}

} // namespace warplint
