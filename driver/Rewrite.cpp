#include "driver/Rewrite.h"

#include "driver/project/Paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>

namespace warplint {
using llvm::StringRef;
namespace {

bool overlap(const Edit &a, const Edit &b) {
  return a.place.file == b.place.file && a.offset <= b.offset + b.original.size() &&
         b.offset <= a.offset + a.original.size();
}

/// By its mode, which binds root too, or by who asks.
bool isReadOnly(const std::string &file) {
  const llvm::ErrorOr<llvm::sys::fs::perms> mode = llvm::sys::fs::getPermissions(file);
  return mode && ((*mode & llvm::sys::fs::all_write) == 0 || !llvm::sys::fs::can_write(file));
}

struct Change {
  std::string before, after;
};

llvm::Expected<std::map<std::string, Change>> changesOf(llvm::ArrayRef<Edit> edits) {
  std::map<std::string, Change> changes;
  for (const Edit &edit : edits) {
    const auto [entry, isNew] = changes.try_emplace(edit.place.file);
    if (!isNew)
      continue;
    const auto buffer = llvm::MemoryBuffer::getFile(edit.place.file);
    if (!buffer)
      return llvm::createFileError(edit.place.file, buffer.getError());
    entry->second.before = (*buffer)->getBuffer();
    if (llvm::Error error = applyEdits(edit.place.file, entry->second.before, edits).moveInto(entry->second.after))
      return error;
  }
  return changes;
}

/// Each line keeps its ending.
std::vector<StringRef> linesOf(StringRef text) {
  std::vector<StringRef> lines;
  for (; !text.empty(); text = text.substr(lines.back().size()))
    lines.push_back(text.take_front(std::min(text.find('\n'), text.size()) + 1));
  return lines;
}

void printLines(llvm::raw_ostream &out, char mark, llvm::ArrayRef<StringRef> lines) {
  for (const StringRef line : lines)
    out << mark << line << (line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
}

/// Prints the lines that `edits` touch, with those around them. Returns how many lines the file gains.
int64_t printHunk(llvm::raw_ostream &out, StringRef text, size_t first, size_t end, std::vector<Edit> edits,
                  int64_t gained) {
  const std::vector<StringRef> all = linesOf(text);
  llvm::ArrayRef<StringRef> before = llvm::ArrayRef(all).slice(first, std::min(end, all.size()) - first);
  for (Edit &edit : edits)
    edit.offset -= before.front().begin() - text.begin();
  const std::string edited = llvm::cantFail(applyEdits(edits.front().place.file, llvm::join(before, ""), edits));
  const std::vector<StringRef> editedLines = linesOf(edited);
  llvm::ArrayRef<StringRef> after = editedLines;
  out << "@@ -" << first + 1 << ',' << before.size() << " +" << static_cast<int64_t>(first) + 1 + gained << ','
      << after.size() << " @@\n";
  gained += std::ssize(after) - std::ssize(before);
  while (!before.empty() || !after.empty()) {
    // Up to the next line that both have.
    const auto *kept = std::ranges::find_first_of(before, after);
    const auto *found = kept == before.end() ? after.end() : llvm::find(after, *kept);
    printLines(out, '-', {before.begin(), kept});
    printLines(out, '+', {after.begin(), found});
    if (kept == before.end())
      break;
    printLines(out, ' ', *kept);
    before = {kept + 1, before.end()};
    after = {found + 1, after.end()};
  }
  return gained;
}

} // namespace

Rewrite::Rewrite(llvm::ArrayRef<Finding> findings, bool allowsUnsafe, bool sparesReadOnly) {
  for (const Finding &finding : findings) {
    if (!finding.fix)
      continue;
    const std::vector<Edit> &own = finding.fix->edits;
    const auto locked =
        llvm::find_if(own, [&](const Edit &edit) { return sparesReadOnly && isReadOnly(edit.place.file); });
    if (!finding.fix->isSafe && !allowsUnsafe) {
      ++unsafeLeft;
    } else if (locked != own.end()) {
      readOnly.insert(locked->place.file);
    } else if (llvm::all_of(own, [&](const Edit &edit) { return llvm::is_contained(edits, edit); })) {
      cured.insert(finding.fingerprint);
    } else if (std::ranges::find_first_of(own, edits, overlap) == own.end()) {
      llvm::append_range(edits, own);
      cured.insert(finding.fingerprint);
    }
  }
}

llvm::Error Rewrite::apply() const {
  llvm::Expected<std::map<std::string, Change>> changes = changesOf(edits);
  if (!changes)
    return changes.takeError();
  for (const auto &[file, change] : *changes)
    if (llvm::Error error = overwriteText(file, change.before, change.after))
      return error;
  return llvm::Error::success();
}

llvm::Error Rewrite::print(llvm::raw_ostream &out) const {
  constexpr size_t kContext = 3;
  llvm::Expected<std::map<std::string, Change>> changes = changesOf(edits);
  if (!changes)
    return changes.takeError();
  for (const auto &[file, change] : *changes) {
    std::multimap<unsigned, Edit> byLine;
    for (const Edit &edit : edits)
      if (edit.place.file == file)
        byLine.emplace(edit.place.line, edit);
    // A tab ends a name that holds spaces.
    const char *end = StringRef(file).contains(' ') ? "\t\n" : "\n";
    out << "--- a/" << file << end << "+++ b/" << file << end;
    int64_t gained = 0;
    for (auto next = byLine.begin(); next != byLine.end();) {
      std::vector<Edit> near;
      const size_t first = next->first - std::min<size_t>(next->first, kContext + 1);
      size_t last = next->first;
      for (; next != byLine.end() && next->first <= last + 2 * kContext; ++next) {
        near.push_back(next->second);
        last = std::max<size_t>(last, next->second.endLine);
      }
      gained = printHunk(out, change.before, first, last + kContext, std::move(near), gained);
    }
  }
  return llvm::Error::success();
}

} // namespace warplint
