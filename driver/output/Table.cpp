#include "driver/output/Table.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>

namespace warplint {
namespace {

size_t widthOf(const std::string &cell) {
  const int columns = llvm::sys::unicode::columnWidthUTF8(cell);
  return columns < 0 ? cell.size() : columns;
}

} // namespace

std::string printable(llvm::StringRef text) {
  std::string shown = text.str();
  std::ranges::replace_if(shown, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; }, '?');
  return shown;
}

std::string markdownText(llvm::StringRef text) {
  std::string escaped;
  for (const char c : printable(text))
    escaped += (llvm::StringRef("\\`*_[]<>|&~#@$!").contains(c) ? "\\" : "") + std::string(1, c);
  return llvm::json::isUTF8(escaped) ? escaped : llvm::json::fixUTF8(escaped);
}

void Table::writeText(llvm::raw_ostream &out) const {
  std::vector<size_t> widths(rows.front().size());
  for (const auto &row : rows)
    for (const auto [width, cell] : llvm::zip(widths, row))
      width = std::max(width, widthOf(cell));
  for (const auto &row : rows) {
    std::string line;
    for (const auto [width, cell] : llvm::zip(widths, row))
      line += printable(cell) + std::string(width - widthOf(cell) + 2, ' ');
    out << llvm::StringRef(line).rtrim() << '\n';
  }
}

void Table::writeMarkdown(llvm::raw_ostream &out) const {
  for (const auto &row : rows) {
    out << "| " << llvm::join(llvm::map_range(row, markdownText), " | ") << " |\n";
    if (&row == &rows.front())
      out << '|' << llvm::join(std::vector<std::string>(row.size(), "---"), "|") << "|\n";
  }
}

} // namespace warplint
