// A GPU vendor's driver. It is opened with dlopen, so that nothing needs it to
// build or to start. CUDA and HIP have the same calls under different names, so
// all but their differences is written once, in this folder.

#pragma once

#include "runtime/KernelImage.h"

#include <atomic>
#include <dlfcn.h>
#include <mutex>

namespace tilewright {

struct GpuProperties {
  /// To follow "this machine's".
  std::string name;
  int computeUnits = 0;
  /// The most that one program can have, if the driver tells.
  std::optional<uint64_t> maxSharedBytes;
  bool runsCooperativeGrids = false;
};

/// A driver's shared library, whose handle may be null.
struct DriverLibrary {
  struct Symbol {
    void *address;

    template <typename Function>
    operator Function *() const {
      return reinterpret_cast<Function *>(address);
    }
  };

  Symbol findOptional(const char *name) const {
    return {handle ? dlsym(handle, name) : nullptr};
  }

  Symbol operator[](const char *name) {
    Symbol symbol = findOptional(name);
    hasAllSymbols &= symbol.address != nullptr;
    return symbol;
  }

  void *handle;
  bool hasAllSymbols = true;
};

/// The calls that have the same signature and meaning in every driver. Each
/// returns 0 or an error code. Handles are pointers, and enumerations are ints.
struct DriverCalls {
  int (*getFunction)(void **function, void *module, const char *name);
  int (*getFunctionAttribute)(int *value, int attribute, void *function);
  int (*getOccupancy)(int *programs, void *function, int lanes, size_t shared);
  int (*launch)(void *function, unsigned gridX, unsigned gridY, unsigned gridZ,
                unsigned lanesX, unsigned lanesY, unsigned lanesZ,
                unsigned sharedBytes, void *stream, void **parameters,
                void **extra);
  /// Keeps other kernels from taking the room that the programs need. Null if
  /// the driver is too old.
  int (*launchCooperative)(void *function, unsigned gridX, unsigned gridY,
                           unsigned gridZ, unsigned lanesX, unsigned lanesY,
                           unsigned lanesZ, unsigned sharedBytes, void *stream,
                           void **parameters);
  int (*queryStream)(void *stream);
  int (*synchronizeStream)(void *stream);

  int (*allocate)(uint64_t *address, size_t bytes);
  int (*free)(uint64_t address);
  int (*getMappedAddress)(uint64_t *address, void *pointer, unsigned flags);
  int (*freeMapped)(void *pointer);
  int (*copyToGpu)(uint64_t to, const void *from, size_t bytes);
  int (*copyFromGpu)(void *to, uint64_t from, size_t bytes);
  int (*copyOnGpu)(uint64_t to, uint64_t from, size_t bytes);

  int (*createEvent)(void **event, unsigned flags);
  int (*destroyEvent)(void *event);
  int (*recordEvent)(void *event, void *stream);
  int (*queryEvent)(void *event);
  int (*getElapsedTime)(float *milliseconds, void *start, void *end);
};

/// Everything applies to the calling thread's current GPU. Only `getProperties`
/// and `findReasonNotToRun` may be called where there is none.
class GpuDriver {
public:
  explicit GpuDriver(void *library) : library{library} {}
  virtual ~GpuDriver() = default;

  /// Nothing if there is no GPU.
  virtual std::optional<GpuProperties> getProperties() const = 0;
  /// Empty if the GPU can run the image, whose code this does not look at.
  virtual std::string findReasonNotToRun(const KernelImage &image) const = 0;
  /// The most programs along each axis.
  virtual Grid getMaxGrid(const KernelImage &image) const = 0;

  /// A failure may leave the loader's explanation in `log`.
  virtual int loadModule(void *&module, const std::string &code,
                         std::string &log) const = 0;
  virtual void unloadModule(void *module, void *context) const = 0;
  /// Lets launches of `function` ask for that much shared memory.
  virtual int allowSharedBytes(void *function, int bytes) const { return 0; }
  /// Allocates host memory that kernels can write.
  virtual int allocateMapped(void *&pointer, size_t bytes) const = 0;

  /// Readies the calling thread to use the GPU, unless that is stuck. `context`
  /// names what owns the thread's modules, memory and streams.
  MaybeFailure enter(void *&context);

  /// Turns a call's result into a failure, with `reason` if there is one.
  MaybeFailure check(int error, std::string_view reason = "") const;

  /// Waits for `stream`, unless `isCancelled`, which may be null, ends the
  /// wait.
  MaybeFailure wait(void *stream, bool (*isCancelled)());

  /// Whether a cancelled kernel still runs. No driver can end one, and whatever
  /// frees memory or code would wait for it.
  bool isStuck();

  DriverCalls calls = {};
  /// Held by a launch on copies, so that another does not disturb its timing.
  std::recursive_mutex turn;

protected:
  /// A thread that has no context is given the default one.
  virtual int getContext(void *&context) const = 0;
  virtual const char *describeError(int error) const = 0;

  DriverLibrary library;

private:
  void abandon(void *stream);

  /// The error of a kernel that faulted. Later calls may fail with it for ever.
  std::atomic<int> faultError = 0;
  std::mutex abandonedMutex;
  /// An event that follows the cancelled kernel; null if there is none.
  void *abandoned = nullptr;
};

} // namespace tilewright
