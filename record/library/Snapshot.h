// Saves the device memory that a launch can reach. Knows nothing of CUDA.
//
// Guarantees: a manifest is written only after all that it names. Equal contents are stored once.
// Assumes: a pointer is an aligned word, and the device's memory lies in the process's address space.
#pragma once

#include "Tally.h"

// No <filesystem>: GCC 8's crashes a library that is loaded beside a newer C++ runtime, such as conda's.
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unistd.h>
#include <vector>

namespace warplint::recorder {

/// An allocation, or a variable with its symbol.
struct Region {
  uint64_t address = 0, bytes = 0;
  std::string symbol;
};

class DeviceMemory {
public:
  virtual ~DeviceMemory() = default;
  virtual std::optional<Region> allocationAt(uint64_t address) const = 0;
  virtual bool read(const Region &region, char *into) const = 0;
};

/// The manifest's name, or why there is none.
struct Snapshot {
  std::string name, problem;
  uint64_t bytes = 0;
};

class SnapshotWriter {
public:
  explicit SnapshotWriter(const std::string &folder) : folder(folder + '/') {}

  Snapshot write(const DeviceMemory &memory, const std::vector<std::string> &parameters,
                 const std::vector<Region> &variables) {
    Search search{memory};
    for (const Region &variable : variables)
      search.add(variable);
    for (const std::string &bytes : parameters)
      search.scan(bytes, /*isData=*/false);
    std::string manifest = "capture " + std::to_string(kCaptureVersion) + '\n';
    uint64_t reached = 0;
    for (size_t next = 0; next < search.found.size() && search.bytes <= kMostCaptureBytes; ++next) {
      const Region region = search.found[next];
      // Fresh pages cost more than the copy.
      buffer.resize(std::max<size_t>(buffer.size(), region.bytes));
      if (!memory.read(region, buffer.data()))
        return {"", "some of its memory could not be read"};
      const std::string_view contents(buffer.data(), region.bytes);
      reached += region.bytes;
      search.scan(contents, /*isData=*/true);
      const std::string name = nameFor(contents) + ".bin";
      manifest += "memory " + std::to_string(region.address) + ' ' + std::to_string(region.bytes) + ' ' + name +
                  (region.symbol.empty() ? "" : ' ' + region.symbol) + '\n';
      if (access((folder + name).c_str(), F_OK) == 0)
        continue;
      if (written + region.bytes > kMostCapturesBytes)
        return {"",
                "its process has captured " + std::to_string(kMostCapturesBytes >> 30) + " GiB, which is the limit"};
      written += region.bytes;
      if (!store(name, contents))
        return {"", "its files could not be written"};
    }
    if (search.bytes > kMostCaptureBytes)
      return {"",
              "it can reach more than the " + std::to_string(kMostCaptureBytes >> 30) + " GiB that a capture holds"};
    const std::string name = nameFor(manifest) + ".txt";
    return store(name, manifest) ? Snapshot{name, "", reached} : Snapshot{"", "its files could not be written"};
  }

private:
  struct Search {
    void add(const Region &region) {
      if (!ends.try_emplace(region.address, region.address + region.bytes).second)
        return;
      found.push_back(region);
      bytes += region.bytes;
    }

    /// Asking the driver of every word of a buffer would take hours.
    void scan(std::string_view contents, bool isData) {
      constexpr uint64_t kAddressBits = 48, kPage = 1 << 21;
      for (size_t at = 0; at + sizeof(uint64_t) <= contents.size(); at += sizeof(uint64_t)) {
        uint64_t word = 0;
        std::memcpy(&word, &contents[at], sizeof(word));
        if (word >> 32 == 0 || word >> kAddressBits != 0 ||
            (isData && misses > kMissesAskedInFull && !isReserved(word)))
          continue;
        if (const auto after = ends.upper_bound(word);
            (after != ends.begin() && word < std::prev(after)->second) || unused.count(word / kPage) != 0)
          continue;
        if (const std::optional<Region> region = memory.allocationAt(word))
          add(*region);
        // The driver fills a page from its start.
        else if (isData && !memory.allocationAt(word / kPage * kPage) && ++misses > kMissesAskedInFull)
          unused.insert(word / kPage);
      }
    }

    /// The driver reserves each range of device addresses in the process too.
    bool isReserved(uint64_t address) {
      if (reserved.empty()) {
        std::ifstream maps("/proc/self/maps");
        char dash = 0;
        std::string rest;
        for (uint64_t start = 0, end = 0; maps >> std::hex >> start >> dash >> end && std::getline(maps, rest);)
          reserved[end] = start;
        reserved[UINT64_MAX] = reserved.empty() ? 0 : UINT64_MAX;
      }
      return reserved.upper_bound(address)->second <= address;
    }

    static constexpr uint64_t kMissesAskedInFull = 1 << 16;
    const DeviceMemory &memory;
    std::vector<Region> found = {};
    std::map<uint64_t, uint64_t> ends = {};
    std::set<uint64_t> unused = {};
    /// Each range's start, by its end.
    std::map<uint64_t, uint64_t> reserved = {};
    uint64_t bytes = 0, misses = 0;
  };

  static std::string nameFor(std::string_view contents) {
    return std::to_string(std::hash<std::string_view>()(contents)) + '-' + std::to_string(contents.size());
  }

  /// Another process may be storing the same.
  bool store(const std::string &name, std::string_view contents) const {
    const std::string path = folder + name, draft = path + '.' + std::to_string(getpid());
    const bool isWhole = static_cast<bool>(std::ofstream(draft, std::ios::binary) << contents << std::flush);
    if (!isWhole)
      unlink(draft.c_str());
    return isWhole && std::rename(draft.c_str(), path.c_str()) == 0;
  }

  /// With its slash.
  std::string folder;
  std::vector<char> buffer;
  uint64_t written = 0;
};

} // namespace warplint::recorder
