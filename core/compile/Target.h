// A target is a list of stages, and a device that runs what the last one gives.
#pragma once

#include "core/compile/Stage.h"
#include "core/support/TargetProperties.h"

#include <memory>

namespace tilewright {

class Device;

class Target {
public:
  virtual ~Target() = default;

  /// What `--target` calls it.
  virtual llvm::StringRef getName() const = 0;
  /// One line for `tilewright targets`.
  virtual std::string getDescription() const = 0;

  /// What kernels and host programs learn about it. By default it is a CPU.
  virtual TargetProperties getProperties() const {
    return {.arch = {getName().str()}};
  }

  /// The options that it has besides the common ones (see Options.h).
  virtual OptionTable getOwnOptions() const { return {}; }
  /// The common options, and then its own.
  OptionTable getOptions() const;

  /// Adds what the stages need: dialects, and their translations to LLVM IR.
  virtual void registerDialects(mlir::DialectRegistry &registry) const {}

  /// Makes the backend's own MLIR passes known to `tilewright-opt`.
  virtual void registerPasses() const {}

  /// Whether `ttir` leaves tensor descriptors to this target's own stages.
  virtual bool keepsDescriptors() const { return false; }

  /// The stages that follow `ttir`, which is common to all targets.
  virtual Stages getStages() const = 0;

  /// What runs the last stage's output (see core/execute/Device.h).
  virtual const Device &getDevice() const = 0;

  /// Why the tuner need not compile `module`, which the `ttir` stage gave;
  /// empty if it may be worth it. This must be much quicker than compiling.
  virtual std::string findReasonToPrune(mlir::ModuleOp module,
                                        const CompileOptions &options) const {
    return "";
  }

  /// What else decides the binary, such as a device library or the processor at
  /// hand. It is part of each cache key.
  virtual std::string getFingerprint() const { return ""; }
};

class TargetRegistry {
public:
  void add(std::unique_ptr<Target> target);

  llvm::Expected<const Target &> lookup(llvm::StringRef name) const;

  /// In the order in which they were added.
  auto getTargets() const { return llvm::make_pointee_range(targets); }

  /// The options of every target. Where two targets declare the same name, the
  /// declarations of `chosen` come first.
  OptionTable getAllOptions(llvm::ArrayRef<const Target *> chosen = {}) const;

private:
  std::vector<std::unique_ptr<Target>> targets;
};

/// The warning about an option that was given, but that none of `targets` has.
std::string describeUnusedOption(llvm::StringRef name,
                                 llvm::ArrayRef<const Target *> targets);

} // namespace tilewright
