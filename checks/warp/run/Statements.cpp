// Statements, jumps and the lane mask.
#include "checks/warp/run/Warp.h"

namespace warplint {
using namespace clang;

void Statements::execute(const Stmt *stmt) {
  if (const auto *label = dyn_cast_or_null<LabelStmt>(stmt)) {
    warp.writer.setActive(warp.writer.active | std::exchange(warp.stack.frame->jumps[label->getDecl()], 0));
    stmt = label->getSubStmt();
  }
  if (!stmt || warp.writer.active == 0 || !warp.writer.step())
    return;
  const llvm::SaveAndRestore own(warp.writer.statement,
                                 isa<CompoundStmt>(stmt) ? warp.writer.statement : warp.stack.statementOf(*stmt));
  if (!isa<CompoundStmt>(stmt))
    warp.writer.countExecution();
  if (const auto *expr = dyn_cast<Expr>(stmt)) {
    warp.expressions.discard(expr);
    return;
  }
  switch (stmt->getStmtClass()) {
  case Stmt::CompoundStmtClass:
    for (const Stmt *child : stmt->children())
      execute(child);
    break;
  case Stmt::DeclStmtClass:
    for (const Decl *decl : cast<DeclStmt>(stmt)->decls())
      if (const auto *variable = dyn_cast<VarDecl>(decl))
        warp.variables.declare(*variable);
    break;
  case Stmt::IfStmtClass: warp.branches.executeIf(*cast<IfStmt>(stmt)); break;
  case Stmt::SwitchStmtClass: warp.branches.executeSwitch(*cast<SwitchStmt>(stmt)); break;
  case Stmt::ForStmtClass: {
    const auto *loop = cast<ForStmt>(stmt);
    execute(loop->getInit());
    warp.loops.executeLoop(
        {*loop, loop->getConditionVariableDeclStmt(), loop->getCond(), loop->getInc(), nullptr, loop->getBody()});
    break;
  }
  case Stmt::WhileStmtClass: {
    const auto *loop = cast<WhileStmt>(stmt);
    warp.loops.executeLoop(
        {*loop, loop->getConditionVariableDeclStmt(), loop->getCond(), nullptr, nullptr, loop->getBody()});
    break;
  }
  case Stmt::DoStmtClass: {
    const auto *loop = cast<DoStmt>(stmt);
    warp.loops.executeLoop({*loop, nullptr, loop->getCond(), nullptr, nullptr, loop->getBody()});
    break;
  }
  case Stmt::CXXForRangeStmtClass: {
    const auto *loop = cast<CXXForRangeStmt>(stmt);
    for (const Stmt *setUp :
         std::array<const Stmt *, 4>{loop->getInit(), loop->getRangeStmt(), loop->getBeginStmt(), loop->getEndStmt()})
      execute(setUp);
    warp.loops.executeLoop({*loop, nullptr, loop->getCond(), loop->getInc(), loop->getLoopVarStmt(), loop->getBody()});
    break;
  }
  case Stmt::ReturnStmtClass: executeReturn(*cast<ReturnStmt>(stmt)); break;
  case Stmt::BreakStmtClass:
  case Stmt::ContinueStmtClass:
  case Stmt::GotoStmtClass: executeJump(*stmt); break;
  case Stmt::AttributedStmtClass:
    warp.loops.noteHints(*cast<AttributedStmt>(stmt));
    execute(cast<AttributedStmt>(stmt)->getSubStmt());
    break;
  case Stmt::CaseStmtClass:
  case Stmt::DefaultStmtClass: execute(cast<SwitchCase>(stmt)->getSubStmt()); break;
  case Stmt::LabelStmtClass: execute(stmt); break;
  case Stmt::GCCAsmStmtClass: warp.assembly.executeAssembly(*cast<GCCAsmStmt>(stmt)); break;
  case Stmt::NullStmtClass: break;
  default:
    warp.writer.noteGap(Twine("it holds a statement that the model cannot run (") + stmt->getStmtClassName() + ")");
  }
}

void Statements::leave(Provenance &exits, std::optional<Event::Kind> kind) {
  SiteId blame = kNoSite;
  for (const Guard &guard : llvm::drop_begin(warp.stack.guards, warp.stack.frame->outerGuards))
    if (guard.isSplit) {
      blame = guard.site;
      exits.dependOn(guard.from);
    }
  if (blame != kNoSite && kind)
    warp.writer.add({.kind = *kind, .site = blame});
  warp.writer.setActive(0, blame);
}

void Statements::executeReturn(const ReturnStmt &stmt) {
  const QualType type = warp.stack.frame->function->getReturnType();
  if (const Expr *expr = stmt.getRetValue(); expr && warp.stack.frame->destination) {
    warp.objects.initialize(*warp.stack.frame->destination, type, expr);
  } else if (expr) {
    const Value value = type->isReferenceType() ? warp.expressions.addressOf(expr) : warp.expressions.valueOf(expr);
    warp.stack.frame->result = warp.stack.frame->result
                                   ? warp.lanes.blend(~warp.stack.frame->returned, value, *warp.stack.frame->result)
                                   : value;
  }
  warp.stack.frame->returned |= warp.writer.active;
  warp.stack.frame->gone |= warp.stack.frame->endsKernel ? warp.writer.active : 0;
  leave(warp.stack.frame->exits,
        warp.stack.frame->innermostLoop() != kNoSite ? Event::Kind::LeaveLoop : Event::Kind::LeaveFunction);
}

void Statements::executeJump(const Stmt &jump) {
  if (const auto *go = dyn_cast<GotoStmt>(&jump)) {
    if (go->getLabel()->getLocation() < go->getGotoLoc())
      warp.writer.noteGap("it has a backward goto, which the model does not follow");
    warp.stack.frame->jumps[go->getLabel()] |= warp.writer.active;
    leave(warp.stack.frame->exits, std::nullopt);
    return;
  }
  const bool isBreak = isa<BreakStmt>(jump);
  for (Breakable &target : llvm::reverse(warp.stack.frame->breakables))
    if (isBreak || target.loop != kNoSite) {
      (isBreak ? target.broken : target.continued) |= warp.writer.active;
      leave(target.exits, isBreak && target.loop != kNoSite ? std::optional(Event::Kind::LeaveLoop) : std::nullopt);
      return;
    }
}

} // namespace warplint
