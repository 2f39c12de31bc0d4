#pragma once

#include <cstdint>
#include <string>

namespace tilewright {

enum class Verdict : uint8_t {
  Right,
  Wrong,
  Failed,
  NotRun,
  /// Only a sample ran, and nothing was wrong with it.
  NotChecked,
  /// All of it ran, but the results cannot tell right code from wrong.
  Undecided,
};

constexpr const char *getName(Verdict verdict) {
  constexpr const char *kNames[] = {"right",   "wrong",       "failed",
                                    "not run", "not checked", "undecided"};
  return kNames[static_cast<int>(verdict)];
}

struct Judgement {
  Verdict verdict = Verdict::Right;
  /// Why the verdict is not `Right`.
  std::string problem;
};

} // namespace tilewright
