
#include "checks/warp/run/Memory.h"

#include "checks/ast/Source.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace warplint {
using namespace clang;
namespace {

constexpr int64_t kAllocationAlignment = 256;
constexpr unsigned kWidestAccess = 16;

} // namespace

Value Memory::regionStart(Region region) {
  // The compiler places shared arrays itself, and aligns them as it needs; of a buffer it knows nothing.
  const bool isPlaced = region.space == Space::Shared;
  const RegionId id = model.sites.idOf(std::move(region));
  return {.number = model.sites.baseOf(id), .from = Provenance::startOf(id, isPlaced)};
}

Access *Memory::request(Event::Kind kind, const Value &address, unsigned width, const Expr &site, const Value &stored) {
  if (address.from.region < kFirstRegion || writer.active == 0)
    return nullptr;
  writer.add({.kind = kind,
              .site = stack.siteOf(kind == Event::Kind::Load ? Site::Kind::Load : Site::Kind::Store, site, site,
                                   address.from.region),
              .inputs = {address.from.maker, stored.from.maker}},
             &Trace::accesses,
             {.address = writer.trace.store(address),
              .predicate = writer.predicate,
              .space = model.sites.region(address.from.region).space,
              .width = static_cast<uint8_t>(std::bit_floor(std::clamp(width, 1U, kWidestAccess))),
              .isUncertain = writer.isUncertain || (stack.frame->ownsScratch && isShared(address)),
              .isExclusive = model.sites.region(address.from.region).isExclusive});
  return &writer.trace.accesses.back();
}

Value Memory::requestedData(const Value &address, ScalarType type) {
  Value data = lanes.dataAt(address, writer.active, type);
  data.from.maker = writer.nextId() - 1;
  return data;
}

Instruction &Memory::requireAlignment(const Expr &site, StringRef name, const Value &address, int64_t alignment) {
  writer.add({.kind = Event::Kind::Alignment, .site = stack.siteOf(Site::Kind::Fragment, site, site)},
             &Trace::instructions,
             {.name = name.str(),
              .address = writer.trace.store(address),
              .alignment = alignment,
              .isUncertain = writer.isUncertain});
  return writer.trace.instructions.back();
}

void Memory::dependOnControl(size_t firstWrite, const Provenance &condition) {
  if (condition.isLaneData() || condition.isOpaque())
    locals.revise(firstWrite, [&](Value &value) { value.from.dependOnControl(condition); });
}

Value Memory::givenContents(const Value &hashed, const Value &address, QualType type) {
  const bool isPointer = hashed.from.region >= kFirstRegion;
  return lanes.generate(hashed.from, [&](unsigned lane) {
    const int64_t at = address.at(hasLane(writer.active, lane) ? lane : std::countr_zero(writer.active));
    return options.contents(writer.trace.events.back().site, address.from.region, at, model.scalarType(type),
                            isPointer) +
           (isPointer ? model.sites.baseOf(hashed.from.region) : 0);
  });
}

Value Memory::readCaptured(const Value &address, QualType type, const Provenance &loaded) {
  Provenance from = Provenance::warpWide();
  if (loaded.load() != kNoEvent)
    from.comeFromLoad(loaded.load(), address.from);
  from.maker = loaded.maker;
  const ScalarType scalar = model.scalarType(type);
  const bool isPointer = type->isPointerType() || type->isReferenceType();
  if (isPointer)
    from.region = regionStart({Space::Global, ""}).from.region;
  const unsigned first = std::countr_zero(writer.active);
  return lanes.generate(from, [&](unsigned lane) {
    const int64_t number = options.captured->read(address.at(hasLane(writer.active, lane) ? lane : first), scalar);
    return isPointer && number != 0 ? model.sites.baseOf(from.region) + CapturedMemory::onDevice(number) : number;
  });
}

Value Memory::updateCaptured(const Value &address, QualType type, StringRef name, llvm::ArrayRef<Value> operands) {
  const ScalarType scalar = model.scalarType(type);
  const std::optional<Op> op = llvm::StringSwitch<std::optional<Op>>(name)
                                   .StartsWith("atomicAdd", Op::Add)
                                   .StartsWith("atomicSub", Op::Sub)
                                   .StartsWith("atomicMin", Op::Min)
                                   .StartsWith("atomicMax", Op::Max)
                                   .StartsWith("atomicAnd", Op::And)
                                   .StartsWith("atomicOr", Op::Or)
                                   .StartsWith("atomicXor", Op::Xor)
                                   .Default(std::nullopt);
  Provenance from = Provenance::warpWide();
  from.maker = writer.nextId() - 1;
  return lanes.generate(from, [&](unsigned lane) {
    const int64_t old = options.captured->read(address.at(lane), scalar), operand = operands.back().at(lane);
    const int64_t next = op                              ? fold(*op, old, operand, scalar)
                         : name.starts_with("atomicInc") ? (old >= operand ? 0 : fold(Op::Add, old, 1, scalar))
                         : name.starts_with("atomicDec")
                             ? (old == 0 || old > operand ? operand : fold(Op::Sub, old, 1, scalar))
                             : operand;
    // A compare-and-swap has what it expects ahead of that.
    if (hasLane(writer.active, lane) && (operands.size() == 1 || old == operands.front().at(lane)))
      options.captured->write(address.at(lane), scalar, next);
    return old;
  });
}

void Memory::noteIfLost(const Value &address, const Expr &site) {
  // A local's bit-fields are not followed either, but are no traffic. An argument with no region is null.
  if (address.from.region == kNoRegion && address.from.isOpaque() && !address.from.hasArgument() &&
      writer.active != 0 && writer.trace.gap.empty() && !site.refersToBitField() &&
      !isa<DeclRefExpr>(site.IgnoreParenImpCasts())) {
    const Expr &shown = stack.frame->userCall ? *stack.frame->userCall : site;
    const Place place = placeOf(shown.getExprLoc(), model.ast);
    writer.noteGap(llvm::formatv("{0}:{1}: it is not known which memory `{2}` is in",
                                 llvm::sys::path::filename(place.file), place.line, spell(shown, model.ast)));
  }
}

Value Memory::load(const Value &address, QualType type, const Use &use) {
  const ScalarType scalar = model.scalarType(type);
  if (address.from.region == kLocalRegion) {
    const Value value = locals.read(address, scalar, writer.active);
    if (!use.lazy)
      writer.markUsed(value);
    writer.trace.threadAxes |= value.from.threadAxes();
    return value;
  }
  noteIfLost(address, use.site);
  if (address.from.region == kNoRegion && !address.from.isLoaded())
    return opaqueValue();

  Value value = lanes.dataAt(address, writer.active, scalar);
  if (type->isPointerType() || type->isReferenceType()) {
    const Value start = regionStart({Space::Global, "", nullptr, model.bytesOf(type->getPointeeType())});
    value = lanes.apply(Op::Add, start, lanes.apply(Op::Mul, value, constantValue(kAllocationAlignment), kLong), kLong);
  }
  Access *made = request(Event::Kind::Load, address, model.bytesOf(type), use.site);
  if (!made)
    return value;
  value.from.maker = writer.nextId() - 1;
  const bool isCaptured = options.captured && address.from.isExact();
  if (const auto table = knownTables.find(address.from.region);
      table != knownTables.end() && type->isIntegerType() && address.from.isExact() && !address.mayVary()) {
    // The compiler does not know it, since the host could change it.
    Value known = locals.read(offsetBy(table->second, address.number - model.sites.baseOf(address.from.region)), scalar,
                              writer.active);
    known.from.dependOn(Provenance::givenArgument());
    known.from.dependOn(address.from);
    return known;
  }
  if (const auto upload = uploaded.find(address.number);
      upload != uploaded.end() && type->isIntegerType() && address.from.isExact() && !address.mayVary()) {
    Value known{.number = convert(upload->second, kLong, scalar), .from = Provenance::givenArgument()};
    known.from.dependOn(address.from);
    return known;
  }
  if (made->space == Space::Constant)
    return isCaptured ? readCaptured(address, type, value.from) : value;
  made->isMergeable = use.mergeable && !type.isVolatileQualified();
  made->isUsed = !use.lazy;
  made->isFollowed = true;
  value.from.comeFromLoad(value.from.maker, address.from);
  value.from.maker = registers.access(address, kNoEvent);
  if (isCaptured)
    return readCaptured(address, type, value.from);
  return options.contents ? givenContents(value, address, type) : value;
}

void Memory::noteWrittenSubscript(const Value &address) {
  // A pointer or a reference may have kept the address for a while.
  constexpr size_t kRecent = 16;
  if (const void *array = locals.tagAt(address))
    for (Subscript &subscript : llvm::MutableArrayRef(writer.trace.subscripts).take_back(kRecent))
      subscript.isWritten |= subscript.array == array;
}

void Memory::store(const Value &address, QualType type, const Value &value, const Use &use) {
  if (address.from.region == kLocalRegion) {
    if (writer.isDetailed && value.from.load() != kNoEvent)
      writer.noteMeeting(value, locals.read(address, model.scalarType(type), writer.launched));
    locals.write(address, model.scalarType(type), value, writer.active, stack.live());
    if (!address.isConstant())
      noteWrittenSubscript(address);
    return;
  }
  noteIfLost(address, use.site);
  writer.markUsed(value);
  if (Access *made = request(Event::Kind::Store, address, model.bytesOf(type), use.site, value)) {
    made->isMergeable = use.mergeable && !type.isVolatileQualified();
    registers.access(address, value.from.maker);
    if (options.captured && address.from.isExact())
      for (LaneMask rest = writer.active; rest != 0; rest &= rest - 1)
        options.captured->write(address.at(std::countr_zero(rest)), model.scalarType(type),
                                value.at(std::countr_zero(rest)));
  }
}

void Memory::copy(const Value &to, const Value &from, QualType type, const Expr &toSite, const Expr &fromSite) {
  const int64_t alignment = model.layoutOf(type).alignment;
  const auto aligned = [&](Value address) {
    address.from.alignTo(alignment);
    // Made-up data may give an address that no object of the type can have.
    if (address.from.isLoaded() && address.from.region >= kFirstRegion)
      return lanes.generate(address.from,
                            [&](unsigned lane) { return address.at(lane) & -std::max<int64_t>(alignment, 1); });
    return address;
  };
  const Value source = aligned(from), target = aligned(to);
  const llvm::ArrayRef<Leaf> leaves = model.leavesOf(type);
  llvm::SmallVector<Value, 4> values;
  for (const Leaf &leaf : leaves)
    values.push_back(load(offsetBy(source, leaf.offset), leaf.type, {.site = fromSite, .lazy = true}));
  for (const auto [leaf, value] : llvm::zip(leaves, values))
    store(offsetBy(target, leaf.offset), leaf.type, value, {toSite});
  writer.trace.steps += leaves.size();

  // A copy of a whole struct writes its trailing padding too, which lets the stores merge.
  const int64_t end = leaves.empty() ? 0 : leaves.back().offset + model.bytesOf(leaves.back().type);
  if (const int64_t padding = model.bytesOf(type) - end; padding > 0 && padding < alignment)
    if (Access *made = request(Event::Kind::Store, offsetBy(target, end), padding, toSite))
      made->isMergeable = true;
}

void Memory::fill(const Value &address, QualType type, const Value &value, const Expr &site) {
  for (const Leaf &leaf : model.leavesOf(type))
    store(offsetBy(address, leaf.offset), leaf.type, value, {site});
}

} // namespace warplint
