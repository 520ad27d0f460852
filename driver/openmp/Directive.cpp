#include "driver/openmp/Directive.h"

using namespace clang;

namespace warplint {

Directive::Directive(Tokens tokens) : place(tokens.front().getLocation()) {
  for (Tokens rest = tokens.drop_front().drop_back(); !rest.empty();) {
    const StringRef word = wordOf(rest.consume_front());
    const size_t length = !rest.empty() && rest.front().is(tok::l_paren) ? lengthOfGroup(rest).value_or(0) : 0;
    if (length < 2)
      words.push_back(word);
    else
      clauses.emplace_back(word, rest.slice(1, length - 2));
    rest = rest.drop_front(length);
  }
}

bool Directive::standsAlone() const {
  const bool movesData = has("target") && (has("update") || has("enter") || has("exit"));
  return words.empty() || movesData ||
         llvm::is_contained({"barrier", "taskwait", "taskyield", "flush", "cancel", "declare", "begin", "end",
                             "requires", "scan", "nothing"},
                            words.front());
}

Tokens Directive::argumentOf(StringRef clause) const {
  const auto found = llvm::find_if(clauses, [&](const auto &own) { return own.first == clause; });
  return found == clauses.end() ? Tokens() : found->second;
}

std::vector<Directive::Item> Directive::itemsOf(StringRef clause) const {
  std::vector<Item> items;
  for (const auto &[name, argument] : clauses) {
    const llvm::SmallVector<Tokens, 3> sides = splitOuter(argument, tok::colon);
    for (const Tokens written : splitOuter(name == clause && !sides.empty() ? sides.back() : Tokens(), tok::comma)) {
      const size_t open = findOuter(written, {tok::l_square});
      Item item{.variable = written.take_front(open), .modifiers = sides.size() > 1 ? sides.front() : Tokens()};
      if (const size_t length = lengthOfGroup(written.drop_front(open)).value_or(0); length >= 2) {
        const Tokens section = written.slice(open + 1, length - 2);
        item.length = section.drop_front(std::min(findOuter(section, {tok::colon}) + 1, section.size()));
      }
      if (!item.variable.empty())
        items.push_back(item);
    }
  }
  return items;
}

} // namespace warplint
