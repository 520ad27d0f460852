// Each kernel's result under the last version of a file, for the kernels that an edit has not touched.
#pragma once

#include "checks/Memo.h"
#include "driver/cache/Inputs.h"
#include "driver/unit/Job.h"
#include "driver/unit/Outline.h"

namespace warplint {

class KernelCache : public Memo {
public:
  /// Whether the job asks for no more than a record holds.
  static bool suits(const Job &job);

  /// `files` are the user's files that the parse read.
  KernelCache(const Job &job, llvm::ArrayRef<std::string> files, const clang::ASTContext &ast, Inputs &inputs);

  std::optional<KernelRecord> recall(const clang::FunctionDecl &pattern, llvm::StringRef instances,
                                     llvm::function_ref<std::vector<Launch>(unsigned left)> launchesBut) override;
  void keep(const clang::FunctionDecl &pattern, llvm::StringRef instances, KernelRecord record,
            llvm::ArrayRef<const clang::FunctionDecl *> explored) override;
  /// Replaces the earlier version's entry.
  void store() const;

  uint64_t recalled = 0;

private:
  /// With the lines that it is made of.
  std::pair<std::string, std::vector<unsigned>> keyOf(const clang::FunctionDecl &pattern, llvm::StringRef instances,
                                                      bool readsWholeUnit) const;

  const std::string file, entryKey;
  Inputs &inputs;
  const Outline outline;
  llvm::json::Object earlier, latest;
  bool hasNews = false;
};

} // namespace warplint
