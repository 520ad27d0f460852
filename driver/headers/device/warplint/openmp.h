// What OpenMP's target constructs are lowered to. A team is a block.
#pragma once

#include <warplint/offload.h>

namespace __warplint {
namespace omp {

constexpr int threadsByDefault() { return 128; }
int anyTeams();
constexpr size_t teamsFor(size_t trips, size_t threads) { return blocksFor(trips, threads); }

constexpr long least(long a, long b) { return a < b ? a : b; }
constexpr long most(long a, long b) { return a < b ? b : a; }
constexpr long stretchOf(long trips, long sharers) { return (trips + sharers - 1) / sharers; }

inline int thread() { return threadIdx.x; }
inline int threads() { return blockDim.x; }
inline int team() { return blockIdx.x; }
inline int teams() { return gridDim.x; }
inline long threadOfLeague() { return long(team()) * threads() + thread(); }
inline long threadsOfLeague() { return long(teams()) * threads(); }

template <typename Body> __WARPLINT_LAUNCHER void launch(unsigned teams, unsigned threads, Body body) {
  openmpKernel<<<teams, threads>>>(body, Everywhere());
}

/// A `map` clause of a region, and one of a data construct.
template <typename Array> void __warplint_map(const Array &, size_t length, int directions);
template <typename Array> void __warplint_hold(const Array &, size_t length, int directions);

} // namespace omp
} // namespace __warplint
