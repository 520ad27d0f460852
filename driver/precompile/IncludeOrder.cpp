#include "driver/precompile/IncludeOrder.h"

#include <clang/Lex/HeaderSearch.h>

namespace warplint {
using namespace clang;

PreamblePlan IncludeOrder::plan() const {
  PreamblePlan plan{.signature = signature().str()};
  // One with no guard would be read twice.
  for (const Header &header : movable)
    if (preprocessor.getHeaderSearchInfo().isFileMultipleIncludeGuarded(header.file))
      plan.includes += "#include <" + header.name + ">\n";
  return plan;
}

bool IncludeOrder::mayFollow(const PreamblePlan &plan) const {
  return StringRef(plan.signature).starts_with(directives) || signature() == plan.signature;
}

bool IncludeOrder::lacksHeader() const {
  return llvm::any_of(watcher.missing, [](const MissingHeader &header) { return header.standIn.empty(); });
}

void IncludeOrder::noteCode() {
  const bool hasCode = std::exchange(tokensSeen, preprocessor.getTokenCount()) != preprocessor.getTokenCount();
  if (hasCode && !libraries.isInside() && lacksHeader()) {
    hasStopped = true;
    directives += directives.ends_with('!') ? "" : "!";
  }
}

void IncludeOrder::InclusionDirective(SourceLocation here, const Token &, StringRef name, bool, CharSourceRange,
                                      OptionalFileEntryRef file, StringRef, StringRef, const Module *, bool,
                                      SrcMgr::CharacteristicKind kind) {
  noteCode();
  named.reset();
  if (!file || libraries.isInside() || !libraries.holds(*file, kind) ||
      preprocessor.getSourceManager().isInPredefinedFile(here))
    return;
  directives += "<" + file->getName().str() + ">";
  signatureLength = directives.size();
  isErrorAhead |= llvm::any_of(errors.all(), std::mem_fn(&ParseErrors::Error::involvesLibrary)) && !lacksHeader();
  named = {name.str(), *file};
}

void IncludeOrder::LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind, FileID,
                                    SourceLocation) {
  noteCode();
  libraries.follow(preprocessor.getSourceManager(), file, reason, kind);
  if (named && reason == LexedFileChangeReason::EnterFile && !hasStopped)
    movable.push_back(*named);
  named.reset();
}

void IncludeOrder::note(const Token &name, Use use) {
  const IdentifierInfo *macro = name.getIdentifierInfo();
  if (libraries.isInside()) {
    const bool meetsUser = changed.contains(macro) || (use == Change && tested.contains(macro));
    if (meetsUser && !std::exchange(hasStopped, true) && !movable.empty())
      movable.pop_back();
  } else if (use != Expansion && !preprocessor.getSourceManager().isInPredefinedFile(name.getLocation())) {
    (use == Change ? changed : tested).insert(macro);
    directives += (use == Change ? "#" : "?") + macro->getName().str();
  }
}

} // namespace warplint
