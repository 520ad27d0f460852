#include "driver/unit/Mentions.h"

#include "driver/prune/Declarations.h"

namespace warplint {
using namespace clang;

Mentions::Mentions(Preprocessor &preprocessor) : sources(preprocessor.getSourceManager()) {
  preprocessor.setTokenWatcher([this, &identifiers = preprocessor.getIdentifierTable()](const Token &token) {
    if (const IdentifierInfo *name = nameIn(token, identifiers))
      stretches.back().names.push_back(name);
  });
}

void Mentions::LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                                FileID previous, SourceLocation) {
  if (reason == LexedFileChangeReason::ExitFile && previous == outermost) {
    outermost = {};
    stretches.emplace_back();
  } else if (reason == LexedFileChangeReason::EnterFile && outermost.isInvalid() && SrcMgr::isSystem(kind) &&
             sources.getFileEntryRefForID(file)) {
    outermost = file;
    stretches.push_back({sources.getFileEntryRefForID(file)});
  }
}

llvm::StringSet<> Mentions::namesIf(llvm::function_ref<bool(const Stretch &)> counts) const {
  llvm::DenseSet<const IdentifierInfo *> distinct;
  for (const Stretch &stretch : llvm::make_filter_range(stretches, counts))
    distinct.insert_range(stretch.names);
  llvm::StringSet<> names;
  for (const IdentifierInfo *name : distinct)
    names.insert(name->getName());
  return names;
}

llvm::StringSet<> Mentions::all() const {
  return namesIf([](const Stretch &) { return true; });
}

llvm::StringSet<> Mentions::outside(llvm::ArrayRef<FileEntryRef> headers) const {
  return namesIf([&](const Stretch &stretch) {
    return !stretch.header || (&stretch != &stretches[1] && !llvm::is_contained(headers, *stretch.header));
  });
}

} // namespace warplint
