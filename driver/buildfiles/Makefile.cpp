#include "driver/buildfiles/Makefile.h"

#include "driver/buildfiles/Conditionals.h"
#include "driver/buildfiles/MakeFunctions.h"
#include "driver/project/CompilerFlags.h"
#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>

namespace warplint {
using llvm::StringRef;
namespace paths = llvm::sys::path;
namespace {

constexpr unsigned kMostExpansions = 100'000, kDeepestExpansion = 32, kMostFiles = 32;

/// With continued lines joined.
std::vector<std::string> linesOf(StringRef text) {
  std::vector<std::string> lines;
  bool continues = false;
  for (StringRef line : llvm::split(text, '\n')) {
    line = line.rtrim('\r');
    std::string &joined = continues ? lines.back() : lines.emplace_back();
    continues = line.consume_back("\\");
    joined += line.str() + (continues ? " " : "");
  }
  return lines;
}

/// The first of `marks` that stands outside every bracket.
size_t findOutside(StringRef text, StringRef marks) {
  int depth = 0;
  for (const auto [at, c] : llvm::enumerate(text)) {
    if (depth == 0 && marks.contains(c))
      return at;
    depth += StringRef("({").contains(c) ? 1 : StringRef(")}").contains(c) ? -1 : 0;
  }
  return StringRef::npos;
}

class Reader {
public:
  explicit Reader(StringRef folder) : folder(folder) {}

  void read(StringRef file) {
    if (++files <= kMostFiles)
      for (const std::string &line : linesOf(withLineFeeds(textOrNothing(file))))
        readLine(line);
  }

  Words commandFor(StringRef source) {
    for (const auto &[targets, assignment] : ownAssignments)
      if (isMadeFrom(expand(targets), source))
        assign(assignment);
    Words best;
    int bestFit = 0;
    for (const Rule &rule : rules)
      for (const std::string &line : rule.recipe) {
        const std::string command = expand(line), inputs = expand(rule.prerequisites) + " " + command;
        const bool isGpus = holdsAny(command, {"nvcc", "hipcc", "icpx", "-x cu", "-fsycl", "-fopenmp-targets"});
        const bool isPattern = holdsWord(inputs, ("%" + paths::extension(source)).str()),
                   isNamed = holdsWord(inputs, paths::filename(source)), compiles = holdsWord(command, "-c");
        // A rule that links names the sources too, in some Makefiles, but one that compiles has their flags.
        const int fit = !isGpus ? 0 : 1 + (compiles ? 1 : 0) + (isNamed ? 4 : isPattern ? 2 : 0);
        if (fit > bestFit)
          std::tie(best, bestFit) = std::pair(splitCommandLine(command), fit);
      }
    return best;
  }

  Words runOf(StringRef source) {
    for (const Rule &rule : rules)
      // A test's sizes are mostly a toy's.
      if (llvm::is_contained({"run", "bench", "benchmark"}, targetOf(rule)))
        for (const std::string &line : rule.recipe) {
          const Words words = splitCommandLine(expand(StringRef(line).ltrim("@-")));
          // A launcher may come first, and a redirection or another command after.
          const auto program = llvm::find_if(words, [&](StringRef word) { return isMadeOf(word, source); });
          if (program != words.end())
            return {program, std::find_if(program, words.end(), [](StringRef word) {
                      return word.find_first_of(std::string("<>|;&`$") + kOpenPart) != StringRef::npos;
                    })};
        }
    return {};
  }

private:
  struct Rule {
    /// With the targets and the colon ahead of them.
    std::string prerequisites;
    std::vector<std::string> recipe;
  };

  std::string targetOf(const Rule &rule) {
    const StringRef line = rule.prerequisites;
    return StringRef(expand(line.take_front(findOutside(line, ":")))).trim().str();
  }

  /// Whether one of the targets is the source's object, or a program of its name.
  bool isMadeFrom(StringRef targets, StringRef source) const {
    return llvm::any_of(splitCommandLine(targets), [&, stem = paths::stem(source).str()](StringRef target) {
      // A target's folder may have a source of the same name.
      if (const std::string beside =
              canonicalPath(joinPath(paths::parent_path(target), paths::filename(source)), folder);
          paths::has_parent_path(target) && beside != source && llvm::sys::fs::exists(beside))
        return false;
      return llvm::any_of(Words{stem + ".o", paths::filename(source).str() + ".o", stem},
                          [&](StringRef made) { return fitsPattern(made, paths::filename(target)); });
    });
  }

  bool isMadeOf(StringRef program, StringRef source) {
    return program.contains('/') && llvm::any_of(rules, [&](const Rule &rule) {
             if (paths::remove_leading_dotslash(targetOf(rule)) != paths::remove_leading_dotslash(program))
               return false;
             const std::string inputs =
                 expand(StringRef(rule.prerequisites).substr(findOutside(rule.prerequisites, ":")));
             return holdsWord(inputs, paths::stem(source)) || StringRef(inputs).contains(kOpenPart);
           });
  }

  std::string expand(StringRef text, unsigned depth = 0) {
    std::string result;
    while (text.contains('$') && result.size() < kLongestValue) {
      const auto [before, rest] = text.split('$');
      const bool isBracketed = rest.starts_with("(") || rest.starts_with("{");
      const StringRef name =
          isBracketed ? rest.drop_front().take_front(findOutside(rest.drop_front(), ")}")) : rest.take_front();
      result += before.str() + valueOf(name, depth);
      text = rest.substr(name.size() + (isBracketed ? 2 : 0));
    }
    return result.size() + text.size() < kLongestValue ? result + text.str() : std::string{kOpenPart};
  }

  std::string valueOf(StringRef reference, unsigned depth) {
    if (depth > kDeepestExpansion || ++expansions > kMostExpansions)
      return {kOpenPart};
    if (const size_t space = findOutside(reference, " :"); reference.substr(space).starts_with(" "))
      return call(reference.take_front(space), reference.substr(space).ltrim(), depth + 1);
    // `$(sources:.cu=.o)`.
    if (const auto [name, change] = reference.split(':'); change.contains('=') && !name.contains('$')) {
      const std::string stem = change.contains('%') ? "" : "%";
      return callMakeFunction("patsubst",
                              {stem + expand(change.split('=').first, depth + 1),
                               stem + expand(change.split('=').second, depth + 1), valueOf(name, depth + 1)});
    }
    if (reference.contains('$'))
      return valueOf(expand(reference, depth + 1), depth + 1);
    if (reference.contains(':') || reference.contains(kOpenPart))
      return {kOpenPart};
    return reference == "CURDIR" || reference == "PWD" ? folder.str() : expand(variables.lookup(reference), depth + 1);
  }

  std::string call(StringRef function, StringRef rest, unsigned depth) {
    Words arguments;
    for (size_t comma = 0; comma != StringRef::npos; rest = rest.substr(comma).substr(1)) {
      comma = findOutside(rest, ",");
      arguments.push_back(expand(rest.take_front(comma), depth));
    }
    return callMakeFunction(function, arguments);
  }

  std::optional<bool> truthOf(StringRef keyword, StringRef operands) {
    const bool isNegated = keyword.starts_with("ifn");
    if (keyword.ends_with("def"))
      return variables.lookup(expand(operands)).empty() == isNegated;
    if (!operands.consume_front("(") || !operands.consume_back(")"))
      return std::nullopt;
    const size_t comma = findOutside(operands, ",");
    const std::string left = expand(operands.take_front(comma).trim()),
                      right = expand(operands.substr(comma).substr(1).trim());
    if ((left + right).find(kOpenPart) != std::string::npos)
      return std::nullopt;
    return (StringRef(left).trim() == StringRef(right).trim()) != isNegated;
  }

  bool readConditional(StringRef line) {
    const auto isTest = [](StringRef word) { return llvm::is_contained({"ifeq", "ifneq", "ifdef", "ifndef"}, word); };
    const StringRef keyword = line.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; }),
                    rest = line.substr(keyword.size()).trim();
    if (isTest(keyword)) {
      blocks.open(truthOf(keyword, rest));
    } else if (keyword == "else") {
      const StringRef next = rest.take_while(llvm::isAlpha);
      blocks.otherwise(isTest(next) ? truthOf(next, rest.substr(next.size()).trim()) : true);
    } else if (keyword == "define" && line.size() > rest.size() + keyword.size()) {
      blocks.open(std::nullopt);
    } else if (keyword == "endif" || keyword == "endef") {
      blocks.close();
    } else {
      return false;
    }
    return true;
  }

  void assign(StringRef line) {
    const size_t equals = findOutside(line, "=");
    const StringRef left = line.take_front(equals), value = line.substr(equals + 1).trim();
    const StringRef name = left.rtrim(":+?!").trim(), kind = left.substr(left.rtrim(":+?!").size());
    if (kind == "+")
      variables[name] += " " + value.str();
    else if (kind != "?" || !variables.contains(name))
      variables[name] = kind == "!" ? std::string{kOpenPart} : kind.starts_with(":") ? expand(value) : value.str();
  }

  void readLine(StringRef whole) {
    const bool isRecipe = whole.starts_with("\t") && isInRule;
    StringRef line = whole.split('#').first.trim();
    if (line.empty() || (!isRecipe && readConditional(line)) || !blocks.isRead())
      return;
    if (isRecipe) {
      rules.back().recipe.push_back(line.str());
      return;
    }
    line.consume_front("export ");
    line.consume_front("override ");
    const size_t equals = findOutside(line, "="), colon = findOutside(line, ":");
    isInRule = colon < equals && !line.substr(colon).ltrim(':').starts_with("=");
    if (isInRule && equals != StringRef::npos)
      ownAssignments.emplace_back(line.take_front(colon), line.substr(colon + 1).trim());
    if (isInRule)
      rules.push_back({line.take_front(equals).str()});
    else if (equals != StringRef::npos)
      assign(line);
    else if (line.consume_front("include ") || line.consume_front("-include "))
      for (const std::string &name : splitCommandLine(expand(line)))
        if (const std::string file = canonicalPath(name, folder); llvm::sys::fs::is_regular_file(file))
          read(file);
  }

  StringRef folder;
  llvm::StringMap<std::string> variables;
  std::vector<Rule> rules;
  /// Each is a list of targets, and an assignment that holds only for them.
  std::vector<std::pair<std::string, std::string>> ownAssignments;
  Conditionals blocks;
  bool isInRule = false;
  unsigned expansions = 0, files = 0;
};

} // namespace

Words commandInMakefile(StringRef makefile, StringRef source) {
  Reader reader(paths::parent_path(makefile));
  reader.read(makefile);
  return reader.commandFor(source);
}

Words runInMakefile(StringRef makefile, StringRef source) {
  Reader reader(paths::parent_path(makefile));
  reader.read(makefile);
  return reader.runOf(source);
}

} // namespace warplint
