#include "driver/offload/Closure.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"

namespace warplint {
using namespace clang;
namespace {

CXXMethodDecl &newCallOperator(const AstBuilder &host) {
  ASTContext &ast = host.sema.Context;
  const QualType type = ast.getFunctionType(ast.VoidTy, {}, {});
  TypeSourceInfo *signature = ast.getTrivialTypeSourceInfo(type, host.place);
  CXXRecordDecl *record = CXXRecordDecl::CreateLambda(
      ast, &host.scope, signature, host.place, CXXRecordDecl::LDK_NeverDependent, /*IsGeneric=*/false, LCD_ByCopy);
  CXXMethodDecl *call = CXXMethodDecl::Create(
      ast, record, host.place, {ast.DeclarationNames.getCXXOperatorName(OO_Call), host.place}, type, signature, SC_None,
      /*UsesFPIntrin=*/false, /*isInline=*/true, ConstexprSpecKind::Unspecified, host.place);
  call->setAccess(AS_public);
  record->addDecl(call);
  host.sema.handleLambdaNumbering(record, call);
  return *call;
}

template <typename Clause> bool lists(const Clause &clause, const VarDecl &variable) {
  return !clause.isImplicit() &&
         llvm::any_of(clause.varlist(), [&](const Expr *item) { return variableOf(item) == &variable; });
}

template <typename Clause> bool lists(const OMPExecutableDirective &directive, const VarDecl &variable) {
  return llvm::any_of(directive.getClausesOfKind<Clause>(),
                      [&](const Clause *clause) { return lists(*clause, variable); });
}

} // namespace

Closure::Closure(const OMPExecutableDirective &target, const AstBuilder &host)
    : device{host.sema, newCallOperator(host), host.place}, target(target), host(host),
      record(*cast<CXXMethodDecl>(device.scope).getParent()) {}

bool Closure::isKnownAhead(const Expr &expr) const {
  bool isKnown = true;
  forEachStmt(&expr, [&](const Stmt &part) {
    if (const auto *name = dyn_cast<DeclRefExpr>(&part))
      isKnown &= !device.scope.Encloses(name->getDecl()->getDeclContext());
  });
  return isKnown;
}

bool Closure::isInMemory(const VarDecl &variable) const {
  constexpr int64_t kLargestArgument = 256;
  if (lists<OMPPrivateClause>(target, variable) || lists<OMPFirstprivateClause>(target, variable))
    return false;
  const QualType type = variable.getType().getNonReferenceType();
  const bool comesBack = llvm::any_of(target.getClausesOfKind<OMPMapClause>(), [&](const OMPMapClause *map) {
    return (map->getMapType() == OMPC_MAP_from || map->getMapType() == OMPC_MAP_tofrom) && lists(*map, variable);
  });
  return type->isArrayType() || sizeOf(type, host.sema.Context) > kLargestArgument ||
         (comesBack && !type->isPointerType() && !lists<OMPReductionClause>(target, variable));
}

void Closure::addField(QualType type) {
  ASTContext &ast = host.sema.Context;
  FieldDecl *field =
      FieldDecl::Create(ast, &record, host.place, host.place, nullptr, type,
                        ast.getTrivialTypeSourceInfo(type, host.place), nullptr, /*Mutable=*/false, ICIS_NoInit);
  field->setImplicit();
  field->setAccess(AS_private);
  record.addDecl(field);
}

Expr *Closure::finish(CompoundStmt &body) {
  ASTContext &ast = host.sema.Context;
  // Null stands for `this`.
  llvm::SetVector<VarDecl *> used;
  const CXXThisExpr *self = nullptr;
  forEachStmt(&body, [&](const Stmt &part) {
    if (isa<CXXThisExpr>(part)) {
      self = cast<CXXThisExpr>(&part);
      used.insert(nullptr);
    } else if (const auto *name = dyn_cast<DeclRefExpr>(&part); name && !name->isNonOdrUse() && isKnownAhead(*name)) {
      VarDecl *variable = variableOf(name);
      if (variable && !variable->isInvalidDecl() &&
          (variable->hasLocalStorage() ||
           (variable->getType()->isScalarType() && !variable->getType().isConstQualified() && !isInMemory(*variable))))
        used.insert(variable);
    }
  });
  // In the order in which a lambda would have to name them, ahead of those that it captures by default.
  llvm::SetVector<VarDecl *> captured;
  captured.insert_range(llvm::make_filter_range(used, [&](const VarDecl *variable) {
    return variable && (!variable->hasLocalStorage() || isInMemory(*variable));
  }));
  captured.insert_range(used);

  llvm::SmallVector<LambdaCapture> captures;
  llvm::SmallVector<Expr *> values;
  for (VarDecl *variable : captured) {
    if (!variable) {
      captures.emplace_back(host.place, /*Implicit=*/true, LCK_This);
      values.push_back(const_cast<CXXThisExpr *>(self));
      addField(self->getType());
      continue;
    }
    // OpenMP copies an object's bytes, whatever its constructors say.
    const QualType type = variable->getType().getNonReferenceType();
    const bool isReference = isInMemory(*variable) || type->isVariableArrayType();
    captures.emplace_back(host.place, /*Implicit=*/true, isReference ? LCK_ByRef : LCK_ByCopy, variable);
    values.push_back(isReference || !type->isScalarType() ? host.nameOf(*variable)
                                                          : host.converted(host.nameOf(*variable), type));
    addField(isReference ? ast.getLValueReferenceType(type) : type);
  }
  device.scope.setBody(&body);
  record.setCaptures(ast, captures);
  record.completeDefinition();
  return LambdaExpr::Create(ast, &record, host.place, LCD_ByCopy, host.place, /*ExplicitParams=*/true,
                            /*ExplicitResultType=*/false, values, body.getEndLoc(),
                            /*ContainsUnexpandedParameterPack=*/false);
}

} // namespace warplint
