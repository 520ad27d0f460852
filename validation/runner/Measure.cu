// measure SCALE ORIGINAL [TWIN...]: times each twin against the original and prints a line of JSON members for it, or
// launches the original once. It ends at the first fault, which spoils the CUDA context.
#include "Agreement.cuh"
#include "CapturedMemory.cuh"
#ifdef WARPLINT_GEMM
#include "Gemm.cuh"
#endif
#ifdef WARPLINT_CONVOLUTION
#include "Convolution.cuh"
#endif

#include <fcntl.h>
#include <fstream>
#include <unistd.h>

namespace warplint {

Setup readSetup(const char *path) {
  Setup setup;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    setup.emplace_back(line.substr(0, line.find(' ')), line.substr(line.find(' ') + 1));
  return setup;
}

std::unique_ptr<Subject> subjectOf(const Setup &setup, Memory &memory) {
#ifdef WARPLINT_GEMM
  if (setup.at(0).first == "gemm")
    return std::make_unique<Gemm>(setup);
#endif
#ifdef WARPLINT_CONVOLUTION
  if (setup.at(0).first == "convolution")
    return std::make_unique<Convolution>(setup);
#endif
  return std::make_unique<Kernel>(setup, memory);
}

/// Reads rather than writes, so that the next kernel pays for no write-backs.
__global__ void evict(const int4 *words, int64_t count, int *never) {
  WARPLINT_EACH(index, count) if (words[index].x == 1) *never = 1;
}

class Stopwatch {
public:
  Stopwatch() {
    filler.bytes = int64_t{4} * cacheBytes();
    filler.allocate();
    filler.fill(nullptr);
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&stop));
  }

  /// One launch from a cold L2.
  double microseconds(Subject &subject) {
    subject.reset();
    evict<<<kBlocks, kThreads>>>((const int4 *)filler.start, filler.bytes / sizeof(int4), (int *)filler.start);
    require(cudaEventRecord(start));
    subject.launch();
    require(cudaEventRecord(stop));
    require(cudaEventSynchronize(stop));
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, start, stop));
    return 1000 * milliseconds;
  }

private:
  Buffer filler;
  cudaEvent_t start, stop;
};

/// Names the subject in an error.
std::string warmUp(Subject &subject, const std::string &name) try {
  subject.reset();
  const std::string refusal = subject.launch();
  require(cudaDeviceSynchronize());
  return refusal;
} catch (const std::exception &error) {
  throw std::runtime_error("the " + name + " failed: " + error.what());
}

std::string compare(Subject &original, Subject &twin, bool comparesOutputs, int copies, Stopwatch &stopwatch) {
  const off_t printed = lseek(STDOUT_FILENO, 0, SEEK_CUR);
  const std::string refusal = warmUp(original, "original");
  constexpr off_t kMuchText = 1 << 14;
  std::fflush(stdout);
  const bool printsMuch = lseek(STDOUT_FILENO, 0, SEEK_CUR) - printed > kMuchText;
  if (const std::string reason = warmUp(twin, "twin"); !reason.empty())
    throw std::runtime_error("the twin was refused: " + reason);
  if (!refusal.empty())
    return R"("refusal": ")" + refusal + '"';
  constexpr size_t kLeastRounds = 3, kMostRounds = 15;
  constexpr double kEnoughMicroseconds = 1e5;
  const char *names[] = {"original", "twin", "control"};
  Subject *subjects[] = {&original, &twin, &original};
  std::string samples[3];
  double spent = 0;
  for (size_t round = 0; round < kLeastRounds || (round < kMostRounds && spent < kEnoughMicroseconds); ++round)
    // The order rotates, so that a drifting clock favours none.
    for (size_t turn = round; turn < round + 3; ++turn) {
      const double time = stopwatch.microseconds(*subjects[turn % 3]);
      samples[turn % 3] += (round > 0 ? ", " : "") + std::to_string(turn % 3 == 1 ? time / copies : time);
      spent += time;
    }
  const auto agrees = [&](Subject &other) {
    return agree(dynamic_cast<Kernel &>(original), dynamic_cast<Kernel &>(other));
  };
  const char *outputs = printsMuch         ? "printed"
                        : !comparesOutputs ? ""
                        : agrees(twin)     ? "same"
                        : agrees(original) ? "different"
                                           : "unstable";
  std::string members;
  for (int subject = 0; subject < 3; ++subject)
    members += '"' + std::string(names[subject]) + "\": [" + samples[subject] + "], ";
  return members + R"("outputs": ")" + outputs + '"';
}

} // namespace warplint

void measure(int argc, char **argv, int results) {
  using namespace warplint;
  if (argc < 3)
    throw std::runtime_error("usage: measure SCALE ORIGINAL [TWIN...]");
  require(cudaFree(nullptr));
  const Setup setup = readSetup(argv[2]);
  std::unique_ptr<Memory> memory;
  if (numbersOf(setup).count("bytes") != 0 || numbersOf(setup).count("memory") != 0)
    memory = std::make_unique<CapturedMemory>(setup);
  else
    memory = std::make_unique<GeneratedMemory>(setup, std::stoi(argv[1]));
  const std::unique_ptr<Subject> original = subjectOf(setup, *memory);
  if (argc == 3) {
    warmUp(*original, "original");
    return;
  }
  Stopwatch stopwatch;
  for (int index = 3; index < argc; ++index) {
    const Setup twin = readSetup(argv[index]);
    const std::string members = compare(*original, *subjectOf(twin, *memory), numbersOf(twin).count("compare") != 0,
                                        std::max<int>(numbersOf(twin)["copies"], 1), stopwatch);
    dprintf(results, index + 1 < argc ? "%s\n" : "%s", members.c_str());
  }
}

int main(int argc, char **argv) {
  // What a kernel prints, by `printf` or a failed `assert`, is kept apart from the results.
  const int results = dup(STDOUT_FILENO), nowhere = open("/dev/null", O_WRONLY);
  dup2(open("build/printed.log", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  try {
    measure(argc, argv, results);
    return 0;
  } catch (const std::exception &error) {
    dprintf(results, "%s", error.what());
    return 1;
  }
}
