// Other data and other flags for an input whose sizes stay as they are.
#pragma once

#include "checks/verify/Runs.h"

namespace warplint::verify {

/// The kinds to try for a first sound input. As indices, scattered integers make threads race, and negative floats
/// stray.
constexpr auto kFirstData =
    std::to_array<std::pair<Data::Reals, Data::Integers>>({{Data::Reals::Plain, Data::Integers::Small},
                                                           {Data::Reals::Plain, Data::Integers::Distinct},
                                                           {Data::Reals::Plain, Data::Integers::Rising},
                                                           {Data::Reals::Positive, Data::Integers::Distinct}});

/// What every comparison runs: floats with all their digits, the other order of threads, and the code's own thresholds.
std::vector<Input> essentialData(const Input &base, const Runs &runs);
/// Signs, ties, zeros, extremes and orders.
std::vector<Input> otherData(const Input &base, const Runs &runs);
/// What makes `<` and `<=` part: few values, one value, and the thresholds.
std::vector<Input> tiedData(const Input &base, const Runs &runs);
/// Each flag, enum and pointer in turn; and each float.
std::vector<Input> otherChoices(const Input &base, const Runs &runs);
std::vector<Input> otherReals(const Input &base, const Runs &runs);
/// Data and floats that may bring an unseen outcome about, by what its condition compared.
std::vector<Input> dataTowards(const Coverage::Goal &goal, const Runs &runs);

/// The input, with the thresholds among its data.
Input withMarks(const Input &input, const Runs &runs);

/// Where the old version is unsound with the input's integers, it gets those of `base`.
Runs::Summary attemptData(Runs &runs, Input input, const Input &base, int64_t steps);

} // namespace warplint::verify
