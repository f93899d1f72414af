// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The checks of memref, affine and bufferization ops. They keep every element
// of every memref inside a live allocation, so that an access has only to stay
// within the sizes.

#include "OpChecker.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::named;
using Predicate = arith::CmpIPredicate;

/// The most stack bytes for the `memref.alloca` ops of one function.
constexpr int64_t kMaxStackBytes = 256 << 10;

/// The size of `element`, with LLVM's padding. Nothing for a type that is not a
/// number or a flat vector of numbers.
static std::optional<int64_t> countBytes(Type element) {
  auto vector = dyn_cast<VectorType>(element);
  Type scalar = getElementTypeOrSelf(element);
  if (!scalar.isIntOrIndexOrFloat() ||
      (element != scalar && (!vector || vector.getRank() > 1)))
    return std::nullopt;
  uint64_t bits = scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth();
  return llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8) *
                            (vector ? vector.getNumElements() : 1));
}

/// The memref that `view` was made of, with the same base address and elements.
static Value getViewed(Value view) {
  Operation *op = view.getDefiningOp();
  return isa_and_present<
             memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
             memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp,
             memref::ReshapeOp, memref::SubViewOp, memref::TransposeOp>(op)
             ? op->getOperand(0)
             : nullptr;
}

static Value findRoot(Value view) {
  while (Value viewed = getViewed(view))
    view = viewed;
  return view;
}

/// The ops that take `buffer` or a view of it, other than to make a view.
static SmallVector<Operation *> findUsers(Value buffer) {
  SmallVector<Operation *> users;
  for (SmallVector<Value> views = {buffer}; !views.empty();) {
    Value view = views.pop_back_val();
    for (Operation *user : view.getUsers()) {
      if (user->getNumResults() != 0 && getViewed(user->getResult(0)) == view)
        views.push_back(user->getResult(0));
      else
        users.push_back(user);
    }
  }
  return users;
}

static Value isAnyZero(CheckBuilder &b, ValueRange sizes) {
  Value found = arith::ConstantOp::create(b, b.getBoolAttr(false));
  for (Value size : sizes)
    found = b.either(found, b.isZero(size));
  return found;
}

/// How many elements are known to follow the base address of `view`.
static Value countAllocated(CheckBuilder &b, Value view) {
  using namespace arith;
  auto root = memref::ExtractStridedMetadataOp::create(b, findRoot(view));
  Value one = b.constant(1), end = b.make<AddIOp>(root.getOffset(), one);
  for (auto [size, stride] :
       llvm::zip_equal(root.getSizes(), root.getStrides()))
    end = b.make<AddIOp>(
        end, b.make<MulIOp>(b.make<SubIOp>(size, one),
                            b.make<MaxSIOp>(stride, b.constant(0))));
  return b.make<SelectOp>(isAnyZero(b, root.getSizes()), b.constant(0), end);
}

static void checkReinterpret(OpChecker &c, memref::ReinterpretCastOp cast) {
  CheckBuilder &b = c.b;
  SmallVector<Value> sizes;
  SmallVector<Span> spans;
  for (auto [size, stride] :
       llvm::zip_equal(cast.getMixedSizes(), cast.getMixedStrides()))
    spans.push_back({sizes.emplace_back(b.get(size)), b.get(stride)});
  Value isEmpty = b.isZero(c.multiply(sizes));
  Value limit = countAllocated(b, cast.getSource());
  c.require(Predicate::ult,
            b.findExcess(b.get(cast.getMixedOffsets().front()), spans, limit),
            limit, "has an element out of range of its buffer", isEmpty);
}

/// The base buffer's type has one element, even if the source has none.
static void checkBaseBuffer(OpChecker &c, memref::ExtractStridedMetadataOp op) {
  if (!llvm::all_of(op.getBaseBuffer().getUsers(),
                    llvm::IsaPred<memref::ReinterpretCastOp>))
    c.require(Predicate::ult, c.b.constant(0),
              countAllocated(c.b, op.getSource()),
              "has an element out of range of its buffer");
}

static void checkView(OpChecker &c, memref::ViewOp view) {
  CheckBuilder &b = c.b;
  MemRefType type = view.getType();
  std::optional<int64_t> bytes = countBytes(type.getElementType());
  if (!bytes)
    return c.refuse(" with these elements");
  SmallVector<Value> factors = {b.constant(*bytes)};
  for (OpFoldResult size : getMixedValues(type.getShape(), view.getSizes(), b))
    factors.push_back(b.get(size));
  Value limit = b.getSize(view.getSource(), 0), shift = view.getByteShift();
  Value needed = c.multiply(factors);
  StringRef text = "has bytes out of range of its buffer";
  c.require(Predicate::ule, shift, limit, text, b.isZero(needed));
  c.require(Predicate::ule, b.make<arith::AddIOp>(shift, needed), limit, text,
            b.isZero(needed));
}

/// Checks that `dims` of `buffer` follow each other without gaps.
static void checkContiguous(OpChecker &c, Value buffer,
                            ArrayRef<int64_t> dims) {
  CheckBuilder &b = c.b;
  auto type = cast<MemRefType>(buffer.getType());
  auto metadata = memref::ExtractStridedMetadataOp::create(b, buffer);
  Value isEmpty = isAnyZero(b, metadata.getSizes()), expected;
  for (int64_t dim : llvm::reverse(dims)) {
    if (type.getDimSize(dim) == 1 && type.getRank() != int64_t(dims.size()))
      continue;
    Value size = metadata.getSizes()[dim], stride = metadata.getStrides()[dim];
    if (expected)
      c.require(
          Predicate::eq, stride, expected,
          "needs dimension " + Twine(dim) + " to be contiguous",
          b.either(isEmpty, b.compare(Predicate::eq, size, b.constant(1))));
    expected = b.make<arith::MulIOp>(expected ? expected : stride, size);
  }
}

static void checkCollapse(OpChecker &c, memref::CollapseShapeOp collapse) {
  if (!collapse.getSrcType().getLayout().isIdentity())
    for (const ReassociationIndices &group : collapse.getReassociationIndices())
      if (group.size() > 1)
        checkContiguous(c, collapse.getSrc(), group);
}

/// Verifiers let a view with any dynamic strides have the identity layout. All
/// but plain accesses take that to mean contiguous.
static void checkIdentityLayout(OpChecker &c) {
  Value view = c.op->getResult(0);
  auto type = cast<MemRefType>(view.getType());
  if (!type.getLayout().isIdentity() || type.hasStaticShape() ||
      llvm::all_of(view.getUsers(),
                   llvm::IsaPred<memref::DimOp, memref::LoadOp, memref::StoreOp,
                                 affine::AffineLoadOp, affine::AffineStoreOp>))
    return;
  c.b.setInsertionPointAfter(c.op);
  checkContiguous(c, view, llvm::to_vector(llvm::seq(type.getRank())));
}

template <typename AffineAccess>
static void checkAffineAccess(OpChecker &c, AffineAccess access,
                              ArrayRef<int64_t> lanes = {}) {
  CheckBuilder &b = c.b;
  auto indices = affine::expandAffineMap(b, b.getLoc(), access.getAffineMap(),
                                         access.getMapOperands());
  if (!indices)
    return c.refuse(" with this map");
  c.checkIndices(access.getMemRef(), *indices, lanes);
}

static void checkAsUpstream(OpChecker &c) {
  cast<RuntimeVerifiableOpInterface>(c.op).generateRuntimeVerification(
      c.b, c.b.getLoc(),
      [&](Operation *, StringRef text) { return c.describe(text); });
}

/// Moves a buffer that could overflow the stack to the heap.
static void placeAlloca(OpChecker &c, memref::AllocaOp alloca) {
  MemRefType type = alloca.getType();
  std::optional<int64_t> bytes = countBytes(type.getElementType());
  int64_t &used = c.stackBytes[alloca->getParentOfType<FunctionOpInterface>()];
  bool isYielded = llvm::any_of(findUsers(alloca), [](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>();
  });
  if (bytes && type.hasStaticShape() && !isYielded &&
      type.getNumElements() <= (kMaxStackBytes - used) / *bytes) {
    used += type.getNumElements() * *bytes;
    return;
  }
  alloca->replaceAllUsesWith(
      memref::AllocOp::create(c.b, type, alloca.getDynamicSizes()));
  alloca.erase();
}

/// Erases a user's `memref.dealloc`. Buffers are freed after their last use
/// instead, which rules out a use after free.
static void dropDealloc(OpChecker &c, memref::DeallocOp dealloc) {
  DominanceInfo dominance;
  for (Operation *user : findUsers(findRoot(dealloc.getMemref())))
    if ((!isMemoryEffectFree(user) ||
         user->hasTrait<OpTrait::IsTerminator>()) &&
        dominance.properlyDominates(dealloc, user))
      return c.refuse(", whose buffer '" + user->getName().getStringRef() +
                      "' uses afterwards");
  dealloc.erase();
}

static memref::GlobalOp getGlobal(memref::GetGlobalOp get) {
  return SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
      get, get.getNameAttr());
}

/// Whether `op` may not write to `buffer`.
static bool isReadOnly(Value buffer, Operation *op) {
  buffer = findRoot(buffer);
  // Only an atomic can poll an argument that the host changes.
  if (auto lent = buffer.getDefiningOp<bufferization::ToBufferOp>())
    return lent.getReadOnly() && (!isa<memref::AtomicRMWOp>(op) ||
                                  matchPattern(lent.getTensor(), m_Constant()));
  auto get = buffer.getDefiningOp<memref::GetGlobalOp>();
  return get && getGlobal(get).getConstant();
}

/// Whether `buffer` goes on under a name that `findRoot` cannot follow. If it
/// is a constant, it must then not lie in memory that a write would fault on.
static bool escapes(Value buffer) {
  return llvm::any_of(findUsers(buffer), [](Operation *user) {
    return isa<CallOpInterface>(user) ||
           user->hasTrait<OpTrait::IsTerminator>() ||
           llvm::any_of(user->getResultTypes(), llvm::IsaPred<MemRefType>);
  });
}

void named::checkBufferUses(OpChecker &c) {
  for (Value operand : c.op->getOperands())
    if (isa<MemRefType>(operand.getType()) &&
        hasEffect<MemoryEffects::Write>(c.op, operand) &&
        isReadOnly(operand, c.op))
      return c.refuse(", which writes to a constant or read-only buffer");
  for (Type type : c.op->getResultTypes()) {
    auto buffer = dyn_cast<MemRefType>(type);
    if (buffer &&
        (!buffer.isStrided() || isa<BaseMemRefType>(buffer.getElementType())))
      return c.refuse(", whose buffer is not strided, or holds buffers");
  }
  // Drop assumptions that nothing verifies.
  c.op->removeAttr(bufferization::BufferizationDialect::kManualDeallocation);
  if (isa<AlignmentAttrOpInterface>(c.op) &&
      !isa<memref::AllocOp, memref::AllocaOp, memref::GlobalOp>(c.op))
    c.op->removeAttr("alignment");
}

bool named::checkBufferOp(OpChecker &c) {
  using namespace memref;
  bool isKnown = true;
  llvm::TypeSwitch<Operation *>(c.op)
      .Case<LoadOp, StoreOp, AtomicRMWOp, GenericAtomicRMWOp>([&](auto access) {
        c.checkIndices(access.getMemref(), access.getIndices());
      })
      .Case<affine::AffineLoadOp, affine::AffineStoreOp>(
          [&](auto access) { checkAffineAccess(c, access); })
      .Case<affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(
          [&](auto access) {
            checkAffineAccess(c, access, access.getVectorType().getShape());
          })
      // Expanding the map exposes its divisions to `named-guard-divisions`.
      .Case([&](affine::AffineApplyOp apply) {
        isKnown =
            affine::expandAffineMap(c.b, c.b.getLoc(), apply.getAffineMap(),
                                    apply.getMapOperands())
                .has_value();
      })
      .Case([&](affine::AffineDelinearizeIndexOp split) {
        for (OpFoldResult size : llvm::drop_begin(split.getPaddedBasis()))
          c.require(Predicate::sge, c.b.get(size), c.b.constant(1),
                    "needs sizes of 1 or more");
      })
      .Case([&](DimOp dim) { c.checkDim(dim.getSource(), dim.getIndex()); })
      .Case([&](SubViewOp view) {
        c.checkSlice(view.getSource());
        checkIdentityLayout(c);
      })
      .Case([&](CastOp) {
        checkAsUpstream(c);
        checkIdentityLayout(c);
      })
      .Case([&](ReinterpretCastOp cast) {
        checkReinterpret(c, cast);
        checkIdentityLayout(c);
      })
      .Case([&](TransposeOp) { checkIdentityLayout(c); })
      .Case([&](CopyOp) { checkAsUpstream(c); })
      .Case([&](ViewOp view) { checkView(c, view); })
      .Case([&](ExpandShapeOp expand) { c.checkExpand(expand); })
      .Case([&](CollapseShapeOp collapse) { checkCollapse(c, collapse); })
      .Case([&](ReshapeOp) { c.checkDynamicReshape<LoadOp>(); })
      .Case([&](ExtractStridedMetadataOp op) { checkBaseBuffer(c, op); })
      .Case<AllocOp, AllocaOp>([&](auto alloc) {
        if (!alloc.getType().getLayout().isIdentity())
          c.refuse(" with a layout");
        else if (auto alloca = dyn_cast<AllocaOp>(c.op))
          placeAlloca(c, alloca);
      })
      .Case([&](DeallocOp dealloc) { dropDealloc(c, dealloc); })
      .Case([&](GetGlobalOp get) {
        isKnown = get.getType().getLayout().isIdentity();
        if (escapes(get))
          getGlobal(get).setConstant(false);
      })
      .Case([&](bufferization::ToBufferOp lend) {
        if (matchPattern(lend.getTensor(), m_Constant()) &&
            escapes(lend.getBuffer()))
          lend.setReadOnly(false);
      })
      .Case([&](AllocaScopeOp scope) {
        isKnown =
            llvm::none_of(scope.getResultTypes(), llvm::IsaPred<MemRefType>);
      })
      // Drop assumptions that nothing verifies.
      .Case<AssumeAlignmentOp, DistinctObjectsOp>([&](Operation *op) {
        op->replaceAllUsesWith(op->getOperands());
        op->erase();
      })
      .Case([&](bufferization::MaterializeInDestinationOp write) {
        c.checkSameSizes(write.getSource(), write.getDest());
      })
      .Case([&](bufferization::CloneOp clone) {
        c.checkResultSizes(clone.getInput());
      })
      .Default([&](Operation *op) {
        isKnown =
            isa<ExtractAlignedPointerAsIndexOp, GlobalOp, PrefetchOp, RankOp,
                ReallocOp, affine::AffinePrefetchOp,
                bufferization::AllocTensorOp, bufferization::ToTensorOp>(op);
      });
  return isKnown;
}
