warplint_headers(contents runner)
warplint_library(design design CLANG USES ast contents core finding launch measure program resources run target tensor)
warplint_headers(recorder ../record/library)
warplint_library(validation . USES finding recorder)

# A bundle builds its runner on the GPU host. It is compiled here only to hold it to the project's warnings.
add_library(warplint_runner OBJECT runner/Run.cpp)
set_target_properties(warplint_runner PROPERTIES CXX_STANDARD 17)
