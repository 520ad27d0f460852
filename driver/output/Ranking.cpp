#include "driver/output/Ranking.h"

#include "validation/Profile.h"

#include <llvm/Demangle/Demangle.h>

#include <numeric>

namespace warplint {
namespace {

using Row = Ranking::Row;
using Basis = Ranking::Basis;

/// A kernel's name may be in several files; a finding in it leads back to its own through its place or its notes.
bool belongsTo(const Finding &finding, const Fitness &row) {
  if (row.isLibraryCall)
    return finding.place == row.place;
  return plainKernelName(finding.kernel) == plainKernelName(row.name) &&
         (finding.place.file == row.place.file ||
          llvm::any_of(finding.notes, [&](const Remark &note) { return note.place.file == row.place.file; }));
}

std::vector<Row> rowsOf(const Summary &summary) {
  std::vector<Row> rows;
  for (const Fitness &fitness : summary.rows) {
    Row &row = rows.emplace_back(Row{fitness});
    row.isPartial =
        llvm::any_of(summary.incomplete, [&](const KernelResult &kernel) { return kernel.place == fitness.place; });
    for (const Finding &finding : llvm::concat<const Finding>(summary.findings, summary.hiddenNotes))
      if (belongsTo(finding, fitness))
        row.findings.push_back(finding);
    for (const KernelMeasurement &kernel :
         summary.measurements ? llvm::ArrayRef(summary.measurements->kernels) : llvm::ArrayRef<KernelMeasurement>())
      if (kernel.name == plainKernelName(fitness.name) && kernel.microseconds > 0)
        row.measured = &kernel;
  }
  const auto totalOf = [](const Row &row, std::optional<double> time) {
    return static_cast<double>(row.fitness.launches) * time.value_or(0);
  };
  double predicted = 0;
  for (const Row &row : rows)
    predicted += totalOf(row, row.fitness.microseconds);
  for (Row &row : rows) {
    if (row.fitness.launches > 0 && predicted > 0)
      row.predictedShare = totalOf(row, row.fitness.microseconds) / predicted;
    if (row.fitness.recordedMicroseconds && summary.recordedMicroseconds > 0)
      row.recordedShare = totalOf(row, row.fitness.recordedMicroseconds) / summary.recordedMicroseconds;
  }
  return rows;
}

/// Where the size comes at run time, what the busiest unit needs at the assumed one.
double oneLaunchOf(const Fitness &row) {
  return row.microseconds.value_or(row.units.empty() ? 0 : *llvm::max_element(llvm::make_second_range(row.units)));
}

double costOf(const Row &row, Basis basis, llvm::ArrayRef<Row> rows) {
  const auto launches = static_cast<double>(row.fitness.launches);
  if (basis == Basis::Recorded)
    return launches * row.fitness.recordedMicroseconds.value_or(0);
  if (basis != Basis::Profiled)
    return (basis == Basis::Counted ? launches : 1) * oneLaunchOf(row.fitness);
  // The profile does not tell namesakes apart, and their time must count once.
  const auto namesakes = llvm::count_if(rows, [&](const Row &other) { return other.measured == row.measured; });
  return row.measured ? row.measured->totalMicroseconds / static_cast<double>(namesakes) : 0;
}

std::vector<Row> byCost(llvm::ArrayRef<Row> rows) {
  std::vector<size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  const auto keyOf = [&](size_t index) {
    return std::tuple(rows[index].cost, rows[index].predictedShare, oneLaunchOf(rows[index].fitness), ~index);
  };
  llvm::sort(order, [&](size_t a, size_t b) { return keyOf(a) > keyOf(b); });
  const auto sorted = llvm::map_range(order, [&](size_t index) { return rows[index]; });
  return {sorted.begin(), sorted.end()};
}

} // namespace

std::pair<double, llvm::StringRef> Row::shareOfPeak() const {
  if (fitness.bucket == bucket::kMatrix || fitness.bucket == bucket::kEligible)
    return {measured->tensorUse, "matrix"};
  return std::max<std::pair<double, llvm::StringRef>>({measured->dramUse, "DRAM"}, {measured->computeUse, "lanes"});
}

Ranking::Ranking(const Summary &summary) : rows(rowsOf(summary)) {
  const double profiled = summary.measurements ? summary.measurements->gpuMicroseconds() : 0;
  if (summary.recordedMicroseconds > 0)
    basis = Basis::Recorded;
  else if (profiled > 0)
    basis = Basis::Profiled;
  else if (llvm::any_of(rows, [](const Row &row) { return row.fitness.launches > 0; }))
    basis = Basis::Counted;

  double listed = 0;
  for (Row &row : rows) {
    row.cost = costOf(row, basis, rows);
    listed += row.cost;
  }
  rows = byCost(rows);
  total = basis == Basis::Recorded ? summary.recordedMicroseconds : basis == Basis::Profiled ? profiled : listed;

  for (const std::string &symbol : summary.unmatchedLaunches)
    library.names.push_back(plainKernelName(llvm::demangle(symbol)).str());
  if (!library.names.empty())
    library.cost = std::max(total - listed, 0.0);
  library.position = llvm::count_if(rows, [&](const Row &row) { return row.cost >= library.cost; });
}

const Row *Ranking::ownerOf(const Finding &finding) const {
  const Row *owner = nullptr;
  for (const Row &row : rows)
    if (belongsTo(finding, row.fitness) &&
        (!owner || (row.fitness.name == finding.kernel && owner->fitness.name != finding.kernel)))
      owner = &row;
  return owner;
}

double Ranking::savingOf(const Finding &finding, const Row &row) const {
  const auto savedOf = [](double time, double gain) { return time * (1 - 1 / std::max(gain, 1.0)); };
  const std::optional<Validation> &seen = finding.validation;
  if (seen && (seen->verdict == Verdict::Refuted || seen->verdict == Verdict::Harmless))
    return 0;
  if (seen && seen->verdict == Verdict::Confirmed && seen->speedup) {
    const double launches =
        basis == Basis::Profiled && row.measured ? row.measured->launches : static_cast<double>(row.fitness.launches);
    // The kernel's other launches may be far longer than the one that was timed, and gain nothing.
    return savedOf(launches > 0 && seen->original ? std::min(row.cost, launches * seen->original->median) : row.cost,
                   *seen->speedup);
  }
  // A finding may hold for only some of the recorded launches.
  const double whole = savedOf(row.cost, finding.speedup.value_or(1));
  return basis == Basis::Recorded || basis == Basis::Counted
             ? std::min(whole, finding.savedMicroseconds.value_or(whole))
             : whole;
}

} // namespace warplint
