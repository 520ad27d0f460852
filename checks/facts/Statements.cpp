#include "checks/facts/Statements.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Mutations.h"
#include "checks/target/Ptx.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {

using namespace clang;

std::vector<const Stmt *> statementsOf(const Stmt &body) {
  const auto *block = dyn_cast<CompoundStmt>(&body);
  return block ? std::vector<const Stmt *>(block->body_begin(), block->body_end()) : std::vector{&body};
}

std::vector<const Stmt *> innerStatementsOf(const Stmt &stmt) {
  if (isa<CompoundStmt>(stmt))
    return statementsOf(stmt);
  if (const auto *branch = dyn_cast<IfStmt>(&stmt))
    return branch->getElse() ? std::vector{branch->getThen(), branch->getElse()} : std::vector{branch->getThen()};
  if (const auto *loop = dyn_cast<DoStmt>(&stmt))
    return {loop->getBody()};
  const Stmt *last = nullptr;
  for (const Stmt *child : stmt.children())
    last = child;
  return last && (isLoop(stmt) || isa<SwitchStmt, SwitchCase, LabelStmt, AttributedStmt>(stmt))
             ? std::vector{last}
             : std::vector<const Stmt *>();
}

std::vector<const Stmt *> statementsAround(llvm::ArrayRef<const Stmt *> parts, const Stmt &block) {
  const auto holdsPart = [&](const Stmt *stmt) {
    return llvm::any_of(parts, [&](const Stmt *part) { return holds(stmt, *part); });
  };
  std::vector<const Stmt *> code = statementsOf(block);
  code.erase(llvm::find_if(llvm::reverse(code), holdsPart).base(), code.end());
  code.erase(code.begin(), llvm::find_if(code, holdsPart));
  return code;
}

bool isLoop(const Stmt &stmt) { return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(stmt); }

Jumps jumpsOutOf(const Stmt &code) {
  Jumps jumps{.breaks = isa<BreakStmt>(code),
              .continues = isa<ContinueStmt>(code),
              .hasGoto = isa<GotoStmt, IndirectGotoStmt, LabelStmt>(code)};
  if (const auto *exit = dyn_cast<ReturnStmt>(&code))
    jumps.returns.push_back(exit);
  for (const Stmt *child : code.children()) {
    if (!child || isa<LambdaExpr>(child))
      continue;
    const Jumps inner = jumpsOutOf(*child);
    llvm::append_range(jumps.returns, inner.returns);
    jumps.returnsFromLoop |= inner.returnsFromLoop || (isLoop(code) && !inner.returns.empty());
    jumps.breaks |= inner.breaks && !isLoop(code) && !isa<SwitchStmt>(code);
    jumps.continues |= inner.continues && !isLoop(code);
    jumps.hasGoto |= inner.hasGoto;
  }
  return jumps;
}

bool alwaysRuns(const Stmt &code, const Stmt &part) {
  const auto *binary = dyn_cast<BinaryOperator>(&code);
  if (&code == &part)
    return true;
  if (const auto *branch = dyn_cast<IfStmt>(&code))
    return alwaysRuns(*branch->getCond(), part);
  if (isa<ConditionalOperator>(code) || (binary && binary->isLogicalOp()))
    return alwaysRuns(**code.child_begin(), part);
  if (!isa<Expr, DeclStmt, CompoundStmt>(code) ||
      isa<UnaryExprOrTypeTraitExpr, BinaryConditionalOperator, LambdaExpr>(code))
    return false;
  for (const Stmt *child : code.children())
    if (child && (alwaysRuns(*child, part) || jumpsOutOf(*child).any()))
      return alwaysRuns(*child, part);
  return false;
}

bool isPrefetch(const Stmt &stmt) {
  const auto *assembly = dyn_cast<GCCAsmStmt>(&stmt);
  return assembly && assembly->getNumOutputs() == 0 && assembly->getNumClobbers() == 0 &&
         llvm::all_of(parsePtx(assembly->getAsmString()),
                      [](const PtxInstruction &instruction) { return instruction.family() == "prefetch"; });
}

bool isPureAssembly(const Stmt &stmt) {
  if (isPrefetch(stmt))
    return true;
  const auto *assembly = dyn_cast<GCCAsmStmt>(&stmt);
  if (!assembly || assembly->getNumClobbers() > 0 || assembly->getNumOutputs() == 0)
    return false;
  const auto isGiven = [](const PtxOperand &operand) {
    return operand.kind == PtxOperand::Kind::Number ||
           (operand.kind == PtxOperand::Kind::Name && llvm::all_of(operand.name, llvm::isDigit));
  };
  // A carry passes from one statement to the next.
  return llvm::all_of(parsePtx(assembly->getAsmString()), [&](const PtxInstruction &instruction) {
    return !instruction.guard && !instruction.has("cc") && llvm::all_of(instruction.operands, isGiven) &&
           llvm::is_contained({"add",   "sub", "mul", "mad", "fma",  "div",  "rcp", "sqrt",
                               "rsqrt", "sin", "cos", "lg2", "ex2",  "tanh", "min", "max",
                               "cvt",   "mov", "bfe", "bfi", "prmt", "lop3", "shf", "dp4a"},
                              instruction.family());
  });
}

StringRef builtinNameOf(const CallExpr *call) {
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && isBuiltIn(*callee) ? plainName(*callee) : "";
}

} // namespace warplint
