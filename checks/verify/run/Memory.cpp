// Accesses. The objects that they reach are made in Objects.cpp.
#include "checks/verify/run/Memory.h"

#include <llvm/ADT/Twine.h>

namespace warplint::verify {
namespace {

constexpr int64_t kAccessSteps = 4;

bool isLocal(uint64_t address) { return objectOf(address) >= kHostLocals; }
int64_t roomAt(uint64_t address) { return isLocal(address) ? kMostOffset : Page::kBytes - address % Page::kBytes; }

[[noreturn]] void fault(const llvm::Twine &message, PlaceId place) {
  throw Halt{Halt::Kind::Fault, message.str(), place};
}

void refine(Page &page, unsigned grain) {
  std::vector<History> finer(Page::kBytes >> grain);
  for (size_t index = 0; index < finer.size(); ++index)
    finer[index] = page.historyAt(index << grain);
  page.history = std::move(finer);
  page.grain = grain;
}

} // namespace

Cells Memory::cellsOfLocal(uint64_t address, int64_t size, PlaceId place) const {
  const uint32_t index = objectOf(address) - (frame->isDevice ? kDeviceLocals : kHostLocals);
  if (index >= frame->routine->locals.size())
    fault("follows a pointer to memory that it cannot reach", place);
  const Local &local = frame->routine->locals[index];
  const int64_t offset = offsetOf(address);
  if (offset < 0 || offset + size > local.bytes)
    fault("goes outside `" + local.name + "`", place);
  return frame->cells() + (local.start + offset);
}

inline Memory::Spot Memory::locate(Value pointer, int64_t size, unsigned alignment, PlaceId place) {
  const uint64_t address = definite(pointer, place);
  if ((address & (alignment - 1)) != 0)
    fault("makes an access of " + llvm::Twine(alignment) + " bytes that is not aligned", place);
  if (isLocal(address))
    return {nullptr, cellsOfLocal(address, size, place)};
  const uint64_t key = address / Page::kBytes;
  auto &[known, page] = recent[(key + objectOf(address) * 587) & (recent.size() - 1)];
  if (known != key) {
    page = &findPage(address, place);
    known = key;
  }
  Object &object = *page->object;
  const int64_t offset = offsetOf(address);
  if (offset < object.low || offset + size > object.high)
    extend(object, offset, size, place);
  if (object.space == (frame->isDevice ? Space::Host : Space::Device) && !isTransfer)
    fault(frame->isDevice ? "reaches the host's memory from a kernel" : "reaches the device's memory from the host",
          place);
  ++object.accesses;
  object.isGathered |= (pointer.tag & kFromData) != 0;
  budget.left -= kAccessSteps;
  return {page, page->cells() + address % Page::kBytes};
}

void Memory::extend(Object &object, int64_t offset, int64_t size, PlaceId place) {
  if (object.isFreed)
    fault("uses " + object.name + " after freeing it", place);
  if (offset < object.begin || offset + size > object.end)
    fault("goes outside " + object.name + ", to byte " + llvm::Twine(offset) + " of " + llvm::Twine(object.end), place);
  object.edges = {offset < object.low ? place : object.edges[0], offset + size > object.high ? place : object.edges[1]};
  object.low = std::min(object.low, offset);
  object.high = std::max(object.high, offset + size);
}

std::string Memory::nameAt(const Object &object, int64_t offset) const {
  return object.buffer ? "`" + interface.nameAt(*object.buffer, offset) + "`"
                       : "byte " + std::to_string(offset) + " of " + object.name;
}

inline void Memory::note(const Spot &spot, size_t size, Access access, PlaceId place) {
  Page &page = *spot.page;
  const size_t at = spot.cells.at;
  if (const unsigned grain = std::countr_zero(at | size); grain < page.grain)
    refine(page, grain);
  for (size_t index = at >> page.grain; index < (at + size) >> page.grain; ++index) {
    History &history = page.history[index];
    const History::Conflict other = access == Access::Read ? history.read(order, place)
                                    : access == Access::Update
                                        ? history.update(order, place)
                                        : history.write(order, place, access == Access::SilentWrite);
    if (other)
      throw Halt{Halt::Kind::Race, "has a race on " + nameAt(*page.object, page.start + (index << page.grain)), place,
                 *other};
  }
  if (access != Access::Read && page.object->space != Space::Shared) {
    page.object->lastWrite = order.now;
    ++stores;
  }
}

Value Memory::load(Value pointer, Scalar type, PlaceId place) {
  const unsigned size = bytesOf(type);
  const Spot spot = locate(pointer, size, size, place);
  if (spot.page) {
    note(spot, size, Access::Read, place);
    if (!spot.cells.holdsScalar(size))
      supply(*spot.page, offsetOf(pointer.bits), size, type, place);
  }
  return decode(spot.cells.get(size, place), type);
}

void Memory::store(Value pointer, Scalar type, Value value, PlaceId place) {
  const unsigned size = bytesOf(type);
  const Spot spot = locate(pointer, size, size, place);
  const Value stored = encode(value, type);
  if (spot.page) {
    if (const std::optional<unsigned> buffer = spot.page->object->buffer)
      interface.settleType(*buffer, type);
    const Value there = spot.cells.marks[spot.cells.at] == 0 ? Value{0, kPoison} : spot.cells.get(size, place);
    const bool isSilent = !eitherIsPoison(there, stored) && wrap(there.bits, type) == wrap(stored.bits, type);
    // Two values that a sample leaves undecided may well be one.
    note(spot, size, isSilent || stored.tag == kUndecided ? Access::SilentWrite : Access::Write, place);
  }
  spot.cells.set(size, stored);
}

Value Memory::update(Value pointer, Scalar type, PlaceId place, llvm::function_ref<Value(Value)> change) {
  const unsigned size = bytesOf(type);
  const Spot spot = locate(pointer, size, size, place);
  if (spot.page) {
    note(spot, size, Access::Update, place);
    if (!spot.cells.holdsScalar(size))
      supply(*spot.page, offsetOf(pointer.bits), size, type, place);
  }
  const Value before = decode(spot.cells.get(size, place), type);
  spot.cells.set(size, encode(change(before), type));
  return before;
}

void Memory::noteStore(const Spot &spot, const Cells &stored, size_t size, PlaceId place) {
  if (const std::optional<unsigned> buffer = spot.page->object->buffer)
    interface.settleType(*buffer, Scalar::Float);
  // Padding is undefined, so a record is judged word by word.
  const size_t step = (spot.cells.at | size) % 4 == 0 ? 4 : size;
  for (size_t done = 0; done < size; done += step) {
    const Spot word{spot.page, spot.cells + done};
    note(word, step, word.cells.equals(stored + done, step) ? Access::SilentWrite : Access::Write, place);
  }
}

void Memory::copy(Value to, Value from, int64_t size, unsigned alignment, PlaceId place) {
  if (to.bits - from.bits - 1 < static_cast<uint64_t>(size - 1) && size > 0)
    throw Halt{Halt::Kind::Unmodelled, "copies a range onto its own end", place};
  for (int64_t part = 0; size > 0; size -= part, to.bits += part, from.bits += part, alignment = 1) {
    part = std::min({size, roomAt(to.bits), roomAt(from.bits)});
    budget.spend(part / 4);
    const Spot source = locate(from, part, alignment, place), target = locate(to, part, alignment, place);
    if (source.page) {
      note(source, part, Access::Read, place);
      supply(*source.page, offsetOf(from.bits), part, Scalar::Float, place);
    }
    if (target.page)
      noteStore(target, source.cells, part, place);
    target.cells.copyFrom(source.cells, part, place);
  }
}

void Memory::fill(Value to, uint8_t byte, int64_t size, PlaceId place) {
  for (int64_t part = 0; size > 0; size -= part, to.bits += part) {
    part = std::min(size, roomAt(to.bits));
    budget.spend(part / 8);
    const Spot target = locate(to, part, 1, place);
    if (target.page)
      note(target, part, Access::Write, place);
    target.cells.fill(part, byte);
  }
}

void Memory::supply(Page &page, int64_t offset, int64_t size, Scalar type, PlaceId place) {
  const Object &object = *page.object;
  if (object.contents < Object::Contents::Given || (page.cells() + (offset - page.start)).isWritten(size))
    return;
  if (object.contents != Object::Contents::Given)
    throw Halt{Halt::Kind::Unmodelled, "reads " + object.name + ", which only one version has and other code must set",
               place};
  interface.settleType(*object.buffer, type);
  const Layout &layout = *interface.buffers[*object.buffer].layout;
  forEachField(layout, offset, offset + size, [&](int64_t element, const Layout::Field &field, int64_t start) {
    const unsigned bytes = bytesOf(field.type);
    const Cells cells = page.cells() + (start - page.start);
    if (cells.isWritten(bytes))
      return;
    const Value given = encode(interface.initial(*object.buffer, element, field, input), field.type);
    budget.left -= 2 * kAccessSteps;
    if (std::all_of(cells.marks + cells.at, cells.marks + cells.at + bytes, std::logical_not()))
      cells.set(bytes, given);
    for (unsigned byte = 0; byte < bytes; ++byte)
      if (cells.marks[cells.at + byte] == 0)
        (cells + byte).set(1, {given.bits >> 8 * byte, kFromData});
  });
}

Value Memory::peek(Page &page, int64_t offset, Scalar type) {
  const Cells cells = page.cells() + (offset - page.start);
  if (!cells.holdsScalar(bytesOf(type)))
    supply(page, offset, bytesOf(type), type, 0);
  return decode(cells.get(bytesOf(type), 0), type);
}

} // namespace warplint::verify
