// Checks a launch's results against those that it expects.

#pragma once

#include "runtime/KernelCall.h"

namespace tilewright {

/// What a buffer must hold after the launch.
struct ExpectedResult {
  /// The argument to blame.
  std::string name;
  /// An index into `KernelCall::buffers`.
  uint32_t buffer = 0;
  /// As many as the buffer has.
  std::vector<uint8_t> bytes;
  double relativeTolerance = 0;
  double absoluteTolerance = 0;
};

/// Describes the first result that is wrong.
MaybeFailure checkResults(const KernelCall &call,
                          std::span<const ExpectedResult> results);

/// What a tool says when `count` results have passed that check.
std::string describeRightResults(size_t count);

/// In decimal, with enough digits to tell it from its neighbours.
std::string formatElement(uint64_t bits, ScalarType type);

} // namespace tilewright
