#include "checks/warp/explore/OwnData.h"

#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/warp/explore/Explorer.h"
#include "checks/warp/explore/Turns.h"
#include "checks/warp/run/TraceWriter.h"

#include <llvm/Support/xxhash.h>

#include <numbers>

namespace warplint {
namespace {

/// The steps of one block's warps together, those of all blocks, and the most blocks.
constexpr uint64_t kStepsOfABlock = 2'500'000, kStepsInAll = 8'000'000, kMostBlocks = 32;

/// The same after an edit to comments or white space. Sites that read alike are counted as one.
std::string keyOf(SiteId id, const Sites &sites, const clang::ASTContext &ast) {
  constexpr size_t kMostWords = 32;
  const auto wordsOf = [&](clang::SourceRange range) {
    return llvm::join(llvm::ArrayRef(rawWordsOf(range, ast)).take_front(kMostWords), " ") + '\n';
  };
  std::string text = std::to_string(static_cast<int>(sites[id].kind)) + wordsOf(sites[id].range);
  for (const clang::Expr *call : sites.callsTo(id))
    text += wordsOf(call->getSourceRange());
  return llvm::utohexstr(static_cast<uint32_t>(llvm::xxh3_64bits(text)), /*LowerCase=*/true);
}

bool isDecidedByData(const Observations &run) {
  const auto isLoaded = [](const auto &site) { return !site.second.from.isExact(); };
  return llvm::any_of(run.branches, isLoaded) || llvm::any_of(run.accesses, [&](const auto &access) {
           return isLoaded(access) || access.second.understood < access.second.requests;
         });
}

/// Sums over the blocks that were run.
class Census {
public:
  explicit Census(const Model &model) : model(model) {}

  void add(llvm::ArrayRef<Trace> traces) {
    const Measures measures = measureBlock(traces, model.target);
    work.push_back(measures.instructions);
    for (const Trace &trace : traces) {
      for (const auto [site, count] : trace.executions)
        executions[site] += count;
      coverSites(trace, spans);
    }
    for (const auto &[site, branch] : measures.branches)
      addTo(branches[site], {branch.idle, branch.splits, branch.executions});
    for (const auto &[site, access] : measures.accesses)
      if (const Flow &flow = access.flow; access.understood == access.requests)
        addTo(accesses[site], {access.actual, access.ideal, flow.wavefronts, flow.sectors, flow.lines, flow.distinct,
                               flow.missShare * access.requests, flow.turns, access.requests});
  }

  DataCounts finish() const {
    const double total = llvm::sum_of(work), blocks = static_cast<double>(work.size());
    DataCounts counts{.slowest = *llvm::max_element(work) * blocks / total};
    for (const auto [site, count] : executions)
      addTo(counts.statements[key(site)], count / blocks);
    for (const auto &[site, sums] : branches)
      addTo(counts.branches[key(site)], sums);
    for (std::vector<double> &sums : llvm::make_second_range(counts.branches))
      sums = {sums[DataCounts::Idle] / total, sums.back() > 0 ? sums[DataCounts::Splits] / sums.back() : 0};
    for (const auto &[site, sums] : accesses)
      addTo(counts.accesses[key(site)], sums);
    // The requests are last, where the footprint goes.
    for (std::vector<double> &sums : llvm::make_second_range(counts.accesses))
      for (const double requests = std::exchange(sums.back(), 0); double &sum : sums)
        sum /= requests;
    for (const auto &[site, span] : spans)
      if (accesses.contains(site))
        counts.accesses[key(site)][DataCounts::Footprint] = std::min(span.bytes(), 1e12);
    return counts;
  }

  bool hasAccesses() const { return !accesses.empty(); }

private:
  static void addTo(std::vector<double> &sums, llvm::ArrayRef<double> parts) {
    sums.resize(parts.size());
    for (const auto [sum, part] : llvm::zip(sums, parts))
      sum += part;
  }
  std::string key(SiteId site) const { return keyOf(site, model.sites, model.ast); }

  const Model &model;
  std::vector<double> work;
  std::map<SiteId, double> executions;
  std::map<SiteId, std::vector<double>> branches, accesses;
  std::map<SiteId, Span> spans;
};

std::vector<Trace> runBlockOn(CapturedMemory &memory, Model &model, const KernelEntry &entry, const Scenario &scenario,
                              bool cooperates) {
  const auto warps = static_cast<unsigned>(llvm::divideCeil(scenario.threads(), model.target.warpSize));
  // Warps that have nothing to do with each other need not all be run.
  std::vector<Trace> traces(cooperates ? warps : std::min(warps, 2U));
  memory.stepsInFull = kStepsOfABlock / std::max<size_t>(traces.size(), 4);
  const auto run = [&](unsigned at) {
    traces[at] = runWarp(model, entry, scenario, at * warps / traces.size(),
                         static_cast<double>(warps) / static_cast<double>(traces.size()),
                         {.countsExecutions = true, .captured = &memory});
  };
  if (cooperates)
    runInTurns(warps, memory.waitAtBarrier, run);
  else
    llvm::for_each(llvm::seq<unsigned>(traces.size()), run);
  return traces;
}

void applyToAccess(llvm::ArrayRef<double> counts, AccessObservation &access) {
  const auto total = [&](DataCounts::OfAccess which) { return counts[which] * access.requests; };
  if (counts[DataCounts::Ideal] <= 0)
    return;
  Flow &flow = access.flow, &ideal = access.idealFlow;
  flow = {.wavefronts = total(DataCounts::Wavefronts),
          .sectors = total(DataCounts::Sectors),
          .lines = total(DataCounts::Lines),
          .distinct = total(DataCounts::Distinct),
          .missShare = std::min(counts[DataCounts::Misses], 1.0),
          .turns = total(DataCounts::Turns)};
  access.understood = access.requests;
  access.actual = total(DataCounts::Actual);
  access.ideal = access.idealWithGaps = total(DataCounts::Ideal);
  access.footprint = counts[DataCounts::Footprint];
  // No layout does worse than the one that was seen.
  for (const auto member : {&Flow::wavefronts, &Flow::sectors, &Flow::lines, &Flow::distinct})
    ideal.*member = access.ratio() < 1.1
                        ? flow.*member
                        : std::min(flow.*member, std::max(ideal.*member, flow.*member / access.ratio()));
  std::tie(ideal.missShare, ideal.turns) = std::tie(flow.missShare, flow.turns);
}

} // namespace

std::optional<DataCounts> countOnData(const KernelEntry &entry, const Launch &launch,
                                      llvm::ArrayRef<CapturedRegion> regions, const Target &target,
                                      const ParseErrors &errors) {
  const Exploration exploration({{entry}, &launch}, target, errors);
  const Observations &blind = exploration.plainRuns().front();
  std::optional<CapturedMemory> memory = isDecidedByData(blind) ? CapturedMemory::open(regions) : std::nullopt;
  Scenario scenario = blind.scenario;
  if (!memory || llvm::any_of(scenario.arguments, [](const Argument &argument) { return argument.sampled; }))
    return std::nullopt;
  for (Argument &argument : scenario.arguments)
    if (const ByOffset<TermId> &given = launch.arguments[argument.parameter];
        argument.type->isPointerType() && given.contains(argument.offset))
      argument.number = CapturedMemory::onDevice(launch.terms[given.at(argument.offset)].number);

  Model model(entry.function->getASTContext(), target, errors);
  Census census(model);
  const bool cooperates = !Reach(*entry.function).sharedVariables.empty();
  const auto width =
      static_cast<int64_t>(std::ceil(static_cast<double>(scenario.grid[0]) * exploration.busyShare(blind)));
  const uint64_t blocks = width * scenario.grid[1] * scenario.grid[2];
  for (uint64_t probe = 0, spent = 0; probe < std::min(blocks, kMostBlocks) && spent < kStepsInAll; ++probe) {
    // Irrational steps spread any number of probes evenly.
    const auto at = static_cast<int64_t>(
        blocks <= kMostBlocks ? (probe + blocks / 2) % blocks
                              : static_cast<uint64_t>(std::fmod(std::numbers::phi * static_cast<double>(probe + 1), 1) *
                                                      static_cast<double>(blocks)));
    scenario.blockIndex = {at % width, at / width % scenario.grid[1], at / width / scenario.grid[1]};
    const std::vector<Trace> traces = runBlockOn(*memory, model, entry, scenario, cooperates);
    if (llvm::any_of(traces, [](const Trace &trace) { return trace.steps > TraceWriter::kMostSteps; }))
      return std::nullopt;
    spent += llvm::sum_of(llvm::map_range(traces, [](const Trace &trace) { return trace.steps; }));
    census.add(traces);
  }
  if (!census.hasAccesses())
    return std::nullopt;
  DataCounts counts = census.finish();
  const Observations counted = exploration.runAgain(blind, blind.scenario, {.countsExecutions = true});
  for (const Trace &trace : counted.traces)
    for (const SiteId site : llvm::make_first_range(trace.executions))
      counts.statements.try_emplace(keyOf(site, exploration.sites(), model.ast), std::vector<double>{0});
  // The numbers are those that a later run reads from the launch file.
  return llvm::expectedToOptional(llvm::json::parse<DataCounts>(toText(counts)));
}

void applyCounts(const DataCounts &counts, Observations &run, const Model &model) {
  std::map<SiteId, std::string> keys;
  const auto keyFor = [&](SiteId site) -> const std::string & {
    const auto [known, isNew] = keys.try_emplace(site);
    return isNew ? known->second = keyOf(site, model.sites, model.ast) : known->second;
  };
  const auto countsOf = [&](const DataCounts::BySite &sites, SiteId site) {
    const auto found = sites.find(keyFor(site));
    return found == sites.end() ? llvm::ArrayRef<double>() : llvm::ArrayRef(found->second);
  };
  std::map<std::string, double> guessed;
  for (const Trace &trace : run.traces)
    for (const auto [site, count] : trace.executions)
      guessed[keyFor(site)] += count;
  // What never ran keeps a trace of weight, since the measures divide by it.
  constexpr double kNever = 1e-6;
  for (Trace &trace : run.traces)
    for (Event &event : trace.events)
      if (event.statement != kNoSite && guessed.contains(keyFor(event.statement)))
        for (const double count : countsOf(counts.statements, event.statement).take_front())
          event.weight *= std::max(count / guessed[keyFor(event.statement)], kNever);

  static_cast<Measures &>(run) = measureBlock(run.traces, model.target);
  for (auto &[site, branch] : run.branches)
    if (const llvm::ArrayRef<double> own = countsOf(counts.branches, site); !own.empty() && !branch.from.isExact()) {
      const double kept = branch.splits > 0 ? own[DataCounts::Splits] * branch.executions / branch.splits : 0;
      for (double *sum : {&branch.splits, &branch.workingLanes})
        *sum *= branch.mostTrips > 0 ? 1 : kept;
      branch.idle = std::min(own[DataCounts::Idle], 1.0) * run.instructions;
    }
  for (auto &[site, access] : run.accesses)
    if (const llvm::ArrayRef<double> own = countsOf(counts.accesses, site);
        !own.empty() &&
        (!access.from.isExact() || access.understood < access.requests || access.kind == Event::Kind::Atomic))
      applyToAccess(own, access);
  run.isOnOwnData = true;
}

} // namespace warplint
