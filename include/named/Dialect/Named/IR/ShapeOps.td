// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that merge, split, cut, stretch, join or measure dimensions.

#ifndef NAMED_DIALECT_NAMED_IR_SHAPEOPS_TD
#define NAMED_DIALECT_NAMED_IR_SHAPEOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

def Named_FlattenOp : Named_ViewOp<"flatten",
    "flattenRule(operands, toRefs(getDims()), getIntoAttr())",
    "custom<Entries>($dims) `into` custom<Entry>($into)", [{
      withPositions(*this, operands, getDimsAttrName())
          .with(getIntoAttrName(), StringAttr::get(getContext(), kWildcard))}]> {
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
      Named_EntryListAttr<"kDim | kRest", "names, positions or '...'">:$dims,
      Named_NameAttr:$into);
}

def Named_UnflattenOp : Named_ViewOp<"unflatten", [{
      unflattenRule(operands, DimRef::from(getDim()), toNames(getNames()),
                    getSizes())}],
    "custom<Entry>($dim) `into` custom<NamedSizes>($names, $sizes)", [{
      withPositions(*this, operands, getDimAttrName())
          .with(getNamesAttrName(), getWildcards(getContext(), getSizes().size()))}]> {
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
}

def Named_SqueezeOp : Named_ViewOp<"squeeze",
    "squeezeRule(operands, toOptionalRefs(getDimsAttr()))",
    "`` custom<OptionalEntries>($dims)",
    "withPositions(*this, operands, getDimsAttrName())"> {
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
  let summary = "Stretch dimensions of size 1, and add new ones on the left";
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
  let summary = "Stretch to the sizes of another tensor, and unify the names";
  let arguments = (ins Named_Tensor:$input, Named_ModelTensor:$other);
  let results = (outs Named_Tensor:$result);
}

def Named_SelectOp : Named_ViewOp<"select",
    "selectRule(operands, DimRef::from(getDim()), getIndexAttr().getInt())",
    "custom<Entry>($dim) `at` custom<Extent>($index)",
    "withPositions(*this, operands, getDimAttrName())"> {
  let summary = "Take one point of a dimension";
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
      (`to` custom<Extent>($stop)^)? (`step` $step^)?}],
    "withPositions(*this, operands, getDimAttrName())"> {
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
      `length` custom<Extent>($length)}],
    "withPositions(*this, operands, getDimAttrName())"> {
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
    "custom<Entries>($dims) (`offset` $offset^)? (`into` custom<Entry>($into)^)?", [{
      withPositions(*this, operands, getDimsAttrName())
          .with(getIntoAttrName(), nullptr)}]> {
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
}

def Named_CatOp : Named_ByNameOp<"cat", "catRule(operands, toRefs(getDims()))",
    "`over` custom<Entries>($dims)",
    "withPositions(*this, operands, getDimsAttrName())",
    [SameOperandsAndResultElementType]> {
  let summary = "Join tensors along a dimension";
  let description = [{
    All names unify, those of the joined dimension too.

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
    "queryRule(operands, DimRef::from(getDim()))", "custom<Entry>($dim)",
    "withPositions(*this, operands, getDimAttrName())"> {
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

#endif // NAMED_DIALECT_NAMED_IR_SHAPEOPS_TD
