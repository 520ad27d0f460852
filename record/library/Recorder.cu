// The library that CUDA loads into a recorded program. CUPTI's callbacks give each launch's arguments, and its activity
// records the times, also of the launches in graphs. Needs CUDA 12.4 or later.
#include "Capturer.cuh"
#include "Graphs.h"
#include "Journal.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <cupti.h>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

namespace warplint::recorder {
namespace {

/// Never destroyed: CUPTI calls back while the program's statics are.
struct State {
  std::mutex lock;
  Journal journal{std::getenv(kFolderVariable)};
  /// The launches whose activity records are yet to come, by correlation id.
  std::unordered_map<uint32_t, Tally *> awaited;
  /// The offset and the size of each parameter, by the kernel's symbol.
  std::map<std::string, std::vector<std::pair<size_t, size_t>>> layouts;
  Graphs graphs;
  std::map<CUdevice, Device> devices;
  /// When each device's latest kernel ended.
  std::map<uint32_t, uint64_t> lastEnds;
  Capturer *capturer = std::getenv(kCapturesVariable) ? new Capturer(std::getenv(kCapturesVariable)) : nullptr;
  /// What each kernel's captures have read, and the most.
  std::map<std::string, uint64_t> captured;
  uint64_t captureShare =
      std::getenv(kCaptureShareVariable) ? std::strtoull(std::getenv(kCaptureShareVariable), nullptr, 10) : UINT64_MAX;
} *state;

struct Call {
  CUfunction function;
  Shape shape;
  void **pointers, **extra;
  CUstream stream = nullptr;
};

template <typename Given> Shape shapeOf(const Given &given) {
  return {{given.gridDimX, given.gridDimY, given.gridDimZ},
          {given.blockDimX, given.blockDimY, given.blockDimZ},
          given.sharedMemBytes};
}

Parameters parametersOf(const std::string &kernel, const Call &call) {
  const auto [layout, isNew] = state->layouts.try_emplace(kernel);
  // The handle is a function's or, from CUDA 12 on, a kernel's.
  for (size_t offset = 0, size = 0, index = 0;
       isNew &&
       (cuKernelGetParamInfo(reinterpret_cast<CUkernel>(call.function), index, &offset, &size) == CUDA_SUCCESS ||
        cuFuncGetParamInfo(call.function, index, &offset, &size) == CUDA_SUCCESS);
       ++index)
    layout->second.emplace_back(offset, size);
  const char *packed = nullptr;
  for (void **option = call.extra; option && *option != CU_LAUNCH_PARAM_END; option += 2)
    packed = *option == CU_LAUNCH_PARAM_BUFFER_POINTER ? static_cast<const char *>(option[1]) : packed;
  Parameters parameters;
  for (const auto &[offset, size] : layout->second)
    if (call.pointers || packed)
      parameters.emplace_back(
          call.pointers ? static_cast<const char *>(call.pointers[parameters.size()]) : packed + offset, size);
  return parameters;
}

/// As fields of the launch file; empty where the driver does not give them all.
std::string sizesOf(CUdevice device) {
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    return cuDeviceGetAttribute(&value, which, device) == CUDA_SUCCESS ? int64_t{value} : 0;
  };
  // Clocks are in kHz, and memory moves twice in a cycle of its own.
  const int64_t processors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                megahertz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000,
                bandwidth = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                            attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 4'000'000,
                cacheKiB = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) / 1024;
  if (processors <= 0 || megahertz <= 0 || bandwidth <= 0 || cacheKiB <= 0)
    return "";
  return R"(, "processors": )" + std::to_string(processors) + R"(, "megahertz": )" + std::to_string(megahertz) +
         R"(, "gigabytesPerSecond": )" + std::to_string(bandwidth) + R"(, "cacheKiB": )" + std::to_string(cacheKiB);
}

const Device &describe(CUdevice device) {
  const auto [known, isNew] = state->devices.try_emplace(device);
  char name[256] = "";
  int major = 0, minor = 0;
  if (isNew && cuDeviceGetName(name, sizeof(name), device) == CUDA_SUCCESS &&
      cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) == CUDA_SUCCESS &&
      cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device) == CUDA_SUCCESS)
    known->second = {name, "sm_" + std::to_string(major) + std::to_string(minor), sizesOf(device)};
  return known->second;
}

const Device &currentDevice() {
  CUdevice device = 0;
  cuCtxGetDevice(&device);
  return describe(device);
}

Tally *note(const std::string &kernel, const Call &call, const Snapshot &snapshot) {
  const Parameters parameters = parametersOf(kernel, call);
  return state->journal.tallyFor(kernel, call.shape, &parameters, snapshot, currentDevice());
}

void noteKernelNode(CUgraphNode handle, const CUDA_KERNEL_NODE_PARAMS &given, Graphs::Nodes &nodes) {
  const char *name = nullptr;
  if ((given.func ? cuFuncGetName(&name, given.func) : cuKernelGetName(&name, given.kern)) != CUDA_SUCCESS)
    return;
  const Call call{given.func ? given.func : reinterpret_cast<CUfunction>(given.kern), shapeOf(given),
                  given.kernelParams, given.extra};
  nodes.push_back(
      {handle, name, call.shape, note(name, call, {"", state->capturer ? "it is launched by a graph" : ""})});
}

/// `parent` is the node that holds the graph, if it is a child.
void noteGraph(CUgraph graph, CUgraphNode parent, Graphs::Nodes &kernels) {
  size_t count = 0;
  cuGraphGetNodes(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count == 0 || cuGraphGetNodes(graph, nodes.data(), &count) != CUDA_SUCCESS)
    return;
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    cuGraphNodeGetType(node, &type);
    CUgraph child = nullptr;
    CUDA_KERNEL_NODE_PARAMS given{};
    if (type == CU_GRAPH_NODE_TYPE_GRAPH && cuGraphChildGraphNodeGetGraph(node, &child) == CUDA_SUCCESS)
      noteGraph(child, parent ? parent : node, kernels);
    else if (type == CU_GRAPH_NODE_TYPE_KERNEL && cuGraphKernelNodeGetParams(node, &given) == CUDA_SUCCESS)
      noteKernelNode(parent ? parent : node, given, kernels);
  }
}

bool startsWith(const CUpti_CallbackData &data, std::string_view prefix) {
  return std::string_view(data.functionName).substr(0, prefix.size()) == prefix;
}

/// The variants of each call have the same members.
Call callOf(const CUpti_CallbackData &data) {
  if (startsWith(data, "cuLaunchKernelEx")) {
    const auto &given = *static_cast<const cuLaunchKernelEx_params *>(data.functionParams);
    Shape shape = shapeOf(*given.config);
    for (const CUlaunchAttribute *own = given.config->attrs; own != given.config->attrs + given.config->numAttrs; ++own)
      if (own->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        shape.cluster = {own->value.clusterDim.x, own->value.clusterDim.y, own->value.clusterDim.z};
    return {given.f, shape, given.kernelParams, given.extra, given.config->hStream};
  }
  if (startsWith(data, "cuLaunchCooperative")) {
    const auto &given = *static_cast<const cuLaunchCooperativeKernel_params *>(data.functionParams);
    return {given.f, shapeOf(given), given.kernelParams, nullptr, given.hStream};
  }
  const auto &given = *static_cast<const cuLaunchKernel_params *>(data.functionParams);
  return {given.f, shapeOf(given), given.kernelParams, given.extra, given.hStream};
}

/// Memory is captured as the call begins. The launch is noted once the call has succeeded.
void onLaunch(const CUpti_CallbackData &data) {
  thread_local Snapshot snapshot;
  Call call = callOf(data);
  if (!call.stream && std::strstr(data.functionName, "_ptsz"))
    call.stream = CU_STREAM_PER_THREAD;
  // A launch that goes into a graph runs only with it.
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (call.stream)
    cuStreamIsCapturing(call.stream, &status);
  if (!data.symbolName || status != CU_STREAM_CAPTURE_STATUS_NONE)
    return;
  std::unique_lock guard(state->lock);
  if (data.callbackSite == CUPTI_API_ENTER) {
    const Parameters parameters = parametersOf(data.symbolName, call);
    const bool isWanted = state->captured[data.symbolName] < state->captureShare &&
                          state->journal.isNew(data.symbolName, call.shape, parameters, currentDevice());
    guard.unlock();
    snapshot = isWanted ? state->capturer->capture(call.function, call.stream, parameters) : Snapshot{};
  } else if (Tally *tally = note(data.symbolName, call, snapshot)) {
    state->captured[data.symbolName] += snapshot.bytes;
    ++tally->count;
    state->awaited[data.correlationId] = tally;
  }
}

template <typename Given> const Given &parametersOf(const CUpti_CallbackData &data) {
  return *static_cast<const Given *>(data.functionParams);
}

/// Each of these calls starts with the graph and the node.
void onNodeChange(const CUpti_CallbackData &data) {
  const auto &given = parametersOf<cuGraphExecKernelNodeSetParams_v2_params>(data);
  Graphs::Nodes nodes = state->graphs.nodesOf(given.hGraphExec);
  const auto isIt = [&](const Node &node) { return node.handle == given.hNode; };
  if (startsWith(data, "cuGraphNodeSetEnabled")) {
    for (Node &node : nodes)
      node.isEnabled = isIt(node) ? parametersOf<cuGraphNodeSetEnabled_params>(data).isEnabled != 0 : node.isEnabled;
    return state->graphs.set(given.hGraphExec, std::move(nodes));
  }
  // What is not noted again comes in with its times, and with no arguments.
  nodes.erase(std::remove_if(nodes.begin(), nodes.end(), isIt), nodes.end());
  if (startsWith(data, "cuGraphExecKernelNodeSetParams_v2")) {
    noteKernelNode(given.hNode, *given.nodeParams, nodes);
  } else if (startsWith(data, "cuGraphExecChildGraphNodeSetParams")) {
    noteGraph(parametersOf<cuGraphExecChildGraphNodeSetParams_params>(data).childGraph, given.hNode, nodes);
  } else if (startsWith(data, "cuGraphExecNodeSetParams")) {
    const CUgraphNodeParams &any = *parametersOf<cuGraphExecNodeSetParams_params>(data).nodeParams;
    const auto &own = any.kernel;
    if (any.type == CU_GRAPH_NODE_TYPE_KERNEL)
      noteKernelNode(given.hNode,
                     {own.func, own.gridDimX, own.gridDimY, own.gridDimZ, own.blockDimX, own.blockDimY, own.blockDimZ,
                      own.sharedMemBytes, own.kernelParams, own.extra, own.kern, own.ctx},
                     nodes);
  }
  state->graphs.set(given.hGraphExec, std::move(nodes));
}

/// The variants of each call start with the same two members.
void onGraph(const CUpti_CallbackData &data) {
  const std::scoped_lock guard(state->lock);
  Graphs::Nodes nodes;
  if (startsWith(data, "cuGraphLaunch")) {
    state->graphs.launch(parametersOf<cuGraphLaunch_params>(data).hGraph, data.correlationId);
  } else if (startsWith(data, "cuGraphInstantiate")) {
    const auto &given = parametersOf<cuGraphInstantiateWithFlags_params>(data);
    noteGraph(given.hGraph, nullptr, nodes);
    state->graphs.set(*given.phGraphExec, std::move(nodes));
  } else if (startsWith(data, "cuGraphExecUpdate")) {
    const auto &given = parametersOf<cuGraphExecUpdate_v2_params>(data);
    noteGraph(given.hGraph, nullptr, nodes);
    // The graphs have one topology, and later calls still name the first one's nodes.
    const Graphs::Nodes before = state->graphs.nodesOf(given.hGraphExec);
    for (size_t at = 0; at < nodes.size() && nodes.size() == before.size(); ++at)
      nodes[at].handle = before[at].handle, nodes[at].isEnabled = before[at].isEnabled;
    state->graphs.set(given.hGraphExec, std::move(nodes));
  } else {
    onNodeChange(data);
  }
}

constexpr CUpti_CallbackId kCallbacks[] = {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                           CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                                           CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                           CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
                                           CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                                           CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams_v2,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphExecChildGraphNodeSetParams,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphExecNodeSetParams,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetEnabled,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz};

void CUPTIAPI onCall(void *, CUpti_CallbackDomain domain, CUpti_CallbackId, const void *passed) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    const auto &module = *static_cast<const CUpti_ModuleResourceData *>(
        static_cast<const CUpti_ResourceData *>(passed)->resourceDescriptor);
    return state->capturer->noteCubin({module.pCubin, module.cubinSize});
  }
  const auto &data = *static_cast<const CUpti_CallbackData *>(passed);
  const bool isGraph = startsWith(data, "cuGraph");
  if (data.callbackSite == CUPTI_API_ENTER ? isGraph || !state->capturer
                                           : *static_cast<const CUresult *>(data.functionReturnValue) != CUDA_SUCCESS)
    return;
  (isGraph ? onGraph : onLaunch)(data);
}

/// Later versions of the record only add members.
void noteActivity(const CUpti_ActivityKernel9 &run) {
  Tally *tally = nullptr;
  if (run.graphId != 0) {
    const auto sizes = [](int x, int y, int z) {
      return std::array<unsigned, 3>{unsigned(x), unsigned(y), unsigned(z)};
    };
    const Shape shape{sizes(run.gridX, run.gridY, run.gridZ), sizes(run.blockX, run.blockY, run.blockZ),
                      unsigned(run.dynamicSharedMemory)};
    const std::optional<Tally *> node = state->graphs.tallyFor(run.correlationId, run.name, shape);
    // The driver may not be called from here.
    const auto device = state->devices.find(run.deviceId);
    tally = node ? *node
                 : state->journal.tallyFor(run.name, shape, nullptr, {},
                                           device == state->devices.end() ? Device{} : device->second);
    if (tally && !node)
      ++tally->count;
  } else if (const auto found = state->awaited.find(run.correlationId); found != state->awaited.end()) {
    tally = found->second;
    state->awaited.erase(found);
  }
  if (!tally || run.end <= run.start)
    return;
  tally->registers = run.registersPerThread;
  tally->localBytes = run.localMemoryPerThread;
  tally->nanoseconds += run.end - run.start;
  uint64_t &lastEnd = state->lastEnds[run.deviceId];
  // A first launch waits for its module to load.
  if (tally->timed++ > 0) {
    tally->idleNanoseconds += run.start > lastEnd ? run.start - lastEnd : 0;
    ++tally->idleCount;
  }
  lastEnd = std::max(lastEnd, run.end);
}

void CUPTIAPI lendBuffer(uint8_t **buffer, size_t *bytes, size_t *mostRecords) {
  *bytes = 1 << 20;
  *buffer = static_cast<uint8_t *>(std::malloc(*bytes));
  *mostRecords = 0;
}

void CUPTIAPI readBuffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used) {
  const std::scoped_lock guard(state->lock);
  for (CUpti_Activity *record = nullptr; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;)
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
      noteActivity(*reinterpret_cast<const CUpti_ActivityKernel9 *>(record));
  std::free(buffer);
}

/// Times reach the tallies only when CUPTI hands its buffers over, which a program that dies does not wait for.
void flushRegularly() {
  static std::mutex flushing;
  static bool hasEnded = false;
  static const pid_t owner = getpid();
  std::atexit([] {
    // A forked child has this handler, and perhaps a held lock, but not the thread that would release it.
    if (getpid() != owner)
      return;
    const std::scoped_lock guard(flushing);
    hasEnded = true;
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  });
  std::thread([] {
    while (true) {
      std::this_thread::sleep_for(std::chrono::milliseconds(250));
      const std::scoped_lock guard(flushing);
      if (hasEnded)
        return;
      cuptiActivityFlushAll(0);
    }
  }).detach();
}

CUptiResult subscribe() {
  CUpti_SubscriberHandle subscriber = nullptr;
  CUptiResult status = cuptiSubscribe(&subscriber, onCall, nullptr);
  for (const CUpti_CallbackId id : kCallbacks)
    status = status != CUPTI_SUCCESS ? status : cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  if (status == CUPTI_SUCCESS && state->capturer)
    status = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
  status = status != CUPTI_SUCCESS ? status : cuptiActivityRegisterCallbacks(lendBuffer, readBuffer);
  return status != CUPTI_SUCCESS ? status : cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

} // namespace

extern "C" int InitializeInjection() {
  if (state || !std::getenv(kFolderVariable))
    return 1;
  state = new State;
  const char *problem = "its folder cannot be written";
  const CUptiResult status = state->journal.isOpen() ? subscribe() : CUPTI_SUCCESS;
  if (status != CUPTI_SUCCESS)
    cuptiGetResultString(status, &problem);
  if (state->journal.isOpen() && status == CUPTI_SUCCESS)
    flushRegularly();
  else
    std::fprintf(stderr, "warplint: error: process %d is not recorded: %s\n", getpid(), problem);
  return 1;
}

} // namespace warplint::recorder
