// What lies behind the C API's handles.

#pragma once

#include "backends/common/cpu/Execution/NativeTarget.h"
#include "capi/tilewright.h"
#include "dialects/tt/IR/Shortage.h"

#include "llvm/ADT/BitVector.h"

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
  /// Null unless the kernel runs in place.
  tilewright::LoadedKernel loaded;
};

namespace tilewright::capi {

/// Null for success.
TilewrightError *wrapError(llvm::Error error);

const TargetRegistry &getRegistry();

/// A launch whose arguments have been checked.
struct LaunchRequest {
  const TilewrightKernel &kernel;
  const TilewrightLaunch &launch;
  const TilewrightLaunchOptions &options;
  /// Each argument's address, or its value in the parameter's type.
  llvm::SmallVector<uint64_t, 32> bits;
  llvm::raw_ostream &output;

  std::string getArgumentName(size_t index) const;
  bool isReadOnly(size_t index) const {
    return options.isReadOnly && options.isReadOnly[index];
  }
};

/// Both return what ran the kernel.
llvm::Expected<std::string> launchInPlace(const LaunchRequest &request);
llvm::Expected<std::string> launchOnCopies(const LaunchRequest &request);

} // namespace tilewright::capi
