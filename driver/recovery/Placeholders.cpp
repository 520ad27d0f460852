#include "driver/recovery/Placeholders.h"

#include "driver/recovery/Directives.h"

#include <llvm/ADT/StringSet.h>

using namespace clang;

namespace warplint {

std::string placeholdersFor(const ParsedUnit &unit) {
  if (llvm::all_of(unit.missingHeaders, [](const MissingHeader &header) { return !header.standIn.empty(); }))
    return "";
  llvm::StringSet<> undeclared;
  // Each qualified name, and whether it is a template's.
  std::map<std::string, bool> names;
  for (const ParseErrors::Error &error : unit.errors.all()) {
    using enum ParseErrors::Error::Kind;
    const StringRef name = error.name;
    if (error.kind == UnknownName)
      undeclared.insert(name);
    // A word in capitals is more likely a macro for an attribute.
    else if ((error.kind == UnknownType || error.kind == UnknownTemplate) && name.upper() != name &&
             !name.starts_with("__"))
      names[name.str()] = error.kind == UnknownTemplate;
  }
  for (const FileID file : unit.userFiles) {
    const std::vector<Word> words = wordsOf(file, unit.ast);
    for (size_t at = 0; at + 3 < words.size(); ++at) {
      if (!undeclared.contains(words[at].text) || words[at + 1].text != "::")
        continue;
      std::string name = words[at].text.str();
      for (; at + 3 < words.size() && words[at + 1].text == "::" && words[at + 2].isIdentifier(); at += 2)
        name += "::" + words[at + 2].text.str();
      names[name] = words[at + 1].text == "<";
    }
  }

  std::string text;
  for (const auto &[name, isTemplate] : names) {
    const size_t colons = name.rfind("::");
    const std::string alias =
        llvm::formatv("{0}using {1} = ::__warplint_unknown;", isTemplate ? "template <typename...> " : "",
                      colons == std::string::npos ? name : name.substr(colons + 2));
    text += colons == std::string::npos ? alias + "\n" : "namespace " + name.substr(0, colons) + " { " + alias + " }\n";
  }
  return text.empty() ? text : "\n#include <warplint/unknown.h>\n" + text;
}

} // namespace warplint
