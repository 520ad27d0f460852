#include "test/unit/TestUnit.h"

#include "checks/ast/Source.h"
#include "checks/instances/Instances.h"
#include "driver/parse/Parser.h"

namespace warplint {
using namespace clang;

void TestUnit::parse(StringRef code, llvm::function_ref<void(const TestUnit &)> test) {
  Job job{.file = "/test/unit.cu", .repository = "/test", .target = "sm_90"};
  job.shortcuts.remove(Shortcut::Preamble);
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(job.file, 0, llvm::MemoryBuffer::getMemBufferCopy(code));
  const auto disk = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  disk->pushOverlay(memory);
  const auto inputs = llvm::makeIntrusiveRefCnt<Inputs>(job.overlays, disk);
  EXPECT_EQ(llvm::toString(warplint::parse(job, *inputs, [&](ParsedUnit &unit) { test({unit, UnitIndex(unit.ast)}); })),
            "");
}

const FunctionDecl &TestUnit::function(StringRef name) const {
  for (const Decl *decl : usersDeclarationsIn(*unit.ast.getTranslationUnitDecl())) {
    const FunctionDecl *found = decl->getAsFunction();
    if (!found || found->getNameAsString() != name || !found->isThisDeclarationADefinition())
      continue;
    if (const FunctionTemplateDecl *pattern = found->getDescribedFunctionTemplate())
      found = *pattern->spec_begin();
    defineInstance(*found, unit);
    return *found;
  }
  llvm::reportFatalUsageError("no function " + name);
}

} // namespace warplint
