// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reductions, scans and softmax.

#ifndef NAMED_DIALECT_NAMED_IR_REDUCTIONOPS_TD
#define NAMED_DIALECT_NAMED_IR_REDUCTIONOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

defvar Named_OverClauses =
    "(`over` custom<Entries>($dims)^)? (`keepdim` $keepdim^)?";
defvar Named_OverArguments =
    (ins OptionalAttr<Named_DimListAttr>:$dims, UnitAttr:$keepdim);

class Named_ReductionOp<string mnemonic, string doc, Type type,
                        string clauses = "", dag parameters = (ins),
                        list<Trait> traits = []>
    : Named_ByNameOp<mnemonic,
        "reductionRule(operands, toOptionalRefs(getDimsAttr()), getKeepdim())",
        Named_OverClauses # clauses,
        [Named_KeepsElementType] # traits> {
  let summary = doc;
  let arguments = !con((ins type:$input), Named_OverArguments, parameters);
  let results = (outs type:$result);
}

class Named_SumLikeOp<string mnemonic, string doc, Type type,
                    string clauses = "", dag parameters = (ins)>
    : Named_ReductionOp<mnemonic, doc, type, clauses, parameters,
                        [Named_SumLike]>;

let promotion = "Wide", combiner = "Sum" in
def Named_SumOp : Named_SumLikeOp<"sum", "Sum", Named_NumberTensor> {
  let computation = "Sum";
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
let promotion = "Wide", combiner = "Sum" in
def Named_NanSumOp : Named_SumLikeOp<"nansum", "Sum, with NaN counted as 0",
                                   Named_NumberTensor> {
  let computation = "Sum";
}
let promotion = "Wide", combiner = "Prod" in
def Named_ProdOp : Named_SumLikeOp<"prod", "Product", Named_NumberTensor>;
let promotion = "Exact" in
def Named_MeanOp : Named_ReductionOp<"mean", "Mean", Named_FloatTensor>;
def Named_LogSumExpOp : Named_SumLikeOp<"logsumexp",
    "log(sum(exp(x))), without overflow", Named_FloatTensor>;

def Named_NormOp : Named_ByNameOp<"norm", [{
      getP().isInfinity() || getP().convertToDouble() < 0
          ? extremumRule(operands, toOptionalRefs(getDimsAttr()), getKeepdim(), 1)
          : reductionRule(operands, toOptionalRefs(getDimsAttr()), getKeepdim())}],
    !strconcat(Named_OverClauses, " (`p` custom<Float>($p)^)?"),
    [Named_KeepsElementType, Named_SumLike]> {
  let summary = "The p-norm of the elements, by default Euclidean";
  let description = [{
    `sum(abs(x) ** p) ** (1 / p)`. For `p 0` it counts the elements that are not
    0, and for `inf` and `-inf` it is the greatest and least magnitude. An
    infinite or negative `p` needs an element.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, C>>
    %n = named.norm %x over [C] p 1
        : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2xf32, #named.dims<N>>
    ```
  }];
  let arguments = !con((ins Named_FloatTensor:$input), Named_OverArguments,
                       (ins DefaultValuedOptionalAttr<F64Attr, "2.0">:$p));
  let results = (outs Named_FloatTensor:$result);
  let promotion = "Exact";
}

class Named_LogicalReductionOp<string mnemonic, string doc>
    : Named_ByNameOp<mnemonic,
        "reductionRule(operands, toOptionalRefs(getDimsAttr()), getKeepdim())",
        Named_OverClauses> {
  let summary = doc;
  let description = "An element is true if it is not 0, as NaN is.";
  let arguments = !con((ins Named_Tensor:$input), Named_OverArguments);
  let results = (outs Named_BoolTensor:$result);
}
let combiner = "Max" in
def Named_AnyOp : Named_LogicalReductionOp<"any", "Whether some element is true">;
let combiner = "Min" in
def Named_AllOp : Named_LogicalReductionOp<"all", "Whether every element is true">;

class Named_VarianceOp<string mnemonic, string doc>
    : Named_ReductionOp<mnemonic, doc, Named_FloatTensor,
        "(`correction` custom<Float>($correction)^)?",
        (ins DefaultValuedOptionalAttr<F64Attr, "1.0">:$correction)> {
  let promotion = "Exact";
  let description = "Divides by the count less `correction`, by default 1.";
}
def Named_VarOp : Named_VarianceOp<"var", "Variance">;
def Named_StdOp : Named_VarianceOp<"std", "Standard deviation">;

defvar Named_ValuesAndIndices =
    (outs Named_Tensor:$result, Optional<Named_IndicesTensor>:$indices);

// A reduction that selects an element.
class Named_SelectingOp<string mnemonic, string doc, code rule = [{
        extremumRule(operands, toOptionalRefs(getDimsAttr()), getKeepdim(),
                     getNumResults())}], string clauses = "">
    : Named_ByNameOp<mnemonic, rule, !strconcat(clauses, Named_OverClauses),
                     [Named_KeepsElementType]> {
  let summary = doc;
  let arguments = !con((ins Named_Tensor:$input), Named_OverArguments);
  let results = Named_ValuesAndIndices;
}

let description = [{
    Propagates NaN. An optional second result gives the index of the first
    such element, row-major over the reduced dimensions. Those may not be empty.
  }] in {
let combiner = "Max" in
def Named_MaxOp : Named_SelectingOp<"max", "Maximum">;
let combiner = "Min" in
def Named_MinOp : Named_SelectingOp<"min", "Minimum">;
}

def Named_KthValueOp : Named_SelectingOp<"kthvalue", "The k-th smallest element", [{
      orderRule(operands, toOptionalRefs(getDimsAttr()), getKeepdim(),
                getKAttr().getInt(), getNumResults())}],
    "`k` custom<Extent>($k)"> {
  let description = [{
    `k` counts from 1. NaN is the greatest, and equal elements keep their order.
    An optional second result gives the index, as that of `max` does.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, C>>
    %v, %i = named.kthvalue %x k 2 over [C] : tensor<2x3xf32, #named.dims<N, C>>
        -> tensor<2xf32, #named.dims<N>>, tensor<2xi64, #named.dims<N>>
    ```
  }];
  let arguments = !con((ins Named_Tensor:$input, Variadic<Index>:$extents,
                            I64Attr:$k), Named_OverArguments);
}
def Named_MedianOp : Named_SelectingOp<"median", "Median"> {
  let description = [{
    The `kthvalue` in the middle, or the lower of two. If there is a NaN, it is
    the first of those.
  }];
}
def Named_NanMedianOp : Named_SelectingOp<"nanmedian",
    "Median, ignoring NaN"> {
  let description = [{
    The `median` of the elements that are not NaN, or the first element if all
    are.
  }];
}
def Named_ModeOp : Named_SelectingOp<"mode", "Most frequent value"> {
  let description = [{
    The smallest of the most frequent values; no two NaNs are equal. An optional
    second result gives the index of its last occurrence.
  }];
}

class Named_ScanLikeOp<string mnemonic, string doc, string rule, Type type>
    : Named_ByNameOp<mnemonic, rule # "(operands, toRefs(getDims()))",
        "`over` custom<Entries>($dims)",
        [Named_KeepsElementType]> {
  let computation = "Mix";
  let summary = doc;
  let arguments = (ins type:$input, Named_DimListAttr:$dims);
  let results = (outs type:$result);
}
let promotion = "Wide" in
def Named_CumsumOp : Named_ScanLikeOp<"cumsum",
    "Cumulative sum along one dimension", "scanRule", Named_NumberTensor>;
let promotion = "Wide" in
def Named_CumprodOp : Named_ScanLikeOp<"cumprod",
    "Cumulative product along one dimension", "scanRule", Named_NumberTensor>;
let promotion = "Exact" in
def Named_LogCumsumExpOp : Named_ScanLikeOp<"logcumsumexp",
    "log(cumsum(exp(x))), without overflow", "scanRule", Named_FloatTensor>;

class Named_RunningExtremumOp<string mnemonic, string doc>
    : Named_ByNameOp<mnemonic,
        "scanRule(operands, toRefs(getDims()), getNumResults())",
        "`over` custom<Entries>($dims)",
        [Named_KeepsElementType]> {
  let computation = "Mix";
  let summary = doc;
  let description = [{
    Propagates NaN. An optional second result gives the index of the last such
    element so far.
  }];
  let arguments = (ins Named_Tensor:$input, Named_DimListAttr:$dims);
  let results = Named_ValuesAndIndices;
}
def Named_CummaxOp : Named_RunningExtremumOp<"cummax",
    "Cumulative maximum along one dimension">;
def Named_CumminOp : Named_RunningExtremumOp<"cummin",
    "Cumulative minimum along one dimension">;

let promotion = "Exact" in
def Named_SoftmaxOp : Named_ScanLikeOp<"softmax",
    "exp(x) over its sum along some dimensions", "normalizationRule",
    Named_FloatTensor> {
  let computation = "Softmax";
}
let promotion = "Exact" in
def Named_LogSoftmaxOp : Named_ScanLikeOp<"log_softmax",
    "The logarithm of `softmax`", "normalizationRule", Named_FloatTensor> {
  let computation = "LogSoftmax";
}

#endif // NAMED_DIALECT_NAMED_IR_REDUCTIONOPS_TD
