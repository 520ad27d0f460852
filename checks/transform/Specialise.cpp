// A kernel's body becomes a lambda, which the compiler inlines once with some arguments known and once without.
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Steps.h"

#include <llvm/ADT/MapVector.h>

namespace warplint::steps {

using namespace clang;

/// Whether the body is a lambda and a choice between two calls of it.
static bool isSpecialised(const FunctionDecl &kernel) {
  const std::vector<const Stmt *> all = statementsOf(*kernel.getBody());
  const auto *first = all.size() == 2 && isa<IfStmt>(all.back()) ? dyn_cast<DeclStmt>(all.front()) : nullptr;
  const auto *work = first ? dyn_cast<VarDecl>(*first->decl_begin()) : nullptr;
  return work && work->hasInit() && isa<LambdaExpr>(work->getInit()->IgnoreUnlessSpelledInSource()) &&
         cast<IfStmt>(all.back())->getElse() && llvm::all_of(innerStatementsOf(*all.back()), [&](const Stmt *arm) {
           const std::vector<const Stmt *> own = statementsOf(*arm);
           const auto *last = own.empty() ? nullptr : dyn_cast<Expr>(own.back());
           return last && isa<CXXOperatorCallExpr>(last->IgnoreImplicit()) && usesIn(last, *work) == 1;
         });
}

void specialise(Draft &draft, llvm::ArrayRef<UsualValue> values, const Dim3 &block) {
  require(!isSpecialised(draft.kernel), Refusal::AlreadyMade);
  Writer &text = draft.text;
  llvm::MapVector<const ParmVarDecl *, std::vector<UsualValue>> byParameter;
  for (const UsualValue &usual : values) {
    require(usual.parameter < draft.kernel.getNumParams(), Refusal::InstancesDiffer);
    byParameter[draft.kernel.getParamDecl(usual.parameter)].push_back(usual);
  }

  Lines declarations, tests, known, given, fastArm;
  for (const auto &[parameter, own] : byParameter) {
    const QualType type = parameter->getType();
    const std::string name = plainName(*parameter).str();
    const bool isRecord = type->isRecordType();
    require(!name.empty() && !parameter->isParameterPack() && type.isTriviallyCopyableType(draft.ast) &&
                (isRecord || type->isIntegerType()),
            Refusal::OtherForm);
    declarations.push_back(llvm::formatv("{0}{1} {2}{3}", type.isConstQualified() ? "const " : "", text.spell(type),
                                         isRecord ? "&" : "", name));
    given.push_back(name);
    known.push_back(isRecord ? text.name("usual " + name) : std::to_string(own.front().value));
    if (isRecord)
      fastArm.push_back(text.spell(type) + " " + known.back() + " = " + name + ";");
    for (const UsualValue &usual : own) {
      tests.push_back(llvm::formatv("{0}{1} == {2}", name, usual.path, usual.value));
      if (isRecord)
        fastArm.push_back(llvm::formatv("{0}{1} = {2};", known.back(), usual.path, usual.value));
    }
  }

  // The compiler takes the block's size from the test itself.
  for (const auto [axis, size] : llvm::enumerate(block))
    if (size != 0)
      tests.push_back(llvm::formatv("blockDim.{0} == {1}", "xyz"[axis], size));

  const std::string work = text.name("work");
  const auto callWith = [&](const Lines &arguments) { return work + "(" + llvm::join(arguments, ", ") + ");"; };
  fastArm.push_back(callWith(known));
  Lines closing{"};", "// The compiler makes faster code for the usual sizes where it knows them."};
  llvm::append_range(closing, text.habits.branch(llvm::join(tests, " && "), fastArm, {callWith(given)}));
  text.surroundBody(text.habits.opening("const auto " + work + " = [&](" + llvm::join(declarations, ", ") + ")"),
                    closing);
}

} // namespace warplint::steps
