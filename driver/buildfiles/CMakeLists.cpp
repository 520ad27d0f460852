#include "driver/buildfiles/CMakeLists.h"

#include "driver/buildfiles/Conditionals.h"
#include "driver/project/CompilerFlags.h"
#include "driver/project/Paths.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>

namespace warplint {
using llvm::StringRef;
namespace paths = llvm::sys::path;
namespace {

struct Command {
  std::string name;
  /// A quoted one keeps its quotes.
  std::vector<StringRef> arguments;
};

StringRef withoutSpaceOrComments(StringRef text) {
  while ((text = text.ltrim()).starts_with("#"))
    text = text.split(text.starts_with("#[[") ? "]]" : "\n").second;
  return text;
}

StringRef takeWord(StringRef &text) {
  size_t end = std::max<size_t>(text.find_first_of(" \t\r\n()"), 1);
  if (text.starts_with("(") || text.starts_with(")"))
    end = 1;
  if (text.starts_with("\"")) {
    for (end = 1; end < text.size() && text[end] != '"'; ++end)
      end += text[end] == '\\' ? 1 : 0;
    ++end;
  }
  const StringRef word = text.take_front(end);
  text = text.substr(end);
  return word;
}

std::vector<Command> commandsOf(StringRef text) {
  std::vector<Command> commands;
  for (int depth = 0; !(text = withoutSpaceOrComments(text)).empty();) {
    const StringRef word = takeWord(text);
    const int before = std::exchange(depth, std::max(depth + (word == "(" ? 1 : word == ")" ? -1 : 0), 0));
    if (before == 0 && depth == 0)
      commands.push_back({word.lower()});
    else if (before > 0 && depth > 0 && !commands.empty())
      commands.back().arguments.push_back(word);
  }
  return commands;
}

bool isFalse(StringRef value) {
  return value.ends_with("NOTFOUND") || llvm::is_contained({"", "0", "OFF", "NO", "FALSE", "N"}, value.upper());
}

class Reader {
public:
  Reader(StringRef top, StringRef source) : source(source) {
    variables["CMAKE_SOURCE_DIR"] = top;
    variables["CMAKE_CUDA_FLAGS"] = variables["CUDA_NVCC_FLAGS"] = "";
  }

  void read(StringRef list) {
    folder = paths::parent_path(list);
    variables["CMAKE_CURRENT_SOURCE_DIR"] = folder;
    blocks = {};
    include(list);
  }

  CMakeFlags flags() {
    Words all = common;
    for (const StringRef name : {"CMAKE_CUDA_FLAGS", "CUDA_NVCC_FLAGS"})
      for (const StringRef part : llvm::split(variables[name], ';'))
        llvm::append_range(all, splitCommandLine(part));
    const auto *owner =
        llvm::max_element(targets, [](const auto &a, const auto &b) { return a.second.fit < b.second.fit; });
    if (owner != targets.end() && owner->second.fit != Fit::None)
      llvm::append_range(all, flagsOf(owner->second));
    return {all, owner != targets.end() && owner->second.fit == Fit::Named};
  }

private:
  /// How sure it is that a target has the source.
  enum class Fit : uint8_t { None, OpenList, Named };
  struct Usage {
    Words flags, libraries;
  };
  struct Target {
    Fit fit = Fit::None;
    /// For its own sources, and for those of the targets that link it.
    Usage own, passed;
  };

  void include(StringRef file) {
    constexpr unsigned kMostFiles = 64;
    if (++files > kMostFiles)
      return;
    const llvm::SaveAndRestore place(variables["CMAKE_CURRENT_LIST_DIR"], paths::parent_path(file).str());
    for (const std::string text = withLineFeeds(textOrNothing(file)); const Command &command : commandsOf(text))
      if (!readControl(command) && blocks.isRead())
        run(command.name, expand(command.arguments));
  }

  Words flagsOf(const Target &target) const {
    Words all = target.own.flags;
    llvm::SetVector<StringRef> linked(target.own.libraries.begin(), target.own.libraries.end());
    for (size_t next = 0; next < linked.size(); ++next)
      if (const auto *library = targets.find(linked[next].str()); library != targets.end()) {
        llvm::append_range(all, library->second.passed.flags);
        linked.insert_range(library->second.passed.libraries);
      }
    return all;
  }

  std::string expand(StringRef text) {
    std::string result;
    for (; text.contains("${"); text = text.split("${").second.split('}').second) {
      const auto found = variables.find(text.split("${").second.split('}').first);
      result += text.split("${").first.str() + (found != variables.end() ? found->second : std::string{kOpenPart});
      if (result.size() > kLongestValue)
        return {kOpenPart};
    }
    return result + text.str();
  }

  Words expand(llvm::ArrayRef<StringRef> arguments) {
    Words words;
    for (StringRef argument : arguments) {
      const bool isQuoted = argument.consume_front("\"") && argument.consume_back("\"");
      // Of the generator expressions, only those that hold whenever CUDA is compiled are read.
      if (argument.consume_front("$<BUILD_INTERFACE:") || argument.consume_front("$<$<COMPILE_LANGUAGE:CUDA>:"))
        argument.consume_back(">");
      const std::string text =
          argument.contains("$<") || argument.contains("$ENV") ? std::string{kOpenPart} : expand(argument);
      if (isQuoted)
        words.push_back(text);
      else
        for (const StringRef item : llvm::split(text, ';'))
          words.push_back(item.str());
    }
    return words;
  }

  std::optional<bool> truthOf(llvm::ArrayRef<std::string> test) {
    for (const bool isOr : {true, false})
      if (const auto *at = llvm::find(test, isOr ? "OR" : "AND"); at != test.end()) {
        const std::optional<bool> left = truthOf({test.begin(), at}), right = truthOf({at + 1, test.end()});
        return left == isOr || right == isOr ? std::optional(isOr) : left && right ? left : std::nullopt;
      }
    if (!test.empty() && test.front() == "NOT") {
      const std::optional<bool> operand = truthOf(test.drop_front());
      return operand ? std::optional(!*operand) : std::nullopt;
    }
    if (test.size() == 2 && test[0] == "DEFINED")
      return variables.contains(test[1]);
    if (test.size() == 1 &&
        llvm::is_contained({"CUDA_FOUND", "CUDAToolkit_FOUND", "CMAKE_CUDA_COMPILER", "UNIX"}, test[0]))
      return true;
    if (test.size() == 1 && llvm::is_contained({"WIN32", "MSVC", "APPLE"}, test[0]))
      return false;
    const auto variable = variables.find(test.empty() ? "" : test[0]);
    if (variable == variables.end() || StringRef(variable->second).contains(kOpenPart))
      return std::nullopt;
    if (test.size() == 3 && test[1] == "STREQUAL")
      return variable->second == test[2];
    return test.size() == 1 ? std::optional(!isFalse(variable->second)) : std::nullopt;
  }

  std::optional<bool> truthOf(const Command &command) {
    constexpr size_t kLongestTest = 64;
    const Words test = expand(command.arguments);
    return test.size() > kLongestTest || llvm::is_contained(test, "(") ? std::nullopt : truthOf(test);
  }

  bool readControl(const Command &command) {
    StringRef name = command.name;
    const bool ends = name.consume_front("end");
    if (name == "else" || name == "elseif")
      blocks.otherwise(name == "else" ? true : truthOf(command));
    else if (!llvm::is_contained({"if", "foreach", "while", "function", "macro"}, name))
      return false;
    else if (ends)
      blocks.close();
    else
      blocks.open(name == "if" ? truthOf(command) : std::nullopt);
    return true;
  }

  /// `kind` is the command's name from `include_` or `compile_` on.
  void addFlags(StringRef kind, llvm::ArrayRef<std::string> items, Words &flags) {
    for (const StringRef item : items)
      if (llvm::is_contained({"", "PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"}, item))
        continue;
      else if (kind == "include_directories")
        flags.push_back("-I" + canonicalPath(item, folder));
      else
        flags.push_back((kind == "compile_definitions" && !item.starts_with("-D") ? "-D" : "") + item.str());
  }

  /// `kind` is the command's name from `target_` on.
  void addUsage(StringRef kind, llvm::ArrayRef<std::string> items, Target &target) {
    StringRef scope = "PUBLIC";
    for (const std::string &item : items) {
      scope = llvm::is_contained({"PUBLIC", "PRIVATE", "INTERFACE"}, item) ? item : scope;
      for (Usage *usage : {scope == "INTERFACE" ? nullptr : &target.own, scope == "PRIVATE" ? nullptr : &target.passed})
        if (usage && kind == "link_libraries")
          usage->libraries.push_back(item);
        else if (usage)
          addFlags(kind, item, usage->flags);
    }
  }

  /// The header that the build would write from a template is not there, so its macros become flags.
  void configure(StringRef file) {
    // Of its conditions, only an include guard is known to hold.
    int depth = 0;
    bool isFirst = true;
    for (const std::string text = withLineFeeds(textOrNothing(file)); const StringRef line : llvm::split(text, '\n')) {
      const auto [directive, definition] = llvm::getToken(line.split("//").first.split("/*").first, " \t#");
      const auto [name, value] = llvm::getToken(definition);
      const auto variable = variables.find(name);
      const bool isSet = variable != variables.end() && !isFalse(variable->second);
      if (!line.ltrim().starts_with("#"))
        continue;
      const bool isGuard = std::exchange(isFirst, false) && directive == "ifndef";
      depth += directive.starts_with("if") && !isGuard ? 1 : directive == "endif" ? -1 : 0;
      if (depth > 0 || (isSet && StringRef(variable->second).contains(kOpenPart)))
        continue;
      if (directive == "cmakedefine01" && variable != variables.end())
        common.push_back("-D" + name.str() + (isSet ? "=1" : "=0"));
      else if (directive == "cmakedefine" ? isSet
                                          : directive == "define" && value.find_first_of("@$") != StringRef::npos)
        common.push_back("-D" + name.str() + "=" + expandTemplate(value.trim()));
    }
  }

  bool isUnwrittenHeader(StringRef file) const {
    return llvm::is_contained({".h", ".hh", ".hpp", ".cuh"}, paths::extension(file)) &&
           !llvm::sys::fs::exists(canonicalPath(file, folder));
  }

  std::string expandTemplate(StringRef text) {
    std::string references;
    for (bool isName = false; const StringRef piece : llvm::split(text, '@'))
      references += std::exchange(isName, !isName) ? "${" + piece.str() + "}" : piece.str();
    return expand(references);
  }

  void addSources(Target &target, llvm::ArrayRef<std::string> sources) {
    for (const StringRef item : sources)
      target.fit = std::max(target.fit, canonicalPath(item, folder) == source ? Fit::Named
                                        : item.contains(kOpenPart)            ? Fit::OpenList
                                                                              : Fit::None);
  }

  void setVariable(StringRef name, const Words &words) {
    const llvm::ArrayRef<std::string> rest = llvm::ArrayRef(words).drop_front();
    if (name == "set" && !(llvm::is_contained(rest, "CACHE") && variables.contains(words[0])))
      variables[words[0]] = llvm::join(rest.take_until([](StringRef word) { return word == "CACHE"; }), ";");
    else if (name == "option")
      variables.try_emplace(words[0], rest.size() > 1 ? rest[1] : "OFF");
    else if (name == "project")
      variables["PROJECT_NAME"] = words[0], variables["PROJECT_SOURCE_DIR"] = folder;
    else if ((name == "list" || name == "string") && words[0] == "APPEND" && !rest.empty())
      variables[rest[0]] += (name == "list" ? ";" : "") + llvm::join(rest.drop_front(), name == "list" ? ";" : "");
  }

  void run(StringRef name, const Words &words) {
    if (words.empty())
      return;
    const llvm::ArrayRef<std::string> rest = llvm::ArrayRef(words).drop_front();
    name.consume_front("cuda_");
    if (llvm::is_contained({"add_executable", "add_library", "target_sources"}, name))
      addSources(targets[words[0]], rest);
    else if (llvm::is_contained({"target_include_directories", "target_compile_definitions", "target_compile_options",
                                 "target_link_libraries"},
                                name))
      addUsage(name.split('_').second, rest, targets[words[0]]);
    else if (name == "configure_file" && !rest.empty() && isUnwrittenHeader(rest[0]))
      configure(canonicalPath(words[0], folder));
    else if (name == "include" && llvm::sys::fs::is_regular_file(canonicalPath(words[0], folder)))
      include(canonicalPath(words[0], folder));
    else if (llvm::is_contained({"add_definitions", "add_compile_definitions", "add_compile_options"}, name))
      addFlags(name.split('_').second, words, common);
    else if (name == "include_directories")
      addFlags(name, words, common);
    else
      setVariable(name, words);
  }

  StringRef source, folder;
  llvm::StringMap<std::string> variables;
  llvm::MapVector<std::string, Target, std::map<std::string, unsigned>> targets;
  Words common;
  Conditionals blocks;
  unsigned files = 0;
};

} // namespace

CMakeFlags flagsInCMakeLists(llvm::ArrayRef<std::string> lists, StringRef source) {
  Reader reader(paths::parent_path(lists.front()), source);
  for (const std::string &list : lists)
    reader.read(list);
  return reader.flags();
}

} // namespace warplint
