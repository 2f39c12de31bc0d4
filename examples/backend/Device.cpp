// Stands in for a driver and its GPU. Programs run one after another, and each
// warp is a thread. Nothing checks the kernel's accesses to memory.

#include "Toy.h"

#include "runtime/cpu/Copies.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"

#include <barrier>
#include <mutex>
#include <thread>

using namespace tilewright;

namespace toy {
namespace {

void waitForWarps(const Warp *warp) {
  static_cast<std::barrier<> *>(warp->barrier)->arrive_and_wait();
}

struct ToyKernel : LoadedKernel {
  void runWarp(const Launch &launch, Warp warp) const {
    auto &[x, y, z] = warp.programId;
    for (z = 0; z < launch.grid[2]; ++z) {
      for (y = 0; y < launch.grid[1]; ++y) {
        for (x = 0; x < launch.grid[0]; ++x) {
          entry(launch.slots.data(), &warp);
          waitForWarps(&warp);
        }
      }
    }
  }

  llvm::Expected<RunReport> launch(const Launch &launch,
                                   const RunOptions &) const override {
    std::scoped_lock lock(sharedMemory);
    AlignedCopies copies(launch);
    std::barrier barrier(numWarps);
    std::vector<std::jthread> threads;
    threads.reserve(numWarps);
    for (uint32_t id = 0; id < numWarps; ++id)
      threads.emplace_back(&ToyKernel::runWarp, this, copies.getLaunch(),
                           Warp{id, {}, launch.grid, waitForWarps, &barrier});
    threads.clear();
    copies.copyBack();
    return RunReport{.device = "the toy GPU"};
  }

  std::unique_ptr<llvm::orc::LLJIT> loader;
  Entry *entry = nullptr;
  uint32_t numWarps = 0;
  /// It is a global variable of the binary, so launches take turns.
  mutable std::mutex sharedMemory;
};

struct ToyDevice : Device {
  llvm::Expected<std::unique_ptr<LoadedKernel>>
  load(const Executable &executable, MemoryKind memory) const override {
    if (memory == MemoryKind::Device)
      return makeNoDeviceMemoryError("the toy GPU");
    auto kernel = std::make_unique<ToyKernel>();
    if (auto error =
            llvm::orc::LLJITBuilder().create().moveInto(kernel->loader))
      return error;
    if (auto error = kernel->loader->addObjectFile(
            llvm::MemoryBuffer::getMemBufferCopy(executable.getBinary())))
      return error;
    llvm::orc::ExecutorAddr address;
    if (auto error = kernel->loader->lookup(kEntrySymbol).moveInto(address))
      return error;
    kernel->entry = address.toPtr<Entry *>();
    if (auto error = kernel->loader->lookup(kNumWarpsSymbol).moveInto(address))
      return error;
    kernel->numWarps = *address.toPtr<const uint32_t *>();
    return kernel;
  }
};

} // namespace

const Device &getToyDevice() {
  static const ToyDevice device;
  return device;
}

} // namespace toy
