// Devices, events and properties: enough for the host code around a launch to compile.
namespace sycl {

struct property_list {
  template <typename... Properties> property_list(const Properties &...) {}
};
namespace property {
struct no_init {};
namespace queue {
struct in_order {};
struct enable_profiling {};
} // namespace queue
namespace buffer {
struct use_host_ptr {};
} // namespace buffer
namespace reduction {
struct initialize_to_identity {};
} // namespace reduction
} // namespace property
constexpr property::no_init no_init;

enum class aspect {
  cpu,
  gpu,
  fp16,
  fp64,
  atomic64,
  usm_device_allocations,
  usm_shared_allocations,
  usm_host_allocations
};

namespace info {
enum class device_type { cpu, gpu, accelerator, all };
#define __WARPLINT_INFO(name, ...)                                                                                     \
  struct name {                                                                                                        \
    using return_type = __VA_ARGS__;                                                                                   \
  };
namespace device {
__WARPLINT_INFO(name, std::string)
__WARPLINT_INFO(vendor, std::string)
__WARPLINT_INFO(driver_version, std::string)
__WARPLINT_INFO(max_compute_units, uint32_t)
__WARPLINT_INFO(max_clock_frequency, uint32_t)
__WARPLINT_INFO(native_vector_width_double, uint32_t)
__WARPLINT_INFO(max_work_group_size, size_t)
__WARPLINT_INFO(global_mem_size, uint64_t)
__WARPLINT_INFO(local_mem_size, uint64_t)
__WARPLINT_INFO(max_mem_alloc_size, uint64_t)
__WARPLINT_INFO(sub_group_sizes, std::vector<size_t>)
} // namespace device
namespace event_profiling {
__WARPLINT_INFO(command_submit, uint64_t)
__WARPLINT_INFO(command_start, uint64_t)
__WARPLINT_INFO(command_end, uint64_t)
} // namespace event_profiling
} // namespace info

struct device {
  device();
  template <typename Selector> explicit device(const Selector &);
  template <typename Key> typename Key::return_type get_info() const;
  bool is_cpu() const, is_gpu() const, has(aspect) const;
  static std::vector<device> get_devices(info::device_type = info::device_type::all);
};
struct platform {
  static std::vector<platform> get_platforms();
  std::vector<device> get_devices(info::device_type = info::device_type::all) const;
};
struct context {};
int default_selector_v(const device &), gpu_selector_v(const device &), cpu_selector_v(const device &);
struct default_selector {};
struct gpu_selector {};
struct cpu_selector {};

struct event {
  void wait() const, wait_and_throw() const;
  static void wait(const std::vector<event> &);
  template <typename Key> typename Key::return_type get_profiling_info() const;
};

struct exception : std::exception {};
using exception_list = std::vector<std::exception_ptr>;
using async_handler = std::function<void(exception_list)>;

struct handler;
struct queue;

struct stream {
  stream(size_t, size_t, handler &) {}
  template <typename T> const stream &operator<<(const T &) const { return *this; }
};
constexpr char endl = '\n', flush = 0;
namespace ext::oneapi::experimental {
template <typename... Values> int printf(const char *, Values...);
}

} // namespace sycl
