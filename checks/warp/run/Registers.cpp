#include "checks/warp/run/Registers.h"

#include <llvm/Support/xxhash.h>

#include <numeric>

namespace warplint {
namespace {

constexpr size_t kMostHeld = 48;

} // namespace

uint64_t Registers::keyOf(const Value &value, int64_t origin) const {
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15ULL;
  uint64_t key = value.from.threadAxes() | value.from.blockAxes() << 3 | value.from.arguments() << 6;
  for (const int64_t part : {value.number, value.at(1), value.at(writer.trace.width - 1)})
    key = (key ^ key >> 29) * kOdd + part - origin;
  return key;
}

void Registers::call(llvm::StringRef name, Operation operation, Operands operands, Value &result, const Value &a,
                     const Value &b) {
  computeAs(llvm::xxh3_64bits(name), operation, operands, result, a, b);
}

bool Registers::computeAs(uint64_t function, Operation operation, Operands operands, Value &result, const Value &a,
                          const Value &b) {
  // In unrolled code the counters are constants, and an index's constant part goes into the access itself.
  const bool isUnrolled = !stack.guards.empty() && stack.guards.back().isUnrolled;
  if (isUnrolled && operation == Operation::Offset)
    return false;
  const bool isLinear = isUnrolled && operands < Operands::Float &&
                        llvm::is_contained({Operation::Add, Operation::Address, Operation::Multiply}, operation);
  const auto keyFor = [&](const Value &value) { return keyOf(value, isLinear && value.lanes ? value.number : 0); };
  const uint64_t key =
      scramble(scramble(keyFor(a) + a.from.maker) + keyFor(b) + (uint64_t{b.from.maker} << 8 ^ function) * 0x1000193);
  // Each key has two places, with the one last used first, so that what every iteration uses is not pushed out.
  const size_t place = key % (computed.size() / 2) * 2;
  Computed &known = computed[place];
  if (known.key != key)
    std::swap(known, computed[place + 1]);
  if (known.key == key && isOpen(known.scope)) {
    result.from.maker = known.maker;
    return false;
  }
  writer.compute(operation, operands, result, a, b);
  size_t depth = stack.guards.size();
  while (depth > 0 && stack.guards[depth - 1].isUnrolled)
    --depth;
  known = {key, result.from.maker, scope(depth)};
  return true;
}

EventId Registers::access(const Value &address, EventId stored) {
  const EventId id = writer.nextId() - 1;
  const Event &event = writer.trace[id];
  Access &made = writer.trace.accesses[event.detail];
  const bool isLoad = event.kind == Event::Kind::Load;
  // Numbers that are not understood may well be equal by accident.
  const bool isPlain = made.isMergeable && address.from.isUnderstood();
  // A few lanes do not tell one address from another, since those may be idle while the rest move on.
  const uint64_t sum =
      address.lanes ? std::accumulate(address.lanes, address.lanes + writer.trace.width, uint64_t{0},
                                      [](uint64_t sum, int64_t lane) { return sum + static_cast<uint64_t>(lane); })
                    : 0;
  const uint64_t key = scramble(scramble(keyOf(address)) + sum) + made.width;
  std::erase_if(held, [&](const Held &earlier) { return !isOpen(earlier.scope); });
  const auto same = llvm::find_if(
      held, [&](const Held &earlier) { return isPlain && earlier.key == key && (event.lanes & ~earlier.lanes) == 0; });
  Held own{key, made, event.detail, isLoad ? id : stored, event.lanes, scope(stack.guards.size()), !isLoad};
  if (same != held.end()) {
    const bool repeats = isLoad || same->isUnreadStore, isSpoiled = isLoad ? same->isStale : same->isReadByAlias;
    made.isElided = repeats && !isSpoiled;
    made.isForcedByAlias = repeats && isSpoiled;
    if (isLoad && made.isElided) {
      writer.trace.accesses[same->index].isUsed = true;
      return same->maker;
    }
    held.erase(same);
  }
  // Two accesses through one pointer are apart if their addresses differ by a constant.
  const auto isApart = [&](const Access &earlier) {
    const Provenance &from = earlier.address.from;
    return from.region == address.from.region && from.load() == address.from.load() &&
           from.arguments() == address.from.arguments() && from.threadAxes() == address.from.threadAxes() &&
           from.isUnderstood() && address.from.isUnderstood();
  };
  for (Held &earlier : held)
    if (made.mayOverlap(earlier.access) && !isApart(earlier.access)) {
      earlier.isReadByAlias = true;
      earlier.isStale |= !isLoad;
    }
  if (held.size() == kMostHeld)
    held.erase(held.begin());
  if (isPlain)
    held.push_back(own);
  return id;
}

} // namespace warplint
