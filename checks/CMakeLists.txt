# Each folder is a layer, and may include only those that it lists.
warplint_library(target target)
warplint_library(finding finding USES target)
warplint_library(value warp/value USES target)
warplint_library(trace trace USES finding target value)
warplint_library(measure measure USES target trace value)
warplint_library(ast ast CLANG USES finding value)
warplint_library(facts facts CLANG USES ast value)
warplint_library(instances instances CLANG USES ast finding)
warplint_library(program program CLANG USES ast facts value)
warplint_library(launch launch CLANG USES ast facts finding program target trace value)
warplint_library(run warp/run CLANG USES ast launch target trace value)
warplint_library(explore warp/explore CLANG USES ast launch measure program run target trace)
warplint_library(core core CLANG USES ast explore finding launch measure program)

# The interpreter's steps are short and spread over many files.
set_target_properties(warplint_value warplint_run warplint_ast warplint_program warplint_launch warplint_measure warplint_trace
  PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)

set(given ast core launch measure program target)
warplint_library(memory memory CLANG USES ${given})
warplint_library(control control CLANG USES ${given})
warplint_library(tensor tensor CLANG USES ${given})
warplint_library(resources resources CLANG USES ${given} trace)
warplint_library(host host CLANG USES ${given})
warplint_library(fix fix CLANG USES ${given} explore facts finding instances resources)
warplint_library(report report CLANG USES ${given} finding tensor)
