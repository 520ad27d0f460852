warplint_library(project CLANG USES checks
  SOURCES project/CompileDatabase.cpp project/CompilerFlags.cpp project/Config.cpp project/GpuCode.cpp project/Installation.cpp
          project/PathPatterns.cpp project/Paths.cpp project/Repository.cpp project/Settings.cpp
          project/Suppressions.cpp)
target_link_libraries(warplint_project PRIVATE -l:libyaml-cpp.a)
warplint_library(unit CLANG USES project design validation
  SOURCES cache/Inputs.cpp cache/Results.cpp cache/Store.cpp unit/Checkpoint.cpp unit/Command.cpp unit/Directives.cpp unit/Job.cpp
          unit/Parser.cpp unit/Preamble.cpp unit/Instances.cpp unit/UnitLint.cpp unit/UnreadCode.cpp
          unit/UnseenKernels.cpp unit/Worker.cpp)
warplint_library(driver CLANG USES unit
  SOURCES Lint.cpp Manual.cpp Merge.cpp Options.cpp Rewrite.cpp Schedule.cpp Summary.cpp SummaryJson.cpp Validate.cpp
          Workspace.cpp adoption/Baseline.cpp adoption/EarlierTree.cpp editor/Channel.cpp editor/Child.cpp
          editor/Document.cpp editor/Drafts.cpp editor/Residents.cpp
          editor/Server.cpp output/JsonOutput.cpp output/MarkdownOutput.cpp output/Output.cpp output/Report.cpp
          output/ReviewOutput.cpp output/SarifOutput.cpp output/Table.cpp output/TextOutput.cpp output/Verdicts.cpp)
target_compile_definitions(warplint_driver PRIVATE WARPLINT_VERSION="${PROJECT_VERSION}")

add_executable(warplint Main.cpp)
target_link_libraries(warplint PRIVATE warplint_driver)
if(NOT WARPLINT_FUZZ)
  target_link_options(warplint PRIVATE -no-pie -static-libstdc++ -static-libgcc)
endif()
configure_file(editor/warplint-clangd ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warplint-clangd COPYONLY)

# The plugin takes Clang's and LLVM's symbols from the clang-tidy that loads it.
add_library(warplint-tidy MODULE tidy/Plugin.cpp ../checks/finding/FindingJson.cpp ../checks/finding/Fitness.cpp)
set_target_properties(warplint-tidy PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The program finds its data in ../share/warplint, in the build tree as when installed.
set(share ${PROJECT_BINARY_DIR}/share/warplint)
file(MAKE_DIRECTORY ${share}/clang)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/headers ${share}/headers SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/output/report.html ${share}/report.html SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs/checks ${share}/checks SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/validation/runner ${share}/runner SYMBOLIC)
file(CREATE_LINK ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include ${share}/clang/include SYMBOLIC)
