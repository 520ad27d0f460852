// Other data and other flags for an input whose sizes stay as they are.
#pragma once

#include "checks/verify/Runs.h"

namespace warplint::verify {

/// The kinds of integers to try for a first sound input. Scattered ones make threads race where they are indices.
constexpr std::array kFirstIntegers{Data::Integers::Small, Data::Integers::Distinct, Data::Integers::Rising};

/// What every comparison runs: floats with all their digits, the other order of threads, and the code's own thresholds.
std::vector<Input> essentialData(const Input &base, const Runs &runs);
/// Signs, ties, zeros, extremes and orders.
std::vector<Input> otherData(const Input &base, const Runs &runs);
/// Each flag, enum, float and pointer in turn.
std::vector<Input> otherScalars(const Input &base, const Runs &runs);
/// Data and floats that may bring an unseen outcome about, by what its condition compared.
std::vector<Input> dataTowards(const Coverage::Goal &goal, const Runs &runs);

/// The input, with the thresholds among its data.
Input withMarks(const Input &input, const Runs &runs);

/// Where the old version is unsound with the input's integers, it gets those of `base`.
Runs::Summary attemptData(Runs &runs, Input input, const Input &base, int64_t steps);

} // namespace warplint::verify
