// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that replace or keep the elements that another tensor points out.

#ifndef NAMED_DIALECT_NAMED_IR_MASKOPS_TD
#define NAMED_DIALECT_NAMED_IR_MASKOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

defvar Named_FillsElements = AllElementTypesMatch<["input", "value", "result"]>;

def Named_MaskedFillOp : Named_Op<"masked_fill", "maskedFillRule(operands)", "",
    [Named_FillsElements]> {
  let summary = "Replace the elements where a mask is true";
  let description = [{
    The input and the mask unify as in a pointwise op, but the mask may not have
    more dimensions. `value` has rank 0.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, C>>
    %m = named.ones : tensor<3xi1, #named.dims<C>>
    %v = named.zeros : tensor<f32>
    %f = named.masked_fill %x, %m, %v
        : tensor<2x3xf32, #named.dims<N, C>>, tensor<3xi1, #named.dims<C>>, tensor<f32>
        -> tensor<2x3xf32, #named.dims<N, C>>
    ```
  }];
  let arguments =
      (ins Named_Tensor:$input, Named_BoolTensor:$mask, Named_Tensor:$value);
  let results = (outs Named_Tensor:$result);
  let promotion = "First";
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

def Named_IndexFillOp : Named_ByNameOp<"index_fill",
    "indexFillRule(operands, toRefs(getDims()))",
    "`over` custom<Entries>($dims)",
    "withPositions(*this, operands, getDimsAttrName())", [Named_FillsElements]> {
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

#endif // NAMED_DIALECT_NAMED_IR_MASKOPS_TD
