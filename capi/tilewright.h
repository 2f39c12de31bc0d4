// Tilewright's C API: compile a kernel from memory, inspect it, and launch it.
//
// Every function may be called from any thread, and one kernel may be launched
// from several at once. None prints or exits. Zero-initialize each struct, and
// set what you need. Returned strings live as long as their owner.

#ifndef TILEWRIGHT_H
#define TILEWRIGHT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Changes, along with the library's soname, when this API breaks.
#define TILEWRIGHT_API_VERSION 1

/// The release, such as "0.1.0".
const char *tilewrightGetVersion(void);

/// The name of each target in turn, then null.
const char *tilewrightGetTarget(size_t index);

/// The name of each of a target's stages in turn, then null.
const char *tilewrightGetStage(const char *target, size_t index);

/// What a kernel is told when it asks for its target, as in Triton's GPUTarget.
typedef struct TilewrightTargetProperties {
  /// The name of Triton's backend for it, or "cpu"; null for an unknown target.
  const char *backend;
  /// The chip's name or number, as Python would write it.
  const char *arch;
  uint32_t warpSize;
} TilewrightTargetProperties;

TilewrightTargetProperties tilewrightGetTargetProperties(const char *target);

typedef struct TilewrightProperty {
  /// Such as "shared_memory_bytes".
  const char *name;
  /// As Python would write it.
  const char *value;
} TilewrightProperty;

/// Each of a target's properties in turn, then one whose name is null.
TilewrightProperty tilewrightGetProperty(const char *target, size_t index);

typedef struct TilewrightOption {
  /// Such as "num_warps".
  const char *name;
  const char *help;
  /// As Python would write it, which also gives the type.
  const char *defaultValue;
  /// In words, such as "1 or 2".
  const char *allowedValues;
  /// The largest value of an integer option.
  int64_t maximum;
  /// Whether it bears on running, and not on compiling.
  bool isForRunning;
  /// Whether it describes the machine, and not one kernel.
  bool describesMachine;
} TilewrightOption;

/// Each of a target's options in turn, then one whose name is null.
TilewrightOption tilewrightGetOption(const char *target, size_t index);

/// Functions that can fail return one of these, or null for success.
typedef struct TilewrightError TilewrightError;

/// One line for each diagnostic: "file:line:column: error: ...".
const char *tilewrightGetMessage(const TilewrightError *error);
void tilewrightFreeError(TilewrightError *error);

typedef struct TilewrightShortage {
  /// Such as "shared memory".
  const char *resource;
  uint64_t required;
  uint64_t limit;
} TilewrightShortage;

/// If the error says that the kernel is too large for its target, what it has
/// too little of. The resource is null for any other error.
TilewrightShortage tilewrightGetShortage(const TilewrightError *error);

typedef struct TilewrightBytes {
  const char *data;
  size_t size;
} TilewrightBytes;

typedef struct TilewrightSource {
  const char *target;
  /// Used in messages. A name that ends in ".py" means Python, any other IR.
  const char *fileName;
  TilewrightBytes text;
  /// Optional if there is only one.
  const char *kernel;
  /// The run-time parameters, as in "*fp32:16,i32". IR needs none.
  const char *signature;
  /// Optional lists that end in null. Constants and options are "NAME=VALUE".
  /// The options are those of tilewrightGetOption that bear on compiling.
  /// Another target's option is ignored, with a warning.
  const char *const *constants;
  const char *const *options;
  const char *const *includeDirs;
  /// Whether to keep what each stage gave, for tilewrightGetStageOutput.
  bool keepsStages;
} TilewrightSource;

typedef struct TilewrightKernel TilewrightKernel;

TilewrightError *tilewrightCompile(const TilewrightSource *source,
                                   TilewrightKernel **kernel);

/// Makes a kernel from the name, signature and binary of an earlier one.
TilewrightError *tilewrightLoad(const char *target, const char *name,
                                const char *signature, TilewrightBytes binary,
                                TilewrightKernel **kernel);

void tilewrightFreeKernel(TilewrightKernel *kernel);

const char *tilewrightGetName(const TilewrightKernel *kernel);
const char *tilewrightGetSignature(const TilewrightKernel *kernel);
/// The warnings and remarks of its compilation, one to a line.
const char *tilewrightGetDiagnostics(const TilewrightKernel *kernel);
TilewrightBytes tilewrightGetBinary(const TilewrightKernel *kernel);
/// Null data unless that stage was kept.
TilewrightBytes tilewrightGetStageOutput(const TilewrightKernel *kernel,
                                         const char *stage);

/// What one program needs of a GPU. A figure that is not known is 0.
typedef struct TilewrightResources {
  uint32_t registersPerLane;
  uint32_t scratchBytesPerLane;
  uint32_t sharedBytes;
} TilewrightResources;

/// With `asksDriver`, loads the kernel on the thread's current GPU, whose
/// driver may be the one that assigns the registers.
TilewrightError *tilewrightGetResources(const TilewrightKernel *kernel,
                                        bool asksDriver,
                                        TilewrightResources *resources);

/// Whether a launch can run natively on the caller's host memory, unchecked.
bool tilewrightRunsInPlace(const TilewrightKernel *kernel);

/// False if the kernel never writes through that argument. Only a kernel that
/// was compiled knows; one that was loaded may write through all.
bool tilewrightMayWrite(const TilewrightKernel *kernel, size_t argument);

typedef struct TilewrightArgument {
  /// The parameter's type selects the member.
  union {
    int64_t integer;
    double real;
    void *pointer;
  };
  /// The allocation that `pointer` points into, for launches that copy it and
  /// check accesses. If `memory` is null it starts at `pointer`. Allocations
  /// may overlap.
  void *memory;
  size_t memoryBytes;
  /// Optional, for messages.
  const char *name;
} TilewrightArgument;

typedef struct TilewrightLaunch {
  uint32_t grid[3];
  const TilewrightArgument *arguments;
  size_t argumentCount;
  /// CPU threads; 0 takes one for each core.
  uint32_t threads;
  /// The target's option of this name, if it has one; 0 takes the default.
  uint32_t vlen;
  /// Whether to copy and check even if the kernel can run in place, so that a
  /// bad access is an error and not a crash.
  bool isChecked;
  /// If set, is given all that the kernel printed, before the launch returns.
  void (*print)(void *context, TilewrightBytes text);
  void *printContext;
} TilewrightLaunch;

/// Returns when every program has ended. Launches that share memory take turns.
TilewrightError *tilewrightLaunch(const TilewrightKernel *kernel,
                                  const TilewrightLaunch *launch);

typedef struct TilewrightAllocation {
  void *memory;
  size_t bytes;
  bool isReadOnly;
} TilewrightAllocation;

typedef struct TilewrightLaunchOptions {
  /// If set, has a flag for each argument. A launch that would write to a
  /// read-only argument fails, and changes nothing. To find that out it is
  /// checked, unless tilewrightMayWrite rules the write out.
  const bool *isReadOnly;
  /// Whether every program may wait for every other. The launch then fails,
  /// and does not hang, if the target cannot run them all at once.
  bool isCooperative;
  /// If set, is called on the launching thread about 20 times a second. True
  /// ends the launch with an error. For a launch in place the call comes from
  /// the handler of a real-time signal, which the threads must not block. That
  /// handler interrupts only the kernel's code, so any function is safe in it.
  bool (*isCancelled)(void *context);
  void *cancelContext;
  /// An optional list that ends in null, of the target's options for running,
  /// each as "NAME=VALUE".
  const char *const *options;
  /// Whether the pointers are into the memory of the thread's current GPU. The
  /// launch then copies nothing and checks no access, and it fails if the
  /// target is only emulated. It returns once the kernel is queued, unless it
  /// must read what the kernel prints or asserts. Free the kernel only after
  /// its launches end.
  bool usesDeviceMemory;
  /// For a launch on device memory, the driver's handle of the stream to queue
  /// it on. Null is the default stream.
  void *stream;
  /// For a launch on device memory, whether to return without waiting to learn
  /// if an assertion fails. The caller's next wait for the stream then fails.
  bool leavesAssertionsToDriver;
  /// Whether the kernel sees host memory at the caller's own addresses, so that
  /// addresses that are stored in memory work. It may then reach `allocations`
  /// too, and a stray access is caught only if it misses them all. A real GPU
  /// needs device memory for this instead.
  bool keepsAddresses;
  const TilewrightAllocation *allocations;
  size_t allocationCount;
  /// If set, code that breaks a rule of its hardware runs all the same, and
  /// this is given the warnings, one to a line. That suits a binary from
  /// another compiler.
  void (*warn)(void *context, TilewrightBytes text);
  void *warnContext;
} TilewrightLaunchOptions;

TilewrightError *tilewrightLaunchWith(const TilewrightKernel *kernel,
                                      const TilewrightLaunch *launch,
                                      const TilewrightLaunchOptions *options);

/// What a target's model says of a whole launch.
typedef struct TilewrightCost {
  double microseconds;
  /// As the emulator counts them, which tells how long the launch takes there.
  double instructions;
} TilewrightCost;

/// Emulates a sample of the launch's programs, and leaves memory as it was. The
/// target must have a model, which its property "clock_megahertz" tells.
TilewrightError *tilewrightEstimate(const TilewrightKernel *kernel,
                                    const TilewrightLaunch *launch,
                                    const TilewrightLaunchOptions *options,
                                    TilewrightCost *cost);

/// What ran this thread's last successful launch, such as "the interpreter" or
/// "this machine". It lives until the thread's next launch.
const char *tilewrightGetLastDevice(void);

#ifdef __cplusplus
}
#endif

#endif // TILEWRIGHT_H
