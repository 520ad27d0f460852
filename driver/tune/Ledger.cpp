#include "driver/tune/Ledger.h"

#include "checks/finding/FindingJson.h"
#include "checks/launch/Symbols.h"
#include "driver/output/Output.h"
#include "driver/output/Table.h"

namespace warplint {

namespace json = llvm::json;

std::map<std::string, double> timesOf(llvm::ArrayRef<RecordedLaunch> launches) {
  std::map<std::string, double> times;
  for (const RecordedLaunch &launch : launches)
    times[KernelName(launch.kernel).qualified] += launch.tally.totalMicroseconds();
  return times;
}

static json::Value toJSON(const TunedKernel &kernel) {
  json::Object fields{
      {"kernel", jsonText(kernel.name)}, {"microsecondsBefore", kernel.before}, {"microsecondsAfter", kernel.after}};
  if (!kernel.place.file.empty())
    fields.insert({"file", jsonText(kernel.place.file)}), fields.insert({"line", kernel.place.line});
  fields[kernel.isEdited ? "edit" : "reason"] =
      jsonText(kernel.isEdited ? kernel.winners.front().fix.description : kernel.reason);
  return json::Value(std::move(fields));
}

void writeLedger(const Ledger &ledger, bool asJson, llvm::raw_ostream &out) {
  TunedKernel all{.name = "all kernels"}, rest;
  size_t others = 0;
  Table table{{{"kernel", "before", "after", "gain", ""}}};
  const auto addRow = [&](const TunedKernel &kernel, const std::string &remark) {
    table.rows.push_back({kernel.name, describeTime(kernel.before), describeTime(kernel.after),
                          kernel.after > 0 ? llvm::formatv("{0:f2}x", kernel.before / kernel.after).str() : "",
                          remark});
  };
  for (const TunedKernel &kernel : ledger.kernels)
    all.before += kernel.before, all.after += kernel.after;
  if (asJson) {
    out << llvm::formatv(
        "{0:2}\n",
        json::Value(json::Object{{"version", 1},
                                 {"gpu", jsonText(ledger.gpu)},
                                 {"kernels", json::Array(llvm::map_range(
                                                 ledger.kernels, [](const TunedKernel &own) { return toJSON(own); }))},
                                 {"microsecondsBefore", all.before},
                                 {"microsecondsAfter", all.after},
                                 {"wallSecondsBefore", ledger.wallBefore},
                                 {"wallSecondsAfter", ledger.wallAfter},
                                 {"timingSeconds", ledger.timingSeconds}}));
    return;
  }
  for (const TunedKernel &kernel : ledger.kernels)
    if (kernel.isEdited || kernel.before >= kLeastTunedShare * all.before) {
      addRow(kernel, kernel.isEdited ? "edited" : "left alone: " + kernel.reason);
    } else {
      rest.name = ++others == 1 ? kernel.name : llvm::formatv("{0} other kernels", others).str();
      rest.before += kernel.before, rest.after += kernel.after;
      rest.reason = kernel.reason;
    }
  if (others > 0)
    addRow(rest, "left alone: " + rest.reason);
  addRow(all, "");
  addRow({.name = "the program", .before = 1e6 * ledger.wallBefore, .after = 1e6 * ledger.wallAfter}, "");
  table.writeText(out);
  for (const TunedKernel &kernel : ledger.kernels)
    if (kernel.isEdited)
      out << '\n'
          << printable(fileAndLine(kernel.place) + ": `" + kernel.name + "`: " + kernel.winners.front().fix.description)
          << '\n';
}

} // namespace warplint
