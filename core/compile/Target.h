// A target is a list of stages, and a way to run what the last one gives.
#pragma once

#include "core/compile/Stage.h"
#include "core/support/KernelCall.h"
#include "core/support/TargetProperties.h"

#include <map>
#include <memory>
#include <optional>

namespace tilewright {

struct RunOptions {
  /// For the target's options of running.
  OptionValues values;
  /// Whether every program may wait for every other. A device that cannot hold
  /// them all at once then refuses the launch, where it would otherwise hang.
  bool isCooperative = false;
  /// Receives what the kernel prints.
  llvm::raw_ostream *output = &llvm::outs();
  /// If set, code that breaks a rule of its hardware gives these warnings in
  /// place of an error. That is for binaries that other tools made.
  void (*warnOfBrokenRule)(llvm::Error) = nullptr;
};

struct RunReport {
  /// What executed the kernel, to follow "ran on": "the gfx942 emulator".
  std::string device;
  /// How often each mnemonic ran, on targets that count.
  std::optional<std::map<std::string, uint64_t>> instructionCounts;
  /// Other figures by name. The name says whether one is counted or modelled.
  std::map<std::string, double> statistics;
};

struct Bundle;
struct Profile;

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

  /// The stages that follow `ttir`, which is common to all targets.
  virtual Stages getStages() const = 0;

  /// Runs `call` and updates its buffers. `executable` is the last stage's
  /// output, or a `Binary` from another compiler.
  virtual llvm::Expected<RunReport> run(const Artifact &executable,
                                        KernelCall &call,
                                        const RunOptions &options) const = 0;

  /// Why `run` cannot work on this machine; empty if it can. `profile` then
  /// gives only static figures.
  virtual std::string findReasonNotToRun() const { return ""; }

  /// Gives `bundle` the code for `call`, to be run on another machine.
  virtual llvm::Error addCodeToBundle(const Artifact &executable,
                                      const KernelCall &call,
                                      Bundle &bundle) const;

  /// As `run`, and measures the code and its execution (see Profile.h). By
  /// default nothing is measured.
  virtual llvm::Expected<Profile> profile(const Artifact &executable,
                                          KernelCall &call,
                                          const RunOptions &options) const;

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
