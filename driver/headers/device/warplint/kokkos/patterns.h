// `parallel_for`, `parallel_reduce` and `parallel_scan`, from the host and within a team.
namespace Kokkos {

template <typename T, typename Space = void> struct Sum {
  using value_type = T;
  Sum(T &result) : result(&result) {}
  template <typename... Properties> Sum(const View<T, Properties...> &view) : result(view.data()) {}
  T &reference() const { return *result; }
  T *result;
};
#define __WARPLINT_REDUCER(name)                                                                                       \
  template <typename T, typename Space = void> struct name : Sum<T> {                                                  \
    using Sum<T>::Sum;                                                                                                 \
  };                                                                                                                   \
  template <typename T> name(T &) -> name<T>;
__WARPLINT_REDUCER(Prod)
__WARPLINT_REDUCER(Min)
__WARPLINT_REDUCER(Max)
__WARPLINT_REDUCER(LAnd)
__WARPLINT_REDUCER(LOr)

template <typename Result, typename = void> struct __sum {
  using type = Result;
  static Result &in(Result &result) { return result; }
};
template <typename Result> struct __sum<Result, std::void_t<typename Result::value_type>> {
  using type = typename Result::value_type;
  static type &in(const Result &result) { return result.reference(); }
};

template <typename Policy> using __if_policy = decltype(Policy::__on_device);

/// A scan's last pass, which is the one that stores.
template <typename Policy> struct __scanning : Policy {
  __scanning(const Policy &policy) : Policy(policy) {}
  template <typename Body, typename T> void visit(Body &body, T &sum) const {
    bool isFinal = true;
    sum = __gpu::combined(sum);
    Policy::visit(body, sum, isFinal);
  }
};

template <typename... Sums, typename Policy, typename Body>
__WARPLINT_LAUNCHER void __launch(const Policy &policy, const Body &body) {
  if constexpr (Policy::__on_device)
    __gpu::kokkosKernel<Body, Policy, Sums...><<<policy.__grid(), policy.__block()>>>(body, policy);
}

template <typename Class, typename Index, typename T> T __scanned(void (Class::*)(Index, T &, bool) const);

#define __WARPLINT_PATTERNS(Head, policy, ...)                                                                         \
  template <Head, typename Body> __WARPLINT_LAUNCHER void parallel_for(__VA_ARGS__, const Body &body) {                \
    __launch(policy, body);                                                                                            \
  }                                                                                                                    \
  template <Head, typename Body, typename... Results>                                                                  \
  __WARPLINT_LAUNCHER void parallel_reduce(__VA_ARGS__, const Body &body, const Results &...) {                        \
    __launch<typename __sum<Results>::type...>(policy, body);                                                          \
  }                                                                                                                    \
  template <Head, typename Body, typename... Results>                                                                  \
  __WARPLINT_LAUNCHER void parallel_scan(__VA_ARGS__, const Body &body, const Results &...) {                          \
    __launch<decltype(__scanned(&Body::operator()))>(__scanning(policy), body);                                        \
  }
#define __WARPLINT_ANY_POLICY typename Policy, typename = __if_policy<Policy>
__WARPLINT_PATTERNS(__WARPLINT_ANY_POLICY, policy, const Policy &policy)
__WARPLINT_PATTERNS(__WARPLINT_ANY_POLICY, policy, const __label &, const Policy &policy)
__WARPLINT_PATTERNS(int = 0, RangePolicy<>(0, count), size_t count)
__WARPLINT_PATTERNS(int = 0, RangePolicy<>(0, count), const __label &, size_t count)

template <typename Body> __WARPLINT_LAUNCHER void parallel_for(const __share &share, const Body &body) {
  for (int64_t index = share.first; index < share.end; index += share.step)
    body(index);
}
template <typename Body, typename Result>
__WARPLINT_LAUNCHER void parallel_reduce(const __share &share, const Body &body, Result &&result) {
  using Of = __sum<std::decay_t<Result>>;
  typename Of::type sum{};
  for (int64_t index = share.first; index < share.end; index += share.step)
    body(index, sum);
  if (share.joinsTeam)
    __gpu::__syncthreads();
  Of::in(result) = __gpu::combined(sum);
}

template <typename Body> void single(__per_thread, const Body &body) {
  if (__gpu::threadIdx.x == 0)
    body();
}
template <typename Body> void single(__per_team, const Body &body) {
  if (__gpu::threadIdx.x == 0 && __gpu::threadIdx.y == 0)
    body();
}
template <typename Who, typename Body, typename T> void single(Who who, const Body &body, T &value) {
  single(who, [&] { body(value); });
  value = __gpu::combined(value);
}

} // namespace Kokkos
