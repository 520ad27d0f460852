#include "checks/program/Changes.h"

#include "checks/ast/Source.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace warplint {
using namespace clang;

static bool mayHoldSize(const VarDecl &global) {
  const ASTContext &ast = global.getASTContext();
  const QualType type = ast.getBaseElementType(global.getType());
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return !global.isStaticLocal() && isUserCode(global.getLocation(), ast) &&
         (type->isIntegerType() || (record && record->hasDefinition() && record->isTriviallyCopyable()));
}

bool isPublished(const VarDecl &global) {
  const SourceManager &sources = global.getASTContext().getSourceManager();
  return global.isExternallyVisible() && llvm::any_of(global.redecls(), [&](const VarDecl *declaration) {
           return declaration->hasExternalStorage() || !sources.isInMainFile(declaration->getLocation());
         });
}

void Changes::add(const FunctionDecl &function) { add(function.getBody(), *function.getCanonicalDecl(), false); }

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
      variable && variable->hasGlobalStorage() && !variable->getType().isConstQualified()) {
    writersOfGlobals[variable->getCanonicalDecl()].insert(&function);
    if (mayHoldSize(*variable))
      writersOfSizes.insert(&function);
  }
  if (const Decl *named = name     ? name->getDecl()
                          : member ? member->getMemberDecl()
                                   : nullptr;
      isa_and_nonnull<FunctionDecl>(named))
    callers[named->getCanonicalDecl()].insert(&function);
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
                      [&](const FunctionDecl *writer) { return writer != caller.getCanonicalDecl(); });
}

Changes::Functions Changes::withCallers(const Functions &functions) const {
  Functions all = functions;
  for (auto pending = llvm::to_vector(functions); !pending.empty();)
    for (const FunctionDecl *caller : callers.lookup(pending.pop_back_val()))
      if (all.insert(caller).second)
        pending.push_back(caller);
  return all;
}

bool Changes::writes(const FunctionDecl &function, const VarDecl &global) const {
  const auto [writers, isNew] = allWritersOfGlobals.try_emplace(global.getCanonicalDecl());
  if (isNew)
    writers->second = withCallers(writersOfGlobals.lookup(global.getCanonicalDecl()));
  return writers->second.contains(function.getCanonicalDecl());
}

bool Changes::setsSizes(const FunctionDecl &function) const {
  if (!allWritersOfSizes)
    allWritersOfSizes = withCallers(writersOfSizes);
  return allWritersOfSizes->contains(function.getCanonicalDecl());
}

} // namespace warplint
