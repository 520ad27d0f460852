#include "driver/buildfiles/BuildFiles.h"

#include "driver/buildfiles/CMakeLists.h"
#include "driver/buildfiles/Makefile.h"
#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <yaml-cpp/yaml.h>

namespace warplint {
using llvm::StringRef;
namespace paths = llvm::sys::path;
namespace {

/// A script's target is mostly its author's old default, so only these are taken from it, and a standard past C++17.
Words definitionsAndFolders(const Words &command, StringRef folder) {
  // A file of options may be one that the build writes.
  Words plain;
  llvm::copy_if(command, std::back_inserter(plain), [](StringRef word) { return !word.starts_with("@"); });
  const Words flags = llvm::expectedToOptional(translateFlags(plain, folder)).value_or(CompilerFlags{}).arguments;
  Words kept;
  for (llvm::ArrayRef<std::string> rest = flags; !rest.empty();) {
    const StringRef flag = rest.consume_front();
    if (flag.starts_with("-D") || flag.starts_with("-U")) {
      if (!flag.contains(kOpenPart) && !flag.contains('`'))
        kept.push_back(flag.str());
    } else if (flag.starts_with("-std")) {
      kept.push_back(flag.str());
    } else if (const std::string path = canonicalPath(rest.consume_front()); llvm::sys::fs::exists(path)) {
      llvm::append_values(kept, flag.str(), path);
    }
  }
  return kept;
}

Words wordsOf(const YAML::Node &node) {
  return !node || node.IsNull() ? Words{} : node.IsSequence() ? node.as<Words>() : Words{node.as<std::string>()};
}

/// `path` is relative to the file's folder.
void applyClangd(const YAML::Node &fragment, StringRef path, Words &flags) {
  const auto wordsAt = [&](const char *block, const char *key) {
    return fragment.IsMap() && fragment[block] && fragment[block].IsMap() ? wordsOf(fragment[block][key]) : Words{};
  };
  const auto matches = [&](const std::string &pattern) { return llvm::Regex("^(" + pattern + ")$").match(path); };
  const Words wanted = wordsAt("If", "PathMatch");
  if ((!wanted.empty() && llvm::none_of(wanted, matches)) || llvm::any_of(wordsAt("If", "PathExclude"), matches))
    return;
  for (StringRef removed : wordsAt("CompileFlags", "Remove")) {
    const bool isPrefix = removed.consume_back("*");
    std::erase_if(flags, [&](StringRef flag) { return isPrefix ? flag.starts_with(removed) : flag == removed; });
  }
  llvm::append_range(flags, wordsAt("CompileFlags", "Add"));
}

} // namespace

std::vector<std::string> BuildFiles::filesAbove(StringRef source, StringRef name) const {
  std::vector<std::string> files;
  for (StringRef folder = paths::parent_path(source); !folder.empty() && isWithin(folder, root);
       folder = paths::parent_path(folder))
    if (std::string file = joinPath(folder, name); llvm::sys::fs::is_regular_file(file))
      files.insert(files.begin(), std::move(file));
  return files;
}

std::vector<std::string> BuildFiles::makefilesAbove(const std::string &source) const {
  std::vector<std::string> makefiles;
  for (const StringRef name : {"GNUmakefile", "makefile", "Makefile"})
    llvm::append_range(makefiles, filesAbove(source, name));
  sortByNearness(makefiles, source);
  return makefiles;
}

Words BuildFiles::commandLineFor(const std::string &source) const {
  const std::vector<std::string> makefiles = makefilesAbove(source);
  return makefiles.empty() ? Words{} : runInMakefile(makefiles.front(), source);
}

std::optional<BuildFiles::Command> BuildFiles::commandOfExtension(const std::string &source) {
  if (!extensions) {
    extensions.emplace();
    for (const std::string &file : repository.sources())
      if (const std::string text = kindOf(file) == FileKind::Script ? textOrNothing(file) : "";
          holdsAny(text, {"cpp_extension"})) {
        (*extensions)[file] = extensionsIn(file, text);
        if (holdsAny(text, {"-std=c++20"}))
          foldersInCxx20.push_back(paths::parent_path(file).str());
      }
  }
  std::vector<std::string> scripts;
  llvm::append_range(scripts, llvm::make_first_range(*extensions));
  sortByNearness(scripts, source);
  // `load` takes its paths from the working directory, which is the script's folder or one above it.
  for (const bool mustName : {true, false})
    for (const std::string &script : scripts)
      for (const Extension &extension : extensions->at(script))
        for (StringRef folder = paths::parent_path(script); isWithin(folder, root) && !folder.empty();
             folder = paths::parent_path(folder))
          if (llvm::any_of(extension.sources, [&](StringRef name) {
                return mustName
                           ? paths::filename(name) == paths::filename(source) && canonicalPath(name, folder) == source
                           : name.contains(kOpenPart) && paths::filename(script) == "setup.py" &&
                                 isWithin(source, paths::parent_path(script));
              }))
            return Command{extension.flags, folder.str()};
  return std::nullopt;
}

std::optional<BuildFiles::Command> BuildFiles::commandOfScripts(const std::string &source) {
  if (std::optional<Command> command = commandOfExtension(source))
    return command;
  const std::vector<std::string> lists = filesAbove(source, "CMakeLists.txt");
  // The nearest script has the last word, and of two in one folder the Makefile, which says more without being run.
  for (const std::string &makefile : makefilesAbove(source))
    if (lists.empty() || isWithin(makefile, paths::parent_path(lists.back())))
      if (Words words = commandInMakefile(makefile, source); !words.empty())
        return Command{std::move(words), paths::parent_path(makefile).str()};
  if (lists.empty())
    return std::nullopt;
  const CMakeFlags flags = flagsInCMakeLists(lists, source);
  return Command{flags.words, paths::parent_path(lists.back()).str(), flags.isListed};
}

llvm::Expected<CompilerFlags> BuildFiles::flagsFor(const std::string &source) {
  Words words;
  std::string folder = paths::parent_path(source).str();
  if (const std::optional<Command> command = commandOfScripts(source))
    words = definitionsAndFolders(command->words, command->folder);
  if (llvm::any_of(foldersInCxx20, [&](StringRef above) { return isWithin(source, above); }))
    words.insert(words.begin(), "-std=gnu++20");
  if (const std::vector<std::string> fixed = filesAbove(source, "compile_flags.txt"); !fixed.empty()) {
    folder = paths::parent_path(fixed.back());
    for (const std::string text = withLineFeeds(textOrNothing(fixed.back()));
         const StringRef line : llvm::split(text, '\n'))
      words.push_back(line.trim().str());
  }
  for (const std::string &config : filesAbove(source, ".clangd"))
    try {
      for (const YAML::Node &fragment : YAML::LoadAll(withLineFeeds(textOrNothing(config))))
        applyClangd(fragment, relativePath(source, paths::parent_path(config)), words);
    } catch (const YAML::Exception &error) {
      return llvm::createStringError(llvm::formatv("{0}:{1}: {2}", config, error.mark.line + 1, error.msg));
    }
  std::erase(words, "");
  llvm::Expected<CompilerFlags> flags = translateFlags(words, folder);
  // People make clangd read CUDA by defining the compiler's own names, which would only hide the kernels here.
  if (flags)
    std::erase_if(flags->arguments, [](StringRef flag) {
      return flag.starts_with("-D__") &&
             (flag.contains_insensitive("__cuda_arch") || flag.drop_front(2).lower() == flag.drop_front(2));
    });
  return flags;
}

} // namespace warplint
