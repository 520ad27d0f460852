// The host evaluator's way into functions, methods and constructors.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"

#include <clang/AST/ASTLambda.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
using namespace clang;
namespace {

constexpr unsigned kDeepestCall = 6;
/// A function of up to this many statements is always run, and a longer one until calls have run so many in all.
constexpr unsigned kShortFunction = 12, kMostStatements = 1000;

bool isAssignment(const Stmt *stmt) {
  const Expr *expr = isa<Expr>(stmt) ? cast<Expr>(stmt)->IgnoreImplicit() : nullptr;
  if (const auto *call = dyn_cast_or_null<CXXOperatorCallExpr>(expr))
    return call->isAssignmentOp();
  return isa_and_nonnull<BinaryOperator>(expr) && cast<BinaryOperator>(expr)->isAssignmentOp();
}

bool isOutput(const ParmVarDecl *parameter) { return leadsToWritable(parameter->getType()); }

/// Whether it is a helper that refuses some arguments, and takes no time to read.
bool onlyChecks(const FunctionDecl &function) {
  bool refuses = false, loops = false;
  if (function.param_empty() || cast<CompoundStmt>(function.getBody())->size() > kShortFunction)
    return false;
  forEachStmt(function.getBody(), [&](const Stmt &part) {
    refuses |= isa<CallExpr, CXXThrowExpr>(part) && alwaysJumps(&part);
    loops |= repeats(part) || isa<CUDAKernelCallExpr>(part);
  });
  return refuses && !loops;
}

bool hasObject(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  return method && method->isInstance() && !isLambdaCallOperator(method);
}

bool onlyDelegates(const CXXConstructorDecl &constructor) {
  return constructor.isDelegatingConstructor() && constructor.hasTrivialBody();
}

/// Null unless the class has one, besides those that copy, move or leave the work to another.
const CXXConstructorDecl *onlyConstructorOf(const CXXRecordDecl &record) {
  llvm::SmallVector<const FunctionDecl *> own;
  for (const Decl *member : record.decls())
    if (const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(member->getAsFunction());
        constructor && !constructor->isDeleted() && !onlyDelegates(*constructor) &&
        (constructor->isUserProvided() || !constructor->isCopyOrMoveConstructor()))
      own.push_back(isa<FunctionTemplateDecl>(member) ? nullptr : constructor->getDefinition());
  return own.size() == 1 && !record.isAggregate() ? cast_or_null<CXXConstructorDecl>(own.front()) : nullptr;
}

} // namespace

bool returnsItsObject(const CallExpr &call, unsigned depth) {
  const FunctionDecl *method = isa<CXXMemberCallExpr>(call) && call.isLValue() ? call.getDirectCallee() : nullptr;
  unsigned returns = 0, ofObject = 0;
  forEachStmt(method ? method->getBody() : nullptr, [&](const Stmt &part) {
    const auto *exit = dyn_cast<ReturnStmt>(&part);
    const auto *object = exit ? dyn_cast_or_null<UnaryOperator>(exit->getRetValue()) : nullptr;
    const auto *other = exit ? dyn_cast_or_null<CXXMemberCallExpr>(exit->getRetValue()) : nullptr;
    const Expr *given = object                                                                 ? object->getSubExpr()
                        : other && depth < kDeepestCall && returnsItsObject(*other, depth + 1) ? receiverOf(*other)
                                                                                               : nullptr;
    returns += exit ? 1 : 0;
    ofObject += isa_and_nonnull<CXXThisExpr>(given) ? 1 : 0;
  });
  return returns == 1 && ofObject == 1;
}

const Expr *receiverOf(const CallExpr &call) {
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(&call))
    return member->getImplicitObjectArgument();
  return isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(call.getDirectCallee()) ? call.getArg(0)
                                                                                                  : nullptr;
}

llvm::ArrayRef<const Expr *> argumentsOf(const CallExpr &call) {
  return llvm::ArrayRef(call.getArgs(), call.getNumArgs())
      .drop_front(isa<CXXOperatorCallExpr>(call) && receiverOf(call) ? 1 : 0);
}

std::optional<Slot> HostEvaluator::objectOf(const CallExpr &call) {
  const Expr *object = receiverOf(call);
  if (!object)
    return std::nullopt;
  if (object->getType()->isPointerType())
    return targetOf(object);
  if (const auto *setter = dyn_cast<CallExpr>(object); setter && !isForgetting && returnsItsObject(*setter))
    return runSetter(*setter);
  if (const std::optional<Slot> slot = slotOf(object);
      slot || isForgetting || (object->isLValue() && !object->getType().isConstQualified()))
    return slot;
  // A copy will do for a temporary, and for an object that is only read.
  return allocate(*object, evaluate(object)).pointees.at(0);
}

std::optional<Slot> HostEvaluator::runSetter(const CallExpr &call) {
  const FunctionDecl *setter = call.getDirectCallee()->getDefinition();
  const std::optional<Slot> object = canRun(setter) && facts.isUsers(*setter) ? objectOf(call) : std::nullopt;
  if (!object)
    return std::nullopt;
  bind(*setter, argumentsOf(call));
  const llvm::SaveAndRestore ownObject(self, object);
  run(*setter);
  return object;
}

bool HostEvaluator::canRun(const FunctionDecl *function) const {
  const auto *body = function ? dyn_cast_or_null<CompoundStmt>(function->getBody()) : nullptr;
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(function);
  return body && depth < kDeepestCall && !isKernel(*function) && !function->isInStdNamespace() &&
         !(method && method->isVirtual()) && !llvm::is_contained(active, function) &&
         llvm::none_of(body->body(), llvm::IsaPred<LabelStmt, CXXTryStmt>) &&
         (body->size() <= kShortFunction ? statementsRun < 16 * kMostStatements
                                         : statementsRun < kMostStatements && facts.isUsers(*function));
}

void HostEvaluator::bind(const FunctionDecl &function, Arguments arguments) {
  // An argument may call the same function, so all are worked out before any is set.
  std::vector<std::pair<std::optional<Slot>, HostValue>> values;
  for (const auto [parameter, argument] : llvm::zip(function.parameters(), arguments)) {
    const bool isNamed = parameter->getType()->isLValueReferenceType() && isOutput(parameter);
    const std::optional<Slot> slot = isNamed ? slotOf(argument) : std::nullopt;
    if (isNamed && !slot)
      forgetWrites(argument);
    HostValue value = slot ? HostValue{} : evaluate(argument);
    // `make_unique` passes on what it is given unconverted.
    if (parameter->getType()->isArithmeticType() && value.scalars.contains(0))
      value.scalars[0] = terms.converted(value.scalars.at(0), scalarType(parameter->getType()));
    values.emplace_back(slot, std::move(value));
  }
  for (auto [parameter, value] : llvm::zip(function.parameters(), values))
    if (value.first) {
      references[parameter] = *value.first;
    } else {
      references.erase(parameter);
      set(parameter, std::move(value.second));
    }
}

void HostEvaluator::enter(const CallExpr &call, const FunctionDecl &callee) {
  const std::optional<Slot> object = hasObject(callee) ? objectOf(call) : self;
  bind(callee, argumentsOf(call));
  self = object;
  // The outermost function's caller may be out of view, where the constructor is not.
  const auto *given =
      object && hasObject(callee) ? dyn_cast_or_null<ParmVarDecl>(dyn_cast<const Decl *>(object->object)) : nullptr;
  if (!given || given->getDeclContext() != active.front())
    return;
  HostValue whole = valueOf(object->object);
  const HostState before = objects;
  const HostValue steady = steadyMembersOf(cast<CXXMethodDecl>(callee));
  objects = before;
  for (const auto [offset, term] : steady.scalars)
    if (terms.constantValue(term))
      whole.scalars[object->offset + offset] = term;
  set(object->object, std::move(whole));
}

void HostEvaluator::keepSteadyMembers(const CXXRecordDecl &record, int64_t start, const HostValue &made,
                                      HostValue &kept) const {
  for (const FieldDecl *field : record.fields()) {
    if (index.changes.mayChange(*field))
      continue;
    const int64_t offset = start + offsetOf(*field);
    if (index.changes.hasMethodCalled(*field))
      keepSteadyMembers(*field->getType()->getAsCXXRecordDecl(), offset, made, kept);
    else
      for (const auto [at, term] : made.part(offset, sizeOf(field->getType(), context)).scalars)
        kept.scalars[offset + at] = term;
  }
  for (const CXXBaseSpecifier &base : record.bases())
    if (const CXXRecordDecl *part = base.getType()->getAsCXXRecordDecl();
        part && !base.isVirtual() && !index.changes.isOverwritten(record))
      keepSteadyMembers(*part, start + offsetOfBase(&record, part), made, kept);
}

HostValue HostEvaluator::steadyMembersOf(const CXXMethodDecl &method) {
  const CXXRecordDecl &record = *method.getParent();
  const QualType type = method.getFunctionObjectParameterType().getUnqualifiedType();
  const CXXConstructorDecl *constructor = isa<CXXConstructorDecl>(method) ? nullptr : onlyConstructorOf(record);
  if (!canRun(constructor) || !facts.isUsers(record) || !hasLayout(type))
    return {};
  const Slot object{static_cast<const Decl *>(constructor)};
  set(object.object, unknown(type));
  const llvm::SaveAndRestore ownObject(self, std::optional(object));
  run(*constructor);
  HostValue kept;
  keepSteadyMembers(record, 0, valueOf(object.object), kept);
  return kept;
}

Slot HostEvaluator::assumeObject(const CXXMethodDecl &method) {
  const Slot object{static_cast<const Decl *>(method.getParent())};
  const size_t firstTerm = terms.size();
  const HostValue steady = steadyMembersOf(method);
  HostValue value = unknown(method.getFunctionObjectParameterType().getUnqualifiedType());
  value.embed(0, steady);
  set(object.object, std::move(value));
  for (TermId term = firstTerm; term < terms.size(); ++term)
    if (terms[term].kind == Term::Kind::Unknown)
      parameters.push_back(term);
  return object;
}

void HostEvaluator::initialiseMembers(const CXXConstructorDecl &constructor) {
  for (const CXXCtorInitializer *init : constructor.inits()) {
    const CXXRecordDecl *base = init->isBaseInitializer() ? init->getBaseClass()->getAsCXXRecordDecl() : nullptr;
    if (init->isIndirectMemberInitializer() || (init->isMemberInitializer() && init->getMember()->isBitField()))
      continue;
    // A reference member may be written through at any time.
    if (init->isMemberInitializer() && init->getMember()->getType()->isReferenceType()) {
      forgetWrites(init->getInit());
      continue;
    }
    const HostValue part = evaluate(init->getInit());
    HostValue whole = valueOf(self->object);
    whole.embed(self->offset + (init->isMemberInitializer() ? offsetOf(*init->getMember())
                                : base                      ? offsetOfBase(constructor.getParent(), base)
                                                            : 0),
                part);
    set(self->object, std::move(whole));
  }
}

std::optional<HostValue> HostEvaluator::run(const FunctionDecl &function) {
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const llvm::SaveAndRestore ownReturns(returns, {});
  const std::vector<TermId> outerConditions = std::exchange(conditions, {});
  const llvm::SaveAndRestore ownSpellings(spelled, {});
  active.push_back(&function);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
    initialiseMembers(*constructor);
  walk(function.getBody());
  active.pop_back();
  // What holds on its only way out holds for its caller too.
  std::vector<TermId> passed = std::exchange(conditions, outerConditions);
  if (returns.size() == 1 && !function.getReturnType()->isVoidType())
    passed = {returns.front().condition};
  else if (!returns.empty())
    passed.clear();
  for (const TermId test : passed)
    if (!terms.constantValue(test))
      assume(test);
  // The first return that is reached counts. A function with a result cannot run off its end.
  std::optional<HostValue> result;
  for (Return &exit : llvm::reverse(returns))
    if (!result && !function.getReturnType()->isVoidType()) {
      result = std::move(exit.value);
      objects = std::move(exit.objects);
    } else {
      result = merged(exit.condition, exit.value, result.value_or(HostValue{}), terms);
      join(exit.condition, exit.objects);
    }
  // Its variables are gone, and a later branch need not merge them. A closure that it returns still reads them.
  if (!function.getReturnType()->isRecordType())
    objects.eraseLocalsOf(function);
  return result;
}

std::optional<HostValue> HostEvaluator::evaluateInline(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
  if (!canRun(callee))
    return std::nullopt;
  const bool hasOutput = llvm::any_of(callee->parameters(), isOutput), isVoid = call.getType()->isVoidType();
  // Of a library, only what computes a value is read. What gives a reference to write to is not followed.
  if (facts.isUsers(*callee)
          ? (isVoid && !hasOutput && !hasObject(*callee) && !index.changes.setsSizes(*callee) &&
             !onlyChecks(*callee)) ||
                (call.isLValue() && !call.getType().isConstQualified())
          : isVoid || ((hasOutput || hasObject(*callee)) && !isAnnotated(*callee, "warplint.accessor")))
    return std::nullopt;
  const std::optional<Slot> object = hasObject(*callee) ? objectOf(call) : self;
  if (hasObject(*callee) && !object)
    return std::nullopt;
  bind(*callee, argumentsOf(call));
  const llvm::SaveAndRestore ownObject(self, object);
  const std::optional<HostValue> result = run(*callee);
  return result ? result : unknown(call.getType());
}

HostValue HostEvaluator::evaluateCall(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (const auto *assignment = dyn_cast<CXXOperatorCallExpr>(&call);
      assignment && assignment->getOperator() == OO_Equal && callee &&
      (callee->isDefaulted() || ((isKeyed(call.getType()) || isSmartPointer(call.getType())) &&
                                 ASTContext::hasSameUnqualifiedType(call.getType(), call.getArg(1)->getType())))) {
    const HostValue value = evaluate(call.getArg(1));
    assign(call.getArg(0), value);
    return value;
  }
  if (const std::optional<Slot> named = returnsItsObject(call) ? runSetter(call) : slotOfAccessor(call))
    return valueAt(*named, call.getType());
  if (std::optional<HostValue> result = program ? surveyCall(call) : std::nullopt)
    return std::move(*result);
  if (std::optional<HostValue> result = callee ? evaluateLibraryCall(call) : std::nullopt)
    return std::move(*result);
  // An option that is asked for is not given.
  if (call.getType()->isBooleanType() && readsCommandLine(&call)) {
    forgetWrites(&call);
    return HostValue::of(terms.unknown(kBool, 0));
  }
  if (std::optional<HostValue> result = evaluateInline(call)) {
    // A helper that reads an option gives its default.
    if (call.getType()->isIntegerType() && result->scalars.contains(0) && readsCommandLine(&call) &&
        !terms.constantValue(result->scalars.at(0)) && index.commandLine.empty())
      if (const std::optional<int64_t> usual =
              terms.withDefaults([](TermId) { return true; }).constantValue(result->scalars.at(0)))
        return HostValue::of(terms.unknown(scalarType(call.getType()), usual));
    return std::move(*result);
  }
  // An argument may hold a step, or hand a buffer on.
  for (const Expr *argument : argumentsOf(call).take_front(program ? SIZE_MAX : 0))
    noteEscape(evaluate(argument));
  forgetWrites(&call);
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  return method && method->isConst() ? evaluateByName(call) : unknown(call.getType());
}

std::optional<HostValue> HostEvaluator::construct(const Expr &maker, const CXXConstructorDecl &constructor,
                                                  Arguments arguments) {
  const FunctionDecl *definition = constructor.getDefinition();
  HostValue value = unknown(constructor.getFunctionObjectParameterType());
  if (!canRun(definition) || value.scalars.empty() ||
      (!facts.isUsers(*definition) && !llvm::all_of(cast<CompoundStmt>(definition->getBody())->body(), isAssignment)))
    return std::nullopt;
  bind(*definition, arguments);
  set(&maker, std::move(value));
  const llvm::SaveAndRestore ownObject(self, std::optional(Slot{&maker}));
  run(*definition);
  value = valueOf(&maker);
  objects.set(&maker, nullptr);
  return value;
}

HostValue HostEvaluator::evaluateConstruction(const CXXConstructExpr &construction) {
  if (construction.getConstructor()->isCopyOrMoveConstructor())
    return evaluate(construction.getArg(0));
  std::optional<HostValue> value = constructContainer(construction);
  if (!value && !construction.getType()->isArrayType())
    value =
        construct(construction, *construction.getConstructor(), {construction.getArgs(), construction.getNumArgs()});
  if (!value)
    forgetWrites(&construction);
  return value ? std::move(*value) : unknown(construction.getType());
}

} // namespace warplint
