// The flags of a file that no compile database has, from the files that people keep anyway.
#pragma once

#include "driver/buildfiles/PythonBuild.h"
#include "driver/project/CompilerFlags.h"
#include "driver/project/Repository.h"

namespace warplint {

class BuildFiles {
public:
  BuildFiles(std::string root, const Repository &repository) : root(std::move(root)), repository(repository) {}

  /// Those of the build's script, then those that are kept for clangd. Fails on a `.clangd` that is not YAML.
  llvm::Expected<CompilerFlags> flagsFor(const std::string &source);
  /// What the nearest Makefile runs the source's program with, from its name on; empty if it does not.
  Words commandLineFor(const std::string &source) const;
  bool compiles(const std::string &source) {
    return commandOfScripts(source).value_or(Command{.isSure = false}).isSure;
  }

private:
  /// With the folder that its paths start from.
  struct Command {
    Words words;
    std::string folder;
    /// False where the script may well not compile the source.
    bool isSure = true;
  };

  /// Of a name, from the root down to the source's folder.
  std::vector<std::string> filesAbove(llvm::StringRef source, llvm::StringRef name) const;
  /// The nearest first.
  std::vector<std::string> makefilesAbove(const std::string &source) const;
  std::optional<Command> commandOfExtension(const std::string &source);
  std::optional<Command> commandOfScripts(const std::string &source);

  const std::string root;
  const Repository &repository;
  /// By their script.
  std::optional<std::map<std::string, std::vector<Extension>>> extensions;
  /// Those of the scripts that name that standard, mostly in code that cannot be followed to a call.
  std::vector<std::string> foldersInCxx20;
};

} // namespace warplint
