#include "driver/unit/Reparse.h"

#include "driver/project/Paths.h"
#include "driver/unit/Instances.h"

#include <llvm/Support/FileUtilities.h>

#include <deque>
#include <set>

namespace warplint {

void reparse(Job job, llvm::ArrayRef<Edit> edits, llvm::function_ref<void(const EditedUnit &)> use) {
  std::deque<llvm::FileRemover> removers;
  std::set<std::string> files;
  for (const Edit &edit : edits)
    files.insert(edit.place.file);
  for (const std::string &file : files) {
    const auto stored = llvm::MemoryBuffer::getFile(job.overlays.contains(file) ? job.overlays.at(file) : file);
    const std::optional<std::string> text =
        stored ? llvm::expectedToOptional(applyEdits(file, (*stored)->getBuffer(), edits)) : std::nullopt;
    llvm::SmallString<128> copy;
    if (!text || llvm::sys::fs::createTemporaryFile("warplint", "cu", copy))
      return;
    removers.emplace_back(copy);
    if (llvm::errorToBool(writeText(copy, *text)))
      return;
    job.overlays[file] = copy.str();
  }
  const auto inputs = llvm::makeIntrusiveRefCnt<Inputs>(job.overlays);
  llvm::consumeError(parse(job, *inputs, nullptr, [&](ParsedUnit &unit) {
    use({unit.sema.getASTContext(), unit.errors,
         [&](const clang::FunctionDecl &instance) { defineInstance(instance, unit.sema); }});
  }));
}

} // namespace warplint
