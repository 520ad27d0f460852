// The library that CUDA loads into a recorded program. CUPTI's callbacks give each launch's arguments, and its activity
// records the times, also of the launches in graphs. Needs CUDA 12.4 or later.
#include "Capturer.cuh"
#include "Journal.h"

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
  /// The nodes of each graph that is not yet launched.
  std::map<CUgraphExec, std::vector<Tally *>> graphs;
  /// When each device's latest kernel ended.
  std::map<uint32_t, uint64_t> lastEnds;
  Capturer *capturer = std::getenv(kCapturesVariable) ? new Capturer(std::getenv(kCapturesVariable)) : nullptr;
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

Tally *note(const std::string &kernel, const Call &call, const Snapshot &snapshot) {
  const Parameters parameters = parametersOf(kernel, call);
  return state->journal.tallyFor(kernel, call.shape, &parameters, snapshot);
}

void noteGraph(CUgraph graph, std::vector<Tally *> &tallies) {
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
    const char *name = nullptr;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH && cuGraphChildGraphNodeGetGraph(node, &child) == CUDA_SUCCESS)
      noteGraph(child, tallies);
    else if (type == CU_GRAPH_NODE_TYPE_KERNEL && cuGraphKernelNodeGetParams(node, &given) == CUDA_SUCCESS &&
             (given.func ? cuFuncGetName(&name, given.func) : cuKernelGetName(&name, given.kern)) == CUDA_SUCCESS)
      tallies.push_back(note(name,
                             {given.func ? given.func : reinterpret_cast<CUfunction>(given.kern), shapeOf(given),
                              given.kernelParams, given.extra},
                             {"", state->capturer ? "it is launched by a graph" : ""}));
  }
}

bool startsWith(const CUpti_CallbackData &data, std::string_view prefix) {
  return std::string_view(data.functionName).substr(0, prefix.size()) == prefix;
}

/// The variants of each call have the same members.
Call callOf(const CUpti_CallbackData &data) {
  if (startsWith(data, "cuLaunchKernelEx")) {
    const auto &given = *static_cast<const cuLaunchKernelEx_params *>(data.functionParams);
    return {given.f, shapeOf(*given.config), given.kernelParams, given.extra, given.config->hStream};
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
    const bool isNew = state->journal.isNew(data.symbolName, call.shape, parameters);
    guard.unlock();
    snapshot = isNew ? state->capturer->capture(call.function, call.stream, parameters) : Snapshot{};
  } else if (Tally *tally = note(data.symbolName, call, snapshot)) {
    ++tally->count;
    state->awaited[data.correlationId] = tally;
  }
}

/// Every instantiation starts with the same two members.
void onGraph(const CUpti_CallbackData &data) {
  const std::scoped_lock guard(state->lock);
  if (!startsWith(data, "cuGraphLaunch")) {
    const auto &given = *static_cast<const cuGraphInstantiateWithFlags_params *>(data.functionParams);
    return noteGraph(given.hGraph, state->graphs[*given.phGraphExec] = {});
  }
  for (Tally *tally :
       std::exchange(state->graphs[static_cast<const cuGraphLaunch_params *>(data.functionParams)->hGraph], {}))
    if (tally)
      tally->isLaunched = 1;
}

constexpr CUpti_CallbackId kCallbacks[] = {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                           CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                                           CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                           CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
                                           CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                                           CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz,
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
    tally = state->journal.tallyFor(run.name,
                                    {sizes(run.gridX, run.gridY, run.gridZ), sizes(run.blockX, run.blockY, run.blockZ),
                                     unsigned(run.dynamicSharedMemory)},
                                    nullptr);
    if (tally)
      ++tally->count;
  } else if (const auto found = state->awaited.find(run.correlationId); found != state->awaited.end()) {
    tally = found->second;
    state->awaited.erase(found);
  }
  if (!tally || run.end <= run.start)
    return;
  tally->registers = run.registersPerThread;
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
  std::atexit([] {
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
