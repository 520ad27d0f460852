// What the host evaluator knows of libraries, whose bodies it does not read.
//
// A vector's value is its size, and behind that its first elements, one at each offset.
#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"
#include "checks/program/Offload.h"
#include "checks/target/Target.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace warplint {
using namespace clang;
namespace {

/// Fewer than a vector has bytes.
constexpr int64_t kMostElements = 8;
/// Along z.
constexpr int64_t kDeepestBlock = 64;

bool isVector(QualType type) {
  return isLibraryClass(type, {"std", "thrust"}, {"vector", "device_vector", "host_vector", "vector_base"});
}
bool isTensor(QualType type) { return isLibraryClass(type, {"at"}, {"Tensor", "TensorBase"}); }

/// How many powers of two a size is above, or for `Op::Ge` reaches: its logarithm rounded up, or its number of bits.
TermId powersBelow(TermId size, Op comparison, Terms &terms) {
  TermId count = terms.constant(0);
  size = terms.converted(size, kLong);
  for (int64_t power = 1; power <= int64_t{1} << 32; power *= 2)
    count = terms.binary(Op::Add, count,
                         terms.converted(terms.binary(comparison, size, terms.constant(power), kLong), kLong), kLong);
  return count;
}

/// The integer in `log2(integer)`; else null.
const Expr *integerUnderLog2(const Expr &expr) {
  const auto *call = dyn_cast<CallExpr>(expr.IgnoreParenImpCasts());
  if (!call || !call->getDirectCallee() || call->getNumArgs() != 1 ||
      !llvm::is_contained({"log2", "log2f"}, plainName(*call->getDirectCallee())))
    return nullptr;
  const Expr *operand = call->getArg(0)->IgnoreParenImpCasts();
  if (const auto *real = dyn_cast<ExplicitCastExpr>(operand); real && real->getType()->isRealFloatingType())
    operand = real->getSubExpr()->IgnoreParenImpCasts();
  return operand->getType()->isIntegerType() ? operand : nullptr;
}

} // namespace

std::optional<llvm::ArrayRef<Expr *>> listIn(const Expr *argument) {
  for (const Expr *inner = argument; inner;) {
    inner = inner->IgnoreImplicit();
    if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(inner))
      if (const auto *items = dyn_cast<InitListExpr>(list->getSubExpr()->IgnoreImplicit()))
        return items->inits();
    const auto *conversion = dyn_cast<CXXConstructExpr>(inner);
    inner = conversion && conversion->getNumArgs() > 0 ? conversion->getArg(0) : nullptr;
  }
  return std::nullopt;
}

bool isLibraryClass(QualType type, std::initializer_list<StringRef> libraries, std::initializer_list<StringRef> names) {
  const CXXRecordDecl *record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  return record && llvm::is_contained(names, plainName(*record)) && llvm::is_contained(libraries, libraryOf(*record));
}

bool isKeyed(QualType type) { return isVector(type) || isTensor(type); }

TermId HostEvaluator::keyOf(const Expr &object) {
  const Expr *whole = object.IgnoreParenImpCasts();
  const HostValue value = evaluate(whole);
  if (value.scalars.contains(0) && terms[value.scalars.at(0)].kind != Term::Kind::Pointer)
    return value.scalars.at(0);
  // As a member of an unknown object it has had the bytes of its library's own layout.
  const TermId key = terms.unknown(kLong);
  if (const std::optional<Slot> slot = slotOf(whole))
    setPart(*slot, HostValue::of(key), whole->getType());
  return key;
}

std::optional<HostValue> HostEvaluator::constructContainer(const CXXConstructExpr &construction) {
  const Expr *first = construction.getNumArgs() > 0 ? construction.getArg(0) : nullptr;
  if (first && isLibraryClass(construction.getType(), {"std"}, {"unique_ptr", "shared_ptr"}) &&
      first->getType()->isPointerType())
    return evaluate(first);
  if (!isVector(construction.getType()))
    return makeStandard(construction.getType(), {construction.getArgs(), construction.getNumArgs()});
  if (!first)
    return HostValue::of(terms.constant(0));
  if (first->getType()->isIntegerType())
    return HostValue::of(terms.converted(scalar(first), kLong));
  if (isVector(first->getType()) && construction.getNumArgs() == 1)
    return HostValue::of(keyOf(*first));
  const std::optional<llvm::ArrayRef<Expr *>> items = listIn(first);
  if (!items)
    return std::nullopt;
  HostValue value = HostValue::of(terms.constant(static_cast<int64_t>(items->size())));
  for (const auto [at, item] : llvm::enumerate(*items))
    if (at < kMostElements && item->getType()->isArithmeticType())
      value.scalars[1 + static_cast<int64_t>(at)] = scalar(item);
    else
      forgetWrites(item);
  return value;
}

bool HostEvaluator::forgetElements(const Stmt &use) {
  const auto *loop = dyn_cast<CXXForRangeStmt>(&use);
  const auto *call = dyn_cast<CallExpr>(&use);
  const FunctionDecl *method = call ? call->getDirectCallee() : nullptr;
  const bool keepsSize =
      method && (method->getOverloadedOperator() == OO_Subscript ||
                 llvm::is_contained({"at", "data", "begin", "end", "front", "back", "reserve"}, plainName(*method)));
  const Expr *vector = loop ? loop->getRangeInit() : keepsSize ? receiverOf(*call) : nullptr;
  const std::optional<Slot> slot =
      vector && isVector(vector->getType()) ? slotOf(vector->IgnoreParenImpCasts()) : std::nullopt;
  if (!slot)
    return false;
  if (!vector->getType().isConstQualified() && !valueAt(*slot + 1, context.CharTy).scalars.empty())
    setPart(*slot, valueAt(*slot, context.CharTy), vector->getType());
  if (loop)
    forgetWrites(loop->getBody());
  else
    for (const Expr *argument : argumentsOf(*call))
      forgetWrites(argument);
  return true;
}

std::optional<HostValue> HostEvaluator::callContainer(const CallExpr &call, const Expr &container) {
  const FunctionDecl &callee = *call.getDirectCallee();
  const Arguments arguments = argumentsOf(call);
  const StringRef name = plainName(callee);
  if (name == "size")
    return HostValue::of(terms.converted(keyOf(container), scalarType(call.getType())));
  if ((name == "resize" || name == "assign") && !arguments.empty() && arguments[0]->getType()->isIntegerType()) {
    assign(container.IgnoreParenImpCasts(), HostValue::of(terms.converted(scalar(arguments[0]), kLong)));
    return HostValue{};
  }
  if ((callee.getOverloadedOperator() == OO_Subscript || name == "at") && !call.HasSideEffects(context, false))
    if (const std::optional<int64_t> at = terms.constantValue(scalar(arguments[0])); at >= 0 && at < kMostElements)
      if (HostValue element = evaluate(&container).part(1 + *at, 1); !element.scalars.empty())
        return element;
  return std::nullopt;
}

std::optional<HostValue> HostEvaluator::makeOwned(const CallExpr &call) {
  const TemplateArgumentList *types = call.getDirectCallee()->getTemplateSpecializationArgs();
  const CXXRecordDecl *record = types && types->size() > 0 && types->get(0).getKind() == TemplateArgument::Type
                                    ? types->get(0).getAsType()->getAsCXXRecordDecl()
                                    : nullptr;
  if (!record || !record->hasDefinition())
    return std::nullopt;
  if (record->isAggregate() && call.getNumArgs() == 0 && !record->hasInClassInitializer())
    return allocate(call, unknown(types->get(0).getAsType()));
  llvm::SmallVector<const CXXConstructorDecl *> fitting;
  for (const CXXConstructorDecl *own : record->ctors())
    if (own->getMinRequiredArguments() <= call.getNumArgs() && call.getNumArgs() <= own->getNumParams() &&
        !own->isCopyOrMoveConstructor())
      fitting.push_back(own);
  const auto isPlain = [](const Expr *argument) { return argument->getType()->isScalarType(); };
  if (fitting.size() != 1 || fitting.front()->getNumParams() != call.getNumArgs() ||
      !llvm::all_of(call.arguments(), isPlain))
    return std::nullopt;
  std::optional<HostValue> object = construct(*call.getCallee(), *fitting.front(), argumentsOf(call));
  return object ? std::optional(allocate(call, std::move(*object))) : std::nullopt;
}

std::optional<HostValue> HostEvaluator::callDescriptor(const CallExpr &call, StringRef name) {
  constexpr int64_t kField = sizeof(int64_t), kBatchCount = 5;
  if (call.getNumArgs() == 0)
    return std::nullopt;
  if (const std::optional<Slot> handle =
          name == "MatmulDescCreate" || name == "MatrixLayoutCreate" ? targetOf(call.getArg(0)) : std::nullopt) {
    HostValue fields;
    for (int64_t at = 0; at < kDescriptorArguments + kDescriptorAttributes; ++at)
      fields.scalars[kField * at] =
          at < kDescriptorArguments && at + 1 < call.getNumArgs()
              ? scalar(call.getArg(at + 1))
              : terms.constant(name.contains("Layout") && at == kDescriptorArguments + kBatchCount ? 1 : 0);
    store(*handle, allocate(call, std::move(fields)), context.VoidPtrTy);
    return unknown(call.getType());
  }
  if (name.ends_with("SetAttribute") && call.getNumArgs() == 4) {
    const std::optional<Slot> descriptor = targetOf(call.getArg(0));
    const std::optional<int64_t> key = terms.constantValue(scalar(call.getArg(1)));
    if (!descriptor || !key)
      return std::nullopt;
    if (const HostValue value = pointeeOf(evaluate(call.getArg(2)->IgnoreParenCasts()));
        key >= 0 && key < kDescriptorAttributes)
      setPart(*descriptor + kField * (kDescriptorArguments + *key),
              HostValue::of(value.scalars.contains(0) ? value.scalars.at(0) : terms.unknown(kLong)), context.LongTy);
    return unknown(call.getType());
  }
  // The library's other calls only read the descriptors that they are given.
  for (const Expr *argument : call.arguments())
    if (!targetOf(argument) || isa<UnaryOperator>(argument->IgnoreParenCasts()) ||
        argument->IgnoreParenCasts()->getType()->isArrayType())
      forgetWrites(argument);
  return unknown(call.getType());
}

std::optional<TermId> HostEvaluator::evaluateMath(const CallExpr &call, StringRef name) {
  const ScalarType type = scalarType(call.getType());
  if (call.getNumArgs() == 2 && (name == "min" || name == "max") && call.getType()->isArithmeticType()) {
    const TermId a = terms.converted(scalar(call.getArg(0)), type);
    return terms.binary(name == "min" ? Op::Min : Op::Max, a, terms.converted(scalar(call.getArg(1)), type), type);
  }
  if (call.getNumArgs() == 2 && name == "__builtin_expect")
    return scalar(call.getArg(0)->IgnoreImpCasts());
  if (call.getNumArgs() == 1 && name == "__builtin_clz")
    return terms.converted(
        terms.binary(Op::Sub, terms.constant(32), powersBelow(scalar(call.getArg(0)), Op::Ge, terms), kLong), type);
  if (call.getNumArgs() != 1 || !llvm::is_contained({"ceil", "ceilf", "floor", "floorf"}, name))
    return std::nullopt;
  if (const Expr *size = name.starts_with("ceil") ? integerUnderLog2(*call.getArg(0)) : nullptr)
    return terms.converted(powersBelow(scalar(size), Op::Gt, terms), type);
  // Sizes are not negative, so truncation rounds down.
  const TermId real = terms.converted(scalar(call.getArg(0)), kDouble);
  TermId whole = terms.converted(real, kLong);
  if (name.starts_with("ceil"))
    whole = terms.binary(Op::Add, whole, terms.binary(Op::Lt, terms.converted(whole, kDouble), real, kDouble), kLong);
  return terms.converted(whole, type);
}

std::optional<TermId> HostEvaluator::evaluateArgument(const CallExpr &call, StringRef name) {
  if (index.commandLine.empty() || call.getNumArgs() == 0 || !call.getType()->isArithmeticType() ||
      facts.isUsers(*call.getDirectCallee()) ||
      !(name.starts_with("ato") || name.starts_with("strto") || name.starts_with("sto")))
    return std::nullopt;
  const auto *element =
      dyn_cast<ArraySubscriptExpr>(call.getArg(0)->IgnoreUnlessSpelledInSource()->IgnoreParenImpCasts());
  if (!element || !readsCommandLine(element->getBase()) || element->HasSideEffects(context))
    return std::nullopt;
  const std::optional<int64_t> at = terms.constantValue(scalar(element->getIdx()));
  const ScalarType type = scalarType(call.getType());
  double number = 0;
  if (call.getNumArgs() == 3 && terms.constantValue(scalar(call.getArg(2))) != 10)
    return std::nullopt;
  if (!at || *at < 1 || *at >= std::ssize(index.commandLine) || !llvm::to_float(index.commandLine[*at], number) ||
      !(type.isFloat || llvm::all_of(StringRef(index.commandLine[*at]).ltrim('-'), llvm::isDigit)))
    return std::nullopt;
  forgetWrites(&call);
  return terms.given(convert(fromReal(number), kDouble, type), type);
}

std::optional<TermId> HostEvaluator::evaluateLimit(const Expr &property) {
  const auto *element = dyn_cast<ArraySubscriptExpr>(&property);
  const auto *member = dyn_cast<MemberExpr>(element ? element->getBase()->IgnoreParenImpCasts() : &property);
  const auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
  if (!field || plainName(*field->getParent()) != "cudaDeviceProp" || !property.getType()->isIntegerType())
    return std::nullopt;
  const int64_t axis = element ? facts.constantOf(*element->getIdx()).value_or(-1) : 0;
  if (axis < 0 || axis > 2)
    return std::nullopt;
  const auto *lanes = context.getTranslationUnitDecl()->lookup(&context.Idents.get("warpSize")).find_first<VarDecl>();
  const std::optional<int64_t> limit =
      llvm::StringSwitch<std::optional<int64_t>>(plainName(*field))
          .Case("warpSize", lanes && lanes->hasInit() ? facts.constantOf(*lanes->getInit()) : std::nullopt)
          .Case("maxThreadsPerBlock", kMaxBlockThreads)
          .Case("maxThreadsDim", axis < 2 ? kMaxBlockThreads : kDeepestBlock)
          .Case("maxGridSize", kMaxGrid[axis])
          .Case("sharedMemPerBlock", kPlainSharedBytes)
          .Default(std::nullopt);
  return limit ? std::optional(terms.settled(*limit, scalarType(property.getType()))) : std::nullopt;
}

std::optional<HostValue> HostEvaluator::evaluateLibraryCall(const CallExpr &call) {
  const FunctionDecl &callee = *call.getDirectCallee();
  const StringRef name = plainName(callee);
  const Expr *object = receiverOf(call);
  if (const std::optional<Slot> element = isa<CXXOperatorCallExpr>(call) ? slotOf(&call) : std::nullopt)
    return valueAt(*element, call.getType());
  if (object && name == "reset" && call.getNumArgs() == 1 && call.getArg(0)->getType()->isPointerType() &&
      isSmartPointer(object->getType())) {
    assign(object->IgnoreParenImpCasts(), evaluate(call.getArg(0)));
    return HostValue{};
  }
  if (object && isVector(object->getType()))
    return callContainer(call, *object);
  if (std::optional<HostValue> made =
          isTensor(call.getType()) && !facts.isUsers(callee) ? makeTensor(call) : std::nullopt)
    return made;
  if (object && isTensor(object->getType()))
    return callTensor(call, *object);
  if (const std::optional<Slot> owned = object ? targetOf(&call) : std::nullopt)
    return HostValue{.scalars = ByOffset(terms.pointer()), .pointees = ByOffset(*owned)};
  if (callee.isInStdNamespace() && (name == "make_unique" || name == "make_shared"))
    return makeOwned(call);
  if (callee.isInStdNamespace() && call.getNumArgs() == 1 && (name == "forward" || name == "move")) {
    HostValue value = evaluate(call.getArg(0));
    // What is moved from may be left empty, though what it held lives on.
    if (const std::optional<Slot> source =
            call.isXValue() && (isSmartPointer(call.getType()) || isVector(call.getType())) ? slotOf(call.getArg(0))
                                                                                            : std::nullopt)
      setPart(*source, HostValue::of(terms.unknown(kLong)), call.getType());
    return value;
  }
  if (std::optional<HostValue> result = libraryOf(callee) == "std" ? callStandard(call) : std::nullopt)
    return result;
  if (StringRef rest = name; rest.consume_front("cublasLt"))
    return callDescriptor(call, rest);
  // It only reads what its arguments' pointers lead to.
  if (launchesByPointer(name) && !call.HasSideEffects(context, false))
    return unknown(call.getType());
  if (name == "clSetKernelArg" && call.getNumArgs() == 4) {
    const HostValue pointer = evaluate(call.getArg(3));
    if (const std::optional<int64_t> at = terms.constantValue(scalar(call.getArg(1)));
        at && pointer.pointees.contains(0))
      kernelArguments[call.getArg(0)->getReferencedDeclOfCallee()][*at] = pointeeOf(pointer);
    return unknown(call.getType());
  }
  if (const std::optional<TermId> argument = evaluateArgument(call, name))
    return HostValue::of(*argument);
  const std::optional<TermId> result = evaluateMath(call, name);
  return result ? std::optional(HostValue::of(*result)) : std::nullopt;
}

} // namespace warplint
