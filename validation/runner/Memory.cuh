// What a kernel runs on: generated buffers, or a capture.
#pragma once

#include "Subject.cuh"

#include <cuda.h>
#include <memory>

namespace warplint {

inline void require(CUresult status) {
  if (const char *text = "unknown driver error"; status != CUDA_SUCCESS) {
    cuGetErrorString(status, &text);
    throw std::runtime_error(text);
  }
}

struct Module {
  CUmodule handle = nullptr;
  std::string path;
};

/// A stretch of memory that a launch may have written, and what its elements hold.
struct Output {
  const char *start;
  int64_t bytes, stride;
  std::vector<Field> fields;
};

class Memory {
public:
  explicit Memory(const Setup &setup) {
    for (const auto &[word, text] : setup) {
      std::istringstream values(text);
      if (word == "buffer") {
        Buffer &buffer = buffers.emplace_back();
        values >> buffer.bytes >> buffer.margin >> buffer.stride >> buffer.isWritten;
      } else if (word == "field") {
        buffers.back().fields.emplace_back().forEachMember([&](int64_t &member) { values >> member; });
      }
    }
  }
  virtual ~Memory() = default;

  /// Points the pointers in an argument's recorded bytes at this memory.
  virtual void relocate(std::string &, const Module &) {}
  /// What a pointer argument should hold that lies `offset` bytes into a buffer, and holds `given` so far.
  virtual char *pointerInto(size_t buffer, int64_t offset, char *given) = 0;
  /// Restores what a launch has overwritten.
  virtual void reset(const Module &module) = 0;
  virtual std::vector<Output> outputs(const Module &module) = 0;

  /// One for each pointer argument, behind the one that loaded pointers point into.
  std::vector<Buffer> buffers;
};

class GeneratedMemory : public Memory {
public:
  GeneratedMemory(const Setup &setup, int scale) : Memory(setup) {
    for (Buffer &buffer : buffers) {
      buffer.bytes *= scale;
      buffer.margin *= scale;
      buffer.allocate();
      buffer.fill(buffers.front().start);
    }
  }

  char *pointerInto(size_t buffer, int64_t offset, char *) override { return buffers.at(buffer).start + offset; }

  void reset(const Module &) override {
    for (const Buffer &buffer : buffers)
      if (buffer.isWritten)
        buffer.fill(buffers.front().start);
  }

  std::vector<Output> outputs(const Module &) override {
    std::vector<Output> written;
    for (const Buffer &buffer : buffers)
      if (buffer.isWritten)
        written.push_back({buffer.start, buffer.bytes, buffer.stride, buffer.fields});
    return written;
  }
};

} // namespace warplint
