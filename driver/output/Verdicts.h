// Validation's results in words and tables, for every format.
#pragma once

#include "driver/output/Table.h"
#include "driver/summary/Summary.h"

namespace warplint {

/// "confirmed: 3.1 times faster with a what-if (...)".
std::string describe(const Validation &validation);

struct TitledTable {
  std::string title;
  Table table;
};

/// The verdicts and, where a program was profiled, its kernels and the lines that were missed.
std::vector<TitledTable> validationTables(const Summary &summary);

} // namespace warplint
