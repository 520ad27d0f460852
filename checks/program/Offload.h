// Kernels that a library launches around a function of its user's: a SYCL or Kokkos lambda, a Thrust functor, an
// OpenMP region. warplint's headers spell each as a `__global__` template, and mark the functions that launch it.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>

#include <string>

namespace warplint {

/// The call by which a function that is marked as a launcher goes on: a launch, or a call of another launcher. Null for
/// any other function.
const clang::CallExpr *nextCallOf(const clang::FunctionDecl *launcher);
/// The kernel that the call launches in the end; null if it calls no launcher.
const clang::FunctionDecl *kernelBehind(const clang::CallExpr &call);
/// Whether it is a library's kernel whose first template argument is a type of the user's.
bool isOffload(const clang::FunctionDecl &kernel);
/// The class of such a kernel's functor; null for any other function.
const clang::CXXRecordDecl *functorOf(const clang::FunctionDecl &kernel);
/// The user's call operator that such a kernel runs, once it has its body. Any other function is its own author.
const clang::FunctionDecl &authorOf(const clang::FunctionDecl &kernel);
/// What `reqd_sub_group_size` asks for. Clang drops the attribute, so it is read from the text ahead of the body.
std::optional<unsigned> requiredSubGroupOf(const clang::FunctionDecl &kernel);

/// A function object goes by its class. A lambda goes by the one function that it calls, else by the one that holds it.
std::string kernelNameOf(const clang::FunctionDecl &kernel);

/// Whether a function of that name takes a kernel's address, a grid, a block and an array of its arguments.
inline bool launchesByPointer(llvm::StringRef name) {
  return name == "cudaLaunchKernel" || name == "cudaLaunchCooperativeKernel";
}

} // namespace warplint
