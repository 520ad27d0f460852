// Barriers, warp functions, atomics, cached loads and WMMA.
#include "checks/ast/Types.h"
#include "checks/verify/lower/Lowering.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringSwitch.h>

namespace warplint::verify {
using namespace clang;
namespace {

std::optional<Update> updateNamed(StringRef name) {
  return llvm::StringSwitch<std::optional<Update>>(name.lower())
      .Case("add", Update::Add)
      .Case("sub", Update::Subtract)
      .Case("min", Update::Min)
      .Case("max", Update::Max)
      .Case("and", Update::And)
      .Case("or", Update::Or)
      .Case("xor", Update::Xor)
      .Case("exch", Update::Exchange)
      .Case("inc", Update::Increment)
      .Case("dec", Update::Decrement)
      .Case("cas", Update::CompareAndSwap)
      .Default(std::nullopt);
}

struct Fragment {
  int64_t rows, columns, slots;
  Scalar type;
  /// Unset for an accumulator.
  std::optional<bool> isByColumns;
};

class DeviceCall {
public:
  DeviceCall(Lowering &lowering, const CallExpr &call, StringRef name, std::optional<Address> result)
      : lowering(lowering), code(lowering.code), call(call), name(name), result(result) {}

  std::optional<Register> lower() {
    const StringRef library = libraryOf(*call.getDirectCallee());
    if (isa<CXXMethodDecl>(call.getDirectCallee()))
      return std::nullopt;
    if (name == "__warplint_lane")
      return kLane;
    if (name.starts_with("__syncthreads") || name == "__warplint_grid_sync")
      return barrier();
    // The portable models' `atomicExch` stands for any update.
    if (StringRef kind = name;
        kind.consume_front("atomic") && call.getNumArgs() >= 2 && (library != "__warplint" || kind == "Add"))
      if (const std::optional<Update> update = updateNamed(kind.split('_').first))
        return atomic(*update);
    if (llvm::is_contained({"__ldg", "__ldca", "__ldcg", "__ldcs", "__ldlu", "__ldcv"}, name))
      return load();
    if (llvm::is_contained({"__stwb", "__stcg", "__stcs", "__stwt"}, name))
      return store();
    if (lowering.tables.program.device.warpSize != kLanes)
      return std::nullopt;
    return library == "nvcuda" ? matrixFunction() : warpFunction();
  }

private:
  Register operand(unsigned index) { return lowering.value(*call.getArg(index)); }
  Register truth(unsigned index, bool isNegated) {
    const Register holds = code.convert({operand(index), lowering.typeOf(*call.getArg(index))}, Scalar::Bool);
    return isNegated ? opposite(holds) : holds;
  }
  Register opposite(Register holds) { return code.binary(Op::Xor, Scalar::Bool, holds, code.number(1)); }
  Register isAny(Register count) { return code.convert({count, Scalar::UInt32}, Scalar::Bool); }
  Register wait(Collective kind, ArrayRef<Register> operands, Scalar type = Scalar::UInt32) {
    lowering.at(call);
    return code.wait(kind, operands, type);
  }

  Register barrier() {
    if (call.getNumArgs() == 0)
      return wait(name == "__syncthreads" ? Collective::Barrier : Collective::GridBarrier, {});
    const Register count = wait(Collective::Barrier, truth(0, name.ends_with("and")));
    return name.ends_with("count") ? count : name.ends_with("or") ? isAny(count) : opposite(isAny(count));
  }

  Register atomic(Update update) {
    const Register pointer = operand(0);
    Parts parts = lowering.partsOf(*call.getArg(1));
    const Register replacement = call.getNumArgs() > 2 ? operand(2) : code.number(0);
    if (update == Update::CompareAndSwap)
      wait(Collective::Pause, {});
    lowering.at(call);
    for (const auto [part, field] : llvm::zip(parts, lowering.fieldsOf(call.getArg(0)->getType()->getPointeeType()))) {
      const Register place = code.pointerTo({pointer, field.offset}), given = code.convert(part, field.type);
      part = {code.compute({.op = Op::Atomic,
                            .type = field.type,
                            .detail = static_cast<uint8_t>(update),
                            .a = place,
                            .b = given,
                            .c = replacement}),
              field.type};
    }
    return deliver(lowering, call, parts, result);
  }

  Register load() {
    const Address source{operand(0)};
    lowering.at(call);
    if (!result)
      return code.load(source, lowering.typeOf(call));
    lowering.copy(*result, source, call.getType());
    return source.base;
  }

  Register store() {
    const Expr &stored = *call.getArg(1);
    const Register target = operand(0), source = lowering.argument(stored);
    lowering.at(call);
    if (isAggregate(stored.getType()))
      lowering.copy({target}, {source}, stored.getType());
    else
      code.store({target}, {source, lowering.typeOf(stored)});
    return target;
  }

  std::optional<Register> warpFunction() {
    if (name == "__activemask")
      return wait(Collective::ActiveMask, {});
    if (name == "__syncwarp")
      return wait(Collective::WarpBarrier, call.getNumArgs() > 0 ? operand(0) : code.number(UINT32_MAX));
    StringRef kind = name;
    if (!kind.consume_front("__") || !kind.consume_back("_sync") || call.getNumArgs() < 2)
      return std::nullopt;
    if (kind == "ballot" || kind == "any" || kind == "all") {
      const Register lanes = wait(Collective::Ballot, {operand(0), truth(1, kind == "all")});
      return kind == "ballot" ? lanes : kind == "any" ? isAny(lanes) : opposite(isAny(lanes));
    }
    if (kind == "match_any")
      return wait(Collective::Match, {operand(0), operand(1)});
    if (const std::optional<Update> update = kind.consume_front("reduce_") ? updateNamed(kind) : std::nullopt)
      return wait(Collective::Reduce, {operand(0), operand(1), code.number(static_cast<uint64_t>(*update))},
                  lowering.typeOf(call));
    const auto shuffle = llvm::StringSwitch<std::optional<Collective>>(kind)
                             .Case("shfl", Collective::Shuffle)
                             .Case("shfl_up", Collective::ShuffleUp)
                             .Case("shfl_down", Collective::ShuffleDown)
                             .Case("shfl_xor", Collective::ShuffleXor)
                             .Default(std::nullopt);
    if (!shuffle || call.getNumArgs() != 4)
      return std::nullopt;
    const Register mask = operand(0);
    Parts parts = lowering.partsOf(*call.getArg(1));
    const Register lane = operand(2), width = operand(3);
    for (Part &part : parts)
      part.value = wait(*shuffle, {mask, part.value, lane, width});
    return deliver(lowering, call, parts, result);
  }

  std::optional<Fragment> fragmentAt(unsigned index) const {
    const QualType type = call.getArg(index)->getType();
    const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
    if (!instance || plainName(*instance) != "fragment")
      return std::nullopt;
    const TemplateArgumentList &given = instance->getTemplateArgs();
    const auto nameAt = [&](unsigned position) {
      const TagDecl *tag = given[position].getAsType()->getAsTagDecl();
      return tag ? plainName(*tag) : "";
    };
    const auto sizeAt = [&](unsigned position) { return given[position].getAsIntegral().getExtValue(); };
    // Elements of less than a byte are packed.
    if (llvm::is_contained({"u4", "s4", "b1"}, nameAt(4)))
      return std::nullopt;
    const std::vector<Layout::Field> slots = lowering.fieldsOf(type);
    return Fragment{sizeAt(nameAt(0) == "matrix_b" ? 3 : 1), sizeAt(nameAt(0) == "matrix_a" ? 3 : 2), std::ssize(slots),
                    slots.front().type,
                    nameAt(0) == "accumulator" ? std::nullopt : std::optional(nameAt(5) == "col_major")};
  }

  std::optional<Register> matrixFunction() {
    const bool stores = name == "store_matrix_sync";
    const std::optional<Fragment> fragment = call.getNumArgs() >= 2 ? fragmentAt(stores ? 1 : 0) : std::nullopt;
    if (!fragment)
      return std::nullopt;
    const Register everyLane = code.number(UINT32_MAX);
    if (name == "mma_sync" && fragmentAt(1) && fragmentAt(2) && fragmentAt(3)) {
      std::vector<Register> operands{everyLane};
      for (const unsigned index : llvm::seq(4U))
        operands.push_back(lowering.argument(*call.getArg(index)));
      llvm::append_values(operands, code.number(fragment->rows), code.number(fragment->columns),
                          code.number(fragmentAt(1)->columns));
      for (const unsigned index : llvm::seq(4U))
        operands.push_back(code.number(static_cast<uint64_t>(fragmentAt(index)->type)));
      return wait(Collective::MultiplyMatrices, operands);
    }
    if (name == "fill_fragment") {
      const Address own = lowering.addressOfObject(*call.getArg(0));
      lowering.storeParts(own, call.getArg(0)->getType(),
                          Parts(fragment->slots, lowering.partsOf(*call.getArg(1)).front()));
      return own.base;
    }
    if (!stores && name != "load_matrix_sync")
      return std::nullopt;
    const std::array operands{lowering.argument(*call.getArg(stores ? 1 : 0)),
                              operand(stores ? 0 : 1),
                              operand(2),
                              call.getNumArgs() > 3 ? operand(3) : code.number(fragment->isByColumns.value_or(false)),
                              code.number(fragment->rows),
                              code.number(fragment->columns),
                              code.number(fragment->slots),
                              code.number(static_cast<uint64_t>(fragment->type))};
    wait(Collective::WarpBarrier, everyLane);
    lowering.callLibrary(stores ? "<store_fragment>" : "<load_fragment>", operands);
    return wait(Collective::WarpBarrier, everyLane);
  }

  Lowering &lowering;
  Emitter &code;
  const CallExpr &call;
  const StringRef name;
  const std::optional<Address> result;
};

} // namespace

std::optional<Register> lowerDeviceCall(Lowering &lowering, const CallExpr &call, StringRef name,
                                        std::optional<Address> result) {
  return DeviceCall(lowering, call, name, result).lower();
}

} // namespace warplint::verify
