#pragma once

#include "core/support/Specialization.h"

#include <string>

namespace tilewright {

/// Everything besides the kernel and the target that shapes a compilation.
/// A target ignores the options that mean nothing to it.
struct CompileOptions {
  /// Waves in a GPU program; a power of two.
  unsigned numWarps = 4;
  /// Tiles in flight in a pipelined loop; 0 and 1 turn pipelining off.
  unsigned numStages = 2;
  /// Waves to keep resident on each execution unit; 0 sets no goal.
  unsigned wavesPerEu = 0;
  /// M and N of the matrix instruction; 0 lets the compiler choose.
  unsigned matrixInstrNonKDim = 0;
  /// How many matrix instructions one read along K feeds.
  unsigned kpack = 1;
  /// Whether a multiply and an add may round once.
  bool enableFpFusion = true;
  /// Whether fp32 denormals may become zero.
  bool allowFlushDenorm = false;
  /// Whether the assertions in a Python kernel are compiled.
  bool debug = false;

  /// For CPU targets: a processor name, and LLVM features such as "+zvfh".
  std::string cpu;
  std::string features;

  /// Whether to verify the IR after every pass, not only after every stage.
  bool verifyEach = false;
  /// Off, the `ttir` stage only does what the targets rely on. Comparing the
  /// two results checks that stage's optimizations.
  bool optimizeTritonIR = true;

  /// Sets an option by its name in Triton, such as "num_warps", after checking
  /// the name and the value.
  llvm::Error set(llvm::StringRef name, const Constant &value);
  llvm::Error set(const Constants &values);

  /// Whether `set` knows `name`.
  static bool isOption(llvm::StringRef name);

  /// Every option that can change the result, as "name=value" lines.
  std::string getFingerprint() const;
};

} // namespace tilewright
