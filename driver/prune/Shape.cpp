#include "driver/prune/Shape.h"

#include <clang/Basic/IdentifierTable.h>

namespace warplint {
using namespace clang;
namespace {

bool takesOperand(const Token &token) {
  return token.isOneOf(tok::kw___attribute, tok::kw_alignas, tok::kw__Alignas, tok::kw_decltype, tok::kw_typeof,
                       tok::kw_noexcept, tok::kw_throw, tok::kw_asm, tok::kw_explicit, tok::kw_requires);
}

bool isTagKey(tok::TokenKind kind) {
  return llvm::is_contained({tok::kw_class, tok::kw_struct, tok::kw_union, tok::kw_enum}, kind);
}

} // namespace

Shape::Shape(const Brackets &text, unsigned begin) : text(text) {
  readParts(begin);
  readDeclarators(readTag());
}

unsigned Shape::positionOf(tok::TokenKind kind) const {
  for (const unsigned at : parts)
    if (text[at].is(kind))
      return at;
    else if (at == body || (text[at].is(tok::equal) && text[at - 1].isNot(tok::kw_operator)))
      break;
  return 0;
}

void Shape::readParts(unsigned begin) {
  for (end = begin; !text.closes(end);) {
    const unsigned at = std::exchange(end, text.past(end));
    const Token &token = text[at];
    if (token.is(tok::semi))
      return;
    if (token.is(tok::kw_template) && text[end].is(tok::less)) {
      templateHead = std::exchange(end, text.past(end));
      isUnclear |= end == templateHead + 1;
    } else if (const unsigned behind = pastRequirements(at)) {
      end = behind;
    } else if (takesOperand(token) && text[end].is(tok::l_paren)) {
      end = text.past(end);
    } else if (token.isNot(tok::l_square) || text[at + 1].isNot(tok::l_square)) {
      parts.push_back(at);
    }
    if (token.is(tok::l_brace)) {
      const auto *key = llvm::find_if(parts, [&](unsigned part) { return isTagKey(text[part].getKind()); });
      const size_t pastHead = key == parts.end() ? 0 : pastTagHead(key - parts.begin());
      definesTag |= pastHead != 0 && llvm::is_contained({tok::l_brace, tok::colon}, kindOf(pastHead));
      if (!definesTag && endsWithBrace())
        return;
    }
  }
}

unsigned Shape::pastRequirements(unsigned at) const {
  if (text[at].isNot(tok::kw_requires) ||
      !text[at - 1].isOneOf(tok::kw_requires, tok::ampamp, tok::pipepipe, tok::equal))
    return 0;
  const unsigned brace = text[at + 1].is(tok::l_paren) ? text.past(at + 1) : at + 1;
  return text[brace].is(tok::l_brace) ? text.past(brace) : 0;
}

bool Shape::endsWithBrace() const {
  const Token &next = text[end];
  return next.isAnnotation() || next.isOneOf(tok::identifier, tok::l_square, tok::tilde, tok::coloncolon) ||
         (tok::getKeywordSpelling(next.getKind()) && next.isNot(tok::kw_catch));
}

size_t Shape::pastTagHead(size_t key) const {
  size_t index = isTagKey(kindOf(key + 1)) ? key + 2 : key + 1;
  for (bool wantsName = true; true; ++index)
    if (kindOf(index) == tok::identifier && (wantsName || text.nameAt(parts[index])->isStr("final")))
      wantsName = false;
    else if (kindOf(index) == tok::coloncolon)
      wantsName = true;
    else if (kindOf(index) != tok::less)
      return index;
}

size_t Shape::readTag() {
  const auto *key = llvm::find_if(parts, [&](unsigned part) { return isTagKey(text[part].getKind()); });
  size_t index = key == parts.end() ? 0 : pastTagHead(key - parts.begin());
  if (index == 0 || (!definesTag && index < parts.size()) || has(tok::kw_using))
    return 0;
  for (const unsigned at : llvm::make_range(key, std::as_const(parts).begin() + index))
    if (const IdentifierInfo *name = text.nameAt(at); name && !name->isStr("final"))
      tag = at;
  if (tag != 0)
    declared.push_back(tag);
  for (; index < parts.size() && tagBody == 0; ++index)
    if (kindOf(index) == tok::l_brace)
      tagBody = parts[index];
    else
      isUnclear |= kindOf(index) == tok::less && text.past(parts[index]) == parts[index] + 1;
  if (text[*key].is(tok::kw_enum) && tagBody != 0)
    for (unsigned at = tagBody + 1; at < text.past(tagBody); ++at)
      if (text[at - 1].isOneOf(tok::l_brace, tok::comma) && text.nameAt(at))
        declared.push_back(at);
  return index;
}

/// Returns whether it holds a function's parameters. If not, the name may be inside.
bool Shape::readParenthesis(size_t index) {
  const unsigned at = parts[index];
  if (text[at - 1].is(tok::kw_operator))
    return false;
  if (!text[at + 1].isOneOf(tok::star, tok::amp) && kindOf(index + 1) != tok::l_paren &&
      kindOf(index + 1) != tok::l_square &&
      (hasDeclarator || has(tok::kw_operator) || kindOf(index - 1) == tok::l_paren))
    return true;
  hasNestedName = true;
  for (unsigned inner = at; inner < text.past(at); ++inner)
    if (text.nameAt(inner))
      declared.push_back(inner);
  return false;
}

void Shape::readDeclarators(size_t first) {
  bool isPastName = false, isInitialiser = false;
  for (size_t index = first; index < parts.size(); ++index) {
    const unsigned at = parts[index];
    const tok::TokenKind kind = kindOf(index), next = kindOf(kindOf(index + 1) == tok::less ? index + 2 : index + 1);
    if (text[at - 1].is(tok::kw_operator) && kind != tok::l_paren)
      continue;
    if (kind == tok::comma) {
      isPastName = isInitialiser = false;
    } else if (isInitialiser || kind == tok::equal || (kind == tok::colon && parameters == 0)) {
      isInitialiser = true;
    } else if (parameters != 0 && llvm::is_contained({tok::l_brace, tok::colon, tok::kw_try}, kind)) {
      body = at;
      return;
    } else if (kind == tok::less) {
      isUnclear |= text.past(at) == at + 1;
    } else if (kind == tok::l_paren && !isPastName && readParenthesis(index)) {
      parameters = at;
      isPastName = true;
    } else if (kind == tok::identifier && !isPastName &&
               llvm::is_contained(
                   {tok::l_paren, tok::l_square, tok::l_brace, tok::semi, tok::comma, tok::equal, tok::colon}, next)) {
      declared.push_back(at);
      hasDeclarator = true;
    }
  }
}

} // namespace warplint
