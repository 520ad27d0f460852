// What the host evaluator knows of the standard library's small types: pairs, tuples and optional values.
//
// They keep their real layout, since a kernel may be given one.
#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"

#include <clang/AST/DeclTemplate.h>

namespace warplint {
using namespace clang;
namespace {

struct Element {
  int64_t offset;
  QualType type;
};

bool isTuple(QualType type) { return isLibraryClass(type, {"std"}, {"pair", "tuple"}) && hasLayout(type); }

/// A tuple has each in a base, the last one first.
void collectElements(const CXXRecordDecl &record, int64_t start, llvm::SmallVectorImpl<Element> &elements) {
  for (const CXXBaseSpecifier &base : llvm::reverse(record.bases()))
    if (const CXXRecordDecl *part = base.getType()->getAsCXXRecordDecl())
      collectElements(*part, start + offsetOfBase(&record, part), elements);
  for (const FieldDecl *field : record.fields())
    elements.push_back({start + offsetOf(*field), field->getType()});
}

/// Empty for another type, and where one is a reference or takes no room.
llvm::SmallVector<Element> elementsOf(QualType type) {
  llvm::SmallVector<Element> elements;
  if (isTuple(type))
    collectElements(*type->getAsCXXRecordDecl(), 0, elements);
  if (llvm::any_of(elements, [](const Element &element) {
        const CXXRecordDecl *record = element.type->getAsCXXRecordDecl();
        return element.type->isReferenceType() || (record && record->isEmpty());
      }))
    elements.clear();
  return elements;
}

/// The `I` of `std::get<I>`.
std::optional<int64_t> indexOfGet(const FunctionDecl &function) {
  const TemplateArgumentList *given = function.getTemplateSpecializationArgs();
  return given && function.isInStdNamespace() && plainName(function) == "get" &&
                 given->get(0).getKind() == TemplateArgument::Integral
             ? std::optional(given->get(0).getAsIntegral().getExtValue())
             : std::nullopt;
}

} // namespace

QualType payloadOf(QualType type) {
  if (!isLibraryClass(type, {"std"}, {"optional"}) || !hasLayout(type))
    return {};
  const QualType payload =
      cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs()[0].getAsType();
  return payload->isArithmeticType() ? payload : QualType();
}

HostValue HostEvaluator::evaluateAs(const Expr &expr, QualType type) {
  if (type->isArithmeticType() && expr.getType()->isArithmeticType())
    return HostValue::of(terms.converted(scalar(&expr), scalarType(type)));
  const HostValue value = evaluate(&expr);
  return ASTContext::hasSameUnqualifiedType(type, expr.getType()) ? value : unknown(type);
}

std::optional<HostValue> HostEvaluator::makeStandard(QualType type, Arguments arguments) {
  HostValue value;
  if (const QualType payload = payloadOf(type); !payload.isNull()) {
    const bool isEmpty = arguments.empty() || isLibraryClass(arguments[0]->getType(), {"std"}, {"nullopt_t"});
    if (!isEmpty && !arguments[0]->getType()->isArithmeticType())
      return std::nullopt;
    value = isEmpty ? unknown(payload) : evaluateAs(*arguments[0], payload);
    value.scalars[sizeOf(payload, context)] = terms.constant(isEmpty ? 0 : 1, kBool);
    return value;
  }
  const llvm::SmallVector<Element> elements = elementsOf(type);
  if (elements.size() < 2 || elements.size() != arguments.size())
    return std::nullopt;
  for (const auto [element, argument] : llvm::zip(elements, arguments))
    value.embed(element.offset, evaluateAs(*argument, element.type));
  return value;
}

std::optional<HostValue> HostEvaluator::elementOf(const Expr &tuple, int64_t index) {
  const llvm::SmallVector<Element> elements = elementsOf(tuple.getType());
  if (index >= std::ssize(elements))
    return std::nullopt;
  HostValue value = unknown(elements[index].type);
  value.embed(0, evaluate(&tuple).part(elements[index].offset, sizeOf(elements[index].type, context)));
  return value;
}

std::optional<Slot> HostEvaluator::slotOfGet(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  const std::optional<int64_t> index = callee && call.getNumArgs() == 1 ? indexOfGet(*callee) : std::nullopt;
  const llvm::SmallVector<Element> elements = elementsOf(index ? call.getArg(0)->getType() : QualType());
  const std::optional<Slot> tuple = index && index < std::ssize(elements) ? slotOf(call.getArg(0)) : std::nullopt;
  return tuple ? std::optional(*tuple + elements[*index].offset) : std::nullopt;
}

std::optional<HostValue> HostEvaluator::callOptional(const CallExpr &call, const Expr &object) {
  const FunctionDecl &method = *call.getDirectCallee();
  const StringRef name = plainName(method);
  const QualType payload = payloadOf(object.getType());
  const bool isTest = name == "has_value" || isa<CXXConversionDecl>(method);
  const bool isRead = name == "value" || method.getOverloadedOperator() == OO_Star;
  if (payload.isNull() || !(isTest || isRead || name == "value_or"))
    return std::nullopt;
  const HostValue whole = evaluate(&object);
  const int64_t flag = sizeOf(payload, context);
  if (!whole.scalars.contains(flag))
    return std::nullopt;
  if (name == "value_or")
    return merged(whole.scalars.at(flag), whole.part(0, flag), evaluateAs(*call.getArg(0), payload), terms);
  return isTest ? whole.part(flag, 1) : whole.part(0, flag);
}

std::optional<HostValue> HostEvaluator::callStandard(const CallExpr &call) {
  const FunctionDecl &callee = *call.getDirectCallee();
  const StringRef name = plainName(callee);
  if (const Expr *object = receiverOf(call))
    return callOptional(call, *object->IgnoreParenImpCasts());
  if (name == "make_pair" || name == "make_tuple")
    return makeStandard(call.getType(), argumentsOf(call));
  if (const std::optional<Slot> element = slotOfGet(call))
    return valueAt(*element, call.getType());
  if (const std::optional<int64_t> index = indexOfGet(callee); index && !call.getArg(0)->isLValue())
    return elementOf(*call.getArg(0), *index);
  if (name == "clamp" && call.getNumArgs() == 3 && call.getType()->isArithmeticType()) {
    const ScalarType type = scalarType(call.getType());
    const TermId value = scalar(call.getArg(0)), raised = terms.binary(Op::Max, value, scalar(call.getArg(1)), type);
    return HostValue::of(terms.binary(Op::Min, raised, scalar(call.getArg(2)), type));
  }
  if (name != "swap" || call.getNumArgs() != 2 || !call.getArg(0)->getType()->isScalarType() ||
      !slotOf(call.getArg(0)) || !slotOf(call.getArg(1)))
    return std::nullopt;
  const HostValue first = evaluate(call.getArg(0));
  assign(call.getArg(0), evaluate(call.getArg(1)));
  assign(call.getArg(1), first);
  return HostValue{};
}

} // namespace warplint
