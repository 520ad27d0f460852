# Installs what is built in `built`: this build's folder, or the one that WARPLINT_BUILT names.

if(SKBUILD)
  # pip puts these beside each other, so the program runs with no Python in front of it.
  set(programs ${SKBUILD_SCRIPTS_DIR})
  set(prefix ${SKBUILD_DATA_DIR})
else()
  set(programs bin)
  set(prefix .)
endif()

install(PROGRAMS ${built}/bin/warplint ${built}/bin/warplint-clangd DESTINATION ${programs})
install(FILES ${built}/lib/warplint-tidy.so DESTINATION ${prefix}/lib)
install(FILES driver/output/report.html DESTINATION ${prefix}/share/warplint)
install(DIRECTORY driver/headers docs/checks validation/runner calibrate DESTINATION ${prefix}/share/warplint)
install(DIRECTORY record/library/ DESTINATION ${prefix}/share/warplint/recorder)
file(REAL_PATH ${built}/share/warplint/clang/include clangHeaders)
install(DIRECTORY ${clangHeaders}/ DESTINATION ${prefix}/share/warplint/clang/include)
