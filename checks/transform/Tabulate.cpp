// Puts a table in the place of a function that only tests its one parameter.
#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

constexpr uint64_t kMostEntries = 256;

int64_t valueOf(const Expr &test, const Expr &argument, const FunctionDecl &function) {
  APValue outcome;
  require(test.EvaluateWithSubstitution(outcome, function.getASTContext(), &function, &argument) && outcome.isInt(),
          Refusal::OtherForm);
  return *numberOf(outcome);
}

/// The statements of a `switch` from the label that a value leads to, up to a `break`.
std::vector<const Stmt *> armFor(const SwitchStmt &choice, int64_t value, const ASTContext &ast) {
  const SwitchCase *taken = nullptr;
  for (const SwitchCase *label = choice.getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
    const auto *numbered = dyn_cast<CaseStmt>(label);
    require(!numbered || !numbered->caseStmtIsGNURange(), Refusal::OtherForm);
    if (numbered ? constantOf(*numbered->getLHS(), ast) == value : !taken)
      taken = label;
  }
  std::vector<const Stmt *> arm;
  if (!taken)
    return arm;
  const std::vector<const Stmt *> all = statementsOf(*choice.getBody());
  const auto first = llvm::find_if(all, [&](const Stmt *stmt) { return withoutLabels(stmt) == withoutLabels(taken); });
  require(first != all.end(), Refusal::OtherForm);
  for (auto next = first; next != all.end() && !isa<BreakStmt>(withoutLabels(*next)); ++next)
    arm.push_back(withoutLabels(*next));
  return arm;
}

/// What a function of tests and returns gives for one value of its parameter; null if it comes to its end.
const Expr *resultFor(const Stmt &code, const Expr &argument, const FunctionDecl &function) {
  if (const auto *exit = dyn_cast<ReturnStmt>(&code)) {
    require(exit->getRetValue() && constantOf(*exit->getRetValue(), function.getASTContext()), Refusal::OtherForm);
    return exit->getRetValue();
  }
  if (const auto *branch = dyn_cast<IfStmt>(&code)) {
    require(!branch->getInit() && !branch->getConditionVariable(), Refusal::OtherForm);
    const Stmt *arm = valueOf(*branch->getCond(), argument, function) == 0 ? branch->getElse() : branch->getThen();
    return arm ? resultFor(*arm, argument, function) : nullptr;
  }
  const auto *choice = dyn_cast<SwitchStmt>(&code);
  require(choice ? !choice->getInit() && !choice->getConditionVariable() : isa<CompoundStmt, NullStmt>(code),
          Refusal::OtherForm);
  for (const Stmt *stmt :
       choice ? armFor(*choice, valueOf(*choice->getCond(), argument, function), function.getASTContext())
              : std::vector<const Stmt *>(code.child_begin(), code.child_end()))
    if (const Expr *result = resultFor(*stmt, argument, function))
      return result;
  return nullptr;
}

/// The operators and statements that read the parameter.
std::vector<const Stmt *> usersOf(const ParmVarDecl &parameter, Draft &draft) {
  std::vector<const Stmt *> users;
  forEachStmt(draft.function.getBody(), [&](const Stmt &part) {
    if (variableNamedBy(part) != &parameter)
      return;
    const Stmt *user = draft.parentOf(part);
    while (isa<ImplicitCastExpr, ParenExpr>(user))
      user = draft.parentOf(*user);
    users.push_back(user);
  });
  return users;
}

/// All the bits of the parameter that the function can see.
uint64_t bitsSeenOf(const ParmVarDecl &parameter, Draft &draft) {
  uint64_t bits = 0;
  for (const Stmt *user : usersOf(parameter, draft)) {
    const auto *test = dyn_cast<BinaryOperator>(user);
    const std::optional<int64_t> mask =
        test && test->getOpcode() == BO_And ? constantOf(*test->getRHS(), draft.ast) : std::nullopt;
    bits |= mask ? *mask : llvm::maskTrailingOnes<uint64_t>(draft.ast.getIntWidth(parameter.getType()));
  }
  return bits;
}

/// Of a parameter that is only compared with constants: the value past the last, which all others are like.
uint64_t endOfConstants(const ParmVarDecl &parameter, Draft &draft) {
  require(parameter.getType()->isBuiltinType(), Refusal::OtherForm);
  uint64_t end = 0;
  const auto note = [&](const Expr &bound) {
    end = std::max(end, std::min<uint64_t>(constantOf(bound, draft.ast).value_or(-1), kMostEntries) + 1);
  };
  for (const Stmt *user : usersOf(parameter, draft)) {
    const auto *test = dyn_cast<BinaryOperator>(user);
    const auto *choice = dyn_cast<SwitchStmt>(user);
    // An order would tell negative values from large ones.
    require(choice || (test && (test->isEqualityOp() ||
                                (test->isRelationalOp() && parameter.getType()->isUnsignedIntegerType()))),
            Refusal::OtherForm);
    if (test)
      note(*test->getRHS());
    for (const SwitchCase *label = choice ? choice->getSwitchCaseList() : nullptr; label;
         label = label->getNextSwitchCase())
      if (const auto *numbered = dyn_cast<CaseStmt>(label))
        note(*numbered->getLHS());
  }
  return end;
}

} // namespace

void replaceWithTable(Draft &draft) {
  constexpr uint64_t kEntriesALine = 8;
  draft.tolerate(BuildDependence::None);
  const FunctionDecl &function = draft.function;
  require(function.getNumParams() == 1 && function.getParamDecl(0)->getType()->isIntegerType() &&
              !function.isConstexpr() && function.getReturnType()->isArithmeticType() &&
              !function.isTemplateInstantiation(),
          Refusal::OtherForm);
  const ParmVarDecl &parameter = *function.getParamDecl(0);
  const uint64_t bits = bitsSeenOf(parameter, draft);
  const std::optional<uint64_t> rest =
      bits < kMostEntries ? std::nullopt : std::optional(endOfConstants(parameter, draft));
  require(rest.value_or(bits) > 0 && rest.value_or(bits) < kMostEntries, Refusal::OtherForm);

  Writer &text = draft.text;
  const uint64_t entries = rest ? *rest + 1 : std::bit_ceil(bits + 1);
  const std::string name = text.name("table"), type = text.spell(function.getReturnType());
  Lines lines{llvm::formatv("static const {0} {1}[{2}] = {{", type, name, entries)};
  for (const uint64_t entry : llvm::seq(entries)) {
    const QualType given = parameter.getType().getUnqualifiedType();
    const IntegerLiteral argument(draft.ast, llvm::APInt(draft.ast.getIntWidth(given), entry), given, {});
    const Expr *result = resultFor(*function.getBody(), argument, function);
    require(result != nullptr, Refusal::OtherForm);
    const bool isOfType =
        ASTContext::hasSameUnqualifiedType(result->IgnoreImpCasts()->getType(), function.getReturnType());
    if (entry % kEntriesALine == 0)
      lines.push_back(text.habits.indent);
    lines.back() += (entry % kEntriesALine == 0 ? "" : " ") +
                    (isOfType ? text.spell(*result) : "(" + type + ")" + text.operand(*result)) + ",";
  }
  const char *index = !rest                                          ? "{0} & {1}"
                      : parameter.getType()->isUnsignedIntegerType() ? "{0} < {1} ? {0} : {1}"
                                                                     : "{0} >= 0 && {0} < {1} ? {0} : {1}";
  llvm::append_values(lines, "};",
                      "return " + name + "[" + llvm::formatv(index, parameter.getName(), entries - 1).str() + "];");
  replaceBody(draft, lines);
}

} // namespace warplint::steps
