// On a board, the runner cannot share files with its caller. So it starts as a
// relay, which takes one launch from its standard input, has a child run it as
// runtime/cpu/runner/Runner.h describes, and answers on its standard output:
//
//   relay    the message "started", and a TwRelayGreeting
//   caller   a TwRelayRequest, its TwRelayRanges, and the bytes of each range
//   relay    the message "finished", a TwRelayReply, the log, and the bytes of
//            each range
//
// The relay exits with status 0 only if it has read all of that. If its input
// closes early, it ends the launch.

#pragma once

#include "runtime/KernelAbi.h"

/// A message is this, some text, and a newline. The mark lets the caller skip
/// whatever else is printed on the board.
#define TW_MESSAGE_MARK "\n@tilewright "

typedef struct TwRelayGreeting {
  uint32_t vlen;
  uint32_t coreCount;
} TwRelayGreeting;

typedef struct TwRelayRequest {
  uint64_t imageBytes;
  uint64_t rangeCount;
  /// The sum of the ranges' sizes.
  uint64_t contentBytes;
  /// If not 0, the launch is repeated on its first inputs, for a better time.
  uint64_t isRepeated;
} TwRelayRequest;

/// A part of the image that holds data. The first starts with the TwImage.
typedef struct TwRelayRange {
  uint64_t offset;
  uint64_t bytes;
} TwRelayRange;

typedef struct TwRelayReply {
  /// The signal that ended the child, or 0.
  uint64_t signal;
  /// The time of the quickest launch.
  uint64_t nanoseconds;
  uint64_t logBytes;
} TwRelayReply;

__attribute__((noreturn)) void twRelayLaunch(const TwKernel *kernel);

/// From a clock that never goes back. The runner's system layer provides it.
uint64_t twGetNanoseconds(void);
