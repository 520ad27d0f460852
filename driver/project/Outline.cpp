#include "driver/project/Outline.h"

#include "driver/project/Tokens.h"

#include <llvm/ADT/ArrayRef.h>

namespace warplint {
namespace tok = clang::tok;
namespace {

using Tokens = llvm::ArrayRef<RawToken>;

bool holds(Tokens tokens, llvm::StringRef word) {
  return llvm::any_of(tokens, [&](const RawToken &token) { return token.text == word; });
}

/// Empty unless the token is a name, or a string that may be one.
llvm::StringRef nameIn(const RawToken &token) {
  return token.kind == tok::raw_identifier || token.kind == tok::string_literal ? token.text.trim('"') : "";
}

/// Null unless the head is a free function's that only a call can reach.
const RawToken *functionOf(Tokens head) {
  if (head.empty() || head.back().kind != tok::r_paren || holds(head, "operator") || holds(head, "constructor"))
    return nullptr;
  const RawToken *name = nullptr;
  int depth = 0;
  for (const auto [before, token, after] : llvm::zip(head, head.drop_front(), head.drop_front(2 - (head.size() < 2)))) {
    depth += (token.kind == tok::l_paren) - (token.kind == tok::r_paren);
    if (depth == 0 && (token.kind == tok::colon || (token.kind == tok::equal && !holds(head, "template"))))
      return nullptr;
    // Attributes and macros have parentheses too.
    if (depth == 0 && token.kind == tok::raw_identifier && after.kind == tok::l_paren && !token.text.starts_with("__"))
      name = before.kind == tok::coloncolon || token.text.upper() == token.text ? nullptr : &token;
  }
  return name;
}

/// No build has what is under `#if 0`.
std::vector<RawToken> withoutRetiredCode(Tokens tokens) {
  std::vector<RawToken> kept;
  int depth = 0;
  for (const auto [at, token] : llvm::enumerate(tokens)) {
    const Tokens rest = token.kind == tok::hash && token.isInDirective ? tokens.drop_front(at + 1) : Tokens();
    const llvm::StringRef directive = rest.empty() ? "" : rest.front().text;
    if (depth > 0 && directive.starts_with("if"))
      ++depth;
    else if (depth > 0 && (directive == "endif" || (depth == 1 && directive.starts_with("el"))))
      --depth;
    else if (directive == "if" && rest.size() > 2 && rest[1].text == "0" &&
             (!rest[2].isInDirective || rest[2].kind == tok::hash))
      depth = 1;
    if (depth == 0)
      kept.push_back(token);
  }
  return kept;
}

/// A member or a variable may have a function's name.
void hideMembers(llvm::MutableArrayRef<RawToken> tokens) {
  for (size_t at = 1; at + 1 < tokens.size(); ++at) {
    const RawToken &before = tokens[at - 1];
    const bool isDeclared =
        tokens[at + 1].kind == tok::semi &&
        (before.kind == tok::star || (before.kind == tok::raw_identifier && before.text != "return"));
    if (tokens[at].kind == tok::raw_identifier &&
        (isDeclared || before.kind == tok::period || before.kind == tok::arrow))
      tokens[at].kind = tok::identifier;
  }
}

class Reader {
public:
  explicit Reader(Outline &outline) : outline(outline) {}

  void readDirectives(Tokens tokens) {
    useElsewhere(tokens);
    for (const auto [left, right] : llvm::zip(tokens, tokens.drop_front(tokens.empty() ? 0 : 1)))
      if (left.kind == tok::hashhash || right.kind == tok::hashhash)
        outline.pasted.insert((left.kind == tok::hashhash ? right : left).text.str());
  }

  void readCode(Tokens rest) {
    while (!rest.empty()) {
      const Tokens head = rest.take_until([](const RawToken &token) {
        return llvm::is_contained({tok::l_brace, tok::r_brace, tok::semi}, token.kind);
      });
      rest = rest.drop_front(head.size());
      const tok::TokenKind ending = rest.empty() ? tok::eof : rest.consume_front().kind;
      if (ending == tok::l_brace && (holds(head, "namespace") || (!head.empty() && head.back().text == "\"C\""))) {
        useElsewhere(head);
        scopes.push_back(head.back());
      } else if (ending == tok::l_brace) {
        int depth = 1;
        const Tokens body = rest.take_until([&](const RawToken &token) {
          return (depth += (token.kind == tok::l_brace) - (token.kind == tok::r_brace)) == 0;
        });
        // Both arms of an `#if` may open a brace.
        if (body.size() == rest.size())
          useElsewhere(body);
        rest = rest.drop_front(std::min(body.size() + 1, rest.size()));
        readDefinition(head, body);
      } else if (const RawToken *function = readHead(head)) {
        outline.names[function->text].isDeclared = true;
      }
      if (ending == tok::r_brace && !scopes.empty())
        scopes.pop_back();
    }
  }

private:
  void useElsewhere(Tokens tokens, const RawToken *except = nullptr) {
    for (const RawToken &token : tokens)
      if (&token != except && !nameIn(token).empty())
        outline.names[nameIn(token)].isUsedElsewhere = true;
  }

  const RawToken *readHead(Tokens head) {
    const RawToken *function = functionOf(head);
    useElsewhere(head, function);
    if (function) {
      Outline::Name &name = outline.names[function->text];
      name.isStatic |= holds(head, "static") || holds(scopes, "namespace");
      name.hasCLinkage |= holds(head, "\"C\"") || holds(scopes, "\"C\"");
    }
    return function;
  }

  void readDefinition(Tokens head, Tokens body) {
    const RawToken *function = readHead(head);
    if (holds(head, "PYBIND11_MODULE"))
      readModule(body);
    else if (function)
      readBody(function->text, body);
    else
      useElsewhere(body);
  }

  void readBody(llvm::StringRef function, Tokens body) {
    outline.names[function].isDefined = true;
    for (const RawToken &token : body)
      if (!nameIn(token).empty() && nameIn(token) != function)
        outline.names[nameIn(token)].users.insert(function.str());
  }

  void readModule(Tokens body) {
    llvm::StringRef binding;
    for (const auto [index, token] : llvm::enumerate(body)) {
      if (index >= 2 && body[index - 2].text == "def" && token.kind == tok::string_literal)
        outline.bindings.insert((binding = nameIn(token)).str());
      else if (token.kind == tok::semi)
        binding = "";
      else if (binding.empty())
        useElsewhere(token);
      else if (token.kind == tok::raw_identifier)
        outline.names[token.text].bindings.insert(binding.str());
    }
  }

  Outline &outline;
  /// The last token ahead of each open namespace or `extern "C"` block.
  std::vector<RawToken> scopes;
};

} // namespace

Outline::Outline(const std::string &text) {
  std::vector<RawToken> directives, code;
  for (const RawToken &token : withoutRetiredCode(tokensOf(text)))
    (token.isInDirective ? directives : code).push_back(token);
  hideMembers(code);
  Reader reader(*this);
  reader.readDirectives(directives);
  reader.readCode(code);
}

} // namespace warplint
