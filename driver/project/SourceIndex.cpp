#include "driver/project/SourceIndex.h"

#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"
#include "driver/project/Repository.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/ThreadPool.h>

namespace warplint {

SourceIndex::SourceIndex(llvm::ArrayRef<std::string> files) {
  std::mutex lock;
  const auto add = [&](const std::string &file) {
    const auto buffer = readBytes(file);
    llvm::StringRef text = buffer ? (*buffer)->getBuffer() : "";
    text.consume_front(kByteOrderMark);
    const std::vector<llvm::StringRef> included = includedNames(text);
    const std::vector<std::string> kernels = kernelsDefinedIn(text);
    const bool launches = mayLaunch(text);
    const std::scoped_lock held(lock);
    for (const llvm::StringRef name : included)
      includes[llvm::sys::path::filename(name)].push_back({file, name.str()});
    for (const std::string &kernel : kernels)
      definers[kernel].push_back(file);
    if (launches)
      launching[file] = text;
  };
  // A task for each file would cost as much as reading it.
  constexpr size_t kFilesOfTask = 64;
  llvm::DefaultThreadPool pool;
  for (size_t first = 0; first < files.size(); first += kFilesOfTask)
    pool.async([&, first] {
      for (const std::string &file : files.drop_front(first).take_front(kFilesOfTask))
        if (kindOf(file) != FileKind::Script)
          add(file);
    });
  pool.wait();
}

} // namespace warplint
