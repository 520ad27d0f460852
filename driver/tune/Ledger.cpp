#include "driver/tune/Ledger.h"

#include "checks/finding/FindingJson.h"
#include "checks/launch/Symbols.h"
#include "driver/output/Output.h"
#include "driver/output/Table.h"
#include "driver/project/GpuCode.h"

namespace warplint {

namespace json = llvm::json;

bool TunedKernel::has(const KernelName &instance) const {
  return llvm::any_of(instances, [&](const KernelName &own) { return instance.succeeds(own); });
}

/// Ahead of a launch that is seldom made, the GPU waits for the host's own work.
static double idleInLoop(const Tally &tally) {
  constexpr int64_t kFewestRounds = 16;
  return tally.count < kFewestRounds ? 0 : static_cast<double>(tally.count) * tally.idleMicroseconds.value_or(0);
}

double TunedKernel::timeIn(llvm::ArrayRef<RecordedLaunch> launches) const {
  const llvm::StringRef word = unqualified(name);
  double microseconds = 0;
  for (const RecordedLaunch &launch : launches)
    if (instances.empty())
      microseconds += launch.tally.totalMicroseconds() + idleInLoop(launch.tally);
    else if (llvm::StringRef(launch.kernel).contains(word) && has(KernelName(launch.kernel)))
      microseconds += launch.tally.totalMicroseconds();
  return microseconds;
}

void Ledger::add(const Ledger &later) {
  timingSeconds += later.timingSeconds;
  if (llvm::all_of(later.kernels, [](const TunedKernel &kernel) { return kernel.edits.empty(); }))
    return;
  wallAfter = later.wallAfter;
  for (TunedKernel &kernel : kernels)
    for (const TunedKernel &own : later.kernels)
      if (kernel.has(own.instances.front())) {
        kernel.after = own.after;
        // An edit may have given it another parameter.
        llvm::append_range(kernel.instances, own.instances);
        llvm::append_range(kernel.edits, own.edits);
      }
}

static json::Value toJSON(const Attempt &attempt) {
  json::Object fields{{"edit", jsonText(attempt.action)}};
  if (attempt.failure.empty())
    fields["speedup"] = attempt.speedup;
  else
    fields["failure"] = jsonText(attempt.failure);
  return json::Value(std::move(fields));
}

static json::Value toJSON(const TunedKernel &kernel) {
  const llvm::StringRef key = kernel.instances.empty() ? "check" : "kernel";
  json::Object fields{
      {key, jsonText(kernel.name)}, {"microsecondsBefore", kernel.before}, {"microsecondsAfter", kernel.after}};
  if (!kernel.place.file.empty())
    fields.insert({"file", jsonText(kernel.place.file)}), fields.insert({"line", kernel.place.line});
  fields["tried"] = json::Array(llvm::map_range(kernel.attempts, [](const Attempt &own) { return toJSON(own); }));
  fields[kernel.edits.empty() ? "reason" : "edit"] =
      jsonText(kernel.edits.empty() ? kernel.reason : llvm::join(kernel.edits, "; then "));
  return json::Value(std::move(fields));
}

static std::string remarkOn(const TunedKernel &kernel) {
  if (!kernel.edits.empty())
    return "edited";
  return kernel.before > 0 && kernel.after == 0 ? kernel.reason : "left alone: " + kernel.reason;
}

void writeLedger(const Ledger &ledger, bool asJson, llvm::raw_ostream &out) {
  TunedKernel all{.name = "all kernels"}, rest;
  size_t others = 0;
  Table table{{{"kernel", "before", "after", "gain", ""}}};
  const auto addRow = [&](const TunedKernel &kernel, const std::string &remark) {
    constexpr size_t kLongestName = 48;
    table.rows.push_back(
        {kernel.name.size() > kLongestName ? kernel.name.substr(0, kLongestName - 3) + "..." : kernel.name,
         describeTime(kernel.before), describeTime(kernel.after),
         kernel.before > 0 && kernel.after > 0 ? llvm::formatv("{0:f2}x", kernel.before / kernel.after).str() : "",
         remark});
  };
  for (const TunedKernel &kernel : ledger.kernels)
    all.before += kernel.before, all.after += kernel.after;
  if (asJson) {
    out << llvm::formatv(
        "{0:2}\n",
        json::Value(json::Object{
            {"version", 1},
            {"gpu", jsonText(ledger.gpu)},
            {"kernels",
             json::Array(llvm::map_range(ledger.kernels, [](const TunedKernel &own) { return toJSON(own); }))},
            {"hostCode",
             json::Array(llvm::map_range(ledger.hostCode, [](const TunedKernel &own) { return toJSON(own); }))},
            {"microsecondsBefore", all.before},
            {"microsecondsAfter", all.after},
            {"wallSecondsBefore", ledger.wallBefore},
            {"wallSecondsAfter", ledger.wallAfter},
            {"timingSeconds", ledger.timingSeconds}}));
    return;
  }
  for (const TunedKernel &kernel : ledger.kernels)
    if (!kernel.edits.empty() || kernel.before == 0 || kernel.before >= kLeastTunedShare * all.before) {
      addRow(kernel, remarkOn(kernel));
    } else {
      rest.name = ++others == 1 ? kernel.name : llvm::formatv("{0} other kernels", others).str();
      rest.before += kernel.before, rest.after += kernel.after;
      rest.reason =
          others == 1 ? kernel.reason : llvm::formatv("each has under {0:p0} of the time", kLeastTunedShare).str();
    }
  if (others > 0)
    addRow(rest, "left alone: " + rest.reason);
  addRow(all, "");
  if (const auto code = llvm::find_if(ledger.hostCode, [](const TunedKernel &own) { return !own.edits.empty(); });
      code != ledger.hostCode.end())
    addRow({.name = "kernels and waits", .before = code->before, .after = code->after}, "by the edits of host code");
  addRow({.name = "the program", .before = 1e6 * ledger.wallBefore, .after = 1e6 * ledger.wallAfter}, "");
  table.writeText(out);
  for (const TunedKernel &kernel : llvm::concat<const TunedKernel>(ledger.kernels, ledger.hostCode))
    for (const std::string &edit : kernel.edits)
      out << '\n' << printable(fileAndLine(kernel.place) + ": `" + kernel.name + "`: " + edit) << '\n';
  for (const TunedKernel &code : ledger.hostCode)
    if (code.edits.empty())
      out << '\n' << printable(fileAndLine(code.place) + ": `" + code.name + "`: " + remarkOn(code)) << '\n';
}

} // namespace warplint
