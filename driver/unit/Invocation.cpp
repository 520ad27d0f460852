#include "driver/unit/Invocation.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Tooling/Tooling.h>

namespace warplint {
using namespace clang;

void ErrorCollector::HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) {
  // These are raised after the code is built, and leave it whole.
  constexpr auto kHarmless = std::to_array<unsigned>({diag::err_ref_bad_target, diag::err_asm_invalid_input_constraint,
                                                      diag::err_asm_invalid_output_constraint,
                                                      diag::err_asm_invalid_escape, diag::err_undefined_internal_type});
  if (level < DiagnosticsEngine::Error || llvm::is_contained(kHarmless, diagnostic.getID()))
    return;
  llvm::SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  errors.add({diagnostic.getLocation(), message.str().str()});
  if (fatal.empty() && (level == DiagnosticsEngine::Fatal || diagnostic.getLocation().isInvalid()))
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
