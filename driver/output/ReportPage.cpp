#include "driver/output/ReportPage.h"

#include "checks/finding/FindingJson.h"
#include "driver/output/Output.h"
#include "driver/output/Verdicts.h"
#include "driver/project/Installation.h"
#include "driver/project/Paths.h"
#include "driver/rewrite/Rewrite.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace json = llvm::json;
namespace {

/// The lines around each finding, by file and number.
json::Object sourcesOf(const Summary &summary) {
  constexpr unsigned kContext = 4;
  std::map<std::string, json::Object> excerpts;
  for (const Finding &finding : llvm::concat<const Finding>(summary.findings, summary.hiddenNotes)) {
    const std::string text = textOrNothing(finding.place.file);
    for (unsigned line = std::max(finding.place.line, kContext + 1) - kContext; line <= finding.place.line + kContext;
         ++line)
      excerpts[finding.place.file][std::to_string(line)] =
          jsonText(line == finding.place.line ? finding.sourceLine : lineOf(text, line).rtrim());
  }
  json::Object sources;
  for (auto &[file, lines] : excerpts)
    sources[jsonText(file).getAsString()->str()] = std::move(lines);
  return sources;
}

void addDiff(const Fix &fix, json::Object &card) {
  Rewrite rewrite;
  if (llvm::Error error = rewrite.add(fix.edits)) {
    card["whyNoDiff"] = jsonText(llvm::toString(std::move(error)));
    return;
  }
  std::string diff;
  llvm::raw_string_ostream out(diff);
  rewrite.print(out);
  card["diff"] = jsonText(diff);
}

json::Value cardOf(const Finding &finding, const Ranking &ranking) {
  json::Value value = toJSON(finding);
  json::Object &card = *value.getAsObject();
  card.erase("experiment");
  card["gain"] = describeGain(finding);
  if (finding.validation)
    card["verdict"] = jsonText(describe(*finding.validation));
  if (finding.fix)
    addDiff(*finding.fix, card);
  if (const Ranking::Row *row = ranking.ownerOf(finding)) {
    card["row"] = row - ranking.rows.data();
    card["saving"] = rounded(ranking.savingOf(finding, *row));
  }
  return value;
}

} // namespace

llvm::Error writePage(const Summary &summary, const Ranking &ranking, const Table &table,
                      llvm::ArrayRef<std::string> remarks, json::Object data, llvm::raw_ostream &out) {
  llvm::Expected<std::string> page = readText(resourcePath("report.html"));
  if (!page)
    return page.takeError();
  json::Array cards;
  for (const Finding &finding : llvm::concat<const Finding>(summary.findings, summary.hiddenNotes))
    cards.push_back(cardOf(finding, ranking));
  data["cards"] = std::move(cards);
  for (const auto [row, value] : llvm::zip(ranking.rows, *data.getArray("rows"))) {
    json::Object &fields = *value.getAsObject();
    fields["cost"] = rounded(row.cost);
    fields["findings"] =
        json::Array(llvm::map_range(row.findings, [](const Finding &finding) { return finding.fingerprint; }));
  }
  // In the order of `Basis`.
  data["basis"] = std::array{"recorded", "profiled", "counted", "estimated"}[static_cast<size_t>(ranking.basis)];
  data["total"] = rounded(ranking.total);
  if (!ranking.library.names.empty())
    data["library"] = json::Object{{"names", jsonTexts(ranking.library.names)},
                                   {"cost", rounded(ranking.library.cost)},
                                   {"position", ranking.library.position}};
  data["sources"] = sourcesOf(summary);
  data["counts"] = countsOf(summary);
  data["remarks"] = jsonTexts(remarks);
  data["table"] =
      json::Array(llvm::map_range(table.rows, [](const auto &cells) { return json::Value(jsonTexts(cells)); }));
  // With no `<` in it, nothing in the data can end its element.
  const std::string text = llvm::formatv("{0}", json::Value(std::move(data)));
  const auto [before, after] = llvm::StringRef(*page).split("@DATA@");
  out << before << llvm::join(llvm::split(text, '<'), "\\u003c") << after;
  return llvm::Error::success();
}

} // namespace warplint
