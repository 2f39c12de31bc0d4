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

#include <deque>
#include <vector>

using namespace llvm;

namespace tilewright::riscv {
namespace {

struct TranslatedBlock {
  std::vector<std::pair<uint32_t, StringRef>> instructions;
  std::map<VectorState, uint64_t> runs;
};

class QemuLogReader {
public:
  explicit QemuLogReader(StringRef symbol) : symbol(symbol) {}

  void readLine(StringRef line) {
    if (line.starts_with("Trace "))
      readTrace(line);
    else if (line.starts_with("IN:"))
      blocks.emplace_back();
    else if (line.consume_front("0x") && !blocks.empty())
      readInstruction(line);
  }

  ExecutionTotals addUp(unsigned vlen) const;

private:
  void readInstruction(StringRef line) {
    auto [encoding, rest] = getToken(line.split(':').second);
    if (uint32_t word = 0; !encoding.getAsInteger(16, word))
      blocks.back().instructions.emplace_back(word, getToken(rest).first);
  }

  void readTrace(StringRef line) {
    // A block first runs right after its translation, which its place in
    // QEMU's own memory identifies from then on.
    StringRef place = getToken(line.split(": ").second).first;
    if (blocksSeen < blocks.size())
      blockAt[place] = &blocks.back();
    blocksSeen = blocks.size();

    TranslatedBlock *block = blockAt.lookup(place);
    if (!block || block->instructions.empty())
      return;
    if (line.split("] ").second == symbol)
      ++block->runs[state];
    state = state.after(block->instructions.back().first);
  }

  StringRef symbol;
  std::deque<TranslatedBlock> blocks;
  size_t blocksSeen = 0;
  DenseMap<StringRef, TranslatedBlock *> blockAt;
  VectorState state;
};

} // namespace

ExecutionTotals QemuLogReader::addUp(unsigned vlen) const {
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

ExecutionTotals readQemuLog(StringRef log, StringRef symbol, unsigned vlen) {
  QemuLogReader reader(symbol);
  for (StringRef line : split(log, '\n'))
    reader.readLine(line);
  return reader.addUp(vlen);
}

} // namespace tilewright::riscv
