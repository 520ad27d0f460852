// Findings as JSON, both ways.
#pragma once

#include "checks/finding/UnitResult.h"

#include <llvm/Support/JSON.h>

namespace warplint {

llvm::StringRef nameOf(Severity severity);

llvm::StringRef nameOf(Verdict verdict);
/// To two decimals.
double rounded(double number);
/// JSON holds only UTF-8; other bytes become U+FFFD.
llvm::json::Value jsonText(llvm::StringRef text);
llvm::json::Array jsonTexts(llvm::ArrayRef<std::string> texts);

llvm::json::Value toJSON(const Place &place);
llvm::json::Value toJSON(const Remark &remark);
llvm::json::Value toJSON(const WitnessArgument &argument);
llvm::json::Value toJSON(const Witness &witness);
llvm::json::Value toJSON(const Prediction &prediction);
llvm::json::Value toJSON(const Picture &picture);
llvm::json::Value toJSON(const Edit &edit);
llvm::json::Value toJSON(const Fix &fix);
llvm::json::Value toJSON(const Blank &blank);
llvm::json::Value toJSON(const Experiment &experiment);
llvm::json::Value toJSON(const Timing &timing);
llvm::json::Value toJSON(const Validation &validation);
llvm::json::Value toJSON(const Finding &finding);
llvm::json::Value toJSON(const Candidate::Case &own);
llvm::json::Value toJSON(const Candidate &candidate);
llvm::json::Value toJSON(const KernelResult &kernel);
llvm::json::Value toJSON(const MatchedLine &match);
bool fromJSON(const llvm::json::Value &json, MatchedLine &match, llvm::json::Path path);
llvm::json::Value toJSON(const UnitResult &unit);

bool fromJSON(const llvm::json::Value &json, Place &place, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Remark &remark, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, WitnessArgument &argument, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Witness &witness, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Prediction &prediction, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Picture &picture, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Edit &edit, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Fix &fix, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Blank &blank, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Experiment &experiment, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Finding &finding, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Candidate::Case &own, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, Candidate &candidate, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, KernelResult &kernel, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &json, UnitResult &unit, llvm::json::Path path);

} // namespace warplint
