// Variables, and reads and writes of memory.
#include "checks/ast/Source.h"
#include "checks/warp/Interpreter.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace warplint {
using namespace clang;
namespace {

using P = Provenance;

constexpr int64_t kAllocationAlignment = 256;
/// Larger constant tables are treated as data.
constexpr int64_t kLargestKnownTable = 1024;
/// How far back a chain of loads is searched for its own site.
constexpr unsigned kLongestCycle = 8;

} // namespace

Value Interpreter::allocate(QualType type) { return locals.allocate(bytesOf(type), active); }

Value Interpreter::regionStart(Region region) {
  // The compiler places shared arrays itself, and aligns them as it needs; of a buffer it knows nothing.
  const uint8_t knownBits = region.space == Space::Shared ? 64 : 0;
  const RegionId id = model.sites.idOf(std::move(region));
  return {.number = model.sites.baseOf(id), .from = {.region = id, .knownBits = knownBits}};
}

void Interpreter::bindArguments(const FunctionDecl &kernel) {
  for (const ParmVarDecl *parameter : kernel.parameters()) {
    const Value address = allocate(parameter->getType());
    locals.fill(address, {.from = {.flags = P::Guessed, .knownBits = 0}});
    frame->addresses[parameter] = address;
  }
  for (const auto [index, argument] : llvm::enumerate(observations.scenario.arguments)) {
    Value value{.number = argument.number, .from = {.knownBits = 0}};
    const bool isPointer = argument.type->isPointerType() || argument.type->isReferenceType();
    const ParmVarDecl &parameter = *kernel.getParamDecl(argument.parameter);
    const Space space = isAnnotated(parameter, "warplint.local")      ? Space::Shared
                        : isAnnotated(parameter, "warplint.constant") ? Space::Constant
                                                                      : Space::Global;
    if (isPointer && (!argument.isNull || space == Space::Shared))
      value = offsetBy(regionStart({space, argument.name, nullptr, bytesOf(argument.type->getPointeeType())}),
                       argument.number);
    value.from.flags = P::Argument;
    if (argument.sampled) {
      value.from.flags |= argument.type->isFloatingType() ? P::Guessed : P::Sampled;
      value.from.arguments = index < 64 ? uint64_t{1} << index : 0;
      value.from.argument = static_cast<int16_t>(argument.free ? index : -1);
    }
    locals.write(offsetBy(frame->addresses[&parameter], argument.offset), scalarType(argument.type), value, active,
                 active);
  }
}

Value Interpreter::addressOfVariable(const ValueDecl &decl, const Expr &use) {
  if (const auto found = frame->addresses.find(&decl); found != frame->addresses.end())
    return found->second;
  if (const std::optional<Value> captured = addressOfCapture(&decl, use))
    return *captured;
  if (const auto *binding = dyn_cast<BindingDecl>(&decl))
    return addressOf(binding->getBinding());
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

std::optional<Value> Interpreter::addressOfCapture(const ValueDecl *variable, const Expr &use) {
  if (!isLambdaCallOperator(frame->function))
    return std::nullopt;
  const CXXRecordDecl *closure = cast<CXXMethodDecl>(frame->function)->getParent();
  for (const auto [capture, field] : llvm::zip(closure->captures(), closure->fields())) {
    if (variable ? !capture.capturesVariable() || capture.getCapturedVar() != variable : !capture.capturesThis())
      continue;
    const Value address = offsetBy(frame->self, model.offsetOf(*field));
    const bool isIndirect = variable ? field->getType()->isReferenceType() : field->getType()->isPointerType();
    return isIndirect ? load(address, ast.VoidPtrTy, {use}) : address;
  }
  return std::nullopt;
}

std::optional<Value> Interpreter::builtinVariable(const VarDecl &variable) {
  const StringRef name = plainName(variable);
  if (model.isUsers(variable) || !llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"}, name))
    return std::nullopt;
  const Scenario &scenario = observations.scenario;
  const Value address = locals.allocate(3 * sizeof(uint32_t), launched, /*permanent=*/true);
  int64_t threadsBefore = 1;
  for (unsigned axis = 0; axis < 3; threadsBefore *= scenario.block[axis++]) {
    Value value;
    if (name == "threadIdx") {
      const Step step{scenario.block[axis] > 1 ? 1U : 0U, axis == 0 ? Step::ThreadX : Step::ThreadYZ};
      value = lanes.generate({.flags = uint32_t{P::ThreadX} << axis, .step = step}, [&](unsigned lane) {
        const int64_t before = scenario.swapsAxes && axis < 2 ? scenario.block[0] / threadsBefore : threadsBefore;
        return (warp * lanes.width + lane) / before % scenario.block[axis];
      });
    } else if (name == "blockIdx") {
      const Step step{scenario.grid[axis] > 1 ? 1U : 0U, Step::Block};
      value = {scenario.blockIndex[axis], nullptr, {.flags = uint32_t{P::BlockX} << axis, .step = step}};
    } else if (name == "blockDim") {
      value = {scenario.block[axis], nullptr, {.flags = P::BlockSize}};
    } else {
      value = {scenario.grid[axis], nullptr, {.flags = P::GridSize}};
    }
    value.from.knownBits = 0;
    locals.write(offsetBy(address, static_cast<int64_t>(axis * sizeof(uint32_t))), kUnsigned, value, launched,
                 launched);
  }
  return address;
}

Value Interpreter::addressOfStatic(const VarDecl &variable) {
  if (const std::optional<Value> builtin = builtinVariable(variable))
    return *builtin;
  const std::string name = plainName(variable).str();
  if (isShared(variable))
    return regionStart({Space::Shared, name, &variable});

  const QualType type = variable.getType();
  const Expr *init = isa<ParmVarDecl>(variable) ? nullptr : variable.getAnyInitializer();
  if (init && type.isConstant(ast) && !init->isValueDependent() && bytesOf(type) <= kLargestKnownTable) {
    const Value address = locals.allocate(bytesOf(type), launched, /*permanent=*/true);
    const llvm::SaveAndRestore everyLane(active, launched);
    if (const std::optional<int64_t> number = model.constantOf(*init))
      store(address, type, constantValue(*number), {*init});
    else
      initialize(address, type, init);
    return address;
  }
  if (variable.hasLocalStorage() || type->isReferenceType())
    return opaqueValue();
  return regionStart({variable.hasAttr<CUDAConstantAttr>() || isAnnotated(variable, "warplint.constant")
                          ? Space::Constant
                          : Space::Global,
                      name, &variable});
}

Request *Interpreter::request(Request::Kind kind, const Value &address, unsigned width, const Expr &site) {
  if (address.from.region < kFirstRegion || active == 0 ||
      model.sites.region(address.from.region).space == Space::Constant)
    return nullptr;
  constexpr unsigned kWidest = 16;
  // A thin wrapper's access is the caller's doing; what a library does deep inside is not.
  constexpr unsigned kThinWrapperDepth = 2;
  spend(1);
  requests.push_back({.kind = kind,
                      .sites = {siteOf(kind == Request::Kind::Load ? Site::Kind::Load : Site::Kind::Store, site, site)},
                      .address = address,
                      .active = active,
                      .width = std::bit_floor(std::clamp(width, 1U, kWidest)),
                      .weight = weight,
                      .uncertain = uncertain || frame->libraryDepth > kThinWrapperDepth});
  return &requests.back();
}

const LoadEvent *Interpreter::recordLoad(Request &request, bool needed) {
  const SiteId site = request.sites.front();
  const LoadEvent *source = request.address.from.load;
  const LoadEvent *earlier = source;
  for (unsigned distance = 0; earlier && earlier->site != site && distance < kLongestCycle; ++distance)
    earlier = earlier->source;
  if (earlier && earlier->site == site) {
    observations.accesses[site].chained += weight;
    if (earlier->field)
      earlier->field->isLink = true;
  }
  request.event = &loads.emplace_back(site, source, source ? source->depth + 1 : 1, needed, &request - requests.data());
  return request.event;
}

void Interpreter::readSurveyed(Value &value, const Request &request, QualType type) {
  const Value &address = request.address;
  const bool isPointer = value.from.region >= kFirstRegion;
  SurveyedField *&field = loads.back().field;
  value = lanes.generate(value.from, [&](unsigned lane) {
    const int64_t at = address.at(hasLane(active, lane) ? lane : std::countr_zero(active));
    const auto [read, number] =
        model.survey->read(request.sites.front(), address.from.region, at, scalarType(type), isPointer);
    field = field ? field : read;
    read->peers.insert(field);
    return number + (isPointer ? model.sites.baseOf(value.from.region) : 0);
  });
}

void Interpreter::noteIfLost(const Value &address, const Expr &site) {
  // A local's bit-fields are not followed either, but are no traffic. An argument with no region is null.
  if (address.from.region == kNoRegion && address.from.has(P::Opaque) && !address.from.has(P::Argument) &&
      active != 0 && observations.gap.empty() && !site.refersToBitField() &&
      !isa<DeclRefExpr>(site.IgnoreParenImpCasts())) {
    const Expr &shown = frame->userCall ? *frame->userCall : site;
    const Place place = placeOf(shown.getExprLoc(), ast);
    noteGap(llvm::formatv("{0}:{1}: it is not known which memory `{2}` is in", llvm::sys::path::filename(place.file),
                          place.line, spell(shown, ast)));
  }
}

Value Interpreter::load(const Value &address, QualType type, const Access &access) {
  const ScalarType scalar = scalarType(type);
  if (address.from.region == kLocalRegion) {
    const Value value = locals.read(address, scalar, active);
    if (value.from.load && !access.lazy)
      value.from.load->needed = true;
    observations.threadAxes |= value.from.flags & P::Thread;
    return value;
  }
  noteIfLost(address, access.site);
  if (address.from.region == kNoRegion && !address.from.has(P::Loaded))
    return opaqueValue();

  Value value = lanes.dataAt(address, active, scalar);
  if (type->isPointerType() || type->isReferenceType()) {
    const Value start = regionStart({Space::Global, "", nullptr, bytesOf(type->getPointeeType())});
    value = lanes.apply(Op::Add, start, lanes.apply(Op::Mul, value, constantValue(kAllocationAlignment), kLong), kLong);
  }
  if (Request *made = request(Request::Kind::Load, address, bytesOf(type), access.site)) {
    made->mergeable = access.mergeable && !type.isVolatileQualified();
    value.from.load = recordLoad(*made, !access.lazy);
    if (model.survey)
      readSurveyed(value, *made, type);
  }
  return value;
}

void Interpreter::store(const Value &address, QualType type, const Value &value, const Access &access) {
  if (address.from.region == kLocalRegion) {
    if (model.survey && value.from.load)
      Survey::notePeers(value, locals.read(address, scalarType(type), launched));
    locals.write(address, scalarType(type), value, active, live());
    return;
  }
  noteIfLost(address, access.site);
  if (value.from.load)
    value.from.load->needed = true;
  if (Request *made = request(Request::Kind::Store, address, bytesOf(type), access.site))
    made->mergeable = access.mergeable && !type.isVolatileQualified();
}

void Interpreter::copy(const Value &to, const Value &from, QualType type, const Expr &toSite, const Expr &fromSite) {
  const int64_t alignment = model.layoutOf(type).alignment;
  const auto aligned = [&](Value address) {
    address.from.knownBits = std::max<uint8_t>(address.from.knownBits, std::countr_zero<uint64_t>(alignment));
    return address;
  };
  const Value source = aligned(from), target = aligned(to);
  const llvm::ArrayRef<Leaf> leaves = model.leavesOf(type);
  llvm::SmallVector<Value, 4> values;
  for (const Leaf &leaf : leaves)
    values.push_back(load(offsetBy(source, leaf.offset), leaf.type, {.site = fromSite, .lazy = true}));
  for (const auto [leaf, value] : llvm::zip(leaves, values))
    store(offsetBy(target, leaf.offset), leaf.type, value, {toSite});
  steps += leaves.size();

  // A copy of a whole struct writes its trailing padding too, which lets the stores merge.
  const int64_t end = leaves.empty() ? 0 : leaves.back().offset + bytesOf(leaves.back().type);
  if (const int64_t padding = bytesOf(type) - end; padding > 0 && padding < alignment)
    if (Request *made = request(Request::Kind::Store, offsetBy(target, end), padding, toSite))
      made->mergeable = true;
}

void Interpreter::fill(const Value &address, QualType type, const Value &value, const Expr &site) {
  for (const Leaf &leaf : model.leavesOf(type))
    store(offsetBy(address, leaf.offset), leaf.type, value, {site});
}

void Interpreter::initialize(const Value &address, QualType type, const Expr *expr) {
  if (!expr || !step())
    return;
  if (!isAggregate(type) || expr->isTypeDependent()) {
    const Value value = type->isReferenceType() ? addressOf(expr) : valueOf(expr);
    store(address, type->isReferenceType() ? ast.VoidPtrTy : type, value, {*expr});
  } else if (expr->isGLValue()) {
    copy(address, addressOf(expr), type, *expr, *expr);
  } else if (const Expr *operand = transparentOperand(*expr)) {
    initialize(address, type, operand);
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(expr)) {
    construct(address, *construction);
  } else if (const auto *invocation = dyn_cast<CallExpr>(expr)) {
    call(*invocation, &address);
  } else if (const auto *list = dyn_cast<InitListExpr>(expr)) {
    initializeList(address, *list);
  } else if (const auto *lambda = dyn_cast<LambdaExpr>(expr)) {
    for (const auto [field, init] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      initialize(offsetBy(address, model.offsetOf(*field)), field->getType(), init);
  } else if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expr)) {
    choose(*choice, [&](const Expr *arm) {
      initialize(address, type, arm);
      return Value{};
    });
  } else if (const auto *loop = dyn_cast<ArrayInitLoopExpr>(expr)) {
    initialize(address, type, loop->getCommonExpr()->getSourceExpr());
  } else if (const auto *conversion = dyn_cast<CastExpr>(expr)) {
    initialize(address, type, conversion->getSubExpr());
  } else if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expr)) {
    initialize(address, type, literal->getInitializer());
  } else {
    fill(address, type, isa<ImplicitValueInitExpr>(expr) ? constantValue(0) : notUnderstood(*expr), *expr);
  }
}

void Interpreter::initializeList(const Value &address, const InitListExpr &list) {
  if (const ArrayType *array = ast.getAsArrayType(list.getType())) {
    if (list.hasArrayFiller())
      fill(address, list.getType(), constantValue(0), list);
    const QualType element = array->getElementType();
    for (const auto [index, init] : llvm::enumerate(list.inits()))
      initialize(offsetBy(address, static_cast<int64_t>(index) * bytesOf(element)), element, init);
    return;
  }
  const CXXRecordDecl *record = list.getType()->getAsCXXRecordDecl();
  if (!record || !hasLayout(list.getType()) || list.getNumInits() < record->getNumBases())
    return;
  // A default member initialiser may name the members before it.
  const auto initializePart = [&](int64_t offset, QualType type, const Expr *init) {
    const llvm::SaveAndRestore self(frame->self, isa_and_nonnull<CXXDefaultInitExpr>(init) ? address : frame->self);
    initialize(offsetBy(address, offset), type, init);
  };
  if (record->isUnion()) {
    if (const FieldDecl *field = list.getInitializedFieldInUnion(); field && list.getNumInits() > 0)
      initializePart(0, field->getType(), list.getInit(0));
    return;
  }
  for (const auto [base, init] : llvm::zip(record->bases(), list.inits()))
    initializePart(offsetOfBase(record, base.getType()->getAsCXXRecordDecl()), base.getType(), init);
  for (const auto [field, init] : llvm::zip(record->fields(), list.inits().drop_front(record->getNumBases())))
    initializePart(model.offsetOf(*field), field->getType(), init);
}

} // namespace warplint
