#include "dialects/ttg/IR/Swizzle.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"

using llvm::ArrayRef;

namespace tilewright::ttg {

constexpr unsigned kVectorBits = 128;
constexpr unsigned kBankBits = 32;

/// The lane bases within one phase of an access of `accessBits` a lane.
static ArrayRef<uint32_t> getPhaseLanes(const LinearLayout &layout,
                                        unsigned accessBits,
                                        unsigned lineBytes) {
  unsigned lanes = lineBytes * 8 / std::max(accessBits, kBankBits);
  return layout.getBases(Input::Lane).take_front(llvm::Log2_32(lanes));
}

LinearLayout chooseSharedLayout(const LinearLayout &writer,
                                const LinearLayout &reader, unsigned bitWidth,
                                unsigned readerLineBytes,
                                unsigned writerLineBytes) {
  llvm::SmallSetVector<uint32_t, 16> offsets;
  auto fill = [&](auto &&bases, unsigned bits) {
    for (uint32_t basis : bases)
      if (basis != 0 && (bitWidth << offsets.size()) < bits)
        offsets.insert(basis);
  };

  // The vector: what both sides have in registers, then what the reader has.
  ArrayRef<uint32_t> readerRegisters = reader.getBases(Input::Register);
  fill(llvm::make_filter_range(readerRegisters,
                               [&](uint32_t basis) {
                                 return writer.findRegister(basis).has_value();
                               }),
       kVectorBits);
  ArrayRef<uint32_t> writerLanes =
      getPhaseLanes(writer, bitWidth << offsets.size(), writerLineBytes);
  fill(readerRegisters, kVectorBits);
  size_t vectorSize = offsets.size();

  // The rest of the line: the lanes of one of the reader's phases.
  Bases allBits;
  for (uint32_t bit = 1; bit < writer.getNumElements(); bit *= 2)
    allBits.push_back(bit);
  unsigned lineBits = std::max(readerLineBytes, writerLineBytes) * 8;
  fill(getPhaseLanes(reader, bitWidth << vectorSize, readerLineBytes),
       lineBits);
  fill(writerLanes, lineBits);
  fill(allBits, lineBits);

  // A lane of the writer that steps to another line must also step within the
  // line, along a bit that its other lanes leave alone.
  Bases spare;
  for (size_t bit = offsets.size(); bit-- > vectorSize;)
    if ((bitWidth << bit) >= kBankBits &&
        !llvm::is_contained(writerLanes, offsets[bit]))
      spare.push_back(offsets[bit]);
  LinearLayout shared(writer.getShape());
  for (uint32_t basis : offsets)
    shared.append(Input::Offset, basis);
  for (uint32_t bit : allBits) {
    if (offsets.contains(bit))
      continue;
    bool swizzle = llvm::is_contained(writerLanes, bit) && !spare.empty();
    shared.append(Input::Offset, swizzle ? bit ^ spare.pop_back_val() : bit);
  }
  return shared;
}

unsigned getSharedVectorLength(const LinearLayout &offsets, unsigned bitWidth) {
  // An offset bit joins the vector if a register, and nothing else, sets it.
  auto isVectorBit = [&](uint32_t bit) {
    unsigned users = 0;
    for (Input input : kInputs)
      users += llvm::count_if(offsets.getBases(input),
                              [&](uint32_t basis) { return basis & bit; });
    return users == 1 &&
           llvm::is_contained(offsets.getBases(Input::Register), bit);
  };
  unsigned length = 1;
  while (length * bitWidth < kVectorBits && isVectorBit(length))
    length *= 2;
  return length;
}

} // namespace tilewright::ttg
