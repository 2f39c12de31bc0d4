#include "core/evaluate/tune/Space.h"

#include "core/support/Error.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilewright {

std::string describeSettings(const Constants &settings) {
  SmallVector<std::string> parts;
  for (const auto &[name, value] : settings)
    parts.push_back(name + "=" + value.str());
  return join(parts, " ");
}

std::string describeConstants(Constants settings, const OptionTable &options) {
  std::erase_if(settings, [&](const auto &setting) {
    return options.find(setting.first);
  });
  return describeSettings(settings);
}

static std::vector<Constants> multiply(ArrayRef<Constants> configs,
                                       const TuningAxis &axis) {
  std::vector<Constants> product;
  for (const Constants &config : configs)
    for (const Constant &value : axis.values)
      product.emplace_back(config)[axis.name] = value;
  return product;
}

Expected<std::vector<Constants>> listConfigs(ArrayRef<TuningConfig> configs,
                                             ArrayRef<TuningAxis> axes,
                                             const OptionTable &options) {
  std::vector<Constants> space(std::max<size_t>(configs.size(), 1));
  for (auto [settings, config] : zip(space, configs)) {
    settings = config.constants;
    settings.insert(config.options.begin(), config.options.end());
  }
  for (const TuningAxis &axis : axes) {
    if (space.size() * axis.values.size() > kMaxTuningConfigs)
      return makeError("the space has more than the limit of {0} configs",
                       kMaxTuningConfigs);
    space = multiply(space, axis);
  }

  std::map<std::pair<std::string, std::string>, Constants> ordered;
  for (const Constants &settings : space)
    ordered[{describeConstants(settings, options),
             describeSettings(settings)}] = settings;
  auto distinct = make_second_range(ordered);
  return std::vector(distinct.begin(), distinct.end());
}

} // namespace tilewright
