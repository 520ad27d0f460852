#include "checks/program/Program.h"

#include "checks/ast/Source.h"
#include "checks/program/HostEvaluator.h"
#include "checks/program/Offload.h"

using namespace clang;

namespace warplint {

std::optional<Program::Step::Kind> kindOfStep(const CallExpr &call, const ASTContext &ast) {
  using Kind = Program::Step::Kind;
  if (isa<CUDAKernelCallExpr>(call) || kernelBehind(call))
    return Kind::Launch;
  if (!call.getDirectCallee())
    return Kind::Unknown;
  const FunctionDecl &callee = *call.getDirectCallee();
  StringRef name = plainName(callee);
  if (name.consume_front("__warplint_"))
    return call.getNumArgs() != 3 ? std::nullopt
                                  : llvm::StringSwitch<std::optional<Kind>>(name)
                                        .Case("map", Kind::Map)
                                        .Case("hold", Kind::Hold)
                                        .Default(std::nullopt);
  const std::string lower = name.lower();
  if (name == "now" || llvm::any_of(std::array{"time", "clock", "nvtx"},
                                    [&](StringRef word) { return StringRef(lower).contains(word); }))
    return Kind::Timer;
  if (name.consume_front("cuda") || name.consume_front("hip"))
    return llvm::StringSwitch<std::optional<Kind>>(name)
        .Cases({"DeviceSynchronize", "StreamSynchronize", "ThreadSynchronize", "EventSynchronize"}, Kind::Wait)
        .Cases({"Memcpy", "MemcpyFromSymbol", "MemcpyToSymbol"}, Kind::BlockingCopy)
        .Cases({"MemcpyAsync", "MemcpyFromSymbolAsync", "MemcpyToSymbolAsync"}, Kind::AsyncCopy)
        .Cases({"Memset", "MemsetAsync"}, Kind::Fill)
        .Cases({"Malloc", "MallocPitch", "MallocManaged", "MallocAsync"}, Kind::Allocate)
        .Cases({"Free", "FreeAsync"}, Kind::Free)
        .Cases({"GetLastError", "PeekAtLastError", "GetErrorString", "GetErrorName", "EventRecord"}, std::nullopt)
        .Default(Kind::Unknown);
  const bool isPlain = callee.isInStdNamespace() || callee.getBuiltinID() != 0 || callee.isOverloadedOperator() ||
                       isa<CXXMethodDecl>(callee) || name.ends_with("printf") || name == "min" || name == "max";
  return isPlain && !isUserCode(callee.getLocation(), ast) ? std::nullopt : std::optional(Kind::Unknown);
}

static bool followsPointer(const Stmt &part, const ASTContext &ast) {
  if (const auto *call = dyn_cast<CallExpr>(&part)) {
    const FunctionDecl *callee = call->getDirectCallee();
    return !kindOfStep(*call, ast) && !plainName(*callee).starts_with("cuda") &&
           !plainName(*callee).starts_with("hip") && !plainName(*callee).ends_with("printf") &&
           llvm::any_of(call->arguments(), [](const Expr *argument) {
             const QualType type = argument->getType()->getPointeeType();
             return argument->isPRValue() && !type.isNull() && !type->isCharType() && !type->isFunctionType();
           });
  }
  if (const auto *name = dyn_cast<DeclRefExpr>(&part))
    return isa<VarDecl>(name->getDecl()) && name->getDecl()->hasAttr<CUDADeviceAttr>() &&
           !cast<VarDecl>(name->getDecl())->getType().isConstQualified();
  const auto *element = dyn_cast<ArraySubscriptExpr>(&part);
  const auto *unary = dyn_cast<UnaryOperator>(&part);
  const auto *member = dyn_cast<MemberExpr>(&part);
  return ((element && !element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType()) ||
          (unary && unary->getOpcode() == UO_Deref) || (member && member->isArrow() && !member->isImplicitAccess())) &&
         !cast<Expr>(part).getType()->isPointerType();
}

static bool mayReach(const Stmt *code, const ASTContext &ast, llvm::SmallPtrSetImpl<const FunctionDecl *> &seen) {
  if (!code)
    return false;
  // An element's address is only arithmetic.
  if (const auto *address = dyn_cast<UnaryOperator>(code); address && address->getOpcode() == UO_AddrOf)
    code = address->getSubExpr()->IgnoreParens();
  else if (followsPointer(*code, ast))
    return true;
  const FunctionDecl *callee = isa<CallExpr>(code)           ? cast<CallExpr>(code)->getDirectCallee()
                               : isa<CXXConstructExpr>(code) ? cast<CXXConstructExpr>(code)->getConstructor()
                                                             : nullptr;
  return (callee && !isKernel(*callee) && isUserCode(callee->getLocation(), ast) && seen.insert(callee).second &&
          mayReach(callee->getBody(), ast, seen)) ||
         llvm::any_of(code->children(), [&](const Stmt *child) { return mayReach(child, ast, seen); });
}

bool mayReachDeviceMemory(const Stmt &code, const ASTContext &ast) {
  llvm::SmallPtrSet<const FunctionDecl *, 8> seen;
  return mayReach(&code, ast, seen);
}

Program Program::of(const FunctionDecl &entry, const UnitIndex &index) {
  Facts facts(index.context);
  return HostEvaluator(facts, index).survey(entry);
}

bool Program::isInvariant(TermId value, const Loop &loop) const {
  const llvm::SmallBitVector parts = terms.partsOf(value);
  return llvm::none_of(parts.set_bits(), [&](TermId part) { return part >= loop.firstTerm && terms[part].isOpen(); });
}

std::optional<Program::BufferId> Program::bufferOf(TermId pointer) const {
  while (terms[pointer].kind == Term::Kind::Binary && (terms[pointer].op == Op::Add || terms[pointer].op == Op::Sub))
    pointer = terms[pointer].operands[0];
  return terms[pointer].kind == Term::Kind::Pointer ? std::optional(pointer) : std::nullopt;
}

bool Program::isPrivateTo(BufferId buffer, llvm::ArrayRef<Step> users) const {
  const auto own = buffers.find(buffer);
  return own != buffers.end() && own->second.bytes && !own->second.escapes &&
         llvm::none_of(steps, [&](const Step &step) {
           return step.kind != Step::Kind::Free && (&step < users.begin() || &step >= users.end()) &&
                  terms.partsOf(step.arguments).test(buffer);
         });
}

bool Program::areEqual(llvm::ArrayRef<TermId> first, llvm::ArrayRef<TermId> second) const {
  constexpr uint64_t kTries = 3, kSizes = 1 << 20;
  std::vector<int64_t> values(terms.size());
  return llvm::all_of(llvm::seq(kTries), [&](uint64_t attempt) {
    for (const auto [id, term] : llvm::enumerate(terms.all()))
      values[id] = convert(static_cast<int64_t>(scramble(id * kTries + attempt) % kSizes), kLong, term.type);
    terms.evaluate(values);
    return llvm::equal(first, second, [&](TermId a, TermId b) { return values[a] == values[b]; });
  });
}

} // namespace warplint
