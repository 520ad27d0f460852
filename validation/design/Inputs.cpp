#include "validation/design/Inputs.h"

#include "validation/design/Survey.h"

namespace warplint {
using namespace clang;
namespace {

constexpr int64_t kSlack = 1 << 20, kUnknownReach = 1 << 28;
/// Elements in a level of a chain, and the usual range of an index.
constexpr int64_t kLevelWidth = 1 << 18;
/// A chain of one link an element, a tree, and a tree that recursion may visit whole.
constexpr int64_t kListLevels = 32, kTreeLevels = 20, kRecursionLevels = 8;
/// Odd, so that even rows do not all fall in the same cache sets.
constexpr int64_t kMeanRow = 63;

Field defaultField(int64_t offset, ScalarType type, int64_t indexRange) {
  Field field{
      .offset = offset, .width = std::max(type.bits / 8, 1), .fill = type.isFloat ? Field::Real : Field::Random};
  // As a half, every 16-bit number below this is between 0 and 1.
  constexpr int64_t kHalfOne = 0x3C00;
  field.range = std::min(indexRange, type == kBool     ? 2
                                     : type.bits == 8  ? 128
                                     : type.bits == 16 ? kHalfOne
                                                       : indexRange);
  if (type.isFloat && type.bits == 16)
    field.fill = Field::Random;
  return field;
}

bool holdsHalves(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record && llvm::is_contained({"__half", "__half2", "__nv_bfloat16", "__nv_bfloat162", "Half", "BFloat16"},
                                      record->getName());
}

class Planner {
public:
  Planner(const KernelView &view, const Diagnosis &finding, const Scenario &scenario)
      : view(view), finding(finding), scenario(scenario), witness(view.exploration.witnessOf(finding.sites.front())),
        uses(view.exploration.sites()) {
    // With every pointer the same, the reach from one is the size of what it points to.
    runBlocks(uses);
    for (const auto &[region, reach] : uses.reaches)
      if (isHeap(region)) {
        const int64_t element = view.region(region).elementBytes;
        slotBytes = reach.highest <= element ? element : static_cast<int64_t>(llvm::alignTo(reach.highest, 256));
      }
  }

  CaseInputs plan(int64_t range) {
    indexRange = range;
    Survey typical(view.exploration.sites()), largest(view.exploration.sites());
    typical.contents = contentsBy(numberAt);
    largest.contents = contentsBy([](const Field &field, int64_t element) {
      return field.fill == Field::Random  ? field.first + field.range - 1
             : field.fill == Field::Links ? field.levels * field.range - 1
                                          : numberAt(field, element);
    });
    CaseInputs inputs{.run = runBlocks(typical)};
    runBlocks(largest);
    inputs.buffers.push_back({kNoRegion});
    for (const auto &[region, reach] : typical.reaches) {
      const Survey::Reach &other = largest.reaches[region];
      const Survey::Reach both{std::min(reach.lowest, other.lowest), std::max(reach.highest, other.highest),
                               reach.isWritten, reach.isOpen};
      const Region &memory = view.region(region);
      if (memory.space == Space::Shared && !hasLayout(memory.variable->getType()))
        inputs.dynamicSharedBytes = std::max(inputs.dynamicSharedBytes, both.highest);
      else if (isHeap(region))
        inputs.buffers.front() = bufferFor(region, both, {});
      reaches[region] = both;
    }
    for (const Argument &argument : scenario.arguments)
      if (argument.type->isPointerType() || argument.type->isReferenceType()) {
        const RegionId region = regionOf(argument);
        inputs.buffers.push_back(bufferFor(region, reaches[region], argument.type->getPointeeType()));
      }
    for (const auto &[site, read] : uses.fieldsRead)
      noteLinks(site, read, inputs);
    return inputs;
  }

private:
  bool isHeap(RegionId region) const { return region >= kFirstRegion && view.region(region).name.empty(); }

  RegionId regionOf(const Argument &argument) const {
    for (const auto [index, region] : llvm::enumerate(view.exploration.sites().allRegions()))
      if (!region.variable && !region.name.empty() && region.name == argument.name)
        return static_cast<RegionId>(kFirstRegion + index);
    return kNoRegion;
  }

  /// Runs the grid's corners, the block inside the far one, and the middle. Gives the middle, unless only the first has
  /// work.
  Observations runBlocks(Survey &survey) const {
    Scenario placed = scenario;
    const auto runAt = [&](auto indexIn) {
      llvm::transform(scenario.grid, placed.blockIndex.begin(), indexIn);
      Observations run = view.exploration.runAgain(witness, placed, survey.options());
      for (const Trace &trace : run.traces)
        survey.note(trace);
      return run;
    };
    Observations first = runAt([](int64_t) { return int64_t{0}; });
    runAt([](int64_t size) { return size - 1; });
    runAt([](int64_t size) { return std::max<int64_t>(size - 2, 0); });
    Observations middle = runAt([](int64_t size) { return (size - 1) / 2; });
    return std::move(middle.reaches(finding.sites.front()) || !first.reaches(finding.sites.front()) ? middle : first);
  }

  std::function<int64_t(const SurveyedField &, int64_t)> contentsBy(int64_t (*number)(const Field &, int64_t)) const {
    return [this, number](const SurveyedField &seen, int64_t element) {
      const auto known = uses.fields.find({seen.region, seen.offset});
      const Field field = fieldFor(known == uses.fields.end() ? seen : known->second);
      // The runner leaves variables as they start.
      if (field.fill == Field::Real || view.region(seen.region).variable)
        return int64_t{0};
      return number(field, seen.isPointer && isHeap(seen.region)
                               ? element * view.region(seen.region).elementBytes / slotBytes
                               : element) *
             std::max<int64_t>(field.slotBytes, 1);
    };
  }

  std::vector<const SurveyedField *> linksOf(RegionId region) const {
    std::vector<const SurveyedField *> links;
    for (const SurveyedField &field : llvm::make_second_range(uses.fields))
      if (field.region == region && field.isLink)
        links.push_back(&field);
    return links;
  }

  void makeLink(Field &field, const SurveyedField &seen) const {
    const std::vector<const SurveyedField *> links = linksOf(seen.region);
    const bool walksInALoop = llvm::any_of(
        witness.branches, [&](const auto &entry) { return view.site(entry.first).kind == Site::Kind::Loop; });
    field.fill = Field::Links;
    field.range = static_cast<int64_t>(std::bit_floor<uint64_t>(std::min({field.range, kLevelWidth, seen.limit})));
    field.step = std::max<int64_t>(std::ssize(links), 1);
    field.first = llvm::find(links, &seen) - links.begin();
    field.levels = links.size() <= 1 ? kListLevels : walksInALoop ? kTreeLevels : kRecursionLevels;
    if (field.width < 4 || seen.limit != INT64_MAX)
      field.range = std::max<int64_t>(field.range / kListLevels, 1);
    field.end = links.empty() ? Field::AtSentinel : Field::Never;
    for (const SurveyedField *link : links)
      if (link->endsAtItself || link->sentinel) {
        field.end = link->sentinel ? Field::AtSentinel : Field::AtItself;
        field.sentinel = seen.isPointer ? -1 : link->sentinel.value_or(-1);
      }
  }

  Field fieldFor(const SurveyedField &seen) const {
    Field field = defaultField(seen.offset, seen.type, indexRange);
    const auto feedsFinding = [&](SiteId site) {
      return uses.feeders.contains(site) && uses.feeders.at(site) == &seen;
    };
    const bool isAboutLoops = finding.check == CheckId::DivergentLoop;
    if (seen.isPointer) {
      field.slotBytes = slotBytes;
      field.range = std::clamp<int64_t>(kMostBufferBytes / 4 / slotBytes, 1, field.range);
    }
    if (field.fill == Field::Real) {
      // Floats decide no address.
    } else if (seen.isLink) {
      makeLink(field, seen);
    } else if ((seen.startsRange || seen.endsRange) && !seen.isPointer) {
      field = {.offset = field.offset,
               .width = field.width,
               .fill = Field::Ramp,
               .first = seen.startsRange ? 0 : 1,
               .range = INT32_MAX / kMeanRow,
               .step = kMeanRow,
               .jitter = isAboutLoops ? kMeanRow : 1};
    } else if (seen.isAddress) {
      field.range = std::min(field.range, seen.limit);
      // Rows in order have a stride for the twin to undo, and chains then start side by side.
      if (seen.isPointer || (finding.cause != Cause::Gather && llvm::any_of(finding.sites, feedsFinding) &&
                             finding.check != CheckId::BankConflict))
        field.fill = Field::Ramp;
    } else if (seen.limit != INT64_MAX || seen.choices != 0) {
      field.range =
          std::min({field.range, seen.limit, seen.choices != 0 && !seen.isCount ? seen.choices : field.range});
    } else if (seen.isCount) {
      field.first = 1;
      field.range = std::min(field.range, Survey::kLongestRow) - 1;
    }
    if (const auto hint = view.hints.buffers.find(view.region(seen.region).name); hint != view.hints.buffers.end())
      applyHint(hint->second, seen, field);
    return field;
  }

  void applyHint(const BufferHint &hint, const SurveyedField &seen, Field &field) const {
    if (!hint.contents.empty() && (field.fill != Field::Real || hint.contents == "zeros"))
      field = {.offset = field.offset, .width = field.width, .range = indexRange, .slotBytes = field.slotBytes};
    field.range = hint.contents == "zeros" ? 1 : hint.range.value_or(field.range);
    if (field.fill == Field::Real)
      return;
    if (hint.contents == "links") {
      makeLink(field, seen);
    } else if (hint.contents == "sequence") {
      field.fill = Field::Ramp;
    } else if (hint.contents == "offsets") {
      field.fill = Field::Ramp;
      field.step = field.jitter = hint.range.value_or(kMeanRow);
      field.range = INT32_MAX / field.step;
    }
  }

  PlannedBuffer bufferFor(RegionId region, const Survey::Reach &reach, QualType element) const {
    PlannedBuffer buffer{.region = region, .isWritten = reach.isWritten};
    if (region == kNoRegion)
      return buffer;
    const ASTContext &ast = view.ast();
    const int64_t highest = std::min(reach.highest, 2 * kMostBufferBytes),
                  lowest = std::max(reach.lowest, -kMostBufferBytes);
    buffer.bytes = std::max(highest + highest / 8, reach.isOpen ? kUnknownReach : 0) + kSlack;
    buffer.margin = static_cast<int64_t>(llvm::alignTo(kSlack - lowest, kSlack));
    buffer.stride = view.region(region).elementBytes;
    std::vector<SurveyedField> declared;
    for (const Leaf &leaf : element.isNull() ? std::vector<Leaf>() : leavesOf(element, ast))
      declared.push_back({region, leaf.offset, scalarTypeOf(leaf.type, ast), leaf.type->isPointerType()});
    for (const SurveyedField &field : declared)
      buffer.fields[field.offset] = fieldFor(field);
    for (const SurveyedField &seen : llvm::make_second_range(uses.fields))
      if (seen.region == region) {
        const Field field = fieldFor(seen);
        // What the kernel reads replaces what the pointer's type says.
        buffer.fields.erase(buffer.fields.lower_bound(field.offset),
                            buffer.fields.lower_bound(field.offset + field.width));
        buffer.fields[field.offset] = field;
        buffer.stride = std::max(buffer.stride, field.width);
      }
    std::erase_if(buffer.fields, [&](const auto &entry) { return entry.first + entry.second.width > buffer.stride; });
    for (Field &field : llvm::make_second_range(buffer.fields))
      if (field.fill == Field::Random && field.width == 2 && !element.isNull() && holdsHalves(element))
        field.fill = Field::Half;
    if (const auto hint = view.hints.buffers.find(view.region(region).name);
        hint != view.hints.buffers.end() && hint->second.elements)
      buffer.bytes = *hint->second.elements * buffer.stride;
    return buffer;
  }

  static void noteLinks(SiteId site, const std::set<const SurveyedField *> &read, CaseInputs &inputs) {
    for (const SurveyedField *field : read)
      if (field->isLink)
        inputs.links[site].push_back(field->offset);
    if (inputs.links.contains(site))
      llvm::sort(inputs.links[site]);
  }

  const KernelView &view;
  const Diagnosis &finding;
  const Scenario &scenario;
  const Observations &witness;
  Survey uses;
  std::map<RegionId, Survey::Reach> reaches;
  int64_t indexRange = kLevelWidth, slotBytes = 256;
};

} // namespace

int64_t CaseInputs::totalBytes() const {
  int64_t total = 0;
  for (const PlannedBuffer &buffer : buffers)
    total += buffer.bytes + buffer.margin;
  return total;
}

std::optional<size_t> CaseInputs::bufferOf(RegionId region) const {
  const auto found = llvm::find_if(buffers, [&](const PlannedBuffer &buffer) { return buffer.region == region; });
  return found == buffers.end() ? std::nullopt : std::optional<size_t>(found - buffers.begin());
}

CaseInputs planInputs(const KernelView &view, const Diagnosis &finding, const Scenario &scenario) {
  constexpr int64_t kShrink = 64;
  Planner planner(view, finding, scenario);
  // A gather is judged on a table that does not fit L2. Indices shrink until what they index fits the GPU.
  for (int64_t range = finding.cause == Cause::Gather ? kLevelWidth * kShrink : kLevelWidth;; range /= kShrink) {
    CaseInputs inputs = planner.plan(range);
    if (range <= kShrink ||
        (inputs.totalBytes() <= kMostBufferBytes &&
         inputs.dynamicSharedBytes <= std::max(scenario.sharedBytes.value_or(0), kPlainSharedBytes)))
      return inputs;
  }
}

} // namespace warplint
