#include "checks/finding/Fix.h"

#include <map>

namespace warplint {

llvm::Expected<std::string> applyEdits(llvm::StringRef file, llvm::StringRef text, llvm::ArrayRef<Edit> edits) {
  std::multimap<std::pair<unsigned, size_t>, const Edit *> ordered;
  for (const Edit &edit : edits)
    if (edit.place.file == file)
      ordered.emplace(std::pair(edit.offset, edit.original.size()), &edit);
  std::string edited;
  size_t copied = 0;
  for (const Edit *edit : llvm::make_second_range(ordered)) {
    if (edit->offset < copied)
      return llvm::createStringError(file + ": two edits overlap");
    if (edit->offset > text.size() || !text.substr(edit->offset).starts_with(edit->original))
      return llvm::createStringError(file + " has changed since it was analysed");
    edited += text.slice(copied, edit->offset).str() + edit->replacement;
    copied = edit->offset + edit->original.size();
  }
  return edited + text.substr(copied).str();
}

llvm::Expected<Edit> joinEdits(llvm::StringRef text, llvm::ArrayRef<Edit> edits) {
  const auto endOf = [](const Edit &edit) { return edit.offset + edit.original.size(); };
  Edit whole = *llvm::min_element(edits, [](const Edit &a, const Edit &b) { return a.offset < b.offset; });
  const Edit &last = *llvm::max_element(edits, [&](const Edit &a, const Edit &b) { return endOf(a) < endOf(b); });
  llvm::Expected<std::string> edited = applyEdits(whole.place.file, text.take_front(endOf(last)), edits);
  if (!edited)
    return edited.takeError();
  whole.place.endColumn = last.place.endColumn;
  whole.endLine = last.endLine;
  whole.original = text.slice(whole.offset, endOf(last));
  whole.replacement = edited->substr(whole.offset);
  return whole;
}

} // namespace warplint
