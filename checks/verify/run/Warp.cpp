#include "checks/verify/run/Warp.h"

#include "checks/verify/run/Matrices.h"

namespace warplint::verify {
namespace {

using Mask = uint32_t;

Collective collectiveOf(const Thread &lane) { return static_cast<Collective>(lane.waitsAt->detail); }

template <typename Visit> void forEachLane(Mask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1)
    visit(static_cast<unsigned>(std::countr_zero(mask)));
}

class Warp {
public:
  Warp(Machine &machine, unsigned index, llvm::MutableArrayRef<Thread> lanes)
      : machine(machine), index(index), lanes(lanes) {}

  void run() {
    do {
      live = waiting = 0;
      for (unsigned turn = 0; turn < lanes.size(); ++turn) {
        const unsigned lane = machine.input.isReversed ? lanes.size() - 1 - turn : turn;
        Thread &thread = lanes[lane];
        if (!thread.hasEnded && !thread.waitsAt) {
          machine.order.resume(index * kLanes + lane);
          advance(machine, thread);
        }
        live |= Mask{!thread.hasEnded} << lane;
        waiting |= Mask{thread.waitsAt && collectiveOf(thread) > Collective::GridBarrier} << lane;
      }
    } while (waiting != 0 && release());
    if (waiting != 0)
      throw Halt{Halt::Kind::Fault, "has lanes that wait for others of their mask, which never come",
                 lanes[std::countr_zero(waiting)].waitsAt->place};
  }

private:
  Value operand(unsigned lane, unsigned position) const { return lanes[lane].operand(*lanes[lane].waitsAt, position); }
  uint64_t number(unsigned lane, unsigned position) const {
    return definite(operand(lane, position), lanes[lane].waitsAt->place);
  }

  /// Completes the collectives that all their lanes have come to. Returns whether there was one.
  bool release() {
    const Mask before = waiting;
    const Instruction *earliest = nullptr;
    forEachLane(before, [&](unsigned lane) {
      if ((waiting >> lane & 1) == 0)
        return;
      const Collective kind = collectiveOf(lanes[lane]);
      if (kind == Collective::ActiveMask)
        earliest = earliest ? std::min(earliest, lanes[lane].waitsAt) : lanes[lane].waitsAt;
      else if (kind == Collective::Pause)
        resume(Mask{1} << lane);
      else
        tryToMeet(lane, kind);
    });
    // Lanes are taken to stay together as far as they can.
    if (waiting == before && earliest) {
      Mask together = 0;
      forEachLane(waiting, [&](unsigned lane) { together |= Mask{lanes[lane].waitsAt == earliest} << lane; });
      forEachLane(together, [&](unsigned lane) { lanes[lane].registers[earliest->to] = {together}; });
      resume(together);
    }
    return waiting != before;
  }

  void resume(Mask group) {
    forEachLane(group, [&](unsigned lane) { lanes[lane].waitsAt = nullptr; });
    waiting &= ~group;
  }

  void tryToMeet(unsigned first, Collective kind) {
    const auto mask = static_cast<Mask>(number(first, 0)), group = mask & live;
    const PlaceId place = lanes[first].waitsAt->place;
    if ((mask >> first & 1) == 0)
      throw Halt{Halt::Kind::Fault, "calls a warp function in a lane that its mask leaves out", place};
    bool isComplete = (group & ~waiting) == 0;
    forEachLane(isComplete ? group : 0, [&](unsigned lane) {
      isComplete = isComplete && collectiveOf(lanes[lane]) == kind && static_cast<Mask>(number(lane, 0)) == mask;
    });
    if (!isComplete)
      return;
    if (kind == Collective::MultiplyMatrices) {
      if (group != ~Mask{0})
        throw Halt{Halt::Kind::Fault, "multiplies matrices with less than a warp", place};
      multiplyFragments(machine, lanes);
    } else if (kind != Collective::WarpBarrier) {
      std::array<Value, kLanes> results;
      const bool isUniform = kind == Collective::Ballot || kind == Collective::Reduce;
      forEachLane(group, [&](unsigned lane) {
        results[lane] = isUniform && lane != first ? results[first] : resultOf(kind, lane, group);
      });
      forEachLane(group, [&](unsigned lane) { lanes[lane].registers[lanes[lane].waitsAt->to] = results[lane]; });
    }
    machine.order.meet(index, group, group == live, /*ordersWrites=*/kind == Collective::WarpBarrier);
    resume(group);
  }

  Value resultOf(Collective kind, unsigned own, Mask group) const {
    const Instruction &step = *lanes[own].waitsAt;
    if (kind < Collective::Ballot)
      return shuffled(kind, own, group);
    std::optional<Value> result;
    forEachLane(group, [&](unsigned lane) {
      Value part = operand(lane, 1);
      if (kind == Collective::Match && !eitherIsPoison(part, operand(own, 1)))
        part = {part.bits == operand(own, 1).bits, flagsOf(part)};
      if (kind != Collective::Reduce)
        part = part.isPoison() ? part : Value{uint64_t{part.bits != 0} << lane, flagsOf(part)};
      const Update update = kind == Collective::Reduce ? static_cast<Update>(number(own, 2)) : Update::Or;
      result = result ? updated(update, kind == Collective::Reduce ? step.type : Scalar::UInt32, *result, part) : part;
    });
    return *result;
  }

  Value shuffled(Collective kind, unsigned own, Mask group) const {
    const PlaceId place = lanes[own].waitsAt->place;
    const uint64_t width = number(own, 3);
    if (!std::has_single_bit(width) || width > kLanes)
      throw Halt{Halt::Kind::Fault, "shuffles with a width that is no power of two up to 32", place};
    if (operand(own, 2).isPoison())
      return operand(own, 2);
    const int64_t by = number(own, 2) % kLanes, start = own & -width, end = start + width;
    int64_t source = kind == Collective::Shuffle       ? start + by % width
                     : kind == Collective::ShuffleUp   ? own - by
                     : kind == Collective::ShuffleDown ? own + by
                                                       : own ^ by;
    if (source >= end || (kind == Collective::ShuffleUp && source < start))
      source = own;
    return group >> source & 1 ? operand(source, 1) : Value{0, undefinedAt(place)};
  }

  Machine &machine;
  const unsigned index;
  const llvm::MutableArrayRef<Thread> lanes;
  /// The lanes that have not ended, and those of them that wait for the warp.
  Mask live = 0, waiting = 0;
};

} // namespace

void runWarp(Machine &machine, unsigned warp, llvm::MutableArrayRef<Thread> lanes) { Warp(machine, warp, lanes).run(); }

} // namespace warplint::verify
