#include "driver/project/PythonStrings.h"

#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <set>

using llvm::StringRef;

namespace warplint {

std::vector<PythonLiteral> literalsOf(StringRef text) {
  std::vector<PythonLiteral> literals;
  int depth = 0;
  for (size_t at = 0, previous = 0; (at = text.find_first_of("#'\"()[]{}", at)) != StringRef::npos;) {
    if (StringRef("()[]{}").contains(text[at])) {
      depth += StringRef("([{").contains(text[at++]) ? 1 : -1;
      continue;
    }
    if (text[at] == '#') {
      at = text.find_first_of("\r\n", at);
      continue;
    }
    const StringRef quote = text.substr(at, text.substr(at).starts_with(std::string(3, text[at])) ? 3 : 1);
    const StringRef code = text.slice(previous, at), lead = code.rtrim("rRbBfFuU");
    size_t end = at + quote.size();
    while (end < text.size() && !text.substr(end).starts_with(quote) && (quote.size() == 3 || text[end] != '\n'))
      end += text[end] != '\\' ? 1 : text.substr(end + 1).starts_with("\r\n") ? 3 : 2;
    literals.push_back({code.substr(lead.size()), text.slice(at + quote.size(), end), lead, depth > 0});
    at = previous = std::min(end + quote.size(), text.size());
  }
  return literals;
}

namespace {

/// Python joins literals with nothing but white space between them.
std::vector<llvm::ArrayRef<PythonLiteral>> stringsOf(llvm::ArrayRef<PythonLiteral> rest) {
  std::vector<llvm::ArrayRef<PythonLiteral>> strings;
  while (!rest.empty()) {
    const auto goesOn = [](const PythonLiteral &literal) { return literal.lead.trim(" \t\r\n\\+").empty(); };
    strings.push_back(rest.take_front(1 + rest.drop_front().take_while(goesOn).size()));
    rest = rest.drop_front(strings.back().size());
  }
  return strings;
}

/// A docstring is no value: it opens the file or a block.
bool isDocstring(llvm::ArrayRef<PythonLiteral> string) {
  StringRef lead = string.front().lead.rtrim();
  while (lead.substr(lead.rfind('\n') + 1).ltrim(kByteOrderMark).ltrim(' ').starts_with("#"))
    lead = lead.take_front(lead.rfind('\n') + 1).rtrim();
  const bool startsLine = string.front().lead.rtrim(" \t").ends_with("\n");
  return !string.front().isBracketed && (lead.ltrim(kByteOrderMark).empty() || (lead.ends_with(":") && startsLine));
}

bool holdsKernel(const PythonLiteral &literal) {
  const auto [before, after] = literal.contents.split("__global__");
  return !after.empty() && (llvm::isSpace(after.front()) || after.front() == '\\');
}

bool isCuda(llvm::ArrayRef<PythonLiteral> string) {
  return !isDocstring(string) && llvm::any_of(string, [](const PythonLiteral &literal) {
    return holdsKernel(literal) || holdsAny(literal.contents, {"__global__ ", "__device__ ", "<<<", "#define "});
  });
}

/// Whether a `\n` ends a directive or a comment in the middle of one of the file's lines, which must stay one line.
bool endsLineByEscape(llvm::ArrayRef<PythonLiteral> string) {
  bool runsToLineEnd = false, hasEnded = false;
  for (const PythonLiteral &literal : string) {
    if (literal.lead.contains('\n'))
      runsToLineEnd = hasEnded = false;
    for (StringRef rest = literal.contents; !rest.empty(); rest = rest.drop_front()) {
      if (rest.front() == '\n')
        runsToLineEnd = hasEnded = false;
      else if (rest.size() > 1 && rest.front() == '\\' && !literal.prefix.contains_insensitive('r'))
        hasEnded |= (rest = rest.drop_front()).front() == 'n' && runsToLineEnd;
      else if (hasEnded && !llvm::isSpace(rest.front()))
        return true;
      else
        runsToLineEnd |= rest.front() == '#' || rest.starts_with("//");
    }
  }
  return false;
}

/// `{NAME}` where braces are doubled; else `%(NAME)d`, `${NAME}` or `$NAME`.
const llvm::Regex &placeholderOf(bool isFormatted) {
  static const llvm::Regex braces("^()\\{([A-Za-z_][A-Za-z_0-9]*)\\}"),
      others(R"(^(%\(|\$\{?)([A-Za-z_][A-Za-z_0-9]*)(\)[dsif]|\})?)");
  return isFormatted ? braces : others;
}

constexpr size_t kLongestName = 128;
bool isOfPlaceholder(char c) { return llvm::isAlnum(c) || StringRef("_{}%$()").contains(c); }

/// Writes the literal's value over its own bytes, padded with spaces. Gives the names of its placeholders.
std::vector<StringRef> decode(const PythonLiteral &literal, char *out) {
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
               placeholderOf(isFormatted)
                   .match(rest.take_front(rest.take_front(kLongestName).take_while(isOfPlaceholder).size()), &parts) &&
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

/// Every value that the file gives each name, by `=` or as a dictionary's key. A parameter or a loop gives it "".
std::map<std::string, std::set<std::string>, std::less<>> bindingsOf(StringRef text, const std::set<StringRef> &names) {
  std::map<std::string, std::set<std::string>, std::less<>> bindings;
  const auto isLetter = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  for (StringRef line : llvm::split(text, '\n'))
    for (const bool declares = line.ltrim().starts_with("def ") || line.ltrim().starts_with("for "); !line.empty();) {
      const StringRef name = line.drop_until(isLetter).take_while(isLetter);
      line = line.drop_until(isLetter).drop_front(name.size());
      if (!names.contains(name))
        continue;
      StringRef rest = line.ltrim();
      const bool binds =
          (!rest.starts_with("==") && rest.consume_front("=")) || rest.consume_front("\":") || rest.consume_front("':");
      const StringRef value = rest.take_until([](char c) { return StringRef(",)}#;").contains(c); }).trim().trim("\"'");
      if (binds ? value != name : declares || rest.take_front(2).ends_with("="))
        bindings[name.str()].insert(binds && !declares ? value.str() : "");
    }
  return bindings;
}

struct Extract {
  std::string cuda;
  std::set<std::string> flags;
  /// Where each string that is left out starts, and why it is.
  std::vector<std::pair<size_t, StringRef>> unread;
};

std::string blanked(StringRef text) {
  std::string blank = text.str();
  for (char &c : llvm::drop_begin(blank, text.starts_with(kByteOrderMark) ? 3 : 0))
    c = c == '\n' || c == '\r' ? c : ' ';
  return blank;
}

Extract extract(StringRef text) {
  Extract result{blanked(text)};
  const std::vector<PythonLiteral> literals = literalsOf(text);
  std::vector<std::pair<llvm::ArrayRef<PythonLiteral>, std::vector<StringRef>>> strings;
  std::set<StringRef> names;
  std::string code = withoutDocumentation(text);
  const auto offsetOf = [&](const PythonLiteral &literal) { return literal.contents.begin() - text.begin(); };
  const auto erase = [&](const PythonLiteral &literal, std::string &from) {
    from.replace(offsetOf(literal), literal.contents.size(), blanked(literal.contents));
  };
  for (const llvm::ArrayRef<PythonLiteral> string : stringsOf(literals))
    if (isCuda(string)) {
      std::vector<StringRef> &placeholders = strings.emplace_back(string, std::vector<StringRef>()).second;
      for (const PythonLiteral &literal : string) {
        llvm::append_range(placeholders, decode(literal, result.cuda.data() + offsetOf(literal)));
        erase(literal, code);
      }
      names.insert(placeholders.begin(), placeholders.end());
    }
  const auto bindings = bindingsOf(code, names);
  static const llvm::Regex constant("^([0-9.]+|float|double|int|half)$");
  for (const auto &[string, placeholders] : strings) {
    bool isAmbiguous = false;
    for (const StringRef name : placeholders)
      if (const auto found = bindings.find(name);
          found != bindings.end() &&
          llvm::any_of(found->second, [](StringRef value) { return constant.match(value); })) {
        isAmbiguous |= found->second.size() > 1;
        if (found->second.size() == 1)
          result.flags.insert(("-D" + name + "=" + *found->second.begin()).str());
      }
    if (!isAmbiguous && !endsLineByEscape(string))
      continue;
    for (const PythonLiteral &literal : string)
      erase(literal, result.cuda);
    if (llvm::any_of(string, [](const PythonLiteral &literal) { return literal.contents.contains("__global__"); }))
      result.unread.emplace_back(
          offsetOf(string.front()),
          isAmbiguous ? "the file gives a placeholder of this string several values"
                      : "a `\\n` ends a directive or a comment of this string; write it on lines of its own");
  }
  return result;
}

} // namespace

std::string withoutDocumentation(StringRef text) {
  std::string code = text.str();
  const auto erase = [&](StringRef part) { code.replace(part.begin() - text.begin(), part.size(), blanked(part)); };
  const auto eraseComments = [&](StringRef between) {
    for (const StringRef line : llvm::split(between, '\n'))
      erase(line.substr(std::min(line.find('#'), line.size())));
  };
  const std::vector<PythonLiteral> literals = literalsOf(text);
  for (const llvm::ArrayRef<PythonLiteral> string : stringsOf(literals))
    for (const PythonLiteral &literal : string) {
      eraseComments(literal.lead);
      if (isDocstring(string))
        erase(literal.contents);
    }
  eraseComments(literals.empty() ? text : text.substr(literals.back().contents.end() - text.begin()));
  return code;
}

std::string cudaInPython(StringRef text) { return extract(withLineFeeds(text.str())).cuda; }

std::vector<std::string> flagsOfPython(StringRef text) {
  std::vector<std::string> flags;
  if (text.contains("load_inline"))
    flags = {"-include", "pytorch.h"};
  llvm::append_range(flags, extract(withLineFeeds(text.str())).flags);
  return flags;
}

std::vector<Remark> unreadStringsOf(const std::string &path, StringRef text) {
  std::vector<Remark> remarks;
  for (const auto &[offset, reason] : text.contains("__global__") ? extract(text).unread : Extract().unread)
    remarks.push_back({{path, static_cast<unsigned>(text.take_front(offset).count('\n')) + 1, 1, 1}, reason.str()});
  return remarks;
}

} // namespace warplint
