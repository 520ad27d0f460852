#include "validation/design/Survey.h"

#include "checks/measure/Requests.h"
#include "checks/measure/Spans.h"

namespace warplint {
namespace {

bool isSurveyed(const Trace &trace, const Event &event) {
  return event.isAccess() && trace.accessOf(event).space != Space::Constant;
}

void noteTestOfData(SurveyedField &field, Op op, const Test::Side &other, bool endsLoop) {
  field.isCount |= endsLoop;
  if (other.mayVary || !other.from.isExact())
    return;
  const bool isEquality = op == Op::Eq || op == Op::Ne;
  field.sentinel = isEquality || other.number > 0 ? other.number : -1;
  constexpr int64_t kLargestChoice = 1 << 16;
  if (!endsLoop && other.from.isConstant() && other.number >= 0 && other.number < kLargestChoice)
    field.choices = std::max(field.choices, (isEquality ? 1 : 2) * other.number + 2);
}

} // namespace

std::pair<SurveyedField *, int64_t> Survey::fieldAt(RegionId region, int64_t address, ScalarType type, bool isPointer) {
  const int64_t stride = std::max<int64_t>(sites.region(region).elementBytes, type.bits / 8);
  const int64_t distance = std::max<int64_t>(fold(Op::Sub, address, sites.baseOf(region), kLong), 0);
  return {&fields.try_emplace({region, distance % stride}, region, distance % stride, type, isPointer).first->second,
          distance / stride};
}

RunOptions Survey::options() {
  const auto read = [this](SiteId site, RegionId region, int64_t address, ScalarType type, bool isPointer) {
    const auto [field, element] = fieldAt(region, address, type, isPointer);
    fieldsRead[site].insert(field);
    return contents ? contents(*field, element) : 0;
  };
  return {.contents = read, .isDetailed = true};
}

SurveyedField *Survey::fieldOf(const Trace &trace, EventId load, std::optional<unsigned> lane) {
  if (load == kNoEvent)
    return nullptr;
  const Access &access = trace.accessOf(trace[load]);
  const ScalarType type{static_cast<uint8_t>(8 * std::min<unsigned>(access.width, sizeof(int64_t)))};
  return fieldAt(access.address.from.region,
                 trace.valueOf(access.address).at(lane.value_or(std::countr_zero(trace[load].lanes))), type, false)
      .first;
}

void Survey::noteTest(const Trace &trace, const Test &test) {
  SurveyedField *a = fieldOf(trace, test.left.from.load()), *b = fieldOf(trace, test.right.from.load());
  if (a && b && test.left.from.load() != test.right.from.load()) {
    a->endsAtItself |= a == b && (test.op == Op::Eq || test.op == Op::Ne);
    if (test.op == Op::Gt || test.op == Op::Ge)
      std::swap(a, b);
    a->startsRange |= test.endsLoop;
    b->endsRange |= test.endsLoop;
  } else if (!a != !b) {
    noteTestOfData(a ? *a : *b, test.op, a ? test.right : test.left, test.endsLoop);
  }
}

void Survey::noteAccess(const Trace &trace, const Event &event, Span span) {
  const Access &access = trace.accessOf(event);
  const Provenance &from = access.address.from;
  if (access.isFollowed) {
    for (LaneMask rest = event.lanes; rest != 0; rest &= rest - 1)
      fieldOf(trace, trace.idOf(event), std::countr_zero(rest))->peers.insert(fieldOf(trace, trace.idOf(event)));
    if (SurveyedField *link = fieldOf(trace, previousLink(trace, event)))
      link->isLink = true;
  }
  Reach &reach = reaches[from.region];
  reach.isWritten |= event.kind != Event::Kind::Load;
  if (SurveyedField *feeder = fieldOf(trace, from.load())) {
    feeder->isAddress = true;
    feeders.try_emplace(event.site, feeder);
  }
  reach.isOpen |= !from.isUnderstood();
  if (!from.isUnderstood())
    return;
  const auto [lowest, highest] = span;
  reach.lowest = std::min(reach.lowest, fold(Op::Sub, lowest, sites.baseOf(from.region), kLong));
  reach.highest = std::max(reach.highest, fold(Op::Sub, highest, sites.baseOf(from.region), kLong));
}

void Survey::note(const Trace &trace) {
  const std::vector<Span> spans = spansOf(trace, kLongestRow);
  for (const Event &event : trace.events) {
    if (isSurveyed(trace, event)) {
      noteAccess(trace, event, spans[event.detail]);
    } else if (event.kind == Event::Kind::Test) {
      noteTest(trace, trace.tests[event.detail]);
    } else if (event.kind == Event::Kind::Subscript && trace.subscripts[event.detail].length > 0) {
      const Subscript &index = trace.subscripts[event.detail];
      SurveyedField &field = *fieldOf(trace, index.from.load());
      field.limit = std::min(field.limit, index.length);
    } else if (event.kind == Event::Kind::Meeting) {
      if (SurveyedField *x = fieldOf(trace, event.inputs[0]), *y = fieldOf(trace, event.inputs[1]);
          x->region == y->region && x->type == y->type) {
        x->peers.insert(y);
        y->peers.insert(x);
      }
    }
  }
  for (SurveyedField &field : llvm::make_second_range(fields))
    field.isLink |= llvm::any_of(field.peers, [](const SurveyedField *peer) { return peer->isLink; });
}

} // namespace warplint
