#pragma once

#include "core/execute/Profile.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tilewright {

/// What became of one config.
struct Outcome {
  enum class Kind : uint8_t { Measured, Pruned, Wrong, Failed, Undecided };

  Kind kind = Kind::Failed;
  /// Why, unless it was measured.
  std::string reason;

  /// Of the whole launch.
  double cost = 0;
  std::string unit;
  Provenance provenance = Provenance::Modelled;
  /// Whether only a sample of the programs was checked.
  bool isSampled = false;

  /// The form in the cache.
  std::string serialize() const;
  /// Gives nothing for text that `serialize` could not have written.
  static std::optional<Outcome> deserialize(llvm::StringRef text);
};

/// The measured ones from best to worst, and then the others by kind.
std::vector<size_t> rankOutcomes(llvm::ArrayRef<Outcome> outcomes);

} // namespace tilewright
