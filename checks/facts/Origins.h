// Which of a kernel's arguments a value is worked out from.
//
// Guarantees: nothing. It follows variables and calls, and stops at memory, so it serves to choose and not to prove.
#pragma once

#include "checks/facts/Forms.h"

namespace warplint {

/// The kernel's parameters, and the members of any record, that go into `values`.
llvm::SetVector<const clang::ValueDecl *> originsOf(llvm::ArrayRef<const clang::Stmt *> values,
                                                    const clang::FunctionDecl &kernel, Forms &forms);

} // namespace warplint
