#include "driver/project/Spelling.h"

#include "driver/project/GpuCode.h"
#include "driver/project/PythonStrings.h"
#include "driver/project/Repository.h"

#include <llvm/Support/Regex.h>

using llvm::StringRef;

namespace warplint {
namespace {

/// Returns whether it found any.
bool joinChevrons(std::string &text) {
  static const llvm::Regex launch("^(< *< *<)[^;]*[^;>](> *> *>)[ \t\r\n\\]*\\(");
  bool isChanged = false;
  for (size_t at = text.find('<'); at != std::string::npos; at = text.find('<', at + 1)) {
    const StringRef rest = StringRef(text).substr(at);
    llvm::SmallVector<StringRef, 3> parts;
    if ((!rest.starts_with("<< <") && !rest.starts_with("< <") && !rest.starts_with("<<<")) ||
        StringRef(text).take_front(at).rtrim().ends_with("operator") || !launch.match(rest.split(';').first, &parts))
      continue;
    for (const StringRef brackets : {parts[1], parts[2]}) {
      isChanged |= brackets.size() > 3;
      const auto start = text.begin() + (brackets.begin() - text.data());
      std::fill(std::remove(start, start + std::ssize(brackets), ' '), start + std::ssize(brackets), ' ');
    }
  }
  return isChanged;
}

} // namespace

std::optional<std::string> respell(StringRef path, StringRef text) {
  const bool isScript = kindOf(path) == FileKind::Script;
  if (!isScript && !holdsAny(text, {"<< <", "< <<", "< < <"}))
    return std::nullopt;
  std::string respelled = isScript ? cudaInPython(text) : text.str();
  return joinChevrons(respelled) || isScript ? std::optional(respelled) : std::nullopt;
}

} // namespace warplint
