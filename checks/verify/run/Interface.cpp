#include "checks/verify/run/Interface.h"

#include "checks/verify/run/Halt.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

constexpr size_t kMostSlots = 256;
/// A chain of pointers ends here, in null.
constexpr unsigned kDeepest = 4;

} // namespace

Interface::Interface(const Program &before, const Program &after) : programs{&before, &after} {
  for (const Program::Parameter &parameter : before.parameters)
    add({parameter.name, &before.layouts[parameter.layout], true, parameter.isKept});
  for (unsigned parameter = 0; parameter + 1 < before.parameters.size(); ++parameter)
    addSlots(parameter);
  addGlobals(kOld);
  addGlobals(kNew);
}

Interface::Buffer &Interface::add(Buffer buffer) {
  if (buffers.size() == kAllocations - kInputs)
    Budget::runOut();
  buffer.objects.fill(kInputs + buffers.size());
  return buffers.emplace_back(std::move(buffer));
}

void Interface::addSlots(unsigned buffer) {
  Buffer &holder = buffers[buffer];
  if (holder.layout->fields.size() > kMostSlots)
    return;
  holder.firstSlot = slots.size();
  for (const Layout::Field &field : holder.layout->fields)
    slots.push_back({holder.name + field.path,
                     field.pointee           ? Slot::Kind::Pointer
                     : isReal(field.type)    ? Slot::Kind::Real
                     : field.choices.empty() ? Slot::Kind::Size
                                             : Slot::Kind::Choice,
                     &field, buffer});
}

void Interface::addGlobals(Side side) {
  const Program &own = *programs[side], &other = *programs[side == kOld ? kNew : kOld];
  for (const auto [index, global] : llvm::enumerate(own.globals)) {
    const uint32_t object = kGlobals + index;
    if (globals.contains({side, object}) || global.space == Space::Shared || !global.text.empty())
      continue;
    const auto twin =
        llvm::find_if(other.globals, [&](const Global &each) { return each.name == global.name && !each.isLocal; });
    const bool isUsedByBoth = twin != other.globals.end();
    if (!global.isOpen || global.isLocal || (!isUsedByBoth && !other.declared.contains(global.name)) ||
        (isUsedByBoth && (!twin->isOpen || !areAlike(own, global.layout, other, twin->layout)))) {
      hasOwnState |= global.isOpen;
      continue;
    }
    const unsigned buffer = globals[{side, object}] = buffers.size();
    add({global.name, &own.layouts[global.layout], !global.isArray}).objects[side] = object;
    if (isUsedByBoth)
      globals[{kNew, buffers[buffer].objects[kNew] = kGlobals + (twin - other.globals.begin())}] = buffer;
    if (!global.isArray && !global.hasInitialiser)
      addSlots(buffer);
  }
}

bool Interface::hasSizes() const {
  return llvm::any_of(slots, [](const Slot &slot) { return slot.kind == Slot::Kind::Size; });
}

const Layout &Interface::pointeeOf(const Layout &holder, const Layout::Field &field) const {
  const bool isOld = llvm::any_of(programs[kOld]->layouts, [&](const Layout &layout) { return &layout == &holder; });
  return programs[isOld ? kOld : kNew]->layouts[*field.pointee];
}

unsigned Interface::targetOf(unsigned buffer, int64_t element, const Layout::Field &field) {
  const int64_t offset = element * buffers[buffer].layout->bytes + field.offset;
  const auto [found, isNew] = targets.try_emplace({buffer, offset}, buffers.size());
  if (isNew)
    add({.name = nameAt(buffer, offset),
         .layout = &pointeeOf(*buffers[buffer].layout, field),
         .depth = buffers[buffer].depth + 1});
  return found->second;
}

Value Interface::initial(unsigned buffer, int64_t element, const Layout::Field &field, const Input &input) {
  const Buffer &holder = buffers[buffer];
  const int64_t position = &field - holder.layout->fields.data();
  if (!field.privateTo.empty())
    throw Halt{Halt::Kind::Unmodelled, "takes a `" + field.privateTo + "`, which cannot be made up"};
  if (!holder.firstSlot) {
    if (field.pointee)
      return {holder.depth < kDeepest ? addressOf(kInputs + targetOf(buffer, element, field)) : 0};
    return input.data.at(buffer, element * std::ssize(holder.layout->fields) + position, field);
  }
  unsigned slot = *holder.firstSlot + position;
  const double number = input.numbers[slot];
  if (isReal(field.type)) {
    // A scalar that is one of the code's constants must equal it over the reals too.
    const auto spelled = programs[kOld]->numbers.find(number);
    Value value =
        convert(spelled == programs[kOld]->numbers.end() ? Value::ofReal(roundTo(number, field.type)) : spelled->second,
                Scalar::Double, field.type);
    value.tag |= kFromData;
    return value;
  }
  const int64_t whole = convert(Value::ofReal(number), Scalar::Double, Scalar::Int64).integer();
  if (!field.pointee)
    return {wrap(whole, field.type)};
  if (const auto alias = input.aliases.find(slot); alias != input.aliases.end())
    slot = alias->second;
  return {number == Input::kNull ? 0 : addressOf(kInputs + targetOf(slots[slot].holder, 0, *slots[slot].field), whole)};
}

void Interface::settleType(unsigned buffer, Scalar type) {
  if (buffers[buffer].layout->bytes == 0)
    buffers[buffer].layout = &settled.emplace_back(bytesOf(type), std::vector<Layout::Field>{{0, type}});
}

std::optional<unsigned> Interface::bufferOf(uint32_t object, Side side) const {
  if (object >= kInputs && object - kInputs < buffers.size())
    return object - kInputs;
  const auto found = globals.find({side, object});
  return found == globals.end() ? std::nullopt : std::optional(found->second);
}

std::string Interface::nameAt(unsigned buffer, int64_t offset) const {
  const Buffer &holder = buffers[buffer];
  std::string name = holder.name;
  forEachField(*holder.layout, offset, offset + 1, [&](int64_t element, const Layout::Field &field, int64_t) {
    name += (holder.isSingle ? "" : "[" + std::to_string(element) + "]") + field.path;
  });
  return name;
}

} // namespace warplint::verify
