// What a program prints, as a check of its results where the user gives no other.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warplint {

class Printout {
public:
  /// Keeps what two runs of the original have in common.
  Printout(llvm::StringRef first, llvm::StringRef second);

  /// How another run's output differs; empty if it does not.
  std::string differenceFrom(llvm::StringRef output) const;

private:
  /// Unset where they vary.
  std::optional<std::set<std::string>> words;
  /// Those on lines that speak of no time or speed. Each is unset where it varies, and all are where their count does.
  std::optional<std::vector<std::optional<double>>> numbers;
};

} // namespace warplint
