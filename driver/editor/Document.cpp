#include "driver/editor/Document.h"

#include "checks/finding/FindingJson.h"
#include "driver/editor/Channel.h"
#include "driver/output/Manual.h"
#include "driver/output/Output.h"
#include "driver/project/Paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace warplint {
namespace json = llvm::json;
namespace {

enum DiagnosticSeverity : uint8_t { Error = 1, Warning, Information };

size_t offsetOf(llvm::StringRef text, const json::Object &change, llvm::StringRef end) {
  const auto at = [&](llvm::StringRef key) { return valueAt(change, {"range", end, key}).getAsInteger().value_or(0); };
  const llvm::StringRef line = lineOf(text, std::clamp<int64_t>(at("line"), 0, std::ssize(text)) + 1);
  size_t offset = line.begin() - text.begin();
  for (int64_t units = at("character");
       text.begin() + offset < line.end() && (units > 0 || (text[offset] & 0xC0) == 0x80); ++offset)
    units -= utf16Column(text.substr(offset), 2) - 1;
  return offset;
}

class Annotator {
public:
  Annotator(const Document &document, llvm::ArrayRef<Document> open) : document(document), open(open) {}

  bool isHere(const Place &place) const { return canonicalPath(place.file) == document.path; }

  json::Object remark(const Place &place, DiagnosticSeverity severity, const std::string &message) const {
    return json::Object{{"range", rangeOf(place, place.line)},
                        {"severity", static_cast<int>(severity)},
                        {"source", "warplint"},
                        {"message", jsonText(message)}};
  }

  Annotation annotationOf(const Finding &finding) const {
    // One in a header is shown where this file leads to it.
    std::vector<Remark> notes = finding.notes;
    Place shown = finding.place;
    if (!isHere(shown)) {
      const auto way = llvm::find_if(notes, [&](const Remark &note) { return isHere(note.place); });
      shown = way == notes.end() ? Place{document.path, 1, 1, 1} : way->place;
      notes.insert(notes.begin(), {finding.place, "the cause is here"});
    }
    for (const Place &place : finding.also)
      notes.push_back({place, "the same here"});
    json::Array related;
    for (const Remark &note : notes)
      related.push_back(json::Object{{"message", jsonText(note.message)},
                                     {"location", json::Object{{"uri", uriOf(note.place.file)},
                                                               {"range", rangeOf(note.place, note.place.line)}}}});
    Annotation annotation{
        remark(shown, finding.severity == Severity::Warning ? Warning : Information,
               (isHere(finding.place) ? "" : "in " + finding.place.file + ": ") + fullMessage(finding))};
    annotation.diagnostic["code"] = "warplint-" + nameOf(finding.check).str();
    annotation.diagnostic["codeDescription"] = json::Object{{"href", uriOf(pathOfPage(nameOf(finding.check).str()))}};
    annotation.diagnostic["relatedInformation"] = std::move(related);
    if (!finding.fix)
      return annotation;
    json::Object changes;
    for (const Edit &edit : finding.fix->edits)
      annotation.editedTexts[canonicalPath(edit.place.file)] = llvm::xxh3_64bits(textOf(edit.place.file));
    for (const Edit &edit : finding.fix->edits)
      changes.try_emplace(uriOf(edit.place.file), json::Array())
          .first->second.getAsArray()
          ->push_back(
              json::Object{{"range", rangeOf(edit.place, edit.endLine)}, {"newText", jsonText(edit.replacement)}});
    annotation.action = json::Object{{"title", jsonText(finding.fix->description)},
                                     {"kind", "quickfix"},
                                     {"isPreferred", finding.fix->isSafe},
                                     {"diagnostics", json::Array{json::Object(annotation.diagnostic)}},
                                     {"edit", json::Object{{"changes", std::move(changes)}}}};
    return annotation;
  }

private:
  const Document *openAs(const std::string &file) const {
    const Document *found =
        llvm::find_if(open, [path = canonicalPath(file)](const Document &other) { return other.path == path; });
    return found == open.end() ? nullptr : found;
  }

  std::string textOf(const std::string &file) const { return openAs(file) ? openAs(file)->text : textOrNothing(file); }

  std::string uriOf(const std::string &file) const {
    return openAs(file) ? openAs(file)->uri : "file://" + percentEncoded(canonicalPath(file));
  }

  json::Object rangeOf(const Place &place, unsigned endLine) const {
    const std::string text = textOf(place.file);
    const auto position = [&](unsigned line, unsigned column) {
      return json::Object{{"line", std::max(line, 1U) - 1},
                          {"character", utf16Column(lineOf(text, line), std::max(column, 1U)) - 1}};
    };
    return json::Object{{"start", position(place.line, place.column)}, {"end", position(endLine, place.endColumn)}};
  }

  const Document &document;
  llvm::ArrayRef<Document> open;
};

} // namespace

bool Annotation::fits(llvm::ArrayRef<Document> open) const {
  return llvm::all_of(editedTexts, [&](const auto &edited) {
    const Document *found =
        llvm::find_if(open, [&](const Document &document) { return document.path == edited.first; });
    return llvm::xxh3_64bits(found != open.end() ? found->text : textOrNothing(edited.first)) == edited.second;
  });
}

void Document::change(const json::Object &change) {
  const bool isWhole = !change.getObject("range");
  const size_t start = isWhole ? 0 : offsetOf(text, change, "start"),
               end = isWhole ? text.size() : offsetOf(text, change, "end");
  text.replace(start, std::max(start, end) - start, change.getString("text").value_or(""));
}

std::string pathOfUri(llvm::StringRef uri) {
  std::string path;
  if (!uri.consume_front("file://"))
    return path;
  for (std::string byte; !uri.empty(); uri = uri.drop_front(byte.empty() ? 1 : 3)) {
    byte = uri.front() == '%' && uri.size() > 2 && llvm::all_of(uri.substr(1, 2), llvm::isHexDigit)
               ? llvm::fromHex(uri.substr(1, 2))
               : "";
    path += byte.empty() ? uri.front() : byte.front();
  }
  return canonicalPath(path);
}

std::vector<Hover> hoversIn(const Document &document, const Summary &summary) {
  std::vector<Hover> hovers;
  for (const auto &[place, text] : summary.hovers)
    if (place.file == document.path) {
      const llvm::StringRef line = lineOf(document.text, place.line);
      hovers.push_back(
          {place.line - 1, utf16Column(line, place.column) - 1, utf16Column(line, place.endColumn) - 1, text});
    }
  return hovers;
}

std::vector<Annotation> annotate(const Document &document, llvm::ArrayRef<Document> open,
                                 llvm::Expected<Summary> summary) {
  const Annotator annotator(document, open);
  if (!summary)
    return {{annotator.remark({document.path}, Error, llvm::toString(summary.takeError()))}};
  std::vector<Annotation> annotations;
  for (const Finding &finding : summary->findings)
    annotations.push_back(annotator.annotationOf(finding));
  for (const Remark &gap : gapsOf(*summary))
    if (annotator.isHere(gap.place))
      annotations.push_back({annotator.remark(gap.place, Information, gap.message)});
  return annotations;
}

} // namespace warplint
