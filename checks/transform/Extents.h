// A launch's sizes as both code and numbers, so that a step says once what becomes of them.
#pragma once

#include "checks/target/Target.h"

#include <functional>
#include <optional>
#include <string>

namespace warplint {

struct Size {
  /// From the tightest to the loosest.
  enum class Binding : uint8_t { Word, Product, Sum, Loose };

  /// A literal. Arithmetic on those is done at once.
  Size(int64_t number = 1) : code(std::to_string(number)), value(number), isLiteral(true) {}
  Size(std::string code, int64_t value, Binding binding = Binding::Word)
      : code(std::move(code)), value(value), binding(binding) {}

  Size operator*(const Size &factor) const;
  Size operator/(const Size &divisor) const;
  Size operator+(const Size &term) const;
  Size dividedRoundingUp(const Size &divisor) const;
  /// `then` where this is a multiple of `factor`.
  Size ifMultipleOf(const Size &factor, const Size &then, const Size &otherwise) const;

  std::string code;
  int64_t value;
  Binding binding = Binding::Word;
  bool isLiteral = false;

private:
  std::string within(Binding loosest) const { return binding > loosest ? "(" + code + ")" : code; }
};

struct Extents {
  std::array<Size, 3> grid, block;
  /// By parameter.
  std::vector<Size> arguments;
  /// For the `unsigned` parameters that a step has put after those.
  std::vector<Size> addedArguments;
  /// Where a function of the user's makes the grid, the arguments of that.
  std::vector<Size> gridArguments;
};

using Relaunch = std::function<void(Extents &)>;

struct Shape {
  Dim3 grid{}, block{};

  auto operator<=>(const Shape &) const = default;
};

} // namespace warplint
