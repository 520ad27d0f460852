// What `warplint compare` says of one entry.
#pragma once

#include "checks/finding/Place.h"

#include <llvm/Support/JSON.h>

namespace warplint {

struct Comparison {
  /// From the best to the worst. `Reordered` results are equal over the reals.
  enum class Results : uint8_t { Same, Reordered, Unknown, Different };

  /// A name and its value, as text.
  using Setting = std::pair<std::string, std::string>;
  struct Witness {
    /// The scalars, the null pointers, and the launch of a kernel that nothing launches.
    std::vector<Setting> arguments;
    /// The buffers whose contents matter. All others hold zeros.
    std::vector<Setting> inputs;
    /// Empty where the new version goes wrong before it ends.
    std::string element, before, after;
    /// The stores; or the fault, and the other access that it involves.
    std::optional<Place> oldPlace, newPlace, otherPlace;
  };
  /// The model's time for all launches of a kernel; 0 in a version that does not launch it.
  struct KernelTimes {
    std::string name;
    double before = 0, after = 0;
  };

  bool passes() const { return results <= Results::Reordered; }

  std::string entry;
  Place place;
  Results results = Results::Unknown;
  std::string reason;
  /// What the reason speaks of.
  std::optional<Place> cause;
  std::optional<Witness> witness;
  /// Whether the two versions are the same code, which is not run.
  bool isUnchanged = false;
  std::optional<double> speedup;
  /// The sizes that the times are for.
  std::vector<Setting> timedAt;
  std::vector<KernelTimes> kernels;
};

llvm::StringRef nameOf(Comparison::Results results);
llvm::json::Value toJSON(const Comparison &comparison);
bool fromJSON(const llvm::json::Value &json, Comparison &comparison, llvm::json::Path path);

} // namespace warplint
