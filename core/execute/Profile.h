// What a target can tell of a kernel's quality, for comparing and tuning.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tilewright {

/// Where a figure comes from, which says how far to trust it.
enum class Provenance : uint8_t {
  /// Read from the binary.
  Static,
  /// Counted while an emulator ran it.
  Counted,
  /// Estimated by a model of the hardware.
  Modelled,
  /// Measured with a clock, on real hardware.
  Timed,
};

constexpr const char *getName(Provenance provenance) {
  constexpr const char *kNames[] = {"static", "counted", "modelled", "timed"};
  return kNames[static_cast<int>(provenance)];
}

/// Which way a figure improves.
enum class Goal : uint8_t { Lower, Higher, Neither };

struct Figure {
  /// With its unit, as in "code size, bytes". Equal names share a table row.
  std::string name;
  double value = 0;
  Provenance provenance = Provenance::Static;
  Goal goal = Goal::Lower;
};

/// What a launch costs, in a form that extends from a sample of its programs.
struct LaunchCost {
  /// As "cycles".
  std::string unit;
  Provenance provenance = Provenance::Modelled;
  /// What each program adds on a busy device.
  double perProgram = 0;
  /// What a launch that cannot fill the device still takes.
  double floor = 0;
  /// On a device that counts them.
  double instructionsPerProgram = 0;
  /// Of the modelled processor, where that may differ from the target's own.
  std::optional<unsigned> clockMegahertz;

  double estimate(double programs) const {
    return std::max(floor, perProgram * programs);
  }
};

struct Profile {
  /// What executed the kernel.
  std::string device;
  std::vector<Figure> figures;
  /// Executed instructions by class, on targets that count.
  std::map<std::string, uint64_t> instructionMix;
  /// What the tuner minimizes.
  std::optional<LaunchCost> cost;
};

} // namespace tilewright
