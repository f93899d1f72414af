// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pooling, padding and convolution.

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
    [Named_KeepsElementType]> {
  let summary = "Maximum of each sliding window";
  let description = [{
    Each list has an entry for each dimension in `over`. A window has `window`
    elements that lie `dilation` (by default 1) apart, and moves by `stride` (by
    default `window`). It may reach `padding` (by default 0, and at most half of
    `window`) past each end. With `ceil`, the last window may reach further, if
    it starts before the end. All names stay.

    Propagates NaN. An optional second result gives the index of the first
    maximum, or of the last NaN, row-major over the pooled dimensions.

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

def Named_AvgPoolOp : Named_ByNameOp<"avg_pool", [{
      poolingRule(operands, toRefs(getDims()),
                  {getWindow(), getStride(), getPadding(), std::nullopt,
                   getCeil()},
                  1)}],
    [{`over` custom<Entries>($dims) `window` $window (`stride` $stride^)?
      (`padding` $padding^)? (`ceil` $ceil^)? (`inside` $inside^)?
      (`divisor` $divisor^)?}],
    [Named_KeepsElementType]> {
  let summary = "Mean of each sliding window";
  let description = [{
    The windows are those of `named.max_pool`. The padding counts as zeros, or
    with `inside` not at all; what `ceil` adds never counts. With `divisor`, each
    sum is divided by that instead.

    ```mlir
    %x = named.ones : tensor<4x8x3xf32, #named.dims<H, W, C>>
    %p = named.avg_pool %x over [H, W] window [2, 2]
        : tensor<4x8x3xf32, #named.dims<H, W, C>> -> tensor<2x4x3xf32, #named.dims<H, W, C>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input, Named_DimListAttr:$dims,
                       DenseI64ArrayAttr:$window,
                       OptionalAttr<DenseI64ArrayAttr>:$stride,
                       OptionalAttr<DenseI64ArrayAttr>:$padding,
                       UnitAttr:$ceil, UnitAttr:$inside,
                       OptionalAttr<I64Attr>:$divisor);
  let results = (outs Named_FloatTensor:$result);
  let promotion = "Exact";
  let hasVerifier = 1;
}

def Named_AdaptiveAvgPoolOp : Named_ByNameOp<"adaptive_avg_pool",
    "adaptivePoolingRule(operands, toRefs(getDims()), getSizes())",
    "`over` custom<Entries>($dims) `to` custom<Extents>($sizes)",
    [Named_KeepsElementType]> {
  let computation = "Mix";
  let summary = "Mean of each of a given number of windows";
  let description = [{
    Where a dimension goes from size `n` to `m`, window `i` runs from
    `floor(i * n / m)` up to `ceil((i + 1) * n / m)`. All names stay.

    ```mlir
    %x = named.ones : tensor<7x7x3xf32, #named.dims<H, W, C>>
    %p = named.adaptive_avg_pool %x over [H, W] to [2, 1]
        : tensor<7x7x3xf32, #named.dims<H, W, C>> -> tensor<2x1x3xf32, #named.dims<H, W, C>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input, Variadic<Index>:$extents,
                       Named_DimListAttr:$dims, DenseI64ArrayAttr:$sizes);
  let results = (outs Named_FloatTensor:$result);
  let promotion = "Exact";
}

def Named_ConvOp : Named_ByNameOp<"conv", [{
      convolutionRule(operands,
                      {toPairs(getOver()), toPairs(getChannelAttr()), getStride(),
                       getPadding(), getDilation(), getSame(),
                       int64_t(getGroups())})}],
    [{`over` custom<Pairs>($over) (`channel` custom<Pairs>($channel)^)?
      (`stride` $stride^)? (`padding` $padding^)? (`same` $same^)?
      (`dilation` $dilation^)? (`groups` $groups^)?}],
    [SameOperandsAndResultElementType]> {
  let summary = "Convolution, as PyTorch defines it";
  let description = [{
    Slides the weight along the input's dimensions in `over`, and sums over its
    `channel`, by default the last of the others. The rest are batch dimensions.
    The result has the input's order and names, but its channel is the weight's
    output dimension, which the optional bias matches.

    The weight is `[out, in, taps...]`. It may have any other order if each
    entry of `over` and `channel` has a partner in it: the one written, as in
    `H = KH`, or else the one of the same name. The channel matches the name of
    its partner, unless that is written or there are several `groups`.

    `stride` and `dilation` are by default 1, and `padding`, with zeros, 0.
    `same` pads so that the sizes stay, with any odd point at the end.

    ```mlir
    %x = named.ones : tensor<8x8x3xf32, #named.dims<H, W, C>>
    %w = named.ones : tensor<3x3x3x5xf32, #named.dims<H, W, I, C>>
    %y = named.conv %x, %w over [H, W] channel [C = I] stride [2, 2] padding [1, 1]
        : tensor<8x8x3xf32, #named.dims<H, W, C>>, tensor<3x3x3x5xf32, #named.dims<H, W, I, C>>
        -> tensor<4x4x5xf32, #named.dims<H, W, C>>
    ```
  }];
  let arguments = (ins Named_NumberTensor:$input, Named_NumberTensor:$weight,
                       Optional<Named_NumberTensor>:$bias,
                       Named_PairListAttr:$over,
                       OptionalAttr<Named_PairListAttr>:$channel,
                       OptionalAttr<DenseI64ArrayAttr>:$stride,
                       OptionalAttr<DenseI64ArrayAttr>:$padding, UnitAttr:$same,
                       OptionalAttr<DenseI64ArrayAttr>:$dilation,
                       DefaultValuedOptionalAttr<I64Attr, "1">:$groups);
  let results = (outs Named_NumberTensor:$result);
  let promotion = "Exact";
  let positionalForm = "withPartners(*this, operands, signature)";
  let combiner = "Sum";
  let addend = "bias";
}

def Named_PadOp : Named_ByNameOp<"pad",
    "padRule(operands, toRefs(getDims()), getBefore(), getAfter())",
    [{`over` custom<Entries>($dims) `before` custom<Extents>($before)
      `after` custom<Extents>($after)}],
    [AllElementTypesMatch<["input", "value", "result"]>]> {
  let summary = "Pad some dimensions with a constant";
  let description = [{
    `value` has rank 0. A negative amount cuts elements off, and must be written
    in the op. All names stay.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, T>>
    %v = named.zeros : tensor<f32>
    %p = named.pad %x, %v over [T] before [-1] after [4]
        : tensor<2x3xf32, #named.dims<N, T>>, tensor<f32> -> tensor<2x6xf32, #named.dims<N, T>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_Tensor:$value,
                       Variadic<Index>:$extents, Named_DimListAttr:$dims,
                       DenseI64ArrayAttr:$before, DenseI64ArrayAttr:$after);
  let results = (outs Named_Tensor:$result);
  let promotion = "First";
}

#endif // NAMED_DIALECT_NAMED_IR_WINDOWOPS_TD
