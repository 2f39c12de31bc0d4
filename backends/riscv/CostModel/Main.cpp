// Applies the cost model to any program's QEMU log, and prints JSON. That lets
// the benchmarks judge kernels and their baselines in C by the same measure.

#include "backends/riscv/CostModel/QemuLog.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace tilewright::riscv;

static json::Value describe(const TranslatedBlock &block) {
  json::Array instructions;
  for (auto [word, mnemonic] : block.instructions)
    instructions.push_back(json::Array{word, mnemonic});
  return json::Object{{"symbol", block.symbol},
                      {"instructions", std::move(instructions)}};
}

int main(int argc, char **argv) {
  cl::OptionCategory own("Options");
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("LOG"),
                            cl::cat(own));
  cl::opt<unsigned> vlen("vlen", cl::Required, cl::cat(own),
                         cl::desc("The vector length that QEMU emulated"));
  cl::opt<std::string> prefix(
      "only", cl::cat(own),
      cl::desc("Count only the functions whose names start with this"));
  cl::HideUnrelatedOptions(own);
  std::string overview =
      ("Counts the beats in a log of qemu-riscv64 -d " + kQemuLogItems).str();
  cl::ParseCommandLineOptions(argc, argv, overview);

  ExitOnError check("cannot read " + path + ": ");
  auto log = check(errorOrToExpected(MemoryBuffer::getFile(path)));
  Execution execution = readQemuLog(log->getBuffer(), prefix);
  ExecutionTotals totals = execution.addUp(vlen);
  uint64_t beats = 0;
  for (const ExecutionTotal &total : make_second_range(totals))
    beats += total.beats;
  outs() << json::Object{
      {"beats", beats},
      {"scalar_float", totals[InstructionKind::ScalarFloat].instructions},
      {"blocks", json::Array(map_range(execution.blocks, describe))},
      {"order", execution.order}};
  return 0;
}
