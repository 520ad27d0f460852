// Calls: of functions that have a body, and of those that have none.
#include "checks/ast/Source.h"
#include "checks/warp/run/Warp.h"

namespace warplint {
using namespace clang;
namespace {

/// Enough activations of one function to see a load depend on itself.
constexpr unsigned kMaxRecursion = 3;

/// Whether `code` does nothing once `call` has returned.
bool endsWith(const Stmt *code, const Expr &call) {
  if (const auto *block = dyn_cast_or_null<CompoundStmt>(code))
    return !block->body_empty() && endsWith(block->body_back(), call);
  if (const auto *branch = dyn_cast_or_null<IfStmt>(code))
    return endsWith(branch->getThen(), call) || endsWith(branch->getElse(), call);
  if (const auto *exit = dyn_cast_or_null<ReturnStmt>(code))
    return endsWith(exit->getRetValue(), call);
  return isa_and_nonnull<Expr>(code) && cast<Expr>(code)->IgnoreImplicit() == &call;
}

/// How many products one call of an intrinsic makes.
unsigned numbersPackedIn(const Expr &call) {
  const RecordDecl *result = call.getType()->getAsRecordDecl();
  return call.getType()->isIntegerType() ? 4 : result && plainName(*result).ends_with("2") ? 2 : 1;
}

} // namespace

/// Which kind of power the library's general routine is asked for.
static Operation kindOfPower(llvm::ArrayRef<Value> inputs, llvm::ArrayRef<ScalarType> types) {
  constexpr double kLargestSmall = 16;
  const auto isCommon = [](const Value &value) {
    return value.from.isExact() && !value.lanes && !value.from.isOpen() && !value.from.followsThread() &&
           !value.from.followsBlock();
  };
  const auto isKnown = [&](const Value &value) { return isCommon(value) && value.from.step.size == 0; };
  if (inputs.size() != 2)
    return Operation::Power;
  const double exponent = toReal(convert(inputs[1].number, types[1], kDouble));
  if (isCommon(inputs[1]) && !isKnown(inputs[1]) && std::fmod(exponent, 1) == 0)
    return Operation::RunningPower;
  if (isKnown(inputs[1]) && std::abs(exponent) <= kLargestSmall && std::fmod(exponent, 0.5) == 0)
    return std::fmod(exponent, 1) == 0 ? Operation::SmallPower : Operation::RootPower;
  // The host can take the logarithm of any base that it passes.
  const bool isPassed = inputs[0].from.freeArgument().has_value();
  return (isPassed || isKnown(inputs[0])) && inputs[0].number > 0 ? Operation::PowerOfConstant : Operation::Power;
}

/// The true value of a function of the math library.
static Value computeCall(StringRef name, llvm::ArrayRef<Value> inputs, llvm::ArrayRef<ScalarType> types,
                         ScalarType type, Warp &warp) {
  Provenance from = warp.options.captured ? Provenance::warpWide() : Provenance::givenArgument();
  for (const Value &input : inputs)
    from.dependOn(input.from);
  return warp.lanes.generate(from, [&](unsigned lane) {
    llvm::SmallVector<double, 3> numbers;
    for (const auto [input, own] : llvm::zip(inputs, types))
      numbers.push_back(toReal(convert(input.at(lane), own, kDouble)));
    return computeFunction(name, numbers, type).value_or(0);
  });
}

/// Empty unless it calls a function that `computeCall` knows.
static StringRef mathFunctionOf(const Expr &call, Warp &warp) {
  const FunctionDecl *callee = isa<CallExpr>(call) ? cast<CallExpr>(call).getDirectCallee() : nullptr;
  return callee && computeFunction(plainName(*callee), {}, warp.model.scalarType(call.getType())) ? plainName(*callee)
                                                                                                  : "";
}

/// A size may be a function of a known one, as a window's side is the root of its area.
static bool isWorthComputing(const Value &input, const Warp &warp) {
  return input.from.isExact() &&
         (warp.options.captured || (input.from.hasArgument() && !input.from.isOpen() && !input.mayVary()));
}

const FunctionDecl *Calls::calleeOf(const CallExpr &call) {
  if (const FunctionDecl *direct = call.getDirectCallee())
    return direct;
  if (!call.getCallee()->getType()->isFunctionPointerType() && !call.getCallee()->getType()->isFunctionType())
    return nullptr;
  return warp.variables.functionAt(call.getCallee()->isPRValue() ? warp.expressions.valueOf(call.getCallee())
                                                                 : warp.expressions.addressOf(call.getCallee()));
}

bool Calls::makesOnlyAType(const FunctionDecl &callee) {
  const auto *constructor = dyn_cast<CXXConstructorDecl>(&callee);
  const QualType type = constructor ? constructor->getFunctionObjectParameterType() : callee.getReturnType();
  const auto mayBeWritten = [&](const ParmVarDecl *parameter) {
    const QualType pointee = parameter->getType()->getPointeeType();
    const CXXRecordDecl *record = parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
    return (record && record->isLambda()) || (!pointee.isNull() && !pointee.isConstQualified());
  };
  return callee.isConstexpr() && type->isRecordType() && warp.model.leavesOf(type).empty() &&
         llvm::none_of(callee.parameters(), mayBeWritten);
}

Value Calls::call(const CallExpr &call, const Value *destination) {
  if (isa<CXXPseudoDestructorExpr>(call.getCallee()->IgnoreParens()))
    return {};
  llvm::ArrayRef<const Expr *> arguments(call.getArgs(), call.getNumArgs());
  const FunctionDecl *callee = calleeOf(call);
  if (!callee) {
    warp.writer.noteGap("it calls through the pointer `" + spell(*call.getCallee(), warp.ast) +
                        "`, whose target is not known");
    return callUnknown(call, arguments, destination);
  }
  if (isa<CUDAKernelCallExpr>(call)) {
    warp.writer.noteGap("it launches `" + displayName(*callee) + "`, whose work is not counted");
    return callUnknown(call, arguments, destination);
  }
  const bool isSystem = callee->isImplicit() || !warp.model.isUsers(*callee);
  if (isSystem && !isa<CXXMethodDecl>(callee))
    if (const std::optional<Intrinsic> intrinsic = warp.entry.language->intrinsicOf(call, *callee))
      return warp.builtins.callBuiltin({call, *intrinsic, destination});

  Value self;
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  if (method && isa<CXXOperatorCallExpr>(call)) {
    const Expr *object = arguments.consume_front();
    if (method->isTrivial() && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
      const Value source = warp.expressions.addressOf(arguments.front());
      self = warp.expressions.addressOf(object);
      warp.memory.copy(self, source, object->getType(), *object, *arguments.front());
      return self;
    }
    self = warp.expressions.addressOf(object);
  } else if (const auto *memberCall = dyn_cast<CXXMemberCallExpr>(&call)) {
    const Expr *object = memberCall->getImplicitObjectArgument();
    self = object->getType()->isPointerType() ? warp.expressions.valueOf(object) : warp.expressions.addressOf(object);
  }
  if (const FunctionDecl *definition = callee->getDefinition(); definition && definition->getBody())
    return enter(*definition, call, self, arguments, destination);

  if (!isSystem)
    warp.writer.noteGap("`" + displayName(*callee) + "` has no definition in this file", Gap::Kind::NoDefinition);
  const Operation operation = warp.entry.language->operationOf(*callee);
  if (callee->isNoReturn()) {
    Value nothing;
    warp.writer.compute(operation, Operands::Float, nothing, {});
    warp.writer.setActive(0);
    return nothing;
  }
  return callUnknown(call, arguments, destination, operation);
}

Value Calls::enter(const FunctionDecl &callee, const Expr &site, const Value &self,
                   llvm::ArrayRef<const Expr *> arguments, const Value *destination) {
  const bool isUsers = warp.model.isUsers(callee) && !callee.isDefaulted();
  // In a library the arguments of such a call are made for it alone.
  if (!isUsers && warp.stack.frame->userCall && makesOnlyAType(callee))
    return {};
  const Expr &userCall = warp.stack.frame->userCall ? *warp.stack.frame->userCall : site;
  Frame inner;
  inner.function = &callee;
  inner.caller = warp.stack.frame;
  inner.context = isUsers ? warp.model.sites.enter(warp.stack.frame->context, userCall) : warp.stack.frame->context;
  inner.depth = warp.stack.frame->depth + 1;
  inner.userCall = isUsers ? nullptr : &userCall;
  inner.ownsScratch = !isUsers && (warp.stack.frame->ownsScratch ||
                                   (!warp.stack.frame->userCall && warp.entry.language->ownsScratch(callee)));
  inner.endsKernel = warp.stack.frame->endsKernel && endsWith(warp.stack.frame->function->getBody(), site);
  inner.gone = warp.stack.frame->gone;
  inner.self = self;
  inner.outerGuards = warp.stack.guards.size();
  unsigned activations = 0;
  for (const Frame *outer = warp.stack.frame; outer; outer = outer->caller)
    if (outer->function == &callee) {
      ++activations;
      inner.context = outer->context;
    }
  const std::optional<ParseErrors::Damage> damage = warp.model.damageTo(callee);
  if (damage)
    warp.writer.noteGap("`" + displayName(callee) + "` did not compile: " + damage->message, Gap::Kind::CompileError);
  if (inner.depth > kMaxCallDepth)
    warp.writer.noteGap("its calls nest more than " + Twine(kMaxCallDepth) + " deep");
  const bool isConstantRecursion = callee.isConstexpr() && warp.stack.guards.size() == warp.stack.frame->outerGuards;
  if ((activations >= kMaxRecursion && !isConstantRecursion) || inner.depth > kMaxCallDepth ||
      (damage && !damage->recovered))
    return callUnknown(site, arguments, destination);

  if (destination)
    inner.destination = *destination;
  // A returned reference may be to a temporary argument, which must outlive the call.
  llvm::SmallVector<Value, 8> bound;
  for (const auto [parameter, argument] : llvm::zip(callee.parameters(), arguments))
    if (parameter->getType()->isReferenceType()) {
      bound.push_back(warp.expressions.addressOf(argument));
    } else {
      bound.push_back(warp.memory.allocate(parameter->getType()));
      warp.objects.initialize(bound.back(), parameter->getType(), argument);
    }
  for (const auto [parameter, address] : llvm::zip(callee.parameters(), bound))
    inner.addresses[parameter] = address;

  const size_t height = warp.memory.locals.height(), firstWrite = warp.memory.locals.writeCount();
  const LaneMask entering = warp.writer.active;
  {
    const llvm::SaveAndRestore current(warp.stack.frame, &inner);
    const llvm::SaveAndRestore ownComparisons(warp.conditions.comparisons, warp.conditions.comparisons);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&callee))
      warp.objects.initializeMembers(*constructor);
    warp.statements.execute(callee.getBody());
  }
  warp.stack.frame->gone = inner.gone;
  warp.writer.setActive(entering & ~inner.gone);
  warp.memory.locals.release(height);
  warp.memory.dependOnControl(firstWrite, inner.exits);
  if (!inner.result)
    return opaqueValue();
  inner.result->from.dependOnExits(inner.exits);
  return *inner.result;
}

Value Calls::callUnknown(const Expr &call, llvm::ArrayRef<const Expr *> arguments, const Value *destination,
                         std::optional<Operation> operation) {
  llvm::SmallVector<Value, 4> inputs, outputs;
  llvm::SmallVector<ScalarType, 4> types;
  for (const Expr *argument : arguments) {
    const QualType type = argument->getType();
    if (argument->isLValue() && !type.isConstQualified()) {
      outputs.push_back(warp.expressions.addressOf(argument));
      inputs.push_back(outputs.back().from.region == kLocalRegion ? warp.memory.load(outputs.back(), type, {*argument})
                                                                  : outputs.back());
    } else {
      warp.expressions.collectInputs(argument, inputs);
      if (type->isPointerType() && !type->getPointeeType().isConstQualified())
        outputs.push_back(inputs.back());
    }
    types.resize(inputs.size(), warp.model.scalarType(isAggregate(type) ? warp.ast.IntTy : type));
  }
  Value result = warp.lanes.unknownFunctionOf(inputs, destination ? kInt : warp.model.scalarType(call.getType()));
  const StringRef math = operation && !inputs.empty() && outputs.empty() ? mathFunctionOf(call, warp) : "";
  if (!math.empty() && llvm::all_of(inputs, [&](const Value &input) { return isWorthComputing(input, warp); }))
    result = computeCall(math, inputs, types, warp.model.scalarType(call.getType()), warp);
  if (operation == Operation::Power)
    operation = kindOfPower(inputs, types);
  const llvm::SaveAndRestore own(warp.writer.site, operation && isPower(*operation)
                                                       ? warp.stack.siteOf(Site::Kind::Routine, call, call)
                                                       : kNoSite);
  // The compiler folds a function of constants.
  const bool isFolded = !inputs.empty() && llvm::all_of(inputs, [](const Value &input) {
    return input.isConstant() && input.from.step.size == 0 && input.from.region == kNoRegion;
  });
  const Operands operands = call.getType()->isDoubleType() ? Operands::Double : Operands::Float;
  if (operation && !isFolded && !math.empty() && inputs.size() <= 2)
    warp.registers.call(math, *operation, operands, result, inputs.front(), inputs.back());
  else if (operation && !isFolded)
    warp.writer.compute(*operation, operands, result, result, inputs.empty() ? Value{} : inputs.back());
  if ((operation == Operation::SimpleProduct || operation == Operation::FusedProduct) &&
      inputs.size() >= std::max<size_t>(arguments.size(), 2))
    warp.expressions.noteProduct(call, inputs.front(), inputs[inputs.size() / arguments.size()], numbersPackedIn(call));
  if (!call.getType()->isVoidType())
    warp.writer.noteDoubt(Doubt::UnknownFunction, result, inputs);
  for (const Value &output : outputs)
    if (output.from.region == kLocalRegion)
      warp.memory.locals.fill(output, result);
  if (destination)
    warp.memory.fill(*destination, call.getType(), result, call);
  return result;
}

} // namespace warplint
