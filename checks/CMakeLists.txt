warplint_library(target
  SOURCES target/Architecture.cpp target/Cost.cpp target/Fragments.cpp target/GemmRules.cpp target/InstructionCosts.cpp target/MatrixInstructions.cpp
          target/MemoryRules.cpp target/Occupancy.cpp target/Target.cpp)
warplint_library(finding
  SOURCES finding/Finding.cpp finding/FindingJson.cpp finding/Fitness.cpp finding/Fix.cpp)
warplint_library(ast CLANG USES finding target
  SOURCES ast/Bounds.cpp ast/Edits.cpp ast/Facts.cpp ast/Number.cpp ast/ParseErrors.cpp ast/Promotion.cpp ast/Reach.cpp
    ast/Source.cpp ast/Types.cpp)
warplint_library(launch CLANG USES ast
  SOURCES launch/CallTrace.cpp launch/HostExpressions.cpp launch/HostStatements.cpp launch/Launch.cpp
          launch/LaunchReader.cpp launch/Terms.cpp launch/UnitIndex.cpp)
warplint_library(warp CLANG USES launch target
  SOURCES warp/Assembly.cpp warp/Branches.cpp warp/Builtins.cpp warp/Calls.cpp warp/Explorer.cpp warp/Expressions.cpp
          warp/LaneArithmetic.cpp warp/Locals.cpp warp/Loops.cpp warp/Memory.cpp warp/Observations.cpp
          warp/Requests.cpp warp/Scenario.cpp warp/Sites.cpp warp/Statements.cpp warp/Survey.cpp
          warp/Traffic.cpp warp/Uses.cpp)
warplint_library(core CLANG USES warp
  SOURCES core/Check.cpp)
warplint_library(memory CLANG USES core
  SOURCES memory/AccessGroups.cpp memory/BankConflict.cpp memory/PointerChasing.cpp memory/UncoalescedAccess.cpp)
warplint_library(control CLANG USES core
  SOURCES control/DivergentBarrier.cpp control/DivergentBranch.cpp control/DivergentLoop.cpp control/IdleLanes.cpp)
warplint_library(tensor CLANG USES core
  SOURCES tensor/ConvolutionCalls.cpp tensor/GemmCalls.cpp tensor/InstructionLayout.cpp tensor/LibraryCalls.cpp
          tensor/LibraryLayout.cpp tensor/TensorCorePrecision.cpp tensor/TensorCoreUnused.cpp)
warplint_library(resources CLANG USES core
  SOURCES resources/DoublePrecision.cpp resources/LocalMemory.cpp resources/LowOccupancy.cpp)
warplint_library(fix CLANG USES core
  
  SOURCES fix/Accounting.cpp fix/Axes.cpp fix/ChunkLoop.cpp fix/FloatConstants.cpp fix/Padding.cpp fix/TileUses.cpp)
warplint_library(checks CLANG USES memory control tensor resources fix
  SOURCES Analysis.cpp Fitness.cpp Registry.cpp)
