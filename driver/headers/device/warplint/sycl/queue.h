// Launches and reductions.
namespace sycl {

template <typename T> struct __reducer {
  __reducer &combine(T part) { return value = value + part, *this; }
  __reducer &operator+=(T part) { return combine(part); }
  __reducer &operator*=(T part) { return combine(part); }
  __reducer &operator|=(T part) { return combine(part); }
  __reducer &operator&=(T part) { return combine(part); }
  __reducer &operator++() { return combine(1); }
  T value;
};
template <typename T> struct __reduction {};
template <typename T, typename... Rest> __reduction<T> reduction(T *, const Rest &...);
template <typename T, typename... Rest> __reduction<T> reduction(buffer<T>, const Rest &...);

template <int N> struct __items : __axes<N> {
  __items(const __axes<N> &all) : __axes<N>(all) {}
  template <typename Body, typename... Sums> void visit(Body &body, Sums &...sums) const {
    const item<N> at(*this);
    if (at.get(0) < this->get(0) && (N < 2 || at.get(1) < this->get(1)) && (N < 3 || at.x < this->x))
      body(at, sums...);
  }
};
template <int N> struct __groups : __axes<N> {
  __groups(const __axes<N> &all) : __axes<N>(all) {}
  template <typename Body, typename... Sums> void visit(Body &body, Sums &...sums) const {
    body(nd_item<N>(), sums...);
  }
};

/// The runtime chooses the work-group of a plain range. It is taken to be 256, or 8 rows of 32.
template <typename... Sums, int N, typename Body> __WARPLINT_LAUNCHER void __launch(range<N> all, Body body) {
  const __gpu::dim3 size = all.__dim(), block(N == 1 ? 256 : 32, N == 1 ? 1 : 8);
  __gpu::syclKernel<Body, __items<N>, Sums...>
      <<<__gpu::dim3(__gpu::blocksFor(size.x, block.x), __gpu::blocksFor(size.y, block.y), size.z), block>>>(
          body, __items<N>(all));
}
template <typename... Sums, int N, typename Body> __WARPLINT_LAUNCHER void __launch(nd_range<N> all, Body body) {
  const __gpu::dim3 size = all.__global.__dim(), block = all.__local.__dim();
  __gpu::syclKernel<Body, __groups<N>, Sums...>
      <<<__gpu::dim3(size.x / block.x, size.y / block.y, size.z / block.z), block>>>(body, __groups<N>(all.__global));
}

/// What a handler does, and a queue's shortcuts.
struct __commands {
#define __WARPLINT_PARALLEL_FOR(Range)                                                                                 \
  template <typename Name = void, typename Body> __WARPLINT_LAUNCHER static event parallel_for(Range all, Body body) { \
    return __launch(all, body), event();                                                                               \
  }                                                                                                                    \
  template <typename Name = void, typename After = std::vector<event>, typename Body>                                  \
  __WARPLINT_LAUNCHER static event parallel_for(Range all, const After &, Body body) {                                 \
    return __launch(all, body), event();                                                                               \
  }                                                                                                                    \
  template <typename Name = void, typename A, typename Body>                                                           \
  __WARPLINT_LAUNCHER static event parallel_for(Range all, const __reduction<A> &, Body body) {                        \
    return __launch<__reducer<A>>(all, body), event();                                                                 \
  }                                                                                                                    \
  template <typename Name = void, typename A, typename B, typename Body>                                               \
  __WARPLINT_LAUNCHER static event parallel_for(Range all, __reduction<A>, __reduction<B>, Body body) {                \
    return __launch<__reducer<A>, __reducer<B>>(all, body), event();                                                   \
  }
  __WARPLINT_PARALLEL_FOR(range<1>)
  __WARPLINT_PARALLEL_FOR(range<2>)
  __WARPLINT_PARALLEL_FOR(range<3>)
  __WARPLINT_PARALLEL_FOR(nd_range<1>)
  __WARPLINT_PARALLEL_FOR(nd_range<2>)
  __WARPLINT_PARALLEL_FOR(nd_range<3>)

  template <typename Name = void, typename Body> __WARPLINT_LAUNCHER static event single_task(Body body) {
    __gpu::syclKernel<<<1, 1>>>(body, __gpu::Everywhere());
    return {};
  }

#define __WARPLINT_COMMAND(name)                                                                                       \
  template <typename T = void, typename... Arguments> event name(const Arguments &...) const;
  __WARPLINT_COMMAND(memcpy)
  __WARPLINT_COMMAND(memset)
  __WARPLINT_COMMAND(copy)
  __WARPLINT_COMMAND(fill)
  __WARPLINT_COMMAND(prefetch)
  __WARPLINT_COMMAND(mem_advise)
};

struct handler : __commands {
  void depends_on(event), depends_on(const std::vector<event> &);
  __WARPLINT_COMMAND(host_task)
  __WARPLINT_COMMAND(require)
};

struct queue : __commands {
  template <typename... Options> queue(const Options &...);
  template <typename Options> queue(const Options &, const property_list &);
  template <typename Commands> event submit(Commands commands) const {
    handler group;
    commands(group);
    return {};
  }
  void wait() const, wait_and_throw() const, throw_asynchronous() const;
  device get_device() const;
  context get_context() const;
  __WARPLINT_COMMAND(ext_oneapi_submit_barrier)
};

} // namespace sycl
