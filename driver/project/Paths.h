// Small facts about paths and files.
#pragma once

#include "checks/finding/Place.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <string>

namespace warplint {

/// Resolves `path` against `directory`, and its links if it exists.
std::string canonicalPath(llvm::StringRef path, llvm::StringRef directory = "");

std::string joinPath(llvm::StringRef directory, const llvm::Twine &name);

/// Whether `path` is `directory` or lies under it.
bool isWithin(llvm::StringRef path, llvm::StringRef directory);

/// Unchanged unless it lies under `directory`.
std::string relativePath(llvm::StringRef path, llvm::StringRef directory);
/// Orders `candidates` so that those that share the most folders with `origin` come first.
void sortByNearness(llvm::MutableArrayRef<std::string> candidates, llvm::StringRef origin);

/// The nearest folder at or above `directory` that holds `name`; empty if there is none.
std::string findUpward(llvm::StringRef directory, llvm::StringRef name);

/// Without a byte order mark. The error names the file.
llvm::Expected<std::string> readText(const llvm::Twine &path);

/// Ends with LF each line that ends in CR alone. Offsets stay as they are.
std::string withLineFeeds(std::string text);
/// Writes into the file itself, so that it keeps its links, its owner and its mode.
std::error_code overwriteText(llvm::StringRef path, llvm::StringRef text);
/// The bytes as they are stored.
llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> readBytes(const llvm::Twine &path);
constexpr unsigned kPrivate = 0600;
/// Replaces the file atomically. It keeps its mode, and a new one gets `mode`, less the umask.
llvm::Error writeText(llvm::StringRef path, const llvm::Twine &text, unsigned mode = 0666);

template <typename T> llvm::Expected<T> readJson(llvm::StringRef path) {
  llvm::Expected<std::string> text = readText(path);
  if (!text)
    return text.takeError();
  llvm::Expected<T> value = llvm::json::parse<T>(llvm::json::isUTF8(*text) ? *text : llvm::json::fixUTF8(*text));
  if (!value)
    return llvm::createFileError(path, value.takeError());
  return value;
}

template <typename T> llvm::Error writeJson(llvm::StringRef path, const T &value) {
  return writeText(path, llvm::formatv("{0}", toJSON(value)).str());
}

/// Empty where the file cannot be read: for files that are only searched.
std::string textOrNothing(const llvm::Twine &path);

} // namespace warplint
