#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/core/Sharing.h"
#include "checks/measure/Paths.h"
#include "checks/memory/MemoryChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;
namespace {

struct Explanation {
  Cause name;
  llvm::StringLiteral explanation, cure;
};

constexpr Explanation kGather{Cause::Gather, "the address comes from loaded data, so the cost depends on that data",
                              "sort or group the indices so that neighbouring $threads get neighbouring elements"};
constexpr Explanation kThreadPerRow{Cause::ThreadPerRow, "each $thread walks a row of its own",
                                    "store the data transposed, or stage a tile of rows in $shared"};
constexpr Explanation kChunk{
    Cause::PerThreadChunk, "each $thread takes a chunk of consecutive elements",
    "interleave the $threads, as a grid-stride loop does, or move a short chunk as one vector"};
constexpr Explanation kArrayOfStructs{Cause::ArrayOfStructs, "each $thread touches a part of an interleaved record",
                                      "keep each field in an array of its own, or align the record and move it whole"};
constexpr Explanation kSwappedAxes{
    Cause::SwappedAxes, "the lanes run along the array's slow axis",
    "let threadIdx.x follow the innermost index; for a transposition, stage the data in a "
    "$tile"};
constexpr Explanation kShortRows{Cause::ShortRows, "a $warp covers several short, separate stretches",
                                 "widen the $block along x, or give each $thread a wider element"};
constexpr Explanation kColumn{Cause::Column, "the lanes run down a column",
                              "store the data transposed, or let the lanes run along a row"};

/// Lanes this close together are in one small record or chunk.
constexpr int64_t kSmallStride = 64;

/// The assumed arguments that an address is made with.
llvm::SmallVector<const Argument *> sizesIn(const Observations &run, const AccessObservation &access) {
  llvm::SmallVector<const Argument *> sizes;
  for (uint64_t rest = access.from.arguments(); rest != 0; rest &= rest - 1)
    sizes.push_back(&run.scenario.arguments[std::countr_zero(rest)]);
  return sizes;
}

/// A run-time stride may be 1, unless a finer term in the index shows it to be the length of a row, or the host's code
/// keeps one of its factors from being small.
bool mayBeContiguous(const Observations &run, const AccessObservation &access) {
  // Even in bytes, that is a sector.
  constexpr double kLargeFactor = 32;
  const uint32_t step = access.from.step.size;
  const auto isLargeFactor = [&](const Argument *size) {
    return size->least >= kLargeFactor && access.worst.stride != 0 && size->number >= kLargeFactor &&
           access.worst.stride % size->number == 0;
  };
  return access.from.hasOpenStride() && (step == 0 || step > kSmallStride) &&
         llvm::none_of(sizesIn(run, access), isLargeFactor);
}

bool isSizedByDefaults(const AccessEvidence &access) {
  const auto sizes = sizesIn(access.run(), access.seen());
  return access.seen().from.isExact() && !sizes.empty() &&
         llvm::all_of(sizes, [](const Argument *size) { return size->ground == Ground::Default; });
}

bool isWasteful(const KernelView &view, const AccessObservation &access) {
  constexpr double kFewestSectors = 3;
  return access.understood > 0 && access.actual >= view.thresholds.ratio * access.idealWithGaps &&
         access.actual >= kFewestSectors * access.understood;
}

/// A search may seldom have a hit, and a list with room for its longest case is mostly far shorter.
bool mayBeRare(const AccessEvidence &access) {
  const Enclosure around(access.run().traces, access.site);
  return around.isHit ||
         (around.loop.isLaneData() && !access.seen().from.isLaneData() && access.seen().from.hasOpenStride());
}

/// Whether a warp leaves it out at round sizes, and moves the same buffer in wider pieces. Where data decides the
/// address, it decides the alignment too, and both ways are common.
bool isFallback(const KernelView &view, const AccessEvidence &access) {
  const Observations &round = view.exploration.plainRuns().front();
  const auto isTaken = [&](SiteId site) {
    return llvm::any_of(round.traces, [&](const Trace &trace) {
      return llvm::any_of(trace.events, [&](const Event &event) { return event.site == site && !event.isOnTheSide; });
    });
  };
  return !access.seen().from.isLoaded() && llvm::any_of(round.accesses, [&](const auto &other) {
    return other.second.region == access.seen().region && other.second.worst.width > access.seen().worst.width &&
           isTaken(other.first);
  }) && !isTaken(access.site);
}

bool mayNotMatter(const KernelView &view, const AccessEvidence &access) {
  return mayBeRare(access) || isFallback(view, access);
}

/// Whether it is an element of a short array, as of coordinates, in one of the records that lie `stride` bytes apart.
bool isInShortMember(const Site &site, int64_t stride, const clang::ASTContext &ast) {
  const auto *element = llvm::dyn_cast<clang::ArraySubscriptExpr>(site.stmt);
  const auto *member = element ? llvm::dyn_cast<clang::MemberExpr>(element->getBase()->IgnoreParenImpCasts()) : nullptr;
  const clang::QualType record = member ? member->getBase()->getType() : clang::QualType();
  return member && 2 * sizeOf(member->getType(), ast) <= kSmallStride &&
         sizeOf(member->isArrow() ? record->getPointeeType() : record, ast) == stride;
}

const Explanation &causeOf(const KernelView &view, const AccessEvidence &evidence) {
  const AccessObservation &access = evidence.seen();
  const int64_t stride = access.worst.stride;
  const Step step = access.from.step;
  const Provenance loop = Enclosure(evidence.run().traces, evidence.site).loop;
  // Data that picks neither a whole row nor its length places a window, and neighbours' windows may well overlap.
  const bool isWindow = !loop.isLoaded() && access.worst.grain <= access.worst.width;
  if (access.from.isLaneData())
    return isGather(access) || isWindow ? kGather : kThreadPerRow;
  if (stride == access.worst.width)
    return kShortRows;
  const auto field = memberExpr(member(fieldDecl()));
  const bool isRecord =
      view.matches(evidence.site,
                   expr(anyOf(field, hasType(hasCanonicalType(recordType())),
                              arraySubscriptExpr(hasBase(ignoringParenImpCasts(expr(field, hasType(arrayType()))))))));
  const bool hasFinerTerm = step.size != 0 && step.size <= kSmallStride && (stride == 0 || step.size < stride);
  if (isRecord &&
      (!hasFinerTerm || stride <= kSmallStride || isInShortMember(view.site(evidence.site), stride, view.ast())))
    return kArrayOfStructs;
  if (hasFinerTerm && step.source == Step::Loop)
    return (access.from.isCursor() && loop.followsThread() && !loop.isLoaded()) || loop.hasGridSize() ||
                   stride <= kSmallStride
               ? kChunk
               : kThreadPerRow;
  if (hasFinerTerm && step.source != Step::Block)
    return kSwappedAxes;
  return stride != 0 && stride <= kSmallStride ? kArrayOfStructs : kColumn;
}

/// Whether one change cures both: they are parts of one buffer's records, or have one index into arrays of other types.
bool isOneFault(const KernelView &view, llvm::ArrayRef<AccessEvidence> first, llvm::ArrayRef<AccessEvidence> second) {
  return llvm::any_of(first, [&](const AccessEvidence &a) {
    return llvm::any_of(second, [&](const AccessEvidence &b) {
      const AccessObservation &one = a.seen(), &other = b.seen();
      if (one.from.isLaneData() || other.from.isLaneData() || one.worst.stride == 0)
        return false;
      // Both have one index of the block innermost, which the lanes could take over.
      if (&causeOf(view, a) == &kColumn && &causeOf(view, b) == &kColumn && one.from.step.source == Step::Block &&
          other.from.step.source == Step::Block && one.from.threadAxes() == other.from.threadAxes())
        return true;
      return one.worst.stride <= kSmallStride
                 ? one.region == other.region && one.worst.stride == other.worst.stride
                 : one.worst.stride * other.worst.width == other.worst.stride * one.worst.width &&
                       one.from.arguments() == other.from.arguments() && &causeOf(view, a) == &causeOf(view, b);
    });
  });
}

std::string describeSpread(const AccessObservation &access) {
  const int64_t stride = access.worst.stride;
  if (access.from.isLaneData() || stride <= access.worst.width)
    return "at scattered addresses";
  // A product of assumed sizes is too far from any real stride to be worth quoting.
  return std::popcount(access.from.arguments()) > 1 && stride > 1 << 20 ? "far apart"
                                                                        : std::to_string(stride) + " bytes apart";
}

std::string describeAssumptions(const AccessEvidence &evidence) {
  std::string text;
  for (const Argument *size : sizesIn(evidence.run(), evidence.seen()))
    text += llvm::formatv("{0}`{1}` = {2}", text.empty() ? " (assumed " : ", ", size->name, size->number);
  return text.empty() ? text : text + ")";
}

/// Takes a warp for each row as the cure, where the loop allows that and it gains at least as much.
void considerSharing(const KernelView &view, const AccessEvidence &worst, Diagnosis &finding) {
  std::optional<std::pair<SiteId, LoopObservation>> innermost;
  for (const auto &[site, loop] : measureIterations(worst.run().traces))
    if (loop.sites.contains(worst.site) && (!innermost || loop.sites.size() < innermost->second.sites.size()))
      innermost = {site, loop};
  if (!innermost || innermost->second.trips < view.target.warpSize / 2.0 ||
      !canBeShared(view, worst.run(), innermost->first, innermost->second))
    return;
  const std::optional<Cure> cure = cureBySharing(view, worst.run(), innermost->first, innermost->second);
  if (!cure || !cure->ideal.contains(worst.site))
    return;
  Diagnosis shared = finding;
  view.weigh(shared, worst.runs(), *cure);
  // Rows whose length data decides may be too short to keep a warp busy, so there it must gain clearly more.
  const double margin = innermost->second.from.isLoaded() ? 1 / view.thresholds.speedup : view.thresholds.speedup;
  if (*shared.speedup * margin < finding.speedup)
    return;
  finding = std::move(shared);
  finding.sharedLoops = {innermost->first};
  finding.factor = cure->sharers;
  finding.help =
      view.say("give each row a $warp and let the inner index follow the lane, or store the data transposed");
}

/// Rows with lengths of their own have no transposed form. Lanes that share one also end together.
void considerRaggedRows(const KernelView &view, const AccessEvidence &worst, Diagnosis &finding) {
  Cure cure{.ideal = {finding.sites.begin(), finding.sites.end()}};
  for (const auto &[site, loop] : measureIterations(worst.run().traces))
    if (loop.sites.contains(worst.site) && loop.from.isLaneData())
      cure.evened.insert(site);
  if (cure.evened.empty())
    return;
  if (finding.sharedLoops.empty())
    view.weigh(finding, worst.runs(), cure);
  finding.help = view.say("give each long row a $warp, or a few lanes, and let the inner index follow the lane");
}

std::vector<Diagnosis> checkConstantTables(const KernelView &view) {
  constexpr double kFewestAddresses = 3;
  std::map<RegionId, std::vector<AccessEvidence>> tables;
  for (const AccessEvidence &access : view.evidence(&Observations::accesses, expr()))
    if (access.seen().space == Space::Constant &&
        access.always(
            [](const Observations &, const AccessObservation &seen) { return seen.ratio() >= kFewestAddresses; }))
      tables[access.seen().region].push_back(access);
  std::vector<Diagnosis> findings;
  for (auto &[region, group] : tables) {
    Diagnosis &finding = findings.emplace_back(findingForGroup(view, group));
    finding.cause = Cause::ConstantTable;
    finding.message = llvm::formatv("the lanes read {0} places of {1}, and constant memory serves one at a time",
                                    formatCount(group.front().seen().ratio()), view.nameOf(region));
    finding.help = view.say("keep the table in global memory, where L1 serves a $warp at once, or copy it to $shared");
    // So few entries are kinds of items, such as materials, and neighbours are mostly of one kind.
    constexpr uint64_t kMostKinds = 16;
    const clang::VarDecl *table = view.region(region).variable;
    if (const auto *array = table ? view.ast().getAsConstantArrayType(table->getType()) : nullptr;
        array && array->getElementType()->isRecordType() && array->getZExtSize() <= kMostKinds &&
        group.front().seen().from.isLaneData() && !group.front().run().isOnOwnData)
      finding.caveat = Caveat::Unsure;
    finding.predicted.reset();
    finding.picture = {};
  }
  return findings;
}

/// The wasteful accesses, in groups that one change cures.
std::vector<std::vector<AccessEvidence>> faultsOf(const KernelView &view) {
  std::map<std::pair<Cause, int64_t>, std::vector<AccessEvidence>> groups;
  std::vector<AccessEvidence> doubtful;
  for (const AccessEvidence &access : view.evidence(&Observations::accesses, expr())) {
    // A fragment's lane layout is the hardware's, not the author's.
    if (view.region(access.seen().region).space != Space::Global || access.seen().isFragment ||
        !access.always([&](const Observations &, const AccessObservation &seen) { return isWasteful(view, seen); }))
      continue;
    if (isSizedByDefaults(access) || access.always(std::not_fn(mayBeContiguous)))
      groups[{causeOf(view, access).name, access.seen().from.isLaneData() ? 0 : access.seen().worst.stride}].push_back(
          access);
    else
      doubtful.push_back(access);
  }
  // A row's first element, ahead of the loop over the rest, has the stride that the loop has shown to be a row's.
  // So has an index that is made of the same several sizes.
  for (const AccessEvidence &access : doubtful)
    if (const auto group =
            llvm::find_if(groups,
                          [&](const auto &known) {
                            const Provenance &own = access.seen().from, &other = known.second.front().seen().from;
                            return (known.first.second == access.seen().worst.stride && known.first.second != 0) ||
                                   (std::popcount(own.arguments()) > 1 && own.arguments() == other.arguments() &&
                                    own.threadAxes() == other.threadAxes());
                          });
        group != groups.end())
      group->second.push_back(access);

  std::vector<std::vector<AccessEvidence>> faults;
  for (std::vector<AccessEvidence> &group : llvm::make_second_range(groups))
    if (const auto same = llvm::find_if(faults, [&](const auto &known) { return isOneFault(view, known, group); });
        same != faults.end())
      llvm::append_range(*same, group);
    else
      faults.push_back(std::move(group));
  // What may seldom run is weighed apart, so that it neither hides a common access nor adds to its gain.
  std::vector<std::vector<AccessEvidence>> parts;
  for (const std::vector<AccessEvidence> &fault : faults) {
    std::map<bool, std::vector<AccessEvidence>> byRarity;
    for (const AccessEvidence &access : fault)
      byRarity[mayNotMatter(view, access)].push_back(access);
    llvm::append_range(parts, llvm::make_second_range(byRarity));
  }
  return parts;
}

} // namespace

std::vector<Diagnosis> checkUncoalescedAccess(const KernelView &view) {
  std::vector<Diagnosis> findings = checkConstantTables(view);
  for (std::vector<AccessEvidence> &group : faultsOf(view)) {
    const Explanation &cause = causeOf(view, group.front());
    Diagnosis finding = findingForGroup(view, group);
    const AccessEvidence &worst = group.front();
    const AccessObservation &access = worst.seen();

    const bool isStore = view.site(worst.site).kind == Site::Kind::Store;
    finding.help = view.say(cause.cure);
    if (&cause == &kArrayOfStructs &&
        view.matches(worst.site, expr(hasType(hasCanonicalType(realFloatingPointType())))) &&
        access.worst.width == sizeof(float) && access.worst.stride == 4 * sizeof(float) && group.size() >= 4)
      finding.help = "move each record of four floats as one `float4`, or keep each field in an array of its own";
    // No vector fits such a record.
    if (isStore && (&cause == &kArrayOfStructs || &cause == &kChunk) && access.worst.stride <= kSmallStride &&
        access.worst.stride % (4 * sizeof(float)) != 0 && access.worst.width >= sizeof(float))
      finding.help += view.say("; or let each $warp store its records together, through $shared");
    if (&cause == &kThreadPerRow)
      considerSharing(view, worst, finding);
    if (&cause == &kThreadPerRow && access.from.isLaneData())
      considerRaggedRows(view, worst, finding);
    // Reading every other element, or one for each point of a coarser grid, is what decimation is; there is no better
    // way to write it.
    const bool decimates = !isStore && !view.matches(worst.site, memberExpr()) &&
                           (access.ratio() < 2.5 || (access.worst.stride > 0 && access.worst.stride <= kSmallStride &&
                                                     isAddressedByCoordinate(worst.run().traces.front(), worst.site)));
    // The layout of a generator's state is its library's.
    const bool isOpaque = view.matches(
        worst.site, expr(hasType(hasCanonicalType(hasDeclaration(recordDecl(matchesName("::(cu|hip|roc)rand")))))));
    // A transposition has a side that is scattered. This one is a tile: a few sectors a request, all of which the block
    // uses.
    constexpr double kSectorsOfATile = 8;
    const bool isTile = &cause == &kSwappedAxes && !isStore && access.worst.width < sizeof(float) &&
                        access.actual <= kSectorsOfATile * access.understood;
    const bool isInherent = &cause == &kGather || decimates || isOpaque || isTile;
    if (isInherent || mayNotMatter(view, worst))
      finding.caveat = isInherent ? Caveat::Inherent : Caveat::Unsure;

    const Prediction predicted = finding.predicted.value_or(Prediction{});
    finding.cause = cause.name;
    finding.message = view.say("neighbouring $threads {0} {1} {2}: {3} sectors a request where {4} would do",
                               isStore ? "write" : "read", view.nameOf(access.region), describeSpread(access),
                               formatCount(predicted.actual), formatCount(predicted.ideal));
    finding.notes.insert(finding.notes.begin(),
                         {finding.place, view.say(cause.explanation) + describeAssumptions(worst)});

    findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace warplint
