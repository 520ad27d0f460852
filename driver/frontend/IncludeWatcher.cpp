#include "driver/frontend/IncludeWatcher.h"

#include "driver/project/Paths.h"

namespace warplint {
using namespace clang;
namespace {

/// The header of warplint's that takes the place of a library's; empty if there is none.
StringRef standInFor(StringRef name) {
  constexpr auto kStandIns = std::to_array<std::pair<StringRef, StringRef>>({{"torch/", "pytorch.h"},
                                                                             {"ATen/", "pytorch.h"},
                                                                             {"c10/", "pytorch.h"},
                                                                             {"THC/", "pytorch.h"},
                                                                             {"pybind11/", "pytorch.h"},
                                                                             {"glm/", "glm.h"},
                                                                             {"Kokkos_", "Kokkos_Core.hpp"},
                                                                             {"sycl/", "sycl/sycl.hpp"},
                                                                             {"CL/sycl", "sycl/sycl.hpp"}});
  const auto *found = llvm::find_if(kStandIns, [&](const auto &known) { return name.starts_with(known.first); });
  return found == kStandIns.end() ? "" : found->second;
}

} // namespace

void IncludeWatcher::InclusionDirective(SourceLocation here, const Token &, StringRef name, bool,
                                        CharSourceRange spelling, OptionalFileEntryRef file, StringRef, StringRef,
                                        const Module *, bool, SrcMgr::CharacteristicKind) {
  SourceManager &sources = preprocessor.getSourceManager();
  if (file || sources.isInSystemHeader(here))
    return;
  if (!repository)
    repository.emplace(job.repository);
  const StringRef includer = sources.getFilename(here);
  const std::string from = includer.empty() ? job.file : canonicalPath(includer);
  std::optional<std::string> found = repository->findHeader(name, from);
  lookups.push_back({name.str(), from, found.value_or("")});
  // Only GLM, and PyTorch's own tree, can be read in place of their stand-ins.
  const StringRef standIn = standInFor(name);
  if (found && !standIn.empty() && standIn != "glm.h" &&
      (standIn != "pytorch.h" || StringRef(*found).contains("-packages/")))
    found.reset();
  std::string directive = found ? "#include \"" + *found + "\"\n" : "";
  if (StringRef folder = found ? StringRef(*found) : "";
      folder.consume_back(name.ltrim("./")) && !llvm::is_contained(foundFolders, folder.drop_back()))
    foundFolders.push_back(folder.drop_back().str());
  if (!found) {
    if (!standIn.empty())
      directive = "#include <" + standIn.str() + ">\n";
    missing.push_back({name.str(), {here, spelling.getEnd()}, standIn.str()});
  }
  // Going through a directive of our own keeps `#pragma once` and the include stack right.
  if (!directive.empty())
    preprocessor.EnterSourceFile(sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(directive, "<found header>"),
                                                      SrcMgr::C_User, 0, 0, here),
                                 nullptr, here);
}

void IncludeWatcher::LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                                      FileID, SourceLocation) {
  const SourceManager &sources = preprocessor.getSourceManager();
  libraries.follow(sources, file, reason, kind);
  if (reason != LexedFileChangeReason::EnterFile || !sources.getFileEntryRefForID(file))
    return;
  if (!libraries.isInside() && file != sources.getMainFileID())
    headerBytes += sources.getBufferData(file).size();
  if (kind == SrcMgr::C_User)
    userFiles.push_back(file);
}

void IncludeWatcher::SourceRangeSkipped(SourceRange range, SourceLocation) {
  if (!preprocessor.getSourceManager().isInSystemHeader(range.getBegin()))
    disabled.push_back(range);
}

} // namespace warplint
