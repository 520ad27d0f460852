// What each of the host's objects holds at one point of a run.
//
// Every branch and every return takes a copy, and few objects differ where two meet again. So copies share their values
// in pages, and a page is copied when it is first written.
#pragma once

#include "checks/program/HostValue.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

namespace warplint {

class HostState {
  struct SharedValue : HostValue, llvm::RefCountedBase<SharedValue> {
    explicit SharedValue(HostValue value) : HostValue(std::move(value)) {}
  };

public:
  using Value = llvm::IntrusiveRefCntPtr<const SharedValue>;
  static Value share(HostValue value) { return llvm::makeIntrusiveRefCnt<const SharedValue>(std::move(value)); }

  /// Whether nothing has ever been set.
  bool empty() const { return pages.empty(); }
  bool contains(HostObject object) const { return lookup(object) != nullptr; }
  /// Null if it has none.
  Value lookup(HostObject object) const;
  /// A null value erases it.
  void set(HostObject object, Value value);
  void eraseLocalsOf(const clang::FunctionDecl &function);

  /// The objects that were set or erased in either since they parted. Both must be copies of one state.
  llvm::SmallVector<HostObject> differencesFrom(const HostState &other) const;

private:
  static constexpr size_t kPageSize = 16;
  struct Page : llvm::RefCountedBase<Page> {
    std::array<Value, kPageSize> values;
  };
  /// Gives an object one place in all copies.
  struct Numbering : llvm::RefCountedBase<Numbering> {
    llvm::DenseMap<HostObject, size_t> numbers;
    std::vector<HostObject> objects;
    llvm::DenseMap<const clang::DeclContext *, llvm::SmallVector<HostObject>> locals;
  };

  const Page *pageAt(size_t index) const { return index < pages.size() ? pages[index].get() : nullptr; }
  Value valueAt(size_t number) const;

  llvm::IntrusiveRefCntPtr<Numbering> numbering = llvm::makeIntrusiveRefCnt<Numbering>();
  /// Null where no object of a page has been set.
  llvm::SmallVector<llvm::IntrusiveRefCntPtr<Page>> pages;
};

} // namespace warplint
