// `warplint-clangd`: stands between an editor and clangd, and adds warplint's diagnostics and code actions to clangd's.
//
// A check inside clangd would see the host's side of the file, without the bodies of the functions in its headers, and
// nothing at all under nvcc's flags. So the command line's own analysis runs beside it, on the editor's text.
#pragma once

#include "driver/options/Options.h"

namespace warplint {

/// Ends the process with clangd's exit status, and returns only if clangd cannot be started.
llvm::Error serve(Options options, llvm::ArrayRef<const char *> clangdArguments);

} // namespace warplint
