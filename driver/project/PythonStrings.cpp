#include "driver/project/PythonStrings.h"

#include "driver/project/Paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using llvm::StringRef;

namespace warplint {
namespace {

struct Literal {
  StringRef prefix, contents;
  /// The code between the literal before it and its prefix.
  StringRef lead;
};

std::vector<Literal> literalsOf(StringRef text) {
  std::vector<Literal> literals;
  for (size_t at = 0, previous = 0; (at = text.find_first_of("#'\"", at)) != StringRef::npos;) {
    if (text[at] == '#') {
      at = text.find_first_of("\r\n", at);
      continue;
    }
    const StringRef quote = text.substr(at, text.substr(at).starts_with(std::string(3, text[at])) ? 3 : 1);
    const StringRef code = text.slice(previous, at), lead = code.rtrim("rRbBfFuU");
    size_t end = at + quote.size();
    while (end < text.size() && !text.substr(end).starts_with(quote) && (quote.size() == 3 || text[end] != '\n'))
      end += text[end] != '\\' ? 1 : text.substr(end + 1).starts_with("\r\n") ? 3 : 2;
    literals.push_back({code.substr(lead.size()), text.slice(at + quote.size(), end), lead});
    at = previous = std::min(end + quote.size(), text.size());
  }
  return literals;
}

/// Python joins literals with nothing but white space between them.
std::vector<llvm::ArrayRef<Literal>> stringsOf(llvm::ArrayRef<Literal> rest) {
  std::vector<llvm::ArrayRef<Literal>> strings;
  while (!rest.empty()) {
    const auto goesOn = [](const Literal &literal) { return literal.lead.trim(" \t\r\n\\+").empty(); };
    strings.push_back(rest.take_front(1 + rest.drop_front().take_while(goesOn).size()));
    rest = rest.drop_front(strings.back().size());
  }
  return strings;
}

bool isCuda(llvm::ArrayRef<Literal> string) {
  // A docstring is no value: it opens the file or a block.
  StringRef lead = string.front().lead.rtrim();
  while (lead.substr(lead.rfind('\n') + 1).ltrim("\xEF\xBB\xBF ").starts_with("#"))
    lead = lead.take_front(lead.rfind('\n') + 1).rtrim();
  const bool startsLine = string.front().lead.rtrim(" \t").ends_with("\n");
  if (lead.ltrim("\xEF\xBB\xBF").empty() || (lead.ends_with(":") && startsLine))
    return false;
  return llvm::any_of(string, [](const Literal &literal) {
    return llvm::any_of(std::array{"__global__ ", "__global__\n", "__global__\r", "__device__ ", "<<<", "#define "},
                        [&](StringRef mark) { return literal.contents.contains(mark); });
  });
}

/// `{NAME}` where braces are doubled; else `%(NAME)d`, `${NAME}` or `$NAME`.
const llvm::Regex &placeholderOf(bool isFormatted) {
  static const llvm::Regex braces("^()\\{([A-Za-z_][A-Za-z_0-9]*)\\}"),
      others(R"(^(%\(|\$\{?)([A-Za-z_][A-Za-z_0-9]*)(\)[dsif]|\})?)");
  return isFormatted ? braces : others;
}

/// Writes the literal's value over its own bytes, padded with spaces. Gives the names of its placeholders.
std::vector<StringRef> decode(const Literal &literal, char *out) {
  const bool isRaw = literal.prefix.contains_insensitive('r');
  const bool isFormatted = literal.prefix.contains_insensitive('f') ||
                           literal.contents.drop_until([](char c) { return c == '{'; }).starts_with("{{") ||
                           literal.contents.contains(") {{");
  std::vector<StringRef> names;
  for (StringRef rest = literal.contents; !rest.empty();) {
    StringRef value = rest.take_front();
    size_t length = 1;
    if (llvm::SmallVector<StringRef, 4> parts;
        (isFormatted && (rest.starts_with("{{") || rest.starts_with("}}"))) || rest.starts_with("%% ")) {
      length = 2;
    } else if (StringRef("{%$").contains(rest.front()) &&
               placeholderOf(isFormatted).match(rest.take_until([](char c) { return c == '\n'; }), &parts) &&
               (parts[1] != "%(" || !parts[3].empty())) {
      length = parts[0].size();
      value = names.emplace_back(parts[2]);
    } else if (!isRaw && rest.size() > 1 && rest.front() == '\\' && StringRef("\\\"'nt").contains(rest[1])) {
      length = 2;
      value = llvm::isAlpha(rest[1]) ? " " : rest.substr(1, 1);
    }
    llvm::copy(value, out + (rest.begin() - literal.contents.begin()) + (length == 2 && value.size() == 1 ? 1 : 0));
    rest = rest.substr(length);
  }
  return names;
}

std::string extract(StringRef text, std::vector<StringRef> &placeholders) {
  std::string cuda = text.str();
  for (char &c : llvm::drop_begin(cuda, text.starts_with("\xEF\xBB\xBF") ? 3 : 0))
    c = c == '\n' || c == '\r' ? c : ' ';
  const std::vector<Literal> literals = literalsOf(text);
  for (const llvm::ArrayRef<Literal> string : stringsOf(literals))
    for (const Literal &literal : string.take_front(isCuda(string) ? string.size() : 0))
      llvm::append_range(placeholders, decode(literal, cuda.data() + (literal.contents.begin() - text.begin())));
  return cuda;
}

} // namespace

std::string cudaInPython(StringRef text) {
  std::vector<StringRef> placeholders;
  return extract(withLineFeeds(text.str()), placeholders);
}

std::vector<std::string> flagsOfPython(StringRef saved) {
  const std::string lines = withLineFeeds(saved.str());
  const StringRef text = lines;
  std::vector<StringRef> placeholders;
  extract(text, placeholders);
  std::vector<std::string> flags;
  if (text.contains("load_inline"))
    flags = {"-include", "pytorch.h"};
  const llvm::Regex constant("^([A-Za-z_][A-Za-z_0-9]*) *= *[\"']?([0-9.]+|float|double|int|half)[\"']? *(#.*)?$");
  for (const StringRef line : llvm::split(text, '\n'))
    if (llvm::SmallVector<StringRef, 4> parts;
        constant.match(line.rtrim(), &parts) && llvm::is_contained(placeholders, parts[1]))
      flags.push_back(("-D" + parts[1] + "=" + parts[2]).str());
  return flags;
}

} // namespace warplint
