#include "driver/prune/Transcript.h"

#include "driver/prune/Declarations.h"

namespace warplint {
using namespace clang;

Transcript::Transcript(Preprocessor &preprocessor) : preprocessor(preprocessor) {
  // Enough for the standard library. Pages that are not reached cost nothing.
  tokens.reserve(1 << 20);
  preprocessor.setTokenWatcher([this](const Token &token) { tokens.push_back(token); });
}

void Transcript::LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                                  FileID previous, SourceLocation) {
  const auto here = static_cast<unsigned>(tokens.size());
  if (reason == LexedFileChangeReason::ExitFile && previous == outermost) {
    outermost = {};
    stretches.back().end = here;
  } else if (const OptionalFileEntryRef header = preprocessor.getSourceManager().getFileEntryRefForID(file);
             header && reason == LexedFileChangeReason::EnterFile && outermost.isInvalid() && SrcMgr::isSystem(kind)) {
    outermost = file;
    stretches.push_back({*header, here, here});
  }
}

llvm::StringSet<> Transcript::namesBesides(llvm::ArrayRef<FileEntryRef> headers) const {
  std::vector<Stretch> skipped;
  for (const Stretch &stretch : stretches)
    if (skipped.empty() || llvm::is_contained(headers, stretch.header))
      skipped.push_back(stretch);
  return namesOutside(skipped);
}

llvm::StringSet<> Transcript::namesOutside(llvm::ArrayRef<Stretch> skipped) const {
  llvm::DenseSet<const IdentifierInfo *> distinct;
  unsigned at = 0;
  const auto readUpTo = [&](size_t end) {
    for (; at < end; ++at)
      distinct.insert(nameIn(tokens[at], preprocessor.getIdentifierTable()));
  };
  for (const Stretch &stretch : skipped) {
    readUpTo(stretch.begin);
    at = stretch.end;
  }
  readUpTo(tokens.size());
  distinct.erase(nullptr);
  llvm::StringSet<> names;
  for (const IdentifierInfo *name : distinct)
    names.insert(name->getName());
  return names;
}

} // namespace warplint
