find_package(GTest REQUIRED)
file(GLOB units CONFIGURE_DEPENDS unit/*.cpp)
add_executable(warplint-unit ${units})
target_link_libraries(warplint-unit PRIVATE warplint_facts warplint_parse warplint_run warplint_tune warplint_validation
  GTest::gtest_main)
target_precompile_headers(warplint-unit REUSE_FROM warplint_precompiled)
target_include_directories(warplint-unit SYSTEM PRIVATE /usr/local/cuda/include)
add_test(NAME unit COMMAND warplint-unit)

# Only what is fuzzed counts its branches, since that slows every other test. The precompiled header would refuse
# `-fsanitize=fuzzer-no-link`, so these are the counters that it stands for.
if(WARPLINT_FUZZ)
  target_compile_options(warplint_project PRIVATE
    -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp,indirect-calls)
endif()

# The entry points are always compiled, so that they cannot rot; only a sanitizer build links and runs them.
foreach(subject CompilerFlags Config)
  add_library(warplint-fuzz-${subject}-entry OBJECT fuzz/${subject}Fuzzer.cpp)
  if(WARPLINT_FUZZ)
    add_executable(warplint-fuzz-${subject})
    target_link_libraries(warplint-fuzz-${subject} PRIVATE warplint-fuzz-${subject}-entry warplint_project)
    target_link_options(warplint-fuzz-${subject} PRIVATE -fsanitize=fuzzer)
    add_test(NAME fuzz-${subject}
      COMMAND warplint-fuzz-${subject} -seed=1 -runs=100000 -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz/${subject}.dict)
  endif()
endforeach()

add_test(NAME lit COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --verbose --show-unsupported
  -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_TOOLS_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
# Under the sanitizers, two cores may come near the default limit.
set_tests_properties(lit PROPERTIES TIMEOUT 3000)

# Each script is one promise of the manual, tried as a user would. Some need a CUDA toolkit, and exit with 77 without it.
if(NOT WARPLINT_FUZZ)
  file(GLOB promises CONFIGURE_DEPENDS promises/*.sh)
  foreach(script ${promises})
    cmake_path(GET script STEM name)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E env WARPLINT=$<TARGET_FILE:warplint>
      WARPLINT_SOURCE=${PROJECT_SOURCE_DIR} bash ${script})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()

# Debian's LLVM is not instrumented: its allocators cannot unpoison what ours poison, it leaks by design, and it puts a
# signal stack of its own in place of the sanitizer's.
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0:allow_user_poisoning=0:use_sigaltstack=0)
