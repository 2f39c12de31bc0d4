// Launches in this process for callers whose buffers may not be aligned.

#pragma once

#include "runtime/cpu/Kernel.h"

namespace tilewright {

/// Copies of a launch's buffers, each at the alignment that it asks for.
class AlignedCopies {
public:
  /// `original` must outlive this.
  explicit AlignedCopies(const Launch &original);

  /// The same launch, on the copies.
  const Launch &getLaunch() const { return launch; }

  /// Gives the copies the content of the originals again.
  void refresh() const;
  void copyBack() const;

private:
  const Launch &original;
  Launch launch;
  std::vector<std::vector<uint8_t>> storage;
};

/// The least time in microseconds of several launches on copies. Prints
/// nothing, and leaves the buffers as they are.
OrFailure<double> timeOnCopies(const TwKernel &kernel, Launch launch,
                               unsigned threads);

} // namespace tilewright
