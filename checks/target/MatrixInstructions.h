// What the PTX instructions of the matrix path ask of their addresses and of the GPU.
#pragma once

#include "checks/target/Fragments.h"
#include "checks/target/Target.h"

#include <string>

namespace warplint {

/// What the target lacks to run the instruction, such as "FP8 matrix units"; empty if it has all.
std::string lackedFor(llvm::StringRef opcode, const Target &target);
std::string lackedFor(MatrixType type, const Target &target);
std::string lackedFor(const Fragment &fragment, MatrixType type, const Target &target);

/// The multiply-adds of one warp in an `mma`, `wgmma` or `tcgen05.mma`, by the shape in its name; 0 for any other
/// instruction.
double multiplyAddsOf(llvm::StringRef opcode);

} // namespace warplint
