// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ElementChecks.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;

void named::requireOfAll(OpLowering &l, ArrayRef<View> views,
                         StringRef complaint, Body holds) {
  Scalars &s = l.scalars;
  auto read = [&](const View &scalar) {
    return s.load(s.make<tensor::ExtractOp>(scalar.tensor, ValueRange()));
  };
  Value yes = s.make<arith::ConstantOp>(l.builder.getBoolAttr(true)), isValid;
  if (llvm::all_of(views, [](const View &view) { return view.axes.empty(); })) {
    // Scalars need no kernel, and the check of constants folds away. The `and`
    // keeps the operands of a comparison out of the message.
    isValid = s.both(holds(s, llvm::map_to_vector(views, read)), yes);
  } else {
    Axes loops = llvm::filter_to_vector<4>(l.allAxes(), [&](unsigned axis) {
      return llvm::any_of(views, [&](const View &view) {
        return llvm::is_contained(view.axes, axis);
      });
    });
    auto step = [&](Scalars &inner, ValueRange x) -> SmallVector<Value, 2> {
      return {inner.both(x.back(), holds(inner, x.drop_back()))};
    };
    isValid = read(l.generic(views, l.fill({}, yes), loops, step).front());
  }
  cf::AssertOp::create(l.builder, l.loc, isValid,
                       l.sizes.getPrefix() + " " + complaint.str());
}
