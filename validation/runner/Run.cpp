// Builds and measures a bundle's cases, and rewrites results.json after each.
#include "Build.h"
#include "Profiler.h"

#include <chrono>
#include <iostream>

namespace warplint::runner {
namespace {

namespace fs = std::filesystem;

struct Options {
  /// Set to compile for this compute capability and stop.
  int buildOnly = 0;
  bool takesCounters = true;
  unsigned seconds = 30;
  Words program;
};

Options parseOptions(const Words &words) {
  Options options;
  options.program = split(readFile("program.txt"), '\0');
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool hasValue = word + 1 != words.end();
    if (*word == "--run" && hasValue) {
      options.program.assign(word + 1, words.end());
      break;
    }
    if (*word == "--no-counters")
      options.takesCounters = false;
    else if (*word == "--build-only" && hasValue && std::isdigit(word[1][0]) != 0)
      options.buildOnly = std::stoi(*++word);
    else if (*word == "--timeout" && hasValue && std::isdigit(word[1][0]) != 0)
      options.seconds = std::stoi(*++word);
    else
      throw std::runtime_error(
          "usage: run.sh [--build-only SM] [--no-counters] [--timeout SECONDS] [--run PROGRAM ARGS...]");
  }
  return options;
}

/// The original or the twin. A kernel's set-up starts `kernel UNIT SYMBOL`.
struct Side {
  std::string name, setup;
  Words head;
  std::string cubin;
  Entry entry;
};

struct Case {
  std::string number, program;
  Side original, twin;
  /// Why it could not be read.
  std::string failure;
  /// What it gave when it was timed along with others; empty if it has not been.
  std::string times;
};

bool isResult(const std::string &line) {
  static const std::regex result(R"("refusal": "\w+"|("\w+": \[[0-9.]+(, [0-9.]+)*\], ){3}"outputs": "\w*")");
  constexpr size_t kLongestResult = 4096;
  return line.size() <= kLongestResult && std::regex_match(line, result);
}

/// The measuring program's last line, which must be nothing but a result. A library may print ahead of it.
std::string resultIn(const std::string &output) {
  std::string line = output.substr(output.rfind('\n') + 1);
  if (!isResult(line))
    throw std::runtime_error("the measuring program gave no result");
  return line;
}

class Run {
public:
  Run(Options options, std::string directory) : options(std::move(options)), directory(std::move(directory)) {}

  int run() {
    if (options.buildOnly == 0)
      findGpu();
    Build build(options.buildOnly != 0 ? options.buildOnly : std::stoi(gpu));
    std::vector<Case> cases;
    for (const std::string &number : split(readFile("cases.txt"), '\n'))
      cases.push_back(readCase(number, build));
    std::cerr << "warplint: compiling " << cases.size() << " cases\n";
    build.run();
    if (options.buildOnly != 0)
      return reportBuild(cases);

    // What an interrupted run measured on this GPU is kept.
    if (readFile("build/unfinished") != gpu)
      fs::remove_all("build/measured");
    fs::create_directories("build/measured");
    writeFile("build/unfinished", gpu);
    profiler.obstacle = options.takesCounters ? "" : "--no-counters was given";
    for (Case &next : cases) {
      const std::string path = "build/measured/" + next.number;
      std::cerr << "warplint: measuring " << &next - cases.data() + 1 << " of " << cases.size() << '\n';
      if (!fs::exists(path)) {
        timeTogether(next, cases);
        writeFile(path, measure(next));
      }
      measured += (measured.empty() ? "\n" : ",\n") + jsonString(next.number) + ": {" + readFile(path) + "}";
      save("");
    }
    save(options.program.empty() ? "" : R"(, "program": {)" + profileProgram() + "}");
    fs::remove("build/unfinished");
    return 0;
  }

private:
  static void buildDeviceQuery() {
    if (takeKept(keptPathOf("device"), "build/device"))
      return;
    if (const Outcome built = spawn({"nvcc", "runner/Device.cu", "-o", "build/device"}, "build/nvcc.log");
        !built.failure.empty())
      throw std::runtime_error("nvcc does not work: " + built.output);
    keep("build/device", keptPathOf("device"));
  }

  void findGpu() {
    compiler = lineWith(spawn({"nvcc", "--version"}, "build/nvcc.log").output, "release");
    buildDeviceQuery();
    const Outcome found = spawn({"build/device"}, "build/device.log");
    if (!found.failure.empty())
      throw std::runtime_error("there is no usable CUDA GPU here: " + found.output);
    gpu = found.output;
    profiler.capability = gpu.substr(0, gpu.find(' '));
  }

  static Case readCase(const std::string &number, Build &build) try {
    const auto readSide = [&](const std::string &name) {
      Side side;
      side.name = name;
      side.setup = readFile("cases/" + number + "." + name);
      side.head = split(side.setup.substr(0, side.setup.find('\n')), ' ');
      if (side.head.at(0) == "kernel")
        side.cubin = build.unit(side.head.at(1));
      return side;
    };
    Case read{number, "", readSide("original"), readSide("twin"), "", ""};
    read.program = build.program(read.twin.head[0] == "sanitizer" ? "kernel" : read.twin.head[0]);
    return read;
  } catch (const std::exception &) {
    return {number, "", {}, {}, "its files in the bundle are damaged", ""};
  }

  static void link(Case &built) {
    if (!built.failure.empty())
      throw std::runtime_error(built.failure);
    Build::require(built.program, "the measuring program");
    for (Side *side : {&built.original, &built.twin}) {
      if (!side->cubin.empty()) {
        Build::require(side->cubin, "the " + side->name);
        side->entry = Build::find(side->cubin, side->head.at(2));
        side->setup += "cubin " + side->cubin + "\nentry " + side->entry.symbol + "\n";
      }
      writeFile("build/" + side->name, side->setup);
    }
  }

  static int reportBuild(std::vector<Case> &cases) {
    int status = 0;
    for (Case &built : cases)
      try {
        link(built);
      } catch (const std::exception &error) {
        std::cerr << "warplint: case " << built.number << ": " << error.what() << '\n';
        status = 1;
      }
    return status;
  }

  /// Starting CUDA and loading a capture take longer than timing a twin, so the twins of one launch share a process.
  /// One that fails there is left to be run alone.
  void timeTogether(const Case &first, std::vector<Case> &cases) const {
    if (!first.times.empty() || !first.failure.empty())
      return;
    const std::string launch = readFile("cases/" + first.number + ".original");
    std::vector<Case *> group;
    Words command{first.program, "1", "build/original"};
    for (Case &other : cases)
      if (&other >= &first && !other.twin.cubin.empty() && readFile("cases/" + other.number + ".original") == launch)
        try {
          Case linked = other;
          link(linked);
          command.push_back("build/twin" + std::to_string(group.size()));
          fs::rename("build/twin", command.back());
          group.push_back(&other);
        } catch (const std::exception &) {
          break;
        }
    if (group.size() < 2 || group.front() != &first)
      return;
    const Words lines = split(spawn(command, "build/measure.log", options.seconds).output, '\n');
    for (size_t index = 0; index < std::min(group.size(), lines.size()) && isResult(lines[index]); ++index)
      group[index]->times = lines[index];
  }

  /// Gives JSON members.
  std::string measure(Case &built) try {
    link(built);
    if (built.twin.head[0] == "sanitizer")
      return sanitize(built);
    const auto time = [&](const std::string &scale) {
      return spawn({built.program, scale, "build/original", "build/twin"}, "build/measure.log", options.seconds);
    };
    std::string scale = "1";
    Outcome outcome = built.times.empty() ? time(scale) : Outcome{"", built.times};
    // The model sizes buffers from a few blocks, and may fall short.
    if (!lineWith(outcome.output, "illegal memory access").empty())
      if (const Outcome roomier = time("4"); roomier.failure.empty()) {
        outcome = roomier;
        scale = "4";
      }
    if (!outcome.failure.empty())
      throw std::runtime_error(outcome.output.empty() ? outcome.failure : outcome.output);
    std::string members = resultIn(outcome.output);
    for (const Side *side : {&built.original, &built.twin})
      if (!side->cubin.empty())
        members += ", \"" + side->name + "Resources\": " + side->entry.resources;
    // Counting by line slows a kernel about a hundredfold.
    constexpr double kLongestProfiled = 1e5;
    if (!built.original.cubin.empty() && std::strtod(&members[members.find('[') + 1], nullptr) < kLongestProfiled)
      members += profiler.counters({"--kernel-name-base", "mangled", "-k", built.original.entry.symbol},
                                   {built.program, scale, "build/original"}, 4 * options.seconds, ".");
    return members;
  } catch (const std::exception &error) {
    return R"("failure": )" + jsonString(error.what());
  }

  /// The twin is `sanitizer TOOL`.
  std::string sanitize(const Case &built) const {
    constexpr size_t kLongestReport = 2000;
    fs::remove("build/sanitizer.log");
    const Outcome outcome = spawn({"compute-sanitizer", "--tool", built.twin.head.at(1), "--print-limit", "1",
                                   "--show-backtrace", "no", "--kernel-name", "kne=" + built.original.entry.symbol,
                                   "--log-file", "build/sanitizer.log", built.program, "1", "build/original"},
                                  "build/measure.log", options.seconds);
    const std::string report = readFile("build/sanitizer.log").substr(0, kLongestReport);
    if (!outcome.failure.empty() && lineWith(report, "Barrier error").empty() &&
        lineWith(report, "Race reported").empty())
      throw std::runtime_error(outcome.output.empty() ? outcome.failure : outcome.output);
    return R"("sanitizer": )" + jsonString(report);
  }

  std::string profileProgram() {
    std::cerr << "warplint: profiling " << options.program.front() << '\n';
    const auto start = std::chrono::steady_clock::now();
    const Outcome plain = spawn(options.program, fs::absolute("build/program.log"), 0, directory);
    const std::chrono::duration<double, std::micro> wall = std::chrono::steady_clock::now() - start;
    if (!plain.failure.empty())
      return R"("failure": )" + jsonString(plain.failure + "; its output is in build/program.log");
    return R"("microseconds": )" + std::to_string(wall.count()) + profiler.launches(options.program, directory) +
           profiler.counters({"--kernel-name-base", "demangled", "--kernel-id", ":::1"}, options.program, 0, directory);
  }

  void save(const std::string &more) const {
    writeFile("results.json", R"({"version": 1, "bundle": )" + jsonString(readFile("id.txt")) + R"(, "gpu": )" +
                                  jsonString(gpu.substr(gpu.find(' ') + 1)) + R"(, "compiler": )" +
                                  jsonString("nvcc " + compiler.substr(compiler.rfind('V') + 1)) +
                                  R"(, "profilerObstacle": )" + jsonString(profiler.obstacle) + R"(, "cases": {)" +
                                  measured + "}" + more + "}\n");
  }

  const Options options;
  /// Where the user's program runs.
  const std::string directory;
  std::string gpu, compiler, measured;
  Profiler profiler;
};

} // namespace
} // namespace warplint::runner

int main(int argc, char **argv) try {
  using namespace warplint::runner;
  const std::string directory = fs::current_path();
  fs::current_path(argc > 1 ? argv[1] : ".");
  return Run(parseOptions({argv + std::min(argc, 2), argv + argc}), directory).run();
} catch (const std::exception &error) {
  std::cerr << "warplint: error: " << error.what() << '\n';
  return 2;
}
