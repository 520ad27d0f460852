#include "driver/project/Config.h"

#include "checks/finding/Names.h"
#include "driver/project/Paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <yaml-cpp/yaml.h>

namespace warplint {
using llvm::StringRef;
namespace {

constexpr size_t kLargestConfig = 1 << 20;

// yaml-cpp reports by exception, so the readers here do too, and `parse` catches both.
[[noreturn]] void reject(const YAML::Node &node, const llvm::Twine &problem) {
  throw YAML::Exception(node.Mark(), problem.str());
}

void require(const YAML::Node &node, llvm::Error error) {
  if (error)
    reject(node, llvm::toString(std::move(error)));
}

template <typename T> T require(const YAML::Node &node, llvm::Expected<T> result) {
  require(node, result.takeError());
  return *result;
}

template <typename T> T scalar(const YAML::Node &node, StringRef expected) {
  T value{};
  if (!node.IsScalar() || !YAML::convert<T>::decode(node, value))
    reject(node, "expected " + expected);
  return value;
}

/// A list, or one string whose parts `separators` divide.
std::vector<std::string> strings(const YAML::Node &node, StringRef separators) {
  std::vector<std::string> items;
  if (node.IsSequence()) {
    for (const YAML::Node &item : node)
      items.push_back(scalar<std::string>(item, "a string"));
  } else if (!node.IsNull()) {
    const auto text = scalar<std::string>(node, "a list of strings");
    llvm::SmallVector<StringRef> parts;
    llvm::SplitString(text, parts, separators);
    items.assign(parts.begin(), parts.end());
  }
  return items;
}

/// An empty `known` allows any key.
void forEachEntry(const YAML::Node &map, llvm::ArrayRef<StringRef> known,
                  llvm::function_ref<void(const std::string &, const YAML::Node &)> read) {
  if (!map.IsMap() && !map.IsNull())
    reject(map, "expected `key: value` entries");
  std::set<std::string> seen;
  for (const auto &entry : map) {
    const auto key = scalar<std::string>(entry.first, "a name");
    if (!known.empty() && !llvm::is_contained(known, key))
      require(entry.first, unknownName("key", key, known));
    if (!seen.insert(key).second)
      reject(entry.first, "'" + key + "' is given twice");
    read(key, entry.second);
  }
}

int64_t count(const YAML::Node &node) {
  const auto number = scalar<int32_t>(node, "a whole number from 1 to 2147483647");
  if (number < 1)
    reject(node, "expected a whole number from 1 to 2147483647");
  return number;
}

BufferHint readBuffer(const YAML::Node &node) {
  BufferHint hint;
  forEachEntry(node, {"elements", "contents", "range"}, [&](const std::string &key, const YAML::Node &value) {
    constexpr std::array<StringRef, 5> kContents{"random", "zeros", "sequence", "offsets", "links"};
    if (key != "contents")
      (key == "range" ? hint.range : hint.elements) = count(value);
    else if (hint.contents = scalar<std::string>(value, "a word"); !llvm::is_contained(kContents, hint.contents))
      require(value, unknownName("contents", hint.contents, kContents));
  });
  return hint;
}

KernelHints readHints(const YAML::Node &node) {
  KernelHints hints;
  forEachEntry(
      node, {"block", "grid", "shared", "arguments", "buffers"}, [&](const std::string &key, const YAML::Node &value) {
        if (key == "block")
          hints.block = require(value, parseBlock(llvm::join(strings(value, ","), "x")));
        else if (key == "grid")
          hints.grid = require(value, parseGrid(llvm::join(strings(value, ","), "x")));
        else if (key == "shared")
          hints.sharedBytes = count(value);
        else if (key == "buffers")
          forEachEntry(value, {}, [&](const std::string &name, const YAML::Node &buffer) {
            hints.buffers[name] = readBuffer(buffer);
          });
        else
          forEachEntry(value, {}, [&](const std::string &name, const YAML::Node &number) {
            bool flag = false;
            hints.arguments[name] =
                YAML::convert<bool>::decode(number, flag) ? flag : scalar<double>(number, "a number, true or false");
          });
      });
  return hints;
}

void readSeverities(const YAML::Node &node, Config &config) {
  forEachEntry(node, checkNames(), [&](const std::string &check, const YAML::Node &value) {
    const auto level = scalar<std::string>(value, "warning or note");
    if (level != "warning" && level != "note")
      require(value, unknownName("severity", level, {"warning", "note"}));
    config.severities[*checkNamed(check)] = level == "warning" ? Severity::Warning : Severity::Note;
  });
}

void readEntry(const std::string &key, const YAML::Node &value, Config &config) {
  if (key == "checks") {
    require(value, config.checks.apply(strings(value, ", \n")));
  } else if (key == "severities") {
    readSeverities(value, config);
  } else if (key == "thresholds") {
    forEachEntry(value, {"speedup", "ratio"}, [&](const std::string &name, const YAML::Node &number) {
      const auto threshold = scalar<double>(number, "a number above 1");
      if (!(threshold > 1))
        reject(number, "expected a number above 1");
      (name == "speedup" ? config.thresholds.speedup : config.thresholds.ratio) = threshold;
    });
  } else if (key == "target") {
    config.target = require(value, Architecture::parse(scalar<std::string>(value, "a target such as sm_90")));
  } else if (key == "gpu") {
    config.gpu = require(
        value, loadGpu(scalar<std::string>(value, "a GPU's name or the path of its description"), config.directory));
  } else if (key == "exclude") {
    for (const std::string &pattern : strings(value, "\n"))
      require(value, config.excluded.add(pattern, config.directory));
  } else if (key == "launches") {
    config.launches = canonicalPath(scalar<std::string>(value, "the path of a launch file"), config.directory);
  } else if (key == "flags") {
    config.flags = strings(value, " \n");
  } else {
    forEachEntry(value, {}, [&](const std::string &name, const YAML::Node &hints) {
      require(hints, llvm::GlobPattern::create(name).takeError());
      config.kernels.emplace_back(name, readHints(hints));
    });
  }
}

} // namespace

llvm::Expected<Config> Config::parse(const std::string &text, StringRef path) {
  if (text.size() > kLargestConfig)
    return llvm::createStringError(path + ": larger than the limit of 1 MiB");
  Config config{.directory = llvm::sys::path::parent_path(path).str()};
  try {
    forEachEntry(YAML::Load(withLineFeeds(text)),
                 {"checks", "severities", "thresholds", "target", "gpu", "exclude", "flags", "launches", "kernels"},
                 [&](const std::string &key, const YAML::Node &value) { readEntry(key, value, config); });
  } catch (const YAML::Exception &problem) {
    return llvm::createStringError(
        llvm::formatv("{0}:{1}:{2}: {3}", path, problem.mark.line + 1, problem.mark.column + 1, problem.msg));
  }
  if (config.gpu && config.target && Architecture::nearest(config.gpu->arch).target != config.target->target)
    return llvm::createStringError(path + ": the " + config.gpu->name + " is " + config.gpu->arch +
                                   ", and `target` says otherwise");
  return config;
}

llvm::Expected<Config> Config::load(StringRef path) {
  if (path.empty())
    return Config{};
  llvm::Expected<std::string> text = readText(path);
  if (!text)
    return text.takeError();
  return parse(*text, path);
}

std::string Config::locate(StringRef file) {
  const std::string folder = findUpward(llvm::sys::path::parent_path(file), kFileName);
  return folder.empty() ? folder : joinPath(folder, kFileName);
}

} // namespace warplint
