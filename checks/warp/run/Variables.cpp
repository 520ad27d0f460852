// Names, and the storage behind them.
#include "checks/warp/run/Warp.h"

#include <clang/AST/ASTLambda.h>

namespace warplint {
using namespace clang;

namespace {

/// Larger constant tables are treated as data.
constexpr int64_t kLargestKnownTable = 1024;

/// Whether it is a short table in constant memory that the host does not fill again. Clang notes the host's uses only
/// of what it has parsed itself, and so not for precompiled headers.
bool keepsInitialiser(const VarDecl &variable, Model &model) {
  constexpr int64_t kMostBytes = 256;
  return variable.hasAttr<CUDAConstantAttr>() && isa_and_nonnull<InitListExpr>(variable.getInit()) &&
         variable.isFirstDecl() && model.bytesOf(variable.getType()) <= kMostBytes &&
         model.ast.getSourceManager().isInMainFile(variable.getLocation()) &&
         !model.ast.CUDADeviceVarODRUsedByHost.contains(&variable);
}

} // namespace

const FunctionDecl *Variables::functionAt(const Value &pointer) const {
  const auto index = static_cast<uint64_t>(~pointer.number);
  return pointer.isConstant() && index < functions.size() ? functions[index] : nullptr;
}

void Variables::bindArguments() {
  for (const KernelEntry::Input &input : warp.entry.inputs) {
    const Value address = warp.memory.allocate(input.variable->getType());
    warp.memory.locals.fill(address, {.from = Provenance::guessed()});
    warp.stack.frame->addresses[input.variable] = address;
    warp.memory.locals.tagAt(address) = dyn_cast<ParmVarDecl>(input.variable);
  }
  for (const auto [index, argument] : llvm::enumerate(warp.scenario.arguments)) {
    Value value{.number = argument.number, .from = Provenance::givenArgument()};
    const bool isPointer = argument.type->isPointerType() || argument.type->isReferenceType();
    const ValueDecl *variable = warp.entry.inputs[argument.parameter].variable;
    const Space space = argument.isLocal ? Space::Shared : warp.entry.inputs[argument.parameter].space;
    if (isPointer && (!argument.isNull || space == Space::Shared)) {
      value = warp.memory.offsetBy(
          warp.memory.regionStart({space, argument.name, nullptr, warp.model.bytesOf(argument.type->getPointeeType()),
                                   argument.type.isRestrictQualified() && argument.type == variable->getType()}),
          argument.number);
      value.from.comeFromArgument();
    } else if (argument.sampled) {
      value.from = Provenance::sampledArgument(index, argument.type->isFloatingType(), argument.free);
    }
    warp.memory.locals.write(warp.memory.offsetBy(warp.stack.frame->addresses[variable], argument.offset),
                             warp.model.scalarType(argument.type), value, warp.writer.active, warp.writer.active);
  }
}

Value Variables::addressOfVariable(const ValueDecl &decl, const Expr &use) {
  if (const auto found = warp.stack.frame->addresses.find(&decl); found != warp.stack.frame->addresses.end())
    return found->second;
  if (const std::optional<Value> captured = addressOfCapture(&decl, use))
    return *captured;
  if (const auto *binding = dyn_cast<BindingDecl>(&decl))
    return warp.expressions.addressOf(binding->getBinding());
  if (const auto *function = dyn_cast<FunctionDecl>(&decl)) {
    functions.push_back(function);
    return constantValue(-static_cast<int64_t>(functions.size()));
  }
  const auto *variable = dyn_cast<VarDecl>(&decl);
  if (!variable || variable->isInvalidDecl())
    return opaqueValue();
  if (const auto found = statics.find(variable); found != statics.end())
    return found->second;
  statics[variable] = opaqueValue();
  const Value address = addressOfStatic(*variable);
  return statics[variable] = address;
}

std::optional<Value> Variables::addressOfCapture(const ValueDecl *variable, const Expr &use) {
  if (!isLambdaCallOperator(warp.stack.frame->function))
    return std::nullopt;
  const CXXRecordDecl *closure = cast<CXXMethodDecl>(warp.stack.frame->function)->getParent();
  for (const auto [capture, field] : llvm::zip(closure->captures(), closure->fields())) {
    if (variable ? !capture.capturesVariable() || capture.getCapturedVar() != variable : !capture.capturesThis())
      continue;
    const Value address = warp.memory.offsetBy(warp.stack.frame->self, warp.model.offsetOf(*field));
    const bool isIndirect = variable ? field->getType()->isReferenceType() : field->getType()->isPointerType();
    return isIndirect ? warp.memory.load(address, warp.ast.VoidPtrTy, {use}) : address;
  }
  return std::nullopt;
}

Value Variables::addressOfIndex(IndexVariable variable) {
  const Scenario &scenario = warp.scenario;
  const Value address = warp.memory.locals.allocate(3 * sizeof(uint32_t), warp.writer.launched, /*permanent=*/true);
  int64_t threadsBefore = 1;
  for (const unsigned axis : warp.entry.laneOrder) {
    Value value;
    switch (variable) {
    case IndexVariable::Thread:
      value = warp.lanes.generate(Provenance::threadIndex(axis, scenario.block[axis] > 1), [&](unsigned lane) {
        return (warp.writer.trace.warp * warp.lanes.width + lane) / threadsBefore % scenario.block[axis];
      });
      break;
    case IndexVariable::Block:
      value = {scenario.blockIndex[axis], nullptr, Provenance::blockIndex(axis, scenario.grid[axis] > 1)};
      break;
    case IndexVariable::BlockSize: value = {scenario.block[axis], nullptr, Provenance::blockSize()}; break;
    case IndexVariable::ClusterSize: value = {warp.entry.cluster[axis], nullptr, Provenance::blockSize()}; break;
    case IndexVariable::GridSize: value = {scenario.grid[axis], nullptr, Provenance::gridSize()}; break;
    }
    threadsBefore *= scenario.block[axis];
    warp.memory.locals.write(warp.memory.offsetBy(address, static_cast<int64_t>(axis * sizeof(uint32_t))), kUnsigned,
                             value, warp.writer.launched, warp.writer.launched);
  }
  return address;
}

Value Variables::copyOfInitialiser(QualType type, const Expr &init) {
  const Value address = warp.memory.locals.allocate(warp.model.bytesOf(type), warp.writer.launched, /*permanent=*/true);
  const llvm::SaveAndRestore everyLane(warp.writer.active, warp.writer.launched);
  if (const std::optional<int64_t> number = warp.model.constantOf(init))
    warp.memory.store(address, type, constantValue(*number), {init});
  else
    warp.objects.initialize(address, type, &init);
  return address;
}

Value Variables::addressOfStatic(const VarDecl &variable) {
  if (const std::optional<IndexVariable> index =
          warp.model.isUsers(variable) ? std::nullopt : warp.entry.language->indexVariableOf(variable))
    return addressOfIndex(*index);
  const std::string name = plainName(variable).str();
  if (isShared(variable)) {
    const auto isNamesake = [&](const VarDecl *other) {
      return other != &variable && !variable.hasExternalStorage() && other->getLocation() == variable.getLocation();
    };
    const auto namesakes = static_cast<unsigned>(llvm::count_if(llvm::make_first_range(statics), isNamesake));
    return warp.memory.regionStart({Space::Shared, name, &variable, 1, /*isExclusive=*/true, namesakes});
  }

  const QualType type = variable.getType();
  const Expr *init = isa<ParmVarDecl>(variable) ? nullptr : variable.getAnyInitializer();
  if (init && type.isConstant(warp.ast) && !init->isValueDependent() && warp.model.bytesOf(type) <= kLargestKnownTable)
    return copyOfInitialiser(type, *init);
  if (variable.hasLocalStorage() || type->isReferenceType())
    return opaqueValue();
  Value start =
      warp.memory.regionStart({warp.entry.language->spaceOf(variable), name, &variable, 1, /*isExclusive=*/true});
  if (const unsigned bits = variable.getMaxAlignment())
    start.from.alignTo(bits / CHAR_BIT);
  if (!warp.options.captured && keepsInitialiser(variable, warp.model))
    warp.memory.knownTables[start.from.region] = copyOfInitialiser(type, *init);
  if (const auto upload = warp.scenario.uploads.find(variable.getQualifiedNameAsString());
      !warp.options.captured && upload != warp.scenario.uploads.end())
    for (const auto [offset, number] : upload->second)
      warp.memory.uploaded[start.number + offset] = number;
  return warp.options.captured ? warp.memory.offsetBy(start, warp.options.captured->addressOf(name)) : start;
}

void Variables::declare(const VarDecl &variable) {
  if (!variable.hasLocalStorage() || isShared(variable))
    return;
  const QualType type = variable.getType();
  const Expr *init = variable.getInit();
  if (type->isReferenceType()) {
    const Value referent = warp.expressions.addressOf(init);
    warp.stack.frame->addresses[&variable] = referent;
  } else {
    const Value address = warp.memory.allocate(type);
    warp.stack.frame->addresses[&variable] = address;
    warp.memory.locals.tagAt(address) = &variable;
    if (const auto number = variable.isConstexpr() && init ? warp.model.constantOf(*init) : std::nullopt)
      warp.memory.store(address, type, constantValue(*number), {*init});
    else
      warp.objects.initialize(address, type, init);
  }
  if (const auto *parts = dyn_cast<DecompositionDecl>(&variable))
    for (const BindingDecl *binding : parts->bindings())
      if (const VarDecl *holder = binding->getHoldingVar())
        declare(*holder);
}

} // namespace warplint
