// Loops for scans.

#pragma once

#include "conversion/CPU/LinalgToLoops/TileTable.h"
#include "dialects/cpu/Analysis/DemandAnalysis.h"

namespace tilewright::cpu {

/// Defines the scan's results in `tiles`, or writes them to the store after it.
void lowerScan(tt::ScanOp op, TileTable &tiles, const DemandAnalysis &demands);

} // namespace tilewright::cpu
