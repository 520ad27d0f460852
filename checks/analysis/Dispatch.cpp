#include "checks/analysis/Dispatch.h"

#include "checks/ast/Bounds.h"
#include "checks/facts/Mutations.h"
#include "checks/finding/Severity.h"

namespace warplint {
using namespace clang;

namespace {

enum class Difference : uint8_t { Other, LargerNumbers, SinglePrecision };

bool isType(const TemplateArgument &argument, BuiltinType::Kind kind) {
  return argument.getKind() == TemplateArgument::Type && argument.getAsType()->isSpecificBuiltinType(kind);
}

/// Null unless it is an instance of a class template.
const ClassTemplateSpecializationDecl *classOf(const TemplateArgument &argument) {
  return argument.getKind() == TemplateArgument::Type
             ? dyn_cast_or_null<ClassTemplateSpecializationDecl>(argument.getAsType()->getAsCXXRecordDecl())
             : nullptr;
}

/// How the arguments `usual` differ from those of the instance `odd`, or of a class among them.
Difference differenceOf(const TemplateArgumentList &usual, const TemplateArgumentList &arguments,
                        const FunctionDecl &odd) {
  Difference difference = Difference::Other;
  for (const auto [own, other] : llvm::zip(usual.asArray(), arguments.asArray())) {
    if (own.structurallyEquals(other))
      continue;
    Difference part = Difference::Other;
    if (own.getKind() == TemplateArgument::Integral && !own.getIntegralType()->isEnumeralType() &&
        !own.getIntegralType()->isBooleanType() &&
        llvm::APSInt::compareValues(own.getAsIntegral(), other.getAsIntegral()) > 0)
      part = Difference::LargerNumbers;
    else if (isType(own, BuiltinType::Float) && isType(other, BuiltinType::Double) && isForGradientTests(odd))
      part = Difference::SinglePrecision;
    else if (classOf(own) && classOf(other) &&
             classOf(own)->getSpecializedTemplate() == classOf(other)->getSpecializedTemplate())
      part = differenceOf(classOf(own)->getTemplateArgs(), classOf(other)->getTemplateArgs(), odd);
    if (part == Difference::Other)
      return part;
    difference = std::max(difference, part);
  }
  return difference;
}

/// The launch of an instance, and the calls that lead to it.
std::vector<CallSite> wayTo(const FunctionDecl &instance, const UnitIndex &index) {
  constexpr size_t kLongest = 4;
  std::vector<CallSite> way;
  for (const FunctionDecl *callee = &instance; way.size() < kLongest && !index.callersOf(*callee).empty();
       callee = way.back().caller)
    way.push_back(index.callersOf(*callee).front());
  return way;
}

/// Whether a `switch` or an `if` chooses between the two.
bool areAlternatives(const FunctionDecl &first, const FunctionDecl &second, const UnitIndex &index) {
  bool isChoice = false;
  for (const CallSite &a : wayTo(first, index))
    for (const CallSite &b : wayTo(second, index))
      forEachStmt(a.caller == b.caller && a.call != b.call ? a.caller->getBody() : nullptr, [&](const Stmt &stmt) {
        const auto *branch = dyn_cast<IfStmt>(&stmt);
        if (branch && branch->getElse())
          isChoice |= (holds(branch->getThen(), *a.call) && holds(branch->getElse(), *b.call)) ||
                      (holds(branch->getThen(), *b.call) && holds(branch->getElse(), *a.call));
        isChoice |= isa<SwitchStmt>(stmt) && holds(&stmt, *a.call) && holds(&stmt, *b.call);
      });
  return isChoice;
}

} // namespace

bool isForGradientTests(const FunctionDecl &instance) {
  const TemplateArgumentList *arguments = instance.getTemplateSpecializationArgs();
  ASTContext &ast = instance.getASTContext();
  return arguments &&
         llvm::any_of(arguments->asArray(),
                      [](const TemplateArgument &argument) { return isType(argument, BuiltinType::Double); }) &&
         !ast.getTranslationUnitDecl()->lookup(&ast.Idents.get("c10")).empty();
}

void Dispatch::add(const KernelView &view, llvm::ArrayRef<Diagnosis> findings, size_t first) {
  if (!view.launch || view.launch->recorded || !view.kernel.getTemplateSpecializationArgs())
    return;
  Arm &arm = arms.emplace_back(Arm{.instance = &view.kernel});
  for (const Site &site : view.exploration.sites().all())
    arm.reached.insert(site.range.getBegin());
  for (const auto [at, finding] : llvm::enumerate(findings))
    if (finding.severity == Severity::Warning && finding.speedup)
      arm.warnings.insert({{finding.check, view.site(finding.sites.front()).range.getBegin()}, first + at});
}

bool Dispatch::isOdd(const Arm &arm, const Fault &fault) const {
  const auto hasCheck = [&](const auto &warning) { return warning.first.first == fault.first; };
  size_t clean = 0, faulty = 0;
  for (const Arm &other : arms) {
    const Difference difference = differenceOf(*other.instance->getTemplateSpecializationArgs(),
                                               *arm.instance->getTemplateSpecializationArgs(), *arm.instance);
    if (difference == Difference::SinglePrecision)
      return true;
    if (difference != Difference::LargerNumbers || !other.reached.contains(fault.second))
      continue;
    if (!areAlternatives(*other.instance, *arm.instance, index))
      return false;
    ++(llvm::any_of(other.warnings, hasCheck) ? faulty : clean);
  }
  return clean > faulty;
}

void Dispatch::spareOddArms(llvm::MutableArrayRef<Finding> findings) const {
  for (const Arm &arm : arms)
    for (const auto &[fault, at] : arm.warnings)
      if (Finding &finding = findings[at]; isOdd(arm, fault)) {
        finding.caveat = Caveat::Unsure;
        grade(finding, Thresholds().speedup);
        finding.notes.insert(finding.notes.begin(),
                             {finding.place, "this holds for `" + finding.kernel +
                                                 "`, and not for the instances that the host more likely chooses"});
      }
}

} // namespace warplint
