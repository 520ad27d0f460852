// Execution policies. Each gives its grid and its block, and visits a thread's indices.
namespace Kokkos {

struct __option {};
struct Static;
struct Dynamic;
template <typename> struct Schedule : __option {};
template <typename> struct IndexType : __option {};
template <unsigned = 0, unsigned = 0> struct LaunchBounds : __option {};
enum class Iterate { Default, Left, Right };
struct __rank : __option {};
template <int N, Iterate = Iterate::Default, Iterate Inner = Iterate::Default> struct Rank : __rank {
  static constexpr int rank = N;
  static constexpr bool is_right = Inner == Iterate::Right;
};

/// A property of no known kind is the tag that selects a functor's operator.
template <typename... Properties> struct __call {
  template <typename Body, typename... Arguments> static void with(Body &body, Arguments &&...arguments) {
    body(arguments...);
  }
};
template <typename First, typename... Rest> struct __call<First, Rest...> {
  template <typename Body, typename... Arguments> static void with(Body &body, Arguments &&...arguments) {
    if constexpr (std::is_integral_v<First> || std::is_base_of_v<__option, First> || std::is_base_of_v<__space, First>)
      __call<Rest...>::with(body, arguments...);
    else
      body(First(), arguments...);
  }
};

template <typename... Properties> struct __policy {
  using execution_space = typename __find<__space, DefaultExecutionSpace, Properties...>::type;
  static constexpr bool __on_device = std::is_same_v<execution_space, DefaultExecutionSpace>;
};

template <typename... Properties> struct RangePolicy : __policy<Properties...> {
  using member_type = int64_t;
  using index_type = int64_t;
  RangePolicy(int64_t begin, int64_t end) : begin(begin), end(end) {}
  RangePolicy(const __space &, int64_t begin, int64_t end) : begin(begin), end(end) {}
  __WARPLINT_READ __gpu::dim3 __block() const { return 128; }
  __WARPLINT_READ __gpu::dim3 __grid() const { return __gpu::blocksFor(end - begin, 128); }
  template <typename Body, typename... Sums> void visit(Body &body, Sums &...sums) const {
    if (const int64_t index = begin + __gpu::globalX(); index < end)
      __call<Properties...>::with(body, index, sums...);
  }
  int64_t begin, end;
};

struct __point {
  template <typename A, typename B, typename C = int, typename... Rest>
  __point(A x, B y, C z = 0, Rest...) : x(x), y(y), z(z) {}
  template <typename T, size_t N> __point(const Array<T, N> &);
  int64_t x, y, z;
};

/// The first index runs along the lanes of a tile, or the last under `Iterate::Right`. Indices after the third are the
/// same throughout a warp.
template <typename... Properties> struct MDRangePolicy : __policy<Properties...> {
  using __shape = typename __find<__rank, Rank<2>, Properties...>::type;
  static constexpr int rank = __shape::rank;
  using point_type = Array<int64_t, rank>;
  using tile_type = point_type;
  MDRangePolicy(__point begin, __point end, __point tile) : begin(begin), end(end), tile(tile) {}
  MDRangePolicy(__point begin, __point end) : MDRangePolicy(begin, end, __point(__tile(0), __tile(1), __tile(2))) {}
  static constexpr int __last = rank > 2 ? 2 : 1;
  /// Its default, which is 16 along the lanes.
  static constexpr int __tile(int axis) { return axis == (__shape::is_right ? __last : 0) ? 16 : __gpu::isAmd ? 4 : 2; }
  MDRangePolicy(const __space &, __point begin, __point end) : MDRangePolicy(begin, end) {}
  /// Along the GPU's axes.
  __WARPLINT_READ static __gpu::dim3 __sizes(int64_t x, int64_t y, int64_t z) {
    return __gpu::dim3(!__shape::is_right ? x
                       : rank > 2         ? z
                                          : y,
                       __shape::is_right && rank == 2 ? x : y, __shape::is_right && rank > 2 ? x : z);
  }
  __WARPLINT_READ __gpu::dim3 __block() const { return __sizes(tile.x, tile.y, rank > 2 ? tile.z : 1); }
  __WARPLINT_READ __gpu::dim3 __grid() const {
    return __sizes(__gpu::blocksFor(end.x - begin.x, tile.x), __gpu::blocksFor(end.y - begin.y, tile.y),
                   rank > 2 ? __gpu::blocksFor(end.z - begin.z, tile.z) : 1);
  }
  template <typename Body, typename... Sums> void visit(Body &body, Sums &...sums) const {
    __visit(std::make_index_sequence<rank>(), body, sums...);
  }
  template <size_t... Axes, typename Body, typename... Sums>
  void __visit(std::index_sequence<Axes...>, Body &body, Sums &...sums) const {
    const int64_t alongLanes = __gpu::globalX(), lastOnLeft = rank > 2 ? __gpu::globalZ() : __gpu::globalY();
    const int64_t x = begin.x + (__shape::is_right ? lastOnLeft : alongLanes);
    const int64_t y = begin.y + (__shape::is_right && rank == 2 ? alongLanes : __gpu::globalY());
    const int64_t z = rank > 2 ? begin.z + (__shape::is_right ? alongLanes : lastOnLeft) : 0;
    if (x < end.x && y < end.y && (rank == 2 || z < end.z))
      __call<Properties...>::with(body, (Axes == 0 ? x : Axes == 1 ? y : Axes == 2 ? z : 0)..., sums...);
  }
  __point begin, end, tile;
};

/// A team is a block, with the vector lanes along `x` and the threads along `y`.
struct __member {
  using scratch_memory_space = __scratch;
  static int league_rank() { return __gpu::blockIdx.x; }
  static int league_size() { return __gpu::gridDim.x; }
  static int team_rank() { return __gpu::threadIdx.y; }
  static int team_size() { return __gpu::blockDim.y; }
  static void team_barrier() { __gpu::__syncthreads(); }
  const __scratch &team_shmem() const { return __shared; }
  const __scratch &team_scratch(int level) const { return level == 0 ? __shared : __global; }
  /// Where a thread's own piece lies is not followed.
  const __scratch &thread_scratch(int) const { return __own; }
  template <typename T> static void team_broadcast(T &value, int) { value = __gpu::combined(value); }
  template <typename Reducer> static void team_reduce(Reducer sum) { team_broadcast(sum.reference(), 0); }
  __scratch __shared, __global, __own;
};
struct __per_team {};
struct __per_thread {};
template <typename T> __per_team PerTeam(const T &) { return {}; }
template <typename T> __per_thread PerThread(const T &) { return {}; }

struct AUTO_t {
  constexpr AUTO_t operator()() const { return {}; }
};
constexpr AUTO_t AUTO;

template <typename... Properties> struct TeamPolicy : __policy<Properties...> {
  using member_type = __member;
  TeamPolicy(int league, int team, int vector = 1) : league(league), team(team), vector(vector) {}
  TeamPolicy(int league, AUTO_t, int vector = 1) : TeamPolicy(league, 128 / vector, vector) {}
  TeamPolicy(int league, AUTO_t, AUTO_t) : TeamPolicy(league, 128, 1) {}
  template <typename... Sizes> TeamPolicy(const __space &, int league, Sizes... sizes) : TeamPolicy(league, sizes...) {}
  template <typename... Sizes> __WARPLINT_READ TeamPolicy set_scratch_size(int, Sizes...) const {
    return TeamPolicy(league, team, vector);
  }
  __WARPLINT_READ __gpu::dim3 __block() const { return __gpu::dim3(vector, team); }
  __WARPLINT_READ __gpu::dim3 __grid() const { return league; }
  template <typename Body, typename... Sums> void visit(Body &body, Sums &...sums) const {
    const __member member{{scratch}, {global_scratch}, {scratch + __gpu::__warplint_opaque()}};
    __call<Properties...>::with(body, member, sums...);
  }
  int league, team, vector;
  char *scratch __attribute__((annotate("warplint.local"))), *global_scratch;
};

/// A loop within a team: where this thread starts, and how far it steps.
struct __share {
  int64_t first, end, step;
  bool joinsTeam;
};
#define __WARPLINT_SHARE(name, rank, size, joinsTeam)                                                                  \
  inline __share name(const __member &, int64_t begin, int64_t end) { return {begin + (rank), end, size, joinsTeam}; } \
  inline __share name(const __member &team, int64_t count) { return name(team, 0, count); }
__WARPLINT_SHARE(TeamThreadRange, __gpu::threadIdx.y, __gpu::blockDim.y, true)
__WARPLINT_SHARE(ThreadVectorRange, __gpu::threadIdx.x, __gpu::blockDim.x, false)
__WARPLINT_SHARE(TeamVectorRange, __gpu::threadIdx.y *__gpu::blockDim.x + __gpu::threadIdx.x,
                 __gpu::blockDim.y *__gpu::blockDim.x, true)

} // namespace Kokkos
