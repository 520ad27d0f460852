#include "driver/prune/Brackets.h"

namespace warplint {
using namespace clang;

std::optional<Brackets> Brackets::pair(llvm::ArrayRef<Token> tokens) {
  Brackets paired;
  paired.tokens = tokens;
  paired.ends.resize(tokens.size());
  std::vector<unsigned> open;
  for (unsigned at = 0; at + 1 < tokens.size(); ++at) {
    paired.ends[at] = at + 1;
    if (tokens[at].isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
      open.push_back(at);
    } else if (paired.closes(at)) {
      if (open.empty())
        return std::nullopt;
      paired.ends[open.back()] = at + 1;
      open.pop_back();
    }
  }
  return open.empty() ? std::optional(std::move(paired)) : std::nullopt;
}

bool Brackets::mayOpenAngle(unsigned at) const {
  return at > 0 && tokens[at].is(tok::less) &&
         tokens[at - 1].isOneOf(tok::identifier, tok::kw_template, tok::kw_static_cast, tok::kw_const_cast,
                                tok::kw_reinterpret_cast, tok::kw_dynamic_cast);
}

unsigned Brackets::past(unsigned at) const {
  if (!mayOpenAngle(at))
    return ends[at];
  int depth = 0;
  for (unsigned inner = at; !closes(inner) && tokens[inner].isNot(tok::semi); inner = ends[inner]) {
    if (tokens[inner - 1].is(tok::kw_operator))
      continue;
    depth += mayOpenAngle(inner)                            ? 1
             : tokens[inner].is(tok::greater)               ? -1
             : tokens[inner].is(tok::greatergreater)        ? -2
             : tokens[inner].is(tok::greatergreatergreater) ? -3
                                                            : 0;
    if (depth <= 0)
      return inner + 1;
  }
  return at + 1;
}

} // namespace warplint
