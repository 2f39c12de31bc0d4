// How a target runs what it compiled. Its device loads a binary once, and the
// loaded kernel takes any number of launches. The command line, the C API and
// Python all come through here; see docs/design/execution.md.
#pragma once

#include "core/compile/Stage.h"
#include "core/execute/Profile.h"
#include "runtime/KernelCall.h"
#include "runtime/KernelImage.h"

namespace tilewright {

/// A kernel's code, and how to call it.
struct Executable {
  /// The last stage's output, or a `Binary` from a file. It must outlive the
  /// kernels that are loaded from it.
  const Artifact &artifact;
  std::string name;
  std::vector<Parameter> parameters;

  /// For a target whose last stage gives a binary.
  llvm::StringRef getBinary() const { return std::get<Binary>(artifact).bytes; }
};

/// Takes the name and the parameters' types from `call`.
Executable makeExecutable(const Artifact &artifact, const KernelCall &call);

/// Where the pointers of a launch point.
enum class MemoryKind : uint8_t {
  /// Into the device's own memory. Nothing is copied, and nothing is checked.
  Device,
  /// Into the launch's `buffers`, in host memory. The device copies or guards
  /// them, so that a bad access cannot harm the caller, and the launch waits.
  Host,
};

struct RunOptions {
  /// For the target's options whose phase is `Run`.
  OptionValues values;
  /// If set, code that breaks a rule of its hardware gives these warnings in
  /// place of an error. That is for binaries that other tools made.
  void (*warnOfBrokenRule)(llvm::Error) = nullptr;
  /// Whether the report's modelled figures are worth the time that they take.
  bool wantsModel = true;
};

/// What one program needs of a GPU. A figure that is not known is 0.
struct KernelResources {
  uint32_t registersPerLane = 0;
  uint32_t scratchBytesPerLane = 0;
  uint32_t sharedBytes = 0;
};

struct RunReport {
  /// What executed the kernel, to follow "ran on": "the interpreter".
  std::string device;
  /// How often each mnemonic ran, on devices that count.
  std::optional<std::map<std::string, uint64_t>> instructionCounts;
  /// Other figures by name. The name says whether one is counted or modelled.
  std::map<std::string, double> statistics;
};

class LoadedKernel {
public:
  virtual ~LoadedKernel() = default;

  /// There is one slot for each parameter. Several threads may launch at once.
  virtual llvm::Expected<RunReport> launch(const Launch &launch,
                                           const RunOptions &options) const = 0;

  /// Whether a launch on host memory works on the buffers themselves, checks
  /// each access, and keeps their journals.
  virtual bool checksInPlace() const { return false; }

  /// Adds what only a real GPU's driver knows.
  virtual llvm::Error completeResources(KernelResources &resources) const {
    return llvm::Error::success();
  }
};

class Device {
public:
  virtual ~Device() = default;

  /// Readies a kernel for launches on that kind of memory.
  virtual llvm::Expected<std::unique_ptr<LoadedKernel>>
  load(const Executable &executable, MemoryKind memory) const = 0;

  /// Whether the device's own memory is the calling process's.
  virtual bool sharesHostMemory() const { return false; }

  /// Why nothing can run on this machine; empty if it can. `profile` then gives
  /// only static figures.
  virtual std::string findReasonNotToRun() const { return ""; }

  /// As `run`, and measures the code and its execution. By default nothing is
  /// measured.
  virtual llvm::Expected<Profile> profile(const Executable &executable,
                                          const Launch &launch,
                                          const RunOptions &options) const;

  /// What the binary itself states.
  virtual llvm::Expected<KernelResources>
  readResources(const Executable &executable) const {
    return KernelResources();
  }

  /// The kernel in a form that the runtime can load with no compiler. It
  /// names no loader if there is no such form.
  virtual llvm::Expected<KernelImage>
  buildImage(const Executable &executable) const {
    return KernelImage();
  }

  /// Loads a kernel for one launch on host memory.
  llvm::Expected<RunReport> run(const Executable &executable,
                                const Launch &launch,
                                const RunOptions &options) const;
};

/// For `load` to refuse `MemoryKind::Device`.
llvm::Error makeNoDeviceMemoryError(llvm::StringRef device);

} // namespace tilewright
