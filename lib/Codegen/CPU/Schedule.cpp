// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Writes, reads and verifies schedule attributes.

#include "Codegen/CPU/Schedule.h"

#include "Codegen/CPU/OpAnalysis.h"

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
constexpr int64_t kMaxBand = 1024;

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
  visit("thin_rows", schedule.thinRows);
  visit("thin_depth", schedule.thinDepth);
  visit("thin_columns", schedule.thinColumns);
  visit("thin_streams", schedule.thinStreams);
  visit("pairs", schedule.pairs);
  visit("staged", schedule.staged);
  visit("bypass", schedule.bypass);
  visit("splits", schedule.splits);
  visit("shared", schedule.shared);
  visit("band", schedule.band);
  visit("skips", schedule.skips);
  visit("fused", schedule.fused);
  visit("prefetch", schedule.prefetch);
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

static InFlightDiagnostic reject(LinalgOp op) {
  return op->emitOpError("has an invalid schedule: ");
}

static bool fitsOnStack(int64_t rows, int64_t columns, Value buffer) {
  return rows * columns * getElementBytes(buffer.getType()) <= kMaxStackBytes;
}

/// The factors may have gaps, if both loops play the same part.
static bool mayJoinInProduct(LinalgOp op, unsigned outer, unsigned inner) {
  return canCollapse(op, outer, inner) ||
         (isReduction(op, outer) == isReduction(op, inner) &&
          llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
            Access access(operand);
            return op.isDpsInit(&operand)
                       ? access.canCollapse(outer, inner)
                       : access.map.isFunctionOfDim(outer) ==
                             access.map.isFunctionOfDim(inner);
          }));
}

static LogicalResult verifyLoops(LinalgOp op, const Schedule &schedule) {
  SmallVector<unsigned> order;
  for (const LoopRun &run : schedule.loops)
    llvm::append_range(order, run);
  SmallVector<unsigned> sorted = order;
  llvm::sort(sorted);
  if (llvm::is_contained(schedule.loops, LoopRun()) ||
      !llvm::equal(llvm::seq(op.getNumLoops()), sorted))
    return reject(op) << "'loops' must list each loop once";
  for (const LoopRun &run : schedule.loops)
    for (auto [outer, inner] : llvm::zip(run, llvm::drop_begin(run)))
      if (schedule.isProduct() && schedule.band == 0
              ? !mayJoinInProduct(op, outer, inner)
              : !canCollapse(op, outer, inner))
        return reject(op) << "loops " << outer << " and " << inner
                          << " cannot be walked as one";

  unsigned parallel = ScheduledOp{op, schedule}.getNumLeadingParallel();
  auto reduces = [&](unsigned loop) { return isReduction(op, loop); };
  bool reducesLanes = !order.empty() && reduces(order.back());
  if (!matchCombiner(op) &&
      (reducesLanes ||
       !llvm::is_sorted(llvm::filter_to_vector(order, reduces))))
    return reject(op) << "this reduction cannot be reordered";
  for (size_t i = parallel; i + 1 < schedule.loops.size(); ++i)
    if (!reduces(schedule.loops[i].front()))
      return reject(op) << "only the vector loop may follow a reduction loop";
  if (schedule.shared > parallel)
    return reject(op) << "only parallel loops can be shared";
  if (schedule.prefetch && schedule.shared == 0)
    return reject(op) << "there is no row to prefetch without shared loops";
  if (schedule.splits > 1 && (parallel != 0 || !reducesLanes))
    return reject(op) << "only a full reduction can be split";
  return success();
}

static LogicalResult verifyThinProduct(LinalgOp op, const Schedule &schedule) {
  auto isWholeVectors = [&](int64_t tile) {
    return tile > 0 && tile <= kMaxTile && tile % schedule.lanes == 0;
  };
  if (schedule.thinRows > kMaxRegisterRows ||
      !isWholeVectors(schedule.thinDepth) ||
      !isWholeVectors(schedule.thinColumns) ||
      !fitsOnStack(schedule.thinRows, schedule.thinDepth + schedule.thinColumns,
                   op.getDpsInits().front()))
    return reject(op) << "the thin blocks must be whole vectors that fit the "
                         "stack";
  if (!llvm::isPowerOf2_64(schedule.thinStreams) ||
      schedule.thinStreams > kMaxRegisterRows)
    return reject(op) << "'thin_streams' must be a power of two, up to "
                      << kMaxRegisterRows;
  return success();
}

static LogicalResult verifyProduct(LinalgOp op, const Schedule &schedule) {
  unsigned parallel = ScheduledOp{op, schedule}.getNumLeadingParallel();
  if (!isMultiplyAdd(op) || parallel < 2 ||
      !isReduction(op, schedule.loops.back().front()))
    return reject(op) << "a product needs a multiply-add body and loops that "
                         "end in m, n and reductions";
  unsigned m = schedule.loops[parallel - 2].back();
  unsigned n = schedule.loops[parallel - 1].back();
  unsigned left = getLeftFactor(op, n);
  if (Access(op->getOpOperand(left)).getStride(n) != 0 ||
      Access(op->getOpOperand(1 - left)).getStride(m) != 0)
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
  auto hasAnyGaps = [&](unsigned input) {
    return llvm::any_of(schedule.loops, [&](const LoopRun &run) {
      return hasGaps(op->getOpOperand(input), run);
    });
  };
  if ((!schedule.staged.empty() && hasAnyGaps(left)) ||
      (schedule.thinRows != 0 && hasAnyGaps(1 - left)))
    return reject(op) << "a factor with gaps cannot be staged or streamed";
  if (schedule.pairs &&
      (!isProductOfBF16(op) || schedule.lanes != kDotLanes ||
       schedule.band != 0 || schedule.staged.empty() || hasAnyGaps(1 - left)))
    return reject(op) << "'pairs' needs staged bf16 without gaps, in 16 lanes";
  return schedule.thinRows == 0 ? success() : verifyThinProduct(op, schedule);
}

static LogicalResult verifyVectorKernel(LinalgOp op, const Schedule &schedule) {
  if (op.getNumReductionLoops() != 0 &&
      !isReduction(op, schedule.loops.back().front()) &&
      !fitsOnStack(1, schedule.tiles.back(), op.getDpsInits().front()))
    return reject(op) << "a tile of the result must fit the stack";
  for (int64_t input : schedule.staged) {
    size_t depth = schedule.loops.size();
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
      failed(schedule.isProduct() ? verifyProduct(op, schedule)
                                  : verifyVectorKernel(op, schedule)))
    return failure();
  return schedule;
}

SmallVector<LinalgOp> cpu::getOps(ArrayRef<ScheduledOp> ops) {
  return llvm::map_to_vector(ops,
                             [](const ScheduledOp &each) { return each.op; });
}

std::optional<Mask> cpu::findMaskOf(ArrayRef<ScheduledOp> ops, size_t product) {
  if (!ops[product].schedule.skips || product + 1 == ops.size())
    return std::nullopt;
  LinalgOp op = ops[product].op;
  Access result(*op.getDpsInitOperand(0));
  // The reader must visit each element once, at the product's own point.
  const ScheduledOp &reader = ops[product + 1];
  auto getDims = [](const Access &access, ArrayRef<LoopRun> runs) {
    return llvm::map_to_vector(runs, [&](const LoopRun &run) {
      return llvm::map_to_vector(
          run, [&](unsigned loop) { return access.getSoleDim(loop); });
    });
  };
  auto dims =
      getDims(result, ArrayRef(ops[product].schedule.loops).drop_back());
  for (OpOperand &operand : reader.op->getOpOperands())
    if (operand.get() == result.buffer &&
        getDims(Access(operand), reader.schedule.loops) != dims)
      return std::nullopt;
  return findMask(result.buffer, getOps(ops), product + 1);
}

static LogicalResult verifyBand(ArrayRef<ScheduledOp> ops) {
  int64_t band = ops.front().schedule.band;
  if (ops.size() < 2 || !ops[1].schedule.isProduct() || band > kMaxBand)
    return reject(ops.front().op) << "a band starts with a fill and a product, "
                                     "and has up to "
                                  << kMaxBand << " rows";
  for (auto [index, each] : llvm::enumerate(ops)) {
    const Schedule &schedule = each.schedule;
    ArrayRef<LoopRun> shared =
        ArrayRef(schedule.loops).take_front(schedule.shared);
    if (schedule.band != band ||
        llvm::any_of(shared, [](const LoopRun &run) { return run.size() > 1; }))
      return reject(each.op) << "the ops of a band share it, and single loops";
    if (!schedule.isProduct())
      continue;
    if (index == 0 || !isFillOf(ops[index - 1].op, each.op) ||
        ops[index - 1].schedule.loops.size() != shared.size() + 1 ||
        each.getNumLeadingParallel() != shared.size() + 1 ||
        schedule.loops.size() != shared.size() + 2 || schedule.thinRows > band)
      return reject(each.op)
             << "a product in a band follows its fill, and adds "
                "only n and k to the shared loops";
  }
  return success();
}

LogicalResult cpu::verifyKernel(ArrayRef<ScheduledOp> ops) {
  const ScheduledOp &first = ops.front();
  if (first.schedule.fused)
    return reject(first.op) << "there is no scheduled op just before it";
  bool isBand = llvm::any_of(
      ops, [](const ScheduledOp &each) { return each.schedule.band != 0; });
  if (isBand && failed(verifyBand(ops)))
    return failure();
  if (ops.size() == 1)
    return success();

  auto isProduct = [](const ScheduledOp &each) {
    return each.schedule.isProduct();
  };
  bool hasProduct = !isBand && llvm::any_of(ops, isProduct);
  SmallVector<SharedLoops> members;
  for (const ScheduledOp &each : ops) {
    LinalgOp op = each.op;
    const Schedule &schedule = each.schedule;
    if (schedule.shared == 0 || schedule.shared != first.schedule.shared)
      return reject(op) << "fused ops must share equally many loops";
    SharedLoops &member = members.emplace_back(SharedLoops{op, {}});
    for (int64_t i = 0; i < schedule.shared; ++i) {
      if (schedule.loops[i].size() != first.schedule.loops[i].size())
        return reject(op) << "fused ops must collapse shared loops alike";
      llvm::append_range(member.loops, schedule.loops[i]);
    }
    if (!hasProduct)
      continue;
    // Only a fill of the product's result may come before the product.
    size_t position = &each - ops.begin();
    bool isInPlace =
        schedule.isProduct()
            ? position == 0 || (position == 1 && !first.schedule.isProduct())
            : op.getNumReductionLoops() == 0;
    if (!isInPlace || member.loops.size() != op.getNumParallelLoops())
      return reject(op) << "a product takes one fill before it and pointwise "
                           "ops after it, which share all its parallel loops";
  }
  if (hasProduct && !first.schedule.isProduct()) {
    LinalgOp fill = first.op;
    LinalgOp product = ops[1].op;
    if (!isFillOf(fill, product))
      return reject(fill) << "expected a fill of the product's result";
  }
  if (!canShareLoops(members))
    return reject(first.op) << "the fused ops cannot share these loops";
  return success();
}
