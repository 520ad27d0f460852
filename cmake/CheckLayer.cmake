# cmake -DROOT=... -DFILES=... -DALLOWED=... -P CheckLayer.cmake: fails if one of the files includes a header of the
# project from any folder but those allowed.
cmake_minimum_required(VERSION 3.25)
foreach(file ${FILES})
  file(STRINGS ${file} directives REGEX "^#include \"")
  foreach(directive ${directives})
    string(REGEX REPLACE "^#include \"(.*)/[^/]*\".*" "\\1" folder "${directive}")
    if(NOT "${ROOT}/${folder}" IN_LIST ALLOWED)
      message(FATAL_ERROR "${file}: its layer may not have ${directive}")
    endif()
  endforeach()
endforeach()
