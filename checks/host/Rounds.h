// What the checks of host code share: which programs they read, and how they weigh a round of launches.
#pragma once

#include "checks/core/Check.h"
#include "checks/program/Program.h"
#include "checks/program/Repetition.h"

namespace warplint {

using HostStep = Program::Step;

/// Of the functions that launch in a loop, or twice in a row, whether themselves or through others.
std::vector<Program> programsOf(const HostView &view);
/// The entry's own loops that are not known to make few rounds.
std::vector<const Program::Loop *> longLoopsOf(const Program &program);

bool mentions(const clang::Stmt *code, const clang::ValueDecl *variable);

/// The time from one launch to the next, if the host never waits.
double paceOf(const Workload &work, const Target &target);

/// Gives the finding its gain, for a round of these launches that a cure shortens.
void weighRound(const HostView &view, Finding &finding, llvm::ArrayRef<Workload> launches, double before, double after);

} // namespace warplint
