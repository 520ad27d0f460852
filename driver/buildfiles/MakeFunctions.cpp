#include "driver/buildfiles/MakeFunctions.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
using llvm::StringRef;
namespace {

llvm::SmallVector<StringRef> wordsOf(StringRef text) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return words;
}

std::string mapWords(StringRef text, llvm::function_ref<std::string(StringRef)> change) {
  std::string result;
  for (const StringRef word : wordsOf(text)) {
    result += (word.contains(kOpenPart) ? std::string{kOpenPart} : change(word)) + " ";
    if (result.size() > kLongestValue)
      return {kOpenPart};
  }
  return StringRef(result).trim().str();
}

std::string substitute(StringRef word, StringRef from, StringRef to) {
  if (!fitsPattern(word, from))
    return word.str();
  if (!from.contains('%') || !to.contains('%'))
    return to.str();
  const auto [prefix, suffix] = from.split('%');
  return (to.split('%').first + word.drop_front(prefix.size()).drop_back(suffix.size()) + to.split('%').second).str();
}

} // namespace

bool fitsPattern(StringRef word, StringRef pattern) {
  const auto [prefix, suffix] = pattern.split('%');
  return pattern.contains('%') ? word.consume_front(prefix) && word.ends_with(suffix) : word == pattern;
}

std::string callMakeFunction(StringRef name, llvm::ArrayRef<std::string> arguments) {
  const StringRef first = arguments.front(), last = arguments.back();
  if (name == "strip")
    return StringRef(llvm::join(arguments, ",")).trim().str();
  if (first.contains(kOpenPart) || arguments.size() < 2)
    return {kOpenPart};
  if (name == "if")
    return !first.trim().empty() ? arguments[1] : arguments.size() > 2 ? arguments[2] : "";
  if (name == "addprefix" || name == "addsuffix")
    return mapWords(last, [&](StringRef word) { return (name == "addprefix" ? first + word : word + first).str(); });
  if (name == "patsubst" && arguments.size() == 3)
    return mapWords(last, [&](StringRef word) { return substitute(word, first.trim(), arguments[1]); });
  if (name == "filter" || name == "filter-out")
    return mapWords(last, [&, patterns = wordsOf(first)](StringRef word) {
      return llvm::any_of(patterns, std::bind_front(fitsPattern, word)) == (name == "filter") ? word.str() : "";
    });
  return {kOpenPart};
}

} // namespace warplint
