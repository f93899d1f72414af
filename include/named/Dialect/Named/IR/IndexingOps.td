// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that read or write through an index tensor or a mask.

#ifndef NAMED_DIALECT_NAMED_IR_INDEXINGOPS_TD
#define NAMED_DIALECT_NAMED_IR_INDEXINGOPS_TD

include "named/Dialect/Named/IR/OpBase.td"


class Named_GatherLikeOp<string mnemonic, string doc, code rule,
                      string clauses = "", dag parameters = (ins)>
    : Named_ByNameOp<mnemonic, rule,
        "`over` custom<Entries>($dims) " # clauses, [Named_KeepsElementType]> {
  let summary = doc;
  let arguments = !con((ins Named_Tensor:$input, Named_IndicesTensor:$index,
                            Named_DimListAttr:$dims), parameters);
  let results = (outs Named_Tensor:$result);
}

def Named_LookupOp : Named_GatherLikeOp<"lookup",
    "Look up each element of an index along one dimension",
    "lookupRule(operands, toRefs(getDims()), getPaddingIdx())",
    [{(`wrap` $wrap^)? (`padding_idx` $padding_idx^)?
      (`scale_grad_by_freq` $scale_grad_by_freq^)?}],
    (ins UnitAttr:$wrap, OptionalAttr<I64Attr>:$padding_idx,
         UnitAttr:$scale_grad_by_freq)> {
  let description = [{
    The dimensions of `index` take the place of the one in `over`. This is
    PyTorch's `embedding`. With `wrap` a negative index counts from the end, as
    in `input[index]`. As in all ops with an index tensor, an index out of range
    fails the call.

    Two clauses change only the gradient. The position `padding_idx`, which may
    count from the end, gets none. With `scale_grad_by_freq`, that of each
    position is divided by the number of times that `index` holds it.

    ```mlir
    %table = named.ones : tensor<100x8xf32, #named.dims<V, E>>
    %tokens = named.zeros : tensor<2x5xi64, #named.dims<B, T>>
    %x = named.lookup %table, %tokens over [V] padding_idx 0
        : tensor<100x8xf32, #named.dims<V, E>>, tensor<2x5xi64, #named.dims<B, T>>
        -> tensor<2x5x8xf32, #named.dims<B, T, E>>
    ```
  }];
  let useCustomPropertiesEncoding = 1;
}

def Named_IndexSelectOp : Named_GatherLikeOp<"index_select",
    "Take the listed positions of one dimension",
    "indexSelectRule(operands, toRefs(getDims()))"> {
  let description = [{
    `index` has rank 0 or 1, and its name is ignored. No index may be negative.

    ```mlir
    %x = named.ones : tensor<2x5xf32, #named.dims<N, C>>
    %i = arith.constant dense<[4, 0, 4]> : tensor<3xi64>
    %s = named.index_select %x, %i over [C]
        : tensor<2x5xf32, #named.dims<N, C>>, tensor<3xi64> -> tensor<2x3xf32, #named.dims<N, C>>
    ```
  }];
}

def Named_GatherOp : Named_GatherLikeOp<"gather",
    "Gather elements along one dimension",
    "gatherRule(operands, toRefs(getDims()), toOptionalRefs(getBatchAttr()))",
    "(`batch` custom<Entries>($batch)^)?",
    (ins OptionalAttr<Named_DimListAttr>:$batch)> {
  let description = [{
    An index of the input's rank matches its other dimensions, at equal sizes.
    The dimension in `over` takes the index's name there, or else keeps its own.

    An index of lower rank picks one element along the dimension in `over`,
    which leaves the result. Each of its dimensions matches the input's of that
    name, in any order. `batch` lists those of the input instead, and needs no
    names; erasure adds it. No index may be negative.

    ```mlir
    %x = named.ones : tensor<2x9xf32, #named.dims<N, V>>
    %i = named.zeros : tensor<2x3xi64, #named.dims<N, K>>
    %some = named.gather %x, %i over [V]
        : tensor<2x9xf32, #named.dims<N, V>>, tensor<2x3xi64, #named.dims<N, K>>
        -> tensor<2x3xf32, #named.dims<N, K>>
    %j = named.zeros : tensor<2xi64, #named.dims<N>>
    %one = named.gather %x, %j over [V]
        : tensor<2x9xf32, #named.dims<N, V>>, tensor<2xi64, #named.dims<N>>
        -> tensor<2xf32, #named.dims<N>>
    ```
  }];
  let positionalForm = "withBatchPositions(*this, operands, signature)";
  let batchedOperands = ["input", "index"];
}

class Named_ScatterLikeOp<string mnemonic, string doc, string rule,
                          string clauses = "", dag parameters = (ins)>
    : Named_ByNameOp<mnemonic, rule # "(operands, toRefs(getDims()))",
        "`over` custom<Entries>($dims) " # clauses,
        [AllElementTypesMatch<["input", "source", "result"]>]> {
  let summary = doc;
  let arguments = !con((ins Named_Tensor:$input, Named_IndicesTensor:$index,
                            Named_Tensor:$source, Named_DimListAttr:$dims),
                       parameters);
  let results = (outs Named_Tensor:$result);
  let promotion = "Exact";
  let combiner = "Sum";
  let addend = "input";
}

def Named_ScatterAddOp : Named_ScatterLikeOp<"scatter_add",
    "Add each element of a source at the position that its index gives",
    "scatterRule"> {
  let description = [{
    All operands have one rank, and the result has exactly the input's names.
    Along the dimension in `over`, `index` and `source` match each other; along
    the rest, all three match. No index may be negative. The order of the
    additions depends on the sizes alone, and f16 and bf16 accumulate in f32.

    ```mlir
    %x = named.zeros : tensor<2x9xf32, #named.dims<N, K>>
    %i = named.zeros : tensor<2x3xi64, #named.dims<N, P>>
    %s = named.ones : tensor<2x3xf32, #named.dims<N, P>>
    %y = named.scatter_add %x, %i, %s over [K]
        : tensor<2x9xf32, #named.dims<N, K>>, tensor<2x3xi64, #named.dims<N, P>>,
          tensor<2x3xf32, #named.dims<N, P>>
        -> tensor<2x9xf32, #named.dims<N, K>>
    ```
  }];
  let batchedOperands = ["input", "index", "source"];
}

def Named_ScatterOp : Named_ScatterLikeOp<"scatter",
    "Write each element of a source at the position that its index gives",
    "scatterRule"> {
  let description = [{
    As `scatter_add`, but an element replaces the input's. Of those with one
    position, the last one counts, and alone gets a gradient.
  }];
  let batchedOperands = ["input", "index", "source"];
  let combiner = "";
  let addend = "";
}

def Named_ScatterReduceOp : Named_ScatterLikeOp<"scatter_reduce",
    "Combine each element of a source with the one that its index points to",
    "scatterRule", "`reduce` $reduce (`exclude_self` $exclude_self^)?",
    (ins StrAttr:$reduce, UnitAttr:$exclude_self)> {
  let description = [{
    As `scatter_add`, by `"sum"`, `"prod"`, `"mean"`, `"amax"` or `"amin"`. With
    `exclude_self`, an element of the input counts only if no index points to it.
    NaN propagates. A mean of integers is rounded down, and i1 has none.

    Elements that tie for a maximum or a minimum share its gradient. As in
    PyTorch, an excluded one that ties takes a share too, which is then dropped.

    ```mlir
    %x = named.zeros : tensor<9xf32, #named.dims<K>>
    %i = named.zeros : tensor<3xi64, #named.dims<P>>
    %s = named.ones : tensor<3xf32, #named.dims<P>>
    %y = named.scatter_reduce %x, %i, %s over [K] reduce "amax" exclude_self
        : tensor<9xf32, #named.dims<K>>, tensor<3xi64, #named.dims<P>>,
          tensor<3xf32, #named.dims<P>> -> tensor<9xf32, #named.dims<K>>
    ```
  }];
  let batchedOperands = ["input", "index", "source"];
  let combiner = "";
  let addend = "";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    bool isMean() { return getReduce() == "mean"; }
    /// How two elements combine; for a mean, before the division.
    Combiner getCombiner();
  }];
}

def Named_IndexAddOp : Named_ScatterLikeOp<"index_add",
    "Add each slice of a source at the position that its index gives",
    "indexAddRule"> {
  let description = [{
    `scatter_add` with an index of rank 0 or 1, which is broadcast over the other
    dimensions.

    ```mlir
    %x = named.zeros : tensor<4x2xf32, #named.dims<K, D>>
    %i = named.zeros : tensor<9xi64, #named.dims<P>>
    %s = named.ones : tensor<9x2xf32, #named.dims<P, D>>
    %y = named.index_add %x, %i, %s over [K]
        : tensor<4x2xf32, #named.dims<K, D>>, tensor<9xi64, #named.dims<P>>,
          tensor<9x2xf32, #named.dims<P, D>>
        -> tensor<4x2xf32, #named.dims<K, D>>
    ```
  }];
  let batchedOperands = ["input", "source"];
}

def Named_OneHotOp : Named_ByNameOp<"one_hot",
    "oneHotRule(operands, getClassesAttr().getInt(), getIntoAttr())",
    "`classes` custom<Extent>($classes) (`into` custom<Entry>($into)^)?"> {
  let summary = "1 at each index along a new last dimension, and 0 elsewhere";
  let description = [{
    The new dimension is unnamed without `into`. No index may be negative.

    ```mlir
    %i = named.zeros : tensor<5xi64, #named.dims<N>>
    %h = named.one_hot %i classes 3 into K
        : tensor<5xi64, #named.dims<N>> -> tensor<5x3xi64, #named.dims<N, K>>
    ```
  }];
  let arguments = (ins Named_IndicesTensor:$index, Variadic<Index>:$extents,
                       I64Attr:$classes, OptionalAttr<Named_NameAttr>:$into);
  let results = (outs Named_IndicesTensor:$result);
  let positionalForm = "withPositions(*this, operands).with(getIntoAttrName(), nullptr)";
}

def Named_MaskedSelectOp : Named_Op<"masked_select",
    "maskedSelectRule(operands)", "", [Named_KeepsElementType]> {
  let summary = "The elements where a mask is true, in row-major order";
  let description = [{
    The input and the mask unify as in a pointwise op. The result has one unnamed
    dimension, whose size only the call knows.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, C>>
    %m = named.ones : tensor<3xi1, #named.dims<C>>
    %s = named.masked_select %x, %m
        : tensor<2x3xf32, #named.dims<N, C>>, tensor<3xi1, #named.dims<C>> -> tensor<?xf32>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_BoolTensor:$mask);
  let results = (outs Named_Tensor:$result);
}

def Named_MaskedScatterOp : Named_Op<"masked_scatter",
    "maskedScatterRule(operands)", "",
    [AllElementTypesMatch<["input", "source", "result"]>]> {
  let summary = "Replace the elements where a mask is true by those of a source";
  let description = [{
    The input and the mask unify as in a pointwise op. The source has any
    dimensions, and both it and the result are taken in row-major order. A source
    with too few elements fails the call.

    ```mlir
    %x = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
    %m = named.ones : tensor<3xi1, #named.dims<C>>
    %s = named.ones : tensor<8xf32>
    %y = named.masked_scatter %x, %m, %s
        : tensor<2x3xf32, #named.dims<N, C>>, tensor<3xi1, #named.dims<C>>, tensor<8xf32>
        -> tensor<2x3xf32, #named.dims<N, C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_BoolTensor:$mask,
                       Named_Tensor:$source);
  let results = (outs Named_Tensor:$result);
  let promotion = "Exact";
}

def Named_NonzeroOp : Named_Op<"nonzero", "nonzeroRule(operands)"> {
  let summary = "The positions of the elements other than 0, in row-major order";
  let description = [{
    The result has a row for each such element, and a column for each dimension
    of the input. Both are unnamed, and only the call knows the number of rows.

    ```mlir
    %x = named.eye : tensor<2x3xf32, #named.dims<N, C>>
    %p = named.nonzero %x : tensor<2x3xf32, #named.dims<N, C>> -> tensor<?x2xi64>
    ```
  }];
  let arguments = (ins Named_Tensor:$input);
  let results = (outs Named_IndicesTensor:$result);
}

def Named_IndexFillOp : Named_ByNameOp<"index_fill",
    "indexFillRule(operands, toRefs(getDims()))",
    "`over` custom<Entries>($dims)", [Named_FillsElements]> {
  let summary = "Replace the elements at some positions of one dimension";
  let description = [{
    `index` has rank 0 or 1, and its name is ignored. A negative index counts
    from the end, and one out of range fails the call. `value` has rank 0.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, C>>
    %i = arith.constant dense<[0, -1]> : tensor<2xi64>
    %v = named.zeros : tensor<f32>
    %f = named.index_fill %x, %i, %v over [C]
        : tensor<2x3xf32, #named.dims<N, C>>, tensor<2xi64>, tensor<f32>
        -> tensor<2x3xf32, #named.dims<N, C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_IndicesTensor:$index,
                       Named_Tensor:$value, Named_DimListAttr:$dims);
  let results = (outs Named_Tensor:$result);
  let promotion = "First";
}

def Named_IndexOp : Named_ByNameOp<"index",
    "indexRule(operands, toRefs(getDims()))", "`over` custom<Entries>($dims)",
    [Named_KeepsElementType]> {
  let summary = "Look up points by an index for each of several dimensions";
  let description = [{
    The indices unify as in `named.add`, and their dimensions take the place of
    the first one in `over`. A negative index counts from the end.

    ```mlir
    %x = named.ones : tensor<2x4x5xf32, #named.dims<C, H, W>>
    %i = named.zeros : tensor<7xi64, #named.dims<P>>
    %p = named.index %x, %i, %i over [H, W]
        : tensor<2x4x5xf32, #named.dims<C, H, W>>, tensor<7xi64, #named.dims<P>>,
          tensor<7xi64, #named.dims<P>> -> tensor<2x7xf32, #named.dims<C, P>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input,
                       Variadic<Named_IndicesTensor>:$indices,
                       Named_DimListAttr:$dims);
  let results = (outs Named_Tensor:$result);
}

def Named_IndexPutOp : Named_ByNameOp<"index_put",
    "indexPutRule(operands, toRefs(getDims()))",
    "`over` custom<Entries>($dims) (`accumulate` $accumulate^)?",
    [AllElementTypesMatch<["input", "source", "result"]>]> {
  let summary = "Write a source at the points that `index` would look up";
  let description = [{
    The source broadcasts to what `named.index` gives, and their names unify.
    Of the elements for one point the last counts, in row-major order; with
    `accumulate`, all are added to the input's.

    ```mlir
    %x = named.zeros : tensor<2x4x5xf32, #named.dims<C, H, W>>
    %i = named.zeros : tensor<7xi64, #named.dims<P>>
    %s = named.ones : tensor<7xf32, #named.dims<P>>
    %y = named.index_put %x, %s, %i, %i over [H, W] accumulate
        : tensor<2x4x5xf32, #named.dims<C, H, W>>, tensor<7xf32, #named.dims<P>>,
          tensor<7xi64, #named.dims<P>>, tensor<7xi64, #named.dims<P>>
        -> tensor<2x4x5xf32, #named.dims<C, H, W>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_Tensor:$source,
                       Variadic<Named_IndicesTensor>:$indices,
                       Named_DimListAttr:$dims, UnitAttr:$accumulate);
  let results = (outs Named_Tensor:$result);
  let promotion = "First";
  let batching = "Decompose";
}

def Named_EmbeddingBagOp : Named_ByNameOp<"embedding_bag", [{
      embeddingBagRule(operands, getPaddingIdx(), getIncludeLastOffset(),
                       getIntoAttr())}],
    [{`mode` $mode (`padding_idx` $padding_idx^)?
      (`include_last_offset` $include_last_offset^)?
      (`into` custom<Entry>($into)^)?}],
    [AllElementTypesMatch<["weight", "result"]>]> {
  let summary = "Look up rows of a matrix, and combine those of each bag";
  let description = [{
    A bag is a run of the vector `indices`, from one of `offsets` up to the next
    one or the end. The offsets start at 0, never decrease, and do not pass the
    end. With `include_last_offset`, the last one is the end, and starts no bag.
    The result has a row for each bag. That dimension is called `into`, or else as
    the offsets' if it has their size.

    The mode is `"sum"`, `"mean"` or `"max"`. A sum may scale each row by one of
    `per_sample_weights`, which match the indices. The row `padding_idx`, which
    may count from the end, is left out, and an empty bag gives 0. As in PyTorch,
    the first maximum gets all of the gradient, and a NaN wins only if it is the
    first in its bag.

    ```mlir
    %table = named.ones : tensor<100x8xf32, #named.dims<V, E>>
    %tokens = named.zeros : tensor<7xi64, #named.dims<T>>
    %offsets = named.arange step 3 : tensor<3xi64, #named.dims<B>>
    %x = named.embedding_bag %table, %tokens, %offsets mode "mean"
        : tensor<100x8xf32, #named.dims<V, E>>, tensor<7xi64, #named.dims<T>>,
          tensor<3xi64, #named.dims<B>> -> tensor<3x8xf32, #named.dims<B, E>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$weight, Named_IndicesTensor:$indices,
                       Named_IndicesTensor:$offsets,
                       Optional<Named_FloatTensor>:$per_sample_weights,
                       StrAttr:$mode, OptionalAttr<I64Attr>:$padding_idx,
                       UnitAttr:$include_last_offset,
                       OptionalAttr<Named_NameAttr>:$into);
  let results = (outs Named_FloatTensor:$result);
  let promotion = "Exact";
  let batching = "Decompose";
  let positionalForm = "withPositions(*this, operands).with(getIntoAttrName(), nullptr)";
  let hasVerifier = 1;
}

#endif // NAMED_DIALECT_NAMED_IR_INDEXINGOPS_TD
