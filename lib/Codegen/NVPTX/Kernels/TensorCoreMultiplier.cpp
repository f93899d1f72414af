// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The microkernel that uses `mma.sync`, on f16, bf16 and TF32. Its operands are
// made of blocks: 8 rows or columns by 16 bytes of k, of which lane `4 * r + w`
// holds word `w` of row or column `r`. One instruction takes 2 x 2 blocks on
// the left and 1 x 2 on the right, and that lane has results `2w` and `2w + 1`
// of rows `r` and `r + 8`.

#include "Multiplier.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

constexpr int64_t kBlockSide = 8;
constexpr int64_t kBlockWords = 4;
/// Rows or columns that are loaded together, as four blocks.
constexpr int64_t kLoadedSide = 2 * kBlockSide;
constexpr int64_t kBlocksPerLoad = 4;
constexpr int64_t kSumsPerInstruction = 4;
constexpr int64_t kWarpRows = 2;

namespace {

class TensorCoreMultiplier : public Multiplier {
public:
  TensorCoreMultiplier(KernelBuilder &b, const Matmul &matmul,
                       const Tiling &tiling, Index thread)
      : b(b), matmul(matmul), tiling(tiling),
        type(matmul.lhs.read->value.getType()),
        blockDepth(kVectorBytes / getElementBytes(type)),
        rows(tiling.m / kWarpRows),
        columns(tiling.n / (tiling.threads / kWarpSize / kWarpRows)),
        lane(thread % b.index(kWarpSize)),
        firstRow(thread / b.index(kWarpSize) % b.index(kWarpRows) *
                 b.index(rows)),
        firstColumn(thread / b.index(kWarpSize * kWarpRows) *
                    b.index(columns)) {}

  int64_t getNumAccumulators() const override {
    return rows * columns / kWarpSize;
  }
  int64_t getStepDepth() const override { return 2 * blockDepth; }

  Values loadFragments(SharedTiles tiles, int64_t k) override {
    Values words;
    for (int64_t row = 0; row < rows; row += kLoadedSide)
      words.append(loadBlocks(matmul.lhs, tiles.lhs, firstRow, row, k));
    for (int64_t column = 0; column < columns; column += kLoadedSide)
      words.append(loadBlocks(matmul.rhs, tiles.rhs, firstColumn, column, k));
    return words;
  }

  Values multiply(ValueRange fragments, ValueRange sums) override {
    Values words = llvm::map_to_vector(
        fragments, [&](Value word) { return toOperand(word); });
    ArrayRef<Value> left =
        ArrayRef(words).take_front(rows / kLoadedSide * kBlocksPerLoad);
    ArrayRef<Value> right = ArrayRef(words).drop_front(left.size());
    Values next;
    for (size_t row = 0; row < left.size(); row += kBlocksPerLoad)
      for (size_t column = 0; column < right.size(); column += 2)
        next.append(multiplyOnce(left.slice(row, kBlocksPerLoad),
                                 right.slice(column, 2),
                                 sums.slice(next.size(), kSumsPerInstruction)));
    return next;
  }

  void store(ValueRange sums, Pointer tile) override {
    int64_t pitch = tiling.getResultLayout(tile.type).pitch;
    Index words = b.index(kBlockWords);
    Pointer own = b.advance(tile, (firstRow + lane / words) * b.index(pitch) +
                                      firstColumn + lane % words * b.index(2));
    for (int64_t row = 0; row < rows; row += kLoadedSide)
      for (int64_t column = 0; column < columns; column += kBlockSide)
        for (int64_t below : {int64_t{0}, kBlockSide}) {
          b.store(sums.take_front(2),
                  b.advance(own, b.index((row + below) * pitch + column)));
          sums = sums.drop_front(2);
        }
  }

private:
  Values loadBlocks(const MatmulOperand &operand, Pointer tile, Index first,
                    int64_t offset, int64_t k);
  Value toOperand(Value word);
  Values multiplyOnce(ValueRange left, ValueRange right, ValueRange sums);

  Values extractAll(Value aggregate, int64_t count) {
    return llvm::map_to_vector(llvm::seq(count), [&](int64_t field) -> Value {
      return LLVM::ExtractValueOp::create(b, aggregate, field);
    });
  }

  Type getStruct(Type field, int64_t count) {
    return LLVM::LLVMStructType::getLiteral(b.getContext(),
                                            SmallVector<Type>(count, field));
  }

  KernelBuilder &b;
  const Matmul &matmul;
  Tiling tiling;
  Type type;
  /// The elements of a block along k, and the warp's part of the tile.
  int64_t blockDepth, rows, columns;
  Index lane, firstRow, firstColumn;
};

} // namespace

/// The four blocks from row or column `first + offset` and from `k` on, in the
/// order that the instruction takes them.
Values TensorCoreMultiplier::loadBlocks(const MatmulOperand &operand,
                                        Pointer tile, Index first,
                                        int64_t offset, int64_t k) {
  SharedLayout layout = tiling.getLayout(matmul, operand);
  auto find = [&](Index block, Index side, Index depth) {
    Index low = block % b.index(2), high = block / b.index(2);
    if (operand.run == matmul.rhs.run)
      std::swap(low, high);
    Index row = first + side + low * b.index(kBlockSide);
    Index column = depth + high * b.index(blockDepth);
    int64_t rowsDown = offset, columnsAcross = k;
    if (!layout.hasRowsAlongK) {
      std::swap(row, column);
      std::swap(rowsDown, columnsAcross);
    }
    // The part that the swizzle leaves alone comes last, to become an offset.
    int64_t swizzled = columnsAcross % (layout.granule * layout.phases);
    Pointer own =
        b.advance(tile, layout.getOffset(b, row, column + b.index(swizzled)));
    return b.advance(
        own, b.index(rowsDown * layout.pitch + columnsAcross - swizzled));
  };

  // `ldmatrix` transposes only 16-bit elements.
  if (type.isF32() && !layout.hasRowsAlongK)
    return llvm::map_to_vector(llvm::seq(kBlocksPerLoad), [&](int64_t block) {
      Index words = b.index(kBlockWords);
      return b.load({find(b.index(block), lane / words, lane % words).address,
                     b.getI32Type()});
    });

  // Lane `8 * i + j` gives the address of line `j` of block `i`.
  Index block = lane / b.index(kBlockSide), line = lane % b.index(kBlockSide);
  Pointer address = layout.hasRowsAlongK ? find(block, line, b.index(0))
                                         : find(block, b.index(0), line);
  return extractAll(
      NVVM::LdMatrixOp::create(
          b, getStruct(b.getI32Type(), kBlocksPerLoad), address.address,
          kBlocksPerLoad,
          layout.hasRowsAlongK ? NVVM::MMALayout::row : NVVM::MMALayout::col,
          b.getAttr<NVVM::LdStMatrixShapeAttr>(kBlockSide, kBlockSide),
          NVVM::LdStMatrixEltType::B16),
      kBlocksPerLoad);
}

Value TensorCoreMultiplier::toOperand(Value word) {
  if (type.isF16())
    return LLVM::BitcastOp::create(b, VectorType::get(2, type), word);
  if (type.isBF16())
    return word;
  // The instruction would truncate.
  return NVVM::ConvertFloatToTF32Op::create(
      b, b.getI32Type(), LLVM::BitcastOp::create(b, type, word),
      NVVM::FPRoundingMode::RNA);
}

Values TensorCoreMultiplier::multiplyOnce(ValueRange left, ValueRange right,
                                          ValueRange sums) {
  NVVM::MMATypes inputs = NVVM::MMATypes::tf32;
  if (!type.isF32())
    inputs = type.isF16() ? NVVM::MMATypes::f16 : NVVM::MMATypes::bf16;
  return extractAll(NVVM::MmaOp::create(
                        b, getStruct(b.getF32Type(), kSumsPerInstruction), left,
                        right, sums, {kLoadedSide, kBlockSide, getStepDepth()},
                        std::nullopt, std::nullopt, std::array{inputs, inputs},
                        std::array{NVVM::MMALayout::row, NVVM::MMALayout::col}),
                    kSumsPerInstruction);
}

std::unique_ptr<Multiplier>
nvptx::createTensorCoreMultiplier(KernelBuilder &b, const Matmul &matmul,
                                  const Tiling &tiling, Index thread) {
  return std::make_unique<TensorCoreMultiplier>(b, matmul, tiling, thread);
}
