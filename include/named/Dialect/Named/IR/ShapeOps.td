// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that reshape, slice, broadcast, join or rearrange tensors.

#ifndef NAMED_DIALECT_NAMED_IR_SHAPEOPS_TD
#define NAMED_DIALECT_NAMED_IR_SHAPEOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

def Named_FlattenOp : Named_ViewOp<"flatten",
    "flattenRule(operands, toRefs(getDims()), getIntoAttr())",
    "custom<Entries>($dims) `into` custom<Entry>($into)"> {
  let summary = "Merge adjacent dimensions";
  let description = [{
    Lists the dimensions in order, or as a range `[FIRST, ..., LAST]`. The new
    name may be one of those that it replaces.

    ```mlir
    %x = named.zeros : tensor<2x3x4xf32, #named.dims<N, C, W>>
    %f = named.flatten %x [C, W] into F
        : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x12xf32, #named.dims<N, F>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input,
      Named_DimEntriesAttr<"kDim | kRest", "names, positions or '...'">:$dims,
      Named_NameAttr:$into);
  let positionalForm = [{withPositions(*this, operands)
      .with(getIntoAttrName(), StringAttr::get(getContext(), kWildcard))}];
}

def Named_UnflattenOp : Named_ViewOp<"unflatten", [{
      unflattenRule(operands, DimRef::from(getDim()), toNames(getNames()),
                    getSizes())}],
    "custom<Entry>($dim) `into` custom<NamedSizes>($names, $sizes)"> {
  let summary = "Split a dimension";
  let description = [{
    One size may be -1, for whatever remains.

    ```mlir
    %f = named.zeros : tensor<2x12xf32, #named.dims<N, F>>
    %u = named.unflatten %f F into [C = 3, W = -1]
        : tensor<2x12xf32, #named.dims<N, F>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       Named_DimAttr:$dim, Named_NameListAttr:$names,
                       DenseI64ArrayAttr:$sizes);
  let positionalForm = [{withPositions(*this, operands)
      .with(getNamesAttrName(), getWildcards(getContext(), getSizes().size()))}];
}

def Named_SqueezeOp : Named_ViewOp<"squeeze",
    "squeezeRule(operands, toOptionalRefs(getDimsAttr()))",
    "`` custom<OptionalEntries>($dims)"> {
  let summary = "Drop dimensions of size 1";
  let description = [{
    Looks at the listed dimensions, or without a list at all of them. Those of
    another size stay; a dynamic one is an error.

    ```mlir
    %x = named.zeros : tensor<1x3x1xf32, #named.dims<N, C, W>>
    %s = named.squeeze %x [N, C]
        : tensor<1x3x1xf32, #named.dims<N, C, W>> -> tensor<3x1xf32, #named.dims<C, W>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input,
                       OptionalAttr<Named_DimListAttr>:$dims);
}

def Named_ExpandOp : Named_Op<"expand", "expandRule(operands, getSizes())",
    "`to` custom<Extents>($sizes)", [Named_KeepsElementType, Named_IsView]> {
  let computation = "Move";
  let summary = "Broadcast dimensions of size 1, and add new ones on the left";
  let description = [{
    -1 keeps a size. The new dimensions are unnamed unless the result type names
    them.

    ```mlir
    %x = named.zeros : tensor<1x3xf32, #named.dims<N, C>>
    %n = arith.constant 5 : index
    %e = named.expand %x, %n to [2, ?, -1]
        : tensor<1x3xf32, #named.dims<N, C>>, index -> tensor<2x?x3xf32, #named.dims<*, N, C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       DenseI64ArrayAttr:$sizes);
  let results = (outs Named_Tensor:$result);
  let hasFolder = 1;
}

def Named_ExpandAsOp : Named_Op<"expand_as", "expandAsRule(operands)", "",
    [Named_KeepsElementType, Named_IsView]> {
  let computation = "Move";
  let summary = "Broadcast to the sizes of another tensor, and unify the names";
  let arguments = (ins Named_Tensor:$input, Named_ShapeOnlyTensor:$other);
  let results = (outs Named_Tensor:$result);
}

def Named_SelectOp : Named_ViewOp<"select",
    "selectRule(operands, DimRef::from(getDim()), getIndexAttr().getInt())",
    "custom<Entry>($dim) `at` custom<Extent>($index)"> {
  let summary = "Take one index of a dimension";
  let description = [{
    A negative index counts from the end.

    ```mlir
    %x = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
    %s = named.select %x C at -1
        : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2xf32, #named.dims<N>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       Named_DimAttr:$dim, I64Attr:$index);
}

def Named_SliceOp : Named_ViewOp<"slice", [{
      sliceRule(operands, DimRef::from(getDim()), getStart().value_or(0),
                getStop().value_or(Window().stop.value), getStep().value_or(1))}],
    [{custom<Entry>($dim) (`from` custom<Extent>($start)^)?
      (`to` custom<Extent>($stop)^)? (`step` $step^)?}]> {
  let summary = "Take a range of a dimension";
  let description = [{
    As Python's `start:stop:step`, with a positive step: negative bounds count
    from the end, and bounds outside the dimension are clamped.

    ```mlir
    %x = named.zeros : tensor<2x9xf32, #named.dims<N, T>>
    %s = named.slice %x T from 1 to -1 step 2
        : tensor<2x9xf32, #named.dims<N, T>> -> tensor<2x4xf32, #named.dims<N, T>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       Named_DimAttr:$dim, OptionalAttr<I64Attr>:$start,
                       OptionalAttr<I64Attr>:$stop, OptionalAttr<I64Attr>:$step);
}

def Named_NarrowOp : Named_ViewOp<"narrow", [{
      narrowRule(operands, DimRef::from(getDim()), getStartAttr().getInt(),
                 getLengthAttr().getInt())}],
    [{custom<Entry>($dim) `from` custom<Extent>($start)
      `length` custom<Extent>($length)}]> {
  let summary = "Take a range of a dimension, by its start and length";
  let description = [{
    A negative start counts from the end. Unlike in `named.slice`, a range that
    leaves the dimension is an error.

    ```mlir
    %x = named.zeros : tensor<2x9xf32, #named.dims<N, T>>
    %s = named.narrow %x T from 1 length 4
        : tensor<2x9xf32, #named.dims<N, T>> -> tensor<2x4xf32, #named.dims<N, T>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       Named_DimAttr:$dim, I64Attr:$start, I64Attr:$length);
}

def Named_DiagonalOp : Named_ViewOp<"diagonal", [{
      diagonalRule(operands, toRefs(getDims()), getOffset().value_or(0),
                   getIntoAttr())}],
    "custom<Entries>($dims) (`offset` $offset^)? (`into` custom<Entry>($into)^)?"> {
  let summary = "Replace two dimensions by their diagonal";
  let description = [{
    The diagonal comes last, and is unnamed without `into`. A positive offset
    moves it along the second dimension, a negative one along the first.

    ```mlir
    %x = named.zeros : tensor<3x2x3xf32, #named.dims<H, N, W>>
    %d = named.diagonal %x [H, W] offset 1 into D
        : tensor<3x2x3xf32, #named.dims<H, N, W>> -> tensor<2x2xf32, #named.dims<N, D>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_DimListAttr:$dims,
                       OptionalAttr<I64Attr>:$offset,
                       OptionalAttr<Named_NameAttr>:$into);
  let positionalForm = "withPositions(*this, operands).with(getIntoAttrName(), nullptr)";
}

def Named_CatOp : Named_ByNameOp<"cat", "catRule(operands, toRefs(getDims()))",
    "`over` custom<Entries>($dims)",
    [SameOperandsAndResultElementType]> {
  let summary = "Concatenate tensors along a dimension";
  let description = [{
    All names unify, those of the concatenated dimension too.

    ```mlir
    %x = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
    %j = named.cat %x, %x over [N]
        : tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xf32, #named.dims<N, C>>
        -> tensor<4x3xf32, #named.dims<N, C>>
    ```
  }];
  let arguments = (ins Variadic<Named_Tensor>:$inputs, Named_DimListAttr:$dims);
  let results = (outs Named_Tensor:$result);
  let hasFolder = 1;
}

def Named_SizeOp : Named_ByNameOp<"size",
    "queryRule(operands, DimRef::from(getDim()))", "custom<Entry>($dim)"> {
  let computation = "Size";
  let summary = "The size of a dimension";
  let description = [{
    ```mlir
    %x = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
    %c = named.size %x C : tensor<2x3xf32, #named.dims<N, C>> -> index
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_DimAttr:$dim);
  let results = (outs Index:$result);
  let hasFolder = 1;
}

def Named_MoveDimOp : Named_ViewOp<"movedim",
    "moveDimRule(operands, toRefs(getDims()), toRefs(getDestinations()))",
    "custom<Entries>($dims) `to` custom<Entries>($destinations)"> {
  let summary = "Move some dimensions, and keep the order of the others";
  let description = [{
    A name as a destination means that dimension's position before the move.

    ```mlir
    %x = named.zeros : tensor<2x3x4xf32, #named.dims<N, C, W>>
    %m = named.movedim %x [N] to [W]
        : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<3x4x2xf32, #named.dims<C, W, N>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_DimListAttr:$dims,
                       Named_DimListAttr:$destinations);
  let positionalForm = "asPermute(getContext(), signature)";
}

def Named_AlignTensorsOp : Named_ViewOp<"align_tensors",
    "alignTensorsRule(operands, getPlace().value_or(0), getOuter())",
    "(`place` $place^)? (`outer` $outer^)?"> {
  let summary = "`align_to` the order that several tensors have in common";
  let description = [{
    The order is that of the first tensor in a list that has every name. If none
    has, `outer` takes the names in their order of first appearance. All tensors
    must be fully named.

    Like every view, the op gives its first operand alone, so aligning a list
    takes one op for each tensor. The list is the other operands, with the first
    inserted at `place`, by default 0.

    ```mlir
    %a = named.zeros : tensor<3xf32, #named.dims<C>>
    %b = named.zeros : tensor<2xf32, #named.dims<N>>
    %x = named.align_tensors %a, %b outer
        : tensor<3xf32, #named.dims<C>>, tensor<2xf32, #named.dims<N>>
        -> tensor<3x1xf32, #named.dims<C, N>>
    %y = named.align_tensors %b, %a place 1 outer
        : tensor<2xf32, #named.dims<N>>, tensor<3xf32, #named.dims<C>>
        -> tensor<1x2xf32, #named.dims<C, N>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Named_ShapeOnlyTensor>:$others,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$place,
                       UnitAttr:$outer);
  let positionalForm = "asPermute(getContext(), signature)";
}

defvar Named_NewDimClauses =
    "`at` custom<Entry>($dim) (`into` custom<Entry>($into)^)?";

def Named_UnsqueezeOp : Named_ViewOp<"unsqueeze",
    "unsqueezeRule(operands, DimRef::from(getDim()), getIntoAttr())",
    Named_NewDimClauses> {
  let summary = "Add a dimension of size 1";
  let description = [{
    `at` takes a position in the result, or the name of the dimension that is to
    follow. The new dimension is unnamed without `into`.

    ```mlir
    %x = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
    %u = named.unsqueeze %x at -1 into W
        : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3x1xf32, #named.dims<N, C, W>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_DimAttr:$dim,
                       OptionalAttr<Named_NameAttr>:$into);
  let positionalForm = "asPermute(getContext(), signature)";
}

def Named_StackOp : Named_ByNameOp<"stack",
    "stackRule(operands, DimRef::from(getDim()), getIntoAttr())",
    Named_NewDimClauses,
    [SameOperandsAndResultElementType]> {
  let summary = "Stack tensors along a new dimension";
  let description = [{
    The operands have equal sizes, and their names unify. The clauses are those
    of `named.unsqueeze`.

    ```mlir
    %x = named.zeros : tensor<4x3xf32, #named.dims<N, C>>
    %s = named.stack %x, %x at 1 into S
        : tensor<4x3xf32, #named.dims<N, C>>, tensor<4x3xf32, #named.dims<N, C>>
        -> tensor<4x2x3xf32, #named.dims<N, S, C>>
    ```
  }];
  let arguments = (ins Variadic<Named_Tensor>:$inputs, Named_DimAttr:$dim,
                       OptionalAttr<Named_NameAttr>:$into);
  let results = (outs Named_Tensor:$result);
  let positionalForm = "withNewPosition(*this, operands, signature)";
}

def Named_ReshapeOp : Named_Op<"reshape", "reshapeRule(operands, getSizes())",
    "`to` custom<Extents>($sizes)", [Named_KeepsElementType, Named_IsView]> {
  let computation = "Reshape";
  let summary = "Reshape an unnamed tensor";
  let description = [{
    The elements keep their row-major order. One size may be -1, for whatever
    remains. `named.flatten` and `named.unflatten` are for named tensors.

    ```mlir
    %x = named.zeros : tensor<2x6xf32>
    %r = named.reshape %x to [3, -1] : tensor<2x6xf32> -> tensor<3x4xf32>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       DenseI64ArrayAttr:$sizes);
  let results = (outs Named_Tensor:$result);
}

def Named_FlipOp : Named_ByNameOp<"flip",
    "normalizationRule(operands, toRefs(getDims()))",
    "`over` custom<Entries>($dims)",
    [Named_KeepsElementType]> {
  let computation = "Mix";
  let summary = "Reverse the order along some dimensions";
  let description = [{
    ```mlir
    %x = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
    %f = named.flip %x over [C]
        : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3xf32, #named.dims<N, C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_DimListAttr:$dims);
  let results = (outs Named_Tensor:$result);
}

def Named_RollOp : Named_ByNameOp<"roll",
    "rollRule(operands, toOptionalRefs(getDimsAttr()), getShifts())",
    "(`over` custom<Entries>($dims)^)? `by` custom<Extents>($shifts)",
    [Named_KeepsElementType]> {
  let computation = "Mix";
  let summary = "Shift along some dimensions, and wrap around";
  let description = [{
    A positive shift moves elements toward the end. Without `over`, one shift
    moves all elements in row-major order.

    ```mlir
    %x = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
    %r = named.roll %x over [N, C] by [1, -2]
        : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3xf32, #named.dims<N, C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       OptionalAttr<Named_DimListAttr>:$dims,
                       DenseI64ArrayAttr:$shifts);
  let results = (outs Named_Tensor:$result);
}

class Named_TriangleOp<string mnemonic, string doc>
    : Named_Op<mnemonic, "triangleRule(operands, getDiagonal().value_or(0))",
               "(`diagonal` custom<Extent>($diagonal)^)?",
               [Named_KeepsElementType]> {
  let summary = doc;
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       OptionalAttr<I64Attr>:$diagonal);
  let results = (outs Named_Tensor:$result);
  let batching = "Broadcast";
}

def Named_TrilOp : Named_TriangleOp<"tril",
    "0 above a diagonal of the last two dimensions"> {
  let description = [{
    Diagonal 0, the default, is the main one, and positive ones lie above it.

    ```mlir
    %x = named.ones : tensor<2x5xi1, #named.dims<T, S>>
    %causal = named.tril %x diagonal 3
        : tensor<2x5xi1, #named.dims<T, S>> -> tensor<2x5xi1, #named.dims<T, S>>
    ```
  }];
}
def Named_TriuOp : Named_TriangleOp<"triu",
    "0 below a diagonal of the last two dimensions"> {
  let description = "The diagonals are counted as in `named.tril`.";
}

class Named_RepeatLikeOp<string mnemonic, string doc, string interleaves>
    : Named_ByNameOp<mnemonic,
        "repeatRule(operands, toRefs(getDims()), getCounts(), " # interleaves # ")",
        "`over` custom<Entries>($dims) `by` custom<Extents>($counts)",
        [Named_KeepsElementType]> {
  let computation = "Move";
  let summary = doc;
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       Named_DimListAttr:$dims, DenseI64ArrayAttr:$counts);
  let results = (outs Named_Tensor:$result);
}

def Named_RepeatOp : Named_RepeatLikeOp<"repeat",
    "Lay copies of some dimensions end to end", "false"> {
  let description = [{
    `[a, b]` by 2 gives `[a, b, a, b]`. All names stay.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, C>>
    %r = named.repeat %x over [C] by [2]
        : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x6xf32, #named.dims<N, C>>
    ```
  }];
}
def Named_RepeatInterleaveOp : Named_RepeatLikeOp<"repeat_interleave",
    "Repeat each point of some dimensions in its place", "true"> {
  let description = "`[a, b]` by 2 gives `[a, a, b, b]`. All names stay.";
}

def Named_SliceScatterOp : Named_ByNameOp<"slice_scatter", [{
      sliceScatterRule(operands, DimRef::from(getDim()), getStart().value_or(0),
                       getStep().value_or(1))}],
    "custom<Entry>($dim) (`from` custom<Extent>($start)^)? (`step` $step^)?",
    [AllElementTypesMatch<["input", "source", "result"]>]> {
  let summary = "Replace a range of a dimension";
  let description = [{
    Point `i` of the source replaces point `start + i * step`, which must lie
    inside the dimension. The start is by default 0, and is not negative. The
    other dimensions match, and the result has the input's names.

    ```mlir
    %x = named.zeros : tensor<2x9xf32, #named.dims<N, past>>
    %s = named.ones : tensor<2x3xf32, #named.dims<N, T>>
    %y = named.slice_scatter %x, %s past from 4
        : tensor<2x9xf32, #named.dims<N, past>>, tensor<2x3xf32, #named.dims<N, T>>
        -> tensor<2x9xf32, #named.dims<N, past>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_Tensor:$source,
                       Variadic<Index>:$extents, Named_DimAttr:$dim,
                       OptionalAttr<I64Attr>:$start, OptionalAttr<I64Attr>:$step);
  let results = (outs Named_Tensor:$result);
  let promotion = "First";
  let batchedOperands = ["input", "source"];
}

#endif // NAMED_DIALECT_NAMED_IR_SHAPEOPS_TD
