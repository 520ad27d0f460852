// The answers of `warplint compare`, in each format.
#pragma once

#include "driver/options/Options.h"
#include "driver/summary/ComparisonSummary.h"

namespace warplint {

void writeComparisons(Format format, const ComparisonSummary &summary, llvm::raw_ostream &out);
/// SARIF, and the formats of GitHub's annotations, GitLab's Code Quality and reviewdog.
void writeComparisonReview(Format format, const ComparisonSummary &summary, llvm::raw_ostream &out);
/// The failures, what was left out, and the one-line count. It goes to stderr in every format.
void writeComparisonStatus(const ComparisonSummary &summary, llvm::raw_ostream &out);

/// The answer with its reason, the witness and the predicted times, one to a line.
std::vector<std::string> linesOf(const Comparison &comparison);
bool isSlower(const Comparison &comparison);

} // namespace warplint
