#include "driver/unit/UnitComparison.h"

#include "checks/ast/Source.h"
#include "checks/verify/pairs/Pairs.h"
#include "driver/job/Command.h"
#include "driver/parse/Parser.h"
#include "driver/project/GpuCode.h"
#include "driver/project/Installation.h"
#include "driver/recovery/Retry.h"

#include <clang/Basic/SourceManager.h>

namespace warplint {
namespace {

/// Parses with the headers that say just what the libraries' collectives do, and with no guess at a macro or a type.
llvm::Error parseExactly(Job job, llvm::function_ref<void(ParsedUnit &)> use) {
  constexpr unsigned kMostParses = 4;
  job.flags.insert(job.flags.begin(), {"-D__WARPLINT_EXACT", "-isystem", resourcePath("headers/exact")});
  // Every instance is run, and its errors may call for another parse.
  job.shortcuts.remove(Shortcut::LazyInstances);
  const auto inputs = llvm::makeIntrusiveRefCnt<Inputs>(job.overlays);
  for (unsigned parses = 1;; ++parses) {
    std::optional<Retry> next;
    llvm::Error error = parse(job, *inputs, [&](ParsedUnit &unit) {
      next = parses < kMostParses ? retryForLanguage(unit, job) : std::nullopt;
      if (!next)
        use(unit);
    });
    if (error || !next)
      return error;
    prepare(*next, job);
  }
}

/// An error may have cost a whole function, whose launches nothing would then compare.
std::optional<Comparison> doubtOf(const ParsedUnit &unit, const Job &job, llvm::StringRef version) {
  const auto doubt = [&](clang::SourceLocation location, const std::string &problem) {
    return Comparison{.reason = ("the " + version + " version was not read in full: " + problem).str(),
                      .cause = placeOf(location, unit.ast)};
  };
  const clang::SourceManager &sources = unit.ast.getSourceManager();
  if (!job.readsOpenMp && holdsOpenMpTarget(sources.getBufferData(sources.getMainFileID())))
    return doubt(sources.getLocForStartOfFile(sources.getMainFileID()), "its OpenMP regions are not modelled");
  const auto errors = llvm::make_filter_range(
      unit.errors.all(), [&](const ParseErrors::Error &error) { return isUserCode(error.location, unit.ast); });
  if (errors.empty())
    return std::nullopt;
  return unit.missingHeaders.empty() ? doubt(errors.begin()->location, errors.begin()->message)
                                     : doubt(unit.missingHeaders.front().directive.getBegin(),
                                             "'" + unit.missingHeaders.front().name + "' was not found");
}

std::vector<std::string> disabledTextOf(const ParsedUnit &unit) {
  std::vector<std::string> texts;
  for (const clang::SourceRange range : unit.disabled)
    if (isUserCode(range.getBegin(), unit.ast))
      texts.push_back(llvm::join(rawWordsOf(range, unit.ast), " "));
  llvm::sort(texts);
  return texts;
}

bool readsOverlay(const ParsedUnit &unit, const Job &job) {
  const auto isOverlaid = [&](const std::string &file) {
    return job.overlays.contains(file) || job.earlier.front().overlays.contains(file);
  };
  return isOverlaid(job.file) || llvm::any_of(unit.userFiles, [&](clang::FileID file) {
           return isOverlaid(placeOf(unit.ast.getSourceManager().getLocForStartOfFile(file), unit.ast).file);
         });
}

} // namespace

JobResult compareWithEarlier(const Job &job) {
  const Job &earlier = job.earlier.front();
  const Target typical = architectureOf(job).withVariant(), target = job.gpu ? typical.on(*job.gpu) : typical;
  JobResult result;
  const auto compare = [&](ParsedUnit &before, ParsedUnit &after) {
    result.comparisons = verify::compareUnits(before, after, target, job.wantsOnlyWitnesses);
    std::optional<Comparison> doubt = doubtOf(after, job, "new");
    doubt = doubt ? doubt : doubtOf(before, earlier, "old");
    if (doubt) {
      doubt->entry = llvm::sys::path::filename(job.file);
      doubt->place = {job.file, 1, 1, 1};
      result.comparisons.push_back(std::move(*doubt));
    }
    if (disabledTextOf(before) != disabledTextOf(after))
      result.unread.push_back(
          {{job.file, 1, 1, 1}, "code that these flags leave out has changed too, and is not compared"});
  };
  if (llvm::Error error = parseExactly(job, [&](ParsedUnit &after) {
        if (earlier.file != job.file || readsOverlay(after, job))
          if (llvm::Error inner = parseExactly(earlier, [&](ParsedUnit &before) { compare(before, after); }))
            result.failure = "in the old version, " + llvm::toString(std::move(inner));
      }))
    result.failure = llvm::toString(std::move(error));
  return result;
}

} // namespace warplint
