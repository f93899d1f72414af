// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pooling, padding, resampling and convolution.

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
  let computation = "Contract";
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

def Named_PadEdgesOp : Named_ByNameOp<"pad_edges", [{
      padEdgesRule(operands, toRefs(getDims()), getBefore(), getAfter(),
                   getMode())}],
    [{`over` custom<Entries>($dims) `before` custom<Extents>($before)
      `after` custom<Extents>($after) `mode` $mode}],
    [Named_KeepsElementType]> {
  let summary = "Pad some dimensions with their own points";
  let description = [{
    `"replicate"` repeats the point at the edge. `"reflect"` mirrors the others
    at it, and `"circular"` goes on from the other end; neither may run out of
    points. A negative amount cuts points off, as in `named.pad`.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, T>>
    %p = named.pad_edges %x over [T] before [2] after [1] mode "reflect"
        : tensor<2x3xf32, #named.dims<N, T>> -> tensor<2x6xf32, #named.dims<N, T>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       Named_DimListAttr:$dims, DenseI64ArrayAttr:$before,
                       DenseI64ArrayAttr:$after, StrAttr:$mode);
  let results = (outs Named_Tensor:$result);
}

def Named_ResampleOp : Named_ByNameOp<"resample",
    "adaptivePoolingRule(operands, toRefs(getDims()), getSizes())",
    [{`over` custom<Entries>($dims) `to` custom<Extents>($sizes) `mode` $mode
      (`scales` $scales^)? (`align_corners` $align_corners^)?
      (`antialias` $antialias^)?}],
    [Named_KeepsElementType]> {
  let computation = "Mix";
  let summary = "Interpolate some dimensions to new sizes";
  let description = [{
    PyTorch's `interpolate`, with the mode `"nearest"`, `"nearest-exact"`,
    `"linear"` or `"cubic"`. Only the last two take `align_corners` and
    `antialias`. `scales` replaces the ratios of the new sizes to the old ones.
    All names stay.

    ```mlir
    %x = named.ones : tensor<4x4x3xf32, #named.dims<H, W, C>>
    %r = named.resample %x over [H, W] to [8, 6] mode "linear"
        : tensor<4x4x3xf32, #named.dims<H, W, C>> -> tensor<8x6x3xf32, #named.dims<H, W, C>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input, Variadic<Index>:$extents,
                       Named_DimListAttr:$dims, DenseI64ArrayAttr:$sizes,
                       StrAttr:$mode, OptionalAttr<F64ArrayAttr>:$scales,
                       UnitAttr:$align_corners, UnitAttr:$antialias);
  let results = (outs Named_FloatTensor:$result);
  let promotion = "Exact";
  let hasVerifier = 1;
}

def Named_GridSampleOp : Named_ByNameOp<"grid_sample",
    "gridSampleRule(operands, toRefs(getDims()), toRefs(getChannel()))",
    [{`over` custom<Entries>($dims) `channel` custom<Entries>($channel)
      `mode` $mode `padding` $padding (`align_corners` $align_corners^)?}],
    [SameOperandsAndResultElementType]> {
  let computation = "Mix";
  let summary = "Interpolate two or three dimensions at the points of a grid";
  let description = [{
    PyTorch's `grid_sample`, with the mode `"nearest"`, `"linear"` or `"cubic"`,
    and the padding `"zeros"`, `"border"` or `"reflect"`.

    The input's dimensions that are in neither `over` nor `channel` match the
    first ones of the grid, in order. Then the grid has a dimension for each in
    `over`, whose place that takes in the result. Its last dimension holds the
    coordinates, from -1 to 1, in the reverse order of `over`.

    ```mlir
    %x = named.ones : tensor<2x3x8x8xf32, #named.dims<N, C, H, W>>
    %g = named.zeros : tensor<2x4x5x2xf32, #named.dims<N, Y, X, *>>
    %y = named.grid_sample %x, %g over [H, W] channel [C] mode "linear" padding "zeros"
        : tensor<2x3x8x8xf32, #named.dims<N, C, H, W>>, tensor<2x4x5x2xf32, #named.dims<N, Y, X, *>>
        -> tensor<2x3x4x5xf32, #named.dims<N, C, Y, X>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input, Named_FloatTensor:$grid,
                       Named_DimListAttr:$dims, Named_DimListAttr:$channel,
                       StrAttr:$mode, StrAttr:$padding, UnitAttr:$align_corners);
  let results = (outs Named_FloatTensor:$result);
  let promotion = "Exact";
  let batchedOperands = ["input", "grid"];
  let hasVerifier = 1;
}

def Named_FoldOp : Named_ByNameOp<"fold", [{
      foldRule(operands, getSizes(),
               {getWindow(), getStride(), getPadding(), getDilation()},
               getInto() ? std::optional(toNames(getIntoAttr())) : std::nullopt)}],
    [{`to` custom<Extents>($sizes) `window` $window (`stride` $stride^)?
      (`padding` $padding^)? (`dilation` $dilation^)?
      (`into` custom<Entries>($into)^)?}],
    [Named_KeepsElementType]> {
  let summary = "Add sliding windows up into the tensor that they cover";
  let description = [{
    PyTorch's `fold`, or col2im, to any number of sizes. The input is
    `[..., channels * taps, windows]`, with the taps and the windows in row-major
    order, and the result `[..., channels, sizes...]`. `into` names the channels
    and then each size. `stride` and `dilation` are by default 1, and `padding` 0.

    ```mlir
    %x = named.ones : tensor<2x12x12xf32, #named.dims<N, F, L>>
    %y = named.fold %x to [4, 5] window [2, 2] into [C, H, W]
        : tensor<2x12x12xf32, #named.dims<N, F, L>>
        -> tensor<2x3x4x5xf32, #named.dims<N, C, H, W>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       DenseI64ArrayAttr:$sizes, DenseI64ArrayAttr:$window,
                       OptionalAttr<DenseI64ArrayAttr>:$stride,
                       OptionalAttr<DenseI64ArrayAttr>:$padding,
                       OptionalAttr<DenseI64ArrayAttr>:$dilation,
                       OptionalAttr<Named_NameListAttr>:$into);
  let results = (outs Named_Tensor:$result);
  let batching = "Broadcast";
  let positionalForm = "withPositions(*this, operands).with(getIntoAttrName(), nullptr)";
}

def Named_ConvTransposeOp : Named_ByNameOp<"conv_transpose", [{
      transposedConvolutionRule(operands, toRefs(getChannel()), toRefs(getDims()),
                                {{}, getStride(), getPadding(), getDilation()},
                                getOutputPadding(), getGroups())}],
    [{`over` custom<Entries>($dims) `channel` custom<Entries>($channel)
      (`stride` $stride^)? (`padding` $padding^)?
      (`output_padding` $output_padding^)? (`dilation` $dilation^)?
      (`groups` $groups^)?}],
    [SameOperandsAndResultElementType]> {
  let computation = "Mix";
  let summary = "Transposed convolution, as PyTorch defines it";
  let description = [{
    The gradient of `named.conv` for its input. The weight is
    `[in, out / groups, taps...]`, and its first dimension matches the channel.
    A dimension in `over` goes from `n` points to `(n - 1) * stride +
    (taps - 1) * dilation + 1 - 2 * padding + output_padding`. The result's
    channel has the name of the bias, or with one group of the weight's `out`.

    ```mlir
    %x = named.ones : tensor<3x4xf32, #named.dims<C, W>>
    %w = named.ones : tensor<3x5x2xf32, #named.dims<C, O, K>>
    %y = named.conv_transpose %x, %w over [W] channel [C] stride [2]
        : tensor<3x4xf32, #named.dims<C, W>>, tensor<3x5x2xf32, #named.dims<C, O, K>>
        -> tensor<5x8xf32, #named.dims<O, W>>
    ```
  }];
  let arguments = (ins Named_NumberTensor:$input, Named_NumberTensor:$weight,
                       Optional<Named_NumberTensor>:$bias,
                       Named_DimListAttr:$dims, Named_DimListAttr:$channel,
                       OptionalAttr<DenseI64ArrayAttr>:$stride,
                       OptionalAttr<DenseI64ArrayAttr>:$padding,
                       OptionalAttr<DenseI64ArrayAttr>:$output_padding,
                       OptionalAttr<DenseI64ArrayAttr>:$dilation,
                       DefaultValuedOptionalAttr<I64Attr, "1">:$groups);
  let results = (outs Named_NumberTensor:$result);
  let promotion = "Exact";
}

#endif // NAMED_DIALECT_NAMED_IR_WINDOWOPS_TD
