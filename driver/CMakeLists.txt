warplint_library(project project CLANG USES core finding launch target)
target_link_libraries(warplint_project PRIVATE -l:libyaml-cpp.a)
warplint_library(unit cache unit openmp CLANG USES ast checks core design finding launch project target validation)
warplint_library(driver . adoption editor output CLANG USES checks core finding launch project recorder target unit validation)
target_compile_definitions(warplint_driver PRIVATE WARPLINT_VERSION="${PROJECT_VERSION}")

add_executable(warplint Main.cpp)
target_link_libraries(warplint PRIVATE warplint_driver)
if(NOT WARPLINT_FUZZ)
  # With the C library linked in, the program runs on hosts that are older than its builder.
  target_link_options(warplint PRIVATE -static)
endif()
configure_file(editor/warplint-clangd ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warplint-clangd COPYONLY)

# The plugin takes all its symbols, the C and C++ libraries' too, from the clang-tidy that loads it.
add_library(warplint-tidy MODULE tidy/Plugin.cpp ../checks/finding/FindingJson.cpp ../checks/finding/Fitness.cpp
  ../checks/finding/Names.cpp)
target_link_options(warplint-tidy PRIVATE -nodefaultlibs)
set_target_properties(warplint-tidy PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The program finds its data in ../share/warplint, in the build tree as when installed.
set(share ${PROJECT_BINARY_DIR}/share/warplint)
file(MAKE_DIRECTORY ${share}/clang)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/headers ${share}/headers SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/output/report.html ${share}/report.html SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs/checks ${share}/checks SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/validation/runner ${share}/runner SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/record/library ${share}/recorder SYMBOLIC)
file(CREATE_LINK ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include ${share}/clang/include SYMBOLIC)
