// The `double` arithmetic under a conversion to something narrower.
#pragma once

#include <clang/AST/Expr.h>

namespace warplint {

class Promotion {
public:
  /// `narrowing` is a cast, a comparison or a compound assignment.
  Promotion(const clang::Expr &narrowing, const clang::ASTContext &ast);

  /// One operation on values that are exact as floats gives the same result in FP32, and the compiler knows it.
  bool isAccidental() const {
    return !isDeliberate && hasFloat && !constants.empty() && (operations > 1 || (operations == 1 && !mayNarrow));
  }

  std::vector<const clang::Expr *> constants;

private:
  void readOperation(const clang::BinaryOperator &binary);
  void readCall(const clang::CallExpr &call);
  void read(const clang::Expr &written);

  const clang::ASTContext &ast;
  unsigned operations = 0;
  bool hasFloat = false, isDeliberate = false, mayNarrow = true;
};

} // namespace warplint
