// What lies behind the C API's handles.

#pragma once

#include "capi/tilewright.h"
#include "core/compile/Target.h"
#include "core/execute/Device.h"
#include "dialects/tt/IR/Shortage.h"

#include "llvm/ADT/BitVector.h"

#include <atomic>

struct TilewrightError {
  std::string message;
  tilewright::Shortage shortage;
};

struct TilewrightKernel {
  const tilewright::Target *target = nullptr;
  std::string name;
  std::vector<tilewright::Parameter> parameters;
  std::string signature;
  std::string diagnostics;
  std::map<std::string, std::string> stageOutputs;
  std::string binary;
  /// The arguments that it may write through; empty if that is not known.
  llvm::BitVector written;

  /// Only kept if `executable` refers to it.
  std::unique_ptr<mlir::MLIRContext> context;
  tilewright::Artifact executable;
  /// The target's options that a launch may set.
  tilewright::OptionTable runOptions;

  ~TilewrightKernel() {
    delete forDeviceMemory.load();
    delete forHostMemory.load();
  }

  tilewright::Executable getExecutable() const {
    return {executable, name, parameters};
  }

  /// Has the device load the kernel, the first time for each kind of memory.
  llvm::Expected<const tilewright::LoadedKernel &>
  getLoaded(tilewright::MemoryKind memory) const;

private:
  /// Owned. There is no lock, which a fork could leave held for ever.
  mutable std::atomic<tilewright::LoadedKernel *> forDeviceMemory = nullptr;
  mutable std::atomic<tilewright::LoadedKernel *> forHostMemory = nullptr;
};

namespace tilewright::capi {

/// Null for success.
TilewrightError *wrapError(llvm::Error error);

const TargetRegistry &getRegistry();

/// What the caller asked for.
struct LaunchRequest {
  const TilewrightKernel &kernel;
  const TilewrightLaunch &launch;
  const TilewrightLaunchOptions &options;

  std::string getArgumentName(size_t index) const;
  bool isReadOnly(size_t index) const {
    return options.isReadOnly && options.isReadOnly[index];
  }
};

} // namespace tilewright::capi
