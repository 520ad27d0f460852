#include "driver/precompile/Precompile.h"

#include "driver/frontend/Invocation.h"
#include "driver/frontend/LazyBodies.h"

#include <clang/Lex/PreprocessorOptions.h>

namespace warplint {
using namespace clang;
namespace {

/// Lets the headers be read on past one that is missing, as the parse itself does.
class MissingHeaders : public PPCallbacks {
public:
  bool FileNotFound(StringRef) override { return true; }
};

} // namespace

llvm::SmallString<0> Precompile::run(std::unique_ptr<Precompile> action, const std::vector<std::string> &command,
                                     IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk) {
  ErrorCollector diagnostics;
  action->collector = &diagnostics;
  const std::shared_ptr<PCHBuffer> buffer = action->buffer;
  invoke(command, std::move(disk), std::move(action), diagnostics);
  llvm::SmallString<0> compiled;
  // A swap with an empty vector would copy it.
  if (buffer->IsComplete && diagnostics.errors.all().empty())
    compiled.SmallVector::operator=(std::move(buffer->Data));
  return compiled;
}

bool Precompile::BeginInvocation(CompilerInstance &compiler) {
  // Some errors are harmless.
  compiler.getPreprocessorOpts().AllowPCHWithCompilerErrors = true;
  compiler.getLangOpts().PCHInstantiateTemplates = true;
  return true;
}

void Precompile::ExecuteAction() {
  getCompilerInstance().getPreprocessor().addPPCallbacks(std::make_unique<MissingHeaders>());
  GeneratePCHAction::ExecuteAction();
}

std::unique_ptr<ASTConsumer> Precompile::CreateASTConsumer(CompilerInstance &compiler, StringRef) {
  // With no times in it, a header that was only touched is still known to have been included.
  auto generator = std::make_unique<PCHGenerator>(
      compiler.getPreprocessor(), compiler.getModuleCache(), "", "", buffer, compiler.getCodeGenOpts(),
      llvm::ArrayRef<std::shared_ptr<ModuleFileExtension>>(), /*AllowASTWithErrors=*/true, /*IncludeTimestamps=*/false);
  writer = static_cast<ASTWriter *>(generator->GetASTMutationListener());
  return withLazyBodies(compiler, job, std::move(generator));
}

llvm::SmallString<0> packPrecompiled(const Stamps &stamps, llvm::SmallString<0> compiled, StringRef notes) {
  // In place, since it may be a hundred megabytes.
  const std::string head = packStamps(stamps);
  compiled.insert(compiled.begin(), head.begin(), head.end());
  compiled += '\0';
  compiled += notes;
  return compiled;
}

void includePrecompiled(std::vector<std::string> &command, StringRef path) {
  command.insert(command.end() - 1, {"-Xclang", "-include-pch", "-Xclang", path.str(), "-Xclang", "-fno-validate-pch",
                                     "-Xclang", "-fallow-pch-with-compiler-errors"});
}

IntrusiveRefCntPtr<llvm::vfs::FileSystem> withFiles(IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk,
                                                    llvm::ArrayRef<std::pair<StringRef, StringRef>> files) {
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto [path, contents] : files)
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(contents, "", /*RequiresNullTerminator=*/false));
  const auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(disk));
  both->pushOverlay(memory);
  return both;
}

} // namespace warplint
