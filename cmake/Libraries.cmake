# How the project's libraries are compiled.

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-missing-designated-field-initializers)
# A library compiles without waiting for those that it uses.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})

# Clang is linked in, so that the program needs nothing but the C library and starts in a few milliseconds. The imported
# targets would bring in the shared libraries.
add_library(warplint_llvm INTERFACE)
file(GLOB archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(FILTER archives EXCLUDE REGEX "Tidy|Daemon|Fuzz|LibDriver")
target_link_libraries(warplint_llvm INTERFACE ${archives} -l:libz.a -l:libzstd.a)
target_link_options(warplint_llvm INTERFACE -fuse-ld=lld LINKER:--gc-sections)

# Clang's headers take most of the build time, so they are compiled once.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(warplint_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_precompile_headers(warplint_precompiled PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h>
  <clang/ASTMatchers/ASTMatchFinder.h> <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>)
# Without a timestamp in it, ccache can reuse what was built on the header.
add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
target_compile_options(warplint_precompiled PRIVATE "SHELL:-Xclang -fno-pch-timestamp")

# warplint_headers(NAME FOLDER): a folder that is built elsewhere, and whose headers a library may use.
function(warplint_headers name relative)
  get_filename_component(folder ${relative} ABSOLUTE)
  set_property(GLOBAL PROPERTY warplint_${name}_folders ${folder})
  add_library(warplint_${name} INTERFACE)
endfunction()

# warplint_layer(NAME FOLDER [USES LIBRARY...]): NAME.layer, which fails to build if the folder's files include a header of
# the project's from any other folder than those of the libraries. Sets `files` to them.
function(warplint_layer name relative)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  get_filename_component(allowed ${relative} ABSOLUTE)
  file(GLOB files CONFIGURE_DEPENDS ${allowed}/*.cpp ${allowed}/*.h)
  set_property(GLOBAL PROPERTY warplint_${name}_folders ${allowed})
  foreach(used ${ARG_USES})
    get_property(folders GLOBAL PROPERTY warplint_${used}_folders)
    list(APPEND allowed ${folders})
  endforeach()
  add_custom_command(OUTPUT ${name}.layer DEPENDS ${files} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${files}" "-DALLOWED=${allowed}"
      -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayer.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.layer)
  set(files ${files} PARENT_SCOPE)
endfunction()

# warplint_library(NAME FOLDER [CLANG] [USES LIBRARY...]): a layer's sources. CLANG precompiles Clang's headers for them.
function(warplint_library name relative)
  cmake_parse_arguments(ARG "CLANG" "" "USES" ${ARGN})
  warplint_layer(${name} ${relative} USES ${ARG_USES})
  add_library(warplint_${name} STATIC ${files} ${name}.layer)
  list(TRANSFORM ARG_USES PREPEND warplint_)
  target_link_libraries(warplint_${name} PUBLIC ${ARG_USES} warplint_llvm)
  if(ARG_CLANG)
    target_precompile_headers(warplint_${name} REUSE_FROM warplint_precompiled)
  endif()
endfunction()
