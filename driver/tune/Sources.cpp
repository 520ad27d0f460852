#include "driver/tune/Sources.h"

#include "driver/project/Paths.h"
#include "driver/rewrite/Rewrite.h"

#include <llvm/Support/FileSystem.h>

#include <fcntl.h>
#include <sys/stat.h>

namespace warplint {

Sources::~Sources() {
  const std::string problem = isKept || !areEdited() ? "" : llvm::toString(write({}, {}));
  if (!problem.empty())
    llvm::errs() << "warplint: error: " << problem << '\n';
  for (const auto &[path, file] : files)
    if (!isKept && file.written != file.original)
      llvm::errs() << "warplint: the old text of " << path << " is in " << file.backup << '\n';
    else if (!file.backup.empty())
      std::ignore = llvm::sys::fs::remove(file.backup);
}

llvm::Error Sources::add(const std::string &file) {
  const auto buffer = readBytes(file);
  if (!buffer)
    return llvm::createFileError(file, buffer.getError());
  files.try_emplace(file, (*buffer)->getBuffer().str(), (*buffer)->getBuffer().str());
  return llvm::Error::success();
}

bool Sources::accept(llvm::ArrayRef<Edit> edits) const {
  return llvm::all_of(files, [&](const auto &file) {
    return llvm::expectedToOptional(applyEdits(file.first, file.second.original, edits)).has_value();
  });
}

bool Sources::areEdited() const {
  return llvm::any_of(llvm::make_second_range(files), [](const File &file) { return file.written != file.original; });
}

llvm::Error Sources::write(llvm::ArrayRef<Edit> edits, const std::set<std::string> &units) {
  // One file's failure must not keep the others from being put back.
  llvm::Error errors = llvm::Error::success();
  const auto writeOne = [&](const std::string &path, File &file) -> llvm::Error {
    llvm::Expected<std::string> text = applyEdits(path, file.original, edits);
    if (!text || *text == file.written)
      return text.takeError();
    if (const auto now = readBytes(path); !now || (*now)->getBuffer() != file.written)
      return llvm::createStringError(path + " was changed by something else while it was being tuned");
    if (llvm::Error error = file.backup.empty() ? writeText(file.backup = backupPathOf(path), file.original, kPrivate)
                                                : llvm::Error::success())
      return error;
    const std::error_code failure = overwriteText(path, *text);
    // A write that fails may have left a part.
    const auto now = readBytes(path);
    file.written = now ? (*now)->getBuffer().str() : "";
    return failure ? llvm::createFileError(path, failure) : llvm::Error::success();
  };
  for (auto &[path, file] : files)
    errors = llvm::joinErrors(std::move(errors), writeOne(path, file));
  touched.insert(units.begin(), units.end());
  for (const std::string &unit : touched)
    utimensat(AT_FDCWD, unit.c_str(), nullptr, 0);
  return errors;
}

} // namespace warplint
