#pragma once

#include "driver/summary/Summary.h"

namespace warplint {

void writeFindings(Format format, const Summary &summary, llvm::raw_ostream &out);

struct Brevity {
  /// 0 for all.
  unsigned mostCauses = 0;
  bool listsAllPlaces = true;
};
/// Findings in Clang's style. Those with one cause and one cure are shown once. Returns what to say of the ones left
/// out.
std::vector<Remark> writeCauses(const Summary &summary, Brevity brevity, llvm::raw_ostream &out);
inline void writeDiagnostics(const Summary &summary, llvm::raw_ostream &out) { writeCauses(summary, {}, out); }
void writeJsonFindings(const Summary &summary, llvm::raw_ostream &out);

void writeSarif(const Summary &summary, llvm::raw_ostream &out);
void writeGithubCommands(const Summary &summary, llvm::raw_ostream &out);
void writeGitlabReport(const Summary &summary, llvm::raw_ostream &out);
void writeRdjson(const Summary &summary, llvm::raw_ostream &out);
void writeMarkdown(const Summary &summary, llvm::raw_ostream &out);

/// The message, the help, the fix and the GPU's verdict, one to a line.
std::string fullMessage(const Finding &finding);
/// "3.1x", or a range where data decides, with what it saves of a recorded program. Empty where it is next to nothing.
std::string describeGain(const Finding &finding);
/// "12 µs", "3.4 ms".
std::string describeTime(double microseconds);
/// What was not analysed, and why.
std::vector<Remark> gapsOf(const Summary &summary);
/// "3 files, 5 kernels analysed, ...".
std::string countsOf(const Summary &summary);

/// From a column that counts bytes to one that counts UTF-16 units. Both start at 1.
unsigned utf16Column(llvm::StringRef line, unsigned column);
llvm::StringRef lineOf(llvm::StringRef text, unsigned number);
/// A path as a URI's path.
std::string percentEncoded(llvm::StringRef path);

/// What was not analysed and why, where to start if there is much to do, and the one-line count. It goes to stderr in
/// every format. Unless `listsAll`, many kernels that were skipped for one cause are one line.
void writeStatus(const Summary &summary, llvm::raw_ostream &out, bool listsAll);

} // namespace warplint
