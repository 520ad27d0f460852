#include "driver/prune/Declarations.h"

#include "driver/prune/HostLibraries.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;
namespace {

const IdentifierInfo *suffixNamed(StringRef suffix, IdentifierTable &identifiers) {
  return suffix.empty() ? nullptr : &identifiers.get(("\"" + suffix).str());
}

class Splitter {
public:
  Splitter(const Brackets &text, IdentifierTable &identifiers, IsForDevice isForDevice)
      : text(text), identifiers(identifiers), isForDevice(isForDevice) {}

  std::vector<Declaration> run(llvm::ArrayRef<Transcript::Stretch> headers) {
    const auto size = static_cast<unsigned>(text.tokens.size());
    list.push_back({.end = size, .idleBody = size});
    unsigned at = 0;
    const auto reachesBoundary = [&](unsigned goal) {
      while (at < goal)
        at = text.past(at);
      return at == goal && (text[at - 1].isOneOf(tok::semi, tok::r_brace) || text[at - 1].isAnnotation());
    };
    for (const Transcript::Stretch &header : headers)
      if (reachesBoundary(header.begin) && reachesBoundary(header.end))
        readScope(header.begin, header.end, {});
    list.front().pastMembers = list.size();
    // Only now is it known which names are never anything but a class's.
    const auto isNoClass = [&](const IdentifierInfo *name) { return !classes.contains(name) || others.contains(name); };
    for (Declaration &declaration : list)
      llvm::erase_if(declaration.classes, isNoClass);
    // A using-declaration needs something to name, whatever its parameters.
    for (const unsigned index : functions)
      if (imported.contains(list[index].names.front()))
        list[index].classes.clear();
    for (const unsigned index : operators)
      llvm::erase_if(list[index].names, isNoClass);
    return std::move(list);
  }

private:
  struct Scope {
    /// The outermost namespace.
    StringRef library;
    bool isClass = false;
  };

  void readScope(unsigned at, unsigned end, const Scope &scope) {
    while (at < end && !text.closes(at))
      if (text[at].isOneOf(tok::semi, tok::annot_pragma_vis, tok::annot_pragma_pack))
        ++at;
      else if (text[at].isOneOf(tok::kw_public, tok::kw_protected, tok::kw_private) && text[at + 1].is(tok::colon))
        at += 2;
      else if (const std::optional<unsigned> behind = readNamespace(at, scope))
        at = *behind;
      else
        at = readDeclaration(at, scope);
  }

  /// Or a linkage block. Gives the position behind it.
  std::optional<unsigned> readNamespace(unsigned at, Scope scope) {
    at += text[at].is(tok::kw_inline) ? 1 : 0;
    if (text[at].is(tok::kw_namespace)) {
      if (const IdentifierInfo *name = text.nameAt(at + 1); name && scope.library.empty())
        scope.library = name->getName();
      for (; !text.closes(at) && !text[at].isOneOf(tok::l_brace, tok::semi); at = text.past(at))
        if (const IdentifierInfo *name = text.nameAt(at))
          namespaces.insert(name);
    } else if (text[at].is(tok::kw_extern) && text[at + 1].is(tok::string_literal)) {
      at += 2;
    } else {
      return std::nullopt;
    }
    if (text[at].isNot(tok::l_brace))
      return std::nullopt;
    readScope(at + 1, text.past(at), scope);
    return text.past(at);
  }

  unsigned readDeclaration(unsigned begin, const Scope &scope) {
    const Shape shape(text, begin);
    const bool isTag = shape.tag != 0 && !shape.has(tok::kw_enum);
    for (const unsigned at : shape.declared)
      if (at == shape.tag && isTag)
        classes.insert(text.nameAt(at));
      else if (!scope.isClass && shape.parameters == 0 && (shape.has(tok::equal) || !shape.has(tok::kw_using)) &&
               (shape.tag == 0 || text.nameAt(at) != text.nameAt(shape.tag)))
        others.insert(text.nameAt(at));
    const size_t index = list.size();
    list.push_back({.begin = begin, .end = shape.end, .idleBody = shape.end});
    // warplint's own namespaces hold what it calls in the user's place.
    if (!shape.isUnclear && !text[begin].isAnnotation() && !scope.library.starts_with("__warplint")) {
      setConditions(list.back(), shape, scope);
      if (hasIdleBody(shape, begin, scope))
        list.back().idleBody = shape.body;
      if (shape.tagBody != 0 && !shape.has(tok::kw_enum))
        readScope(shape.tagBody + 1, shape.end, {.library = scope.library, .isClass = true});
    }
    list[index].pastMembers = list.size();
    return shape.end;
  }

  /// Whether a class would be another without it: a field, a virtual function, an operator.
  static bool shapesItsClass(const Shape &shape) {
    if (shape.has(tok::kw_virtual) || shape.has(tok::kw_operator))
      return true;
    return (shape.parameters == 0 || shape.hasNestedName) &&
           (shape.tag == 0 || shape.parts.back() > std::max(shape.tagBody, shape.tag)) &&
           llvm::none_of(std::array{tok::kw_typedef, tok::kw_using, tok::kw_static, tok::kw_friend},
                         [&](tok::TokenKind kind) { return shape.has(kind); });
  }

  void setConditions(Declaration &declaration, const Shape &shape, const Scope &scope) {
    const Token &first = text[declaration.begin];
    declaration.isNeverNeeded = (first.is(tok::kw_static_assert) && !scope.isClass) ||
                                (first.is(tok::kw_extern) && text[declaration.begin + 1].is(tok::kw_template));
    if (shape.has(tok::kw_namespace) || (shape.has(tok::kw_using) && shape.has(tok::kw_enum)) ||
        (scope.isClass && shapesItsClass(shape)))
      return;
    const unsigned sign = shape.positionOf(tok::kw_operator);
    if (sign == 0)
      for (const unsigned at : shape.declared)
        declaration.names.push_back(text.nameAt(at));
    if (shape.has(tok::kw_using) && !shape.has(tok::equal) && !scope.isClass)
      imported.insert_range(declaration.names);
    if (shape.has(tok::kw_using) || shape.has(tok::kw_typedef) || (sign == 0 && shape.declared.size() != 1))
      return;
    const unsigned name = sign != 0 ? sign : shape.declared.front();
    const bool isQualified = addQualifiers(shape, name, declaration.classes);
    if (scope.isClass)
      return;
    if (sign == 0 && text[name + 1].is(tok::less) && !isMember(name))
      addClassesIn(name + 1, shape, /*isDeduced=*/false, declaration.classes);
    if (shape.parameters == 0 || isQualified)
      return;
    addClassesIn(shape.parameters, shape, /*isDeduced=*/true, declaration.classes);
    if (sign != 0)
      nameOperator(declaration, shape, sign);
    else
      functions.push_back(list.size() - 1);
  }

  /// A literal's operator goes by its suffix, and any other is found through one of its operands' classes.
  void nameOperator(Declaration &declaration, const Shape &shape, unsigned sign) {
    if (text[sign + 1].is(tok::string_literal)) {
      const IdentifierInfo *apart = text.nameAt(sign + 2);
      if (const IdentifierInfo *suffix =
              apart ? suffixNamed(apart->getName(), identifiers) : nameIn(text[sign + 1], identifiers))
        declaration.names.push_back(suffix);
      return;
    }
    // An operand that is not plainly a class may bring the operator in by itself.
    bool isNamed = false;
    for (unsigned at = shape.parameters + 1; at < text.past(shape.parameters); at = text.past(at)) {
      if (const IdentifierInfo *name = text.nameAt(at);
          name && !isNamed && text[text.past(at + 1)].isNot(tok::coloncolon) && text[at + 1].isNot(tok::coloncolon)) {
        isNamed = true;
        declaration.names.push_back(name);
        if (!classes.contains(name) || isMember(at) || isTemplateParameter(name, shape)) {
          declaration.names.clear();
          return;
        }
      }
      isNamed &= text[at].isNot(tok::comma);
      if (text.closes(at))
        break;
    }
    operators.push_back(list.size() - 1);
  }

  /// A member that is defined outside its class needs that class.
  bool addQualifiers(const Shape &shape, unsigned name, Names &found) const {
    const auto *part = llvm::find(shape.parts, name);
    if (part == shape.parts.end())
      return false;
    llvm::ArrayRef<unsigned> before(shape.parts.begin(), part);
    const auto take = [&](tok::TokenKind kind) {
      return !before.empty() && text[before.back()].is(kind) ? before.consume_back() : 0;
    };
    take(tok::tilde);
    bool isQualified = false;
    while (take(tok::coloncolon) != 0) {
      isQualified = true;
      take(tok::less);
      if (const unsigned at = take(tok::identifier))
        found.push_back(text.nameAt(at));
    }
    return isQualified;
  }

  bool isMember(unsigned at) const {
    return text[at - 1].is(tok::kw_template) ||
           (text[at - 1].is(tok::coloncolon) && !namespaces.contains(text.nameAt(at - 2)));
  }

  bool isTemplateParameter(const IdentifierInfo *name, const Shape &shape) const {
    for (unsigned at = shape.templateHead, end = at == 0 ? 0 : text.past(at); at < end; ++at)
      if (text.nameAt(at) == name && text[at + 1].isOneOf(tok::comma, tok::equal, tok::greater))
        return true;
    return false;
  }

  /// Adds the classes in a list that must be there for anything to match it. A function's parameter counts only if
  /// template arguments are deduced from it, since nothing is then converted.
  void addClassesIn(unsigned opening, const Shape &shape, bool isDeduced, Names &found) const {
    const unsigned end = text.past(opening) - 1;
    for (unsigned at = opening + 1; at < end && text[at].isNot(tok::equal); at = text.past(at)) {
      const IdentifierInfo *name = text.nameAt(at);
      if (!name || isMember(at) || isTemplateParameter(name, shape))
        continue;
      const unsigned next = text[at + 1].is(tok::less) ? text.past(at + 1) : at + 1;
      const bool isType =
          next > end || next == end ||
          text[next].isOneOf(tok::comma, tok::amp, tok::ampamp, tok::star, tok::kw_const, tok::identifier);
      if (isType && (!isDeduced || llvm::any_of(llvm::seq(at + 1, next), [&](unsigned inner) {
            return text.nameAt(inner) && text[inner - 1].isOneOf(tok::less, tok::comma) &&
                   isTemplateParameter(text.nameAt(inner), shape);
          })))
        found.push_back(name);
    }
  }

  /// Clang needs the body of a function that is constexpr, or whose type is deduced.
  bool hasIdleBody(const Shape &shape, unsigned begin, const Scope &scope) const {
    const auto holds = [&](unsigned from, llvm::function_ref<bool(const Token &)> test) {
      return llvm::any_of(text.tokens.slice(from, shape.body - from), test);
    };
    const auto needsBody = [](const Token &token) {
      return token.isOneOf(tok::kw_constexpr, tok::kw_consteval) ||
             (token.is(tok::identifier) &&
              llvm::is_contained({"device", "global"}, token.getIdentifierInfo()->getName()));
    };
    const unsigned arrow = shape.positionOf(tok::arrow);
    // Braces behind a pointer to a function are its initialiser.
    return shape.body != 0 && !shape.hasNestedName && isHostLibrary(scope.library) && !isForDevice(begin) &&
           !holds(begin, needsBody) &&
           !holds(arrow > shape.parameters ? arrow : begin, [](const Token &token) { return token.is(tok::kw_auto); });
  }

  const Brackets &text;
  IdentifierTable &identifiers;
  const IsForDevice isForDevice;
  std::vector<Declaration> list;
  /// The names that are declared as classes, as namespaces, and as a namespace's other types or variables.
  llvm::DenseSet<const IdentifierInfo *> classes, namespaces, others;
  /// What a namespace's using-declarations name.
  llvm::DenseSet<const IdentifierInfo *> imported;
  /// Those in the list that belong to no class.
  std::vector<unsigned> functions, operators;
};

} // namespace

std::vector<Declaration> declarationsIn(const Brackets &text, llvm::ArrayRef<Transcript::Stretch> headers,
                                        IdentifierTable &identifiers, IsForDevice isForDevice) {
  return Splitter(text, identifiers, isForDevice).run(headers);
}

const IdentifierInfo *nameIn(const Token &token, IdentifierTable &identifiers) {
  if (!token.isLiteral())
    return token.isAnnotation() || token.is(tok::eof) ? nullptr : token.getIdentifierInfo();
  if (!token.getLiteralData())
    return nullptr;
  const StringRef spelling(token.getLiteralData(), token.getLength());
  // Tables hold thousands of these, and the standard library's suffixes are for decimal numbers.
  if (token.is(tok::numeric_constant) && (llvm::isDigit(spelling.back()) || spelling.starts_with("0x")) &&
      !spelling.contains('_'))
    return nullptr;
  const size_t start = token.isNot(tok::numeric_constant) ? spelling.find_last_of("\"'") + 1
                       : spelling.contains('_')           ? spelling.find('_')
                                                          : spelling.find_last_of("0123456789.") + 1;
  return suffixNamed(spelling.substr(start), identifiers);
}

} // namespace warplint
