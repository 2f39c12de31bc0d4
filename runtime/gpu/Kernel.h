#pragma once

#include "runtime/gpu/Driver.h"

#include <map>
#include <memory>

namespace tilewright {

/// What the driver's assembler made of a kernel.
struct GpuKernelResources {
  int registers = 0;
  int scratchBytes = 0;
  /// How many programs fit on one compute unit at once.
  int residentPrograms = 0;
};

struct GpuLaunchOptions {
  /// Shared memory for each program, beyond what the image states.
  uint64_t extraSharedBytes = 0;
  /// Events to record just before and just after the kernel, if not null.
  void *startEvent = nullptr;
  void *endEvent = nullptr;
};

/// A kernel on a real GPU. Its module is loaded once in each context that
/// launches it. Threads may share it, and it must outlive its launches.
class GpuKernel {
public:
  static OrFailure<std::unique_ptr<GpuKernel>> load(GpuDriver &driver,
                                                    KernelImage image);

  GpuKernel(GpuDriver &driver, KernelImage image)
      : driver(driver), image(std::move(image)) {}
  GpuKernel(const GpuKernel &) = delete;
  GpuKernel &operator=(const GpuKernel &) = delete;
  ~GpuKernel();

  /// Queues the kernel on the launch's stream. The slots hold the GPU's own
  /// addresses. This returns at once, unless it must wait to read what the
  /// kernel prints or asserts.
  MaybeFailure launch(const Launch &launch, const GpuLaunchOptions &options);

  OrFailure<GpuKernelResources> getResources(const GpuLaunchOptions &options);

  GpuDriver &driver;
  const KernelImage image;

private:
  struct Module {
    void *handle = nullptr;
    void *function = nullptr;
    int allowedSharedBytes = 0;
  };

  int getSharedBytes(const GpuLaunchOptions &options) const;
  MaybeFailure loadModule(Module &module);
  /// In the current context, and ready for launches with these options.
  MaybeFailure getFunction(const GpuLaunchOptions &options, void *&function);
  MaybeFailure checkGrid(const Launch &launch, const GpuLaunchOptions &options);
  MaybeFailure enqueue(void *function, const Launch &launch,
                       const GpuLaunchOptions &options, uint64_t logAddress);
  MaybeFailure launchWithLog(void *function, const Launch &launch,
                             const GpuLaunchOptions &options);

  std::mutex modulesMutex;
  /// By context.
  std::map<void *, Module> modules;
};

} // namespace tilewright
