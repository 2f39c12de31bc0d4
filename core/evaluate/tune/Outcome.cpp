#include "core/evaluate/tune/Outcome.h"

#include "core/execute/launchfile/JsonReader.h"
#include "core/support/JsonText.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <numeric>

using namespace llvm;

namespace tilewright {

std::vector<size_t> rankOutcomes(ArrayRef<Outcome> outcomes) {
  std::vector<size_t> order(outcomes.size());
  std::iota(order.begin(), order.end(), 0);
  llvm::sort(order, [&](size_t a, size_t b) {
    return std::tuple(outcomes[a].kind, outcomes[a].cost, a) <
           std::tuple(outcomes[b].kind, outcomes[b].cost, b);
  });
  return order;
}

std::string Outcome::serialize() const {
  json::Value fields =
      json::Object{{"kind", static_cast<int>(kind)},
                   {"reason", toJsonText(reason)},
                   {"cost", cost},
                   {"unit", unit},
                   {"provenance", static_cast<int>(provenance)},
                   {"sampled", isSampled}};
  return formatv("{0}", fields);
}

std::optional<Outcome> Outcome::deserialize(StringRef text) {
  std::optional<json::Value> fields = expectedToOptional(parseJson(text, ""));
  if (!fields)
    return std::nullopt;

  Outcome outcome;
  uint64_t kind = 0;
  uint64_t provenance = 0;
  json::Path::Root root;
  json::ObjectMapper mapper(*fields, root);
  bool isComplete = mapper && mapper.map("kind", kind) &&
                    mapper.map("reason", outcome.reason) &&
                    mapper.map("cost", outcome.cost) &&
                    mapper.map("unit", outcome.unit) &&
                    mapper.map("provenance", provenance) &&
                    mapper.map("sampled", outcome.isSampled);
  if (!isComplete || kind > static_cast<uint64_t>(Kind::Undecided) ||
      provenance > static_cast<uint64_t>(Provenance::Timed) ||
      !std::isfinite(outcome.cost) || outcome.cost < 0)
    return std::nullopt;
  outcome.kind = static_cast<Kind>(kind);
  outcome.provenance = static_cast<Provenance>(provenance);
  return outcome;
}

} // namespace tilewright
