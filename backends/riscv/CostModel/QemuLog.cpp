// The log has these lines, among others:
//
//   IN: symbol
//   0x0000000000011158:  0d2572d7          vsetvli t0,a0,e32,m4,ta,ma
//   Trace 0: 0x7f3c8c000100 [0000000000000000/0000000000011158/...] symbol
//
// A vset* instruction always ends its block, so a block runs in one state.

#include "backends/riscv/CostModel/QemuLog.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilewright::riscv {

ExecutionTotals Execution::addUp(unsigned vlen) const {
  ExecutionTotals totals;
  for (const TranslatedBlock &block : blocks) {
    for (auto [entryState, runs] : block.runs) {
      for (auto [word, mnemonic] : block.instructions) {
        InstructionCost cost =
            getInstructionCost(word, mnemonic, entryState, vlen);
        ExecutionTotal &total = totals[cost.kind];
        total.instructions += runs;
        total.beats += runs * cost.beats;
        total.elements += runs * cost.elements;
      }
    }
  }
  return totals;
}

static void readInstruction(StringRef line, TranslatedBlock &block) {
  auto [encoding, rest] = getToken(line.split(':').second);
  if (uint32_t word = 0; !encoding.getAsInteger(16, word))
    block.instructions.emplace_back(word, getToken(rest).first);
}

Execution readQemuLog(StringRef log, StringRef prefix) {
  Execution execution;
  std::vector<TranslatedBlock> &blocks = execution.blocks;
  size_t blocksSeen = 0;
  DenseMap<StringRef, uint32_t> blockAt;
  VectorState state;
  auto readTrace = [&](StringRef line) {
    // A block first runs right after its translation, which its place in
    // QEMU's own memory identifies from then on.
    StringRef place = getToken(line.split(": ").second).first;
    if (blocksSeen < blocks.size())
      blockAt[place] = blocks.size() - 1;
    blocksSeen = blocks.size();

    auto found = blockAt.find(place);
    if (found == blockAt.end() || blocks[found->second].instructions.empty())
      return;
    TranslatedBlock &block = blocks[found->second];
    if (block.symbol.starts_with(prefix)) {
      ++block.runs[state];
      execution.order.push_back(found->second);
    }
    state = state.after(block.instructions.back().first);
  };

  for (StringRef line : split(log, '\n')) {
    if (line.starts_with("Trace "))
      readTrace(line);
    else if (line.consume_front("IN:"))
      blocks.push_back({.symbol = line.trim()});
    else if (line.consume_front("0x") && !blocks.empty())
      readInstruction(line, blocks.back());
  }
  return execution;
}

} // namespace tilewright::riscv
