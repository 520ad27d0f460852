// A capture, loaded at new addresses, with the pointers in it moved to match.
#pragma once

#include "Memory.cuh"
#include "System.h"

#include <algorithm>
#include <cstring>

namespace warplint {

class CapturedMemory : public Memory {
public:
  explicit CapturedMemory(const Setup &setup) : Memory(setup) {
    // A what-if may stray a little past either end.
    constexpr uint64_t kMargin = 1 << 22, kAlignment = 512;
    for (const auto &[word, text] : setup) {
      if (word != "memory")
        continue;
      Region region;
      std::istringstream(text) >> region.address >> region.bytes >> region.file >> region.symbol;
      // Each module has string literals of its own, and nvcc numbers them anew after an edit.
      region.isLiteral = region.symbol.rfind("$str", 0) == 0 || region.symbol.rfind("__unnamed_", 0) == 0;
      require(cudaMalloc(&region.pristine, region.bytes));
      if (region.symbol.empty()) {
        const uint64_t margin = std::min(kMargin, region.bytes / kAlignment * kAlignment * 32 + 32 * kAlignment);
        require(cudaMalloc(&region.live, region.bytes + 2 * margin));
        require(cudaMemset(region.live, 0, region.bytes + 2 * margin));
        region.live += margin + region.address % kAlignment;
      }
      regions[region.address] = region;
    }
    noteArguments(setup);
    for (auto &[address, region] : regions)
      load(region);
  }

  void relocate(std::string &bytes, const Module &module) override {
    forEachPointer(bytes, [&](size_t at, Region &target, uint64_t offset) {
      const char *moved = placeOf(target, module) + offset;
      std::memcpy(&bytes[at], &moved, sizeof(moved));
    });
  }

  char *pointerInto(size_t buffer, int64_t offset, char *given) override {
    buffers.at(buffer).start = given - offset;
    anchors[given] = &buffers[buffer];
    return given;
  }

  void reset(const Module &module) override {
    for (auto &[address, region] : regions) {
      char *place = placeOf(region, module);
      if (!place || region.isLiteral)
        continue;
      require(cudaMemcpy(place, region.pristine, region.bytes, cudaMemcpyDeviceToDevice));
      for (const Link &link : region.linksToVariables) {
        const char *moved = placeOf(*link.target, module) + link.offset;
        require(cudaMemcpy(place + link.at, &moved, sizeof(moved), cudaMemcpyHostToDevice));
      }
    }
  }

  /// All of it. An allocation may hold several buffers, each of which starts where an argument points.
  std::vector<Output> outputs(const Module &module) override {
    std::vector<Output> all;
    for (auto &[address, region] : regions) {
      if (region.isLiteral)
        continue;
      char *start = placeOf(region, module), *const end = start + (start ? region.bytes : 0);
      // Each module has its variables at addresses of its own.
      for (const Link &link : region.linksToVariables)
        if (start)
          require(cudaMemset(start + link.at, 0, sizeof(char *)));
      do {
        const auto anchor = anchors.find(start), next = anchors.upper_bound(start);
        const Buffer &layout = anchor != anchors.end() ? *anchor->second : buffers.front();
        char *const stop = next != anchors.end() && next->first < end ? next->first : end;
        all.push_back({start, stop - start, layout.stride, layout.fields});
        start = stop;
      } while (start != end);
    }
    return all;
  }

private:
  struct Region;
  struct Link {
    size_t at;
    Region *target;
    uint64_t offset;
  };
  struct Region {
    uint64_t address = 0, bytes = 0;
    /// `symbol` is a variable's.
    std::string file, symbol;
    bool isLiteral = false;
    char *live = nullptr, *pristine = nullptr;
    std::vector<Link> linksToVariables;
    std::map<CUmodule, char *> places;
  };

  /// A pointer may stand just past the end of what it points to.
  template <typename Visit> void forEachPointer(const std::string &bytes, Visit visit) {
    if (regions.empty())
      return;
    const uint64_t first = regions.begin()->first, last = regions.rbegin()->first + regions.rbegin()->second.bytes;
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
      uint64_t word = 0;
      std::memcpy(&word, &bytes[at], sizeof(word));
      if (word < first || word > last)
        continue;
      if (Region &target = std::prev(regions.upper_bound(word))->second; word - target.address <= target.bytes)
        visit(at, target, word - target.address);
    }
  }

  void noteArguments(const Setup &setup) {
    std::string digits;
    for (const auto &[word, text] : setup) {
      digits = word == "bytes" ? text : digits;
      size_t offset = 0, buffer = 0;
      if (word != "pointer" || !(std::istringstream(text) >> offset >> buffer) || 2 * offset >= digits.size())
        continue;
      const uint64_t address = __builtin_bswap64(std::stoull(digits.substr(2 * offset, 16), nullptr, 16));
      const std::vector<Field> &fields = buffers.at(buffer).fields;
      holdsNumbers[address] = !fields.empty() && std::all_of(fields.begin(), fields.end(), [](const Field &field) {
        return field.fill == Field::Real || field.width == 2 || field.width == 4;
      });
    }
  }

  /// Two neighbouring indices can look like an address, so an argument's type overrules the look of what it points to.
  bool isNumber(const Region &region, size_t at) const {
    const auto next = holdsNumbers.upper_bound(region.address + at);
    return next != holdsNumbers.begin() && std::prev(next)->first >= region.address && std::prev(next)->second;
  }

  /// In parts, since fresh pages cost more than the copy.
  void load(Region &region) {
    constexpr uint64_t kPart = 1 << 24;
    std::ifstream file("captures/" + region.file, std::ios::binary);
    std::string bytes;
    for (uint64_t start = 0; start < region.bytes; start += kPart) {
      bytes.resize(std::min(kPart, region.bytes - start));
      if (!file.read(bytes.data(), bytes.size()))
        throw std::runtime_error("the bundle's captures/" + region.file + " is missing or cut short");
      forEachPointer(bytes, [&](size_t at, Region &target, uint64_t offset) {
        if (isNumber(region, start + at))
          return;
        if (const char *moved = target.live + offset; target.symbol.empty())
          std::memcpy(&bytes[at], &moved, sizeof(moved));
        else
          region.linksToVariables.push_back({start + at, &target, offset});
      });
      require(cudaMemcpy(region.pristine + start, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    }
  }

  /// Null for a variable that the module does not have. The symbol of a static one differs from build to build.
  static char *placeOf(Region &region, const Module &module) {
    if (region.symbol.empty())
      return region.live;
    const auto [place, isNew] = region.places.try_emplace(module.handle);
    if (!isNew)
      return place->second;
    const auto plainNameOf = [](const std::string &symbol) {
      const std::string name = symbol.rfind("_Z", 0) == 0 ? runner::demangle(symbol) : symbol;
      return name.substr(name.rfind(':') + 1);
    };
    runner::Words symbols = runner::split(runner::readFile(module.path), '\0');
    symbols.insert(symbols.begin(), region.symbol);
    const std::string wanted = plainNameOf(region.symbol);
    for (const std::string &symbol : symbols) {
      CUdeviceptr address = 0;
      if (size_t bytes = 0; plainNameOf(symbol) == wanted &&
                            cuModuleGetGlobal(&address, &bytes, module.handle, symbol.c_str()) == CUDA_SUCCESS &&
                            bytes == region.bytes)
        return place->second = reinterpret_cast<char *>(address);
    }
    return nullptr;
  }

  /// By the address that each had in the program.
  std::map<uint64_t, Region> regions;
  std::map<char *, const Buffer *> anchors;
  /// For each address that an argument had, whether its elements are of a type that cannot hold a pointer.
  std::map<uint64_t, bool> holdsNumbers;
};

} // namespace warplint
