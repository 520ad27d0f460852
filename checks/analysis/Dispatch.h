// A dispatch runs one of a template's instances, and seldom the odd ones.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// Whether it is an instance for `double` in a PyTorch extension, whose dispatch adds those for tests of gradients.
bool isForGradientTests(const clang::FunctionDecl &instance);

class Dispatch {
public:
  explicit Dispatch(const UnitIndex &index) : index(index) {}

  /// Takes what one launch of one instance showed. `first` is the place of its findings among all the kernel's.
  void add(const KernelView &view, llvm::ArrayRef<Diagnosis> findings, size_t first);
  /// Makes a note of each warning that only the arms for `double`, or for the smallest sizes, have.
  void spareOddArms(llvm::MutableArrayRef<Finding> findings) const;

private:
  using Fault = std::pair<CheckId, clang::SourceLocation>;

  struct Arm {
    const clang::FunctionDecl *instance;
    llvm::DenseSet<clang::SourceLocation> reached;
    /// Each with its finding's place among the kernel's.
    std::multimap<Fault, size_t> warnings;
  };

  bool isOdd(const Arm &arm, const Fault &fault) const;

  const UnitIndex &index;
  std::vector<Arm> arms;
};

} // namespace warplint
