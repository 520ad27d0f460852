warplint_library(analysis . CLANG
  USES ast control core design explore facts finding fix host instances launch memory program report resources tensor)
