// The adapter for CUDA and HIP.
#pragma once

#include "checks/launch/Language.h"

namespace warplint {

class Cuda : public Language {
public:
  KernelEntry entryOf(const clang::FunctionDecl &kernel) const override;
  Space spaceOf(const clang::VarDecl &variable) const override;
  std::optional<IndexVariable> indexVariableOf(const clang::VarDecl &variable) const override;
  std::optional<Intrinsic> intrinsicOf(const clang::CallExpr &call, const clang::FunctionDecl &callee) const override;
  bool ownsScratch(const clang::FunctionDecl &callee) const override;
  Operation operationOf(const clang::FunctionDecl &callee) const override;
  std::optional<std::pair<Fragment, MatrixType>> fragmentOf(clang::QualType type) const override;
};

} // namespace warplint
