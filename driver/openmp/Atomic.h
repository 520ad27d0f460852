#pragma once

#include "driver/openmp/Directive.h"

namespace warplint {

/// Writes the statement of an `omp atomic` as one call. The model does not tell one operation from another.
void writeAtomic(const Directive &directive, Tokens statement, const clang::Preprocessor &preprocessor,
                 TokenWriter &out);

} // namespace warplint
