#include "checks/verify/run/Library.h"

#include "checks/verify/run/Grid.h"
#include "checks/verify/run/Matrices.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace warplint::verify {
namespace {

using Call = const LibraryCall &;
using Contents = Object::Contents;

/// Of cudaError_t.
constexpr Value kSuccess;
constexpr uint64_t kInvalidValue = 1;

Value give(Call call, unsigned pointer, Scalar type, uint64_t bits) {
  call.store(call[pointer], type, {bits});
  return kSuccess;
}

Value giveTime(Call call, unsigned pointer) {
  for (const uint64_t offset : {0, 8})
    call.store({call[pointer].bits + offset}, Scalar::Int64, {0, kUndecided});
  return kSuccess;
}

uint64_t allocate(Call call, Space space, int64_t size, Contents contents = Contents::Undefined) {
  const Place &place = call.machine.program.places[call.step.place];
  return call.machine.memory.allocate("the allocation of line " + std::to_string(place.line), space, size, contents);
}

Space heapOf(Call call) { return call.thread.frame.isDevice ? Space::Device : Space::Host; }

Value waitFor(Call call, std::optional<Streams::Handle> handle) {
  Order &order = call.machine.order;
  if (call.thread.frame.isDevice)
    throw Halt{Halt::Kind::Unmodelled, "calls the runtime from a kernel", call.step.place};
  handle ? order.streams.waitFor(*handle) : order.streams.waitForAll();
  order.beginOperation(std::nullopt);
  ++call.machine.record.waits;
  return kSuccess;
}

bool isOnHost(Call call, Value pointer) {
  const Object *object = call.machine.memory.objectAt(pointer.bits);
  return !object || object->space == Space::Host;
}

/// Does a copy or a fill as work of a stream. A sample has no room for a long one, and leaves its target undecided.
Value enqueue(Call call, Streams::Handle stream, Value to, int64_t size, llvm::function_ref<void()> work) {
  constexpr int64_t kLongestInSample = 1 << 16;
  Machine &machine = call.machine;
  if (call.thread.frame.isDevice)
    throw Halt{Halt::Kind::Unmodelled, "calls the runtime from a kernel", call.step.place};
  machine.order.beginOperation(stream);
  machine.memory.isTransfer = true;
  Object *target = machine.memory.objectAt(definite(to, call.step.place));
  if (target && machine.input.extent != Input::Extent::Whole && size > kLongestInSample)
    machine.memory.leaveUndecided(*target, machine.order.now);
  else
    work();
  machine.memory.isTransfer = false;
  machine.order.beginOperation(std::nullopt);
  return kSuccess;
}

void noteDownload(Call call, Value to, int64_t size) {
  uint64_t &hash = call.machine.record.downloaded;
  const Scalar word = (to.bits | size) % 4 == 0 ? Scalar::UInt32 : Scalar::UInt8;
  for (int64_t offset = 0; offset < size; offset += bytesOf(word)) {
    const Value value = call.load({to.bits + offset}, word);
    const Value real = word == Scalar::UInt32 ? decode(value, Scalar::Float) : value;
    hash = mix(hash, value.isPoison() ? 0 : word == Scalar::UInt32 ? real.residue().p % Residue::kP : value.bits);
  }
}

Value transfer(Call call, Value to, Value from, int64_t size, std::optional<Streams::Handle> stream) {
  const bool isDownload = isOnHost(call, to) && !isOnHost(call, from);
  Record &record = call.machine.record;
  (isOnHost(call, to) || isOnHost(call, from) ? record.bytesTransferred : record.bytesSet) += size;
  enqueue(call, stream.value_or(0), to, size, [&] {
    call.machine.memory.copy(to, from, size, 1, call.step.place);
    if (isDownload)
      noteDownload(call, to, size);
  });
  // Memory that is not pinned makes the host wait.
  return !stream || isOnHost(call, to) || isOnHost(call, from) ? waitFor(call, stream.value_or(0)) : kSuccess;
}

Value transferRows(Call call, std::optional<Streams::Handle> stream) {
  for (int64_t row = 0; row < call.number(5); ++row)
    transfer(call, {call[0].bits + row * call[1].bits}, {call[2].bits + row * call[3].bits}, call.number(4), stream);
  return kSuccess;
}

Value plus(Value pointer, Value offset) { return {pointer.bits + offset.bits, pointer.tag}; }

Value set(Call call) {
  call.machine.record.bytesSet += call.number(2);
  return enqueue(call, call.number(3), call[0], call.number(2),
                 [&] { call.machine.memory.fill(call[0], call.number(1), call.number(2), call.step.place); });
}

unsigned routineOf(Call call, unsigned position) {
  const uint32_t routine = objectOf(call.number(position)) - kRoutines;
  if (routine == 0 || routine >= call.machine.program.routines.size())
    throw Halt{Halt::Kind::Unmodelled, "launches a kernel that is defined elsewhere", call.step.place};
  return routine;
}

/// The kernel, the grid, the block, the shared bytes and the stream; then the arguments, or an array of their
/// addresses.
Value launchKernel(Call call, bool takesArray) {
  constexpr unsigned kFirstArgument = 9;
  KernelCall started{routineOf(call, 0),
                     {{call.number(1), call.number(2), call.number(3)},
                      {call.number(4), call.number(5), call.number(6)},
                      call.number(7)},
                     static_cast<Streams::Handle>(call.number(8)),
                     {},
                     call.step.place};
  for (const auto [index, parameter] : llvm::enumerate(call.machine.program.routines[started.routine].parameters)) {
    const Value given =
        takesArray ? call.load(plus(call[kFirstArgument], {8 * index}), Scalar::UInt64) : call[kFirstArgument + index];
    started.arguments.push_back(takesArray && parameter.bytes == 0 ? call.load(given, parameter.type) : given);
  }
  launch(call.machine, std::move(started));
  return kSuccess;
}

Value numberOfShape(Call call) {
  const Shape &shape = call.machine.input.shapes[call.machine.side];
  const int64_t index = call.number(0);
  if (index >= kShapeNumbers)
    return {static_cast<uint64_t>(call.machine.input.addedArguments[index - kShapeNumbers])};
  return {static_cast<uint64_t>(index < 3   ? shape.grid[index]
                                : index < 6 ? shape.block[index - 3]
                                            : shape.sharedBytes)};
}

/// Its operands are doubles.
Value print(Call call) {
  Record &record = call.machine.record;
  uint64_t hash = 0;
  for (unsigned index = 0; index < call.step.b; ++index)
    if (call[index].tag != kUndecided)
      hash = mix(hash, std::isfinite(Value{definite(call[index], call.step.place)}.real())
                           ? call[index].residue().p % Residue::kP
                           : 0);
  record.printed += hash;
  record.firstPrint = record.firstPrint != 0 ? record.firstPrint : call.step.place;
  return {};
}

Value attribute(Call call) {
  const Device &device = call.machine.program.device;
  // By the values of cudaDeviceAttr.
  const std::map<int64_t, int64_t> values{{1, 1024},
                                          {5, INT32_MAX},
                                          {6, UINT16_MAX},
                                          {7, UINT16_MAX},
                                          {8, 48 << 10},
                                          {10, device.warpSize},
                                          {16, device.processors},
                                          {39, device.residentThreads},
                                          {75, device.capability / 10},
                                          {76, device.capability % 10},
                                          {95, 1},
                                          {97, device.sharedBytes}};
  const auto found = values.find(call.number(1));
  call.store(call[0], Scalar::Int32,
             found == values.end() ? Value{0, kUndecided} : Value{static_cast<uint64_t>(found->second)});
  return kSuccess;
}

Value release(Call call) {
  call.machine.memory.release(call[0], call.step.place);
  return kSuccess;
}

constexpr auto kFunctions = std::to_array<LibraryFunction>({
    {"<launch>", [](Call call) { return launchKernel(call, /*takesArray=*/false); }},
    {"<launch_array>", [](Call call) { return launchKernel(call, /*takesArray=*/true); }},
    {"<shape>", numberOfShape},
    {"<print>", print},
    {"<forget>", [](Call call) { return call.machine.memory.forget(call[0], call.number(1)), Value(); }},
    {"<load_fragment>", [](Call call) { return moveFragment(call, /*stores=*/false); }},
    {"<store_fragment>", [](Call call) { return moveFragment(call, /*stores=*/true); }},
    {"abort exit _Exit __assert_fail __assertfail trap __trap unreachable <throw>",
     [](Call call) -> Value { throw Halt{Halt::Kind::Fault, "stops with an error", call.step.place}; }},
    {"assume_aligned",
     [](Call call) {
       if (call.number(1) > 0 && (call[0].bits - call[2].bits) % call.number(1) != 0)
         throw Halt{Halt::Kind::Fault, "assumes an alignment that a pointer does not have", call.step.place};
       return call[0];
     }},
    {"clock clock64 time omp_get_wtime", [](Call) { return Value{0, kUndecided}; }},
    {"gettimeofday", [](Call call) { return giveTime(call, 0); }},
    {"clock_gettime", [](Call call) { return giveTime(call, 1); }},
    {"rand", [](Call call) { return Value{mix(call.machine.randomState++, call.machine.input.data.seed) >> 33, kFromData}; }},
    {"srand", [](Call call) { return call.machine.randomState = mix(call[0].bits, 0), Value(); }},
    {"malloc operator_new", [](Call call) { return Value{allocate(call, heapOf(call), call.number(0))}; }},
    {"calloc", [](Call call) { return Value{allocate(call, heapOf(call), call[0].bits * call[1].bits, Contents::Zeros)}; }},
    {"free operator_delete cudaFreeAsync", release},
    {"memcpy memmove", [](Call call) { return call.machine.memory.copy(call[0], call[1], call.number(2), 1, call.step.place), call[0]; }},
    {"memset", [](Call call) { return call.machine.memory.fill(call[0], call.number(1), call.number(2), call.step.place), call[0]; }},
    {"__threadfence __threadfence_system", [](Call call) { return call.machine.order.fence(), Value(); }},
    {"cudaMalloc cudaMallocAsync", [](Call call) { return give(call, 0, Scalar::UInt64, allocate(call, Space::Device, call.number(1))); }},
    {"cudaMallocManaged cudaMallocHost cudaHostAlloc",
     [](Call call) { return give(call, 0, Scalar::UInt64, allocate(call, Space::Anywhere, call.number(1))); }},
    {"cudaMallocPitch",
     [](Call call) {
       const uint64_t pitch = llvm::alignTo(call.number(2), 512);
       give(call, 1, Scalar::UInt64, pitch);
       return give(call, 0, Scalar::UInt64, allocate(call, Space::Device, pitch * call.number(3)));
     }},
    {"cudaFree cudaFreeHost", [](Call call) { return waitFor(call, std::nullopt), release(call); }},
    {"cudaMemcpy", [](Call call) { return transfer(call, call[0], call[1], call.number(2), std::nullopt); }},
    {"cudaMemcpyAsync", [](Call call) { return transfer(call, call[0], call[1], call.number(2), call.number(4)); }},
    {"cudaMemcpy2D", [](Call call) { return transferRows(call, std::nullopt); }},
    {"cudaMemcpy2DAsync", [](Call call) { return transferRows(call, call.number(7)); }},
    {"cudaMemcpyToSymbol", [](Call call) { return transfer(call, plus(call[0], call[3]), call[1], call.number(2), std::nullopt); }},
    {"cudaMemcpyToSymbolAsync", [](Call call) { return transfer(call, plus(call[0], call[3]), call[1], call.number(2), call.number(5)); }},
    {"cudaMemcpyFromSymbol", [](Call call) { return transfer(call, call[0], plus(call[1], call[3]), call.number(2), std::nullopt); }},
    {"cudaMemcpyFromSymbolAsync", [](Call call) { return transfer(call, call[0], plus(call[1], call[3]), call.number(2), call.number(5)); }},
    {"cudaGetSymbolAddress cudaHostGetDevicePointer", [](Call call) { return give(call, 0, Scalar::UInt64, call.number(1)); }},
    {"cudaMemset cudaMemsetAsync", set},
    {"cudaDeviceSynchronize cudaThreadSynchronize", [](Call call) { return waitFor(call, std::nullopt); }},
    {"cudaStreamSynchronize cudaEventSynchronize", [](Call call) { return waitFor(call, call.number(0)); }},
    {"cudaStreamCreate cudaStreamCreateWithFlags cudaStreamCreateWithPriority",
     [](Call call) { return give(call, 0, Scalar::UInt64, call.machine.order.streams.create(call.number(1) == 0)); }},
    {"cudaEventCreate cudaEventCreateWithFlags cublasCreate",
     [](Call call) { return give(call, 0, Scalar::UInt64, call.machine.order.streams.create(false)); }},
    {"cudaEventRecord", [](Call call) { return call.machine.order.streams.record(call.number(0), call.number(1)), kSuccess; }},
    {"cudaStreamWaitEvent", [](Call call) { return call.machine.order.streams.makeWait(call.number(0), call.number(1)), kSuccess; }},
    {"cudaEventElapsedTime", [](Call call) { return call.store(call[0], Scalar::Float, {0, kUndecided}), kSuccess; }},
    {"cudaGetLastError", [](Call call) { return Value{std::exchange(call.machine.lastError, 0)}; }},
    {"cudaPeekAtLastError", [](Call call) { return Value{call.machine.lastError}; }},
    {"cudaGetDevice", [](Call call) { return give(call, 0, Scalar::Int32, 0); }},
    {"cudaGetDeviceCount", [](Call call) { return give(call, 0, Scalar::Int32, 1); }},
    {"cudaDeviceGetAttribute", attribute},
    {"cudaFuncSetAttribute",
     [](Call call) {
       constexpr int64_t kMostDynamicSharedBytes = 8;
       if (call.number(1) != kMostDynamicSharedBytes)
         return kSuccess;
       const Program &program = call.machine.program;
       if (call.number(2) > program.device.sharedBytes - program.routines[routineOf(call, 0)].sharedBytes)
         return Value{call.machine.lastError = kInvalidValue};
       call.machine.sharedLimits[routineOf(call, 0)] = call.number(2);
       return kSuccess;
     }},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor",
     [](Call call) { return give(call, 0, Scalar::Int32, call.machine.program.device.residentThreads / std::max<int64_t>(call.number(2), 64)); }},
    {"cudaOccupancyMaxPotentialBlockSize",
     [](Call call) {
       const int64_t most = call.machine.program.routines[routineOf(call, 2)].mostThreads;
       give(call, 0, Scalar::Int32, call.machine.program.device.processors);
       return give(call, 1, Scalar::Int32, call.number(4) > 0 ? std::min(most, call.number(4)) : most);
     }},
    {"cublasSetStream", [](Call call) { return call.machine.streamsOfHandles[call.number(0)] = call.number(1), kSuccess; }},
    {"cublasSgemm cublasSgemmStridedBatched", [](Call call) { return gemm(call, Scalar::Float); }},
    {"cublasDgemm cublasDgemmStridedBatched", [](Call call) { return gemm(call, Scalar::Double); }},
    {"cublasHgemm cublasHgemmStridedBatched", [](Call call) { return gemm(call, Scalar::Half); }},
    {"cublasGemmEx cublasSgemmEx cublasGemmStridedBatchedEx", [](Call call) { return gemm(call, std::nullopt); }},
    {"cublasSgemv", [](Call call) { return gemv(call, Scalar::Float); }},
    {"cublasDgemv", [](Call call) { return gemv(call, Scalar::Double); }},
    // These change no result.
    {"cudaSetDevice cudaStreamDestroy cudaEventDestroy cudaFuncSetCacheConfig cudaDeviceSetCacheConfig cudaMemAdvise "
     "cudaMemPrefetchAsync cudaGetErrorString cudaGetErrorName cudaProfilerStart cudaProfilerStop cublasDestroy "
     "cublasSetMathMode fflush __threadfence_block __nanosleep prefetch",
     [](Call) { return kSuccess; }},
});

} // namespace

std::optional<uint32_t> libraryFunctionNamed(llvm::StringRef name) {
  static const llvm::StringMap<uint32_t> indices = [] {
    llvm::StringMap<uint32_t> byName;
    for (const auto [index, function] : llvm::enumerate(kFunctions))
      for (const llvm::StringRef each : llvm::split(function.names, ' '))
        byName[each] = index;
    return byName;
  }();
  const auto found = indices.find(name);
  return found == indices.end() ? std::nullopt : std::optional(found->second);
}

Value callLibrary(Machine &machine, Thread &thread, const Instruction &step) {
  constexpr int64_t kCallSteps = 10;
  machine.budget.spend(kCallSteps);
  return kFunctions[step.c].run({machine, thread, step});
}

} // namespace warplint::verify
