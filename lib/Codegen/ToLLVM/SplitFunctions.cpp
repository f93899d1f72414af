// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Cuts long host functions into parts. Each allocation and check is a branch,
// and the time of LLVM's passes and register allocator grows with the product
// of a function's blocks and its live values. The values that cross a cut go
// through a frame on the stack of the original function.

#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/Outline.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::named {
#define GEN_PASS_DEF_SPLITFUNCTIONSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// A part ends at either limit. A block of up to two parts' steps stays whole.
constexpr size_t kPartSteps = 64;
constexpr size_t kPartOps = 512;
constexpr unsigned kWordBytes = 8;

/// Whether `op` becomes a call or a branch.
static bool isStep(Operation &op) {
  return op.getNumRegions() != 0 ||
         isa<CallOpInterface, memref::AllocOp, memref::DeallocOp>(op);
}

static bool isConstant(Operation *op) {
  return op && op->hasTrait<OpTrait::ConstantLike>();
}

static bool changesStack(Operation *op) {
  return isa<memref::AllocaOp, LLVM::AllocaOp, LLVM::StackSaveOp,
             LLVM::StackRestoreOp>(op);
}

/// Whether `op` must run in the stack frame of its function.
static bool needsOwnFunction(Operation &op) {
  auto find = [](Operation *nested) {
    return changesStack(nested) ? WalkResult::interrupt()
                                : WalkResult::advance();
  };
  return changesStack(&op) || op.hasTrait<OpTrait::IsTerminator>() ||
         (llvm::any_of(op.getResultTypes(),
                       llvm::IsaPred<BaseMemRefType, LLVM::LLVMPointerType>) &&
          op.walk(find).wasInterrupted());
}

/// Moves views and arithmetic down to their first use, so that fewer values
/// cross a cut. Returns the ops of `block` in their new order.
static SmallVector<Operation *> sinkToUses(Block &block) {
  auto ops = llvm::to_vector(llvm::make_pointer_range(block));
  DenseMap<Operation *, std::pair<size_t, size_t>> places;
  for (size_t position : llvm::reverse(llvm::seq(ops.size()))) {
    Operation *op = ops[position];
    size_t place = position;
    if (!isStep(*op) && isMemoryEffectFree(op)) {
      place = ops.size() - 1;
      for (Operation *user : op->getUsers())
        if (Operation *outer = block.findAncestorOpInBlock(*user))
          place = std::min(place, places.at(outer).first);
    }
    places[op] = {place, position};
  }
  llvm::sort(ops, [&](Operation *a, Operation *b) {
    return places.at(a) < places.at(b);
  });
  for (Operation *op : ops)
    op->moveBefore(&block, block.end());
  return ops;
}

static Operation *getFunction(Value value) {
  return value.getParentRegion()->getParentOfType<FunctionOpInterface>();
}

namespace {

/// A scalar in the LLVM form of a value.
struct Field {
  /// Empty if it is the whole value.
  SmallVector<int64_t, 2> position;
  Type type;
  /// What the type says, which needs no room in the frame.
  int64_t known = ShapedType::kDynamic;
};

/// Cuts one block.
class Splitter {
public:
  Splitter(Block &block, SymbolTable &symbols,
           const LLVMTypeConverter &converter)
      : block(block), symbols(symbols), converter(converter),
        function(block.front().getParentOfType<FunctionOpInterface>()),
        b(function.getLoc(), function.getContext()),
        pointer(b.getType<LLVM::LLVMPointerType>()), i64(b.getI64Type()) {}

  /// Returns the new functions.
  SmallVector<LLVM::LLVMFuncOp> run();

private:
  void outline(ArrayRef<Operation *> ops);
  void connect(LLVM::LLVMFuncOp part);
  SmallVector<Field> getFields(Type type) const;
  Value convert(Value value, Type type);
  Value takeAddress(Operation *owner, Type type, int32_t &word);
  int32_t store(Value value);
  Value load(Value value, Operation *before, Operation *owner);

  Block &block;
  SymbolTable &symbols;
  const LLVMTypeConverter &converter;
  FunctionOpInterface function;
  ImplicitLocOpBuilder b;
  Type pointer, i64;
  LLVM::AllocaOp frame;
  int32_t numWords = 0;
  /// Where in the frame each value starts.
  DenseMap<Value, int32_t> slots;
  SmallVector<LLVM::LLVMFuncOp> parts;
};

} // namespace

void Splitter::outline(ArrayRef<Operation *> ops) {
  if (ops.empty())
    return;
  b.clearInsertionPoint();
  auto part = LLVM::LLVMFuncOp::create(
      b, "named_part",
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(), pointer),
      LLVM::Linkage::Internal);
  symbols.insert(part);
  parts.push_back(part);
  b.setInsertionPointAfter(ops.back());
  LLVM::CallOp::create(b, part, frame.getResult());
  b.setInsertionPointToStart(part.addEntryBlock(b));
  Operation *end = LLVM::ReturnOp::create(b, ValueRange());
  for (Operation *op : ops)
    op->moveBefore(end);
  SmallVector<StringRef> attributes = {"noinline"};
  if (!part.walk([](LoopLikeOpInterface) { return WalkResult::interrupt(); })
           .wasInterrupted())
    attributes.push_back(codegen::kScheduledAttr);
  part.setPassthroughAttr(b.getStrArrayAttr(attributes));
}

SmallVector<Field> Splitter::getFields(Type type) const {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer)
    return {{{}, converter.convertType(type)}};
  Type address =
      cast<LLVM::LLVMStructType>(converter.convertType(type)).getBody().front();
  auto [strides, offset] = buffer.getStridesAndOffset();
  SmallVector<Field> fields = {
      {{0}, address}, {{1}, address}, {{2}, i64, offset}};
  for (int64_t dim : llvm::seq(buffer.getRank()))
    fields.append({{{3, dim}, i64, buffer.getDimSize(dim)},
                   {{4, dim}, i64, strides[dim]}});
  return fields;
}

Value Splitter::convert(Value value, Type type) {
  return value.getType() == type
             ? value
             : UnrealizedConversionCastOp::create(b, type, value).getResult(0);
}

/// The address of `word` as the function `owner` has it. Moves `word` on.
Value Splitter::takeAddress(Operation *owner, Type type, int32_t &word) {
  Value base =
      owner == function ? Value(frame) : owner->getRegion(0).getArgument(0);
  Value address =
      LLVM::GEPOp::create(b, pointer, i64, base, ArrayRef<LLVM::GEPArg>{word});
  word += static_cast<int32_t>(llvm::divideCeil(
      DataLayout().getTypeSize(type).getFixedValue(), kWordBytes));
  return address;
}

int32_t Splitter::store(Value value) {
  auto [slot, isNew] = slots.try_emplace(value, numWords);
  if (!isNew)
    return slot->second;
  if (!value.getDefiningOp() && value.getParentBlock() == frame->getBlock())
    b.setInsertionPointAfter(frame);
  else
    b.setInsertionPointAfterValue(value);
  Value whole = convert(value, converter.convertType(value.getType()));
  for (const auto &[position, type, known] : getFields(value.getType())) {
    if (ShapedType::isStatic(known))
      continue;
    Value field = position.empty()
                      ? whole
                      : LLVM::ExtractValueOp::create(b, whole, position);
    LLVM::StoreOp::create(
        b, field, takeAddress(getFunction(value), type, numWords), kWordBytes);
  }
  return slot->second;
}

Value Splitter::load(Value value, Operation *before, Operation *owner) {
  if (isConstant(value.getDefiningOp()))
    return OpBuilder(before).clone(*value.getDefiningOp())->getResult(0);
  int32_t word = store(value);
  b.setInsertionPoint(before);
  Value whole;
  if (isa<MemRefType>(value.getType()))
    whole = LLVM::PoisonOp::create(b, converter.convertType(value.getType()));
  for (const auto &[position, type, known] : getFields(value.getType())) {
    Value field;
    if (ShapedType::isStatic(known))
      field = LLVM::ConstantOp::create(b, type, known);
    else
      field = LLVM::LoadOp::create(b, type, takeAddress(owner, type, word),
                                   kWordBytes);
    whole =
        whole ? LLVM::InsertValueOp::create(b, whole, field, position) : field;
  }
  return convert(whole, value.getType());
}

/// Brings in the values that `part` uses, and gives its own to the function.
void Splitter::connect(LLVM::LLVMFuncOp part) {
  DenseMap<Value, Value> loaded;
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(part.front()))) {
    op->walk([&](Operation *nested) {
      for (OpOperand &use : nested->getOpOperands()) {
        if (getFunction(use.get()) == part)
          continue;
        Value &own = loaded[use.get()];
        if (!own)
          own = load(use.get(), op, part);
        use.set(own);
      }
    });
    for (OpOperand *use :
         llvm::to_vector(llvm::make_pointer_range(op->getUses()))) {
      Operation *user = use->getOwner();
      if (!function->isAncestor(user))
        continue;
      Operation *outer = block.findAncestorOpInBlock(*user);
      use->set(load(use->get(), outer ? outer : user, function));
    }
  }
}

SmallVector<LLVM::LLVMFuncOp> Splitter::run() {
  SmallVector<Operation *> ops = sinkToUses(block);
  b.setInsertionPointToStart(&function.front());
  auto size = LLVM::ConstantOp::create(b, i64, 0);
  frame = LLVM::AllocaOp::create(b, pointer, i64, size, kWordBytes);

  SmallVector<Operation *> pending;
  size_t numSteps = 0;
  for (Operation *op : ops) {
    bool stays = isConstant(op) || needsOwnFunction(*op);
    if (!stays) {
      pending.push_back(op);
      numSteps += isStep(*op);
    }
    if (numSteps == kPartSteps || pending.size() == kPartOps ||
        op == ops.back() || (stays && op->getNumOperands() != 0)) {
      outline(std::exchange(pending, {}));
      numSteps = 0;
    }
  }
  for (LLVM::LLVMFuncOp part : parts)
    connect(part);
  size.setValueAttr(b.getI64IntegerAttr(numWords));
  for (Operation *op : ops)
    if (isConstant(op) && op->use_empty())
      op->erase();
  return parts;
}

static bool isWorthCutting(Block &block, const LLVMTypeConverter &converter) {
  auto fitsFrame = [&](Type type) {
    return !isa<UnrankedMemRefType>(type) && converter.convertType(type);
  };
  auto check = [&](Operation *op) -> WalkResult {
    return success(llvm::all_of(op->getOperandTypes(), fitsFrame) &&
                   llvm::all_of(op->getResultTypes(), fitsFrame));
  };
  return static_cast<size_t>(llvm::count_if(block, isStep)) > 2 * kPartSteps &&
         !block.walk(check).wasInterrupted();
}

/// The blocks of `op`, and of its loops and branches, that one thread runs.
static void splitBlocks(Operation *op, SymbolTable &symbols,
                        const LLVMTypeConverter &converter) {
  auto splitNested = [&](Block &block) {
    for (Operation &nested : block)
      if (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(nested))
        splitBlocks(&nested, symbols, converter);
  };
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      if (isWorthCutting(block, converter))
        for (LLVM::LLVMFuncOp part : Splitter(block, symbols, converter).run())
          splitNested(part.front());
      splitNested(block);
    }
  }
}

static bool isKernel(Operation *function) {
  auto attributes = function->getAttrOfType<ArrayAttr>("passthrough");
  return attributes &&
         llvm::is_contained(
             attributes,
             StringAttr::get(function->getContext(), codegen::kScheduledAttr));
}

namespace {

struct SplitFunctionsPass
    : named::impl::SplitFunctionsPassBase<SplitFunctionsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    LLVMTypeConverter converter(&getContext());
    for (FunctionOpInterface function :
         llvm::to_vector(getOperation().getOps<FunctionOpInterface>()))
      if (!isKernel(function))
        splitBlocks(function, symbols, converter);
  }
};

} // namespace
