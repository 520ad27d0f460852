// The integers that a unit's host code puts in constant memory.
//
// Guarantees: each has one value in every upload that the unit shows.
// Assumes: a kernel runs after an upload, and no other unit writes the variable.
#pragma once

#include "checks/launch/KernelHints.h"
#include "checks/program/UnitIndex.h"

namespace warplint {

Uploads uploadsOf(const UnitIndex &index);

} // namespace warplint
