#include "driver/unit/LazyBodies.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/launch/UnitIndex.h"

#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace warplint {
namespace {

class TemplateDelay : public PPCallbacks {
public:
  explicit TemplateDelay(LangOptions &language) : language(language) {}

  void FileChanged(SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind kind, FileID) override {
    language.DelayedTemplateParsing = SrcMgr::isSystem(kind);
  }

private:
  LangOptions &language;
};

bool isLibraryHostCode(const Decl &function) {
  return !function.hasAttr<CUDADeviceAttr>() && !isUserCode(function.getLocation(), function.getASTContext()) &&
         llvm::is_contained({"std", "__gnu_cxx", "at", "c10", "torch", "pybind11"}, libraryOf(function));
}

/// A template that is given a function of the user's may instantiate it, and so a launch.
bool takesFunction(const FunctionDecl &instance) {
  const TemplateArgumentList *arguments = instance.getTemplateSpecializationArgs();
  return arguments && llvm::any_of(arguments->asArray(), [](const TemplateArgument &argument) {
           return argument.getKind() == TemplateArgument::Type && !usersCallOperators(argument.getAsType()).empty();
         });
}

class BodySkipper : public MultiplexConsumer {
public:
  using MultiplexConsumer::MultiplexConsumer;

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
    MultiplexConsumer::HandleTranslationUnit(ast);
  }

  bool shouldSkipFunctionBody(Decl *function) override {
    return !function->isTemplated() && isLibraryHostCode(*function);
  }

private:
  Sema *sema = nullptr;
};

} // namespace

std::unique_ptr<ASTConsumer> withLazyBodies(CompilerInstance &compiler, std::unique_ptr<ASTConsumer> consumer) {
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<TemplateDelay>(compiler.getLangOpts()));
  compiler.getFrontendOpts().SkipFunctionBodies = true;
  return consumer ? std::make_unique<BodySkipper>(std::move(consumer)) : nullptr;
}

} // namespace warplint
