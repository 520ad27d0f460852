#include "driver/project/Settings.h"

#include "checks/finding/Names.h"
#include "checks/target/Target.h"
#include "driver/project/Paths.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/GlobPattern.h>

namespace warplint {
using llvm::StringRef;

llvm::Error unknownName(StringRef what, StringRef word, llvm::ArrayRef<StringRef> known) {
  const auto distance = [&](StringRef name) { return word.edit_distance_insensitive(name, true, name.size()); };
  const StringRef nearest =
      *llvm::min_element(known, [&](StringRef a, StringRef b) { return distance(a) < distance(b); });
  const bool isNear = distance(nearest) <= (nearest.size() + 1) / 2;
  return llvm::createStringError(
      "unknown " + what + " '" + word + "'; " +
      (isNear ? "did you mean '" + nearest.str() + "'?" : "expected one of " + llvm::join(known, ", ")));
}

llvm::Expected<Dim3> parseGrid(StringRef text) {
  Dim3 grid{1, 1, 1};
  llvm::SmallVector<StringRef, 3> sizes;
  text.split(sizes, 'x');
  bool isValid = sizes.size() <= grid.size();
  for (const auto [size, spelled, most] : llvm::zip(grid, sizes, Dim3{INT32_MAX, UINT16_MAX, UINT16_MAX}))
    isValid &= !spelled.trim().getAsInteger(10, size) && size >= 1 && size <= most;
  if (!isValid)
    return llvm::createStringError("'" + text + "' is not a grid such as 4096 or 64x64");
  return grid;
}

llvm::Expected<Dim3> parseBlock(StringRef text) {
  const Dim3 block = llvm::expectedToOptional(parseGrid(text)).value_or(Dim3{});
  if (block[0] == 0 || block[0] * block[1] * block[2] > kMaxBlockThreads)
    return llvm::createStringError("'" + text + "' is not a block shape such as 256 or 16x16, of at most 1024 threads");
  return block;
}

llvm::Expected<Gpu> loadGpu(StringRef name, StringRef directory) {
  constexpr uint64_t kLargestDescription = 1 << 16;
  if (const Gpu *known = gpuNamed(name))
    return *known;
  const std::string path = canonicalPath(name, directory);
  if (!llvm::sys::fs::exists(path) && !name.contains('/') && !name.contains('.')) {
    const auto keys = llvm::map_to_vector(knownGpus(), [](const Gpu &gpu) { return gpu.key(); });
    return unknownName("GPU", name, llvm::to_vector_of<StringRef>(keys));
  }
  if (uint64_t size = 0; !llvm::sys::fs::file_size(path, size) && size > kLargestDescription)
    return llvm::createStringError(name + ": larger than the limit of 64 KiB");
  llvm::Expected<std::string> text = readText(path);
  if (!text)
    return text.takeError();
  llvm::Expected<Gpu> gpu = llvm::json::parse<Gpu>(*text, "gpu");
  if (!gpu)
    return llvm::createStringError(name + " does not describe a GPU: " + llvm::toString(gpu.takeError()));
  return gpu;
}

CheckSelection::CheckSelection() {
  for (const StringRef name : checkNames())
    enabled.insert(*checkNamed(name));
}

llvm::Error CheckSelection::apply(llvm::ArrayRef<std::string> entries) {
  if (!entries.empty() && !StringRef(entries.front()).trim().starts_with("-"))
    enabled.clear();
  for (StringRef entry : entries) {
    entry = entry.trim();
    const bool removes = entry.consume_front("-");
    entry.consume_front("warplint-");
    showsNotes |= entry == "all" && !removes;
    llvm::Expected<llvm::GlobPattern> glob = llvm::GlobPattern::create(entry == "all" ? "*" : entry);
    if (!glob)
      return glob.takeError();
    std::vector<StringRef> names = checkNames().vec();
    llvm::erase_if(names, [&](StringRef name) { return !glob->match(name); });
    if (names.empty())
      return unknownName("check", entry, checkNames());
    for (const StringRef name : names)
      if (removes)
        enabled.erase(*checkNamed(name));
      else
        enabled.insert(*checkNamed(name));
  }
  return llvm::Error::success();
}

} // namespace warplint
