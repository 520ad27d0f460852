#include "checks/launch/Vocabulary.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {

std::string Vocabulary::fill(llvm::StringRef pattern) const {
  const std::initializer_list<std::pair<llvm::StringRef, llvm::StringRef>> words{
      {"$thread", thread}, {"$block", block}, {"$warp", warp},     {"$grid", grid},
      {"$shared", shared}, {"$tile", tile},   {"$matrix", matrix}, {"$unaliased", unaliased}};
  std::string text;
  while (!pattern.empty()) {
    const auto *named = llvm::find_if(words, [&](const auto &word) { return pattern.starts_with(word.first); });
    text += named == words.end() ? pattern.take_front() : named->second;
    pattern = pattern.drop_front(named == words.end() ? 1 : named->first.size());
  }
  return text;
}

} // namespace warplint
