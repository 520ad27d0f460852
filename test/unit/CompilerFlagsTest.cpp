#include "driver/project/CompilerFlags.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

llvm::Expected<CompilerFlags> translate(const std::vector<std::string> &command) {
  llvm::vfs::InMemoryFileSystem files;
  files.addFile("/b/flags.rsp", 0, llvm::MemoryBuffer::getMemBuffer("\xEF\xBB\xBF-I\"my dir\"\r\n-DA=1\r\n"));
  files.addFile("/b/loop.rsp", 0, llvm::MemoryBuffer::getMemBuffer("-optf loop.rsp"));
  files.addFile("/b/pre.h", 0, llvm::MemoryBuffer::getMemBuffer(""));
  return translateCommand(command, "/b", files);
}

std::string argumentsOf(const std::vector<std::string> &command) {
  llvm::Expected<CompilerFlags> flags = translate(command);
  return flags ? llvm::join(flags->arguments, "|") : llvm::toString(flags.takeError());
}

TEST(CompilerFlags, ReadsShortAndLongOptions) {
  EXPECT_EQ(argumentsOf({"nvcc", "-D", "A", "--define-macro=B=2", "-UC", "--include-path", "x", "-isystem=/s"}),
            "-DA|-DB=2|-UC|-I|/b/x|-isystem|/s");
  EXPECT_EQ(argumentsOf({"nvcc", "-include", "pre.h", "--pre-include=cstdio"}), "-include|/b/pre.h|-include|cstdio");
  EXPECT_EQ(argumentsOf({"nvcc", "--std", "c++20", "-std=c++11", "-dc"}), "-std=c++20|-D__CUDACC_RDC__");
}

TEST(CompilerFlags, SplitsListsOnlyForNvcc) {
  EXPECT_EQ(argumentsOf({"ccache", "/opt/nvcc", "-DA=1,B", "-DC=1\\,2", "-Ix,y"}), "-DA=1|-DB|-DC=1,2|-I|/b/x|-I|/b/y");
  EXPECT_EQ(argumentsOf({"clang++", "-DA=1,B"}), "-DA=1,B");
}

TEST(CompilerFlags, ReadsHostOptions) {
  EXPECT_EQ(argumentsOf({"nvcc", "-Xcompiler", "-fPIC,-DA", "--compiler-options=-Wall -DB", "-Xcompiler=\"-DC,-DD\""}),
            "-DA|-DB|-DC|-DD");
}

TEST(CompilerFlags, PassesNothingElseOn) {
  EXPECT_EQ(argumentsOf({"nvcc", "-Xptxas", "-DA", "-Xclang", "-load", "-fplugin=x.so", "-o", "a.o", "-include-pch",
                         "p", "-D"}),
            "");
}

TEST(CompilerFlags, ReadsOptionsFiles) {
  EXPECT_EQ(argumentsOf({"nvcc", "--options-file", "flags.rsp"}), "-I|/b/my dir|-DA=1");
  EXPECT_EQ(argumentsOf({"clang++", "@flags.rsp"}), "-I|/b/my dir|-DA=1");
  EXPECT_EQ(argumentsOf({"nvcc", "-optf=gone.rsp"}),
            "cannot read the options file /b/gone.rsp: No such file or directory");
  EXPECT_EQ(argumentsOf({"nvcc", "-optf", "loop.rsp"}), "options nest more than 16 deep");
}

TEST(CompilerFlags, TakesTheNewestArchitecture) {
  const auto architectureOf = [](const std::vector<std::string> &command) {
    return llvm::cantFail(translate(command)).architecture->name;
  };
  EXPECT_EQ(architectureOf({"nvcc", "--generate-code=arch=compute_90a,code=[compute_90a,sm_90a]", "-arch", "sm_75"}),
            "sm_90a");
  EXPECT_EQ(architectureOf({"clang++", "--offload-arch=sm_120"}), "sm_120");
  EXPECT_EQ(architectureOf({"nvcc", "-arch=native"}), "native");
  EXPECT_EQ(architectureOf({"hipcc", "--offload-arch=gfx908:xnack-"}), "gfx908");
}

} // namespace
} // namespace warplint
