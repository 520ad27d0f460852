// What host code asks of the GPU, from one function on: its buffers, and its steps in order, in their loops.
//
// Guarantees: a call that may wait for the GPU, or give it work, is a step. Two arguments have one buffer only if they
// point into the same memory on every run.
// Assumes: a loop's rounds are alike, so its body stands once, with an unknown for all that the loop changes.
#pragma once

#include "checks/program/Terms.h"
#include "checks/program/UnitIndex.h"

namespace warplint {

struct Program {
  static Program of(const clang::FunctionDecl &entry, const UnitIndex &index);

  /// The unknown that stands for the start of some memory.
  using BufferId = TermId;
  struct Buffer {
    /// Set where the program allocates it.
    std::optional<TermId> bytes;
    /// Whether code other than the steps may reach it.
    bool escapes = false;
  };
  /// Where a step or a loop stands: the innermost loop, and the innermost arm of a branch. Arms are numbered from 1.
  struct Scope {
    bool operator==(const Scope &) const = default;

    std::optional<size_t> loop;
    unsigned arm = 0;
  };
  struct Step {
    /// `Map` and `Hold` are the clauses of OpenMP's regions and of its data constructs.
    enum class Kind : uint8_t {
      Launch,
      Wait,
      BlockingCopy,
      AsyncCopy,
      Fill,
      Allocate,
      Free,
      Map,
      Hold,
      Timer,
      Unknown
    };

    /// Of a launch; unset where it is not written.
    std::optional<TermId> stream() const {
      return configuration.size() > 3 ? std::optional(configuration[3]) : std::nullopt;
    }

    Kind kind;
    const clang::CallExpr *call;
    const clang::FunctionDecl *caller;
    Scope scope;
    /// The first scalar of each argument; and of a launch's grid, block, shared bytes and stream.
    std::vector<TermId> arguments, configuration;
  };
  struct Loop {
    const clang::Stmt *stmt;
    const clang::FunctionDecl *function;
    Scope scope;
    /// The most; unset where that is not known.
    std::optional<int64_t> rounds;
    /// What it changes has terms from this one on.
    TermId firstTerm = 0;
    /// Its steps, up to but not including `end`.
    size_t first = 0, end = 0;
  };

  llvm::ArrayRef<Step> stepsOf(const Loop &loop) const {
    return llvm::ArrayRef(steps).slice(loop.first, loop.end - loop.first);
  }
  /// Whether a branch in the loop decides that a step of it is made.
  static bool isGuarded(const Step &step, const Loop &loop) { return step.scope.arm != loop.scope.arm; }
  bool isNested(const Step &step, const Loop &loop) const { return &loops[step.scope.loop.value_or(0)] != &loop; }
  bool isInvariant(TermId value, const Loop &loop) const;
  /// Unset for a number, and for a pointer that may lead into several buffers.
  std::optional<BufferId> bufferOf(TermId pointer) const;
  /// Whether the program allocates the buffer, and nothing but these steps uses it.
  bool isPrivateTo(BufferId buffer, llvm::ArrayRef<Step> users) const;
  /// Whether two formulas agree, as far as a few values for their unknowns show.
  bool areEqual(llvm::ArrayRef<TermId> first, llvm::ArrayRef<TermId> second) const;

  const clang::FunctionDecl *entry = nullptr;
  Terms terms;
  std::map<BufferId, Buffer> buffers;
  std::vector<Step> steps;
  /// Outer ones first.
  std::vector<Loop> loops;
};

/// Unset for a call that is nothing to the GPU. `Unknown` also for the user's functions, which may be looked into.
std::optional<Program::Step::Kind> kindOfStep(const clang::CallExpr &call, const clang::ASTContext &ast);

/// Whether host code, or a function that it calls, follows a pointer or names a managed variable. Managed and mapped
/// memory are reached so, with no step.
bool mayReachDeviceMemory(const clang::Stmt &code, const clang::ASTContext &ast);

} // namespace warplint
