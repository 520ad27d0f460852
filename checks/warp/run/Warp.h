// The parts of one run, put together. Private to this folder: others call `runWarp`.
//
// Guarantees: each part is made after those that its constructor is given.
// Assumes: what it is given outlives it.
#pragma once

#include "checks/warp/run/Assembly.h"
#include "checks/warp/run/Parts.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warplint {

struct Warp {
  Model &model;
  const KernelEntry &entry;
  const Scenario &scenario;
  const RunOptions &options;
  TraceWriter writer;

  const clang::ASTContext &ast = model.ast;
  LaneArithmetic lanes{model.target.warpSize};
  CallStack stack{model.sites, writer.launched};
  Registers registers{writer, stack};
  Memory memory{model, options, lanes, writer, stack, registers};
  Variables variables{*this};
  Expressions expressions{*this};
  Objects objects{*this};
  Statements statements{*this};
  Conditions conditions{*this};
  Branches branches{*this};
  Loops loops{*this};
  Calls calls{*this};
  Builtins builtins{*this};
  Assembly assembly{*this};
};

} // namespace warplint
