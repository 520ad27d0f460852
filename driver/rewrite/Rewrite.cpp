#include "driver/rewrite/Rewrite.h"

#include "driver/project/Paths.h"
#include "driver/rewrite/Diff.h"

#include <llvm/ADT/ScopeExit.h>

namespace warplint {
namespace fs = llvm::sys::fs;
namespace {

bool overlap(const Edit &a, const Edit &b) {
  return a.place.file == b.place.file && a.offset <= b.offset + b.original.size() &&
         b.offset <= a.offset + a.original.size();
}

} // namespace

bool isReadOnly(const std::string &file) {
  const llvm::ErrorOr<fs::perms> mode = fs::getPermissions(file);
  return mode && ((*mode & fs::all_write) == 0 || !fs::can_write(file) ||
                  !fs::can_write(llvm::sys::path::parent_path(canonicalPath(file))));
}

std::string backupPathOf(const std::string &file) {
  std::string path = file + ".warplint-original";
  for (unsigned number = 2; fs::exists(path); ++number)
    path = file + ".warplint-original-" + std::to_string(number);
  return path;
}

FixRound::FixRound(llvm::ArrayRef<Finding> findings, bool allowsUnsafe, bool sparesReadOnly) {
  std::set<std::string> kernels;
  for (const Finding &finding : findings) {
    if (!finding.fix)
      continue;
    const std::vector<Edit> &own = finding.fix->edits;
    std::vector<std::string> affected = finding.fix->kernels;
    affected.push_back(finding.kernel);
    llvm::append_range(affected, finding.fix->helpers);
    const auto locked =
        llvm::find_if(own, [&](const Edit &edit) { return sparesReadOnly && isReadOnly(edit.place.file); });
    if (!finding.fix->isSafe && !allowsUnsafe) {
      ++unsafeLeft;
    } else if (locked != own.end()) {
      readOnly.insert(locked->place.file);
    } else if (llvm::all_of(own, [&](const Edit &edit) { return llvm::is_contained(edits, edit); })) {
      cured.insert(finding.fingerprint);
    } else if (std::ranges::find_first_of(own, edits, overlap) != own.end() ||
               llvm::any_of(affected, [&](const std::string &kernel) { return kernels.contains(kernel); })) {
      ++waiting;
    } else {
      llvm::append_range(edits, own);
      kernels.insert(affected.begin(), affected.end());
      cured.insert(finding.fingerprint);
    }
  }
}

Rewrite Rewrite::branch() const {
  Rewrite other;
  other.changes = changes;
  return other;
}

llvm::Error Rewrite::add(llvm::ArrayRef<Edit> edits) {
  std::set<std::string> files;
  for (const Edit &edit : edits)
    files.insert(edit.place.file);
  for (const std::string &file : files) {
    if (!changes.contains(file)) {
      const auto buffer = readBytes(file);
      if (!buffer)
        return llvm::createFileError(file, buffer.getError());
      changes[file] = {(*buffer)->getBuffer().str(), (*buffer)->getBuffer().str()};
    }
    if (llvm::Error error = applyEdits(file, changes[file].after, edits).moveInto(changes[file].after))
      return error;
  }
  return llvm::Error::success();
}

llvm::Expected<std::map<std::string, std::string>> Rewrite::overlays() {
  std::map<std::string, std::string> paths;
  for (const auto &[file, change] : changes) {
    llvm::SmallString<128> path;
    if (const std::error_code error = fs::createTemporaryFile("warplint", "draft", path))
      return llvm::createStringError("cannot make a temporary file: " + error.message());
    drafts.push_back(std::make_unique<llvm::FileRemover>(path));
    if (llvm::Error error = writeText(path, change.after, kPrivate))
      return error;
    paths[canonicalPath(file)] = path.str();
  }
  return paths;
}

llvm::Error Rewrite::apply() const {
  // Every backup is there before any file changes, so a run that is killed can be undone whole.
  std::map<std::string, std::string> backups;
  const llvm::scope_exit remover([&] {
    for (const std::string &backup : llvm::make_second_range(backups))
      std::ignore = fs::remove(backup);
  });
  for (const auto &[file, change] : changes) {
    if (const auto now = readBytes(file); !now || (*now)->getBuffer() != change.before)
      return llvm::createStringError(file + " has changed since it was analysed");
    if (llvm::Error error = writeText(backups[file] = backupPathOf(file), change.before, kPrivate))
      return error;
  }
  for (auto next = changes.begin(); next != changes.end(); ++next)
    if (const std::error_code error = overwriteText(next->first, next->second.after)) {
      std::string problem = next->first + ": " + error.message();
      for (const auto &[file, change] : llvm::make_range(changes.begin(), std::next(next)))
        if (overwriteText(file, change.before))
          problem += "; the old text of " + file + " is in " + backups.extract(file).mapped();
      return llvm::createStringError(problem);
    }
  return llvm::Error::success();
}

void Rewrite::print(llvm::raw_ostream &out) const {
  for (const auto &[file, change] : changes)
    writeDiff(file, change.before, change.after, out);
}

} // namespace warplint
