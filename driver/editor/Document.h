// An open file, and its findings in the protocol's terms.
#pragma once

#include "driver/summary/Summary.h"

namespace warplint {

struct Document {
  std::string uri, path, text;
  int64_t version = 0;

  /// Applies one of `didChange`'s changes.
  void change(const llvm::json::Object &change);
};

/// What is shown while the pointer is on a stretch of one line.
struct Hover {
  int64_t line, first, end;
  std::string text;
};

/// A diagnostic and, where it has a fix, the code action.
struct Annotation {
  /// Whether each file that the action edits still has the text that it was made for.
  bool fits(llvm::ArrayRef<Document> open) const;

  llvm::json::Object diagnostic;
  std::optional<llvm::json::Object> action;
  /// Hashes, by path.
  std::map<std::string, uint64_t> editedTexts;
};

/// Empty for anything but a file.
std::string pathOfUri(llvm::StringRef uri);

std::vector<Hover> hoversIn(const Document &document, const Summary &summary);
/// `summary` is from linting the document as it and the `open` ones stand in the editor.
std::vector<Annotation> annotate(const Document &document, llvm::ArrayRef<Document> open,
                                 llvm::Expected<Summary> summary);

} // namespace warplint
