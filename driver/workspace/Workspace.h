// What the command line asks for, and the configs, databases and repositories that bear on each file.
#pragma once

#include "checks/launch/Recording.h"
#include "driver/buildfiles/BuildFiles.h"
#include "driver/job/Job.h"
#include "driver/options/Options.h"
#include "driver/project/CompileDatabase.h"
#include "driver/project/Config.h"
#include "driver/project/Repository.h"

namespace warplint {

/// A file that could not be linted.
struct Failure {
  std::string file, reason;
};

class Workspace {
public:
  explicit Workspace(const Options &options) : options(options) {}

  /// Finds the files under the given paths. A bad config or database fails; a bad file only joins `failures`.
  llvm::Error collectFiles();

  llvm::Expected<Job> jobFor(const std::string &file);
  llvm::Expected<const Config &> configFor(const std::string &file);
  /// Fails if the file cannot be read, or holds no launch at all but damaged ones.
  llvm::Expected<const Recording &> recordingAt(const std::string &path);
  Repository &repositoryOf(const std::string &file);
  /// Whether the file is compiled by itself, rather than through a file that includes it.
  llvm::Expected<bool> isUnit(const std::string &file);
  /// Whether the file has a `main`, or a build compiles it in a repository that has one or a Python module. Any other
  /// may be a part of a program that is elsewhere.
  bool isOfWholeProgram(const std::string &file);

  llvm::Expected<const CompileDatabase &> databaseFor(const std::string &file);
  /// Through the overlays.
  std::string textOf(const std::string &file) const;

  const Options &options;
  std::set<std::string> requested;
  std::vector<Failure> failures;
  /// What was left out without being at fault.
  std::vector<Remark> unread;
  /// Named headers that hold nothing for a GPU, and that no device code includes.
  std::set<std::string> plainHeaders;
  /// The launch files that jobs were given, by path.
  std::map<std::string, Recording> recordings;
  /// Every share's files.
  std::set<std::string> allShares;

private:
  llvm::Error requestFolder(const std::string &folder);
  llvm::Error request(const std::string &file, bool isNamed);
  BuildFiles &buildFilesOf(const std::string &file);
  Dialect dialectOf(const std::string &file);
  /// Whether plain C++, or a header, may hold something to check.
  llvm::Expected<bool> isOfInterest(const std::string &file, bool isNamed);

  std::map<std::string, Config> configs;
  std::map<std::string, CompileDatabase> databases;
  std::map<std::string, Repository> repositories;
  std::map<std::string, BuildFiles> builds;
};

} // namespace warplint
