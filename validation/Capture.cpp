#include "validation/Capture.h"

#include "checks/finding/Place.h"
#include "record/library/Tally.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace warplint {

llvm::Expected<Capture> Capture::read(llvm::StringRef manifest) {
  const auto text = llvm::MemoryBuffer::getFile(manifest);
  if (!text)
    return llvm::createFileError(manifest, text.getError());
  llvm::line_iterator line(**text);
  llvm::StringRef version = line.is_at_end() ? "" : line->ltrim(kByteOrderMark).rtrim();
  if (!version.consume_front("capture "))
    return llvm::createStringError(manifest + " is not a capture");
  if (version != std::to_string(recorder::kCaptureVersion))
    return llvm::createStringError(manifest + ": a newer warplint wrote this");
  Capture capture;
  uint64_t total = 0;
  const llvm::Regex form("^memory ([0-9]{1,19}) ([0-9]{1,12}) ([0-9-]+\\.bin)( [[:graph:]]+)?$");
  while (!(++line).is_at_end()) {
    llvm::SmallVector<llvm::StringRef, 5> parts;
    if (!form.match(line->rtrim(), &parts))
      return llvm::createStringError(manifest + ":" + llvm::Twine(line.line_number()) + ": this line is damaged");
    llvm::SmallString<256> file = llvm::sys::path::parent_path(manifest);
    llvm::sys::path::append(file, parts[3]);
    uint64_t size = 0;
    if (llvm::sys::fs::file_size(file, size) || std::to_string(size) != parts[2])
      return llvm::createStringError(file + " is missing or cut short");
    total += size;
    capture.lines += parts[0].str() + '\n';
    capture.files.emplace_back(file);
    uint64_t address = 0;
    llvm::to_integer(parts[1], address, 10);
    capture.places.emplace_back(address, parts[4].trim());
  }
  if (total > recorder::kMostCaptureBytes)
    return llvm::createStringError(manifest + " holds more than a capture may");
  return capture;
}

} // namespace warplint
