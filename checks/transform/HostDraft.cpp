#include "checks/transform/HostDraft.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/facts/Statements.h"
#include "checks/launch/LaunchReader.h"
#include "checks/transform/DisabledCode.h"

#include <clang/AST/ASTLambda.h>

namespace warplint {

using namespace clang;

HostDraft::HostDraft(const Program &program, const Surroundings &surroundings)
    : program(program), surroundings(surroundings), function(*program.entry), ast(function.getASTContext()), forms(ast),
      parents(function.getBody()), text(function, parents) {}

Plan HostDraft::make(const Program &program, const Surroundings &surroundings, const llvm::Twine &action,
                     llvm::function_ref<void(HostDraft &)> steps) {
  const FunctionDecl &function = *program.entry;
  require(!function.getTemplateInstantiationPattern() && !isLambdaCallOperator(&function), Refusal::InHelper);
  require(!surroundings.errors.damageTo(function), Refusal::UnreadCode);
  HostDraft draft(program, surroundings);
  draft.plan.action = action.str();
  steps(draft);
  require(!draft.text.hasGuessedType, Refusal::UnknownType);
  draft.plan.edits = formatted(draft.text.finish(), surroundings.userFiles, draft.ast);
  return std::move(draft.plan);
}

const Stmt &HostDraft::statementOf(const Program::Step &step) const {
  require(step.caller == &function && parentOf(*step.call), Refusal::InHelper);
  const SourceManager &sources = ast.getSourceManager();
  const SourceLocation start = sources.getExpansionLoc(step.call->getBeginLoc());
  const Stmt *stmt = step.call;
  for (const Stmt *outer = parentOf(*stmt); outer; stmt = outer, outer = parentOf(*outer)) {
    const auto *test = dyn_cast<IfStmt>(outer);
    const bool isOfMacro = outer->getBeginLoc().isMacroID() && sources.getExpansionLoc(outer->getBeginLoc()) == start;
    const bool isTested = test && test->getCond() == stmt && !test->getElse();
    if (!isa<Expr>(outer) && !isOfMacro && !isTested)
      break;
  }
  const Jumps jumps = jumpsOutOf(*stmt);
  const Stmt *owner = parentOf(*stmt);
  require(owner && (isa<CompoundStmt>(owner) || llvm::is_contained(innerStatementsOf(*owner), stmt)) && !jumps.breaks &&
              !jumps.continues && !jumps.hasGoto &&
              llvm::none_of(program.steps,
                            [&](const Program::Step &other) { return &other != &step && holds(stmt, *other.call); }),
          Refusal::ResultIsUsed);
  return *stmt;
}

bool HostDraft::onlyChecks(const Stmt &stmt) {
  const auto asks = [](const FunctionDecl *callee) {
    return llvm::is_contained({"cudaGetLastError", "cudaPeekAtLastError", "cudaDeviceSynchronize"}, plainName(*callee));
  };
  bool isCheck = false, needsVariable = false;
  forEachStmt(&stmt, [&](const Stmt &part) {
    const FunctionDecl *callee = isa<CallExpr>(part) ? cast<CallExpr>(part).getDirectCallee() : nullptr;
    isCheck |= callee && llvm::any_of(Reach(*callee).functions, asks);
    const VarDecl *variable = variableNamedBy(part);
    needsVariable |=
        isa<CXXThisExpr>(part) || (variable && isUserCode(variable->getLocation(), ast) && !declares(stmt, *variable));
  });
  // A helper that checks may also count its calls.
  const bool setsGlobal = llvm::any_of(Effects::of(stmt, forms).accesses, [&](const MemoryAccess &access) {
    return access.kind != MemoryAccess::Kind::Read && access.buffer.root &&
           isUserCode(access.buffer.root->getLocation(), ast);
  });
  return isa<NullStmt>(stmt) ||
         (isCheck && !needsVariable && !setsGlobal && !isa<DeclStmt>(stmt) && !mayReachDeviceMemory(stmt, ast));
}

bool HostDraft::isSteady(const Stmt &code, const Stmt &loop, llvm::ArrayRef<const VarDecl *> exempt) {
  const Mutations &mutations = forms.mutationsOf(function);
  bool isSteady = !mayReachDeviceMemory(code, ast);
  forEachStmt(&code, [&](const Stmt &part) {
    const VarDecl *variable = variableNamedBy(part);
    isSteady &= !isa<CXXThisExpr>(part);
    if (!variable || !isUserCode(variable->getLocation(), ast) || declares(code, *variable) ||
        llvm::is_contained(exempt, variable))
      return;
    isSteady &= !declares(loop, *variable) &&
                (variable->getType().isConstQualified() ||
                 (variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
                  llvm::none_of(mutations.changesOf(*variable),
                                [&](const Stmt *change) { return !change || holds(&loop, *change); })));
  });
  return isSteady;
}

void HostDraft::requireWholeText(const Stmt &code) const {
  const SourceManager &sources = ast.getSourceManager();
  const auto [file, offset] = sources.getDecomposedExpansionLoc(code.getBeginLoc());
  const StringRef above = sources.getBufferData(file).take_front(offset).rtrim();
  const SourceRange own = sources.getExpansionRange(code.getSourceRange()).getAsRange();
  // A loop that OpenMP shares out has rounds that run at once.
  require(!above.substr(above.find_last_of("\r\n") + 1).contains_insensitive("pragma") &&
              llvm::none_of(surroundings.disabled, [&](SourceRange range) { return own.fullyContains(range); }) &&
              dependenceOnDisabledCode(function, surroundings, &code) <= BuildDependence::Numbers,
          Refusal::OtherBuilds);
}

const FunctionDecl &HostDraft::kernelOf(const Program::Step &launch) const {
  const FunctionDecl *named = isa<CUDAKernelCallExpr>(launch.call) ? launch.call->getDirectCallee() : nullptr;
  const FunctionDecl *kernel = named ? named->getDefinition() : nullptr;
  require(kernel && kernel->getBody() && !surroundings.errors.damageTo(*kernel), Refusal::UnreadCode);
  require(dependenceOnDisabledCode(*kernel, surroundings) <= BuildDependence::Numbers, Refusal::OtherBuilds);
  return *kernel;
}

unsigned HostDraft::axesOf(const Program::Step &launch) const {
  LaunchReader reader(surroundings.index);
  unsigned axes = 0;
  for (const Launch *way : reader.launchesOf(kernelOf(launch))) {
    if (way->place != placeOf(launch.call->getBeginLoc(), ast))
      continue;
    require(!way->grid.empty() && !way->block.empty() && !way->hasUnreadWays, Refusal::UnseenLaunch);
    for (const unsigned axis : llvm::seq(3U))
      if (axis == 0 || way->terms.constantValue(way->grid[axis]) != 1 ||
          way->terms.constantValue(way->block[axis]) != 1)
        axes = std::max(axes, axis + 1);
  }
  require(axes > 0, Refusal::UnseenLaunch);
  return axes;
}

} // namespace warplint
