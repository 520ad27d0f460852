warplint_library(design CLANG USES tensor
  SOURCES design/Design.cpp design/DeviceSide.cpp design/Inputs.cpp design/WhatIf.cpp)
warplint_library(validation USES finding
  SOURCES Bundle.cpp Judge.cpp Measurements.cpp Profile.cpp Results.cpp)

# A bundle builds its runner on the GPU host. It is compiled here only to hold it to the project's warnings.
add_library(warplint_runner OBJECT runner/Run.cpp)
set_target_properties(warplint_runner PROPERTIES CXX_STANDARD 17)
