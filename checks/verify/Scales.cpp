#include "checks/verify/Scales.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

constexpr int64_t kHostSteps = 200'000;
constexpr size_t kMostScales = 96;

std::set<int64_t> sizesIn(llvm::ArrayRef<Routine> routines) {
  std::set<int64_t> sizes;
  for (const Routine &routine : routines)
    for (const Register size : routine.sizes)
      sizes.insert(routine.registers[size].integer());
  return sizes;
}

bool haveOneForm(const Record &full, const Record &scaled) {
  const auto blocksOf = [](const Record &record) {
    std::set<std::pair<unsigned, std::array<int64_t, 3>>> blocks;
    for (const LaunchRecord &launch : record.launches)
      blocks.emplace(launch.routine, launch.shape.block);
    return blocks;
  };
  // A run that was cut short has seen less.
  const auto some = blocksOf(full), others = blocksOf(scaled);
  return (full.emptyLaunch != 0 || scaled.emptyLaunch == 0) && llvm::includes(others, some) &&
         llvm::all_of(scaled.divisions, [&](const auto &division) {
           const auto found = full.divisions.find(division.first);
           return found == full.divisions.end() || found->second == division.second;
         });
}

} // namespace

std::vector<Scale> scalesOf(Referee &referee, Input input, int64_t least) {
  const auto [before, after] = referee.interface.programs;
  input.extent = Input::Extent::HostOnly;
  input.scale.clear();
  const std::array full{referee.recordOf(kOld, input, kHostSteps), referee.recordOf(kNew, input, kHostSteps)};
  std::vector<Scale> scales(1);
  if (!full[kOld])
    return scales;
  const std::set<int64_t> ofOld = sizesIn(before->routines), ofNew = sizesIn(after->routines);
  // What stands in for each constant that can still shrink.
  Scale open;
  for (const int64_t size : ofOld)
    // One less than another is a mask, or rounds a division up.
    if (size >= least && ofNew.contains(size) && !llvm::any_of(std::array{size - 1, size + 1}, [&](int64_t next) {
          return ofOld.contains(next) || ofNew.contains(next);
        }))
      open[size] = size;
  // A constant that stays in the host's code, and that the launches do not show, has nothing to do with the work.
  std::set<int64_t> ofKernels;
  for (const LaunchRecord &launch : full[kOld]->launches)
    ofKernels.merge(sizesIn(before->routines[launch.routine]));
  std::erase_if(open, [&](const auto &size) {
    input.scale = {{size.first, size.first / 2}};
    const std::optional<Record> halved =
        ofKernels.contains(size.first) ? std::nullopt : referee.recordOf(kOld, input, kHostSteps);
    return halved && halved->launches == full[kOld]->launches && halved->products == full[kOld]->products &&
           halved->steps == full[kOld]->steps && halved->steps < kHostSteps;
  });
  const auto keepsForm = [&](int64_t size, int64_t smaller) {
    input.scale = scales.back();
    input.scale[size] = smaller;
    return smaller >= std::max<int64_t>(least / 8, 2) && llvm::all_of(std::array{kOld, kNew}, [&](Side side) {
             const std::optional<Record> scaled = full[side] ? referee.recordOf(side, input, kHostSteps) : std::nullopt;
             return !full[side] || (scaled && haveOneForm(*full[side], *scaled));
           });
  };
  while (!open.empty() && scales.size() < kMostScales) {
    const auto largest = llvm::max_element(open, llvm::less_second());
    const auto [size, now] = *largest;
    // Taking off a large power of two keeps the remainder by all smaller ones.
    const std::array<int64_t, 5> smaller{
        now % 128 == 0 ? now / 2 : 0, now - static_cast<int64_t>(std::bit_floor<uint64_t>(now / 2)),
        now % 3 == 0 ? now / 3 : 0, now % 5 == 0 ? now / 5 : 0, now % 2 == 0 ? now / 2 : 0};
    if (llvm::any_of(smaller, [&](int64_t each) { return keepsForm(size, each); })) {
      largest->second = input.scale[size];
      scales.push_back(input.scale);
    } else {
      open.erase(largest);
    }
  }
  return scales;
}

bool mayBreakRelation(const Interface &interface, const Scale &scale) {
  const std::set<int64_t> ofOld = sizesIn(interface.programs[kOld]->routines),
                          ofNew = sizesIn(interface.programs[kNew]->routines);
  std::vector<int64_t> own;
  std::set_symmetric_difference(ofOld.begin(), ofOld.end(), ofNew.begin(), ofNew.end(), std::back_inserter(own));
  // A kernel keeps its own use of a small constant.
  if (!scale.empty() && scale.begin()->first < kLeastSize)
    return true;
  return llvm::any_of(own, [&](int64_t constant) {
    return constant >= kLeastSize - 1 && llvm::any_of(llvm::make_first_range(scale), [&](int64_t size) {
             return size % constant == 0 || constant % size == 0 || constant == size - 1;
           });
  });
}

} // namespace warplint::verify
