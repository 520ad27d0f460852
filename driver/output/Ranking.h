// The report's rows in order of cost, and what their findings could win.
#pragma once

#include "driver/summary/Summary.h"

namespace warplint {

/// Points into the summary that it is made from.
struct Ranking {
  explicit Ranking(const Summary &summary);

  /// What the costs are: a recording's times, a profiled program's, the model's for the launches of a recording that
  /// has no times, or the model's for one launch of each kernel.
  enum class Basis : uint8_t { Recorded, Profiled, Counted, Estimated };

  struct Row {
    double gigabytesPerSecond() const { return measured->dramBytes / measured->microseconds / 1000; }
    /// A product is held to the matrix units, and any other kernel to the busier of the lanes and DRAM.
    std::pair<double, llvm::StringRef> shareOfPeak() const;

    const Fitness &fitness;
    std::vector<Finding> findings;
    const KernelMeasurement *measured = nullptr;
    bool isPartial = false;
    /// Of the recorded program's time: by the predictions for the kernels in the report, and as it was measured.
    std::optional<double> predictedShare, recordedShare;
    /// In microseconds; 0 where there is no figure on the ranking's basis.
    double cost = 0;
  };

  /// The program's kernels that are in none of the files.
  struct Library {
    std::vector<std::string> names;
    /// All of the program's time that no row has.
    double cost = 0;
    /// How many rows come before it.
    size_t position = 0;
  };

  /// The row that a finding is shown under, or null: a template's finding is in the row of every instance.
  const Row *ownerOf(const Finding &finding) const;
  /// What curing the finding takes off the row's cost: as it was measured if it was, and otherwise as estimated.
  double savingOf(const Finding &finding, const Row &row) const;

  Basis basis = Basis::Estimated;
  std::vector<Row> rows;
  Library library;
  /// What the costs are shares of.
  double total = 0;
};

} // namespace warplint
