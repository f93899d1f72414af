// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that slide a window along some dimensions.

#ifndef NAMED_DIALECT_NAMED_IR_WINDOWOPS_TD
#define NAMED_DIALECT_NAMED_IR_WINDOWOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

def Named_MaxPoolOp : Named_ByNameOp<"max_pool", [{
      poolingRule(operands, toRefs(getDims()),
                  {getWindow(), getStride(), getPadding(), getDilation(),
                   getCeil()},
                  getNumResults())}],
    [{`over` custom<Entries>($dims) `window` $window (`stride` $stride^)?
      (`padding` $padding^)? (`dilation` $dilation^)? (`ceil` $ceil^)?}],
    "withPositions(*this, operands, getDimsAttrName())",
    [Named_KeepsElementType]> {
  let summary = "Greatest element of each sliding window";
  let description = [{
    Each list has an entry for each dimension in `over`. A window has `window`
    elements that lie `dilation` (by default 1) apart, and moves by `stride` (by
    default `window`). It may reach `padding` (by default 0, and at most half of
    `window`) past each end. With `ceil`, the last window may reach further, if
    it starts before the end. All names stay.

    NaN wins. An optional second result gives the index of the first greatest
    element, or of the last NaN, row-major over the pooled dimensions.

    ```mlir
    %x = named.ones : tensor<5x8x3xf32, #named.dims<H, W, C>>
    %p = named.max_pool %x over [H, W] window [3, 3] stride [2, 2] padding [1, 1]
        : tensor<5x8x3xf32, #named.dims<H, W, C>> -> tensor<3x4x3xf32, #named.dims<H, W, C>>
    ```
  }];
  let arguments = (ins Named_NumberTensor:$input, Named_DimListAttr:$dims,
                       DenseI64ArrayAttr:$window,
                       OptionalAttr<DenseI64ArrayAttr>:$stride,
                       OptionalAttr<DenseI64ArrayAttr>:$padding,
                       OptionalAttr<DenseI64ArrayAttr>:$dilation,
                       UnitAttr:$ceil);
  let results = (outs Named_NumberTensor:$result,
                      Optional<Named_IndicesTensor>:$indices);
}

#endif // NAMED_DIALECT_NAMED_IR_WINDOWOPS_TD
