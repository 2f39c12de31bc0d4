// Counts what a program asks of a stand-in driver.

#pragma once

#include <cstdio>

inline struct StandInCounts {
  int moduleLoads = 0;
  int launches = 0;
  /// Those that were not on the default stream.
  int streamLaunches = 0;
  int cooperativeLaunches = 0;
  int allocations = 0;
  int copies = 0;
  int waits = 0;
} counts;

/// Prints the counts since its last call.
extern "C" [[gnu::used]] inline void reportStandInCounts() {
  std::printf("%d module loads, %d launches, %d on a stream, %d allocations, "
              "%d copies, %d waits, %d cooperative launches\n",
              counts.moduleLoads, counts.launches, counts.streamLaunches,
              counts.allocations, counts.copies, counts.waits,
              counts.cooperativeLaunches);
  counts = {};
}
