#include "checks/verify/Results.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

struct Element {
  int64_t index;
  const Layout::Field *field;
  std::array<Value, 2> values;
  std::array<PlaceId, 2> places;

  double distance() const { return std::abs(values[0].real() - values[1].real()); }
};

PlaceId storeAt(const Page &page, int64_t offset, Scalar type) {
  PlaceId place = 0;
  for (unsigned byte = 0; byte < bytesOf(type) && place == 0; byte += 1U << page.grain)
    place = page.historyAt(offset - page.start + byte).writerPlace;
  return place;
}

/// Calls `visit` for each scalar that one of the runs has stored.
void forEachStored(const Layout &layout, std::array<Machine *, 2> machines, std::array<Object *, 2> objects,
                   llvm::function_ref<void(const Element &)> visit) {
  std::set<int64_t> starts;
  for (const Object *object : objects)
    for (const auto &[start, page] : object->pages)
      if (llvm::any_of(page->history, [](const History &history) { return history.writerPlace != 0; }))
        starts.insert(start);
  for (const int64_t start : starts) {
    const std::array pages{&machines[0]->memory.pageOf(*objects[0], start),
                           &machines[1]->memory.pageOf(*objects[1], start)};
    forEachField(layout, start, start + Page::kBytes, [&](int64_t index, const Layout::Field &field, int64_t offset) {
      if (const std::array places{storeAt(*pages[0], offset, field.type), storeAt(*pages[1], offset, field.type)};
          places[0] != 0 || places[1] != 0)
        visit({index,
               &field,
               {machines[0]->memory.peek(*pages[0], offset, field.type),
                machines[1]->memory.peek(*pages[1], offset, field.type)},
               places});
    });
  }
}

bool areEqualOverReals(Value a, Value b, Scalar type) {
  // An integer may only carry a float's bits.
  if (!isReal(type))
    return a.bits == b.bits || (a.residue().p != 0 && a.residue() == b.residue() && bytesOf(type) == 4 &&
                                areOneNumber(decode(a, Scalar::Float), decode(b, Scalar::Float)));
  if (std::isfinite(a.real()) && std::isfinite(b.real()))
    return a.residue() == b.residue();
  // The order of a sum decides between an infinity and a NaN.
  return !std::isfinite(a.real()) && !std::isfinite(b.real()) && a.real() != -b.real();
}

class Comparer {
public:
  Comparer(Interface &interface, Machine &first, Machine &second) : interface(interface), machines{&first, &second} {}

  Agreement run() {
    for (buffer = 0; buffer < interface.buffers.size(); ++buffer)
      if (const Interface::Buffer &given = interface.buffers[buffer]; given.isOutput)
        compare(given.name, given.isSingle, *given.layout,
                {&machines[0]->memory.objectOfBuffer(buffer), &machines[1]->memory.objectOfBuffer(buffer)});
    return std::move(agreement);
  }

private:
  static std::string nameOf(const std::string &name, bool isSingle, const Element &element) {
    return name + (isSingle ? "" : "[" + std::to_string(element.index) + "]") + element.field->path;
  }

  void compare(const std::string &name, bool isSingle, const Layout &layout, std::array<Object *, 2> objects) {
    constexpr size_t kMostKept = 4096;
    constexpr double kDrift = 0.05;
    const bool isSample = machines[0]->input.extent != Input::Extent::Whole;
    std::vector<Element> unequal;
    std::optional<Element> furthest;
    double largest = 0;
    forEachStored(layout, machines, objects, [&](const Element &element) {
      const auto [before, after] = element.values;
      const Scalar type = element.field->type;
      agreement.unmatched += isSample && llvm::is_contained(element.places, 0) ? 1 : 0;
      if (before.isPoison() || after.tag == kUndecided || (isSample && llvm::is_contained(element.places, 0)))
        return;
      ++agreement.compared;
      const bool isFinite = isReal(type) && std::isfinite(before.real());
      largest = std::max(largest, isFinite ? std::abs(before.real()) : 0);
      if (after.isPoison() || !(element.field->pointee ? leadAlike(nameOf(name, isSingle, element), layout, element)
                                                       : areEqualOverReals(before, after, type))) {
        if (unequal.size() < kMostKept)
          unequal.push_back(element);
      } else if (before.bits != after.bits && !element.field->pointee &&
                 !(isReal(type) && std::isnan(before.real()) && std::isnan(after.real()))) {
        agreement.isExact = false;
        if (isFinite && before.residue() != Residue{} && (!furthest || element.distance() > furthest->distance()))
          furthest = element;
      }
    });
    const auto mismatchOf = [&](const Element &element) {
      const Scalar type = element.field->type;
      return Mismatch{nameOf(name, isSingle, element),
                      {describe(element.values[0], type), describe(element.values[1], type)},
                      element.places,
                      element.values[1].isPoison() ? std::optional<PlaceId>(element.values[1].tag) : std::nullopt,
                      isNear(element, largest)};
    };
    if (furthest && furthest->distance() > kDrift * largest)
      agreement.drift = mismatchOf(*furthest);
    if (unequal.empty())
      return;
    const auto clear = llvm::find_if(unequal, [&](const Element &element) { return !isNear(element, largest); });
    agreement.mismatches.try_emplace(buffer, mismatchOf(clear == unequal.end() ? unequal.front() : *clear));
  }

  bool isNear(const Element &element, double largest) const {
    if (!isReal(element.field->type) || element.values[1].isPoison())
      return false;
    const auto either = [&](bool Record::*flag) { return machines[0]->record.*flag || machines[1]->record.*flag; };
    const double tolerance = either(&Record::usedShortReals) ? 2e-2 : either(&Record::usedFunctions) ? 5e-4 : 1e-5;
    return element.distance() <= tolerance * std::max(std::abs(element.values[0].real()), largest / 16) &&
           std::isfinite(element.distance());
  }

  /// Whether two pointers lead to the same place. What the entry has allocated for them is compared in turn.
  bool leadAlike(const std::string &name, const Layout &holder, const Element &element) {
    const auto [before, after] = element.values;
    const std::array objects{machines[0]->memory.objectAt(before.bits), machines[1]->memory.objectAt(after.bits)};
    if (!objects[0] || !objects[1])
      return before.bits == after.bits;
    if (offsetOf(before.bits) != offsetOf(after.bits) || objects[0]->buffer != objects[1]->buffer ||
        objects[0]->isFreed != objects[1]->isFreed)
      return false;
    static const Layout words{4, {{0, Scalar::UInt32}}};
    const Layout &pointee = interface.pointeeOf(holder, *element.field);
    if (!objects[0]->buffer && !objects[0]->isFreed && followed.insert(objects).second)
      compare(name, false, pointee.fields.empty() ? words : pointee, objects);
    return true;
  }

  Interface &interface;
  const std::array<Machine *, 2> machines;
  unsigned buffer = 0;
  std::set<std::array<Object *, 2>> followed;
  Agreement agreement;
};

} // namespace

Agreement compareResults(Interface &interface, Machine &first, Machine &second) {
  return Comparer(interface, first, second).run();
}

uint64_t hashInAnyOrder(Interface &interface, Machine &machine, const std::set<unsigned> &buffers) {
  std::map<int64_t, uint64_t> rows;
  for (const unsigned buffer : buffers) {
    Object *object = &machine.memory.objectOfBuffer(buffer);
    forEachStored(
        *interface.buffers[buffer].layout, {&machine, &machine}, {object, object}, [&](const Element &element) {
          const Value value = element.values[0];
          const uint64_t identity = isReal(element.field->type) ? value.residue().p % Residue::kP : value.bits;
          rows[element.index] += mix(mix(buffer, element.field->offset), value.isPoison() ? kPoison : identity);
        });
  }
  uint64_t hash = 0;
  for (const uint64_t row : llvm::make_second_range(rows))
    hash += mix(row, 0);
  return hash;
}

} // namespace warplint::verify
