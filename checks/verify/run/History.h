// The latest accesses to one word of memory, from which a race shows.
#pragma once

#include "checks/verify/run/Order.h"

namespace warplint::verify {

/// Each step gives the place of an access that it races with.
struct History {
  using Conflict = std::optional<PlaceId>;

  /// A read beside atomics is how their loops start, so it is left to runs in another order to show any harm.
  Conflict read(const Order &order, PlaceId place) {
    if (!isAtomic && !order.follows(writer, false) && !(isAgreed && order.isOfThisWarp(writer)))
      return writerPlace;
    noteReader(order, order.now, place);
    return std::nullopt;
  }

  /// Threads may all store one value, as they do to raise a flag. That is `isSilent` for all but the first.
  Conflict write(const Order &order, PlaceId place, bool isSilent) {
    const bool isAlone = order.follows(writer, false);
    if (isSilent && isAlone) {
      noteReader(order, order.now, place);
      writerPlace = place;
      return std::nullopt;
    }
    if (isSilent)
      noteReader(order, writer, writerPlace);
    else if (!isAlone)
      return writerPlace;
    else if (!order.follows(readers[0], true) || !order.follows(readers[1], true))
      return readerPlace;
    writer = order.now;
    isAtomic = false;
    isAgreed = isSilent;
    writerPlace = place;
    return std::nullopt;
  }

  Conflict update(const Order &order, PlaceId place) {
    if (!isAtomic && !order.follows(writer, false))
      return writerPlace;
    writer = order.now;
    isAtomic = true;
    writerPlace = place;
    return std::nullopt;
  }

  Slice writer : 30 = 0;
  Slice isAtomic : 1 = 0, isAgreed : 1 = 0;
  /// The first that may not be over, and the latest.
  std::array<Slice, 2> readers{};
  PlaceId writerPlace = 0, readerPlace = 0;

private:
  void noteReader(const Order &order, Slice reader, PlaceId place) {
    const bool isFirstOver = order.follows(readers[0], true);
    readers[isFirstOver ? 0 : 1] = reader;
    readerPlace = isFirstOver ? place : readerPlace;
  }
};

} // namespace warplint::verify
