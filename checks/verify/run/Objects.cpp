// The objects of a run's memory, from their making to their end.
#include "checks/verify/run/Memory.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

using Contents = Object::Contents;

/// Each takes 10 KiB or more.
constexpr size_t kMostPages = 40000, kRecentPages = 4096;
constexpr int64_t kPageSteps = 300;

Contents contentsOf(const Global &global, bool isOfBoth) {
  if (global.space == Space::Shared)
    return Contents::Undefined;
  if (global.hasInitialiser || !global.isOpen)
    return Contents::Zeros;
  return isOfBoth ? Contents::Given : global.isConstant ? Contents::SetElsewhere : Contents::Zeros;
}

} // namespace

Frame::Frame(const Routine &routine, bool isDevice)
    : routine(&routine), isDevice(isDevice), bytes(routine.localBytes + 8), marks(routine.localBytes + 8),
      tags(routine.localBytes / 2 + 1) {}

Memory::Memory(Interface &interface, Side side, const Input &input, Order &order, Budget &budget)
    : interface(interface), side(side), input(input), order(order), budget(budget),
      recent(kRecentPages, {UINT64_MAX, nullptr}) {
  for (const auto [index, global] : llvm::enumerate(interface.programs[side]->globals)) {
    const std::optional<unsigned> buffer = interface.bufferOf(kGlobals + index, side);
    Object &object = objects[kGlobals + index] = {.name = "`" + global.name + "`",
                                                  .space = global.space,
                                                  .contents = contentsOf(global, buffer.has_value()),
                                                  .end = global.bytes,
                                                  .buffer = buffer};
    for (const auto [offset, letter] : llvm::enumerate(global.text))
      (pageOf(object, offset).cells() + offset % Page::kBytes).fill(1, letter);
    if (global.space == Space::Shared)
      shared.push_back(&object);
    if (global.space == Space::Shared && global.bytes == 0)
      dynamicShared = &object;
  }
}

Object *Memory::objectAt(uint64_t address) {
  const uint32_t number = objectOf(address);
  if (const auto found = objects.find(number); found != objects.end())
    return &found->second;
  const std::optional<unsigned> buffer = interface.bufferOf(number, side);
  if (!buffer)
    return nullptr;
  const Interface::Buffer &given = interface.buffers[*buffer];
  return &(objects[number] = {.name = "`" + given.name + "`",
                              .contents = Contents::Given,
                              .begin = given.isSingle ? 0 : -kMostOffset,
                              .end = given.isSingle ? given.layout->bytes : kMostOffset,
                              .buffer = buffer});
}

Page &Memory::findPage(uint64_t address, PlaceId place) {
  Object *object = objectAt(address);
  if (!object)
    throw Halt{Halt::Kind::Fault,
               objectOf(address) == 0 ? "follows a null pointer" : "follows a pointer that leads to nothing", place};
  budget.left -= kPageSteps / 16;
  return pageOf(*object, offsetOf(address));
}

Page &Memory::pageOf(Object &object, int64_t offset) {
  const int64_t start = offset & -Page::kBytes;
  if (const auto found = object.pages.find(start); found != object.pages.end())
    return *found->second;
  if (++pageCount > kMostPages)
    Budget::runOut();
  budget.left -= kPageSteps;
  Page &page = *(object.pages[start] = std::make_unique_for_overwrite<Page>());
  page.object = &object;
  page.start = start;
  page.history.resize(Page::kBytes >> page.grain);
  page.marks.fill(0);
  if (object.contents == Contents::Zeros)
    page.cells().fill(Page::kBytes, 0);
  if (object.contents == Contents::Undecided)
    page.cells().poison(Page::kBytes, kUndecided);
  return page;
}

uint64_t Memory::allocate(std::string name, Space space, int64_t size, Contents contents) {
  if (allocations == kRoutines - kAllocations || size < 0 || size >= kMostOffset)
    Budget::runOut();
  budget.spend(kPageSteps / 8);
  // A block that is not run may be the one to write an element.
  const bool isOpen = input.extent != Input::Extent::Whole && space != Space::Host && contents == Contents::Undefined;
  const uint32_t number = kAllocations + allocations++;
  objects[number] = {
      .name = std::move(name), .space = space, .contents = isOpen ? Contents::Undecided : contents, .end = size};
  return addressOf(number);
}

void Memory::release(Value pointer, PlaceId place) {
  Object *object = objectAt(definite(pointer, place));
  if (pointer.bits == 0)
    return;
  if (!object || object->isFreed || offsetOf(pointer.bits) != 0)
    throw Halt{Halt::Kind::Fault, "frees what is no allocation", place};
  object->isFreed = true;
  if (!object->buffer)
    std::tie(object->low, object->high) = std::pair(kMostOffset, -kMostOffset);
}

void Memory::beginBlock(int64_t dynamicSharedBytes) {
  if (dynamicShared)
    std::tie(dynamicShared->end, dynamicShared->low, dynamicShared->high) =
        std::tuple(dynamicSharedBytes, kMostOffset, -kMostOffset);
  for (const Object *object : shared)
    for (const std::unique_ptr<Page> &page : llvm::make_second_range(object->pages)) {
      page->marks.fill(0);
      std::fill(page->history.begin(), page->history.end(), History());
      budget.left -= kPageSteps / 8;
    }
}

std::vector<Page> Memory::saveShared() const {
  std::vector<Page> saved;
  for (const Object *object : shared)
    for (const std::unique_ptr<Page> &page : llvm::make_second_range(object->pages))
      saved.push_back(*page);
  return saved;
}

void Memory::restoreShared(const std::vector<Page> &saved) {
  for (const Page &page : saved)
    pageOf(*page.object, page.start) = page;
}

void Memory::leaveUndecided(Object &object, Slice start) {
  object.contents = Contents::Undecided;
  for (const std::unique_ptr<Page> &page : llvm::make_second_range(object.pages)) {
    budget.left -= kPageSteps;
    for (const auto [index, history] : llvm::enumerate(page->history))
      if (history.writer < start || history.isAtomic)
        (page->cells() + (index << page->grain)).poison(size_t{1} << page->grain, kUndecided);
  }
}

void Memory::leaveUndecided(std::optional<Slice> start) {
  for (auto &[number, object] : objects) {
    const bool isBuffer = object.buffer ? !interface.buffers[*object.buffer].isSingle : number >= kAllocations;
    if (start ? object.lastWrite >= *start : isBuffer && object.space != Space::Host)
      leaveUndecided(object, start.value_or(order.now + 1));
  }
}

void Memory::forgetStores() {
  for (Object &object : llvm::make_second_range(objects))
    for (const std::unique_ptr<Page> &page : llvm::make_second_range(object.pages))
      std::fill(page->history.begin(), page->history.end(), History());
}

} // namespace warplint::verify
