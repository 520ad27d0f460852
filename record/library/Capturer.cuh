// Finds, through the driver, the memory and the variables that a kernel is about to run on.
#pragma once

#include "Snapshot.h"

#include <cuda.h>
#include <elf.h>
#include <mutex>

namespace warplint::recorder {

class Capturer : DeviceMemory {
public:
  explicit Capturer(const std::string &folder) : writer(folder) {}

  /// The driver lists no module's variables, but each cubin does.
  void noteCubin(std::string_view cubin) {
    Elf64_Ehdr header{};
    if (cubin.size() < sizeof(header) || cubin.substr(0, SELFMAG) != ELFMAG)
      return;
    std::memcpy(&header, cubin.data(), sizeof(header));
    const auto *sections = reinterpret_cast<const Elf64_Shdr *>(cubin.data() + header.e_shoff);
    const std::scoped_lock guard(symbolsLock);
    for (const Elf64_Shdr *table = sections; table != sections + header.e_shnum; ++table)
      for (size_t index = 0; table->sh_type == SHT_SYMTAB && index < table->sh_size / sizeof(Elf64_Sym); ++index)
        if (const Elf64_Sym &symbol = reinterpret_cast<const Elf64_Sym *>(cubin.data() + table->sh_offset)[index];
            ELF64_ST_TYPE(symbol.st_info) != STT_FUNC && symbol.st_size > 0)
          symbols.emplace(cubin.data() + sections[table->sh_link].sh_offset + symbol.st_name);
  }

  Snapshot capture(CUfunction function, CUstream stream, const std::vector<std::string> &parameters) {
    // Another thread may be capturing a graph, which a wait would otherwise spoil.
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    cuThreadExchangeStreamCaptureMode(&mode);
    const std::scoped_lock guard(writerLock);
    const Snapshot snapshot = cuStreamSynchronize(stream) == CUDA_SUCCESS
                                  ? writer.write(*this, parameters, variablesOf(function))
                                  : Snapshot{"", "the work ahead of it failed"};
    cuThreadExchangeStreamCaptureMode(&mode);
    return snapshot;
  }

private:
  std::vector<Region> variablesOf(CUfunction function) {
    // The handle is a function's or a kernel's, whose module is loaded only now.
    CUmodule module = nullptr;
    if (CUfunction own = nullptr; cuKernelGetFunction(&own, reinterpret_cast<CUkernel>(function)) == CUDA_SUCCESS)
      function = own;
    cuFuncLoad(function);
    cuFuncGetModule(&module, function);
    const std::set<std::string> known = (std::scoped_lock(symbolsLock), symbols);
    std::vector<Region> variables;
    for (const std::string &symbol : known) {
      CUdeviceptr address = 0;
      if (size_t bytes = 0; module && cuModuleGetGlobal(&address, &bytes, module, symbol.c_str()) == CUDA_SUCCESS)
        variables.push_back({address, bytes, symbol});
    }
    return variables;
  }

  std::optional<Region> allocationAt(uint64_t address) const override {
    CUdeviceptr start = 0;
    size_t bytes = 0;
    if (cuMemGetAddressRange(&start, &bytes, address) != CUDA_SUCCESS)
      return std::nullopt;
    Region region{start, bytes, ""};
    // Of mapped memory that was one mapping, and a tensor may go on in its neighbours in the same reservation.
    CUmemGenericAllocationHandle handle{};
    CUdeviceptr first = 0;
    size_t length = 0;
    if (cuMemRetainAllocationHandle(&handle, reinterpret_cast<void *>(address)) != CUDA_SUCCESS)
      return region;
    cuMemRelease(handle);
    cuPointerGetAttribute(&first, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address);
    cuPointerGetAttribute(&length, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address);
    while (region.address > first && cuMemGetAddressRange(&start, &bytes, region.address - 1) == CUDA_SUCCESS)
      region = {start, region.bytes + bytes, ""};
    while (region.address + region.bytes < first + length &&
           cuMemGetAddressRange(&start, &bytes, region.address + region.bytes) == CUDA_SUCCESS)
      region.bytes += bytes;
    return region;
  }

  bool read(const Region &region, char *into) const override {
    return cuMemcpyDtoH(into, region.address, region.bytes) == CUDA_SUCCESS;
  }

  std::mutex writerLock, symbolsLock;
  SnapshotWriter writer;
  std::set<std::string> symbols;
};

} // namespace warplint::recorder
