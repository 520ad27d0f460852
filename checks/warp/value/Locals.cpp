#include "checks/warp/value/Locals.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

constexpr unsigned kOffsetBits = 40;
/// Offsets start in the middle of their range, so that no index, however wild, reaches another object.
constexpr int64_t kOrigin = int64_t{1} << (kOffsetBits - 1);

int64_t offsetIn(int64_t address) { return (address & (2 * kOrigin - 1)) - kOrigin; }
bool isPermanent(int64_t address) { return (address >> kOffsetBits & 1) != 0; }
uint32_t bytesOf(ScalarType type) { return (type.bits + 7) / 8; }

/// Calls `visit` with each distinct address among the active lanes, and the lanes that hold it.
void forEachAddress(const Value &address, LaneMask active, llvm::function_ref<void(int64_t, LaneMask)> visit) {
  while (active != 0) {
    const int64_t at = address.at(std::countr_zero(active));
    LaneMask same = 0;
    for (LaneMask rest = active; rest != 0; rest &= rest - 1)
      if (address.at(std::countr_zero(rest)) == at)
        same |= rest & -rest;
    visit(at, same);
    active &= ~same;
  }
}

} // namespace

Value Locals::allocate(int64_t size, LaneMask owners, bool permanent) {
  std::vector<Object> &objects = permanent ? permanents : stack;
  const auto id = static_cast<int64_t>(2 * objects.size() + (permanent ? 1 : 0));
  objects.push_back({.size = std::min<int64_t>(size, INT32_MAX), .owners = owners});
  return {.number = (id << kOffsetBits) + kOrigin,
          .from = Provenance::startOf(kLocalRegion, /*isPlacedByCompiler=*/true)};
}

Locals::Object *Locals::objectAt(int64_t address) {
  const uint64_t id = static_cast<uint64_t>(address) >> kOffsetBits;
  std::vector<Object> &objects = isPermanent(address) ? permanents : stack;
  return id / 2 < objects.size() ? &objects[id / 2] : nullptr;
}

const void *&Locals::tagAt(const Value &address) {
  Object *object = objectAt(address.number);
  return object ? object->tag : noTag;
}

Value Locals::readOne(int64_t address, ScalarType type) {
  const Object *object = objectAt(address);
  if (!object)
    return opaqueValue();
  const int64_t offset = offsetIn(address);
  const auto *cell =
      llvm::partition_point(object->cells, [&](const Cell &c) { return c.offset + bytesOf(c.type) <= offset; });
  if (cell != object->cells.end() && cell->offset == offset && cell->type.bits == type.bits &&
      cell->type.isFloat == type.isFloat)
    return arithmetic.convert(cell->value, cell->type, type);

  // The bytes are read as another type than they were written.
  llvm::SmallVector<Value, 4> parts;
  for (; cell != object->cells.end() && cell->offset < offset + bytesOf(type); ++cell) {
    parts.push_back(cell->value);
    onReinterpret(cell->value);
  }
  if (!parts.empty())
    return arithmetic.unknownFunctionOf(parts, type);
  // A hashed index is out of range; the real one picks some element.
  if ((offset < 0 || offset >= object->size) && !object->cells.empty())
    return arithmetic.unknownFunctionOf(object->cells.front().value, type);
  return object->rest;
}

Value Locals::read(const Value &address, ScalarType type, LaneMask active) {
  if (address.isConstant() && !address.lanes)
    return readOne(address.number, type);
  std::optional<Value> value;
  forEachAddress(address, active, [&](int64_t at, LaneMask lanes) {
    const Value part = readOne(at, type);
    value = value ? arithmetic.blend(lanes, part, *value) : part;
  });
  if (!value)
    return opaqueValue();
  value->from.dependOn(address.from);
  value->from.forgetBits();
  return *value;
}

void Locals::writeOne(int64_t address, ScalarType type, const Value &value, LaneMask active, LaneMask live) {
  Object *object = objectAt(address);
  const int64_t offset = offsetIn(address);
  if (!object || offset < 0 || offset >= object->size)
    return;
  // A permanent object is set up at its first use, whatever loop or branch that is in.
  if (!isPermanent(address))
    writes.push_back(address);
  auto *cell =
      llvm::partition_point(object->cells, [&](const Cell &c) { return c.offset + bytesOf(c.type) <= offset; });
  if (cell != object->cells.end() && cell->offset == offset && cell->type.bits == type.bits) {
    const LaneMask keepers = object->owners & live & ~active;
    cell->value = keepers == 0 ? value : arithmetic.blend(~keepers, value, cell->value);
    cell->type = type;
    return;
  }
  auto *end =
      std::find_if(cell, object->cells.end(), [&](const Cell &c) { return c.offset >= offset + bytesOf(type); });
  cell = object->cells.erase(cell, end);
  if (object->cells.size() < kMaxCells)
    object->cells.insert(cell, {static_cast<uint32_t>(offset), type, value});
}

void Locals::write(const Value &address, ScalarType type, const Value &value, LaneMask active, LaneMask live) {
  if (address.lanes)
    forEachAddress(address, active, [&](int64_t at, LaneMask lanes) { writeOne(at, type, value, lanes, live); });
  else
    writeOne(address.number, type, value, active, live);
  // A write to an element that is not known may have changed any of them.
  if (Object *object = objectAt(address.number); object && (address.from.isLoaded() || address.from.isOpaque()))
    for (Cell &cell : object->cells)
      cell.value.from.dependOn(address.from);
}

void Locals::fill(const Value &address, const Value &value) {
  if (Object *object = objectAt(address.number)) {
    object->cells.clear();
    object->rest = value;
  }
}

Locals::Contents Locals::contentsAt(const Value &address) {
  Contents contents;
  if (const Object *object = objectAt(address.number))
    for (const Cell &cell : object->cells) {
      contents.words += (bytesOf(cell.type) + 3) / 4;
      contents.isConstant &= cell.value.isConstant();
    }
  return contents;
}

void Locals::revise(size_t firstWrite, llvm::function_ref<void(Value &)> change) {
  const auto first = writes.begin() + static_cast<ptrdiff_t>(firstWrite);
  std::sort(first, writes.end());
  writes.erase(std::unique(first, writes.end()), writes.end());
  for (const int64_t address : llvm::drop_begin(writes, firstWrite))
    if (Object *object = objectAt(address)) {
      auto *cell = llvm::partition_point(object->cells, [&](const Cell &c) { return c.offset < offsetIn(address); });
      if (cell != object->cells.end() && cell->offset == offsetIn(address))
        change(cell->value);
    }
}

} // namespace warplint
