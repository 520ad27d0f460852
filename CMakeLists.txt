cmake_minimum_required(VERSION 3.25)

find_program(clang clang-22)
find_program(clangxx clang++-22)
if(clang AND NOT DEFINED CMAKE_CXX_COMPILER)
  set(CMAKE_C_COMPILER ${clang})
  set(CMAKE_CXX_COMPILER ${clangxx})
endif()
find_path(clangLibraries libclangSema.a HINTS /usr/lib/llvm-22/lib ${LLVM_DIR}/../.. PATH_SUFFIXES lib)
if(NOT DEFINED ENV{WARPLINT_BUILT} AND NOT clangLibraries)
  message(FATAL_ERROR "warplint cannot be built here: the static libraries of LLVM and Clang 22 are missing. "
    "Install a wheel instead, which needs neither; the pre-commit hook `warplint-system` uses it. "
    "On Debian 12, scripts/install-packages.sh installs what a build needs.")
endif()
project(warplint VERSION 0.1.0 LANGUAGES C CXX)

if(DEFINED ENV{WARPLINT_BUILT})
  set(built $ENV{WARPLINT_BUILT})
  include(cmake/Install.cmake)
  return()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

include(cmake/Libraries.cmake)
add_subdirectory(checks)
add_subdirectory(validation)
add_subdirectory(checks/analysis)
add_subdirectory(driver)
set(built ${PROJECT_BINARY_DIR})
include(cmake/Install.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
