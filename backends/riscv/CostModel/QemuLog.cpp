// The log has these lines, among others:
//
//   IN: symbol
//   0x0000000000011158:  0d2572d7          vsetvli t0,a0,e32,m4,ta,ma
//   Trace 0: 0x7f3c8c000100 [0000000000000000/0000000000011158/...] symbol
//
// A vset* instruction always ends its block, so a block runs in one state. So
// does an instruction that QEMU lacks, and the code after it is a new block.

#include "backends/riscv/CostModel/QemuLog.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace tilewright::riscv {
namespace {

/// Whether `block` runs only because QEMU lacks an instruction.
bool isEmulation(const Block &block) {
  // li a7, 139; ecall
  constexpr uint32_t kReturnFromSignal[] = {0x08b00893, 0x00000073};
  return block.symbol.starts_with("twEmulate") ||
         equal(block.words, kReturnFromSignal);
}

/// 1 for a call, -1 for a return, and otherwise 0.
int getChangeOfDepth(uint32_t word) {
  constexpr uint32_t kReturns[] = {0x8082, 0x00008067};
  if (is_contained(kReturns, word))
    return -1;
  // jal ra and jalr ra, and then c.jalr.
  bool links = (word & 0xfff) == 0x0ef || (word & 0xfff) == 0x0e7;
  return links || ((word & 0xf07f) == 0x9002 && word != 0x9002) ? 1 : 0;
}

class LogReader {
public:
  explicit LogReader(StringRef prefix) : prefix(prefix) {}

  void readLine(StringRef line) {
    if (line.starts_with("Trace "))
      readTrace(line);
    else if (line.consume_front("IN:"))
      translations.push_back({.block = {.symbol = line.trim()}});
    else if (line.consume_front("0x") && !translations.empty())
      readInstruction(line);
  }

  Execution finish() { return std::move(execution); }

private:
  struct Translation {
    Block block;
    /// Its index in the execution, for each state that it has run in.
    std::map<VectorState, uint32_t> indices;
  };

  void readInstruction(StringRef line) {
    StringRef encoding = getToken(line.split(':').second).first;
    if (uint32_t word = 0; !encoding.getAsInteger(16, word))
      translations.back().block.words.push_back(word);
  }

  void readTrace(StringRef line) {
    // A block first runs right after its translation, which its place in
    // QEMU's own memory identifies from then on.
    StringRef place = line.split(':').second.split('[').first;
    if (translationsSeen < translations.size())
      translationAt[place] = translations.size() - 1;
    translationsSeen = translations.size();
    if (auto found = translationAt.find(place); found != translationAt.end())
      run(translations[found->second]);
  }

  void run(Translation &translation) {
    const Block &block = translation.block;
    if (block.words.empty() || isEmulation(block))
      return;
    if (depth == 0 && block.symbol.starts_with(prefix))
      depth = 1;
    if (depth > 0) {
      auto [found, isNew] =
          translation.indices.try_emplace(state, execution.blocks.size());
      if (isNew)
        execution.blocks.push_back({block.symbol, block.words, state});
      execution.order.push_back(found->second);
      depth += getChangeOfDepth(block.words.back());
    }
    state = state.after(block.words.back());
  }

  StringRef prefix;
  std::vector<Translation> translations;
  size_t translationsSeen = 0;
  DenseMap<StringRef, uint32_t> translationAt;
  VectorState state;
  Execution execution;
  /// The calls in progress, counting from a function with the prefix.
  int depth = 0;
};

} // namespace

Execution readQemuLog(StringRef log, StringRef prefix) {
  LogReader reader(prefix);
  for (StringRef line : split(log, '\n'))
    reader.readLine(line);
  return reader.finish();
}

} // namespace tilewright::riscv
