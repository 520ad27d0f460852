#include "checks/verify/lower/Entries.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/instances/Instances.h"
#include "checks/program/Offload.h"
#include "checks/program/UnitIndex.h"
#include "checks/verify/lower/Lowering.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/Sequence.h>

namespace warplint::verify {
using namespace clang;
namespace {

using Declarations = std::vector<const Decl *>;

void listDeclarations(const DeclContext &scope, Declarations &all) {
  for (const Decl *declared : usersDeclarationsIn(scope)) {
    all.push_back(declared);
    const auto *classes = dyn_cast<ClassTemplateDecl>(declared);
    if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declared))
      listDeclarations(*cast<DeclContext>(declared), all);
    else if (classes && classes->specializations().empty())
      listDeclarations(*classes->getTemplatedDecl(), all);
  }
}

Routine routineOf(const FunctionDecl &kernel, Tables &tables) {
  Lowering lowering(tables, /*isDevice=*/true);
  Emitter &code = lowering.code;
  std::vector<Register> arguments;
  code.place = tables.placeAt(kernel.getLocation());
  for (const ParmVarDecl *parameter : kernel.parameters()) {
    const QualType type = parameter->getType();
    const Routine::Parameter &own = code.routine.parameters.emplace_back(
        code.fresh(), scalarOf(type, tables.ast).value_or(Scalar::UInt64),
        type->isRecordType() ? sizeOf(type, tables.ast) : 0, type.isRestrictQualified(),
        type->isPointerType() && !type->getPointeeType().isConstQualified());
    arguments.push_back(own.own);
    if (type->isRecordType() && !type.isConstQualified()) {
      arguments.back() = lowering.local(parameter->getNameAsString(), type).base;
      lowering.copy({arguments.back()}, {own.own}, type);
    }
  }
  lowering.invoke(kernel, std::nullopt, arguments, std::nullopt);
  code.emit({Op::End});
  lowering.lowerCallees();
  code.routine.name = kernelNameOf(kernel);
  if (const auto *bounds = kernel.getAttr<CUDALaunchBoundsAttr>())
    code.routine.mostThreads =
        std::min(constantOf(*bounds->getMaxThreads(), tables.ast).value_or(INT64_MAX), code.routine.mostThreads);
  if (const auto *cluster = kernel.getAttr<CUDAClusterDimsAttr>())
    for (const auto [size, given] :
         llvm::zip(code.routine.cluster, std::array{cluster->getX(), cluster->getY(), cluster->getZ()}))
      size = given ? std::max<int64_t>(constantOf(*given, tables.ast).value_or(1), 1) : 1;
  return code.finish();
}

/// Reads the entry's arguments from their inputs, and calls or launches it.
void callEntry(const FunctionDecl &entry, Lowering &host) {
  Emitter &code = host.code;
  Program &program = host.tables.program;
  const auto input = [&](const std::string &name, QualType type, bool isKept) {
    const unsigned layout = host.tables.layoutOf(type);
    program.parameters.push_back({name, layout, isKept});
    return Address{code.number(addressOf(kInputs + program.parameters.size() - 1))};
  };
  std::vector<Register> arguments;
  for (const ParmVarDecl *parameter : entry.parameters().drop_back(host.tables.source.addedParameters)) {
    const QualType type = parameter->getType();
    const std::string name = parameter->getName().empty() ? "argument " + std::to_string(arguments.size() + 1)
                                                          : parameter->getNameAsString();
    // A program's command line cannot be made up.
    if (entry.isMain()) {
      arguments.push_back(code.constant({0, kUndecided}));
      continue;
    }
    const Address own = input(name, type.getNonReferenceType(), type->isReferenceType());
    const std::optional<Scalar> scalar = type->isReferenceType() ? std::nullopt : scalarOf(type, host.ast);
    arguments.push_back(scalar ? code.load(own, *scalar) : own.base);
  }
  const auto *method = dyn_cast<CXXMethodDecl>(&entry);
  std::optional<Register> self;
  if (method && method->isImplicitObjectMemberFunction())
    self = input("this", method->getFunctionObjectParameterType(), true).base;
  const QualType type = entry.getReturnType();
  const Address result = input("the result", type, true);
  if (program.isKernel) {
    std::vector<Register> operands{code.number(host.tables.kernelOf(entry))};
    for (const unsigned index : llvm::seq(kShapeNumbers))
      operands.push_back(host.callLibrary("<shape>", code.number(index)));
    operands.push_back(code.number(0));
    llvm::append_range(operands, arguments);
    for (const size_t index : llvm::seq(host.tables.source.addedParameters))
      operands.push_back(host.callLibrary("<shape>", code.number(kShapeNumbers + index)));
    host.callLibrary("<launch>", operands);
    return;
  }
  const Register returned =
      host.invoke(entry, self, arguments, type->isRecordType() ? std::optional(result) : std::nullopt);
  if (const std::optional<Scalar> scalar = scalarOf(type, host.ast))
    code.store(result, {returned, *scalar});
}

void initialiseGlobal(const VarDecl &variable, Lowering &host) {
  const QualType type = variable.getType();
  const Address address{host.code.number(host.tables.globalOf(variable))};
  host.initialise(address, type, *variable.getInit());
  // Other code may have changed it, so no arm that it turns off is dead.
  if (const std::optional<Scalar> scalar = scalarOf(type, host.ast);
      scalar && !type.isConstQualified() && !type->isPointerType() && !variable.isStaticLocal())
    host.code.store(address, {host.code.compute({.op = Op::Vary, .a = host.code.load(address, *scalar)}), *scalar});
}

/// The code is the initialisers, an `End`, and then for ever a call of the entry and an `End`.
void lowerProgram(const FunctionDecl &entry, Tables &tables) {
  Lowering host(tables, /*isDevice=*/false);
  Emitter &code = host.code;
  const Emitter::Label start = code.label();
  Emitter::Label next = code.label();
  code.jump(start);
  code.bind(next);
  code.emit({Op::End});
  code.place = tables.placeAt(entry.getLocation());
  if (const FunctionDecl *definition = tables.definitionOf(entry)) {
    callEntry(*definition, host);
  } else {
    tables.program.parameters.push_back({"the result", tables.layoutOf(tables.ast.VoidTy)});
    tables.program.isComplete = false;
    host.stop("is a template that nothing instantiates, and no plausible arguments fit");
  }
  code.jump(next);
  std::vector<Routine> &routines = tables.program.routines;
  routines.emplace_back();
  for (host.lowerCallees(); routines.size() <= tables.kernels.size() || !tables.uninitialised.empty();
       host.lowerCallees())
    if (routines.size() <= tables.kernels.size()) {
      routines.push_back(routineOf(*tables.kernels[routines.size() - 1], tables));
    } else {
      // What an initialiser needs is found after it, and so runs ahead of it.
      const VarDecl &variable = *tables.uninitialised.back();
      const Emitter::Label own = code.label();
      tables.uninitialised.pop_back();
      code.bind(own);
      initialiseGlobal(variable, host);
      code.jump(std::exchange(next, own));
    }
  code.bind(start);
  code.jump(next);
  routines.front() = code.finish();
}

bool startsWork(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  const StringRef name = callee ? plainName(*callee) : "";
  return isa<CUDAKernelCallExpr>(call) || kernelBehind(call) || name.starts_with("cudaLaunch") ||
         name.starts_with("hipLaunch") ||
         (name.starts_with("cublas") && (name.contains("gem") || name.contains("Gem") || name.contains("Matmul")));
}

bool holdsLaunch(const Stmt *stmt) {
  return stmt && (isa<CUDAKernelCallExpr>(stmt) || llvm::any_of(stmt->children(), holdsLaunch));
}

/// Each with whether it launches a kernel itself.
llvm::MapVector<const FunctionDecl *, bool> findLaunchers(const UnitIndex &index) {
  llvm::MapVector<const FunctionDecl *, bool> launchers;
  for (const CallSite &site : index.hostCalls())
    if (startsWork(*site.call))
      launchers[site.caller] = true;
  for (size_t next = 0; next < launchers.size(); ++next) {
    const auto [function, launches] = launchers.begin()[next];
    for (const CallSite &site : index.callersOf(*function))
      launchers[site.caller] |= launches && isLambdaCallOperator(function);
  }
  launchers.remove_if([](const auto &each) { return isLambdaCallOperator(each.first); });
  return launchers;
}

/// The instances that stand for a template with none, or the template itself if there can be none.
std::vector<const FunctionDecl *> standInsFor(const FunctionDecl &pattern, ParsedUnit &unit) {
  std::vector<const FunctionDecl *> instances = guessInstances(pattern, unit).instances;
  instances.resize(std::clamp<size_t>(instances.size(), 1, 2), &pattern);
  return instances;
}

Device deviceOf(const Target &target) {
  // The driver keeps 1 KiB of each block's shared memory.
  return {target.gpu.processors, target.capability, (target.sharedKiB - (target.capability >= 80 ? 1 : 0)) * 1024,
          target.residentWarps * target.warpSize, target.warpSize};
}

Declarations declarationsOf(const ASTContext &ast) {
  Declarations declarations;
  listDeclarations(*ast.getTranslationUnitDecl(), declarations);
  return declarations;
}

Entry lowerEntry(const FunctionDecl &function, const Source &source, const Declarations &declarations,
                 const Target &target) {
  for (Addressed addressed;;) {
    const size_t known = addressed.size();
    Tables tables(source, addressed);
    Program &program = tables.program;
    program.name = displayName(function);
    program.place = placeOf(function.getLocation(), source.ast);
    program.device = deviceOf(target);
    program.isKernel = isKernel(function);
    lowerProgram(function, tables);
    if (addressed.size() != known)
      continue;
    for (const Decl *declared : declarations)
      if (const auto *variable = dyn_cast<VarDecl>(declared))
        program.declared.insert(variable->getQualifiedNameAsString());
    return {&function,
            std::move(program),
            {tables.kernels.begin(), tables.kernels.end()},
            {tables.functions.begin(), tables.functions.end()}};
  }
}

} // namespace

Program lowerKernel(const FunctionDecl &kernel, const ParseErrors &errors, const Target &target,
                    size_t addedParameters) {
  ASTContext &ast = kernel.getASTContext();
  return lowerEntry(kernel, {ast, errors, nullptr, addedParameters}, declarationsOf(ast), target).program;
}

std::vector<Entry> lowerEntries(ParsedUnit &unit, const Target &target) {
  const Declarations declarations = declarationsOf(unit.ast);
  const UnitIndex index(unit.ast);
  std::vector<Entry> entries;
  llvm::DenseSet<const FunctionDecl *> reached;
  const auto add = [&](const FunctionDecl &function, bool launches) {
    entries.push_back(lowerEntry(function, {unit.ast, unit.errors, &unit}, declarations, target));
    entries.back().launches = launches;
    for (const FunctionDecl *each : entries.back().reached)
      reached.insert_range(std::array<const FunctionDecl *, 2>{each, each->getTemplateInstantiationPattern()});
  };
  for (const auto [function, launches] : findLaunchers(index))
    add(*function, launches);
  for (const Decl *declared : declarations)
    if (const FunctionDecl *pattern = declared->getAsFunction();
        pattern && pattern->isDependentContext() && pattern->doesThisDeclarationHaveABody() &&
        !reached.contains(pattern) && holdsLaunch(pattern->getBody()))
      for (const FunctionDecl *instance : standInsFor(*pattern, unit))
        add(*instance, true);
  for (const bool isPattern : {false, true})
    for (const FunctionDecl *kernel : index.kernels())
      if (kernel->isDependentContext() == isPattern && !isOffload(*kernel) && !reached.contains(kernel) &&
          !reached.contains(kernel->getDefinition()))
        for (const FunctionDecl *instance : isPattern ? standInsFor(*kernel, unit) : std::vector{kernel})
          add(*instance, true);
  return entries;
}

} // namespace warplint::verify
