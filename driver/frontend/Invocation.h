// Runs Clang in this process, and keeps its errors.
#pragma once

#include "checks/ast/ParseErrors.h"

#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

namespace warplint {

class ErrorCollector : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic) override;

  ParseErrors errors;
  std::string fatal;
};

void invoke(const std::vector<std::string> &command, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk,
            std::unique_ptr<clang::FrontendAction> action, clang::DiagnosticConsumer &diagnostics);

/// Adds a callback, which the preprocessor owns.
template <typename Watcher, typename... Arguments>
Watcher *watch(clang::Preprocessor &preprocessor, const Arguments &...arguments) {
  auto watcher = std::make_unique<Watcher>(preprocessor, arguments...);
  Watcher *kept = watcher.get();
  preprocessor.addPPCallbacks(std::move(watcher));
  return kept;
}

} // namespace warplint
