#include "core/execute/launchfile/Npy.h"

#include <gmock/gmock.h>

using namespace tilewright;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

static std::string makeNpy(const std::string &header, const std::string &data) {
  return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' +
         header + data;
}

static std::string getNpyError(const std::string &file, ScalarType type) {
  return llvm::toString(parseNpy(file, type).takeError());
}

TEST(Npy, ReadsWhatItWrites) {
  Buffer written{
      .element = ScalarType::Bf16, .shape = {1, 2}, .bytes = {1, 2, 3, 4}};
  std::string file;
  llvm::raw_string_ostream os(file);
  writeNpy(written, os);
  EXPECT_EQ(file.size() % 64, written.bytes.size());

  Buffer read = llvm::cantFail(parseNpy(file, ScalarType::Bf16));
  EXPECT_EQ(read.shape, written.shape);
  EXPECT_EQ(read.bytes, written.bytes);
}

TEST(Npy, ReordersColumnMajorData) {
  std::string file = makeNpy(
      "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", "adbecf");
  EXPECT_THAT(llvm::cantFail(parseNpy(file, ScalarType::U8)).bytes,
              ElementsAre('a', 'b', 'c', 'd', 'e', 'f'));
}

TEST(Npy, SwapsBigEndianData) {
  std::string file = makeNpy(
      "{'descr': '>i2', 'fortran_order': False, 'shape': (2,), }", "abcd");
  EXPECT_THAT(llvm::cantFail(parseNpy(file, ScalarType::I16)).bytes,
              ElementsAre('b', 'a', 'd', 'c'));
}

TEST(Npy, NamesWhatIsWrong) {
  std::string file = makeNpy(
      "{'descr': '<f8', 'fortran_order': False, 'shape': (1,), }", "abc");
  EXPECT_EQ(getNpyError(file, ScalarType::Fp32),
            "it holds float64, but fp32 is stored as float32; save the array "
            "with .astype(\"float32\"), or make the argument's type *fp64");
  EXPECT_THAT(getNpyError(file, ScalarType::Fp64), HasSubstr("shape needs 8"));
  EXPECT_THAT(getNpyError(file.substr(0, 20), ScalarType::Fp64),
              HasSubstr("ends inside its header"));
  EXPECT_THAT(getNpyError("1,2,3", ScalarType::Fp64), HasSubstr("not a .npy"));
}
