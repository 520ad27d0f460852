// The parts of an object by their byte offsets. Most objects have one, and they are copied far more than searched.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace warplint {

template <typename Part> class ByOffset {
public:
  using Entry = std::pair<int64_t, Part>;

  ByOffset() = default;
  /// Of an object that has one part.
  explicit ByOffset(Part whole) : entries{{0, whole}} {}

  auto begin() { return entries.begin(); }
  auto end() { return entries.end(); }
  auto begin() const { return entries.begin(); }
  auto end() const { return entries.end(); }
  bool empty() const { return entries.empty(); }
  size_t size() const { return entries.size(); }

  /// The entries from `offset` on.
  llvm::ArrayRef<Entry> from(int64_t offset) const {
    return {llvm::partition_point(entries, [&](const Entry &entry) { return entry.first < offset; }), end()};
  }
  bool contains(int64_t offset) const {
    const llvm::ArrayRef<Entry> rest = from(offset);
    return !rest.empty() && rest.front().first == offset;
  }
  /// It must be there.
  const Part &at(int64_t offset) const { return from(offset).front().second; }
  Part &operator[](int64_t offset) {
    if (empty() || entries.back().first < offset)
      return entries.emplace_back(offset, Part{}).second;
    Entry *next = end() - from(offset).size();
    return (next->first == offset ? next : entries.insert(next, {offset, Part{}}))->second;
  }

  void erase(int64_t begin, int64_t end) { entries.erase(from(begin).begin(), from(end).begin()); }

  bool operator==(const ByOffset &) const = default;

private:
  llvm::SmallVector<Entry, 1> entries;
};

} // namespace warplint
