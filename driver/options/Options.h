// The command line.
#pragma once

#include "checks/finding/UnitResult.h"
#include "checks/target/Architecture.h"
#include "driver/project/Shortcuts.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warplint {

class Workers;

enum class Format : uint8_t { Text, Json, Sarif, Github, Gitlab, Rdjson, Markdown, Html };

struct Options {
  enum class Command : uint8_t {
    Lint,
    Explain,
    Validate,
    Report,
    Merge,
    Completion,
    Trace,
    Record,
    Calibrate,
    Compare,
    Tune
  };

  EditSearch editSearch() const;

  Command command = Command::Lint;
  /// Files and folders; for `explain` and `completion`, a name.
  std::vector<std::string> paths;
  std::vector<std::string> compilerFlags;
  std::string database;
  /// Empty where the config or the compile command is to say.
  std::vector<Architecture> targets;
  std::optional<Gpu> gpu;
  /// Whether the command line names one of AMD's, also while another is being linted.
  bool hasAmdTarget = false;
  std::string block;
  /// For `trace`: a glob.
  std::string kernel;
  std::vector<std::string> checks;
  bool showsNotes = false, verbose = false;
  /// Whether the text lists every place of a finding, and every finding of a cause.
  bool listsAllPlaces = false;
  Format format = Format::Text;
  std::optional<bool> colour;
  unsigned jobs = 0;
  /// How many findings the text shows; 0 for all. Unset to go by whether it is a terminal.
  std::optional<unsigned> mostFindings;
  /// For an editor, which asks for fixes only when the user does.
  bool wantsHovers = false, wantsFixes = false;
  /// The toolkit's include folder, or empty.
  std::string toolkit;

  bool fixes = false, showsDiff = false, allowsUnsafeFixes = false;
  /// Bundles to write or to judge, and the user's program with its arguments.
  std::string plan, judge;
  std::vector<std::string> program;
  /// For `tune`: the words of the commands that build the program and check it, and the seconds that it may take.
  std::vector<std::string> build, check;
  unsigned budget = 0;
  std::string baseline, newBaseline, since;
  bool captures = false;
  /// The launch file to read, and the file that `record` or `calibrate` writes.
  std::string launches, output;
  /// From 1.
  unsigned shard = 1, shards = 1;
  Shortcuts shortcuts;
  bool isThorough = false;
  /// Files to read in place of others, by the path that they stand in for.
  std::map<std::string, std::string> overlays;
  /// Set where the jobs may be cancelled.
  Workers *workers = nullptr;
};

/// The long options, once `parseOptions` has run.
std::vector<std::string> optionNames();

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> arguments);

} // namespace warplint
