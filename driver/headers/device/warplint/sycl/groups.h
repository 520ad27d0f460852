// The functions that a work-group or a sub-group calls together.
namespace sycl {

template <typename Group> void group_barrier(Group, memory_scope = {}) { Group::__barrier(); }

#define __WARPLINT_SHUFFLE(name, builtin)                                                                              \
  template <typename T> T name(sub_group, T value, size_t operand = 1) {                                               \
    return __gpu::builtin(__gpu::__activemask(), value, operand, __gpu::__warplint_width());                           \
  }
__WARPLINT_SHUFFLE(select_from_group, __shfl_sync)
__WARPLINT_SHUFFLE(shift_group_left, __shfl_down_sync)
__WARPLINT_SHUFFLE(shift_group_right, __shfl_up_sync)
__WARPLINT_SHUFFLE(permute_group_by_xor, __shfl_xor_sync)

#define __WARPLINT_COLLECTIVE(name)                                                                                    \
  template <typename Group, typename T, typename... Rest> T name(Group, T value, Rest...) {                            \
    Group::__barrier();                                                                                                \
    return __gpu::combined(value);                                                                                     \
  }
__WARPLINT_COLLECTIVE(reduce_over_group)
__WARPLINT_COLLECTIVE(inclusive_scan_over_group)
__WARPLINT_COLLECTIVE(exclusive_scan_over_group)
__WARPLINT_COLLECTIVE(group_broadcast)
__WARPLINT_COLLECTIVE(any_of_group)
__WARPLINT_COLLECTIVE(all_of_group)
__WARPLINT_COLLECTIVE(none_of_group)

template <typename T> T group_broadcast(sub_group group, T value, size_t from = 0) {
  return select_from_group(group, value, from);
}
inline bool any_of_group(sub_group, bool holds) { return __gpu::__any_sync(__gpu::__activemask(), holds); }
inline bool all_of_group(sub_group, bool holds) { return __gpu::__all_sync(__gpu::__activemask(), holds); }

template <typename Group, typename Pointer, typename... Rest>
auto joint_reduce(Group group, Pointer first, Pointer last, Rest...) {
  std::decay_t<decltype(*first)> sum{};
  for (ptrdiff_t i = group.get_local_linear_id(); i < last - first; i += group.get_local_linear_range())
    sum += first[i];
  return reduce_over_group(group, sum);
}

} // namespace sycl
