// The report as one HTML file.
#pragma once

#include "driver/output/Ranking.h"
#include "driver/output/Table.h"

namespace warplint {

/// `data` is the report's JSON. The page is `report.html`, with that and what it needs besides put in.
llvm::Error writePage(const Summary &summary, const Ranking &ranking, const Table &table,
                      llvm::ArrayRef<std::string> remarks, llvm::json::Object data, llvm::raw_ostream &out);

} // namespace warplint
