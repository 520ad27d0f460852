#include "driver/rewrite/Diff.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Transforms/Utils/LongestCommonSequence.h>

namespace warplint {
using llvm::StringRef;
namespace {

/// Each has its number, from 0, and keeps its ending.
using Lines = std::vector<std::pair<size_t, StringRef>>;

Lines linesOf(StringRef text) {
  Lines lines;
  for (; !text.empty(); text = text.substr(lines.back().second.size()))
    lines.emplace_back(lines.size(), text.take_front(std::min(text.find('\n'), text.size()) + 1));
  return lines;
}

struct Row {
  char mark;
  StringRef text;
  /// How many lines of the old and of the new text come before it.
  size_t oldLines, newLines;
};

std::vector<Row> rowsOf(const Lines &before, const Lines &after) {
  std::vector<std::pair<size_t, size_t>> kept{{before.size(), after.size()}};
  llvm::longestCommonSequence<size_t, StringRef>(
      before, after, [](const StringRef &a, const StringRef &b) { return a == b; },
      [&](size_t a, size_t b) { kept.emplace_back(a, b); });
  llvm::sort(kept);
  std::vector<Row> rows;
  size_t a = 0, b = 0;
  for (const auto [nextOld, nextNew] : kept) {
    for (; a < nextOld; ++a)
      rows.push_back({'-', before[a].second, a, b});
    for (; b < nextNew; ++b)
      rows.push_back({'+', after[b].second, a, b});
    if (a < before.size())
      rows.push_back({' ', before[a].second, a, b});
    ++a, ++b;
  }
  return rows;
}

void writeHunk(llvm::ArrayRef<Row> rows, llvm::raw_ostream &out) {
  const auto countBut = [&](char mark) {
    return llvm::count_if(rows, [&](const Row &row) { return row.mark != mark; });
  };
  out << "@@ -" << rows.front().oldLines + 1 << ',' << countBut('+') << " +" << rows.front().newLines + 1 << ','
      << countBut('-') << " @@\n";
  for (const Row &row : rows)
    out << row.mark << row.text << (row.text.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
}

} // namespace

void writeDiff(StringRef file, StringRef before, StringRef after, llvm::raw_ostream &out) {
  constexpr size_t kContext = 3;
  // A tab ends a name that holds spaces.
  const char *end = file.contains(' ') ? "\t\n" : "\n";
  out << "--- a/" << file << end << "+++ b/" << file << end;
  const std::vector<Row> rows = rowsOf(linesOf(before), linesOf(after));
  for (size_t at = 0; at < rows.size(); ++at) {
    if (rows[at].mark == ' ')
      continue;
    const size_t first = at - std::min(at, kContext);
    for (size_t next = at; next < rows.size() && next <= at + 2 * kContext + 1; ++next)
      at = rows[next].mark == ' ' ? at : next;
    writeHunk(llvm::ArrayRef(rows).take_front(at + kContext + 1).drop_front(first), out);
  }
}

} // namespace warplint
