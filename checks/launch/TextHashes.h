// Hashes of source text, by which a recording knows whether its kernel and its launches are still what they were.
//
// Guarantees: a hash follows the user's words: of the code, and of the functions, constants, types and macros that it
// uses. White space, comments, places and system headers play no part.
#pragma once

#include "checks/program/UnitIndex.h"

namespace warplint {

std::string hashOfKernel(const clang::FunctionDecl &kernel);
/// Of the call, and of what gives it its sizes and numbers.
std::string hashOfLaunch(const CallSite &site, const UnitIndex &index);

} // namespace warplint
