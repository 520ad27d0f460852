warplint_library(code code USES finding)
warplint_library(execute run USES code)
warplint_library(lower lower CLANG USES ast code execute facts instances program target)
warplint_library(verify . USES code execute finding)
warplint_library(pairs pairs CLANG USES ast execute explore finding lower measure program target verify)

# An access to memory is a few short steps in several files.
set_target_properties(warplint_code warplint_execute PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
