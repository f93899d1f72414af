// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Applies a plan. Any plan gives the right results: a tensor is gathered or
// sliced wherever an op needs it split in another way.

#include "named/Transforms/Shard/Sharding.h"

#include "Sharder.h"
#include "named/Builder/ControlFlow.h"
#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/CollectiveOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::named;

Sharder::Sharder(func::FuncOp function, const ShardingOptions &options,
                 const ShardingPlan &plan)
    : e(function.getContext()), function(function), options(options),
      plan(plan) {
  e.measure = [this](Value value, int64_t dim) -> std::optional<Size> {
    if (auto found = parts.find(value); found != parts.end()) {
      Part part = found->second;
      return part.split.along == dim ? part.blocks * part.split.unit
                                     : part.tensor.getSize(dim);
    }
    TensorExpr whole = wholes.lookup(value);
    return whole ? std::optional(whole.getSize(dim)) : std::nullopt;
  };
}

//===----------------------------------------------------------------------===//
// Slicing, gathering and combining
//===----------------------------------------------------------------------===//

static bool isEven(Size blocks, unsigned ranks) {
  return ranks != 0 && blocks.isStatic() && blocks.known % ranks == 0;
}

Share Sharder::getShare(Size blocks) {
  for (const Share &share : shares)
    if (share.blocks == blocks)
      return share;
  auto op = PartOp::create(e.builder, e.loc, e.builder.getIndexType(),
                           e.builder.getIndexType(), e.toValue(blocks));
  shares.push_back({blocks,
                    {e, op.getStart()},
                    isEven(blocks, options.ranks) ? blocks / options.ranks
                                                  : Size(e, op.getLength())});
  return shares.back();
}

Type Sharder::getPartType(Value value, Split split, Size blocks) {
  auto type = cast<RankedTensorType>(value.getType());
  Positions shape(type.getShape());
  shape[split.along] = isEven(blocks, options.ranks)
                           ? blocks.known / options.ranks * split.unit
                           : ShapedType::kDynamic;
  return type.clone(shape);
}

TensorExpr Sharder::getWhole(Value value) {
  auto found = parts.find(value);
  if (found != parts.end() && !wholes.contains(value)) {
    auto [tensor, split, blocks] = found->second;
    // Once, ahead of any loop that reads it.
    OpBuilder::InsertionGuard guard(e.builder);
    Block *home = tensor.value.getParentBlock();
    if (Block *here = e.builder.getInsertionBlock(); here != home)
      e.builder.setInsertionPoint(
          home->findAncestorOpInBlock(*here->getParentOp()));
    TensorExpr whole = applyWith<AllGatherOp>(
        e.clauses().dims(split.along).size("size", blocks * split.unit),
        tensor);
    wholes[value] = conform(whole, value.getType());
  }
  return wholes.lookup_or(value, e.expr(value));
}

/// This rank's part of `value`. Checks the size of the dimension, as the op
/// that is split would have.
TensorExpr Sharder::getPart(Value value, Split split, Size blocks) {
  Share share = getShare(blocks);
  Size length = share.length * split.unit;
  if (auto found = parts.find(value);
      found != parts.end() && found->second.split == split)
    return found->second.blocks == blocks
               ? found->second.tensor
               : expand(found->second.tensor, split.along, length);
  TensorExpr whole = getWhole(value);
  if (Size size = blocks * split.unit; size != whole.getSize(split.along))
    whole = expand(whole, split.along, size);
  return narrow(whole, split.along, share.start * split.unit, length);
}

TensorExpr Sharder::combine(TensorExpr x, Combiner by) {
  return applyWith<AllReduceOp>(e.clauses().text("by", stringifyCombiner(by)),
                                x);
}

Value Sharder::combine(Value index, Combiner by) {
  TensorExpr total = combine(e.number({e, index}, e.builder.getI64Type()), by);
  return arith::IndexCastOp::create(
      e.builder, e.loc, e.builder.getIndexType(),
      tensor::ExtractOp::create(e.builder, e.loc, total.value, ValueRange()));
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

Size Sharder::countBlocks(const OpView &view, Split axis) {
  const Extent &extent = view.signature.axes[axis.along].size;
  if (extent.operand || ShapedType::isStatic(extent.value))
    return view.get(extent) / axis.unit;
  Size blocks;
  for (unsigned index : llvm::seq(view.getNumTensors())) {
    std::optional<Split> split = project(view.signature, view.in(index), axis);
    if (!split)
      continue;
    if (auto found = parts.find(view.raw(index).value);
        found != parts.end() && found->second.split == *split)
      return found->second.blocks;
    blocks = view.raw(index).getSize(split->along) / split->unit;
  }
  return blocks;
}

/// The identity element of the reduction `by`, which is a maximum or a minimum.
static TensorExpr getIdentity(Emitter &e, Type element, Combiner by) {
  bool isLeast = by == Combiner::Max;
  if (isa<FloatType>(element))
    return isLeast ? -kInfinity : kInfinity;
  unsigned width = element.getIntOrFloatBitWidth();
  int64_t value = width == 1 || element.isUnsignedInteger()
                      ? int64_t(isLeast ? 0 : llvm::maxUIntN(width))
                  : isLeast ? llvm::minIntN(width)
                            : llvm::maxIntN(width);
  return e.create("named.full", {}, element,
                  e.clauses().set("value", e.builder.getI64IntegerAttr(value)));
}

TensorExpr Sharder::emitReduced(const OpView &view, Split axis,
                                TensorExprs operands, Size blocks) {
  TransformRule rule = cast<BuildableOpInterface>(view.op).getTransformRule();
  Combiner by = rule.combiner.value_or(Combiner::Sum);
  bool hasAddend = rule.addend == 0U;
  bool mayBeEmpty = options.ranks == 0 || blocks.known < options.ranks;
  if (view.signature.axes[axis.along].needsElement && mayBeEmpty)
    operands[0] =
        pad(operands[0], findAxis(view.in(), axis.along).value_or(0), 0,
            least(blocks, 1), getIdentity(e, operands[0].getElement(), by));
  TensorExpr addend = operands[0];
  if (hasAddend)
    operands[0] = fullLike(addend, 0);
  TensorExpr total = combine(view.rebuild(operands), by);
  return hasAddend ? addend + total : total;
}

void Sharder::emitSplit(OpView &view, Split axis) {
  replaced.push_back(view.op);
  Size blocks = countBlocks(view, axis);
  TensorExprs operands;
  for (unsigned index : llvm::seq(view.getNumTensors())) {
    Value value = view.op->getOperand(index);
    std::optional<Split> split = project(view.signature, view.in(index), axis);
    operands.push_back(split ? getPart(value, *split, blocks)
                             : getWhole(value));
  }
  std::optional<Split> split = project(view.signature, view.out(), axis);
  if (!split) {
    Value result = view.op->getResult(0);
    TensorExpr whole = emitReduced(view, axis, operands, blocks);
    wholes[result] = conform(whole, result.getType());
    return;
  }

  view.setSize(axis.along, getShare(blocks).length * axis.unit);
  TensorExprs results;
  if (operands.empty())
    results = {
        view.recreate(llvm::map_to_vector(view.out(), [&](const Index &index) {
          return view.getSize(index.axis);
        }))};
  else if (view.isPlainView())
    results = {view.replayView(operands[0])};
  else
    results = view.rebuild(operands, view.getClauses());
  for (auto [old, result] : llvm::zip(view.op->getResults(), results))
    parts.try_emplace(old,
                      Part{conform(result, getPartType(old, *split, blocks)),
                           *split, blocks});
}

static OpOperand *findSeed(Operation *op) {
  auto random = dyn_cast<SeededOpInterface>(op);
  return random ? random.getSeedOperand() : nullptr;
}

void Sharder::keepWhole(Operation *op) {
  if (std::optional<int64_t> dim = findQueriedDim(op)) {
    replaced.push_back(op);
    op->getResult(0).replaceAllUsesWith(
        e.toValue(e.getSize(op->getOperand(0), *dim)));
    return;
  }
  for (OpOperand *use : getAllUses(op))
    use->set(getWhole(use->get()).value);
  // Ranks with different seeds would disagree on what is not split.
  if (OpOperand *seed = findSeed(op))
    seed->set(combine(seed->get(), Combiner::Max));
}

void Sharder::emitOps(ArrayRef<Operation *> ops) {
  for (Operation *op : ops) {
    e.builder.setInsertionPoint(op);
    e.loc = op->getLoc();
    auto axis = plan.axes.find(op);
    std::optional<OpView> view =
        axis == plan.axes.end() ? std::nullopt : OpView::get(e, op);
    if (view)
      emitSplit(*view, axis->second);
    else if (isControlFlow(op))
      emitControlFlow(op);
    else
      keepWhole(op);
  }
}

//===----------------------------------------------------------------------===//
// The function
//===----------------------------------------------------------------------===//

/// Adds an argument for the part of `whole` after it, and one at the end for
/// the whole size if that is dynamic.
void Sharder::addPart(BlockArgument whole, Split split) {
  Block &body = function.front();
  Size blocks = cast<RankedTensorType>(whole.getType()).getDimSize(split.along);
  if (ShapedType::isDynamic(blocks.known))
    blocks = {e, body.addArgument(e.builder.getIndexType(), whole.getLoc())};
  Value part =
      body.insertArgument(whole.getArgNumber() + 1,
                          getPartType(whole, split, blocks), whole.getLoc());
  parts.try_emplace(whole, Part{e.expr(part), split, blocks});
}

/// Whether `use` gives a seed. In a loop, the trip is first mixed into that.
static bool isSeed(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<arith::AddIOp, arith::MulIOp>(op) && op->hasOneUse())
    return isSeed(*op->use_begin());
  return &use == findSeed(op);
}

static bool isComparable(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor.getElementType().isIntOrIndexOrFloat()
                : type.isIntOrFloat();
}

/// Has the ranks agree on all sizes and on the arguments other than parts and
/// seeds, and checks that each has its own parts.
void Sharder::join(ArrayRef<BlockArgument> arguments, StringRef program) {
  SmallVector<Value> sizes, values;
  for (Value argument : arguments) {
    if (argument.getType().isIndex() &&
        llvm::none_of(argument.getUses(), isSeed))
      sizes.push_back(argument);
    else if (options.comparesValues && isComparable(argument.getType()) &&
             !parts.contains(argument))
      values.push_back(argument);
    for (auto [position, dim] :
         llvm::enumerate(getWrittenDims(argument.getType())))
      if (dim.isDynamic())
        sizes.push_back(e.toValue(e.getSize(argument, int64_t(position))));
  }
  llvm::append_range(sizes, values);
  JoinOp::create(e.builder, e.loc, sizes, program,
                 options.ranks ? e.builder.getI64IntegerAttr(options.ranks)
                               : nullptr);
  for (Value argument : arguments) {
    if (auto found = parts.find(argument); found != parts.end()) {
      auto &[tensor, split, blocks] = found->second;
      tensor = expand(tensor, split.along, getShare(blocks).length);
    }
  }
}

PartDims Sharder::run(StringRef program) {
  Block &body = function.front();
  auto ops =
      llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  e.builder.setInsertionPointToStart(&body);
  e.loc = function.getLoc();

  PartDims dims;
  auto findPart = [&](Value value) {
    std::optional<Split> split =
        options.parts ? findNamedSplit(value.getType(), options.name)
                      : std::nullopt;
    dims.push_back(split ? int64_t(split->along) : -1);
    return split;
  };
  SmallVector<BlockArgument> arguments(body.getArguments());
  for (BlockArgument argument : arguments)
    if (std::optional<Split> split = findPart(argument))
      addPart(argument, *split);
  join(arguments, program);

  emitOps(ops);

  e.builder.setInsertionPoint(body.getTerminator());
  for (OpOperand &use : body.getTerminator()->getOpOperands()) {
    Value value = use.get();
    e.loc = value.getLoc();
    if (std::optional<Split> split = findPart(value)) {
      Size blocks = e.getSize(value, split->along);
      use.set(conform(getPart(value, *split, blocks),
                      getPartType(value, *split, blocks))
                  .value);
    } else {
      use.set(getWhole(value).value);
    }
  }

  // A part stays even if unused, for its checks.
  e.sweep(
      llvm::map_to_vector(llvm::make_second_range(parts),
                          [](const Part &part) { return part.tensor.value; }),
      replaced);
  body.eraseArguments([&](BlockArgument argument) {
    assert((argument.use_empty() || !parts.contains(argument)) &&
           "nothing may read a whole that the function is not given");
    return parts.contains(argument);
  });
  function.setType(e.builder.getFunctionType(
      body.getArgumentTypes(), body.getTerminator()->getOperandTypes()));
  return dims;
}

/// A hash of the program, independent of its source locations.
static std::string getFingerprint(func::FuncOp function,
                                  const ShardingOptions &options) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  function->getParentOp()->print(
      stream, OpPrintingFlags().enableDebugInfo(false).printGenericOpForm());
  stream << options.name << options.parts;
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true, 16);
}

FailureOr<PartDims> named::shardFunction(func::FuncOp function,
                                         const ShardingOptions &options) {
  if (auto joins = function.getOps<JoinOp>(); !joins.empty())
    return emitAt(function) << "is sharded already";
  std::string program = getFingerprint(function, options);
  std::optional<ShardingPlan> plan =
      planSplits(function.front(), options.name, options.parts);
  if (!plan)
    return failure();
  Sharder sharder(function, options, *plan);
  PartDims dims = sharder.run(program);
  if (sharder.hasFailed())
    return failure();
  auto hasName = [&](Type type) {
    return getWrittenDims(type).find(options.name);
  };
  if (llvm::none_of(function.getArgumentTypes(), hasName) &&
      !reaches(function, [&](Operation *op) {
        return llvm::any_of(op->getResultTypes(), hasName);
      }))
    emitWarning(function.getLoc())
        << "no tensor has a dimension '" << options.name.strref()
        << "' to shard, so each rank does all the work";
  return dims;
}
