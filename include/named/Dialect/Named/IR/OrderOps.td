// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that sort, or search what is sorted.

#ifndef NAMED_DIALECT_NAMED_IR_ORDEROPS_TD
#define NAMED_DIALECT_NAMED_IR_ORDEROPS_TD

include "named/Dialect/Named/IR/OpBase.td"

class Named_SortingOp<string mnemonic, code rule, string clauses>
    : Named_ByNameOp<mnemonic, rule, clauses,
        [Named_KeepsElementType]> {
  let computation = "Mix";
  let results =
      (outs Named_Tensor:$result, Optional<Named_IndicesTensor>:$indices);
}

def Named_SortOp : Named_SortingOp<"sort",
    "scanRule(operands, toRefs(getDims()), getNumResults())",
    "`over` custom<Entries>($dims) (`descending` $descending^)?"> {
  let summary = "Sort along one dimension";
  let description = [{
    NaN is the greatest, and the two zeros are equal. Equal elements keep their
    order, with `descending` too. An optional second result gives the position
    that each element came from.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, C>>
    %v, %i = named.sort %x over [C] descending : tensor<2x3xf32, #named.dims<N, C>>
        -> tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xi64, #named.dims<N, C>>
    ```
  }];
  let arguments =
      (ins Named_Tensor:$input, Named_DimListAttr:$dims, UnitAttr:$descending);
}

def Named_TopKOp : Named_SortingOp<"topk", [{
      topKRule(operands, toRefs(getDims()), getKAttr().getInt(),
               getNumResults())}],
    "`k` custom<Extent>($k) `over` custom<Entries>($dims) (`least` $least^)?"> {
  let summary = "The k largest elements along one dimension";
  let description = [{
    The first `k` of a descending `sort` or, with `least`, of an ascending one.

    ```mlir
    %x = named.ones : tensor<2x9xf32, #named.dims<N, C>>
    %v, %i = named.topk %x k 3 over [C] : tensor<2x9xf32, #named.dims<N, C>>
        -> tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xi64, #named.dims<N, C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents, I64Attr:$k,
                       Named_DimListAttr:$dims, UnitAttr:$least);
}

def Named_SearchSortedOp : Named_ByNameOp<"searchsorted",
    "searchRule(operands, toRefs(getDims()))",
    "`over` custom<Entries>($dims) (`right` $right^)?",
    [AllElementTypesMatch<["input", "values"]>]> {
  let summary = "How many elements of a sorted line are less than each value";
  let description = [{
    A binary search along the dimension in `over`, in which the input ascends as
    after `named.sort`. The values have the input's rank, and match its other
    dimensions. The result has their dimensions. With `right`, equal elements
    count too.

    ```mlir
    %edges = named.arange : tensor<9xf32, #named.dims<K>>
    %v = named.ones : tensor<4xf32, #named.dims<P>>
    %i = named.searchsorted %edges, %v over [K]
        : tensor<9xf32, #named.dims<K>>, tensor<4xf32, #named.dims<P>>
        -> tensor<4xi64, #named.dims<P>>
    ```
  }];
  let arguments = (ins Named_NumberTensor:$input, Named_NumberTensor:$values,
                       Named_DimListAttr:$dims, UnitAttr:$right);
  let results = (outs Named_IndicesTensor:$result);
  let batchedOperands = ["input", "values"];
}

#endif // NAMED_DIALECT_NAMED_IR_ORDEROPS_TD
