// Calls and constructors.
#include "checks/ast/Source.h"
#include "checks/target/InstructionCosts.h"
#include "checks/warp/Interpreter.h"

#include <clang/AST/ASTLambda.h>

namespace warplint {
using namespace clang;
namespace {

/// Enough activations of one function to see a load depend on itself.
constexpr unsigned kMaxRecursion = 3;

} // namespace

const FunctionDecl *Interpreter::calleeOf(const CallExpr &call) {
  if (const FunctionDecl *direct = call.getDirectCallee())
    return direct;
  if (!call.getCallee()->getType()->isFunctionPointerType() && !call.getCallee()->getType()->isFunctionType())
    return nullptr;
  // Functions are numbered from -1 down, as their addresses are taken.
  const Value pointer = call.getCallee()->isPRValue() ? valueOf(call.getCallee()) : addressOf(call.getCallee());
  const auto index = static_cast<uint64_t>(~pointer.number);
  return pointer.isConstant() && index < functions.size() ? functions[index] : nullptr;
}

Value Interpreter::call(const CallExpr &call, const Value *destination) {
  if (isa<CXXPseudoDestructorExpr>(call.getCallee()->IgnoreParens()))
    return {};
  llvm::ArrayRef<const Expr *> arguments(call.getArgs(), call.getNumArgs());
  const FunctionDecl *callee = calleeOf(call);
  if (!callee) {
    noteGap("it calls through the pointer `" + spell(*call.getCallee(), ast) + "`, whose target is not known");
    return callUnknown(call, arguments, destination);
  }
  const bool isSystem = callee->isImplicit() || !model.isUsers(*callee);
  if (isSystem && !isa<CXXMethodDecl>(callee))
    if (const std::optional<Value> result = callBuiltin({call, plainName(*callee), destination}))
      return *result;

  Value self;
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  if (method && isa<CXXOperatorCallExpr>(call)) {
    const Expr *object = arguments.consume_front();
    if (method->isTrivial() && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
      const Value source = addressOf(arguments.front());
      self = addressOf(object);
      copy(self, source, object->getType(), *object, *arguments.front());
      return self;
    }
    self = addressOf(object);
  } else if (const auto *memberCall = dyn_cast<CXXMemberCallExpr>(&call)) {
    const Expr *object = memberCall->getImplicitObjectArgument();
    self = object->getType()->isPointerType() ? valueOf(object) : addressOf(object);
  }
  if (const FunctionDecl *definition = callee->getDefinition(); definition && definition->getBody())
    return enter(*definition, call, self, arguments, destination);

  if (!isSystem)
    noteGap("`" + displayName(*callee) + "` has no definition in this file");
  spend(instructionsOfFunction(plainName(*callee)) * (call.getType()->isDoubleType() ? model.target.fp64Slowdown : 1));
  if (callee->isNoReturn()) {
    setActive(0);
    return {};
  }
  return callUnknown(call, arguments, destination);
}

void Interpreter::construct(const Value &address, const CXXConstructExpr &construction) {
  const CXXConstructorDecl *constructor = construction.getConstructor();
  const llvm::ArrayRef<const Expr *> arguments(construction.getArgs(), construction.getNumArgs());
  if (construction.requiresZeroInitialization())
    fill(address, construction.getType(), constantValue(0), construction);
  if (constructor->isCopyOrMoveConstructor() && constructor->isTrivial())
    copy(address, addressOf(arguments.front()), construction.getType(), construction, *arguments.front());
  else if (constructor->isTrivial() || construction.getType()->isArrayType())
    return;
  else if (const FunctionDecl *definition = constructor->getDefinition(); definition && definition->getBody())
    enter(*definition, construction, address, arguments, nullptr);
  else
    callUnknown(construction, arguments, &address);
}

Value Interpreter::enter(const FunctionDecl &callee, const Expr &site, const Value &self,
                         llvm::ArrayRef<const Expr *> arguments, const Value *destination) {
  const bool isUsers = model.isUsers(callee) && !callee.isDefaulted();
  const Expr &userCall = frame->userCall ? *frame->userCall : site;
  Frame inner;
  inner.function = &callee;
  inner.caller = frame;
  inner.context = isUsers ? model.sites.enter(frame->context, userCall) : frame->context;
  inner.depth = frame->depth + 1;
  inner.userCall = isUsers ? nullptr : &userCall;
  inner.libraryDepth = isUsers ? 0 : frame->libraryDepth + 1;
  inner.self = self;
  inner.outerGuards = guards.size();
  unsigned activations = 0;
  for (const Frame *outer = frame; outer; outer = outer->caller)
    if (outer->function == &callee) {
      ++activations;
      inner.context = outer->context;
    }
  const std::optional<ParseErrors::Damage> damage = model.damageTo(callee);
  if (damage)
    noteGap("`" + displayName(callee) + "` did not compile: " + damage->message);
  if (inner.depth > kMaxCallDepth)
    noteGap("its calls nest more than " + Twine(kMaxCallDepth) + " deep");
  const bool isConstantRecursion = callee.isConstexpr() && guards.size() == frame->outerGuards;
  if ((activations >= kMaxRecursion && !isConstantRecursion) || inner.depth > kMaxCallDepth ||
      (damage && !damage->recovered))
    return callUnknown(site, arguments, destination);

  if (destination)
    inner.destination = *destination;
  // A returned reference may be to a temporary argument, which must outlive the call.
  llvm::SmallVector<Value, 8> bound;
  for (const auto [parameter, argument] : llvm::zip(callee.parameters(), arguments))
    if (parameter->getType()->isReferenceType()) {
      bound.push_back(addressOf(argument));
    } else {
      bound.push_back(allocate(parameter->getType()));
      initialize(bound.back(), parameter->getType(), argument);
    }
  for (const auto [parameter, address] : llvm::zip(callee.parameters(), bound))
    inner.addresses[parameter] = address;

  const size_t height = locals.height(), firstWrite = locals.writeCount();
  const LaneMask entering = active;
  {
    const llvm::SaveAndRestore current(frame, &inner);
    const llvm::SaveAndRestore ownComparisons(comparisons, comparisons);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&callee))
      initializeMembers(*constructor);
    execute(callee.getBody());
  }
  setActive(entering);
  locals.release(height);
  dependOnControl(firstWrite, inner.exits);
  if (!inner.result)
    return opaqueValue();
  if (inner.exits.flags != 0)
    inner.result->from.dependOn({.flags = inner.exits.flags, .sharedBy = inner.exits.sharedBy});
  return *inner.result;
}

void Interpreter::initializeMembers(const CXXConstructorDecl &constructor) {
  for (const CXXCtorInitializer *init : constructor.inits()) {
    int64_t offset = 0;
    QualType type = init->getInit()->getType();
    if (init->isBaseInitializer())
      offset = offsetOfBase(constructor.getParent(), init->getBaseClass()->getAsCXXRecordDecl());
    if (const FieldDecl *field = init->getAnyMember()) {
      type = field->getType();
      offset = init->isIndirectMemberInitializer()
                   ? static_cast<int64_t>(ast.getFieldOffset(init->getIndirectMember()) / 8)
                   : model.offsetOf(*field);
    }
    initialize(offsetBy(frame->self, offset), type, init->getInit());
  }
}

void Interpreter::collectInputs(const Expr *argument, llvm::SmallVectorImpl<Value> &inputs) {
  if (!isAggregate(argument->getType())) {
    inputs.push_back(valueOf(argument));
    return;
  }
  const Value address = addressOf(argument);
  for (const Leaf &leaf : model.leavesOf(argument->getType()).take_front(8))
    inputs.push_back(load(offsetBy(address, leaf.offset), leaf.type, {*argument}));
}

Value Interpreter::callUnknown(const Expr &call, llvm::ArrayRef<const Expr *> arguments, const Value *destination) {
  llvm::SmallVector<Value, 4> inputs, outputs;
  for (const Expr *argument : arguments) {
    const QualType type = argument->getType();
    if (argument->isLValue() && !type.isConstQualified()) {
      outputs.push_back(addressOf(argument));
      inputs.push_back(outputs.back().from.region == kLocalRegion ? load(outputs.back(), type, {*argument})
                                                                  : outputs.back());
    } else {
      collectInputs(argument, inputs);
      if (type->isPointerType() && !type->getPointeeType().isConstQualified())
        outputs.push_back(inputs.back());
    }
  }
  const auto *invocation = dyn_cast<CallExpr>(&call);
  if (const FunctionDecl *callee = invocation ? invocation->getDirectCallee() : nullptr;
      callee && arguments.size() >= 2 && inputs.size() >= arguments.size()) {
    // The operators of the 16-bit types have no bodies, nor have the fused functions.
    const bool isFused = plainName(*callee).contains("fma") && arguments.size() == 3;
    if (isFused || plainName(*callee).starts_with("__hmul") || callee->getOverloadedOperator() == OO_Star) {
      recordProduct(call, inputs.front(), inputs[inputs.size() / arguments.size()], /*isInteger=*/false);
      observations.laneFlops += weight * std::popcount(active) * (isFused ? 2 : 1);
    }
  }
  const Value result = lanes.unknownFunctionOf(inputs, destination ? kInt : scalarType(call.getType()));
  for (const Value &output : outputs)
    if (output.from.region == kLocalRegion)
      locals.fill(output, result);
  if (destination)
    fill(*destination, call.getType(), result, call);
  return result;
}

} // namespace warplint
