warplint_library(analysis . CLANG
  USES ast control core design explore facts finding host instances launch memory program report resources search tensor transform)
