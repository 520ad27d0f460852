#include "driver/offload/Constructs.h"

#include <clang/Lex/Lexer.h>

namespace warplint {
using namespace clang;

bool has(const OMPExecutableDirective &directive, llvm::omp::Directive construct) {
  return llvm::is_contained(llvm::omp::getLeafConstructsOrSelf(directive.getDirectiveKind()), construct);
}

void adoptDeclarations(Stmt &stmt, FunctionDecl &function) {
  const auto adopt = [&](Decl *decl) {
    if (isa<CapturedDecl>(decl->getDeclContext()))
      decl->setDeclContext(&function);
  };
  if (auto *declarations = dyn_cast<DeclStmt>(&stmt))
    llvm::for_each(declarations->decls(), adopt);
  else if (const auto *lambda = dyn_cast<LambdaExpr>(&stmt))
    adopt(lambda->getLambdaClass());
}

SourceLocation endOf(const Stmt &stmt, const ASTContext &ast) {
  if (const auto *directive = dyn_cast<OMPExecutableDirective>(&stmt); directive && !directive->isStandaloneDirective())
    return endOf(*directive->getRawStmt(), ast);
  if (const auto *loop = dyn_cast<ForStmt>(&stmt))
    return endOf(*loop->getBody(), ast);
  const std::optional<Token> next = Lexer::findNextToken(stmt.getEndLoc(), ast.getSourceManager(), ast.getLangOpts());
  return isa<Expr>(stmt) && next && next->is(tok::semi) ? next->getLocation() : stmt.getEndLoc();
}

Stmt *lowerAtomic(OMPAtomicDirective &atomic, const AstBuilder &build) {
  if (!atomic.getX() || atomic.hasClausesOfKind<OMPReadClause>() || atomic.hasClausesOfKind<OMPWriteClause>())
    return atomic.getRawStmt();
  Expr *target = asWritten(atomic.getX());
  const AstBuilder here = build.at(target->getBeginLoc());
  Expr *update = here.call(
      "atomicAdd", {here.unary(UO_AddrOf, target), atomic.getExpr() ? asWritten(atomic.getExpr()) : here.number(1)},
      endOf(atomic, build.sema.Context));
  return atomic.getV() ? here.binary(asWritten(atomic.getV()), BO_Assign, update) : update;
}

std::vector<Stmt *> lowerMaps(const OMPExecutableDirective &directive, StringRef function, const AstBuilder &build) {
  std::vector<Stmt *> calls;
  for (const OMPMapClause *map : directive.getClausesOfKind<OMPMapClause>()) {
    const OpenMPMapClauseKind kind = map->getMapType();
    const int directions = kind == OMPC_MAP_tofrom ? 3 : kind == OMPC_MAP_from ? 2 : kind == OMPC_MAP_to ? 1 : 0;
    for (const Expr *item : map->varlist()) {
      const ArraySectionExpr *outermost = nullptr;
      for (; isa<ArraySectionExpr>(item); item = asWritten(outermost->getBase()))
        outermost = cast<ArraySectionExpr>(item);
      if (outermost && outermost->getLength() && !map->isImplicit())
        calls.push_back(
            build.call(function, {asWritten(item), asWritten(outermost->getLength()), build.number(directions)}));
    }
  }
  return calls;
}

} // namespace warplint
