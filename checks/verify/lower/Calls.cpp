#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/verify/lower/Lowering.h"
#include "checks/verify/run/Library.h"

#include <clang/AST/ASTLambda.h>

namespace warplint::verify {
using namespace clang;
namespace {

/// The name under which the model may know a function; unset for the user's own.
std::optional<StringRef> libraryNameOf(const FunctionDecl &callee) {
  const ASTContext &ast = callee.getASTContext();
  const FunctionDecl *definition = callee.getDefinition();
  const auto isUsers = [&](const FunctionDecl *declared) {
    return !declared->isImplicit() && isUserCode(declared->getLocation(), ast);
  };
  if (definition ? isUsers(definition) : callee.getBuiltinID() == 0 && llvm::all_of(callee.redecls(), isUsers))
    return std::nullopt;
  if (callee.getDeclName().isAnyOperatorNew())
    return "operator_new";
  if (callee.getDeclName().isAnyOperatorDelete())
    return "operator_delete";
  StringRef name = plainName(callee);
  name.consume_front("__builtin_");
  for (const StringRef suffix : {"_ptsz", "_ptds", "_v2"})
    name.consume_back(suffix);
  return name;
}

bool calls(const Stmt *stmt, const FunctionDecl &function) {
  const auto *call = dyn_cast_or_null<CallExpr>(stmt);
  return (call && declaresSameEntity(call->getDirectCallee(), &function)) ||
         (stmt && llvm::any_of(stmt->children(), [&](const Stmt *child) { return calls(child, function); }));
}

/// Its host functions are stand-ins that only show a launch, or lead deep into the runtime.
bool isHostLibrary(const FunctionDecl &callee) {
  return !isUserCode(callee.getLocation(), callee.getASTContext()) &&
         llvm::is_contained({"__warplint", "sycl", "Kokkos", "thrust", "cub", "at", "c10", "torch"}, libraryOf(callee));
}

} // namespace

Register Lowering::stop(const std::string &message) {
  code.emit({.op = Op::Stop, .a = tables.messageNumber(message)});
  return code.temporary();
}

Register Lowering::refuse(const Stmt &stmt, StringRef what) {
  tables.program.isComplete = false;
  at(stmt);
  return stop("has " + (what.empty()
                            ? std::string("code of a kind that is not modelled (") + stmt.getStmtClassName() + ")"
                            : what.str()));
}

Register Lowering::callLibrary(StringRef name, ArrayRef<Register> operands) {
  return code.callLibrary(*libraryFunctionNamed(name), operands);
}

Register Lowering::argument(const Expr &expr) {
  return expr.isGLValue() || isAggregate(expr.getType()) ? code.pointerTo(addressOfObject(expr)) : value(expr);
}

Register deliver(Lowering &lowering, const CallExpr &call, const Parts &parts, std::optional<Address> result) {
  if (!result)
    return lowering.code.convert(parts.front(), lowering.typeOf(call));
  lowering.storeParts(*result, call.getType(), parts);
  return result->base;
}

Register Lowering::call(const CallExpr &expr, std::optional<Address> result) {
  if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(&expr))
    return lowerLaunch(*this, *launch);
  const FunctionDecl *callee = expr.getDirectCallee();
  if (isa<CXXPseudoDestructorExpr>(expr.getCallee()->IgnoreParens()))
    return code.number(0);
  if (!callee)
    return callPointer(expr, result);
  if (const std::optional<StringRef> name = libraryNameOf(*callee))
    for (const auto lower : {lowerHostCall, lowerDeviceCall, lowerMath})
      if (const std::optional<Register> known = lower(*this, expr, *name, result))
        return *known;
  // A run cannot follow recursion, but the compiler has.
  if (callee->isConstexpr() && expr.getType()->isIntegerType() && calls(callee->getBody(), *callee))
    if (const std::optional<int64_t> number = constantOf(expr, ast))
      return code.number(wrap(*number, typeOf(expr)));
  ArrayRef<const Expr *> arguments(expr.getArgs(), expr.getNumArgs());
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  const auto *access = dyn_cast<MemberExpr>(expr.getCallee()->IgnoreParenImpCasts());
  const Expr *object = !method                          ? nullptr
                       : isa<CXXOperatorCallExpr>(expr) ? arguments.consume_front()
                       : access                         ? access->getBase()
                                                        : nullptr;
  if (!method || !method->isImplicitObjectMemberFunction() || !object) {
    if (object)
      discard(*object);
    return callDefinition(expr, *callee, std::nullopt, arguments, result);
  }
  if (method->isVirtual() && !(access && access->hasQualifier()))
    return refuse(expr, "a virtual call");
  const QualType type = ast.getCanonicalTagType(method->getParent());
  const auto pointer = [&] { return access && access->isArrow() ? value(*object) : argument(*object); };
  if (isa<CXXDestructorDecl>(method)) {
    destroy({pointer()}, type);
    return code.number(0);
  }
  if (method->isTrivial() && arguments.size() == 1) {
    const Address source = addressOfObject(*arguments.front());
    const Register target = pointer();
    at(expr);
    copy({target}, source, type);
    return target;
  }
  return callDefinition(expr, *callee, pointer(), arguments, result);
}

Register Lowering::callPointer(const CallExpr &expr, std::optional<Address> result) {
  const QualType type = expr.getCallee()->getType()->getPointeeType();
  if (type.isNull() || !type->isFunctionType())
    return refuse(expr, "a call through a pointer to a member");
  const Register pointer = value(*expr.getCallee()), returned = code.temporary();
  std::vector<Register> given;
  for (const Expr *each : expr.arguments())
    given.push_back(argument(*each));
  at(expr);
  const Label done = code.label();
  for (const FunctionDecl *candidate : llvm::to_vector(tables.addressed.functions)) {
    const auto *method = dyn_cast<CXXMethodDecl>(candidate);
    const FunctionDecl *definition = tables.definitionOf(*candidate);
    // Clang gives the function behind a lambda's pointer no real body.
    if (!definition || libraryNameOf(*definition) || (method && method->isLambdaStaticInvoker()) ||
        !ast.hasSameFunctionTypeIgnoringExceptionSpec(type, definition->getType()))
      continue;
    const Label next = code.label();
    code.emit({.op = Op::Branch, .to = next, .a = pointer, .b = code.number(tables.pointerTo(*candidate))});
    code.move(returned, invoke(*definition, std::nullopt, given, result));
    code.jump(done);
    code.bind(next);
  }
  stop("has a call through a pointer to a function that is not known");
  code.bind(done);
  return returned;
}

Register Lowering::callDefinition(const Expr &site, const FunctionDecl &callee, std::optional<Register> object,
                                  ArrayRef<const Expr *> arguments, std::optional<Address> result) {
  const FunctionDecl *definition = !code.isDevice && isHostLibrary(callee) ? nullptr : tables.definitionOf(callee);
  std::vector<Register> given;
  for (const Expr *each : arguments)
    given.push_back(argument(*each));
  at(site);
  if (definition && !definition->isVariadic())
    return invoke(*definition, object, given, result);
  if (callee.isNoReturn())
    return callLibrary("abort", {});
  // It may run a function object's code, which is not lowered.
  tables.program.isComplete &=
      !isHostLibrary(callee) || !llvm::is_contained({"__warplint", "sycl", "Kokkos"}, libraryOf(callee));
  tables.program.isComplete &=
      llvm::all_of(arguments, [](const Expr *each) { return usersCallOperators(each->getType()).empty(); });
  // The arguments are part of what the call does.
  for (const Register each : given)
    code.move(code.temporary(), each);
  return stop("calls `" + displayName(callee) +
              (libraryNameOf(callee) ? "`, which is not modelled" : "`, which is defined elsewhere"));
}

Register Lowering::invoke(const FunctionDecl &definition, std::optional<Register> object, ArrayRef<Register> arguments,
                          std::optional<Address> result) {
  const auto [found, isNew] = callees.try_emplace(&definition);
  if (isNew) {
    found->second = {code.label(), code.fresh(), code.fresh(), code.fresh()};
    std::generate_n(std::back_inserter(found->second.parameters), definition.getNumParams(),
                    [&] { return code.fresh(); });
    pending.push_back(&definition);
    tables.functions.insert(&definition);
  }
  const Callee &callee = found->second;
  for (const auto [parameter, given] : llvm::zip(callee.parameters, arguments))
    code.move(parameter, given);
  if (object)
    code.move(callee.self, *object);
  if (result)
    code.move(callee.result, code.pointerTo(*result));
  code.emit({.op = Op::Call, .to = callee.start, .a = callee.link});
  return result || definition.getReturnType()->isVoidType() ? callee.result : code.copyOf(callee.result);
}

void Lowering::lowerCallees() {
  for (; !pending.empty(); pending.pop_front())
    lowerFunction(*pending.front());
  function = nullptr;
  variables.clear();
  code.beginFunction();
}

void Lowering::lowerFunction(const FunctionDecl &definition) {
  const Callee callee = callees[function = &definition];
  variables.clear();
  labels.clear();
  cleanups.clear();
  code.beginFunction();
  code.bind(callee.start);
  code.place = tables.placeAt(definition.getLocation());
  const auto isModelled = [&](const ParmVarDecl *each) {
    return scalarOf(each->getType(), ast) || each->getType()->isRecordType();
  };
  if (const std::optional<ParseErrors::Damage> damage = tables.source.errors.damageTo(definition);
      damage || definition.isInvalidDecl() || !llvm::all_of(definition.parameters(), isModelled)) {
    tables.program.isComplete = false;
    stop(damage ? "did not compile: " + damage->message
                : "has a parameter that did not compile, or whose type is not modelled");
    return;
  }
  self = callee.self;
  end = code.label();
  for (const auto [parameter, own] : llvm::zip(definition.parameters(), callee.parameters))
    bindScalar(*parameter, own);
  if (const auto *method = dyn_cast<CXXMethodDecl>(&definition); method && isLambdaCallOperator(method)) {
    llvm::DenseMap<const ValueDecl *, FieldDecl *> captures;
    FieldDecl *outer = nullptr;
    method->getParent()->getCaptureFields(captures, outer);
    if (outer) {
      const Lvalue captured = fieldAt({self}, *outer);
      self = outer->getType()->isPointerType() ? load(captured) : code.pointerTo(captured.address);
    }
  }
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&definition))
    initialiseMembers(*constructor);
  statement(definition.getBody());
  if (scalarOf(definition.getReturnType(), ast))
    definition.isMain() ? code.move(callee.result, code.number(0)) : code.emit({.op = Op::Forget, .to = callee.result});
  code.bind(end);
  if (const auto *destructor = dyn_cast<CXXDestructorDecl>(&definition))
    destroyMembers({self}, *destructor->getParent());
  code.emit({.op = Op::Return, .a = callee.link});
}

void Lowering::initialiseMembers(const CXXConstructorDecl &constructor) {
  for (const CXXCtorInitializer *each : constructor.inits()) {
    const Expr &init = *each->getInit();
    const FieldDecl *field = each->getAnyMember();
    int64_t offset = each->isBaseInitializer()
                         ? offsetOfBase(constructor.getParent(), each->getBaseClass()->getAsCXXRecordDecl())
                         : 0;
    if (field)
      offset = ast.getFieldOffset(each->isMemberInitializer() ? static_cast<const ValueDecl *>(field)
                                                              : each->getIndirectMember()) /
               8;
    if (field && field->isBitField())
      refuse(init, "a bit-field");
    else
      initialise({self, offset}, field ? field->getType() : init.getType(), init);
    runCleanups(0);
    cleanups.clear();
  }
}

} // namespace warplint::verify
