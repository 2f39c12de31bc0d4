// A backend for tests, which is loaded as a plug-in. It adds NAME-packed for
// each CPU target: the same machine, with one more microkernel. That imitates a
// matrix unit, which takes whole blocks of narrow operands in a packed order.
// test/kernels/test_microkernel.py runs it.

#include "backends/common/cpu/CpuTarget.h"
#include "core/compile/Plugin.h"
#include "dialects/cpu/IR/Microkernel.h"

#include "mlir/IR/DialectImplementation.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

// No tile's height is a multiple of three, and the two groups differ, so that
// no mistake in the shared code cancels out.
constexpr int64_t kRows = 3;
constexpr int64_t kColumns = 8;
constexpr int64_t kDepthStep = 8;
constexpr int64_t kLhsGroup = kDepthStep;
constexpr int64_t kRhsGroup = 4;

/// `#test.packed` multiplies i8 into i32, and bf16 into f32.
struct PackedAttr : Attribute::AttrBase<PackedAttr, Attribute, AttributeStorage,
                                        MicrokernelAttr::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PackedAttr)
  using Base::Base;
  // NOLINTNEXTLINE(readability-identifier-naming): MLIR asks for this name.
  static constexpr StringLiteral name = "test.packed";

  std::optional<BlockPlan> plan(const Product &product, MachineAttr) const {
    Type operand = product.operandType;
    Type result = product.resultType;
    bool takesTypes = (operand.isInteger(8) && result.isInteger(32)) ||
                      (operand.isBF16() && result.isF32());
    if (!takesTypes || product.rows == 1)
      return std::nullopt;
    // Packing extends the integers, and keeps the bits of the floats.
    Type element = IntegerType::get(getContext(), 16);
    return BlockPlan{.rows = kRows,
                     .rowType = VectorType::get(kColumns, result),
                     .depthStep = kDepthStep,
                     .lhs = Packing{element, kLhsGroup},
                     .rhs = Packing{element, kRhsGroup}};
  }

  /// Integers take the shared packing, and floats one of the backend's own.
  // NOLINTNEXTLINE(bugprone-derived-method-*): so MLIR overrides a default.
  void packRhs(ProductBuilder &builder, const Panel &source,
               Value panel) const {
    if (source.element.isInteger())
      return builder.packRhs(source, panel);
    Type element = builder.plan.rhs->element;
    int64_t bytes = getElementBytes(element);
    Value depth = builder.op.getDepth();
    auto packGroup = [&](Value first) {
      for (int64_t member : llvm::seq(kRhsGroup)) {
        Value k = builder.add(first, builder.index(member));
        Value row = builder.add(source.address, builder.mul(k, source.stride));
        Value width = source.length ? source.length : builder.index(kColumns);
        builder.loop(builder.index(0), width, builder.index(1), [&](Value n) {
          Value value =
              LoadOp::create(builder, element, builder.advance(row, n, bytes),
                             builder.less(k, depth), builder.zero(element));
          Value place =
              builder.advance(builder.mul(first, kColumns), n, kRhsGroup);
          place = builder.add(place, builder.index(member));
          builder.store(value, builder.advance(panel, place, bytes));
        });
      }
    };
    builder.loop(builder.index(0), builder.roundUp(depth, kDepthStep),
                 builder.index(kRhsGroup), packGroup);
  }

  void emit(ProductBuilder &builder, const ResultBlock &block) const {
    auto step = [&](Value k, ValueRange current) {
      Builder::Values sums = current;
      for (int64_t member : llvm::seq(kDepthStep))
        addProducts(builder, block, k, member, sums);
      return sums;
    };
    builder.storeSums(block,
                      builder.loop(builder.index(0), builder.op.getDepth(),
                                   builder.index(kDepthStep),
                                   builder.loadSums(block), step));
  }

private:
  /// From packed elements to the type of the sums.
  static Value unpack(ProductBuilder &builder, Value packed) {
    VectorType type = builder.plan.rowType;
    Value wide = builder.extend(packed, type.clone(builder.getI32Type()));
    if (type.getElementType().isInteger())
      return wide;
    Value shift = builder.constant(builder.getI32IntegerAttr(16));
    Value bits =
        arith::ShLIOp::create(builder, wide, builder.splat(shift, type));
    return arith::BitcastOp::create(builder, type, bits);
  }

  /// Adds the products at depth `k + member`.
  static void addProducts(ProductBuilder &builder, const ResultBlock &block,
                          Value k, int64_t member, Builder::Values &sums) {
    VectorType type = builder.plan.rowType.clone(block.rhs.element);
    int64_t bytes = getElementBytes(type);
    Value depth = builder.add(k, builder.index(member));
    Value group =
        arith::DivUIOp::create(builder, depth, builder.index(kRhsGroup));
    Value address =
        builder.add(block.rhs.address, builder.mul(group, block.rhs.stride));
    address = builder.add(address, builder.index(member % kRhsGroup * bytes));
    Value rhs =
        unpack(builder, VectorLoadOp::create(builder, type, address,
                                             builder.index(kRhsGroup * bytes),
                                             Value(), Value()));
    for (auto [row, sum] : llvm::zip_equal(block.lhsRows, sums)) {
      Value scalar = builder.load(
          block.rhs.element, builder.add(builder.advance(row, k, kRows * bytes),
                                         builder.index(member * bytes)));
      Value lhs = unpack(builder, builder.splat(scalar, type));
      if (builder.op.getResultType().isInteger())
        sum = builder.add(sum, builder.mul(lhs, rhs));
      else
        sum = arith::AddFOp::create(builder, sum,
                                    arith::MulFOp::create(builder, lhs, rhs));
    }
  }
};

struct TestDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TestDialect)
  static constexpr StringLiteral getDialectNamespace() { return "test"; }

  explicit TestDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<TestDialect>()) {
    addAttributes<PackedAttr>();
  }
  Attribute parseAttribute(DialectAsmParser &parser, Type) const override {
    if (parser.parseKeyword("packed"))
      return {};
    return PackedAttr::get(getContext());
  }
  void printAttribute(Attribute, DialectAsmPrinter &printer) const override {
    printer << "packed";
  }
};

class PackedTarget : public CpuTarget {
public:
  explicit PackedTarget(const CpuTarget &base)
      : base(base), name((base.getName() + "-packed").str()) {}

  StringRef getName() const override { return name; }
  std::string getDescription() const override { return "A test's target"; }
  OptionTable getOwnOptions() const override { return base.getOwnOptions(); }
  const Device &getDevice() const override { return base.getDevice(); }

  void registerDialects(DialectRegistry &registry) const override {
    CpuTarget::registerDialects(registry);
    registry.insert<TestDialect>();
    registry.addExtension(+[](MLIRContext *context, CpuDialect *) {
      context->loadDialect<TestDialect>();
    });
  }

  llvm::Expected<Processor>
  getProcessor(const CompileOptions &options) const override {
    llvm::Expected<Processor> processor = base.getProcessor(options);
    if (processor)
      processor->microkernels.emplace_back("#test.packed");
    return processor;
  }

private:
  const CpuTarget &base;
  std::string name;
};

void registerPackedTargets(TargetRegistry &registry) {
  SmallVector<const CpuTarget *> bases;
  for (const Target &target : registry.getTargets())
    if (const auto *base = dynamic_cast<const CpuTarget *>(&target))
      bases.push_back(base);
  for (const CpuTarget *base : bases)
    registry.add(std::make_unique<PackedTarget>(*base));
}

} // namespace
} // namespace tilewright::cpu

TILEWRIGHT_BACKEND(tilewright::cpu::registerPackedTargets);
