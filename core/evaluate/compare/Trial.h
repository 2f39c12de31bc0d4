// Running compiled code to measure it and to judge it.
#pragma once

#include "core/evaluate/compare/Reference.h"
#include "core/evaluate/compare/Verdict.h"
#include "core/execute/Device.h"
#include "core/execute/launchfile/LaunchFile.h"

namespace tilewright {

/// A launch with its data, and where to run it.
struct TrialSetup {
  const Device &device;
  const LaunchFile &launch;
  const KernelCall &call;
  RunOptions options;
};

struct Trial {
  Profile profile;
  /// How many programs the profile covers.
  double programsRun = 0;
  /// Never `Right` for a sample.
  Judgement judgement;
};

/// Profiles and judges `executable` on the reference's programs. A real device
/// is quick, so there the profile covers the whole launch. A device that cannot
/// run gives only static figures.
llvm::Expected<Trial> runTrial(const TrialSetup &setup,
                               const Artifact &executable,
                               const Reference &reference);

/// Judges `executable` on the reference's programs, and measures nothing.
llvm::Expected<Judgement> checkExecutable(const TrialSetup &setup,
                                          const Artifact &executable,
                                          const Reference &reference);

/// Judges whether `other` has the results of `original`, in the buffers for
/// which the launch file does not say what is right. Both cover whole launches.
Judgement checkSameResults(const LaunchFile &launch, const KernelCall &input,
                           const Reference &other, const Reference &original);

} // namespace tilewright
