// Recipes that change where a warp's accesses fall.
#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/measure/Alignment.h"
#include "checks/measure/Iterations.h"
#include "checks/recipes/Recipes.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <numeric>

namespace warplint::recipes {
namespace {

using namespace clang;
using namespace steps;

constexpr int64_t kWidest = 16;

/// Whether a thread's accesses at these sites lie side by side.
bool touchesNeighbours(const Trace &trace, llvm::ArrayRef<SiteId> sites) {
  std::set<std::pair<Event::Kind, int64_t>> starts, ends;
  for (const Event &event : trace.events)
    if (event.isAccess() && event.kind != Event::Kind::Atomic && llvm::is_contained(sites, event.site)) {
      const int64_t address = trace.valueOf(trace.accessOf(event).address).at(std::countr_zero(event.lanes));
      starts.emplace(event.kind, address);
      ends.emplace(event.kind, fold(Op::Add, address, trace.accessOf(event).width, kLong));
    }
  return llvm::set_intersects(starts, ends);
}

/// Whether no launch is known to give the kernel a pointer that is less aligned than a wide access needs.
bool areBuffersAligned(const Original &original) {
  return llvm::all_of(original.variants, [&](const Variant &variant) {
    const KernelEntry entry = cudaLanguage().entryOf(*variant.kernel);
    const Sampler sampler(entry, variant.launch, original.view.hints, std::nullopt);
    // The second sample has awkward sizes, which an offset may be made of.
    return llvm::all_of(std::array{0U, 1U}, [&](unsigned sample) {
      return llvm::all_of(
          sampler.sample(sample, original.view.exploration.plainRuns().front().scenario.block, {}).arguments,
          [](const Argument &argument) { return !argument.type->isPointerType() || argument.number % kWidest == 0; });
    });
  });
}

/// The tile's wavefronts and then its requests; unset if a flagged access still conflicts, or a fragment is illegal.
std::optional<std::pair<double, double>> costOf(const Observations &run, RegionId tile, llvm::ArrayRef<SiteId> cured) {
  constexpr double kCuredRatio = 1.25;
  std::pair<double, double> cost;
  for (const auto &[site, access] : run.accesses) {
    if (llvm::is_contained(cured, site) && access.ratio() > kCuredRatio)
      return std::nullopt;
    if (access.region == tile)
      cost = {cost.first + access.actual, cost.second + access.requests};
  }
  for (const auto &[site, fragment] : measureAlignment(run.traces))
    if (fragment.badOffset || fragment.badPitch)
      return std::nullopt;
  return cost;
}

} // namespace

void swappedAxes(Planner &planner) {
  const Scenario &scenario = planner.run.scenario;
  if (scenario.blockSampled || scenario.block[1] == 1)
    return;
  planner.plan("swap the block's x and y", [&](Draft &draft) {
    // A recording may be from before this edit.
    require(scenario.block[0] == scenario.block[1] ||
                llvm::any_of(draft.original.variants,
                             [&](const Variant &variant) {
                               return variant.launch && !variant.launch->recorded &&
                                      draft.original.blockOf(variant) == scenario.block;
                             }),
            Refusal::AlreadyMade);
    reorderAxes(draft);
    require(!draft.plan.editsEveryLaunch || !planner.run.entry->requiredBlock, Refusal::BlockShape);
  });
}

void gridStrideLoop(Planner &planner) {
  for (const Stmt *stmt : statementsOf(*planner.kernel.getBody()))
    if (const auto *loop = dyn_cast<ForStmt>(stmt))
      planner.plan("make the loop a grid-stride loop", [&](Draft &draft) { reorderChunks(draft, draft.own(*loop)); });
}

void tilesOfItems(Planner &planner) {
  constexpr size_t kMostWidths = 4;
  const auto access = planner.run.accesses.find(planner.finding->sites.front());
  // It adds divisions and is never safe, so it is the last resort.
  if (!planner.plans.empty() || access == planner.run.accesses.end() || access->second.from.isLoaded() ||
      access->second.runLength > 2)
    return;
  // The rows are as long as one of the numbers that the index is divided by, or as the first few together.
  Forms forms(planner.view.ast());
  std::vector<const Expr *> divisors;
  forEachStmt(planner.kernel.getBody(), [&](const Stmt &stmt) {
    const auto *division = dyn_cast<BinaryOperator>(&stmt);
    if (!division || !division->getType()->isIntegerType() ||
        !llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign}, division->getOpcode()) ||
        !readsBuiltin(*division->getLHS(), forms))
      return;
    const Expr &divisor = *division->getRHS()->IgnoreImpCasts();
    if (isInvariant(divisor, *planner.kernel.getBody(), {}, forms) && !readsBuiltin(divisor, forms) &&
        Effects::of(divisor, forms).accesses.empty() &&
        llvm::none_of(divisors, [&](const Expr *other) { return isSameCode(*other, divisor, forms.ast); }))
      divisors.push_back(&divisor);
  });
  const llvm::ArrayRef<const Expr *> first = llvm::ArrayRef(divisors).take_front(kMostWidths);
  for (const size_t index : llvm::seq(first.size()))
    for (const llvm::ArrayRef<const Expr *> widths : {first.slice(index, 1), first.take_front(index + 1)})
      planner.plan("give each warp a tile of items in place of a row", [&](Draft &draft) {
        reorderInTiles(draft, llvm::map_to_vector(widths, [&](const Expr *width) { return &draft.own(*width); }));
      });
}

void wideAccesses(Planner &planner) {
  int64_t widest = 1;
  std::optional<SiteId> stream;
  for (const auto &[site, access] : planner.run.accesses)
    if (access.space == Space::Global && access.worst.stride == access.worst.width) {
      widest = std::max<int64_t>(widest, access.worst.width);
      stream = stream && (!planner.finding || site != planner.finding->sites.front()) ? stream : site;
    }
  const int64_t items = kWidest / widest;
  if (!stream || items < 2)
    return;
  const ForStmt *loop = nullptr;
  for (const auto &[site, own] : measureIterations(planner.run.traces))
    if (const auto *written = dyn_cast<ForStmt>(planner.view.site(site).stmt);
        own.sites.contains(*stream) && own.from.followsThread())
      loop = written;
  planner.plan(llvm::formatv("give each thread {0} neighbouring elements, moved as one vector", items),
               [&](Draft &draft) {
                 require(areBuffersAligned(draft.original), Refusal::OtherForm);
                 stageInVectors(draft, loop ? &draft.own(*loop) : nullptr, items);
               });
}

void rowsInVectors(Planner &planner) {
  constexpr double kFewestTrips = 16;
  const std::map<SiteId, LoopObservation> all = measureIterations(planner.run.traces);
  llvm::SetVector<const ForStmt *> loops;
  int64_t widest = 1;
  uint64_t grain = 0;
  for (const auto &[site, access] : planner.run.accesses) {
    const std::pair<const SiteId, LoopObservation> *innermost = nullptr;
    for (const auto &loop : all)
      if (loop.second.sites.contains(site) && (!innermost || loop.second.sites.size() < innermost->second.sites.size()))
        innermost = &loop;
    const auto *written = innermost ? dyn_cast<ForStmt>(planner.view.site(innermost->first).stmt) : nullptr;
    if (written && access.space == Space::Global && access.ratio() > 2 && access.runLength > 2 &&
        innermost->second.trips >= kFewestTrips && holds(planner.kernel.getBody(), *written)) {
      loops.insert(written);
      grain = std::gcd(grain, access.worst.grain);
      widest = std::max<int64_t>(widest, access.worst.width);
    }
  }
  // Of two loops in a nest, the outer one is rewritten.
  const auto outermost = llvm::to_vector(llvm::make_filter_range(loops, [&](const ForStmt *loop) {
    return llvm::none_of(loops, [&](const ForStmt *other) { return other != loop && holds(other, *loop); });
  }));
  // Rows that are not all aligned alike would mostly go one element at a time.
  for (const int64_t bytes : {2 * kWidest, kWidest})
    if (!outermost.empty() && bytes > widest && grain % bytes == 0)
      planner.plan(llvm::formatv("move {0} elements of each row as one vector", bytes / widest), [&](Draft &draft) {
        for (const ForStmt *loop : outermost)
          stageRowInVectors(draft, draft.own(*loop), bytes / widest);
      });
}

void alignedBuffers(Planner &planner) {
  const Observations &run = planner.run;
  if (const VarDecl *array = planner.variableAtFault(); array && array->isFileVarDecl())
    planner.plan(
        llvm::formatv("align `{0}` to 16 bytes, so that the compiler can use wide accesses", plainName(*array)),
        [&](Draft &draft) { relayoutAligned(draft, *array); });
  if (!touchesNeighbours(run.traces.front(), planner.finding->sites))
    return;
  std::set<std::string> buffers;
  for (const SiteId site : planner.finding->sites)
    if (const auto access = run.accesses.find(site);
        access != run.accesses.end() && access->second.worst.width < kWidest)
      buffers.insert(planner.view.region(access->second.region).name);
  std::vector<unsigned> parameters;
  for (const ParmVarDecl *parameter : planner.kernel.parameters())
    // nvcc 13 moves `__half` and its like one at a time, whatever it knows of their alignment.
    if (const QualType element = parameter->getType()->getPointeeType();
        !element.isNull() && buffers.contains(plainName(*parameter).str()) &&
        (!element->isRecordType() || sizeOf(element, planner.view.ast()) != 2))
      parameters.push_back(parameter->getFunctionScopeIndex());
  planner.plan("let the compiler use wide accesses", [&](Draft &draft) {
    require(areBuffersAligned(draft.original), Refusal::OtherForm);
    promiseAlignment(draft, parameters);
  });
}

void recordsTogether(Planner &planner) {
  constexpr int64_t kShortest = 3, kLongest = 32;
  // L1 serves most of a record's loads, but each of its stores goes on to L2.
  llvm::MapVector<const FunctionDecl *, llvm::MapVector<std::pair<RegionId, int64_t>, Record>> records;
  llvm::DenseSet<const Stmt *> taken;
  for (const auto &[id, access] : planner.run.accesses) {
    const Site &site = planner.view.site(id);
    if (site.kind != Site::Kind::Store || access.space != Space::Global || !access.from.isExact() ||
        (planner.finding && !llvm::is_contained(planner.finding->sites, id)))
      continue;
    const QualType type = uniformScalarOf(cast<Expr>(site.stmt)->getType(), planner.view.ast());
    // Narrower numbers would still go out a fraction of a line at a time.
    const int64_t bytes = type.isNull() ? 0 : sizeOf(type, planner.view.ast());
    const int64_t length = bytes < 4 ? 0 : access.worst.stride / bytes;
    if (length < kShortest || length > kLongest || !taken.insert(site.stmt).second)
      continue;
    Record &record = records[&planner.functionAt(id)][{access.region, length}];
    record.elements.push_back(cast<Expr>(site.stmt));
    record.length = length;
  }
  for (const auto &[function, own] : records)
    planner.planIn(*function, "let each warp store its records together, through shared memory", [&](Draft &draft) {
      stageRecords(draft, llvm::to_vector(llvm::make_second_range(own)), planner.run.scenario.threads());
    });
}

void tableInGlobalMemory(Planner &planner) {
  if (const VarDecl *table = planner.variableAtFault())
    planner.plan(llvm::formatv("keep `{0}` in global memory", plainName(*table)),
                 [&](Draft &draft) { relayoutInGlobalMemory(draft, *table); });
}

void staticTables(Planner &planner) {
  llvm::MapVector<const FunctionDecl *, llvm::SetVector<const VarDecl *>> tables;
  for (const Subscript &subscript : planner.run.traces.front().subscripts)
    if (const auto *array = static_cast<const VarDecl *>(subscript.array);
        array && subscript.isTable && array->hasInit())
      tables[cast<FunctionDecl>(array->getParentFunctionOrMethod())].insert(array);
  for (const auto &[function, arrays] : tables)
    planner.planIn(
        *function,
        llvm::formatv(
            "keep one copy of `{0}` for all threads",
            llvm::join(llvm::map_range(arrays, [](const VarDecl *array) { return plainName(*array); }), "`, `")),
        [&](Draft &draft) { relayoutAsStatic(draft, arrays.getArrayRef()); });
}

void paddedTile(Planner &planner) {
  const VarDecl *tile = planner.variableAtFault();
  const ASTContext &ast = planner.view.ast();
  const ConstantArrayType *row = tile && tile->isLocalVarDecl() && !tile->hasExternalStorage()
                                     ? ast.getAsConstantArrayType(tile->getType())
                                     : nullptr;
  if (!row || !row->getElementType()->isArrayType())
    return;
  while (row->getElementType()->isArrayType())
    row = ast.getAsConstantArrayType(row->getElementType());
  const Observations &run = planner.run;
  const RegionId region = run.accesses.at(planner.finding->sites.front()).region;
  const int64_t elementBytes = sizeOf(row->getElementType(), ast);
  // The model can lay the rows out anew with no parse, so only the paddings that it likes best become plans.
  std::multimap<std::pair<double, double>, int64_t> paddings;
  for (int64_t elements = 1; elements * elementBytes <= planner.view.target.sectorBytes; elements *= 2) {
    Scenario padded = run.scenario;
    padded.padding = {region, row->getSExtSize() * elementBytes, elements * elementBytes};
    if (const auto cost = costOf(planner.view.exploration.runAgain(run, padded), region, planner.finding->sites);
        cost && cost < costOf(run, region, {}))
      paddings.emplace(*cost, elements);
  }
  for (const size_t planned = planner.plans.size(); const int64_t elements : llvm::make_second_range(paddings))
    if (planner.plans.size() == planned)
      planner.planIn(
          *cast<FunctionDecl>(tile->getDeclContext()),
          llvm::formatv("pad each row of `{0}` by {1} element{2}", tile->getName(), elements, elements == 1 ? "" : "s"),
          [&](Draft &draft) { relayoutWithPadding(draft, *tile, elements); });
}

void swizzledArray(Planner &planner) {
  constexpr int64_t kBankBytes = 4, kBanks = 32;
  const VarDecl *array = planner.variableAtFault();
  if (!array || !array->isLocalVarDecl())
    return;
  const int64_t width = planner.run.accesses.at(planner.finding->sites.front()).worst.width;
  planner.planIn(*cast<FunctionDecl>(array->getLexicalDeclContext()),
                 llvm::formatv("swizzle the indices of `{0}`", array->getName()), [&](Draft &draft) {
                   relayoutWithSwizzle(draft, *array, kBanks * kBankBytes / std::max(width, kBankBytes));
                 });
}

void tiledProduct(Planner &planner) {
  for (const int64_t side : {8, 4})
    planner.plan(llvm::formatv("keep tiles of the operands in shared memory, and {0} by {0} sums in each thread", side),
                 [&](Draft &draft) { stageInTiles(draft, side); });
}

void productOnTensorCores(Planner &planner) {
  // Only a GPU can tell whether TF32 is precise enough, so that is left to `tune`.
  planner.plan("make the product on the tensor cores, from tiles in shared memory",
               [&](Draft &draft) { stageInFragments(draft, /*mayLowerPrecision=*/!planner.finding); });
}

} // namespace warplint::recipes
