// What all runs of one kernel share.
//
// Guarantees: each question is put to Clang once.
// Assumes: one thread uses it.
#pragma once

#include "checks/ast/Facts.h"
#include "checks/ast/ParseErrors.h"
#include "checks/target/Ptx.h"
#include "checks/warp/run/Sites.h"

namespace warplint {

class Model : public Facts {
public:
  Model(const clang::ASTContext &ast, const Target &target, const ParseErrors &errors)
      : Facts(ast), target(target), errors(errors) {}

  const std::optional<ParseErrors::Damage> &damageTo(const clang::FunctionDecl &function) {
    return askOnce(damage, &function, [&] { return errors.damageTo(function); });
  }
  llvm::ArrayRef<PtxInstruction> instructionsOf(const clang::GCCAsmStmt &assembly) {
    return askOnce(instructions, &assembly, [&] { return parsePtx(assembly.getAsmString()); });
  }
  ScalarType scalarType(clang::QualType type) { return layoutOf(type).scalar; }
  int64_t bytesOf(clang::QualType type) { return layoutOf(type).size; }

  const Target &target;
  const ParseErrors &errors;
  Sites sites;
  /// Those of the last run. The next mostly has as many.
  size_t usualEvents = 0;

private:
  llvm::DenseMap<const clang::FunctionDecl *, std::optional<ParseErrors::Damage>> damage;
  llvm::DenseMap<const clang::GCCAsmStmt *, std::vector<PtxInstruction>> instructions;
};

} // namespace warplint
