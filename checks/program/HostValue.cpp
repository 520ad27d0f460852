#include "checks/program/HostValue.h"

namespace warplint {

HostValue HostValue::part(int64_t offset, int64_t bytes) const {
  const auto isInside = [&](const auto &entry) { return entry.first - offset < bytes; };
  HostValue value;
  for (const auto [at, term] : scalars.from(offset).take_while(isInside))
    value.scalars[at - offset] = term;
  for (const auto [at, slot] : pointees.from(offset).take_while(isInside))
    value.pointees[at - offset] = slot;
  return value;
}

void HostValue::embed(int64_t offset, const HostValue &part, int64_t bytes) {
  scalars.erase(offset, offset + bytes);
  pointees.erase(offset, offset + bytes);
  for (const auto [at, term] : part.scalars)
    scalars[offset + at] = term;
  for (const auto [at, slot] : part.pointees)
    pointees[offset + at] = slot;
}

// A pointer has eight bytes. The slot at its first is the one that it is known to lead to, and those at the others are
// ones that it may lead into. They are copied with it, and a write through it makes them all unknown.
void HostValue::mayPointTo(int64_t offset, Slot slot) {
  constexpr int64_t kBytes = sizeof(void *);
  const int64_t start = offset / kBytes * kBytes;
  llvm::SmallVector<Slot> slots{slot};
  for (const auto [at, other] : part(start, kBytes).pointees)
    if (!llvm::is_contained(slots, other))
      slots.push_back(other);
  pointees.erase(start, start + kBytes);
  for (const auto [index, each] : llvm::enumerate(llvm::ArrayRef(slots).take_front(kBytes - 1)))
    pointees[start + 1 + static_cast<int64_t>(index)] = each;
}

HostValue merged(TermId condition, const HostValue &ifTrue, const HostValue &ifFalse, Terms &terms) {
  if (const std::optional<int64_t> known = terms.constantValue(condition))
    return *known != 0 ? ifTrue : ifFalse;
  HostValue value = ifTrue;
  value.functions.insert_range(ifFalse.functions);
  for (const auto [offset, term] : ifFalse.scalars)
    value.scalars[offset] =
        ifTrue.scalars.contains(offset) ? terms.select(condition, ifTrue.scalars.at(offset), term) : term;
  for (const auto [offset, slot] : ifFalse.pointees)
    if (!ifTrue.pointees.contains(offset) || ifTrue.pointees.at(offset) != slot)
      value.mayPointTo(offset, slot);
  for (const auto [offset, slot] : ifTrue.pointees)
    if (!ifFalse.pointees.contains(offset))
      value.mayPointTo(offset, slot);
  return value;
}

} // namespace warplint
