// A bundle is a launch written to a file, with all that it needs: code, data
// and expected results. docs/reference/runtime.md gives the format.

#pragma once

#include "runtime/KernelImage.h"
#include "runtime/bundle/Results.h"

namespace tilewright {

struct Bundle {
  std::string target;
  /// What the target's last stage gave, for the target's own device.
  std::string code;
  /// Whether that is the text of IR, and not a binary.
  bool isIR = false;
  /// The same kernel for this runtime.
  KernelImage image;
  KernelCall call;
  std::vector<ExpectedResult> results;
};

std::string serializeBundle(const Bundle &bundle);

/// Reads every version of the format.
OrFailure<Bundle> parseBundle(std::string_view file);
OrFailure<Bundle> readBundle(const std::string &path);

struct BundleReport {
  /// What ran it, to follow "ran on".
  std::string device;
  std::optional<double> microseconds;
};

/// Runs the bundle's image on this machine's own hardware, and updates the
/// buffers.
OrFailure<BundleReport> runBundle(Bundle &bundle, bool isTimed,
                                  const Printer &print);

} // namespace tilewright
