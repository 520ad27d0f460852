// Makes precompiled headers, and lets a parse use them. Their files are only ever in memory.
#pragma once

#include "driver/cache/Inputs.h"

#include <clang/Frontend/FrontendActions.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace warplint {

class Precompile : public clang::GeneratePCHAction {
public:
  /// Empty where Clang gives up on the headers.
  static llvm::SmallString<0> run(std::unique_ptr<Precompile> action, const std::vector<std::string> &command,
                                  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk,
                                  clang::DiagnosticConsumer &diagnostics);

protected:
  bool BeginInvocation(clang::CompilerInstance &compiler) override;
  void ExecuteAction() override;
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override;

  /// Knows the numbers of the declarations, once they are written.
  clang::ASTWriter *writer = nullptr;

private:
  const std::shared_ptr<clang::PCHBuffer> buffer = std::make_shared<clang::PCHBuffer>();
};

/// A cache entry's contents: the stamps, the precompiled form, and after a NUL the notes.
llvm::SmallString<0> packPrecompiled(const Stamps &stamps, llvm::SmallString<0> compiled, llvm::StringRef notes);

void includePrecompiled(std::vector<std::string> &command, llvm::StringRef path);

/// `disk` with these paths and contents on top. The contents must outlive it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withFiles(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk,
          llvm::ArrayRef<std::pair<llvm::StringRef, llvm::StringRef>> files);

} // namespace warplint
