// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Matmul and other contractions.

#ifndef NAMED_DIALECT_NAMED_IR_CONTRACTIONOPS_TD
#define NAMED_DIALECT_NAMED_IR_CONTRACTIONOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

let promotion = "Exact" in {

def Named_MatmulOp : Named_Op<"matmul", "matmulRule(operands)", "",
                              [SameOperandsAndResultElementType]> {
  let computation = "Contract";
  let summary = "Matrix multiplication, for operands of any rank from 1";
  let description = [{
    PyTorch's `matmul`, and so also its `mm`, `mv`, `dot` and `bmm`. Dimensions
    before the last two are batch dimensions, which unify as in `named.add`.
    Summing over two different names is a warning.

    ```mlir
    %x = named.ones : tensor<8x2x3xf32, #named.dims<B, N, K>>
    %w = named.ones : tensor<3x5xf32, #named.dims<K, M>>
    %y = named.matmul %x, %w
        : tensor<8x2x3xf32, #named.dims<B, N, K>>, tensor<3x5xf32, #named.dims<K, M>>
        -> tensor<8x2x5xf32, #named.dims<B, N, M>>
    ```
  }];
  let arguments = (ins Named_NumberTensor:$lhs, Named_NumberTensor:$rhs);
  let results = (outs Named_NumberTensor:$result);
  let batching = "Contraction";
  let combiner = "Sum";
}

def Named_AddmmOp : Named_Op<"addmm", "addmmRule(operands)", [{
      oilist(`beta` custom<Float>($beta) | `alpha` custom<Float>($alpha))}],
    [SameOperandsAndResultElementType]> {
  let computation = "Contract";
  let summary = "beta * addend + alpha * matmul(lhs, rhs)";
  let description = [{
    Takes the ranks that `named.matmul` does, and so is also PyTorch's `addmv`
    and `baddbmm`. The addend broadcasts to the matmul, and their names unify.
    Both factors are 1 by default. With `beta 0` the addend's values are not
    read.
  }];
  let arguments = (ins Named_NumberTensor:$addend, Named_NumberTensor:$lhs,
                       Named_NumberTensor:$rhs, OptionalAttr<F64Attr>:$beta,
                       OptionalAttr<F64Attr>:$alpha);
  let results = (outs Named_NumberTensor:$result);
  let hasVerifier = 1;
}

def Named_CdistOp : Named_Op<"cdist", "cdistRule(operands)",
    "(`p` custom<Float>($p)^)? (`by_product` $by_product^)? "
    "(`by_differences` $by_differences^)?",
    [SameOperandsAndResultElementType]> {
  let summary = "Distance between each row of `lhs` and each row of `rhs`";
  let description = [{
    In the `p`-norm, from 0 to `inf`; by default Euclidean. That one is computed
    from a matmul if either operand has over 25 rows, as in PyTorch,
    which is faster but loses small distances between large rows. `by_product`
    forces this, and `by_differences` forbids it.
  }];
  let arguments = (ins Named_FloatTensor:$lhs, Named_FloatTensor:$rhs,
                       DefaultValuedOptionalAttr<F64Attr, "2.0">:$p,
                       UnitAttr:$by_product, UnitAttr:$by_differences);
  let useCustomPropertiesEncoding = 1;
  let results = (outs Named_FloatTensor:$result);
  let hasVerifier = 1;
  let batching = "Broadcast";
}

def Named_PdistOp : Named_ByNameOp<"pdist", "pdistRule(operands, getIntoAttr())",
    "(`p` custom<Float>($p)^)? (`into` custom<Entry>($into)^)?",
    [Named_KeepsElementType]> {
  let summary = "Distance between each pair of rows of a matrix";
  let description = [{
    What `named.cdist` gives above its diagonal, `by_differences` and in row-major
    order. The one dimension of the result is unnamed without `into`.

    ```mlir
    %x = named.ones : tensor<4x3xf32, #named.dims<N, D>>
    %d = named.pdist %x p 1.0 into pair
        : tensor<4x3xf32, #named.dims<N, D>> -> tensor<6xf32, #named.dims<pair>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input,
                       DefaultValuedOptionalAttr<F64Attr, "2.0">:$p,
                       OptionalAttr<Named_NameAttr>:$into);
  let results = (outs Named_FloatTensor:$result);
  let batching = "Decompose";
  let positionalForm = "withPositions(*this, operands).with(getIntoAttrName(), nullptr)";
  let hasVerifier = 1;
}

def Named_ContractOp : Named_ByNameOp<"contract",
    "contractRule(operands, toPairs(getOver()))", "`over` custom<Pairs>($over)",
    [SameOperandsAndResultElementType]> {
  let computation = "Contract";
  let summary = "Multiply two fully named tensors, and sum over some names";
  let description = [{
    `over` lists names, or pairs `A = B` of a name in each operand. Remaining
    names that both operands have are batch dimensions; no size broadcasts. The
    result has the first operand's remaining dimensions, then the second's new
    ones.

    ```mlir
    %q = named.ones : tensor<5x2x8xf32, #named.dims<T, H, D>>
    %k = named.ones : tensor<2x7x8xf32, #named.dims<H, S, D>>
    %s = named.contract %q, %k over [D]
        : tensor<5x2x8xf32, #named.dims<T, H, D>>, tensor<2x7x8xf32, #named.dims<H, S, D>>
        -> tensor<5x2x7xf32, #named.dims<T, H, S>>
    ```
  }];
  let arguments = (ins Named_NumberTensor:$lhs, Named_NumberTensor:$rhs,
                       Named_PairListAttr:$over);
  let results = (outs Named_NumberTensor:$result);
  let positionalForm = "asTensordot(getContext(), signature)";
  let batching = "Contraction";
  let combiner = "Sum";
}

def Named_TensordotOp : Named_ByNameOp<"tensordot",
    "tensordotRule(operands, toPairs(getOver()), toPairs(getBatchAttr()))",
    "`over` custom<Pairs>($over) (`batch` custom<Pairs>($batch)^)?",
    [SameOperandsAndResultElementType]> {
  let computation = "Contract";
  let summary = "`contract` with every pair of dimensions spelled out";
  let description = [{
    Needs no names, and batches only over the pairs in `batch`. Erasure turns
    `contract` into this op.

    ```mlir
    %q = named.ones : tensor<5x2x8xf32>
    %k = named.ones : tensor<2x7x8xf32>
    %s = named.tensordot %q, %k over [2 = 2] batch [1 = 0]
        : tensor<5x2x8xf32>, tensor<2x7x8xf32> -> tensor<5x2x7xf32>
    ```
  }];
  let arguments = (ins Named_NumberTensor:$lhs, Named_NumberTensor:$rhs,
                       Named_PairListAttr:$over,
                       OptionalAttr<Named_PairListAttr>:$batch);
  let results = (outs Named_NumberTensor:$result);
  let positionalForm = "asTensordot(getContext(), signature)";
  let batching = "Contraction";
  let combiner = "Sum";
}

} // let promotion

def Named_EinsumOp : Named_Op<"einsum",
    "einsumProductRule(operands, getEquation())", "`by` $equation",
    [SameOperandsAndResultElementType, Named_SumLike]> {
  let computation = "Contract";
  let summary = "Multiply any number of tensors and sum, as an equation says";
  let description = [{
    The equation is PyTorch's. Dimensions under one letter, or at one place from
    the end of `...`, match, and a static size 1 broadcasts to those of other
    operands. A letter that a word repeats takes a diagonal. What the result
    lacks is summed. Without `->`, the result has `...` and then the letters
    that occur once, in ASCII order.

    The operands are multiplied in pairs, in an order chosen from their static
    sizes.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, K>>
    %w = named.ones : tensor<3x5xf32, #named.dims<K, M>>
    %y = named.einsum %x, %w by "ij,jk->ki"
        : tensor<2x3xf32, #named.dims<N, K>>, tensor<3x5xf32, #named.dims<K, M>>
        -> tensor<5x2xf32, #named.dims<M, N>>
    ```
  }];
  let arguments = (ins Variadic<Named_NumberTensor>:$inputs, StrAttr:$equation);
  let results = (outs Named_NumberTensor:$result);
  let batching = "Contraction";
  let combiner = "Sum";
}

#endif // NAMED_DIALECT_NAMED_IR_CONTRACTIONOPS_TD
