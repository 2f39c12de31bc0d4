#include "backends/amdgpu/Emulator/Instructions/LaneOperation.h"

#include <cassert>

namespace tilewright::amdgpu::emulator {

void LaneTable::insert(Names names, void (*compute)(LaneBatch &),
                       LaneType result, std::initializer_list<LaneType> sources,
                       bool hasCarry) {
  for (llvm::StringRef name : names)
    operations[name] = {.compute = compute,
                        .result = result,
                        .sources = sources,
                        .hasCarry = hasCarry};
}

LaneOperation &LaneTable::derive(llvm::StringRef name,
                                 llvm::StringRef existing) {
  return operations[name] = at(existing);
}

LaneOperation &LaneTable::at(llvm::StringRef name) {
  assert(find(name) && "unknown operation");
  return operations[name];
}

const LaneOperation *LaneTable::find(llvm::StringRef name) const {
  auto entry = operations.find(name);
  return entry == operations.end() ? nullptr : &entry->second;
}

const LaneTable &LaneTable::get() {
  static const LaneTable instance = [] {
    LaneTable table;
    addIntegerOperations(table);
    addFloatOperations(table);
    addComparisons(table);
    addConversions(table);
    return table;
  }();
  return instance;
}

} // namespace tilewright::amdgpu::emulator
