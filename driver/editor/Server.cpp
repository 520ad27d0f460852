#include "driver/editor/Server.h"

#include "checks/finding/FindingJson.h"
#include "driver/editor/Child.h"
#include "driver/editor/Drafts.h"
#include "driver/job/Command.h"
#include "driver/output/Output.h"
#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <condition_variable>
#include <csignal>
#include <thread>
#include <unistd.h>

namespace warplint {
namespace json = llvm::json;
namespace {

class Server {
public:
  Server(Options options, Channel &clangd)
      : options(std::move(options)), editor(STDIN_FILENO, STDOUT_FILENO), clangd(clangd) {}

  void relayEditor() {
    while (std::optional<json::Object> message = editor.receive()) {
      noteFromEditor(*message);
      clangd.send(std::move(*message));
    }
    clangd.notify("exit", {});
  }

  void relayClangd() {
    while (std::optional<json::Object> message = clangd.receive())
      if (const std::scoped_lock guard(lock); passesFromClangd(*message))
        editor.send(std::move(*message));
  }

  /// An edit cancels the work that is under way. Those that come before it has stopped are linted together, next.
  [[noreturn]] void lintForever() {
    for (std::unique_lock guard(lock);;) {
      changed.wait(guard, [&] { return !stale.empty(); });
      const std::string uri = stale.pop_back_val();
      const std::vector<Document> open = openDocuments();
      drafts.keepOnly(open);
      if (!files.contains(uri) || !files.at(uri).isForGpu)
        continue;
      const Document document = files.at(uri).document;
      const bool isBeingEdited = uri == lastEdited;
      Options own = options;
      own.wantsFixes =
          llvm::any_of(llvm::make_second_range(requests), [&](const Request &request) { return request.uri == uri; });
      linting = uri;
      // Under the lock, or it could undo the cancelling of this very lint.
      drafts.resume();
      guard.unlock();
      llvm::Expected<Summary> summary = drafts.lint(document, open, isBeingEdited, own);
      std::vector<Hover> hovers = summary ? hoversIn(document, *summary) : std::vector<Hover>();
      std::set<std::string> inputs = summary ? summary->inputs : std::set<std::string>();
      std::vector<Annotation> annotations = annotate(document, open, std::move(summary));
      guard.lock();
      if (std::exchange(linting, "").empty())
        continue;
      if (const auto file = files.find(uri); file != files.end() && file->second.document.version == document.version) {
        file->second.hovers = std::move(hovers);
        file->second.inputs = std::move(inputs);
        const bool isNews = !file->second.isLinted || !llvm::equal(file->second.annotations, annotations,
                                                                   [](const Annotation &a, const Annotation &b) {
                                                                     return a.diagnostic == b.diagnostic;
                                                                   });
        file->second.annotations = std::move(annotations);
        file->second.isLinted = true;
        file->second.hasFixes = own.wantsFixes;
        if (isNews)
          publish(file->second);
        answerRequests();
      }
    }
  }

private:
  struct File {
    Document document;
    /// Any other file is only read by those that include it.
    bool isForGpu = false;
    /// What clangd last said, and of which text. It says nothing more if an edit leads back to that.
    std::optional<json::Array> clangds;
    std::string textOfClangds;
    /// The versions that clangd may still speak of, since it lags behind the editor.
    std::map<int64_t, std::string> texts;
    /// The files that its last lint read.
    std::set<std::string> inputs;
    std::vector<Annotation> annotations;
    std::vector<Hover> hovers;
    /// Fixes are looked for only once the editor asks for the actions of a finding.
    bool isLinted = false, hasFixes = false;
  };

  /// For code actions.
  struct Request {
    std::string uri;
    std::optional<int64_t> firstLine, lastLine;
    /// clangd's, while it waits for warplint's.
    std::optional<json::Object> answer;

    bool covers(const Annotation &annotation) const {
      return firstLine <= lineAt(annotation.diagnostic, "end") && lineAt(annotation.diagnostic, "start") <= lastLine;
    }
  };

  static std::optional<int64_t> lineAt(const json::Object &owner, llvm::StringRef end) {
    return valueAt(owner, {"range", end, "line"}).getAsInteger();
  }

  /// Sends each answer that no longer waits for a search. A file that has changed since gets no action of warplint's.
  void answerRequests() {
    for (auto next = requests.begin(); next != requests.end();) {
      Request &request = next->second;
      const auto file = files.find(request.uri);
      const bool isCurrent = file != files.end() && file->second.isLinted;
      if (!request.answer || (isCurrent && !file->second.hasFixes)) {
        ++next;
        continue;
      }
      json::Array actions;
      for (const Annotation &annotation :
           isCurrent ? llvm::ArrayRef(file->second.annotations) : llvm::ArrayRef<Annotation>())
        if (annotation.action && request.covers(annotation) && annotation.fits(openDocuments()))
          actions.push_back(json::Object(*annotation.action));
      if (const json::Array *theirs = request.answer->getArray("result"))
        actions.insert(actions.end(), theirs->begin(), theirs->end());
      request.answer->erase("error");
      (*request.answer)["result"] = std::move(actions);
      editor.send(std::move(*request.answer));
      next = requests.erase(next);
    }
  }

  std::vector<Document> openDocuments() const {
    std::vector<Document> open;
    for (const File &file : llvm::make_second_range(files))
      open.push_back(file.document);
    return open;
  }

  /// Has those linted again that read the file, whose text is now another. Their actions wait for that.
  void noteChangeOf(const std::string &path) {
    for (auto &[uri, file] : files)
      if (file.inputs.contains(path)) {
        file.isLinted = false;
        stale.insert(uri);
      }
    if (!linting.empty()) {
      stale.insert(std::exchange(linting, ""));
      drafts.cancel();
    }
  }

  /// A list replaces the one before it, so each holds clangd's diagnostics, and as many of warplint's as are known.
  void publish(const File &file) {
    if (!file.clangds || file.textOfClangds != file.document.text)
      return;
    json::Array all = *file.clangds;
    for (const Annotation &annotation : file.annotations)
      all.push_back(json::Object(annotation.diagnostic));
    editor.notify(
        "textDocument/publishDiagnostics",
        json::Object{{"uri", file.document.uri}, {"version", file.document.version}, {"diagnostics", std::move(all)}});
  }

  /// clangd cannot read nvcc's flags, nor every toolkit's headers, so it is lent the command that warplint parses with.
  void lendCommand(const std::string &path) {
    Workspace workspace(options);
    const std::optional<Job> job = llvm::expectedToOptional(workspace.jobFor(path));
    if (!job || !findUpward(path, "compile_flags.txt").empty() ||
        llvm::cantFail(workspace.databaseFor(path)).compilesWithClang(path))
      return;
    json::Object command{{"workingDirectory", job->repository}, {"compilationCommand", commandFor(*job)}};
    clangd.notify("workspace/didChangeConfiguration",
                  json::Object{{"settings", json::Object{{"compilationDatabaseChanges",
                                                          json::Object{{path, std::move(command)}}}}}});
  }

  void open(const std::string &uri, const json::Object &message) {
    const Document document{uri, pathOfUri(uri),
                            valueAt(message, {"params", "textDocument", "text"}).getAsString().value_or("").str()};
    if (const FileKind kind = kindOf(document.path); kind == FileKind::Other || kind == FileKind::Script)
      return;
    const std::scoped_lock guard(lock);
    files[uri] = {document};
  }

  /// A kernel may be typed into a file that had none.
  void classify(File &file) {
    const auto &[uri, path, text, version] = file.document;
    const bool isCuda = isDeviceCode(kindOf(path)) || llvm::StringRef(text).contains("__global__");
    if (isCuda && !file.isForGpu)
      lendCommand(path);
    file.isForGpu |= isCuda || isPortable(text) || mayHoldForeignKernel(text);
  }

  void noteFromEditor(json::Object &message) {
    const llvm::StringRef method = message.getString("method").value_or("");
    const std::string uri = valueAt(message, {"params", "textDocument", "uri"}).getAsString().value_or("").str();
    // Positions are counted in UTF-16, which every editor must be able to do.
    if (json::Object *parameters = message.getObject("params"); method == "initialize" && parameters)
      if (json::Object *capabilities = parameters->getObject("capabilities")) {
        capabilities->erase("offsetEncoding");
        if (json::Object *general = capabilities->getObject("general"))
          general->erase("positionEncodings");
      }
    if (method == "textDocument/didOpen")
      open(uri, message);
    const std::scoped_lock guard(lock);
    // Any saved file may be a header or a config that an open one depends on.
    if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles")
      stale.insert_range(llvm::make_first_range(files));
    if (const auto file = files.find(uri); file != files.end())
      noteAbout(file->second, method, message);
    answerRequests();
    changed.notify_one();
  }

  void noteAbout(File &file, llvm::StringRef method, const json::Object &message) {
    const std::string uri = file.document.uri;
    if (method == "textDocument/didClose") {
      if (file.document.text != textOrNothing(file.document.path))
        noteChangeOf(file.document.path);
      stale.insert(uri);
      files.erase(uri);
    } else if (method == "textDocument/codeAction") {
      const json::Object &parameters = *message.getObject("params");
      const Request request{uri, lineAt(parameters, "start"), lineAt(parameters, "end")};
      if (!file.isLinted ||
          llvm::none_of(file.annotations, [&](const Annotation &annotation) { return request.covers(annotation); }))
        return;
      requests[llvm::formatv("{0}", valueAt(message, {"id"}))] = request;
      if (!file.hasFixes)
        stale.insert(uri);
    } else if (method == "textDocument/hover") {
      const auto at = [&](llvm::StringRef key) { return valueAt(message, {"params", "position", key}).getAsInteger(); };
      for (const Hover &hover : file.hovers)
        if (hover.line == at("line") && hover.first <= at("character") && at("character") < hover.end)
          hoverTexts[llvm::formatv("{0}", valueAt(message, {"id"}))] += "warplint: " + hover.text + "\n";
    } else if (method == "textDocument/didOpen" || method == "textDocument/didChange") {
      const std::string before = file.document.text;
      if (const json::Array *changes = valueAt(message, {"params", "contentChanges"}).getAsArray())
        for (const json::Value &change : *changes)
          file.document.change(change.getAsObject() ? *change.getAsObject() : json::Object());
      file.document.version =
          valueAt(message, {"params", "textDocument", "version"}).getAsInteger().value_or(file.document.version + 1);
      file.texts[file.document.version] = file.document.text;
      if (method == "textDocument/didChange")
        lastEdited = uri;
      if (method == "textDocument/didChange" || file.document.text != textOrNothing(file.document.path))
        noteChangeOf(file.document.path);
      classify(file);
      // Until the next result, a finding stays where its line has not changed or moved.
      std::erase_if(file.annotations, [&](const Annotation &annotation) {
        const auto line = static_cast<unsigned>(
            valueAt(annotation.diagnostic, {"range", "start", "line"}).getAsInteger().value_or(0) + 1);
        return lineOf(before, line) != lineOf(file.document.text, line);
      });
      file.hovers.clear();
      stale.remove(uri);

      file.isLinted = false;
      stale.insert(uri);
    }
  }

  static void addToHover(json::Object &answer, const std::string &text) {
    const llvm::StringRef theirs = valueAt(answer, {"result", "contents", "value"}).getAsString().value_or("");
    const bool isMarkdown = valueAt(answer, {"result", "contents", "kind"}).getAsString() == "markdown";
    json::Object contents{
        {"kind", isMarkdown ? "markdown" : "plaintext"},
        {"value", jsonText((isMarkdown ? "```text\n" + text + "```\n" : text) + "\n" + theirs.str())}};
    answer.erase("error");
    answer["result"] = json::Object{{"contents", std::move(contents)}};
  }

  /// Returns false for a message that is held back.
  bool passesFromClangd(json::Object &message) {
    if (const auto own = hoverTexts.find(llvm::formatv("{0}", valueAt(message, {"id"})));
        own != hoverTexts.end() && !message.get("method"))
      addToHover(message, hoverTexts.extract(own).mapped());
    if (const auto own = requests.find(llvm::formatv("{0}", valueAt(message, {"id"})));
        own != requests.end() && !message.get("method")) {
      own->second.answer = std::move(message);
      answerRequests();
      return false;
    }
    const json::Array *diagnostics = valueAt(message, {"params", "diagnostics"}).getAsArray();
    const std::string path = pathOfUri(valueAt(message, {"params", "uri"}).getAsString().value_or(""));
    for (File &file : llvm::make_second_range(files))
      if (diagnostics && file.document.path == path) {
        const auto text =
            file.texts.find(valueAt(message, {"params", "version"}).getAsInteger().value_or(file.document.version));
        if (text != file.texts.end()) {
          file.clangds = *diagnostics;
          file.textOfClangds = text->second;
          file.texts.erase(file.texts.begin(), text);
        }
        if (!file.isForGpu)
          return true;
        publish(file);
        return false;
      }
    return true;
  }

  const Options options;
  Channel editor;
  Channel &clangd;
  std::mutex lock;
  std::condition_variable changed;
  std::map<std::string, File> files;
  Drafts drafts;
  std::string lastEdited;
  /// The file that is being linted; empty once that work is cancelled.
  std::string linting;
  llvm::SetVector<std::string, llvm::SmallVector<std::string, 0>, std::set<std::string>> stale;
  /// By their ids.
  std::map<std::string, Request> requests;
  std::map<std::string, std::string> hoverTexts;
};

llvm::Expected<std::string> findClangd() {
  for (const std::string &name :
       {llvm::sys::Process::GetEnv("WARPLINT_CLANGD").value_or("clangd-" + std::to_string(LLVM_VERSION_MAJOR)),
        std::string("clangd")})
    if (const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name))
      return *path;
  return llvm::createStringError("clangd is not on the path; install it, or name it in WARPLINT_CLANGD");
}

} // namespace

llvm::Error serve(Options options, llvm::ArrayRef<const char *> clangdArguments) {
  llvm::Expected<std::string> program = findClangd();
  if (!program)
    return program.takeError();
  std::vector<std::string> command{*program};
  bool speaksProtocol = true;
  for (llvm::StringRef argument : clangdArguments) {
    command.push_back(argument.str());
    argument = argument.ltrim('-');
    speaksProtocol &= argument != "version" && !argument.starts_with("help") && !argument.starts_with("check");
    if (argument.consume_front("compile-commands-dir=") &&
        llvm::sys::fs::exists(joinPath(argument, "compile_commands.json")))
      options.database = argument;
  }
  if (!speaksProtocol) {
    std::string problem;
    bool didNotStart = false;
    const int status = llvm::sys::ExecuteAndWait(*program, llvm::to_vector_of<llvm::StringRef>(command), std::nullopt,
                                                 {}, 0, 0, &problem, &didNotStart);
    if (didNotStart)
      return llvm::createFileError(*program, llvm::createStringError(problem));
    std::_Exit(status < 0 ? 1 : status);
  }

  llvm::Expected<std::unique_ptr<Child>> clangd = Child::start(command);
  if (!clangd)
    return clangd.takeError();
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  Server server(std::move(options), *(*clangd)->channel);
  std::thread([&] { server.relayEditor(); }).detach();
  std::thread([&] { server.lintForever(); }).detach();
  server.relayClangd();
  // The other threads are blocked in reads, and still use the server.
  std::_Exit((*clangd)->wait());
}

} // namespace warplint
