// Makes precompiled headers, and lets a parse use them. Their files are only ever in memory.
#pragma once

#include "driver/cache/Inputs.h"
#include "driver/frontend/Invocation.h"
#include "driver/job/Job.h"

#include <clang/Frontend/FrontendActions.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace warplint {

class Precompile : public clang::GeneratePCHAction {
public:
  explicit Precompile(const Job &job) : job(job) {}

  /// Empty if the headers have an error. Errors decide how a file is parsed next, so such headers are read each time.
  static llvm::SmallString<0> run(std::unique_ptr<Precompile> action, const std::vector<std::string> &command,
                                  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk);

protected:
  bool BeginInvocation(clang::CompilerInstance &compiler) override;
  void ExecuteAction() override;
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override;

  const Job &job;
  ErrorCollector *collector = nullptr;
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
