#include "driver/frontend/Invocation.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Tooling/Tooling.h>

namespace warplint {
using namespace clang;

static bool isAtBrace(const Diagnostic &diagnostic) {
  return diagnostic.getLocation().isValid() &&
         *diagnostic.getSourceManager().getCharacterData(diagnostic.getLocation()) == '{';
}

static ParseErrors::Error::Kind kindOf(const Diagnostic &diagnostic) {
  using enum ParseErrors::Error::Kind;
  switch (diagnostic.getID()) {
  case diag::err_unknown_typename: return UnknownType;
  case diag::err_no_template: return UnknownTemplate;
  case diag::err_undeclared_var_use:
  case diag::err_undeclared_use: return UnknownName;
  case diag::err_no_member: return UnknownMember;
  case diag::err_cuda_extern_shared:
  case diag::err_shared_var_init: return SharedObject;
  case diag::err_cuda_device_kernel_launch_require_rdc: return DeviceLaunch;
  case diag::err_template_kw_missing:
  case diag::err_ovl_unresolvable:
  case diag::err_bound_member_function: return OmittedWord;
  case diag::err_expected_expression: return isAtBrace(diagnostic) ? OmittedWord : Other;
  default: return Other;
  }
}

void ErrorCollector::HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) {
  // These are raised after the code is built, and leave it whole.
  constexpr auto kHarmless = std::to_array<unsigned>(
      {diag::err_ref_bad_target, diag::err_asm_invalid_input_constraint, diag::err_asm_invalid_output_constraint,
       diag::err_asm_invalid_escape, diag::err_undefined_internal_type, diag::err_missing_dependent_template_keyword,
       diag::err_typename_missing, diag::err_cuda_nonstatic_constdev});
  const SourceLocation place = diagnostic.getLocation();
  const bool isInLibrary = place.isValid() && diagnostic.getSourceManager().isInSystemHeader(
                                                  diagnostic.getSourceManager().getSpellingLoc(place));
  if (level == DiagnosticsEngine::Note && isInLibrary && !errors.all().empty())
    errors.noteLibrary();
  if (level < DiagnosticsEngine::Error || llvm::is_contained(kHarmless, diagnostic.getID()))
    return;
  llvm::SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  errors.add({place, message.str().str(), kindOf(diagnostic), message.str().split('\'').second.split('\'').first.str(),
              isInLibrary});
  if (fatal.empty() && (level == DiagnosticsEngine::Fatal || place.isInvalid()))
    fatal = message.str();
}

void invoke(const std::vector<std::string> &command, IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk,
            std::unique_ptr<FrontendAction> action, DiagnosticConsumer &diagnostics) {
  const auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), std::move(disk));
  tooling::ToolInvocation invocation(command, std::move(action), files.get());
  invocation.setDiagnosticConsumer(&diagnostics);
  invocation.run();
}

} // namespace warplint
