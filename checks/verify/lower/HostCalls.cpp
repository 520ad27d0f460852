// Launches, printing, and the calls that go to the run's own library.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/Offload.h"
#include "checks/verify/lower/Lowering.h"
#include "checks/verify/run/Library.h"

#include <llvm/Support/xxhash.h>

namespace warplint::verify {
using namespace clang;
namespace {

/// The kernel, the grid, the block, the shared bytes and the stream.
std::vector<Register> configurationOf(Lowering &lowering, const Expr &kernel, const Expr &grid, const Expr &block,
                                      ArrayRef<const Expr *> rest) {
  Emitter &code = lowering.code;
  std::vector<Register> operands{kernel.getType()->isFunctionType() ? lowering.argument(kernel)
                                                                    : lowering.value(kernel)};
  for (const auto [axis, size] : llvm::enumerate(lowering.partsOf(grid))) {
    // Two blocks show what blocks do to each other, and three have an inner one.
    for (const unsigned blocks : {1, 2})
      lowering.probe({code.number(blocks), size.type}, size.value, grid,
                     {.needs = {Need::Never, blocks == 1 ? Need::Always : Need::Wished},
                      .copy = 3 * blocks + static_cast<unsigned>(axis)},
                     std::string("`gridDim.") + "xyz"[axis] + " > 1`");
    operands.push_back(size.value);
  }
  for (const Part size : lowering.partsOf(block))
    operands.push_back(size.value);
  for (size_t index = 0; index < 2; ++index)
    operands.push_back(index < rest.size() ? lowering.value(*rest[index]) : code.number(0));
  return operands;
}

Register print(Lowering &lowering, const CallExpr &call, ArrayRef<const Expr *> printed) {
  Emitter &code = lowering.code;
  std::vector<Register> numbers;
  for (const Expr *each : printed) {
    const Expr *bare = each->IgnoreParenImpCasts();
    if (namesItsPlace(*bare, lowering.ast))
      continue;
    if (const auto *text = dyn_cast<StringLiteral>(bare))
      numbers.push_back(code.constant(Value::ofReal(static_cast<double>(llvm::xxh3_64bits(text->getBytes()) >> 32))));
    else if (each->getType()->isArithmeticType())
      numbers.push_back(code.convert(lowering.partsOf(*each).front(), Scalar::Double));
    else if (!isa<DeclRefExpr>(bare))
      lowering.discard(*each);
  }
  lowering.at(call);
  return lowering.callLibrary("<print>", numbers);
}

Register describeDevice(Lowering &lowering, const CallExpr &call) {
  const Device &device = lowering.tables.program.device;
  const llvm::StringMap<int64_t> known{{".multiProcessorCount", device.processors},
                                       {".major", device.capability / 10},
                                       {".minor", device.capability % 10},
                                       {".warpSize", device.warpSize},
                                       {".maxThreadsPerBlock", 1024},
                                       {".maxThreadsPerMultiProcessor", device.residentThreads},
                                       {".sharedMemPerBlock", 48 << 10},
                                       {".sharedMemPerBlockOptin", device.sharedBytes},
                                       {".maxGridSize[0]", INT32_MAX},
                                       {".maxGridSize[1]", UINT16_MAX},
                                       {".maxGridSize[2]", UINT16_MAX},
                                       {".cooperativeLaunch", 1}};
  const Register properties = lowering.value(*call.getArg(0));
  for (const Layout::Field &field : lowering.fieldsOf(call.getArg(0)->getType()->getPointeeType())) {
    const auto found = known.find(field.path);
    if (found != known.end() || bytesOf(field.type) > 1)
      lowering.code.store({properties, field.offset},
                          {lowering.code.constant(found == known.end() ? Value{0, kUndecided}
                                                                       : Value{static_cast<uint64_t>(found->second)}),
                           field.type});
  }
  return lowering.code.number(0);
}

bool isStream(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record && plainName(*record) == "basic_ostream";
}

/// What only tells the compiler something.
std::optional<Register> lowerHint(Lowering &lowering, const CallExpr &call, StringRef name) {
  Emitter &code = lowering.code;
  if (call.getNumArgs() == 1 &&
      llvm::is_contained({"move", "forward", "addressof", "__addressof", "as_const", "move_if_noexcept", "launder"},
                         name))
    return lowering.argument(*call.getArg(0));
  if (name == "expect" && call.getBuiltinCallee() != 0)
    return lowering.value(*call.getArg(0));
  if (name != "assume" || call.getBuiltinCallee() == 0)
    return std::nullopt;
  const Emitter::Label holds = code.label();
  lowering.branch(*call.getArg(0), true, holds, {{Need::IfAdded, Need::Never}});
  lowering.callLibrary("abort", {});
  code.bind(holds);
  return code.number(0);
}

} // namespace

Register lowerLaunch(Lowering &lowering, const CUDAKernelCallExpr &launch) {
  const CallExpr *given = launch.getConfig();
  if (!given || given->getNumArgs() < 2 || lowering.code.isDevice)
    return lowering.refuse(launch, "a launch from a kernel");
  std::vector<Register> operands = configurationOf(lowering, *launch.getCallee(), *given->getArg(0), *given->getArg(1),
                                                   ArrayRef(given->getArgs(), given->getNumArgs()).drop_front(2));
  for (const Expr *each : launch.arguments())
    operands.push_back(lowering.argument(*each));
  lowering.at(launch);
  return lowering.callLibrary("<launch>", operands);
}

std::optional<Register> lowerHostCall(Lowering &lowering, const CallExpr &call, StringRef name,
                                      std::optional<Address> result) {
  const FunctionDecl &callee = *call.getDirectCallee();
  const ArrayRef<const Expr *> arguments(call.getArgs(), call.getNumArgs());
  const StringRef library = libraryOf(callee);
  if (callee.getOverloadedOperator() == OO_LessLess && isStream(call.getType()) && isa<CXXOperatorCallExpr>(call))
    return print(lowering, call, arguments);
  if (name == "now" && library == "std" && result) {
    lowering.storeParts(*result, call.getType(), {{lowering.code.constant({0, kUndecided}), Scalar::Int64}});
    return result->base;
  }
  if (isa<CXXMethodDecl>(callee))
    return std::nullopt;
  if (const std::optional<Register> hinted =
          library == "std" || call.getBuiltinCallee() != 0 ? lowerHint(lowering, call, name) : std::nullopt)
    return hinted;
  if (!library.empty() || result)
    return std::nullopt;
  if (name == "printf" || name == "fprintf" || name == "puts")
    return print(lowering, call, arguments);
  if (name == "__assert_fail") {
    lowering.at(call);
    return lowering.callLibrary(name, {});
  }
  if (name == "cudaGetDeviceProperties")
    return describeDevice(lowering, call);
  if (launchesByPointer(name) && arguments.size() >= 4) {
    std::vector<Register> operands =
        configurationOf(lowering, *arguments[0], *arguments[1], *arguments[2], arguments.drop_front(4));
    operands.push_back(lowering.value(*arguments[3]));
    lowering.at(call);
    return lowering.callLibrary("<launch_array>", operands);
  }
  if (!libraryFunctionNamed(name))
    return std::nullopt;
  std::vector<Register> operands;
  for (const Expr *each : arguments)
    operands.push_back(lowering.argument(*each));
  lowering.at(call);
  return lowering.callLibrary(name, operands);
}

} // namespace warplint::verify
