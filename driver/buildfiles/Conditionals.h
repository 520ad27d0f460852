// The `if` blocks that are open at a line of a build script. A test that is not known leaves out all its block's arms.
#pragma once

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <vector>

namespace warplint {

class Conditionals {
public:
  void open(std::optional<bool> test) { arms.push_back(armOf(test)); }
  /// A plain `else` has a true test.
  void otherwise(std::optional<bool> test) {
    if (!arms.empty())
      arms.back() = arms.back() == Arm::Waiting ? armOf(test) : Arm::Closed;
  }
  void close() {
    if (!arms.empty())
      arms.pop_back();
  }

  bool isRead() const {
    return llvm::all_of(arms, [](Arm arm) { return arm == Arm::Taken; });
  }

private:
  /// Once an arm has been taken, or a test is unknown, no later arm is read.
  enum class Arm : uint8_t { Taken, Waiting, Closed };

  static Arm armOf(std::optional<bool> test) { return !test ? Arm::Closed : *test ? Arm::Taken : Arm::Waiting; }

  std::vector<Arm> arms;
};

} // namespace warplint
