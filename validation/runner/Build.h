// Compiles a bundle's units and measuring programs, and finds a kernel in what nvcc made.
#pragma once

#include "System.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <regex>
#include <thread>

namespace warplint::runner {

/// Where run.sh keeps what does not depend on the bundle; empty if nowhere.
inline std::string keptPathOf(const std::string &name) {
  const char *prefix = std::getenv("WARPLINT_RUNNER");
  return prefix ? prefix + ("-" + name) : "";
}

/// Returns whether `path` is now a copy of the kept program.
inline bool takeKept(const std::string &copy, const std::string &path) {
  std::error_code missing;
  if (!copy.empty() &&
      std::filesystem::copy_file(copy, path + ".part", std::filesystem::copy_options::overwrite_existing, missing))
    std::filesystem::rename(path + ".part", path, missing);
  return !copy.empty() && !missing;
}

/// Atomic, since several bundles may run at once. A failure costs only a later build.
inline void keep(const std::string &path, const std::string &copy) {
  const std::string draft = copy + "." + std::to_string(getpid());
  if (std::error_code error; !copy.empty() && std::filesystem::copy_file(path, draft, error))
    std::filesystem::rename(draft, copy, error);
}

struct Entry {
  std::string symbol;
  /// The stack frame's bytes and the registers, as JSON.
  std::string resources;
};

class Build {
public:
  explicit Build(int capability)
      // Only the `a` targets have all of a GPU's instructions.
      : architecture("sm_" + std::to_string(capability) + (capability >= 90 ? "a" : "")),
        folder("build/" + architecture + "/") {
    std::filesystem::create_directories(folder);
  }

  /// Plans a unit's cubin, and gives its path. Nothing of the user's goes on the command line, which nvcc hands to a
  /// shell.
  std::string unit(const std::string &number) {
    const Words environment = split(readFile("units/" + number + "/environment.txt"), '\n');
    Words command{"env",
                  "CPATH=" + environment.at(1),
                  "nvcc",
                  "-std=" + environment.at(0),
                  "-cubin",
                  "-O3",
                  "-lineinfo",
                  "-w",
                  "--expt-relaxed-constexpr",
                  "--extended-lambda",
                  "-Xptxas",
                  "-v",
                  "units/" + number + "/unit.cu"};
    if (environment.size() > 2 && environment[2] == "fast")
      command.emplace_back("--use_fast_math");
    return plan(number + ".cubin", command);
  }

  /// Plans the program that measures a `kernel`, a `gemm` or a `convolution`, and gives its path.
  std::string program(const std::string &kind) {
    Words command{"nvcc", "-std=c++17", "-O2", "runner/Measure.cu", "-lcuda", "-lstdc++fs"};
    if (kind != "kernel")
      command.insert(command.end(), {"-DWARPLINT_GEMM", "-lcublas", "-lcublasLt"});
    if (kind == "convolution")
      command.insert(command.end(), {"-DWARPLINT_CONVOLUTION", "-lcudnn"});
    const std::string path = plan("measure-" + kind, command);
    kept[path] = keptPathOf("measure-" + kind + "-" + architecture);
    return path;
  }

  /// Builds what is planned and not yet there.
  void run() {
    const std::vector<std::pair<std::string, Words>> queue(commands.begin(), commands.end());
    std::atomic<size_t> next = 0;
    std::vector<std::thread> threads(std::max(std::thread::hardware_concurrency(), 1U));
    for (std::thread &thread : threads)
      thread = std::thread([&] {
        for (size_t index = next++; index < queue.size(); index = next++)
          build(queue[index].first, queue[index].second,
                kept.count(queue[index].first) != 0 ? kept.at(queue[index].first) : "");
      });
    for (std::thread &thread : threads)
      thread.join();
  }

  /// Throws the compiler's first error if `path` was not built.
  static void require(const std::string &path, const std::string &what) {
    if (std::filesystem::exists(path))
      return;
    static const std::regex bundlePrefix(R"(\S*sources/)");
    const std::string log = readFile(path + ".log"),
                      error = std::regex_replace(lineWith(log, "error"), bundlePrefix, "");
    throw std::runtime_error(what + " did not compile: " + (error.empty() ? log.substr(0, log.find('\n')) : error));
  }

  /// Clang and nvcc spell static functions and lambdas differently, so the entry that reads most alike is taken.
  static Entry find(const std::string &cubin, const std::string &symbol) {
    static const std::regex report(
        R"(Function properties for (\S+)\s+(\d+) bytes stack frame.*\n.*Used (\d+) registers)");
    const std::string log = readFile(cubin + ".log"), wanted = demangle(symbol);
    std::multimap<size_t, Entry, std::greater<>> candidates;
    for (std::sregex_iterator at(log.begin(), log.end(), report), end; at != end; ++at) {
      const std::string name = demangle(at->str(1)) + '\n';
      candidates.emplace(std::mismatch(wanted.begin(), wanted.end(), name.begin(), name.end()).first - wanted.begin(),
                         Entry{at->str(1), R"({"stack": )" + at->str(2) + R"(, "registers": )" + at->str(3) + "}"});
    }
    const size_t needed = std::min({wanted.find("{lambda"), wanted.find("::$_"), wanted.rfind('('), wanted.size()});
    if (candidates.empty() || candidates.begin()->first < needed || candidates.count(candidates.begin()->first) > 1)
      throw std::runtime_error("nvcc made no one kernel that matches " + wanted);
    return candidates.begin()->second;
  }

private:
  /// A failure is left in the log, for the cases that need `path` to report.
  static void build(const std::string &path, const Words &command, const std::string &copy) {
    constexpr unsigned kLongestBuild = 900;
    try {
      if (std::filesystem::exists(path) || takeKept(copy, path))
        return;
      if (const Outcome outcome = spawn(command, path + ".log", kLongestBuild); outcome.failure.empty()) {
        std::filesystem::rename(path + ".part", path);
        keep(path, copy);
      } else {
        std::ofstream(path + ".log", std::ios::app) << outcome.failure << '\n';
      }
    } catch (const std::exception &error) {
      std::ofstream(path + ".log") << error.what() << '\n';
    }
  }

  std::string plan(const std::string &name, Words command) {
    command.insert(command.end(), {"-arch=" + architecture, "-o", folder + name + ".part"});
    commands[folder + name] = command;
    return folder + name;
  }

  std::string architecture, folder;
  std::map<std::string, Words> commands;
  /// Where a program is kept for later bundles.
  std::map<std::string, std::string> kept;
};

} // namespace warplint::runner
