// Host code as the GPU sees it: the calls that it makes, in order.
//
// Guarantees: a call that may wait for the GPU, or give it work, is never called harmless.
// Assumes: what a condition guards happens rarely.
#pragma once

#include "checks/core/Check.h"
#include "checks/program/Repetition.h"

namespace warplint {

struct HostStep {
  enum class Kind : uint8_t { Launch, Wait, BlockingCopy, AsyncCopy, Fill, Allocate, Free, Timer, Unknown };

  Kind kind;
  const clang::CallExpr *call;
  /// It is in a branch's arm, or in an inner loop.
  bool isGuarded = false, isNested = false;
};

/// Follows calls into the unit's own functions. Calls that are nothing to the GPU are left out.
std::vector<HostStep> stepsOf(const clang::Stmt &code, const clang::ASTContext &ast);

/// The loops that hold calls and are not known to make few trips, in the order of the source.
std::vector<const clang::Stmt *> longLoopsOf(const HostView &view);

bool mentions(const clang::Stmt *code, const clang::ValueDecl *variable);

/// The time from one launch to the next, if the host never waits.
double paceOf(const Workload &work, const Target &target);

/// Gives the finding its gain, for a round of these launches that a cure shortens.
void weighRound(const HostView &view, Finding &finding, llvm::ArrayRef<Workload> launches, double before, double after);

} // namespace warplint
