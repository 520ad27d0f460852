#include "checks/program/Changes.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace warplint {
using namespace clang;

void Changes::add(const FunctionDecl &function) { add(function.getBody(), function, false); }

void Changes::add(const Stmt *stmt, const FunctionDecl &function, bool isRead) {
  if (!stmt)
    return;
  const auto *member = dyn_cast<MemberExpr>(stmt);
  const auto *name = dyn_cast<DeclRefExpr>(stmt);
  const auto *conversion = dyn_cast<CastExpr>(stmt);
  if (member && !isRead &&
      !(isa<CXXConstructorDecl>(function) && isa<CXXThisExpr>(member->getBase()->IgnoreImpCasts())))
    members.insert(member->getMemberDecl());
  if (const auto *variable = name && !isRead ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
      variable && variable->hasGlobalStorage())
    writersOfGlobals[variable->getCanonicalDecl()].insert(&function);
  // A whole object is overwritten by assignment, or as bytes.
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(stmt); call && call->getOperator() == OO_Equal)
    members.insert(call->getArg(0)->getType()->getAsCXXRecordDecl());
  if (conversion && conversion->getCastKind() == CK_BitCast)
    members.insert(conversion->getSubExpr()->getType()->getPointeeCXXRecordDecl());

  // To read a part of an object is only to read the object.
  const bool isPart = isa<MemberExpr, ArraySubscriptExpr, ParenExpr>(stmt) ||
                      (conversion && conversion->getCastKind() == CK_ArrayToPointerDecay);
  const bool reads =
      conversion && (conversion->getCastKind() == CK_LValueToRValue || conversion->getType().isConstQualified());
  for (const Stmt *child : stmt->children())
    add(child, function, reads || (isRead && isPart));
}

bool Changes::mayChange(const FieldDecl &member) const {
  if (member.getType().isConstQualified())
    return false;
  const auto &owner = cast<CXXRecordDecl>(*member.getParent());
  const auto isUnseen = [&](const CXXMethodDecl *method) {
    return method->isUserProvided() && method->isInstance() && !method->isConst() && !isa<CXXDestructorDecl>(method) &&
           !method->isDefined() && !method->isTemplateInstantiation();
  };
  // Other files see a class in a header, and may define its methods.
  const bool isShared =
      !owner.getASTContext().getSourceManager().isInMainFile(owner.getLocation()) &&
      (member.getAccess() != AS_private || owner.hasFriends() || llvm::any_of(owner.methods(), isUnseen));
  return isShared || member.isMutable() || members.contains(&member) || isOverwritten(owner);
}

bool Changes::mayChange(const VarDecl &global, const FunctionDecl &caller, const FunctionDecl *callee) const {
  return (global.isExternallyVisible() && (!callee || !callee->hasBody())) ||
         llvm::any_of(writersOfGlobals.lookup(global.getCanonicalDecl()),
                      [&](const FunctionDecl *writer) { return writer != &caller; });
}

} // namespace warplint
