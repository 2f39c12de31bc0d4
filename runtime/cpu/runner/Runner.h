// A runner is a process that runs launches for its parent, so that a kernel
// that faults cannot take its caller with it. The two share two files:
//
//   the image   a TwImage, its arguments, its guards, its mappings, and then
//               the buffers, which the kernel changes in place
//   the log     TwRecords, which the runner appends; the last tells how the
//               launch ended

#pragma once

#include "runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TwImage {
  int32_t grid[3];
  int32_t threadCount;
  int32_t logFile;
  uint32_t argumentCount;
  uint64_t guardCount;
  uint64_t mappingCount;
  /// If not 0, only the first so many programs do their work.
  uint64_t sampleSize;
} TwImage;

typedef struct TwImageArgument {
  uint64_t value;
  /// If not 0, `value` is an offset into the image, which becomes an address.
  uint64_t isOffset;
} TwImageArgument;

/// Whole pages of the image that the kernel may not touch.
typedef struct TwImageGuard {
  uint64_t offset;
  uint64_t bytes;
} TwImageGuard;

/// Whole pages of the image that the kernel must also see at a given address.
typedef struct TwImageMapping {
  uint64_t address;
  uint64_t offset;
  uint64_t bytes;
} TwImageMapping;

/// The runner maps the image at a multiple of this.
enum { TwImageAlignment = 1 << 24 };

typedef enum TwRecordKind {
  /// The text is twPrint's format, and the values are its values.
  TwRecordPrint,
  /// The text is the message, a NUL, and the file. Values: line and column.
  TwRecordAssertion,
  /// Values: the signal, the address as an offset from the image, and the
  /// address itself.
  TwRecordFault,
  /// The launch could not start; the text says why.
  TwRecordRefusal,
  /// The runner already uses the address of a mapping.
  TwRecordAddressTaken,
  TwRecordSuccess,
} TwRecordKind;

/// Followed in the log by `textBytes` of text.
typedef struct TwRecord {
  uint32_t kind;
  int32_t valueCount;
  uint64_t textBytes;
  TwProgram program;
  uint64_t values[TwMaxPrintValues];
} TwRecord;

/// twLaunch, or a function that wraps it.
typedef TwStatus TwLauncher(TwPool *pool, const TwKernel *kernel,
                            const uint64_t *arguments, const int32_t grid[3],
                            const TwHooks *hooks);

/// Runs the launch that the image holds. Unless it succeeds, the process ends.
void twRunImage(int imageFile, const TwKernel *kernel, TwLauncher *launch);

/// Takes the descriptors of the image and of a socket, in decimal. Each byte
/// that arrives on the socket asks for a launch, and goes back when that has
/// succeeded. A launch that fails ends the process.
__attribute__((noreturn)) void twServeLaunches(const char *imageFile,
                                               const char *socketFile,
                                               const TwKernel *kernel);

#ifdef __cplusplus
}
#endif
