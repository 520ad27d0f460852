#include "checks/facts/Effects.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"

#include <clang/AST/ExprCXX.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace warplint {
namespace {

using Kind = MemoryAccess::Kind;

constexpr unsigned kDeepestCall = 24, kMostSteps = 500'000;

/// A conversion or an operator of `__half` and its like. These are numbers, though a library defines them.
bool isOfSmallFloats(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  return isBuiltIn(function) &&
         (method ? isShortFloat(function.getASTContext().getCanonicalTagType(method->getParent()))
                 : function.isOverloadedOperator() &&
                       isShortFloat(function.getParamDecl(0)->getType().getNonReferenceType()));
}

class EffectReader {
public:
  explicit EffectReader(Forms &forms) : forms(forms) {}

  /// `isDiscarded` says that nothing uses the value.
  void read(const Stmt *stmt, bool isDiscarded = true) {
    if (!stmt || isa<UnaryExprOrTypeTraitExpr>(stmt))
      return;
    if (isPureAssembly(*stmt)) {
      readAssembly(*cast<AsmStmt>(stmt));
      return;
    }
    const auto *expr = dyn_cast<Expr>(stmt);
    if (++steps > kMostSteps || isa<AsmStmt, CXXNewExpr, CXXDeleteExpr, CUDAKernelCallExpr, AtomicExpr>(stmt) ||
        (expr && (expr->isTypeDependent() || expr->containsErrors()))) {
      effects.isOpaque = true;
      return;
    }
    if (const auto *lambda = dyn_cast<LambdaExpr>(stmt)) {
      // Its body counts where it is called.
      for (const Expr *capture : lambda->capture_inits())
        read(capture, false);
      return;
    }
    const auto *conversion = dyn_cast<CastExpr>(stmt);
    const bool passesOn = isa<ParenExpr, FullExpr>(stmt);
    for (const Stmt *child : stmt->children())
      read(child, passesOn ? isDiscarded
                           : dropsValueOf(*stmt, child) || (conversion && conversion->getCastKind() == CK_ToVoid));
    if (const auto *declaration = dyn_cast<DeclStmt>(stmt))
      for (const Decl *decl : declaration->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl))
          effects.isOpaque |= variable->isInvalidDecl() || variable->getType().isDestructedType();
    if (expr)
      readOwnPart(*expr, isDiscarded);
  }

  Effects effects;

private:
  static bool dropsValueOf(const Stmt &parent, const Stmt *child) {
    if (const auto *branch = dyn_cast<IfStmt>(&parent))
      return child != branch->getCond();
    if (const auto *loop = dyn_cast<ForStmt>(&parent))
      return child != loop->getCond();
    if (const auto *loop = dyn_cast<WhileStmt>(&parent))
      return child != loop->getCond();
    return isa<CompoundStmt, SwitchCase, AttributedStmt>(parent);
  }

  void readAssembly(const AsmStmt &assembly) {
    for (const Expr *operand :
         llvm::concat<const Expr *const>(llvm::to_vector(assembly.outputs()), llvm::to_vector(assembly.inputs())))
      read(operand, false);
    for (const Expr *output : assembly.outputs()) {
      touch(Kind::Read, *output);
      touch(Kind::Write, *output);
    }
  }

  void readOwnPart(const Expr &expr, bool isDiscarded) {
    if (const VarDecl *variable = variableNamedBy(expr)) {
      effects.differsByThread |= builtinOf(*variable) == Forms::ThreadIndex;
      if (isOuter(variable))
        effects.used.insert(variable);
    } else if (const auto *conversion = dyn_cast<CastExpr>(&expr)) {
      if (conversion->getCastKind() == CK_LValueToRValue || conversion->getCastKind() == CK_LValueToRValueBitCast)
        touch(Kind::Read, *conversion->getSubExpr());
    } else if (const auto *binary = dyn_cast<BinaryOperator>(&expr); binary && binary->isAssignmentOp()) {
      if (binary->isCompoundAssignmentOp())
        touch(Kind::Read, *binary->getLHS());
      touch(Kind::Write, *binary->getLHS());
    } else if (const auto *unary = dyn_cast<UnaryOperator>(&expr); unary && unary->isIncrementDecrementOp()) {
      touch(Kind::Read, *unary->getSubExpr());
      touch(Kind::Write, *unary->getSubExpr());
    } else if (const auto *invocation = dyn_cast<CallExpr>(&expr)) {
      readCall(*invocation, isDiscarded);
    } else if (const auto *construction = dyn_cast<CXXConstructExpr>(&expr)) {
      readConstruction(*construction);
    } else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(&expr)) {
      read(argument->getExpr(), false);
    } else if (const auto *member = dyn_cast<CXXDefaultInitExpr>(&expr)) {
      read(member->getExpr(), false);
    } else {
      effects.isOpaque |= isa<CXXBindTemporaryExpr, CXXInheritedCtorInitExpr>(expr);
    }
  }

  /// Whether it is a thread's variable that outlives the calls being followed.
  bool isOuter(const VarDecl *variable) const {
    for (const Activation *own = call; own && variable; own = own->caller)
      if (own->callee == variable->getParentFunctionOrMethod())
        return false;
    return variable && variable->hasLocalStorage() && !isShared(*variable);
  }

  void touch(Kind kind, const Expr &object) {
    const Expr *bare = object.IgnoreParenNoopCasts(forms.ast);
    if (const auto *choice = dyn_cast<ConditionalOperator>(bare)) {
      touch(kind, *choice->getTrueExpr());
      touch(kind, *choice->getFalseExpr());
      return;
    }
    effects.synchronises |= object.getType().isVolatileQualified();
    touch(kind, forms.locationOf(object, call), sizeOf(object.getType(), forms.ast), object);
  }

  void touch(Kind kind, const Location &location, int64_t bytes, const Expr &object, StringRef operation = "") {
    if (location.isOwn) {
      if (isOuter(location.variable))
        touchVariable(kind, *location.variable, call || usesIn(&object, *location.variable) == 0);
      return;
    }
    if (const VarDecl *root = location.buffer.root; root && !root->hasLocalStorage() && kind == Kind::Read &&
                                                    (builtinOf(*root) || root->getType().isConstant(forms.ast)))
      return;
    effects.accesses.push_back(
        {kind, location.buffer, location.offset, bytes, call ? outermostCall : &object, operation});
  }

  void touchVariable(Kind kind, const VarDecl &variable, bool isIndirect) {
    effects.used.insert(&variable);
    if (kind != Kind::Read)
      effects.changed.insert(&variable);
    if (isIndirect)
      effects.indirect.insert(&variable);
  }

  void enter(const Activation &inner, const Expr &site) {
    if (depth == kDeepestCall || inner.callee->isInvalidDecl()) {
      effects.isOpaque = true;
      return;
    }
    const llvm::SaveAndRestore outermost(outermostCall, call ? outermostCall : &site);
    const llvm::SaveAndRestore current(call, &inner);
    const llvm::SaveAndRestore deeper(depth, depth + 1);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(inner.callee))
      for (const CXXCtorInitializer *init : constructor->inits())
        read(init->getInit(), false);
    read(inner.callee->getBody());
  }

  void readConstruction(const CXXConstructExpr &construction) {
    const CXXConstructorDecl &constructor = *construction.getConstructor();
    const llvm::ArrayRef<const Expr *> arguments(construction.getArgs(), construction.getNumArgs());
    if (const FunctionDecl *definition = constructor.getDefinition();
        !constructor.isTrivial() && definition && definition->getBody())
      enter({definition, call, nullptr, arguments}, construction);
    else
      readBuiltIn(constructor, arguments);
  }

  void readCall(const CallExpr &invocation, bool isDiscarded) {
    const FunctionDecl *callee = invocation.getDirectCallee();
    const llvm::ArrayRef<const Expr *> arguments(invocation.getArgs(), invocation.getNumArgs());
    if (!callee) {
      effects.isOpaque = true;
    } else if (isBuiltIn(*callee) && plainName(*callee).starts_with("atomic") && !arguments.empty() &&
               arguments[0]->getType()->isPointerType()) {
      const StringRef name = plainName(*callee).split('_').first;
      const bool commutes = isDiscarded && llvm::is_contained({"atomicAdd", "atomicSub", "atomicMin", "atomicMax",
                                                               "atomicAnd", "atomicOr", "atomicXor"},
                                                              name);
      effects.differsByThread |= !isDiscarded;
      touch(commutes ? Kind::Update : Kind::Write, forms.targetOf(*arguments[0], call),
            sizeOf(arguments[0]->getType()->getPointeeType(), forms.ast), invocation,
            name == "atomicSub" ? "atomicAdd" : name);
    } else if (const std::optional<Activation> inner =
                   callee->isTrivial() || isOfSmallFloats(*callee) ? std::nullopt : Activation::of(invocation, call)) {
      enter(*inner, invocation);
    } else {
      if (const auto *member = dyn_cast<CXXMemberCallExpr>(&invocation))
        readArgument(*member->getImplicitObjectArgument(), "");
      readBuiltIn(*callee, arguments);
    }
  }

  /// A function with no body. The language's own do nothing but with their arguments, save those that are named here.
  void readBuiltIn(const FunctionDecl &callee, llvm::ArrayRef<const Expr *> arguments) {
    const StringRef name = callee.getOverloadedOperator() == OO_Equal ? "operator=" : plainName(callee);
    effects.isOpaque |= (!callee.isTrivial() && !isBuiltIn(callee)) || llvm::is_contained({"malloc", "free"}, name) ||
                        name.starts_with("surf") || name.starts_with("cuda") || name == "__warplint_opaque";
    effects.prints |= name.ends_with("printf");
    const bool isCollective = name.ends_with("_sync") || name.starts_with("__sync") || name.starts_with("__shfl") ||
                              name.starts_with("__pipeline") || name.contains("fence") ||
                              llvm::is_contained({"__activemask", "__ballot", "__any", "__all"}, name);
    effects.synchronises |= isCollective;
    effects.readsClock |= name.starts_with("clock");
    effects.differsByThread |= isCollective || effects.readsClock || name == "__warplint_lane";
    if (!name.ends_with("printf") && !callee.isNoReturn())
      for (const Expr *argument : arguments)
        readArgument(*argument, name);
  }

  void readArgument(const Expr &argument, StringRef function) {
    const bool isPointer = argument.isPRValue() && argument.getType()->isPointerType();
    if (!isPointer && !argument.isGLValue())
      return;
    const QualType type = isPointer ? argument.getType()->getPointeeType() : argument.getType();
    Location location = isPointer ? forms.targetOf(argument, call) : forms.locationOf(argument, call);
    // Only these are known to keep to the one element.
    if (isPointer && !function.starts_with("__ld") && !function.starts_with("__st"))
      location.offset = forms.unknown();
    if (!isPointer && !type.isConstQualified() && function != "operator=")
      touch(Kind::Read, location, sizeOf(type, forms.ast), argument);
    touch(type.isConstQualified() ? Kind::Read : Kind::Write, location, sizeOf(type, forms.ast), argument);
  }

  Forms &forms;
  const Activation *call = nullptr;
  const Expr *outermostCall = nullptr;
  unsigned depth = 0, steps = 0;
};

bool isUniformAt(unsigned depth, const Stmt &code, const Stmt *scope, Forms &forms);

/// Its changes must all be in `scope`, or in the heads of loops that all threads run alike.
bool isUniformVariable(unsigned depth, const VarDecl &variable, const Stmt *scope, Forms &forms) {
  const Mutations &known = forms.mutationsOf(variable);
  const auto isAlike = [&](const Stmt *code) { return !code || isUniformAt(depth + 1, *code, scope, forms); };
  if (const Expr *definition = known.definitionOf(variable))
    return isAlike(definition);
  if (!isa<ParmVarDecl>(variable) && !isAlike(variable.getInit()))
    return false;
  return llvm::all_of(known.changesOf(variable), [&](const Stmt *change) {
    if (!change || holds(scope, *change))
      return change != nullptr;
    const auto *loop = dyn_cast_or_null<ForStmt>(known.parents.getParent(change));
    if (!loop || change == loop->getBody() || !loop->getInit() || !declares(*loop->getInit(), variable))
      return false;
    return llvm::all_of(std::array<const Stmt *, 2>{loop->getCond(), loop->getInc()},
                        [&](const Stmt *part) { return part && isUniformAt(depth + 1, *part, loop->getInc(), forms); });
  });
}

bool isUniformAt(unsigned depth, const Stmt &code, const Stmt *scope, Forms &forms) {
  constexpr unsigned kDeepest = 8;
  const Effects effects = Effects::of(code, forms);
  return depth < kDeepest && !effects.isOpaque && !effects.differsByThread &&
         llvm::all_of(
             effects.used, [&](const VarDecl *variable) { return isUniformVariable(depth, *variable, scope, forms); });
}

} // namespace

Effects Effects::of(const Stmt &code, Forms &forms) {
  EffectReader reader(forms);
  reader.read(&code);
  Effects &effects = reader.effects;
  // A pointer that could not be followed may lead to any variable whose address was kept.
  for (const MemoryAccess &access : effects.accesses)
    if (!access.buffer.root && !effects.used.empty())
      for (const VarDecl *variable : forms.mutationsOf(*effects.used.front()).escaped) {
        effects.indirect.insert(variable);
        if (access.kind != Kind::Read)
          effects.changed.insert(variable);
      }
  return std::move(effects);
}

bool Effects::isSeen() const {
  return isOpaque || prints ||
         llvm::any_of(accesses, [](const MemoryAccess &access) { return access.kind != Kind::Read; });
}

bool Effects::mayStoreTo(const Buffer &buffer, llvm::ArrayRef<Overlap> overlaps) const {
  return isOpaque || llvm::any_of(accesses, [&](const MemoryAccess &store) {
           return store.kind != Kind::Read && mayOverlap(store.buffer, buffer, overlaps);
         });
}

bool isInvariant(const Expr &expr, const Stmt &code, llvm::ArrayRef<Overlap> overlaps, Forms &forms) {
  // Naming an element does not read it.
  const Effects own = Effects::of(expr, forms), around = Effects::of(code, forms);
  const auto isWritten = [&](const MemoryAccess &load) { return around.mayStoreTo(load.buffer, overlaps); };
  return own.isPure() && !around.isOpaque && llvm::none_of(own.accesses, isWritten) &&
         llvm::none_of(own.used, [&](const VarDecl *variable) {
           return around.changed.contains(variable) || declares(code, *variable);
         });
}

bool isUniform(const Stmt &code, const Stmt *scope, Forms &forms) { return isUniformAt(0, code, scope, forms); }

} // namespace warplint
