#include "checks/resources/Promotion.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/trace/Operation.h"

namespace warplint {
using namespace clang;

Promotion::Promotion(const Expr &narrowing, const ASTContext &ast) : ast(ast) {
  if (const auto *binary = dyn_cast<BinaryOperator>(&narrowing)) {
    readOperation(*binary);
  } else {
    read(*cast<CastExpr>(narrowing).getSubExpr());

    mayNarrow &= narrowing.getType()->isFloatingType();
  }
}

void Promotion::readOperation(const BinaryOperator &binary) {
  ++operations;

  read(*binary.getLHS());
  read(*binary.getRHS());
}

void Promotion::readCall(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee || isUserCode(callee->getLocation(), ast)) {
    isDeliberate = true;
    return;
  }
  ++operations;
  mayNarrow &= operationOfFunction(plainName(*callee)) == Operation::Simple;
  for (const Expr *argument : call.arguments())
    read(*argument);
}

void Promotion::read(const Expr &written) {
  const Expr &expr = *written.IgnoreParens();
  const auto *unary = dyn_cast<UnaryOperator>(&expr);
  if (const std::optional<int64_t> bits = constantOf(expr, ast)) {
    if (expr.IgnoreParenImpCasts()->getType()->isDoubleType()) {
      constants.push_back(&expr);
      mayNarrow &= static_cast<float>(toReal(*bits)) == toReal(*bits);
      isDeliberate |= isa<ExplicitCastExpr>(expr);
    }
  } else if (const QualType own = expr.IgnoreParenImpCasts()->getType(); !own->isDoubleType()) {
    hasFloat |= !own->isIntegerType();
    mayNarrow &= !own->isIntegerType();

  } else if (const auto *binary = dyn_cast<BinaryOperator>(&expr); binary && !binary->isAssignmentOp()) {
    readOperation(*binary);
  } else if (const auto *call = dyn_cast<CallExpr>(&expr)) {
    readCall(*call);
  } else if (const auto *choice = dyn_cast<ConditionalOperator>(&expr)) {
    read(*choice->getTrueExpr());
    read(*choice->getFalseExpr());
  } else if (unary && unary->isArithmeticOp()) {
    read(*unary->getSubExpr());
  } else {
    isDeliberate = true;
  }
}

} // namespace warplint
