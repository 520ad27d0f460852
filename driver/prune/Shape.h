// One declaration as its tokens show it, with no parse.
#pragma once

#include "driver/prune/Brackets.h"

#include <llvm/ADT/SmallVector.h>

namespace warplint {

using Names = llvm::SmallVector<const clang::IdentifierInfo *, 2>;

/// All numbers are positions of tokens; 0 stands for none.
struct Shape {
  /// Reads the declaration that starts at `begin`.
  Shape(const Brackets &text, unsigned begin);

  /// Whether such a token stands outside all brackets, ahead of any initialiser or body.
  bool has(clang::tok::TokenKind kind) const { return positionOf(kind) != 0; }
  unsigned positionOf(clang::tok::TokenKind kind) const;

  unsigned end = 0;
  /// What it declares, and perhaps some types that it only uses.
  llvm::SmallVector<unsigned, 2> declared;
  /// The last of the template heads.
  unsigned templateHead = 0;
  /// The name and the body of the class or enumeration that it declares.
  unsigned tag = 0, tagBody = 0;
  /// A function's parameters, and its body or member initialisers.
  unsigned parameters = 0, body = 0;
  /// Whether a variable, a function or a type's other name is among what it declares.
  bool hasDeclarator = false;
  /// Whether a name stands in parentheses, as that of a pointer to a function does.
  bool hasNestedName = false;
  /// Whether a comparison may have been taken for a template's arguments.
  bool isUnclear = false;
  /// Its tokens outside all brackets, up to a function's body. Template heads and attributes are left out.
  llvm::SmallVector<unsigned, 16> parts;

private:
  void readParts(unsigned begin);
  /// Behind the requires-expression that starts here, whose braces are no body.
  unsigned pastRequirements(unsigned at) const;
  bool endsWithBrace() const;
  /// Both give the index of the part behind the head of the class or enumeration, or 0 where there is none.
  size_t pastTagHead(size_t key) const;
  size_t readTag();
  void readDeclarators(size_t first);
  bool readParenthesis(size_t index);
  clang::tok::TokenKind kindOf(size_t index) const {
    return index < parts.size() ? text[parts[index]].getKind() : clang::tok::semi;
  }

  const Brackets &text;
  bool definesTag = false;
};

} // namespace warplint
