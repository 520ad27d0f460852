#include "driver/offload/Algorithms.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/instances/Instances.h"
#include "checks/program/UnitIndex.h"

#include <clang/Sema/Lookup.h>

using namespace clang;

namespace warplint {
namespace {

bool isPolicy(const Expr &argument) {
  return StringRef(argument.getType().getCanonicalType().getAsString()).contains("execution_policy");
}

/// A policy names its system, and so does an iterator. One that counts belongs to the device.
bool runsOnDevice(const CallExpr &call) {
  const std::string type = call.getArg(0)->getType().getCanonicalType().getAsString();
  return libraryOf(*call.getDirectCallee()) == "cub" ||
         llvm::any_of(std::array{"cuda", "device_", "counting_iterator"},
                      [&](StringRef word) { return StringRef(type).contains(word); });
}

void redirect(CallExpr &call, DeclContext &algorithms, Sema &sema) {
  LookupResult namesakes(sema, call.getDirectCallee()->getDeclName(), call.getBeginLoc(), Sema::LookupOrdinaryName);
  if (!sema.LookupQualifiedName(namesakes, &algorithms))
    return;
  llvm::SmallVector<Expr *> arguments(llvm::drop_begin(call.arguments(), isPolicy(*call.getArg(0)) ? 1 : 0));
  llvm::erase_if(arguments, llvm::IsaPred<CXXDefaultArgExpr>);
  const Sema::SFINAETrap trap(sema);
  const ExprResult callee = sema.BuildDeclarationNameExpr(CXXScopeSpec(), namesakes, /*NeedsADL=*/false);
  const ExprResult built =
      callee.isUsable() ? sema.BuildCallExpr(nullptr, callee.get(), call.getBeginLoc(), arguments, call.getRParenLoc())
                        : callee;
  auto *twin = built.isUsable() ? dyn_cast<CallExpr>(built.get()->IgnoreImplicit()) : nullptr;
  if (!twin || !twin->getDirectCallee() || twin->getNumArgs() > call.getNumArgs())
    return;
  call.shrinkNumArgs(twin->getNumArgs());
  for (const auto [index, argument] : llvm::enumerate(twin->arguments()))
    call.setArg(index, argument);
  call.setCallee(twin->getCallee());
}

} // namespace

const CUDADeviceAttr *deviceMarkOf(const Expr *argument) {
  for (const NamedDecl *call : usersCallOperators(argument->getType()))
    if (call->getAsFunction() && call->getAsFunction()->hasAttr<CUDADeviceAttr>())
      return call->getAsFunction()->getAttr<CUDADeviceAttr>();
  return nullptr;
}

void redirectAlgorithms(ParsedUnit &unit) {
  ASTContext &ast = unit.ast;
  const auto find = [&](StringRef name) {
    return ast.getTranslationUnitDecl()->lookup(&ast.Idents.get(name)).find_first<NamespaceDecl>();
  };
  NamespaceDecl *algorithms = find("__warplint_algorithms");
  if (!algorithms || (!find("thrust") && !find("cub")))
    return;
  llvm::SetVector<const FunctionDecl *> launchers;
  for (const UnitIndex index(ast); const CallSite &site : index.hostCalls())
    if (const FunctionDecl *callee = site.call->getDirectCallee();
        callee && llvm::is_contained({"thrust", "cub"}, libraryOf(*callee)) &&
        llvm::any_of(site.call->arguments(), deviceMarkOf) && runsOnDevice(*site.call)) {
      redirect(const_cast<CallExpr &>(*site.call), *algorithms, unit.sema);
      launchers.insert(site.call->getDirectCallee());
    }
  for (const FunctionDecl *launcher : launchers)
    defineInstance(*launcher, unit);
}

} // namespace warplint
