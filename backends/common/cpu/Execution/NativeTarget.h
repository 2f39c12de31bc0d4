#pragma once

#include "core/compile/Target.h"
#include "runtime/KernelAbi.h"

namespace tilewright {

/// A kernel's code in this process. It stays loaded as long as the pointer
/// lives.
using LoadedKernel = std::shared_ptr<const TwKernel>;

/// A target whose binary is an object that follows runtime/KernelAbi.h.
class NativeTarget : public Target {
public:
  /// Loads `object` for twLaunch. Null if this processor cannot run it.
  virtual llvm::Expected<LoadedKernel> load(llvm::StringRef object,
                                            llvm::StringRef kernel) const {
    return nullptr;
  }
};

inline const NativeTarget *asNativeTarget(const Target &target) {
  return dynamic_cast<const NativeTarget *>(&target);
}

} // namespace tilewright
