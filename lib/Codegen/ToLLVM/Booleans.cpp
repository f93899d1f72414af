// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Stores each i1 as a byte, of which any value but 0 is true, as in NumPy. LLVM
// leaves a load of i1 undefined unless a store of i1 wrote the byte.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::named {
#define GEN_PASS_DEF_WIDENBOOLEANSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

static void widen(LLVM::LoadOp load) {
  ImplicitLocOpBuilder b(load.getLoc(), load);
  Value zero = LLVM::ConstantOp::create(b, b.getI8Type(), 0);
  load.getResult().setType(b.getI8Type());
  b.setInsertionPointAfter(load);
  auto isTrue = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, load, zero);
  load.getResult().replaceAllUsesExcept(isTrue, isTrue);
}

static void widen(LLVM::StoreOp store) {
  ImplicitLocOpBuilder b(store.getLoc(), store);
  store.getValueMutable().assign(
      LLVM::ZExtOp::create(b, b.getI8Type(), store.getValue()));
}

namespace {
struct WidenBooleansPass
    : named::impl::WidenBooleansPassBase<WidenBooleansPass> {

  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      if (auto load = dyn_cast<LLVM::LoadOp>(op);
          load && load.getType().isInteger(1))
        widen(load);
      else if (auto store = dyn_cast<LLVM::StoreOp>(op);
               store && store.getValue().getType().isInteger(1))
        widen(store);
    });
  }
};
} // namespace
