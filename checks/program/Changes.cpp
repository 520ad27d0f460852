#include "checks/program/Changes.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace warplint {
using namespace clang;

const Expr *referenceGivenBy(const FunctionDecl &function) {
  const auto *body = function.getReturnType()->isLValueReferenceType() && function.param_empty()
                         ? dyn_cast_or_null<CompoundStmt>(function.getBody())
                         : nullptr;
  const auto isStaticVariable = [](const Stmt *stmt) {
    const auto *declaration = dyn_cast<DeclStmt>(stmt);
    const auto *variable =
        declaration && declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
    return variable && variable->isStaticLocal();
  };
  const auto *exit = body ? dyn_cast_or_null<ReturnStmt>(body->body_back()) : nullptr;
  return exit && llvm::all_of(llvm::drop_end(body->body()), isStaticVariable) ? exit->getRetValue() : nullptr;
}

/// The static variable that a function holds only to give it out; else null.
static const VarDecl *singletonOf(const Decl *decl) {
  const auto *function = dyn_cast_or_null<FunctionDecl>(decl);
  const auto *name = dyn_cast_or_null<DeclRefExpr>(function ? referenceGivenBy(*function) : nullptr);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable && variable->isStaticLocal() ? variable : nullptr;
}

/// The declaration by which other code reaches a global: its own, or a singleton's function.
static const DeclaratorDecl &handleOf(const VarDecl &global) {
  const auto *holder = dyn_cast<FunctionDecl>(global.getDeclContext());
  return singletonOf(holder) == &global ? *holder : static_cast<const DeclaratorDecl &>(global);
}

bool isPrivateStatic(const VarDecl &global) { return global.isStaticLocal() && &handleOf(global) == &global; }

static bool mayHoldSize(const VarDecl &global) {
  const ASTContext &ast = global.getASTContext();
  const QualType type = ast.getBaseElementType(global.getType());
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return !isPrivateStatic(global) && isUserCode(global.getLocation(), ast) &&
         (type->isIntegerType() || (record && record->hasDefinition() && record->isTriviallyCopyable()));
}

/// Where a method of the user's that is in view is called on a member, that member.
static const MemberExpr *memberGivenTo(const MemberExpr &callee) {
  const auto *method = dyn_cast<CXXMethodDecl>(callee.getMemberDecl());
  const auto *object = dyn_cast<MemberExpr>(callee.getBase());
  return method && object && !callee.isArrow() && isa<FieldDecl>(object->getMemberDecl()) &&
                 object->getMemberDecl()->getType()->isRecordType() && method->isDefined() && !method->isDefaulted() &&
                 isUserCode(method->getLocation(), method->getASTContext())
             ? object
             : nullptr;
}

bool isPublished(const VarDecl &global) {
  const SourceManager &sources = global.getASTContext().getSourceManager();
  if (const DeclaratorDecl &handle = handleOf(global); &handle != &global)
    return handle.isExternallyVisible() && !sources.isInMainFile(handle.getCanonicalDecl()->getLocation());
  return global.isExternallyVisible() && llvm::any_of(global.redecls(), [&](const VarDecl *declaration) {
           return declaration->hasExternalStorage() || !sources.isInMainFile(declaration->getLocation());
         });
}

/// The class of the object that an expression makes anew, on the stack or on the heap; else null.
static const CXXRecordDecl *classMadeBy(const Stmt &stmt) {
  if (const auto *construction = dyn_cast<CXXConstructExpr>(&stmt))
    return construction->getConstructor()->isCopyOrMoveConstructor() ? nullptr
                                                                     : construction->getConstructor()->getParent();
  if (const auto *list = dyn_cast<InitListExpr>(&stmt))
    return list->getType()->getAsCXXRecordDecl();
  const auto *conversion = dyn_cast<CastExpr>(&stmt);
  const auto *call = dyn_cast<CallExpr>(conversion ? conversion->getSubExpr() : &stmt);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  const StringRef name = callee ? plainName(*callee) : "";
  if (conversion && (name == "malloc" || name == "calloc"))
    return conversion->getType()->getPointeeCXXRecordDecl();
  const TemplateArgumentList *types =
      name == "make_unique" || name == "make_shared" ? callee->getTemplateSpecializationArgs() : nullptr;
  return types && types->size() > 0 && types->get(0).getKind() == TemplateArgument::Type
             ? types->get(0).getAsType()->getAsCXXRecordDecl()
             : nullptr;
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
  // A singleton's function is a name of its variable.
  const Decl *named = name ? name->getDecl() : member ? member->getMemberDecl() : nullptr;
  const VarDecl *singleton = singletonOf(named);
  if (const auto *variable = singleton ? singleton : dyn_cast_or_null<VarDecl>(named);
      variable && !isRead && variable->hasGlobalStorage() && !variable->getType().isConstQualified() &&
      variable != singletonOf(&function)) {
    writersOfGlobals[variable->getCanonicalDecl()].insert(&function);
    if (mayHoldSize(*variable))
      writersOfSizes.insert(&function);
  }
  if (isa_and_nonnull<FunctionDecl>(named))
    callers[named->getCanonicalDecl()].insert(&function);
  if (const CXXRecordDecl *record = classMadeBy(*stmt))
    made.insert(record);
  // A whole object is overwritten by assignment, or as bytes.
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(stmt); call && call->getOperator() == OO_Equal)
    members.insert(call->getArg(0)->getType()->getAsCXXRecordDecl());
  if (isa<CXXThisExpr>(stmt) && !isRead)
    handedOn.insert(cast<Expr>(stmt)->getType()->getPointeeCXXRecordDecl());
  if (conversion && conversion->getCastKind() == CK_BitCast)
    members.insert(conversion->getSubExpr()->getType()->getPointeeCXXRecordDecl());

  if (const MemberExpr *receiver = member ? memberGivenTo(*member) : nullptr) {
    receivers.insert(receiver->getMemberDecl());
    add(receiver->getBase(), function, isa<CXXThisExpr>(receiver->getBase()->IgnoreImpCasts()));
    return;
  }

  // To read a part of an object is only to read the object.
  const bool isPart = isa<MemberExpr, ArraySubscriptExpr, ParenExpr>(stmt) ||
                      (isa<CallExpr>(stmt) && singletonOf(cast<CallExpr>(stmt)->getDirectCallee())) ||
                      (conversion && llvm::is_contained({CK_ArrayToPointerDecay, CK_FunctionToPointerDecay},
                                                        conversion->getCastKind()));
  const bool reads =
      conversion && (conversion->getCastKind() == CK_LValueToRValue || conversion->getType().isConstQualified());
  // A member of the method's own object has been judged above.
  if (member && isa<CXXThisExpr>(member->getBase()->IgnoreImpCasts()))
    return;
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
  return isShared || member.isMutable() || members.contains(&member) || isOverwritten(owner) ||
         (hasMethodCalled(member) && handedOn.contains(member.getType()->getAsCXXRecordDecl()));
}

bool Changes::mayChange(const VarDecl &global, const FunctionDecl &caller, const FunctionDecl *callee) const {
  return (handleOf(global).isExternallyVisible() && (!callee || !callee->hasBody())) ||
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
