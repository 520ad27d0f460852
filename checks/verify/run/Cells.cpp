#include "checks/verify/run/Cells.h"

namespace warplint::verify {

Value Cells::getPieces(unsigned size, PlaceId place) const {
  uint64_t tag = 0;
  for (size_t byte = at; byte < at + size; ++byte)
    if (marks[byte] == kPoisoned && tags[byte / 2] >= kPoison)
      tag = std::max(tag, tags[byte / 2]);
    else if (marks[byte] == 0 || marks[byte] == kPoisoned)
      tag = undefinedAt(place);
    else if (marks[byte] & kData)
      tag = std::max(tag, kFromData);
  return {tag >= kPoison ? 0 : wordAt(bytes) & maskOf(size), tag};
}

void Cells::poison(size_t size, uint64_t tag) const {
  std::memset(marks + at, kPoisoned, size);
  std::fill(tags + at / 2, tags + (at + size + 1) / 2, tag);
}

void Cells::fill(size_t size, uint8_t byte) const {
  std::memset(bytes + at, byte, size);
  std::memset(marks + at, 1, size);
}

void Cells::copyFrom(const Cells &from, size_t size, PlaceId place) const {
  if ((at | from.at | size) % 2 == 0 && from.isWritten(size)) {
    std::memmove(bytes + at, from.bytes + from.at, size);
    std::memmove(marks + at, from.marks + from.at, size);
    std::memmove(tags + at / 2, from.tags + from.at / 2, size / 2 * sizeof *tags);
    return;
  }
  // A record with padding keeps the tags of its members.
  const size_t step = (at | from.at | size) % 2 == 0 ? 2 : 1;
  for (size_t done = 0; done < size; done += step)
    if (step == 2 && (from + done).isWritten(2))
      (*this + done).copyFrom(from + done, 2, place);
    else
      for (size_t byte = done; byte < done + step; ++byte)
        (*this + byte).set(1, (from + byte).get(1, place));
}

bool Cells::equals(const Cells &other, size_t size) const {
  const auto isDefined = [&](const Cells &cells) {
    return cells.isWritten(size) && !std::memchr(cells.marks + cells.at, kPoisoned, size);
  };
  return isDefined(*this) && isDefined(other) && std::memcmp(bytes + at, other.bytes + other.at, size) == 0;
}

} // namespace warplint::verify
