#include "driver/options/Options.h"

#include "driver/project/Installation.h"
#include "driver/project/Paths.h"
#include "driver/project/Settings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/StringSaver.h>

namespace warplint {
namespace cl = llvm::cl;
namespace {

constexpr const char *kOverview = R"(finds the lines of CUDA code that waste the GPU

  warplint .                          lint a project
  warplint -p build src/attention.cu  take the flags from build/compile_commands.json
  warplint kernel.cuh -- -DTILE=32    give compiler flags
  warplint explain bank-conflict      read about a check
  warplint --diff .                   show the safe fixes; --fix applies them
  warplint validate .                 test each warning on this machine's GPU
  warplint validate --fix .           apply only the fixes that the GPU finds faster
  warplint tune --build make --run ./solver input
                                      time several edits of each hot kernel, and keep the fastest
  warplint report --format html .     one row a kernel: which of the GPU's peaks it can reach
  warplint record -- ./solver input   note a program's launches in launches.jsonl
  warplint --launches launches.jsonl  judge the kernels under those
  warplint --gpu rtx4090 .            judge for one device, or for the one that a file describes
  warplint calibrate -o gpu.json      measure this machine's GPU, and write that file
  warplint trace --kernel scale a.cu  print what the model saw of a kernel
  warplint --since origin/main .      only what a change introduced
  warplint compare old.cu new.cu      are the results the same, and which is faster?
  warplint compare --since main .     the same, against a commit
  warplint merge 1.json 2.json        join the output of --shard
  warplint completion bash            print a script for bash, zsh or fish

Exit status: 0 no warning, 1 warnings or results that may differ, 2 warplint could not do the job.
)";

llvm::Error checkTuning(const Options &options) {
  if (options.build.empty() || options.program.empty())
    return llvm::createStringError("to tune a program: warplint tune --build COMMAND [--check COMMAND] "
                                   "[--unsafe-fixes] [paths...] --run PROGRAM ARGS...");
  if (!(options.plan + options.judge + options.since + options.baseline + options.newBaseline + options.launches +
        options.output)
           .empty() ||
      options.fixes || options.showsDiff || options.captures || options.shards > 1 || options.targets.size() > 1 ||
      (options.format != Format::Text && options.format != Format::Json))
    return llvm::createStringError("`warplint tune` makes its own recording and applies its own edits, for one target; "
                                   "its formats are text and json");
  return llvm::Error::success();
}

/// A command's words, with quotes and backslashes as a shell reads them. No shell runs it.
llvm::Error splitCommand(llvm::StringRef option, llvm::StringRef text, std::vector<std::string> &words) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> parts;
  cl::TokenizeGNUCommandLine(text, saver, parts);
  words.assign(parts.begin(), parts.end());
  for (const llvm::StringRef word : words)
    if (llvm::is_contained({"&&", "||", "|", ";", "<", ">", ">>", "2>&1"}, word))
      return llvm::createStringError(option + ": no shell runs the command, so `" + word +
                                     "` would be an argument; write " + option + " \"sh -c '...'\"");
  return llvm::Error::success();
}

llvm::Error checkCombination(const Options &options) {
  if (options.command == Options::Command::Tune)
    return checkTuning(options);
  if (!options.build.empty() || !options.check.empty())
    return llvm::createStringError("--build and --check belong to `warplint tune`");
  if (options.command != Options::Command::Validate &&
      !(options.plan + (options.command == Options::Command::Report ? "" : options.judge) +
        llvm::join(options.program, ""))
           .empty())
    return llvm::createStringError("--plan, --judge and --run belong to `warplint validate`");
  if (!options.judge.empty() && (!options.plan.empty() || !options.paths.empty() || !options.program.empty()))
    return llvm::createStringError("--judge and --results take their paths and their program from the bundle");
  if ((options.fixes && options.showsDiff) ||
      ((options.fixes || options.showsDiff) && options.command != Options::Command::Lint &&
       (options.command != Options::Command::Validate || !options.plan.empty())))
    return llvm::createStringError(
        "--fix and --diff go neither with each other, nor with --plan or a command other than `validate`");
  if (options.command == Options::Command::Report
          ? !llvm::is_contained({Format::Text, Format::Json, Format::Markdown, Format::Html}, options.format)
          : options.format == Format::Html)
    return llvm::createStringError(
        "`warplint report` has the formats text, json, markdown and html, and html is for it alone");
  if (options.command == Options::Command::Trace ? options.format != Format::Text || options.targets.size() > 1
                                                 : !options.kernel.empty())
    return llvm::createStringError("--kernel belongs to `warplint trace`, which prints text for one target");
  if (llvm::Error error = llvm::GlobPattern::create(options.kernel).takeError())
    return llvm::createStringError("--kernel: " + llvm::toString(std::move(error)));
  if (options.command == Options::Command::Compare &&
      ((options.since.empty() && options.paths.size() != 2) || options.targets.size() > 1 || options.shards > 1 ||
       !options.baseline.empty()))
    return llvm::createStringError("to compare, for one target and with no --shard or --baseline: warplint compare OLD "
                                   "NEW, or warplint compare --since REF [paths...]");
  if (options.command == Options::Command::Calibrate)
    return options.paths.empty() && options.compilerFlags.empty() && !options.captures
               ? llvm::Error::success()
               : llvm::createStringError("to measure this machine's GPU: warplint calibrate [-o FILE]");
  if (options.command == Options::Command::Record ? options.compilerFlags.empty() || !options.paths.empty()
                                                  : !options.output.empty() || options.captures)
    return llvm::createStringError("to record a program: warplint record [-o FILE] [--capture] -- PROGRAM ARGS...");
  if (!options.newBaseline.empty() && (options.command != Options::Command::Lint || !options.baseline.empty() ||
                                       !options.since.empty() || options.fixes || options.showsDiff))
    return llvm::createStringError(
        "--write-baseline goes with no command, nor with --baseline, --since, --fix or --diff");
  return llvm::Error::success();
}

llvm::Error parseShard(llvm::StringRef text, Options &options) {
  const auto [index, count] = text.split('/');
  if (text.empty() || (llvm::to_integer(index, options.shard, 10) && llvm::to_integer(count, options.shards, 10) &&
                       options.shard >= 1 && options.shard <= options.shards))
    return llvm::Error::success();
  return llvm::createStringError("--shard: '" + text + "' is not I/N, with I from 1 to N");
}

Options::Command commandNamed(llvm::StringRef word) {
  return llvm::StringSwitch<Options::Command>(word)
      .Case("explain", Options::Command::Explain)
      .Case("validate", Options::Command::Validate)
      .Case("report", Options::Command::Report)
      .Case("trace", Options::Command::Trace)
      .Case("record", Options::Command::Record)
      .Case("compare", Options::Command::Compare)
      .Case("tune", Options::Command::Tune)
      .Case("calibrate", Options::Command::Calibrate)
      .Case("merge", Options::Command::Merge)
      .Case("completion", Options::Command::Completion)
      .Default(Options::Command::Lint);
}

llvm::Error parseTargets(llvm::ArrayRef<std::string> names, Options &options) {
  for (std::string name : names) {
    if (llvm::Error error = name == "native" ? findNativeArchitecture().moveInto(name) : llvm::Error::success())
      return error;
    llvm::Expected<Architecture> found = Architecture::parse(name);
    if (!found)
      return found.takeError();
    if (!llvm::is_contained(options.targets, *found))
      options.targets.push_back(*found);
  }
  return llvm::Error::success();
}

llvm::Error parseGpu(llvm::StringRef name, Options &options) {
  if (name.empty())
    return llvm::Error::success();
  if (llvm::Error error = loadGpu(name, "").moveInto(options.gpu))
    return error;
  const Target *own = Architecture::nearest(options.gpu->arch).target;
  if (llvm::any_of(options.targets, [&](const Architecture &named) { return named.target != own; }))
    return llvm::createStringError("the " + options.gpu->name + " is " + options.gpu->arch +
                                   ", and --arch says otherwise");
  return llvm::Error::success();
}

} // namespace

EditSearch Options::editSearch() const {
  if (command == Command::Tune)
    return EditSearch::Candidates;
  if (isThorough || fixes || showsDiff || command == Command::Validate)
    return EditSearch::All;
  const bool showsFixes = wantsHovers ? wantsFixes : format != Format::Text;
  return showsFixes && (command == Command::Lint || command == Command::Report) ? EditSearch::Some : EditSearch::None;
}

std::vector<std::string> optionNames() {
  std::vector<std::string> names;
  for (const llvm::StringRef name : llvm::make_first_range(cl::getRegisteredOptions()))
    if (name.size() > 1)
      names.push_back(name.str());
  llvm::sort(names);
  return names;
}

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> arguments) {
  // libLLVM has registered hundreds of options of its own.
  for (cl::Option *foreign : llvm::to_vector(llvm::make_second_range(cl::getRegisteredOptions())))
    if (!llvm::is_contained({"help", "h", "version"}, foreign->ArgStr))
      foreign->removeArgument();
  static cl::list<std::string> paths(cl::Positional, cl::desc("[paths...] [-- compiler flags]"));
  static cl::opt<std::string> database("p", cl::value_desc("dir"), cl::desc("The folder of compile_commands.json"));
  static cl::list<std::string> targets("arch", cl::CommaSeparated, cl::value_desc("sm_90,..."),
                                       cl::desc("The architectures to judge for"));
  static cl::opt<std::string> gpu("gpu", cl::value_desc("name|file"), cl::desc("The device to judge for"));
  static cl::opt<std::string> block("block", cl::value_desc("16x16"),
                                    cl::desc("The block shape where no launch shows it"));
  static cl::list<std::string> checks("checks", cl::CommaSeparated, cl::value_desc("list"),
                                      cl::desc("Checks to run, or with '-' to leave out; 'all' also shows notes"));
  static cl::opt<bool> notes("notes", cl::desc("Show notes as well as warnings"));
  static cl::opt<bool> verbose("verbose", cl::desc("Show missing headers and Clang's errors"));
  static cl::opt<Format> format("format", cl::desc("The output format"),
                                cl::values(clEnumValN(Format::Text, "text", "As a compiler prints"),
                                           clEnumValN(Format::Json, "json", "One JSON object"),
                                           clEnumValN(Format::Sarif, "sarif", "SARIF 2.1.0"),
                                           clEnumValN(Format::Github, "github", "GitHub workflow commands"),
                                           clEnumValN(Format::Gitlab, "gitlab", "GitLab Code Quality"),
                                           clEnumValN(Format::Rdjson, "rdjson", "For reviewdog"),
                                           clEnumValN(Format::Markdown, "markdown", "For a comment or a job summary"),
                                           clEnumValN(Format::Html, "html", "report: one page")));
  static cl::opt<cl::boolOrDefault> colour("color", cl::desc("Use colour (default: on a terminal)"));
  static cl::opt<unsigned> jobs("j", cl::Prefix, cl::value_desc("N"),
                                cl::desc("Files to analyse at once (default: one a core)"));
  static cl::opt<unsigned> top("top", cl::value_desc("N"),
                               cl::desc("Findings to show as text, or 0 for all (default: 20 on a terminal)"));
  static cl::opt<std::string> toolkit("cuda-path", cl::value_desc("dir"), cl::desc("The CUDA toolkit, or 'none'"));
  static cl::opt<bool> noCache("no-cache", cl::desc("Analyse every file afresh"));
  static cl::list<Shortcut> without(
      "without", cl::CommaSeparated, cl::desc("Shortcuts not to take, which changes only the time"),
      cl::values(
          clEnumValN(Shortcut::Results, "results", "The cached results of files"),
          clEnumValN(Shortcut::Preamble, "preamble", "Precompiled headers"),
          clEnumValN(Shortcut::LeadingHeaders, "leading-headers", "Those of the project alone"),
          clEnumValN(Shortcut::LibraryBodies, "library-bodies", "Reading a library's function only when it is needed"),
          clEnumValN(Shortcut::LazyInstances, "lazy-instances", "Instantiating a kernel only when it is run"),
          clEnumValN(Shortcut::PyTorchStandIn, "pytorch-stand-in", "A short header in place of PyTorch's")));
  static cl::opt<bool> thorough("thorough", cl::desc("Run every instance and launch of a kernel, and try every fix"));
  static cl::opt<bool> fix("fix", cl::desc("Apply the safe fixes"));
  static cl::opt<bool> diff("diff", cl::desc("Print the safe fixes as a patch"));
  static cl::opt<bool> unsafe("unsafe-fixes",
                              cl::desc("Include fixes that can change results or need a certain launch"));
  static cl::opt<std::string> plan("plan", cl::value_desc("dir"), cl::desc("validate: write a bundle for a GPU host"));
  static cl::opt<std::string> judge("judge", cl::value_desc("dir"), cl::desc("validate: read a bundle's results"));
  static const cl::opt<std::string> run("run", cl::value_desc("program args..."),
                                        cl::desc("tune: the program to run; validate: one to profile. Must come last"));
  static cl::opt<std::string> build("build", cl::value_desc("command"), cl::desc("tune: what builds the program"));
  static cl::opt<std::string> check("check", cl::value_desc("command"),
                                    cl::desc("tune: what fails if its results are wrong"));
  static cl::opt<unsigned> budget("budget", cl::value_desc("seconds"), cl::init(600),
                                  cl::desc("tune: when to stop trying edits (default: 600)"));
  static cl::opt<bool> allPlaces("all-places", cl::desc("List every place of a cause, and not only their number"));
  static cl::opt<std::string> results("results", cl::value_desc("dir"),
                                      cl::desc("report: add a bundle's measurements"));
  static cl::opt<std::string> baseline("baseline", cl::value_desc("file"),
                                       cl::desc("Leave out the findings that a baseline lists"));
  static cl::opt<std::string> newBaseline("write-baseline", cl::value_desc("file"),
                                          cl::desc("List today's findings as a baseline"));
  static cl::opt<std::string> since("since", cl::value_desc("ref"),
                                    cl::desc("Leave out the findings that a git commit had"));
  static cl::opt<std::string> shard("shard", cl::value_desc("I/N"), cl::desc("Lint one of N shares of the files"));
  static cl::opt<std::string> kernel("kernel", cl::value_desc("name"),
                                     cl::desc("trace: only this kernel; may be a glob"));
  static cl::opt<std::string> launches("launches", cl::value_desc("file"),
                                       cl::desc("Judge kernels under the launches that `record` wrote"));
  static cl::opt<std::string> output("o", cl::value_desc("file"),
                                     cl::desc("record, calibrate: what to write (default: launches.jsonl, gpu.json)"));
  static cl::opt<bool> capture("capture", cl::desc("record: also save the memory that launches run on, for validate"));
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &out) { out << "warplint " WARPLINT_VERSION " (Clang " LLVM_VERSION_STRING ")\n"; });

  Options options;
  const auto *program = llvm::find(arguments, llvm::StringRef("--run"));
  if (program != arguments.end()) {
    options.program.assign(program + 1, arguments.end());
    if (options.program.empty())
      return llvm::createStringError("--run needs a program");
    arguments = {arguments.begin(), program};
  }
  std::vector<const char *> own = arguments.take_until([](llvm::StringRef word) { return word == "--"; });
  llvm::append_range(options.compilerFlags, arguments.drop_front(std::min(own.size() + 1, arguments.size())));

  std::string problem;
  llvm::raw_string_ostream problems(problem);
  if (!cl::ParseCommandLineOptions(static_cast<int>(own.size()), own.data(), kOverview, &problems)) {
    llvm::StringRef text = problem;
    text.consume_front("warplint: ");
    return llvm::createStringError(text.empty() ? "the command line is not valid; see --help" : text.rtrim());
  }

  options.paths = paths;
  // Behind an option, a file or a folder of the command's name comes first.
  if (!paths.empty() && (paths.getPosition(0) == 1 || !llvm::sys::fs::exists(paths.front())))
    options.command = commandNamed(paths.front());
  if (options.command != Options::Command::Lint)
    options.paths.erase(options.paths.begin());
  if (llvm::Error error = parseTargets(targets, options))
    return error;
  if (llvm::Error error = parseGpu(gpu, options))
    return error;
  if (llvm::Error error = block.empty() ? llvm::Error::success() : parseBlock(block).takeError())
    return error;
  if (llvm::Error error = CheckSelection().apply(checks))
    return error;
  if (toolkit != "none")
    options.toolkit = toolkit.empty() ? findToolkitHeaders() : headersOfToolkit(canonicalPath(toolkit));
  if (!options.toolkit.empty() && !holdsToolkitHeaders(options.toolkit))
    return llvm::createStringError("--cuda-path: " + options.toolkit + " does not hold the CUDA headers");
  options.database = database;
  options.block = block;
  options.launches = launches.empty() ? "" : canonicalPath(launches);
  options.output = output;
  options.captures = capture;
  options.kernel = kernel.empty() && options.command == Options::Command::Trace ? "*" : kernel.getValue();
  options.checks = checks;
  options.showsNotes = notes || options.command == Options::Command::Report;
  options.verbose = verbose;
  options.format = format;
  options.jobs = jobs;
  if (top.getNumOccurrences() > 0)
    options.mostFindings = top;
  options.fixes = fix;
  options.showsDiff = diff;
  options.allowsUnsafeFixes = unsafe;
  options.plan = plan;
  options.judge = results.empty() ? judge : results;
  options.baseline = baseline;
  options.newBaseline = newBaseline;
  options.since = since;
  for (const Shortcut shortcut : without)
    options.shortcuts.remove(shortcut);
  if (noCache) {
    options.shortcuts.remove(Shortcut::Results);
    options.shortcuts.remove(Shortcut::Preamble);
  }
  options.isThorough = thorough;
  options.listsAllPlaces = allPlaces;
  options.budget = budget;
  if (llvm::Error error = llvm::joinErrors(splitCommand("--build", build, options.build),
                                           splitCommand("--check", check, options.check)))
    return error;
  if (llvm::Error error = parseShard(shard, options))
    return error;
  if (!run.empty())
    return llvm::createStringError("give the program after a space: --run PROGRAM ARGS...");
  if (llvm::Error error = checkCombination(options))
    return error;
  if (colour != cl::BOU_UNSET)
    options.colour = colour == cl::BOU_TRUE;
  return options;
}

} // namespace warplint
