// A user's kernel, loaded from its cubin and launched on some memory.
#pragma once

#include "Memory.cuh"

#include <cstring>

namespace warplint {

class Kernel : public Subject {
public:
  Kernel(const Setup &setup, Memory &memory) : memory(memory) {
    for (const auto &[word, text] : setup)
      if (word == "cubin")
        require(cuModuleLoad(&module.handle, (module.path = text).c_str()));
    for (const auto &[word, text] : setup)
      read(word, text);
    require(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, sharedBytes));
    if (CUdeviceptr table = 0; cuModuleGetGlobal(&table, nullptr, module.handle, "warplint_buffers") == CUDA_SUCCESS)
      for (size_t index = 0; index < memory.buffers.size(); ++index)
        require(cuMemcpyHtoD(table + index * sizeof(char *), &memory.buffers[index].start, sizeof(char *)));
  }

  std::string launch() override {
    std::vector<void *> arguments;
    for (std::string &parameter : parameters)
      arguments.push_back(parameter.data());
    const CUlaunchConfig config{grid.x,
                                grid.y,
                                grid.z,
                                block.x,
                                block.y,
                                block.z,
                                unsigned(sharedBytes),
                                nullptr,
                                attributes.data(),
                                unsigned(attributes.size())};
    require(cuLaunchKernelEx(&config, function, arguments.data(), nullptr));
    return "";
  }

  void reset() override { memory.reset(module); }
  std::vector<Output> outputs() { return memory.outputs(module); }

private:
  void read(const std::string &word, const std::string &text) {
    std::istringstream values(text);
    int64_t offset = 0, size = 0, number = 0;
    if (word == "entry") {
      require(cuModuleGetFunction(&function, module.handle, text.c_str()));
    } else if (word == "launch") {
      values >> grid.x >> grid.y >> grid.z >> block.x >> block.y >> block.z >> sharedBytes;
    } else if (word == "cooperative") {
      attributes.emplace_back(CUlaunchAttribute{CU_LAUNCH_ATTRIBUTE_COOPERATIVE}).value.cooperative = 1;
    } else if (word == "cluster") {
      auto &sizes = attributes.emplace_back(CUlaunchAttribute{CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}).value.clusterDim;
      values >> sizes.x >> sizes.y >> sizes.z;
    } else if (word == "parameter") {
      values >> size;
      parameters.emplace_back(size, '\0');
    } else if (word == "bytes") {
      for (size_t at = 0; 2 * at < text.size(); ++at)
        parameters.back().at(at) = static_cast<char>(std::stoi(text.substr(2 * at, 2), nullptr, 16));
      memory.relocate(parameters.back(), module);
    } else if (word == "scalar") {
      values >> offset >> size >> number;
      std::memcpy(&parameters.back()[offset], &number, size);
    } else if (size_t buffer = 0; word == "pointer") {
      values >> offset >> buffer >> number;
      char *pointer = nullptr;
      std::memcpy(&pointer, &parameters.back()[offset], sizeof(pointer));
      pointer = memory.pointerInto(buffer, number, pointer);
      std::memcpy(&parameters.back()[offset], &pointer, sizeof(pointer));
    }
  }

  Memory &memory;
  Module module;
  CUfunction function = nullptr;
  dim3 grid, block;
  int sharedBytes = 0;
  std::vector<CUlaunchAttribute> attributes;
  std::vector<std::string> parameters;
};

} // namespace warplint
