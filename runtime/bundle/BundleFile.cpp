// One description of the fields serves both writing and reading.

#include "runtime/ScalarType.h"
#include "runtime/bundle/Bundle.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tilewright {

constexpr std::string_view kBundleMagic = "TWBUNDLE";
constexpr uint32_t kBundleVersion = 1;

namespace {

template <typename Record, typename Plain>
concept Is = std::same_as<std::remove_const_t<Record>, Plain>;

void visitFields(auto &io, Is<MessageSite> auto &site) {
  io(site.isAssertion, site.text, site.file, site.line, site.column,
     site.shape);
}

void visitFields(auto &io, Is<BundledExpectation> auto &expectation) {
  io(expectation.bytes, expectation.relativeTolerance,
     expectation.absoluteTolerance);
}

void visitFields(auto &io, Is<BundledBuffer> auto &buffer) {
  io(buffer.name, buffer.type, buffer.npyHeader, buffer.alignment, buffer.bytes,
     buffer.expectation);
}

void visitFields(auto &io, Is<BundledArgument> auto &argument) {
  io(argument.bits, argument.buffer);
}

void visitFields(auto &io, Is<Bundle> auto &bundle) {
  io(bundle.target, bundle.capability, bundle.kernel, bundle.code, bundle.entry,
     bundle.grid[0], bundle.grid[1], bundle.grid[2], bundle.lanes,
     bundle.sharedBytes, bundle.sites, bundle.buffers, bundle.arguments);
}

template <typename Field>
concept List = requires(Field list) { list.resize(0); };

template <typename Field>
concept Optional = requires(Field optional) { optional.has_value(); };

struct FieldWriter {
  std::string file;

  void operator()(const auto &...fields) { (write(fields), ...); }

  template <typename Field>
  void write(const Field &field) {
    if constexpr (std::is_arithmetic_v<Field>) {
      file.append(reinterpret_cast<const char *>(&field), sizeof field);
    } else if constexpr (Optional<Field>) {
      write(field.has_value());
      if (field)
        write(*field);
    } else if constexpr (List<Field>) {
      write(uint64_t{field.size()});
      if constexpr (sizeof field[0] == 1)
        file.append(reinterpret_cast<const char *>(field.data()), field.size());
      else
        for (const auto &item : field)
          write(item);
    } else {
      visitFields(*this, field);
    }
  }
};

struct FieldReader {
  std::string_view rest;
  bool isCutShort = false;

  void operator()(auto &...fields) { (read(fields), ...); }

  std::string_view take(uint64_t bytes) {
    isCutShort |= bytes > rest.size();
    std::string_view taken = rest.substr(0, isCutShort ? 0 : bytes);
    rest.remove_prefix(taken.size());
    return taken;
  }

  template <typename Field>
  void read(Field &field) {
    if constexpr (std::same_as<Field, bool>) {
      field = take(1) != std::string_view("\0", 1);
    } else if constexpr (std::is_arithmetic_v<Field>) {
      std::ranges::copy(take(sizeof field), reinterpret_cast<char *>(&field));
    } else if constexpr (Optional<Field>) {
      bool isPresent = false;
      read(isPresent);
      if (isPresent)
        read(field.emplace());
    } else if constexpr (List<Field>) {
      uint64_t count = 0;
      read(count);
      if constexpr (sizeof field[0] == 1) {
        std::string_view bytes = take(count);
        field.assign(bytes.begin(), bytes.end());
      } else {
        while (field.size() < count && !isCutShort)
          read(field.emplace_back());
      }
    } else {
      visitFields(*this, field);
    }
  }
};

} // namespace

std::string serializeBundle(const Bundle &bundle) {
  FieldWriter writer{std::string(kBundleMagic)};
  writer(kBundleVersion, bundle);
  return std::move(writer.file);
}

static bool isSound(const BundledBuffer &buffer) {
  std::optional<ScalarType> type = findScalarType(buffer.type);
  return type && buffer.bytes.size() % getByteWidth(*type) == 0 &&
         std::has_single_bit(buffer.alignment) &&
         (!buffer.expectation ||
          buffer.expectation->bytes.size() == buffer.bytes.size());
}

std::variant<Bundle, std::string> parseBundle(std::string_view file) {
  if (!file.starts_with(kBundleMagic))
    return "it is not a bundle";
  FieldReader reader{file.substr(kBundleMagic.size())};
  uint32_t version = 0;
  reader(version);
  if (!reader.isCutShort && version != kBundleVersion)
    return "its format is version " + std::to_string(version) +
           ", but this runner reads version " + std::to_string(kBundleVersion);
  Bundle bundle;
  reader(bundle);
  if (reader.isCutShort)
    return "it is cut short";
  auto pointsIntoBuffer = [&](const BundledArgument &argument) {
    return !argument.buffer ||
           (*argument.buffer < bundle.buffers.size() &&
            argument.bits <= bundle.buffers[*argument.buffer].bytes.size());
  };
  if (!reader.rest.empty() || !std::ranges::all_of(bundle.buffers, isSound) ||
      !std::ranges::all_of(bundle.arguments, pointsIntoBuffer))
    return "it is damaged";
  return bundle;
}

} // namespace tilewright
