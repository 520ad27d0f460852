// The kinds of launch that one process has made. Knows nothing of CUDA.
#pragma once

#include "Snapshot.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <string>
#include <sys/mman.h>
#include <tuple>
#include <unistd.h>
#include <vector>

namespace warplint::recorder {

struct Shape {
  std::array<unsigned, 3> grid, block;
  unsigned shared;
  /// Zeros unless the launch gives them.
  std::array<unsigned, 3> cluster{};

  /// Shapes of one class take about as long as each other.
  std::array<unsigned, 4> sizeClass() const {
    unsigned doublings = 0;
    for (uint64_t blocks = uint64_t{grid[0]} * grid[1] * grid[2]; blocks > 1; blocks /= 2)
      ++doublings;
    return {doublings, block[0], block[1], block[2]};
  }
  bool operator==(const Shape &other) const {
    return grid == other.grid && block == other.block && shared == other.shared;
  }
};

/// The GPU that a launch goes to.
struct Device {
  std::string name, arch, sizes = {};
};

/// Each argument's bytes.
using Parameters = std::vector<std::string>;

class Journal {
public:
  /// Past the first of these a kernel gets an entry only for arguments of a new order of size, past `kMostOfAShape`
  /// only for a new class of shape, and past the second none.
  static constexpr size_t kExactEntries = 4, kMostEntries = 24;

  explicit Journal(const std::string &folder) {
    std::string path = folder + "/XXXXXX";
    const int file = mkostemp(path.data(), O_CLOEXEC);
    if (file < 0 || ftruncate(file, kMostTallies * sizeof(Tally)) != 0)
      return;
    void *mapped = mmap(nullptr, kMostTallies * sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    lines = open((path + ".jsonl").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    tallies = mapped == MAP_FAILED || lines < 0 ? nullptr : static_cast<Tally *>(mapped);
  }

  bool isOpen() const { return tallies != nullptr; }

  /// Whether the launch would get an entry of its own.
  bool isNew(const std::string &kernel, const Shape &shape, const Parameters &parameters, const Device &device = {}) {
    return !entryFor(kernels[{kernel, device.name, true}], shape, &parameters) && used < kMostTallies;
  }

  /// The tally that stands for this launch; null if there is no room. Launches whose `parameters` are not known
  /// have entries of their own.
  Tally *tallyFor(const std::string &kernel, const Shape &shape, const Parameters *parameters,
                  const Snapshot &snapshot = {}, const Device &device = {}) {
    std::vector<Entry> &entries = kernels[{kernel, device.name, parameters != nullptr}];
    if (const Entry *known = entryFor(entries, shape, parameters))
      return known->tally;
    const std::string line = describe(kernel, shape, parameters ? *parameters : Parameters(), snapshot, device);
    if (used == kMostTallies || write(lines, line.data(), line.size()) != static_cast<ssize_t>(line.size()))
      return nullptr;
    entries.push_back(
        {shape, parameters ? valuesIn(*parameters) : "", parameters ? sizesIn(*parameters) : "", &tallies[used++]});
    return entries.back().tally;
  }

private:
  struct Entry {
    Shape shape;
    std::string values, sizes;
    Tally *tally;
  };

  /// Null where the launch calls for a new one.
  const Entry *entryFor(const std::vector<Entry> &entries, const Shape &shape, const Parameters *parameters) const {
    const std::string values = parameters ? valuesIn(*parameters) : "", sizes = parameters ? sizesIn(*parameters) : "";
    enum Likeness : uint8_t { None, Class, Grid, ClassAndSizes, GridAndSizes, Whole };
    const Entry *nearest = nullptr;
    Likeness best = None;
    for (const Entry &entry : entries) {
      const bool isSame = entry.shape == shape, hasSizes = entry.sizes == sizes;
      const Likeness likeness = isSame && (!parameters || entry.values == values) ? Whole
                                : isSame                                          ? (hasSizes ? GridAndSizes : Grid)
                                : entry.shape.sizeClass() == shape.sizeClass()    ? (hasSizes ? ClassAndSizes : Class)
                                                                                  : None;
      if (likeness >= best)
        nearest = &entry, best = likeness;
    }
    const size_t most = best >= ClassAndSizes ? kExactEntries : best > None ? kMostOfAShape : kMostEntries;
    return best == Whole || entries.size() >= most || used == kMostTallies ? nearest : nullptr;
  }

  /// The order of size of each argument that looks like a count. Floats and addresses are all of the largest.
  static std::string sizesIn(const Parameters &parameters) {
    constexpr uint64_t kLargestCount = 1 << 28;
    std::string sizes;
    for (const std::string &bytes : parameters) {
      uint64_t number = 0;
      std::memcpy(&number, bytes.data(), bytes.size() <= sizeof(number) ? bytes.size() : 0);
      sizes += '\0';
      for (number = std::min(number, kLargestCount); number > 15; number /= 16)
        ++sizes.back();
    }
    return sizes;
  }

  /// A launch on other buffers is no other kind of launch, so of what looks like an address only the alignment counts.
  static std::string valuesIn(const Parameters &parameters) {
    std::string values;
    for (std::string bytes : parameters) {
      for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
        uint64_t word = 0;
        std::memcpy(&word, &bytes[at], sizeof(word));
        word = word >> 44 != 0 && word >> 48 == 0 ? word % 16 + 16 : word;
        std::memcpy(&bytes[at], &word, sizeof(word));
      }
      values += bytes;
    }
    return values;
  }

  static std::string describe(const std::string &kernel, const Shape &shape, const Parameters &parameters,
                              const Snapshot &snapshot, const Device &device) {
    const auto list = [](const std::array<unsigned, 3> &sizes) {
      return "[" + std::to_string(sizes[0]) + ", " + std::to_string(sizes[1]) + ", " + std::to_string(sizes[2]) + "]";
    };
    // A symbol of PTX, like a device's name, holds nothing that JSON must escape.
    std::string line = R"({"kernel": ")" + kernel + R"(", "grid": )" + list(shape.grid) + R"(, "block": )" +
                       list(shape.block) + R"(, "shared": )" + std::to_string(shape.shared) + R"(, "parameters": [)";
    for (const std::string &bytes : parameters) {
      line += &bytes == parameters.data() ? "\"" : ", \"";
      for (const unsigned char byte : bytes)
        line += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
      line += '"';
    }
    line += R"(], "gpu": ")" + device.name + R"(", "arch": ")" + device.arch + '"' + device.sizes;
    if (shape.cluster[0] != 0)
      line += R"(, "cluster": )" + list(shape.cluster);
    return line + R"(, "capture": ")" + snapshot.name + R"(", "captureProblem": ")" + snapshot.problem + "\"}\n";
  }

  /// By the kernel, the device's name, and whether the arguments are known.
  std::map<std::tuple<std::string, std::string, bool>, std::vector<Entry>> kernels;
  Tally *tallies = nullptr;
  uint64_t used = 0;
  int lines = -1;
};

} // namespace warplint::recorder
