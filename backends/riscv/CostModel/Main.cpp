// Applies the cost model to any program's QEMU log, and prints JSON. That lets
// the benchmarks judge kernels and their baselines in C by the same measure.

#include "backends/riscv/CostModel/Estimate.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace tilewright::riscv;

static json::Value describe(const Block &block, const EmulatedCore &machine) {
  json::Array instructions;
  for (uint32_t word : block.words) {
    Instruction instruction = decode(word);
    double cycles = getDemand(instruction, block.state, machine).timing.cycles;
    instructions.push_back(json::Array{word, instruction.mnemonic, cycles});
  }
  return json::Object{{"symbol", block.symbol},
                      {"instructions", std::move(instructions)}};
}

int main(int argc, char **argv) {
  cl::OptionCategory own("Options");
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("LOG"),
                            cl::cat(own));
  cl::opt<const Core *> core("cpu", cl::init(&getCores().front()), cl::cat(own),
                             cl::desc("The core to model"));
  for (const Core &known : getCores())
    core.getParser().addLiteralOption(known.name, &known, "");
  cl::opt<unsigned> vlen(
      "vlen", cl::cat(own),
      cl::desc("The vector length that QEMU emulated, if not the core's own"));
  cl::opt<std::string> prefix("only", cl::cat(own),
                              cl::desc("Count the functions whose names start "
                                       "with this, and their callees"));
  cl::HideUnrelatedOptions(own);
  std::string overview =
      ("Models the cycles in a log of qemu-riscv64 -d " + kQemuLogItems).str();
  cl::ParseCommandLineOptions(argc, argv, overview);

  ExitOnError check("cannot read " + path + ": ");
  auto log = check(errorOrToExpected(MemoryBuffer::getFile(path)));
  Execution execution = readQemuLog(log->getBuffer(), prefix);
  if (execution.order.empty())
    check(createStringError("no function '" + prefix + "*' ran"));
  const Core &chosen = *core.getValue();
  EmulatedCore machine{chosen, vlen ? vlen : chosen.vlen};
  Estimate cost = estimate(execution, machine);
  json::Array blocks;
  for (const Block &block : execution.blocks)
    blocks.push_back(describe(block, machine));
  outs() << json::Object{
      {"cycles", cost.cycles},
      {"scalar_float", cost.totals[InstructionKind::ScalarFloat].instructions},
      {"blocks", std::move(blocks)},
      {"order", execution.order}};
  return 0;
}
