// One description of the fields serves both writing and reading.

#include "runtime/bundle/Bundle.h"
#include "runtime/cuda/Driver.h"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace tilewright {

constexpr std::string_view kBundleMagic = "TWBUNDLE";
constexpr uint32_t kBundleVersion = 2;
/// More than any driver takes.
constexpr uint32_t kMaxParameters = 1 << 16;

namespace {

template <typename Record, typename Plain>
concept Is = std::same_as<std::remove_const_t<Record>, Plain>;

void visitFields(auto &io, Is<MessageSite> auto &site) {
  io(site.isAssertion, site.text, site.file, site.line, site.column,
     site.shape);
}

void visitFields(auto &io, Is<Grid> auto &grid) {
  io(grid[0], grid[1], grid[2]);
}

void visitFields(auto &io, Is<KernelImage> auto &image) {
  io(image.loader, image.architecture, image.code, image.entry, image.workgroup,
     image.sharedBytes, image.parameterCount, image.sites);
}

void visitFields(auto &io, Is<Buffer> auto &buffer) {
  io(buffer.name, buffer.element, buffer.shape, buffer.alignment, buffer.bytes);
}

void visitFields(auto &io, Is<Argument> auto &argument) {
  io(argument.name, argument.element, argument.isPointer, argument.bits,
     argument.buffer);
}

void visitFields(auto &io, Is<ExpectedResult> auto &result) {
  io(result.name, result.buffer, result.bytes, result.relativeTolerance,
     result.absoluteTolerance);
}

void visitFields(auto &io, Is<Bundle> auto &bundle) {
  auto &call = bundle.call;
  io(bundle.target, bundle.code, bundle.isIR, bundle.image, call.kernel,
     call.grid, call.buffers, call.arguments, bundle.results);
}

template <typename Field>
concept List = requires(Field list) { list.resize(0); };

struct FieldWriter {
  std::string file;

  void operator()(const auto &...fields) { (write(fields), ...); }

  template <typename Field>
  void write(const Field &field) {
    if constexpr (std::is_arithmetic_v<Field>) {
      file.append(reinterpret_cast<const char *>(&field), sizeof field);
    } else if constexpr (std::same_as<Field, ScalarType>) {
      write(std::string(getName(field)));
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
  bool hasUnknownType = false;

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
    } else if constexpr (std::same_as<Field, ScalarType>) {
      std::string name;
      read(name);
      hasUnknownType |= !findScalarType(name);
      field = findScalarType(name).value_or(ScalarType::U8);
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

/// Version 1 kept a buffer's shape in a .npy header, as "(2,4,)".
static void readVersion1Buffer(FieldReader &read, Bundle &bundle) {
  auto index = static_cast<uint32_t>(bundle.call.buffers.size());
  Buffer &buffer = bundle.call.buffers.emplace_back();
  std::string npyHeader;
  bool isExpected = false;
  read(buffer.name, buffer.element, npyHeader, buffer.alignment, buffer.bytes,
       isExpected);
  std::istringstream shape(npyHeader.substr(npyHeader.rfind('(') + 1));
  for (int64_t size = 0; shape >> size; shape.ignore())
    buffer.shape.push_back(size);
  if (!isExpected)
    return;
  ExpectedResult result{buffer.name, index};
  read(result.bytes, result.relativeTolerance, result.absoluteTolerance);
  bundle.results.push_back(std::move(result));
}

/// Version 1 was for NVIDIA targets only, and had no types of arguments.
static void readVersion1(FieldReader &read, Bundle &bundle) {
  constexpr uint32_t kTrailingPointers = 2;
  KernelCall &call = bundle.call;
  KernelImage &image = bundle.image;
  uint32_t capability = 0;
  uint64_t count = 0;
  read(bundle.target, capability, call.kernel, bundle.code, image.entry,
       call.grid, image.workgroup[0], image.sharedBytes, image.sites, count);
  while (call.buffers.size() < count && !read.isCutShort)
    readVersion1Buffer(read, bundle);
  read(count);
  while (call.arguments.size() < count && !read.isCutShort) {
    Argument &argument = call.arguments.emplace_back();
    read(argument.bits, argument.isPointer);
    if (argument.isPointer)
      read(argument.buffer);
  }
  image.loader = kCudaLoader;
  image.architecture = bundle.target;
  image.code = bundle.code;
  image.parameterCount = call.arguments.size() + kTrailingPointers;
}

static bool isSound(const Bundle &bundle) {
  const std::vector<Buffer> &buffers = bundle.call.buffers;
  auto isSoundBuffer = [](const Buffer &buffer) {
    return buffer.bytes.size() % getByteWidth(buffer.element) == 0 &&
           buffer.shape.size() <= kMaxBufferRank &&
           std::has_single_bit(buffer.alignment) &&
           buffer.alignment <= INT32_MAX;
  };
  auto pointsIntoBuffer = [&](const Argument &argument) {
    return !argument.isPointer ||
           (argument.buffer < buffers.size() &&
            argument.bits <= buffers[argument.buffer].bytes.size());
  };
  auto matchesBuffer = [&](const ExpectedResult &result) {
    return result.buffer < buffers.size() &&
           result.bytes.size() == buffers[result.buffer].bytes.size();
  };
  return std::ranges::all_of(buffers, isSoundBuffer) &&
         std::ranges::all_of(bundle.call.arguments, pointsIntoBuffer) &&
         std::ranges::all_of(bundle.results, matchesBuffer) &&
         std::ranges::max(bundle.call.grid) <= INT32_MAX &&
         bundle.image.parameterCount <= kMaxParameters;
}

static LaunchFailure refuseBundle(const std::string &reason) {
  return {"cannot read the bundle: " + reason};
}

OrFailure<Bundle> parseBundle(std::string_view file) {
  if (!file.starts_with(kBundleMagic))
    return refuseBundle("it is not a bundle");
  FieldReader reader{file.substr(kBundleMagic.size())};
  uint32_t version = 0;
  reader(version);
  Bundle bundle;
  if (version == 1)
    readVersion1(reader, bundle);
  else if (version == kBundleVersion)
    reader(bundle);
  else if (!reader.isCutShort)
    return refuseBundle("its format is version " + std::to_string(version) +
                        ", but this release reads up to version " +
                        std::to_string(kBundleVersion));
  if (reader.isCutShort)
    return refuseBundle("it is cut short");
  if (!reader.rest.empty() || reader.hasUnknownType || !isSound(bundle))
    return refuseBundle("it is damaged");
  return bundle;
}

OrFailure<Bundle> readBundle(const std::string &path) {
  std::error_code error;
  uintmax_t size = std::filesystem::file_size(path, error);
  if (error)
    return refuseBundle(error.message());
  std::string file(size, '\0');
  if (!std::ifstream(path, std::ios::binary)
           .read(file.data(), std::ssize(file)))
    return refuseBundle(std::generic_category().message(errno));
  return parseBundle(file);
}

} // namespace tilewright
