#include "driver/output/Report.h"

#include "checks/finding/FindingJson.h"
#include "checks/target/Rates.h"
#include "driver/output/Output.h"
#include "driver/output/Ranking.h"
#include "driver/output/ReportPage.h"
#include "driver/output/Table.h"
#include "validation/Profile.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace json = llvm::json;
namespace {

using Row = Ranking::Row;

constexpr llvm::StringLiteral kKey =
    "Lane and sector use are counted in the model. Figures marked ~ are estimated. Those marked * are measured.";

/// Of the profiled program's GPU time. A library's kernels have no row, and show what they are by name and by counter.
double shareIn(llvm::StringRef wanted, const Measurements &measurements, llvm::ArrayRef<Row> rows) {
  double time = 0;
  for (const KernelMeasurement &kernel : measurements.kernels) {
    const Row *row = llvm::find_if(rows, [&](const Row &known) { return known.measured == &kernel; });
    llvm::StringRef own = kernel.tensorUse > 0.01                         ? bucket::kMatrix
                          : llvm::StringRef(kernel.name).contains("gemm") ? bucket::kEligible
                                                                          : bucket::kSimt;
    if (row != rows.end())
      own = row->fitness.bucket;
    time += own == wanted ? kernel.totalMicroseconds : 0;
  }
  return time / measurements.gpuMicroseconds();
}

std::string percent(std::optional<double> fraction) {
  return fraction ? llvm::formatv("{0:P0}", *fraction).str() : "-";
}

/// "18 (72%), 20 (11%)"; a line in another file has the file's name.
std::string describeLines(const Fitness &row) {
  constexpr size_t kMostShown = 3;
  const auto describe = [&](const LineShare &line) {
    return llvm::formatv("{0} ({1:P0})",
                         line.place.file == row.place.file ? std::to_string(line.place.line) : fileAndLine(line.place),
                         line.share)
        .str();
  };
  return row.lines.empty()
             ? "-"
             : llvm::join(llvm::map_range(llvm::ArrayRef(row.lines).take_front(kMostShown), describe), ", ");
}

std::string microsecondsIn(std::optional<double> time) {
  return time ? llvm::formatv(*time < 10 ? "{0:f1}" : "{0:f0}", *time).str() : "-";
}

std::string describeTime(const Fitness &row) {
  return row.leastMicroseconds ? microsecondsIn(row.leastMicroseconds) + " to " + microsecondsIn(row.mostMicroseconds)
                               : microsecondsIn(row.microseconds);
}

/// One line for all of them, in its place by cost.
void addLibraryLine(const Ranking &ranking, Table &table) {
  const std::vector<std::string> &heading = table.rows.front();
  std::vector<std::string> cells(heading.size(), "-");
  cells.front() = llvm::formatv("library kernels ({0})", ranking.library.names.size());
  if (ranking.basis == Ranking::Basis::Recorded)
    cells[llvm::find(heading, "*share") - heading.begin()] = percent(ranking.library.cost / ranking.total);
  table.rows.insert(table.rows.begin() + 1 + static_cast<ptrdiff_t>(ranking.library.position), std::move(cells));
}

Table tableOf(const Ranking &ranking, bool isMeasured) {
  constexpr size_t kLongestName = 40;
  const llvm::ArrayRef<Row> rows = ranking.rows;
  Table table{{{"kernel or call", "place", "bucket", "lanes", "sectors", "~flop/byte", "~roof", "~occupancy",
                "top finding", "~µs", "~lines"}}};
  const bool isRecorded = ranking.basis == Ranking::Basis::Recorded ||
                          llvm::any_of(rows, [](const Row &row) { return row.fitness.launches > 0; });
  if (isRecorded)
    llvm::append_values(table.rows.front(), "launches", "~share", "*recorded µs", "*share");
  if (isMeasured)
    llvm::append_values(table.rows.front(), "*µs", "*GB/s", "*occupancy", "*of peak");
  for (const Row &row : rows) {
    const Fitness &fitness = row.fitness;
    const std::string name = fitness.name.size() > kLongestName ? plainKernelName(fitness.name).str() : fitness.name;
    std::vector<std::string> &cells = table.rows.emplace_back(std::vector<std::string>{
        name + (row.isPartial ? " (in part)" : ""), fileAndLine(fitness.place), fitness.bucket,
        percent(fitness.laneUse), percent(fitness.sectorEfficiency),
        fitness.intensity ? llvm::formatv("{0:f1}", *fitness.intensity).str() : "-",
        fitness.roof.empty() ? "-" : fitness.roof,
        fitness.occupancy ? percent(fitness.occupancy) + (*fitness.occupancy < 1 ? " (" + fitness.limiter + ")" : "")
                          : "-",
        row.findings.empty()
            ? "-"
            : llvm::formatv("{0}:{1}{2}", nameOf(row.findings.front().check), row.findings.front().place.line,
                            row.findings.front().severity == Severity::Note ? " (note)" : "")
                  .str(),
        describeTime(fitness), describeLines(fitness)});
    if (isRecorded)
      llvm::append_values(cells, fitness.launches > 0 ? std::to_string(fitness.launches) : "-",
                          percent(row.predictedShare), microsecondsIn(fitness.recordedMicroseconds),
                          percent(row.recordedShare));
    if (row.measured)
      llvm::append_values(cells, llvm::formatv("{0:f0}", row.measured->microseconds),
                          llvm::formatv("{0:f0}", row.gigabytesPerSecond()), percent(row.measured->occupancy),
                          percent(row.shareOfPeak().first) + " " + row.shareOfPeak().second.str());
    cells.resize(table.rows.front().size(), "-");
  }
  if (!ranking.library.names.empty())
    addLibraryLine(ranking, table);
  return table;
}

/// Those that some row was judged for.
std::vector<Target> targetsOf(const Summary &summary, llvm::ArrayRef<Row> rows) {
  std::vector<Target> targets;
  for (const Target &target : allTargets())
    if (const auto named = summary.gpus.find(target.name.str());
        llvm::any_of(rows, [&](const Row &row) { return row.fitness.target == target.name; }))
      targets.push_back(named == summary.gpus.end() ? target : target.on(named->second));
  return targets;
}

std::vector<std::string> remarksOn(const Summary &summary, llvm::ArrayRef<Row> rows) {
  std::vector<std::string> remarks{kKey.str()};
  for (const Target &target : targetsOf(summary, rows))
    if (!target.rates.isMeasured)
      remarks.push_back(llvm::formatv(
          "The times for {0} come from the {1}'s nominal peaks and an H100's latencies, and are not measured.{2}",
          target.name, target.gpu.name,
          target.gpu.baseMegahertz > 0 ? " They are at its base clock, as Nsight Compute runs it." : ""));
  if (!summary.measurements)
    return remarks;
  const Measurements &measured = *summary.measurements;
  remarks.push_back("Measured on " + measured.gpu + ", at each kernel's first launch" +
                    (measured.gpuMicroseconds() > 0 ? "." : " on generated inputs."));
  if (measured.gpuMicroseconds() > 0)
    remarks.push_back(llvm::formatv("Kernels took {0:f1} ms of the program's {1:f1} ms. Of their time, {2:P0} is on "
                                    "the matrix path and {3:P0} more is eligible for it.",
                                    measured.gpuMicroseconds() / 1000, measured.programMicroseconds / 1000,
                                    shareIn(bucket::kMatrix, measured, rows),
                                    shareIn(bucket::kEligible, measured, rows)));
  return remarks;
}

json::Object jsonOf(const Summary &summary, const Ranking &ranking) {
  const llvm::ArrayRef<Row> rows = ranking.rows;
  json::Array list;
  json::Object peaks;
  for (const Row &row : rows) {
    json::Value value = toJSON(row.fitness);
    json::Object &fields = *value.getAsObject();
    fields["findings"] = row.findings;
    fields["partial"] = row.isPartial;
    if (row.predictedShare)
      (*fields.getObject("estimated"))["share"] = rounded(*row.predictedShare);
    if (row.recordedShare)
      (*fields.getObject("recorded"))["share"] = rounded(*row.recordedShare);
    if (row.measured)
      fields["measured"] = json::Object{{"microseconds", rounded(row.measured->microseconds)},
                                        {"gigabytesPerSecond", rounded(row.gigabytesPerSecond())},
                                        {"occupancy", rounded(row.measured->occupancy)},
                                        {"shareOfPeak", rounded(row.shareOfPeak().first)},
                                        {"peak", row.shareOfPeak().second}};
    list.push_back(std::move(value));
  }
  for (const Target &target : targetsOf(summary, rows))
    peaks[target.name] = json::Object{{"gpu", target.gpu.name},
                                      {"laneTeraflops", rounded(target.laneTeraflops())},
                                      {"matrixTeraflops", target.gpu.matrixTeraflops},
                                      {"gigabytesPerSecond", target.gpu.gigabytesPerSecond},
                                      {"ratesMeasured", target.rates.isMeasured}};
  json::Object root{
      {"version", 1}, {"rows", std::move(list)}, {"skipped", gapsOf(summary)}, {"peaks", std::move(peaks)}};
  if (!summary.unmatchedLaunches.empty())
    root["unmatchedLaunches"] = jsonTexts(summary.unmatchedLaunches);
  if (ranking.library.cost > 0)
    root["libraryKernels"] = json::Object{{"microseconds", rounded(ranking.library.cost)},
                                          {"share", rounded(ranking.library.cost / ranking.total)}};
  if (summary.measurements && summary.measurements->gpuMicroseconds() > 0)
    root["program"] = json::Object{{"microseconds", rounded(summary.measurements->programMicroseconds)},
                                   {"gpuMicroseconds", rounded(summary.measurements->gpuMicroseconds())},
                                   {"matrixShare", rounded(shareIn(bucket::kMatrix, *summary.measurements, rows))},
                                   {"eligibleShare", rounded(shareIn(bucket::kEligible, *summary.measurements, rows))}};
  return root;
}

} // namespace

llvm::Error writeReport(Format format, const Summary &summary, llvm::raw_ostream &out) {
  const Ranking ranking(summary);
  if (format == Format::Json) {
    out << llvm::formatv("{0:2}\n", json::Value(jsonOf(summary, ranking)));
    return llvm::Error::success();
  }
  const Table table = tableOf(ranking, summary.measurements.has_value());
  const std::vector<std::string> remarks = remarksOn(summary, ranking.rows);
  if (format == Format::Html)
    return writePage(summary, ranking, table, remarks, jsonOf(summary, ranking), out);
  (table.*(format == Format::Text ? &Table::writeText : &Table::writeMarkdown))(out);
  for (const std::string &remark : remarks)
    out << '\n' << (format == Format::Text ? remark : markdownText(remark)) << '\n';
  // As text, they are on stderr already.
  for (const Remark &gap : format == Format::Markdown ? gapsOf(summary) : std::vector<Remark>())
    out << "\n- " << markdownText(fileAndLine(gap.place) + ": " + gap.message) << '\n';
  return llvm::Error::success();
}

} // namespace warplint
