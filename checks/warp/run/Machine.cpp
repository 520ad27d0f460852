#include "checks/warp/run/Machine.h"

#include <llvm/Support/xxhash.h>

#include <cmath>

namespace warplint {
namespace {

bool areClose(double a, double b) {
  constexpr double kTolerance = 1e-4, kNoise = 1e-5;
  return (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= kTolerance * std::abs(a) + kNoise;
}

} // namespace

/// Integers may be counts and indices.
int64_t Machine::firstContents(Key place, ScalarType type) const {
  using enum Data::Kind;
  constexpr uint64_t kIntegers = 53, kFractions = 1024;
  constexpr double kFar = 1 << 12;
  if (!type.isFloat && data.rise != 0 && type.bits >= 32)
    return convert(fold(Op::Mul, place.second / (type.bits / 8), data.rise, kLong), kLong, type);
  const uint64_t key = scramble(place.first + scramble(place.second)), draw = scramble(key + data.seed);
  const double usual =
      type.isFloat ? 0.5 + static_cast<double>(key % kFractions) / kFractions : static_cast<double>(key % kIntegers);
  const double special = data.special.empty() ? 1 : data.special[draw / 8 % data.special.size()];
  const std::array mixed{usual, usual, usual, usual, type.isFloat ? -usual : 1, 0.0, special, special};
  const double number = data.kind == Mixed                       ? mixed[draw % mixed.size()]
                        : data.kind == Negative && type.isSigned ? -usual
                        : data.kind == Zero                      ? 0
                        : data.kind == Large                     ? usual * (type.isFloat ? kFar : 4)
                        : data.kind == Small                     ? usual / (type.isFloat ? kFar : 16)
                                                                 : usual;
  return convert(fromReal(number), kDouble, type);
}

Machine::Key Machine::keyOf(RegionId region, int64_t address) const {
  const Region &own = sites.region(region);
  return {own.space == Space::Shared ? region : llvm::xxh3_64bits(own.name) >> 1,
          fold(Op::Sub, address, sites.baseOf(region), kLong)};
}

void Machine::noteAccess(RegionId region, const Cell &cell, unsigned thread) {
  // Lanes that trade values in shared memory do so in step.
  hasRace |= sites.region(region).space == Space::Global && (cell.thread != kAtomic || thread != kAtomic) &&
             (cell.block != block || (cell.phase == phase && cell.thread != thread));
}

int64_t Machine::read(RegionId region, int64_t address, ScalarType type, unsigned thread) {
  const Key key = keyOf(region, address);
  const auto found = cellsOf(region).find(key);
  hasReadIntegers |= !type.isFloat && type.bits >= 32;
  if (twin && thread != kAtomic && twin->global.contains(key)) {
    Readers &known = readers[key];
    if (known.block != block || known.phase != phase)
      known = {block, phase, exchanges, {}};
    known.exchanges = exchanges;
    if (known.threads.empty() || known.threads.back() != thread)
      known.threads.push_back(thread);
  }
  if (&cellsOf(region) == &global && twin)
    hasStrayed |= !twin->loaded.contains(key) && !twin->global.contains(key);
  else if (&cellsOf(region) == &global)
    loaded.insert(key);
  if (found == cellsOf(region).end())
    return &cellsOf(region) == &shared ? 0 : firstContents(key, type);
  const Cell &cell = found->second;
  if (!cell.isUnchanged)
    noteAccess(region, cell, thread);
  isUnsure |= cell.type.bits != type.bits || cell.type.isFloat != type.isFloat;
  return type.isFloat && cell.type.isFloat ? cell.number : convert(cell.number, cell.type, type);
}

void Machine::write(RegionId region, int64_t address, ScalarType type, int64_t number, unsigned thread) {
  const Key key = keyOf(region, address);
  Cell cell{number, type, block, phase, thread, number == firstContents(key, type)};
  // Lanes that share an item all read it, and one of them stores it once they have exchanged their parts.
  if (const auto read = readers.find(key); read != readers.end() && thread != kAtomic && !cell.isUnchanged)
    hasRace |=
        read->second.block != block ||
        (read->second.phase == phase && (!llvm::is_contained(read->second.threads, thread) ||
                                         (read->second.exchanges == exchanges && read->second.threads.size() > 1)));
  if (const auto [found, isNew] = cellsOf(region).try_emplace(key, cell); !isNew) {
    cell.isUnchanged &= found->second.isUnchanged;
    // An edit may keep threads that store one value side by side, but must not bring them in.
    const bool isEcho = found->second.number == number && found->second.block == block &&
                        found->second.thread != thread && thread != kAtomic && &cellsOf(region) == &global;
    hasEchoes |= isEcho;
    if (!isEcho || (twin && !twin->hasEchoes))
      noteAccess(region, found->second, thread);
    found->second = cell;
  }
}

int64_t Machine::update(RegionId region, int64_t address, ScalarType type, int64_t operand) {
  const int64_t old = read(region, address, type, kAtomic);
  write(region, address, type, fold(Op::Add, old, operand, type.isFloat ? kDouble : type), kAtomic);
  return old;
}

int64_t Machine::apply(llvm::ArrayRef<std::pair<int64_t, ScalarType>> inputs, ScalarType type) {
  constexpr double kStepsOfAnInteger = 256;
  double sum = 0.5;
  for (const auto [index, input] : llvm::enumerate(inputs))
    sum += std::asinh(toReal(convert(input.first, input.second, kDouble))) / static_cast<double>(index + 3);
  return type.isFloat ? fromReal(sum) : convert(fromReal(kStepsOfAnInteger * sum), kDouble, type);
}

void Machine::startBlock() {
  shared.clear();
  ++block;
}

Machine::Likeness Machine::compareWith(const Machine &other) const {
  // Adding 0 is the same as leaving it out.
  const auto isLeftOut = [](const auto &entry, const Machine &by) {
    return entry.second.thread == kAtomic && entry.second.isUnchanged && !by.global.contains(entry.first);
  };
  if (prints != other.prints || llvm::any_of(other.global, [&](const auto &entry) {
        return !global.contains(entry.first) && !isLeftOut(entry, *this);
      }))
    return Likeness::Different;
  Likeness likeness = Likeness::Same;
  for (const auto &entry : global) {
    if (isLeftOut(entry, other))
      continue;
    const auto &[key, cell] = entry;
    const auto found = other.global.find(key);
    if (found == other.global.end() || found->second.type != cell.type)
      return Likeness::Different;
    if (found->second.number != cell.number)
      likeness = std::min(likeness, cell.type.isFloat && areClose(toReal(cell.number), toReal(found->second.number))
                                        ? Likeness::Rounded
                                        : Likeness::Different);
  }
  return likeness;
}

} // namespace warplint
