// Every comparison is a branch with a site, so that a search can tell which outcomes it has yet to see.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/verify/lower/Lowering.h"

#include <llvm/Support/xxhash.h>

namespace warplint::verify {
using namespace clang;
namespace {

uint64_t hashOf(const Stmt *stmt, const ASTContext &ast) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (stmt)
    stmt->printPretty(stream, nullptr, ast.getPrintingPolicy());
  return llvm::xxh3_64bits(text);
}

bool names(const Stmt *stmt, const ValueDecl *variable) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(stmt);
  return name ? name->getDecl() == variable
              : stmt && llvm::any_of(stmt->children(), [&](const Stmt *child) { return names(child, variable); });
}

bool stopsWithError(const Stmt *arm) {
  if (const auto *block = dyn_cast_or_null<CompoundStmt>(arm))
    return !block->body_empty() && stopsWithError(block->body_back());
  return isa_and_nonnull<Expr>(arm) && alwaysJumps(arm);
}

/// Whether it touches no memory, goes nowhere, and changes at most what its condition tests, as a clamp does.
bool doesLittle(const Stmt *arm, const Expr &condition) {
  if (!arm)
    return true;
  const auto *binary = dyn_cast<BinaryOperator>(arm);
  const auto *unary = dyn_cast<UnaryOperator>(arm);
  const auto *call = dyn_cast<CallExpr>(arm);
  const auto *member = dyn_cast<MemberExpr>(arm);
  if (binary && binary->isAssignmentOp()) {
    const auto *target = dyn_cast<DeclRefExpr>(binary->getLHS()->IgnoreParens());
    if (!target || !names(&condition, target->getDecl()))
      return false;
  }
  const auto isNumber = [](const Expr *argument) { return argument->getType()->isArithmeticType(); };
  if (!isa<Expr, CompoundStmt, NullStmt>(arm) || isa<ArraySubscriptExpr>(arm) || (member && member->isArrow()) ||
      (unary && (unary->getOpcode() == UO_Deref || unary->isIncrementDecrementOp())) ||
      (call && (!call->getDirectCallee() || !isBuiltIn(*call->getDirectCallee()) || !isNumber(call) ||
                !llvm::all_of(call->arguments(), isNumber))))
    return false;
  return llvm::all_of(arm->children(), [&](const Stmt *child) { return doesLittle(child, condition); });
}

} // namespace

Arms Lowering::armsOf(const Expr &condition, const Stmt *ifFalse, const Stmt *ifTrue) const {
  Arms arms;
  for (const auto [need, key, arm] : llvm::zip(arms.needs, arms.keys, std::array{ifFalse, ifTrue})) {
    need = stopsWithError(arm) ? Need::IfAdded : doesLittle(arm, condition) ? Need::IfChanged : Need::Always;
    key = need == Need::IfChanged ? hashOf(arm, ast) : 0;
  }
  return arms;
}

uint32_t Lowering::siteOf(const Expr &site, Part a, Register b, const Arms &arms, Site described) {
  return tables.siteOf(site, arms.copy, [&] {
    uint64_t key = mix(hashOf(&site, ast), arms.copy);
    for (const Register operand : {a.value, b})
      if (const std::optional<Value> number = code.known(operand, /*written=*/true)) {
        key = mix(key, std::bit_cast<uint64_t>(numberOf(*number, a.type)));
        described.threshold = convert(*number, a.type, Scalar::Double);
      }
    const Arms byRelation = described.isNegated ? arms.swapped() : arms;
    described.place = tables.placeAt(site.getSourceRange());
    described.text = described.text.empty() ? "`" + spell(site, ast) + "`" : described.text;
    described.needs = byRelation.needs;
    described.keys = {mix(key, byRelation.keys[0]), mix(key + 1, byRelation.keys[1])};
    return described;
  });
}

void Lowering::compare(BinaryOperatorKind kind, Part a, Register b, bool when, Label target, const Expr &site,
                       const Arms &arms) {
  if (kind == BO_GT || kind == BO_GE)
    std::swap(a.value, b);
  const Relation relation = kind == BO_EQ || kind == BO_NE   ? Relation::Equal
                            : kind == BO_LT || kind == BO_GT ? Relation::Less
                                                             : Relation::LessOrEqual;
  const bool jumpsIf = when != (kind == BO_NE);
  if (const std::optional<Value> first = code.known(a.value), second = code.known(b);
      first && second && !isReal(a.type)) {
    if (relates(relation, a.type, first->bits, second->bits) == jumpsIf)
      code.jump(target);
    return;
  }
  // A value that is unequal to itself is a NaN, which no other data would hold.
  if (isReal(a.type) && a.value == b)
    tables.program.testsForNan = true;
  at(site);
  code.emit({.op = Op::Branch,
             .type = a.type,
             .detail = static_cast<uint8_t>(relation),
             .flag = jumpsIf,
             .to = target,
             .a = a.value,
             .b = b,
             .c = siteOf(site, a, b, arms, {.isNegated = kind == BO_NE, .isEquality = relation == Relation::Equal})});
}

void Lowering::probe(Part a, Register b, const Expr &site, const Arms &arms, const std::string &text) {
  if (!code.known(a.value) || !code.known(b))
    code.emit({.op = Op::Probe,
               .type = a.type,
               .detail = static_cast<uint8_t>(Relation::Less),
               .a = a.value,
               .b = b,
               .c = siteOf(site, a, b, arms, {.text = text})});
}

void Lowering::branch(const Expr &condition, bool when, Label target, const Arms &arms) {
  const Expr &expr = withoutWrappers(condition);
  const auto *unary = dyn_cast<UnaryOperator>(&expr);
  const auto *binary = dyn_cast<BinaryOperator>(&expr);
  const auto *conversion = dyn_cast<CastExpr>(&expr);
  if (unary && unary->getOpcode() == UO_LNot) {
    branch(*unary->getSubExpr(), !when, target, arms.swapped());
  } else if (conversion && llvm::is_contained({CK_IntegralToBoolean, CK_FloatingToBoolean, CK_PointerToBoolean},
                                              conversion->getCastKind())) {
    branch(*conversion->getSubExpr(), when, target, arms);
  } else if (binary && binary->isLogicalOp()) {
    // The first operand may decide, and then leads to an arm that the second can reach as well.
    const bool decides = binary->getOpcode() == BO_LOr;
    Arms first = arms;
    first.needs[decides] = std::min(first.needs[decides], Need::IfChanged);
    const Label past = code.label();
    branch(*binary->getLHS(), decides, when == decides ? target : past, first);
    branch(*binary->getRHS(), when, target, arms);
    code.bind(past);
  } else if (binary && binary->isComparisonOp() && binary->getOpcode() != BO_Cmp) {
    const Register first = value(*binary->getLHS()),
                   kept = binary->getRHS()->HasSideEffects(ast) ? code.copyOf(first) : first;
    compare(binary->getOpcode(), {kept, typeOf(*binary->getLHS())}, value(*binary->getRHS()), when, target, expr, arms);
  } else {
    compare(BO_NE, {value(expr), typeOf(expr)}, code.number(0), when, target, expr, arms);
  }
}

Register Lowering::truthOf(const Expr &condition) {
  const Register result = code.temporary();
  const Label done = code.label();
  code.move(result, code.number(0));
  branch(condition, false, done, {});
  code.move(result, code.number(1));
  code.bind(done);
  return result;
}

Register Lowering::test(BinaryOperatorKind kind, Part a, Register b, const Expr &site) {
  const Register result = code.temporary();
  const Label done = code.label();
  code.move(result, code.number(0));
  compare(kind, a, b, false, done, site, {.copy = 2});
  code.move(result, code.number(1));
  code.bind(done);
  return result;
}

void Lowering::forEachArm(const ConditionalOperator &choice, llvm::function_ref<void(const Expr &)> use) {
  const Label otherwise = code.label(), done = code.label();
  branch(*choice.getCond(), false, otherwise, armsOf(*choice.getCond(), choice.getFalseExpr(), choice.getTrueExpr()));
  const auto take = [&](const Expr &arm) { isa<CXXThrowExpr>(arm.IgnoreParens()) ? discard(arm) : use(arm); };
  take(*choice.getTrueExpr());
  code.jump(done);
  code.bind(otherwise);
  take(*choice.getFalseExpr());
  code.bind(done);
}

} // namespace warplint::verify
