#include "checks/verify/pairs/Times.h"

#include "checks/ast/Types.h"
#include "checks/finding/FindingJson.h"
#include "checks/measure/LibraryTime.h"
#include "checks/program/SizeNames.h"
#include "checks/verify/Sizing.h"
#include "checks/verify/lower/Tables.h"
#include "checks/warp/explore/Explorer.h"

namespace warplint::verify {
namespace {

using Records = std::array<Record, 2>;

constexpr int64_t kHostSteps = 30'000'000, kMostThreads = 1 << 26;
/// Launches of one kernel beyond these are taken to cost as the last does, block for block.
constexpr size_t kMostTimed = 8;

std::optional<Records> recordsOf(Interface &interface, const Input &input) {
  Records records;
  for (const Side side : {kOld, kNew}) {
    Machine machine(interface, side, input, kHostSteps, /*givesUpEarly=*/true);
    if (machine.run() || machine.record.emptyLaunch != 0)
      return std::nullopt;
    records[side] = std::move(machine.record);
  }
  return records;
}

/// The sizes share about 2^24 items among them, or fewer where that cannot be launched.
std::optional<Records> recordLarge(Interface &interface, Input &input) {
  std::vector<std::string> names;
  names.reserve(interface.slots.size());
  for (const Interface::Slot &slot : interface.slots)
    names.push_back(slot.name);
  std::vector<double *> sizes;
  for (const auto [slot, number] : llvm::zip(interface.slots, input.numbers))
    if (const std::optional<int64_t> usual = usualValueOf(slot.name, names);
        slot.kind == Interface::Slot::Kind::Size && usual)
      number = static_cast<double>(*usual);
    else if (slot.kind == Interface::Slot::Kind::Size && bytesOf(slot.field->type) >= 4)
      sizes.push_back(&number);
  input.extent = Input::Extent::HostOnly;
  input.scale.clear();
  for (int power = sizes.size() == 3 ? 10 : std::max(24 / std::max<int>(std::ssize(sizes), 1), 6); power >= 0;
       --power) {
    for (double *size : sizes)
      *size = std::ldexp(1, power);
    fitLaunch(input, interface, /*fillsGpu=*/true);
    std::optional<Records> records = recordsOf(interface, input);
    const auto isHuge = [](const LaunchRecord &launch) {
      return launch.shape.blocks() > kMostThreads / launch.shape.threads();
    };
    if (sizes.empty() || (records && llvm::none_of((*records)[kOld].launches, isHuge)))
      return records;
  }
  return std::nullopt;
}

Launch launchOf(const LaunchRecord &record, const clang::FunctionDecl &kernel) {
  const clang::ASTContext &ast = kernel.getASTContext();
  Launch launch;
  for (unsigned axis = 0; axis < 3; ++axis) {
    launch.grid.push_back(launch.terms.constant(record.shape.grid[axis]));
    launch.block.push_back(launch.terms.constant(record.shape.block[axis]));
  }
  launch.sharedBytes = launch.terms.constant(record.shape.sharedBytes);
  for (const auto [parameter, words] : llvm::zip(kernel.parameters(), record.arguments)) {
    ByOffset<TermId> &scalars = launch.arguments.emplace_back();
    for (const Leaf &leaf : leavesOf(parameter->getType(), ast)) {
      const std::optional<Scalar> type = scalarOf(leaf.type, ast);
      const auto low = words.find(leaf.offset), high = words.find(leaf.offset + 4);
      if (!type || isReal(*type) || low == words.end())
        continue;
      const uint64_t bits = wrap(low->second | (high == words.end() ? 0 : high->second << 32), *type);
      scalars[leaf.offset] = leaf.type->isPointerType() && bits != 0
                                 ? launch.terms.pointer()
                                 : launch.terms.constant(static_cast<int64_t>(bits), scalarTypeOf(leaf.type, ast));
    }
  }
  return launch;
}

std::optional<double> timeOf(const LaunchRecord &record, const clang::FunctionDecl &kernel, const ParsedUnit &unit,
                             const Target &target) {
  const Launch launch = launchOf(record, kernel);
  const Exploration exploration({{cudaLanguage().entryOf(kernel)}, &launch}, target, unit.errors);
  if (exploration.gap().kind == Gap::Kind::CompileError)
    return std::nullopt;
  return exploration.estimate(exploration.plainRuns().front(), 0).microseconds;
}

double timeOf(const ProductRecord &product, const Target &target) {
  const auto rows = static_cast<double>(product.rows), columns = static_cast<double>(product.columns),
             depth = static_cast<double>(product.depth), batches = static_cast<double>(product.batches);
  const double multiplyAdds = rows * columns * depth * batches;
  const MatrixType type = bytesOf(product.type) == 1   ? kInt8
                          : bytesOf(product.type) == 2 ? kHalf
                          : bytesOf(product.type) == 4 ? kFp32
                                                       : kFp64;
  return LibraryProduct{multiplyAdds,
                        (rows * depth + depth * columns + rows * columns) * batches * bytesOf(product.type), type}
      .microseconds(target);
}

double hostTimeOf(const Record &record, const Rates &rates) {
  return static_cast<double>(record.waits) * rates.synchronisation +
         static_cast<double>(record.bytesTransferred) / rates.hostBytes +
         static_cast<double>(record.bytesSet) / rates.dramBytes / rates.cyclesPerMicrosecond;
}

/// By the kernels' names.
std::optional<std::map<std::string, double>> timesOf(const Record &record, const Entry &entry, const ParsedUnit &unit,
                                                     const Target &target) {
  std::map<std::string, double> times;
  std::map<unsigned, std::pair<size_t, double>> timed;
  for (const LaunchRecord &launch : record.launches) {
    auto &[count, perBlock] = timed[launch.routine];
    const auto blocks = static_cast<double>(launch.shape.blocks());
    if (count++ < kMostTimed) {
      const std::optional<double> time = timeOf(launch, *entry.kernels[launch.routine - 1], unit, target);
      if (!time)
        return std::nullopt;
      perBlock = *time / blocks;
    }
    times[entry.program.routines[launch.routine].name] +=
        static_cast<double>(launch.count) * std::max(perBlock * blocks, target.rates.launchInterval);
  }
  for (const ProductRecord &product : record.products)
    times["cuBLAS"] += timeOf(product, target);
  return times;
}

} // namespace

void predictTimes(std::array<const Entry *, 2> entries, std::array<ParsedUnit *, 2> units, Interface &interface,
                  const Input &input, const Target &target, Comparison &comparison) {
  Input timed = input;
  std::optional<Records> records = recordLarge(interface, timed);
  // The host may need what the kernels compute.
  if (!records && input.scale.empty())
    records = recordsOf(interface, timed = input);
  if (!records)
    return;
  std::map<std::string, Comparison::KernelTimes> kernels;
  std::array<double, 2> totals{};
  for (const Side side : {kOld, kNew}) {
    const Record &record = (*records)[side];
    const std::optional<std::map<std::string, double>> times = timesOf(record, *entries[side], *units[side], target);
    if (!times)
      return;
    for (const auto &[name, time] : *times) {
      (side == kOld ? kernels[name].before : kernels[name].after) = time;
      totals[side] += time;
    }
    totals[side] += hostTimeOf(record, target.rates);
  }
  if (totals[kOld] <= 0 || totals[kNew] <= 0)
    return;
  comparison.speedup = rounded(totals[kOld] / totals[kNew]);
  comparison.timedAt = settingsOf(timed, interface, /*onlySizes=*/true);
  for (const auto &[name, times] : kernels)
    comparison.kernels.push_back({name, times.before, times.after});
}

} // namespace warplint::verify
