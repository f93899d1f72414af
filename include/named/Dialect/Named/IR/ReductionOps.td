// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that combine the elements along some dimensions.

#ifndef NAMED_DIALECT_NAMED_IR_REDUCTIONOPS_TD
#define NAMED_DIALECT_NAMED_IR_REDUCTIONOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

defvar Named_OverForm = "withPositions(*this, operands, getDimsAttrName())";
defvar Named_OverClauses =
    "(`over` custom<Entries>($dims)^)? (`keepdim` $keepdim^)?";
defvar Named_OverArguments =
    (ins OptionalAttr<Named_DimListAttr>:$dims, UnitAttr:$keepdim);

class Named_ReductionOp<string mnemonic, string doc, Type type,
                        string clauses = "", dag parameters = (ins)>
    : Named_ByNameOp<mnemonic,
        "reductionRule(operands, toOptionalRefs(getDimsAttr()), getKeepdim())",
        Named_OverClauses # clauses, Named_OverForm, [Named_KeepsElementType]> {
  let summary = doc;
  let arguments = !con((ins type:$input), Named_OverArguments, parameters);
  let results = (outs type:$result);
}

let promotion = "Wide" in
def Named_SumOp : Named_ReductionOp<"sum", "Sum", Named_NumberTensor> {
  let description = [{
    As in all reductions, the dimensions in `over`, or without that clause all
    of them, leave the result. With `keepdim` they stay, at size 1. f16 and bf16
    accumulate in f32; integers accumulate in their own type.

    ```mlir
    %x = named.ones : tensor<2x3x4xf32, #named.dims<N, C, W>>
    %s = named.sum %x over [C, 2] keepdim
        : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x1x1xf32, #named.dims<N, C, W>>
    ```
  }];
}
let promotion = "Wide" in
def Named_ProdOp : Named_ReductionOp<"prod", "Product", Named_NumberTensor>;
let promotion = "Exact" in
def Named_MeanOp : Named_ReductionOp<"mean", "Mean", Named_FloatTensor>;
def Named_LogSumExpOp : Named_ReductionOp<"logsumexp",
    "log(sum(exp(x))), without overflow", Named_FloatTensor>;

class Named_SpreadOp<string mnemonic, string doc>
    : Named_ReductionOp<mnemonic, doc, Named_FloatTensor,
        "(`correction` custom<Float>($correction)^)?",
        (ins DefaultValuedOptionalAttr<F64Attr, "1.0">:$correction)> {
  let promotion = "Exact";
  let description = "Divides by the count less `correction`, by default 1.";
}
def Named_VarOp : Named_SpreadOp<"var", "Variance">;
def Named_StdOp : Named_SpreadOp<"std", "Standard deviation">;

class Named_ExtremumOp<string mnemonic, string doc>
    : Named_ByNameOp<mnemonic, [{
        extremumRule(operands, toOptionalRefs(getDimsAttr()), getKeepdim(),
                     getNumResults())}],
        Named_OverClauses, Named_OverForm, [Named_KeepsElementType]> {
  let summary = doc;
  let description = [{
    NaN wins. An optional second result gives the index of the first such
    element, row-major over the reduced dimensions. Those may not be empty.
  }];
  let arguments = !con((ins Named_Tensor:$input), Named_OverArguments);
  let results = (outs Named_Tensor:$result,
                      Optional<Named_IndicesTensor>:$indices);
}
def Named_MaxOp : Named_ExtremumOp<"max", "Greatest element">;
def Named_MinOp : Named_ExtremumOp<"min", "Least element">;

class Named_AlongOp<string mnemonic, string doc, string rule, Type type>
    : Named_ByNameOp<mnemonic, rule # "(operands, toRefs(getDims()))",
        "`over` custom<Entries>($dims)", Named_OverForm,
        [Named_KeepsElementType]> {
  let summary = doc;
  let arguments = (ins type:$input, Named_DimListAttr:$dims);
  let results = (outs type:$result);
}
let promotion = "Wide" in
def Named_CumsumOp : Named_AlongOp<"cumsum",
    "Running sum along one dimension", "scanRule", Named_NumberTensor>;
let promotion = "Exact" in
def Named_SoftmaxOp : Named_AlongOp<"softmax",
    "exp(x) over its sum along some dimensions", "normalizationRule",
    Named_FloatTensor>;
let promotion = "Exact" in
def Named_LogSoftmaxOp : Named_AlongOp<"log_softmax",
    "The logarithm of `softmax`", "normalizationRule", Named_FloatTensor>;

#endif // NAMED_DIALECT_NAMED_IR_REDUCTIONOPS_TD
