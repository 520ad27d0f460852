// Runs an entry and its mutants on the CPU, with nothing of warplint's, and prints the numbers of those that change the
// results. The first entry is the original. One that never ends, or divides by zero, is not judged.
#define OWN_MAIN
#include "../promises/on-cpu.h"

#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using Entry = void (*)(float *, int *, const float *, const int *, int, int, float);
extern const Entry entries[];
extern const int entryCount;

template <typename T> void cudaMalloc(T **pointer, size_t bytes) {
  *pointer = (T *)memset(buffer<char>((bytes + 15) / 16 * 16), 0xFF, bytes);
}
inline void cudaFree(void *) {}

constexpr int kRoom = 1 << 14, kShapes[][2] = {{1, 1}, {5, 7}, {4, 64}, {37, 19}, {9, 150}, {34, 33}};
struct Results {
  float out[kRoom];
  int counts[kRoom];
};

/// Smooth data, and whole numbers, which tie and meet thresholds.
inline void runOn(Entry entry, int input, Results &results) {
  alignas(16) static float in[kRoom];
  static int keys[kRoom];
  const int rows = kShapes[input / 2][0], n = kShapes[input / 2][1];
  srand48(input);
  for (int i = 0; i < kRoom; ++i) {
    in[i] = input % 2 == 0 ? 10 * drand48() - 5 : floor(17 * drand48() - 8) / 2;
    results.out[i] = input % 2 == 0 ? drand48() : floor(3 * drand48());
    keys[i] = lrand48() % n;
    results.counts[i] = i % 3;
  }
  // Each pointer has room ahead of it too.
  entry(results.out + 256, results.counts + 256, in + 256, keys + 256, rows, n, input % 3 == 0 ? 2.f : -0.7f);
}

inline bool differ(const Results &a, const Results &b) {
  for (int i = 0; i < kRoom; ++i)
    if (a.counts[i] != b.counts[i] || !(fabs(a.out[i] - b.out[i]) <= 1e-3 * fabs(a.out[i]) + 1e-3))
      return true;
  return false;
}

int main() {
  constexpr int kInputs = 2 * sizeof kShapes / sizeof *kShapes;
  alignas(16) static Results expected[kInputs], found;
  for (int input = 0; input < kInputs; ++input)
    runOn(entries[0], input, expected[input]);
  for (int mutant = 1; mutant < entryCount; ++mutant) {
    if (fork() == 0) {
      const itimerval limit{{}, {0, 400000}};
      setitimer(ITIMER_VIRTUAL, &limit, nullptr);
      for (int input = 0; input < kInputs; ++input)
        if (runOn(entries[mutant], input, found); differ(expected[input], found))
          _exit(1);
      _exit(0);
    }
    int status = 0;
    wait(&status);
    if (WIFEXITED(status) ? WEXITSTATUS(status) == 1 : WTERMSIG(status) == SIGSEGV)
      printf("%d\n", mutant);
  }
}
