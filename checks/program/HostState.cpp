#include "checks/program/HostState.h"

namespace warplint {
using namespace clang;

HostState::Value HostState::valueAt(size_t number) const {
  const Page *page = pageAt(number / kPageSize);
  return page ? page->values[number % kPageSize] : nullptr;
}

HostState::Value HostState::lookup(HostObject object) const {
  const auto found = numbering->numbers.find(object);
  return found == numbering->numbers.end() ? nullptr : valueAt(found->second);
}

void HostState::set(HostObject object, Value value) {
  const auto [entry, isNew] = numbering->numbers.try_emplace(object, numbering->objects.size());
  const size_t number = entry->second;
  if (isNew) {
    numbering->objects.push_back(object);
    if (const auto *variable = dyn_cast_or_null<VarDecl>(dyn_cast<const Decl *>(object));
        variable && variable->hasLocalStorage())
      numbering->locals[variable->getDeclContext()].push_back(object);
  }
  if (valueAt(number) == value)
    return;
  pages.resize(std::max(pages.size(), number / kPageSize + 1));
  llvm::IntrusiveRefCntPtr<Page> &page = pages[number / kPageSize];
  if (!page || page.useCount() > 1)
    page = page ? llvm::makeIntrusiveRefCnt<Page>(*page) : llvm::makeIntrusiveRefCnt<Page>();
  page->values[number % kPageSize] = std::move(value);
}

void HostState::eraseLocalsOf(const FunctionDecl &function) {
  for (const HostObject local : numbering->locals.lookup(&function))
    set(local, nullptr);
}

llvm::SmallVector<HostObject> HostState::differencesFrom(const HostState &other) const {
  llvm::SmallVector<HostObject> different;
  for (const size_t page : llvm::seq(std::max(pages.size(), other.pages.size())))
    if (pageAt(page) != other.pageAt(page))
      for (const size_t number : llvm::seq(page * kPageSize, (page + 1) * kPageSize))
        if (valueAt(number) != other.valueAt(number))
          different.push_back(numbering->objects[number]);
  return different;
}

} // namespace warplint
