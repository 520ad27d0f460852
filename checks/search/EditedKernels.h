// Finds a kernel again in the unit that a fix has edited.
#pragma once

#include "checks/core/Check.h"
#include "checks/launch/LaunchReader.h"

namespace warplint {

class EditedKernels {
public:
  /// `addsParameter` says that the edits give the kernel more.
  EditedKernels(ParsedUnit &unit, bool addsParameter)
      : unit(unit), addsParameter(addsParameter), index(unit.ast, unit.commandLine) {}

  /// With its body; null if the edited unit lacks it.
  const clang::FunctionDecl *counterpartOf(const clang::FunctionDecl &kernel) const;
  /// In the order of the source.
  std::vector<const Launch *> launchesOf(const clang::FunctionDecl &counterpart) const {
    return reader.launchesOf(counterpart);
  }
  /// What to run a counterpart under, ahead of any change to its grid. A library's launch follows from the edited text.
  std::optional<Launch> launchOf(const clang::FunctionDecl &counterpart, const Launch *original) const;

  ParsedUnit &unit;

private:
  const bool addsParameter;
  const UnitIndex index;
  mutable LaunchReader reader{index};
};

} // namespace warplint
