#include "dialects/ttg/Analysis/Occupancy.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace tilewright::ttg {

unsigned ComputeUnit::getRegisterBudget(unsigned warpsPerSimd) const {
  unsigned share = registerFile / std::max(warpsPerSimd, 1U);
  return std::min(share / registerGranule * registerGranule, maxRegisters);
}

double ComputeUnit::getOccupancy(unsigned registers, unsigned sharedBytes,
                                 unsigned numWarps) const {
  unsigned allocated = llvm::alignTo(std::max(registers, 1U), registerGranule);
  unsigned warpsPerSimd = std::min(maxWarpsPerSimd, registerFile / allocated);
  unsigned workgroups = std::min(kSimdsPerUnit * warpsPerSimd / numWarps,
                                 sharedPoolBytes / std::max(sharedBytes, 1U));
  return static_cast<double>(workgroups * numWarps) / kSimdsPerUnit;
}

} // namespace tilewright::ttg
