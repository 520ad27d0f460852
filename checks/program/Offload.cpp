#include "checks/program/Offload.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/UnitIndex.h"

#include <clang/AST/ASTLambda.h>
#include <llvm/ADT/SetVector.h>

using namespace clang;

namespace warplint {
namespace {

bool isLauncher(const FunctionDecl *function) { return function && isAnnotated(*function, "warplint.launcher"); }

bool isUsers(const Decl &decl) { return isUserCode(decl.getLocation(), decl.getASTContext()); }

const FunctionDecl *onlyCalleeOf(const FunctionDecl &function) {
  const auto *body = dyn_cast_or_null<CompoundStmt>(function.getBody());
  const auto *only = body && body->size() == 1 ? dyn_cast<Expr>(body->body_front()) : nullptr;
  const auto *call = only ? dyn_cast<CallExpr>(only->IgnoreImplicit()) : nullptr;
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() && isUsers(*callee) ? callee : nullptr;
}

} // namespace

const CallExpr *nextCallOf(const FunctionDecl *launcher) {
  const CallExpr *next = nullptr;
  forEachStmt(isLauncher(launcher) ? launcher->getBody() : nullptr, [&](const Stmt &stmt) {
    if (const auto *call = dyn_cast<CallExpr>(&stmt);
        call && !next && (isa<CUDAKernelCallExpr>(call) || isLauncher(call->getDirectCallee())))
      next = call;
  });
  return next;
}

const FunctionDecl *kernelBehind(const CallExpr &call) {
  const CallExpr *next = nextCallOf(call.getDirectCallee());
  return !next ? nullptr : isa<CUDAKernelCallExpr>(next) ? next->getDirectCallee() : kernelBehind(*next);
}

bool isOffload(const FunctionDecl &kernel) { return functorOf(kernel) != nullptr; }

const CXXRecordDecl *functorOf(const FunctionDecl &kernel) {
  const TemplateArgumentList *arguments = kernel.getTemplateSpecializationArgs();
  if (!isKernel(kernel) || !arguments || arguments->size() == 0 ||
      arguments->get(0).getKind() != TemplateArgument::Type)
    return nullptr;
  const CXXRecordDecl *functor = arguments->get(0).getAsType()->getAsCXXRecordDecl();
  return functor && isUsers(*functor) && !isUsers(kernel) ? functor : nullptr;
}

const FunctionDecl &authorOf(const FunctionDecl &kernel) {
  llvm::SmallSetVector<const FunctionDecl *, 16> reached;
  if (isOffload(kernel))
    reached.insert(&kernel);
  for (size_t next = 0; next < reached.size(); ++next) { // NOLINT(modernize-loop-convert): the list grows.
    const FunctionDecl &function = *reached[next];
    if (isUsers(function) && function.getOverloadedOperator() == OO_Call)
      return function;
    forEachStmt(isUsers(function) ? nullptr : function.getBody(), [&](const Stmt &stmt) {
      if (const auto *call = dyn_cast<CallExpr>(&stmt); call && call->getDirectCallee())
        reached.insert(call->getDirectCallee()->isDefined() ? call->getDirectCallee()->getDefinition()
                                                            : call->getDirectCallee());
    });
  }
  return kernel; // NOLINT(bugprone-return-const-ref-from-parameter): the AST owns it.
}

std::optional<unsigned> requiredSubGroupOf(const FunctionDecl &kernel) {
  const ASTContext &ast = kernel.getASTContext();
  const SourceManager &sources = ast.getSourceManager();
  const FunctionDecl &author = authorOf(kernel);
  if (!author.getBody())
    return std::nullopt;
  const auto [file, end] = sources.getDecomposedExpansionLoc(author.getBody()->getBeginLoc());
  const StringRef before = sources.getBufferData(file).take_front(end);
  const StringRef head = before.substr(before.find_last_of(";{}") + 1);
  const StringRef argument = head.split("reqd_sub_group_size").second.split('(').second.split(')').first.trim();
  std::optional<int64_t> size;
  if (int64_t number = 0; llvm::to_integer(argument, number))
    size = number;
  for (const DeclContext *scope = &author; scope && !size && !argument.empty(); scope = scope->getParent())
    for (const Decl *decl : usersDeclarationsIn(*scope))
      if (const auto *constant = dyn_cast<VarDecl>(decl);
          constant && constant->hasInit() && plainName(*constant) == argument)
        size = constantOf(*constant->getInit(), ast);
  return size && llvm::is_contained({8, 16, 32}, *size) ? std::optional<unsigned>(*size) : std::nullopt;
}

std::string kernelNameOf(const FunctionDecl &kernel) {
  const FunctionDecl &author = authorOf(kernel);
  if (&author == &kernel)
    return displayName(kernel);
  if (!isLambdaCallOperator(&author))
    return cast<CXXMethodDecl>(author).getParent()->getQualifiedNameAsString();
  if (const FunctionDecl *callee = onlyCalleeOf(author))
    return displayName(*callee);
  for (const DeclContext *scope = author.getParent(); scope; scope = scope->getParent())
    if (const auto *holder = dyn_cast<FunctionDecl>(scope); holder && !isLambdaCallOperator(holder))
      return displayName(*holder);
  return "lambda";
}

} // namespace warplint
