// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that sample from a distribution.

#ifndef NAMED_DIALECT_NAMED_IR_RANDOMOPS_TD
#define NAMED_DIALECT_NAMED_IR_RANDOMOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

// `tensors` are the tensor that the result is like, then the parameters.
class Named_DistributionOp<string mnemonic, string doc, dag tensors,
                   string clauses = "", dag attributes = (ins)>
    : Named_Op<mnemonic,
        "randomRule(operands, " # !size(tensors) # ", getSeedAttr().getInt())",
        "`seed` custom<Extent>($seed) " # clauses,
        [AllElementTypesMatch<[!getdagname(tensors, 0), "result"]>,
         Named_IsRandom]> {
  let summary = doc;
  let promotion = "Exact";
  let arguments = !con(tensors, (ins Variadic<Index>:$extents, I64Attr:$seed),
                       attributes);
  let results = (outs !getdagarg<Type>(tensors, 0):$result);
  let batching = "Broadcast";
  let batchedOperands = [!getdagname(tensors, 0)];
}

def Named_BernoulliOp : Named_DistributionOp<"bernoulli",
    "1 with probability `p`, and otherwise 0",
    (ins Named_Tensor:$like, Named_F64Tensor:$p)> {
  let description = [{
    `p` is from 0 to 1.

    As for all ops that sample from a distribution, the result has the sizes and
    the element type of `like`, whose elements are not read. The parameters
    broadcast over it and unify their names with it, as in `named.expand_as`. One
    that is NaN or outside its domain fails the call, unless the result's type
    says that it is empty. The random bits are those of `named.rand`: they
    depend only on the seed and the element's position, and `seed ?` takes the
    last operand.

    ```mlir
    %x = named.empty : tensor<2x3xi1, #named.dims<N, *>>
    %p = named.constant dense<[0.1, 0.5, 0.9]> : tensor<3xf64, #named.dims<C>>
    %y = named.bernoulli %x, %p seed 42
        : tensor<2x3xi1, #named.dims<N, *>>, tensor<3xf64, #named.dims<C>>
        -> tensor<2x3xi1, #named.dims<N, C>>
    ```
  }];
}

def Named_UniformOp : Named_DistributionOp<"uniform",
    "Uniform random values in [low, high)",
    (ins Named_FloatTensor:$like, Named_F64Tensor:$low, Named_F64Tensor:$high)> {
  let description = [{
    The bounds are in order, finite in the element type, and a finite distance
    apart. A value that would round to `high` becomes `low`.
  }];
}

def Named_NormalOp : Named_DistributionOp<"normal", "Normal random values",
    (ins Named_FloatTensor:$like, Named_F64Tensor:$mean, Named_F64Tensor:$std)> {
  let description = "`std` is 0 or more.";
}

def Named_LogNormalOp : Named_DistributionOp<"log_normal",
    "Random values whose logarithm is normal",
    (ins Named_FloatTensor:$like, Named_F64Tensor:$mean, Named_F64Tensor:$std)> {
  let description = "The parameters are the logarithm's. `std` is over 0.";
}

def Named_ExponentialOp : Named_DistributionOp<"exponential",
    "Exponential random values, of mean 1 / rate",
    (ins Named_FloatTensor:$like, Named_F64Tensor:$rate)> {
  let description = "`rate` is over 0.";
}

def Named_CauchyOp : Named_DistributionOp<"cauchy", "Cauchy random values",
    (ins Named_FloatTensor:$like, Named_F64Tensor:$median,
         Named_F64Tensor:$sigma)> {
  let description = "`sigma`, half the interquartile range, is over 0.";
}

def Named_GeometricOp : Named_DistributionOp<"geometric",
    "The number of trials up to the first success, from 1",
    (ins Named_NumberTensor:$like, Named_F64Tensor:$p)> {
  let description = [{
    `p`, the probability of a success, is strictly between 0 and 1. A number too
    large for an integer type becomes the type's greatest.
  }];
}

def Named_RandintOp : Named_DistributionOp<"randint",
    "Uniform random integers in [low, high)",
    (ins Named_Tensor:$like, Named_IndicesTensor:$low, Named_IndicesTensor:$high),
    "(`unbounded` $unbounded^)?", (ins UnitAttr:$unbounded)> {
  let description = [{
    The range is not empty, and the element type holds all of it; a float type
    with `p` bits of precision holds the integers from -2^p to 2^p. With
    `unbounded`, the elements of `high` are ignored, and the range includes the
    greatest integer that the type holds.
  }];
}

def Named_DropoutOp : Named_DistributionOp<"dropout",
    "0 with probability `p`, and otherwise input / (1 - p)",
    (ins Named_FloatTensor:$input, Named_F64Tensor:$p)> {
  let description = [{
    `p` is from 0 to 1. An element that is dropped is 0 even if it was infinite
    or NaN.
  }];
}

def Named_MultinomialOp : Named_ByNameOp<"multinomial", [{
      multinomialRule(operands, toRefs(getDims()), getSamplesAttr().getInt(),
                      getReplacement(), getSeedAttr().getInt(), getIntoAttr())}],
    [{`over` custom<Entries>($dims) `samples` custom<Extent>($samples)
      (`replacement` $replacement^)? `seed` custom<Extent>($seed)
      (`into` custom<Entry>($into)^)?}],
    [Named_IsRandom]> {
  let summary = "Random classes, each as likely as the input says";
  let description = [{
    The classes are the dimension in `over`. One or more samples take its place,
    and are unnamed without `into`. Without `replacement`, no class is drawn
    twice. The probabilities need not sum to 1. It fails the call if one is
    negative or not finite, or if too few are over 0 to draw the samples.

    ```mlir
    %p = named.ones : tensor<2x9xf32, #named.dims<N, V>>
    %i = named.multinomial %p over [V] samples 3 seed 42 into S
        : tensor<2x9xf32, #named.dims<N, V>> -> tensor<2x3xi64, #named.dims<N, S>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input, Variadic<Index>:$extents,
                       Named_DimListAttr:$dims, I64Attr:$samples,
                       UnitAttr:$replacement, I64Attr:$seed,
                       OptionalAttr<Named_NameAttr>:$into);
  let results = (outs Named_IndicesTensor:$result);
  let promotion = "Exact";
  let positionalForm = "withPositions(*this, operands).with(getIntoAttrName(), nullptr)";
}

#endif // NAMED_DIALECT_NAMED_IR_RANDOMOPS_TD
