// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Writes, reads and verifies schedule attributes.

#include "Schedule.h"

#include "Factors.h"
#include "OpAnalysis.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;
using linalg::LinalgOp;

/// Limits that keep a written schedule from overflowing sizes or the stack.
constexpr int64_t kMaxLanes = 64;
constexpr int64_t kMaxUnroll = 8;
constexpr int64_t kMaxRegisterRows = 32;
constexpr int64_t kMaxSplits = 1024;

/// Calls `visit(name, field)` on each field. A field at its default is left out
/// of the attribute.
template <typename S, typename Visit>
static void visitFields(S &schedule, Visit visit) {
  visit("loops", schedule.loops);
  visit("tiles", schedule.tiles);
  visit("lanes", schedule.lanes);
  visit("unroll", schedule.unroll);
  visit("grain", schedule.grain);
  visit("register_rows", schedule.registerRows);
  visit("last_rows", schedule.lastRows);
  visit("skinny_rows", schedule.skinnyRows);
  visit("skinny_depth", schedule.skinnyDepth);
  visit("skinny_columns", schedule.skinnyColumns);
  visit("skinny_streams", schedule.skinnyStreams);
  visit("skinny_unroll", schedule.skinnyUnroll);
  visit("pairs", schedule.pairs);
  visit("staged", schedule.staged);
  visit("bypass", schedule.bypass);
  visit("splits", schedule.splits);
  visit("shared", schedule.shared);
  visit("row_block", schedule.rowBlock);
  visit("skips", schedule.skips);
  visit("fused", schedule.fused);
  visit("prefetch", schedule.prefetch);
  visit("interleaved", schedule.interleaved);
  visit("streams", schedule.streams);
}

template <typename T>
static Attribute encode(Builder &builder, const T &field) {
  if constexpr (std::is_same_v<T, bool>) {
    return builder.getBoolAttr(field);
  } else if constexpr (std::is_integral_v<T>) {
    return builder.getI64IntegerAttr(field);
  } else {
    return builder.getArrayAttr(llvm::map_to_vector(
        field, [&](const auto &element) { return encode(builder, element); }));
  }
}

template <typename T>
static bool decode(Attribute attr, T &field) {
  if constexpr (std::is_integral_v<T>) {
    auto integer = dyn_cast<IntegerAttr>(attr);
    if (!integer ||
        integer.getValue().ugt(uint64_t{std::numeric_limits<T>::max()}))
      return false;
    field = static_cast<T>(integer.getValue().getZExtValue());
    return true;
  } else {
    auto array = dyn_cast<ArrayAttr>(attr);
    return array && llvm::all_of(array, [&](Attribute element) {
             return decode(element, field.emplace_back());
           });
  }
}

static NamedAttrList encodeFields(Builder &builder, const Schedule &schedule) {
  NamedAttrList fields;
  visitFields(schedule, [&](StringRef name, const auto &field) {
    fields.append(name, encode(builder, field));
  });
  return fields;
}

void Schedule::attachTo(LinalgOp op) const {
  Builder builder(op.getContext());
  NamedAttrList fields = encodeFields(builder, *this);
  for (NamedAttribute byDefault : encodeFields(builder, Schedule()))
    if (fields.get(byDefault.getName()) == byDefault.getValue())
      fields.erase(byDefault.getName());
  op->setDiscardableAttr(kAttrName, fields.getDictionary(op.getContext()));
}

unsigned ScheduledOp::getNumLeadingParallel() const {
  return llvm::find_if(
             schedule.loops,
             [&](const LoopRun &run) { return isReduction(op, run.front()); }) -
         schedule.loops.begin();
}

InFlightDiagnostic cpu::reject(LinalgOp op) {
  return op->emitOpError("has an invalid schedule: ");
}

static bool fitsOnStack(int64_t rows, int64_t columns, Value buffer) {
  return rows * columns * getElementBytes(buffer.getType()) <= kMaxStackBytes;
}

/// Factors that are just read may have gaps, if both loops have the same role.
static bool mayJoinInMatmul(LinalgOp op, unsigned outer, unsigned inner) {
  return canCollapse(op, outer, inner) ||
         (isMultiplyAdd(op) &&
          isReduction(op, outer) == isReduction(op, inner) &&
          llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
            Access access(operand);
            return op.isDpsInit(&operand)
                       ? access.canCollapse(outer, inner)
                       : access.map.isFunctionOfDim(outer) ==
                             access.map.isFunctionOfDim(inner);
          }));
}

SmallVector<unsigned> Schedule::getOrder() const {
  SmallVector<unsigned> order;
  for (const LoopRun &run : loops)
    llvm::append_range(order, run);
  return order;
}

bool cpu::canSplit(LinalgOp op, ArrayRef<unsigned> order) {
  return matchCombiner(op) && !order.empty() &&
         isReduction(op, order.front()) &&
         (isReduction(op, order.back()) ||
          Access(*op.getDpsInitOperand(0)).getStride(order.back()) == 1);
}

static LogicalResult verifyLoops(LinalgOp op, const Schedule &schedule) {
  SmallVector<unsigned> order = schedule.getOrder();
  SmallVector<unsigned> sorted = order;
  llvm::sort(sorted);
  if (llvm::is_contained(schedule.loops, LoopRun()) ||
      !llvm::equal(llvm::seq(op.getNumLoops()), sorted))
    return reject(op) << "'loops' must list each loop once";
  for (const LoopRun &run : schedule.loops)
    for (auto [outer, inner] : llvm::zip(run, llvm::drop_begin(run)))
      if (schedule.isMatmul() && schedule.rowBlock == 0
              ? !mayJoinInMatmul(op, outer, inner)
              : !canCollapse(op, outer, inner))
        return reject(op) << "loops " << outer << " and " << inner
                          << " cannot be collapsed";

  unsigned parallel = ScheduledOp{op, schedule}.getNumLeadingParallel();
  auto reduces = [&](unsigned loop) { return isReduction(op, loop); };
  bool reducesLanes = !order.empty() && reduces(order.back());
  if (!matchCombiner(op) &&
      (reducesLanes || schedule.streams ||
       !llvm::is_sorted(llvm::filter_to_vector(order, reduces))))
    return reject(op) << "this reduction cannot be reordered";
  for (size_t i = parallel; i + 1 < schedule.loops.size(); ++i)
    if (!reduces(schedule.loops[i].front()))
      return reject(op) << "only the vector loop may follow a reduction loop";
  if (schedule.shared > parallel)
    return reject(op) << "only parallel loops can be shared";
  if (schedule.prefetch != 0 && schedule.shared == 0 &&
      op.getNumReductionLoops() == 0)
    return reject(op) << "there is no row to prefetch without shared loops";
  if (schedule.splits > 1 && !canSplit(op, order))
    return reject(op)
           << "only a full reduction, or one to a contiguous row, can be split";
  return success();
}

static LogicalResult verifySkinnyMatmul(LinalgOp op, const Schedule &schedule) {
  if (!llvm::isPowerOf2_64(schedule.skinnyUnroll) ||
      schedule.skinnyUnroll > kMaxUnroll)
    return reject(op) << "'skinny_unroll' must be a power of two up to "
                      << kMaxUnroll;
  auto isWholeVectors = [&](int64_t tile) {
    return tile > 0 && tile <= kMaxTile && tile % schedule.lanes == 0;
  };
  if (schedule.skinnyRows > kMaxRegisterRows ||
      !isWholeVectors(schedule.skinnyDepth) ||
      !isWholeVectors(schedule.skinnyColumns) ||
      !fitsOnStack(schedule.skinnyRows,
                   schedule.skinnyDepth + schedule.skinnyColumns,
                   op.getDpsInits().front()))
    return reject(op) << "the skinny blocks must be whole vectors that fit the "
                         "stack";
  if (!llvm::isPowerOf2_64(schedule.skinnyStreams) ||
      schedule.skinnyStreams > kMaxRegisterRows)
    return reject(op) << "'skinny_streams' must be a power of two, up to "
                      << kMaxRegisterRows;
  return success();
}

static LogicalResult verifyMatmul(LinalgOp op, const Schedule &schedule) {
  unsigned parallel = ScheduledOp{op, schedule}.getNumLeadingParallel();
  if (!findFactors(op) || parallel < 2 ||
      !isReduction(op, schedule.loops.back().front()))
    return reject(op) << "a matmul needs a multiply-add body and loops that "
                         "end in m, n and reductions";
  unsigned m = schedule.loops[parallel - 2].back();
  unsigned n = schedule.loops[parallel - 1].back();
  Factors factors = getFactors(op, n);
  unsigned left = factors.left.getNumber(), right = factors.right.getNumber();
  if (Access(*factors.left.input).getStride(n) != 0 ||
      Access(*factors.right.input).getStride(m) != 0)
    return reject(op) << "one factor must not depend on m, the other not on n";
  int64_t rows = schedule.tiles[parallel - 2];
  int64_t columns = schedule.tiles[parallel - 1];
  if (schedule.registerRows > kMaxRegisterRows ||
      columns % schedule.getWidth() != 0 ||
      !fitsOnStack(schedule.tiles.back(), std::max(rows, columns),
                   op.getDpsInits().front()))
    return reject(op) << "the tiles must be whole vectors that fit the stack";
  if (!schedule.staged.empty() &&
      !llvm::equal(schedule.staged, ArrayRef<int64_t>(left)))
    return reject(op) << "only the factor that depends on m can be staged";
  if (schedule.lastRows >= schedule.registerRows)
    return reject(op) << "'last_rows' must be fewer than 'register_rows'";
  if (schedule.staged.empty() && factors.left.isComputed)
    return reject(op) << "a computed left factor must be staged";
  auto hasAnyGaps = [&](unsigned input) {
    return llvm::any_of(schedule.loops, [&](const LoopRun &run) {
      return hasGaps(op->getOpOperand(input), run);
    });
  };
  if ((!schedule.staged.empty() && hasAnyGaps(left)) ||
      (schedule.skinnyRows != 0 && hasAnyGaps(right)))
    return reject(op) << "a factor with gaps cannot be staged or streamed";
  if (schedule.pairs &&
      (!factors.areBF16() || schedule.lanes != kDotLanes ||
       schedule.rowBlock != 0 || schedule.staged.empty() || hasAnyGaps(right)))
    return reject(op) << "'pairs' needs staged bf16 without gaps, in 16 lanes";
  return schedule.skinnyRows == 0 ? success()
                                  : verifySkinnyMatmul(op, schedule);
}

static LogicalResult verifyVectorKernel(LinalgOp op, const Schedule &schedule) {
  if (op.getNumReductionLoops() != 0 &&
      !isReduction(op, schedule.loops.back().front()) &&
      !fitsOnStack(1, schedule.tiles.back(), op.getDpsInits().front()))
    return reject(op) << "a tile of the result must fit the stack";
  size_t depth = schedule.loops.size();
  if (schedule.streams &&
      (depth < 2 || schedule.tiles[depth - 2] > kMaxRegisterRows))
    return reject(op) << "there may be up to " << kMaxRegisterRows
                      << " streams";
  for (int64_t input : schedule.staged) {
    if (schedule.staged.size() > kMaxStaged || depth < 2 ||
        schedule.shared != 0 || op.getNumReductionLoops() != 0 ||
        input >= op.getNumDpsInputs() ||
        !isa<MemRefType>(op->getOperand(input).getType()) ||
        !llvm::all_of(
            ArrayRef(schedule.tiles).drop_back(2),
            [](int64_t tile) { return tile == 1; }) ||
        schedule.tiles.back() % schedule.lanes != 0 ||
        !fitsOnStack(schedule.tiles[depth - 2], schedule.tiles.back(),
                     op->getOperand(input)))
      return reject(op) << "operand " << input << " cannot be staged";
  }
  return success();
}

FailureOr<Schedule> Schedule::read(LinalgOp op) {
  if (std::optional<StringRef> obstacle = findObstacle(op))
    return reject(op) << *obstacle;
  auto dictionary = op->getAttrOfType<DictionaryAttr>(kAttrName);
  if (!dictionary)
    return reject(op) << "expected a dictionary";
  Schedule schedule;
  for (NamedAttribute entry : dictionary) {
    bool isValid = false;
    visitFields(schedule, [&](StringRef name, auto &field) {
      isValid |= entry.getName() == name && decode(entry.getValue(), field);
    });
    if (!isValid)
      return reject(op) << "unknown or malformed field " << entry.getName();
  }

  if (schedule.tiles.size() != schedule.loops.size() ||
      !llvm::all_of(schedule.tiles,
                    [](int64_t tile) { return tile > 0 && tile <= kMaxTile; }))
    return reject(op) << "each of 'loops' needs a tile from 1 to " << kMaxTile;
  if (!llvm::isPowerOf2_64(schedule.lanes) || schedule.lanes > kMaxLanes ||
      !llvm::isPowerOf2_64(schedule.unroll) || schedule.unroll > kMaxUnroll)
    return reject(op) << "'lanes' and 'unroll' must be powers of two, up to "
                      << kMaxLanes << " and " << kMaxUnroll;
  if (schedule.splits < 1 || schedule.splits > kMaxSplits)
    return reject(op) << "'splits' must be from 1 to " << kMaxSplits;
  if (failed(verifyLoops(op, schedule)) ||
      failed(schedule.isMatmul() ? verifyMatmul(op, schedule)
                                 : verifyVectorKernel(op, schedule)))
    return failure();
  return schedule;
}
