// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The layers of a network: normalisation, attention and losses.

#ifndef NAMED_DIALECT_NAMED_IR_LAYEROPS_TD
#define NAMED_DIALECT_NAMED_IR_LAYEROPS_TD

include "named/Dialect/Named/IR/OpBase.td"

// Its kind tells front ends not to cast it.
def Named_AttentionMask : Named_TensorOf<"ShapeOnly", Named_Floats # [I1],
                                         "f16, bf16, f32, f64 or i1">;

defvar Named_EpsAttr = DefaultValuedOptionalAttr<F64Attr, "1e-5">;

let promotion = "Exact" in {

def Named_LayerNormOp : Named_ByNameOp<"layer_norm",
    "layerNormRule(operands, toRefs(getDims()), getSizes())",
    [{`over` custom<Entries>($dims) (`sizes` $sizes^)?
      (`eps` custom<Float>($eps)^)?}],
    [SameOperandsAndResultElementType]> {
  let computation = "Mix";
  let summary = "(x - mean) / sqrt(variance + eps) * weight + bias";
  let description = [{
    The mean and the variance, without correction, are over the dimensions in
    `over`, which may lie anywhere. A weight and then a bias may follow the
    input; their dimensions match those in the order listed. `sizes` gives sizes
    that they must have, or -1 for any. `eps` is by default 1e-5.

    ```mlir
    %x = named.ones : tensor<5x8xf32, #named.dims<T, E>>
    %w = named.ones : tensor<8xf32, #named.dims<E>>
    %y = named.layer_norm %x, %w over [E] eps 1.0e-6
        : tensor<5x8xf32, #named.dims<T, E>>, tensor<8xf32, #named.dims<E>>
        -> tensor<5x8xf32, #named.dims<T, E>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input,
                       Variadic<Named_FloatTensor>:$affine,
                       Named_DimListAttr:$dims,
                       OptionalAttr<DenseI64ArrayAttr>:$sizes,
                       Named_EpsAttr:$eps);
  let results = (outs Named_FloatTensor:$result);
}

def Named_RmsNormOp : Named_ByNameOp<"rms_norm",
    "layerNormRule(operands, toRefs(getDims()), getSizes())",
    [{`over` custom<Entries>($dims) (`sizes` $sizes^)?
      (`eps` custom<Float>($eps)^)?}],
    [SameOperandsAndResultElementType]> {
  let computation = "Mix";
  let summary = "x / sqrt(mean(x * x) + eps) * weight";
  let description = [{
    The clauses and the optional weight are those of `named.layer_norm`. `eps` is
    by default the machine epsilon of f64 for that type, and else that of f32.

    ```mlir
    %x = named.ones : tensor<5x8xf32, #named.dims<T, E>>
    %y = named.rms_norm %x over [E] eps 1.0e-6 : tensor<5x8xf32, #named.dims<T, E>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input,
                       Optional<Named_FloatTensor>:$weight,
                       Named_DimListAttr:$dims,
                       OptionalAttr<DenseI64ArrayAttr>:$sizes,
                       OptionalAttr<F64Attr>:$eps);
  let results = (outs Named_FloatTensor:$result);
}

def Named_BatchNormOp : Named_ByNameOp<"batch_norm",
    "batchNormRule(operands, toRefs(getChannel()))",
    "`channel` custom<Entries>($channel) (`eps` custom<Float>($eps)^)?",
    [SameOperandsAndResultElementType]> {
  let summary = "Normalise each channel by a given mean and variance";
  let description = [{
    The formula of `named.layer_norm`, as in inference. A weight and then a bias
    may follow the statistics. All are vectors that match the channel.

    ```mlir
    %x = named.ones : tensor<4x4x3xf32, #named.dims<H, W, C>>
    %s = named.ones : tensor<3xf32, #named.dims<C>>
    %y = named.batch_norm %x, %s, %s channel [C]
        : tensor<4x4x3xf32, #named.dims<H, W, C>>, tensor<3xf32, #named.dims<C>>,
          tensor<3xf32, #named.dims<C>> -> tensor<4x4x3xf32, #named.dims<H, W, C>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input, Named_FloatTensor:$mean,
                       Named_FloatTensor:$variance,
                       Variadic<Named_FloatTensor>:$affine,
                       Named_DimListAttr:$channel, Named_EpsAttr:$eps);
  let results = (outs Named_FloatTensor:$result);
}

def Named_GroupNormOp : Named_ByNameOp<"group_norm",
    "groupNormRule(operands, toRefs(getChannel()), toRefs(getDims()), getGroups())",
    [{`channel` custom<Entries>($channel) `groups` $groups
      `over` custom<Entries>($dims) (`eps` custom<Float>($eps)^)?}],
    [SameOperandsAndResultElementType]> {
  let computation = "Mix";
  let summary = "Normalise each group of channels";
  let description = [{
    The formula of `named.layer_norm`, over the consecutive channels of a group
    and the dimensions in `over`. A weight and then a bias may follow the input.
    Both are vectors that match the channel.

    ```mlir
    %x = named.ones : tensor<2x6x5xf32, #named.dims<N, C, W>>
    %y = named.group_norm %x channel [C] groups 3 over [W]
        : tensor<2x6x5xf32, #named.dims<N, C, W>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input,
                       Variadic<Named_FloatTensor>:$affine,
                       Named_DimListAttr:$channel, Named_DimListAttr:$dims,
                       I64Attr:$groups, Named_EpsAttr:$eps);
  let results = (outs Named_FloatTensor:$result);
}

def Named_AttentionOp : Named_Op<"attention",
    "attentionRule(operands, getCausal())",
    "(`scale` custom<Float>($scale)^)? (`causal` $causal^)?",
    [AllElementTypesMatch<["query", "key", "value", "result"]>]> {
  let computation = "Attention";
  let summary = "softmax(scale * query @ transpose(key) + mask) @ value";
  let description = [{
    For a query `[..., L, E]`, a key `[..., S, E]` and a value `[..., S, V]`,
    the result is `[..., L, V]`. The batch dimensions unify as in `named.add`.
    `L` and `S` may have one name. `scale` is by default `1 / sqrt(E)`.

    The optional mask broadcasts to `[..., L, S]`, and matches those names. A
    float mask is added; an i1 mask is true where a query may see a key. With
    `causal`, query `i` sees no key past `i`. A query that sees none gives 0.

    ```mlir
    %q = named.ones : tensor<2x5x8xf32, #named.dims<H, T, D>>
    %k = named.ones : tensor<2x7x8xf32, #named.dims<H, S, D>>
    %y = named.attention %q, %k, %k causal
        : tensor<2x5x8xf32, #named.dims<H, T, D>>, tensor<2x7x8xf32, #named.dims<H, S, D>>,
          tensor<2x7x8xf32, #named.dims<H, S, D>> -> tensor<2x5x8xf32, #named.dims<H, T, D>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$query, Named_FloatTensor:$key,
                       Named_FloatTensor:$value,
                       Optional<Named_AttentionMask>:$mask,
                       OptionalAttr<F64Attr>:$scale, UnitAttr:$causal);
  let results = (outs Named_FloatTensor:$result);
  let batching = "Broadcast";
  let batchedOperands = ["query"];
}

} // let promotion

defvar Named_LossClauses = "(`mean` $mean^)? (`sum` $sum^)?";
defvar Named_LossArguments = (ins UnitAttr:$mean, UnitAttr:$sum);

def Named_MseLossOp : Named_Op<"mse_loss",
    "pointwiseLossRule(operands, getMean() || getSum())", Named_LossClauses,
    [SameOperandsAndResultElementType]> {
  let summary = "Squared difference between an input and a target";
  let description = [{
    The operands unify as in `named.add`. As in all losses, `mean` or `sum`
    combines all elements, after the names are checked.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, C>>
    %l = named.mse_loss %x, %x mean
        : tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xf32, #named.dims<N, C>> -> tensor<f32>
    ```
  }];
  let arguments = !con((ins Named_FloatTensor:$input, Named_FloatTensor:$target),
                       Named_LossArguments);
  let results = (outs Named_FloatTensor:$result);
  let hasVerifier = 1;
}

def Named_CrossEntropyOp : Named_ByNameOp<"cross_entropy",
    "classLossRule(operands, toRefs(getDims()), getMean() || getSum())",
    !strconcat([{`over` custom<Entries>($dims) (`ignore` $ignore^)?
                 (`smoothing` custom<Float>($smoothing)^)? }],
               Named_LossClauses),
    [Named_KeepsElementType]> {
  let computation = "Mix";
  let summary = "Negated `log_softmax` of the class that a target gives";
  let description = [{
    The classes are the dimension in `over`, and the target matches the others.
    A target that equals `ignore` has the loss 0; any other that is not a class
    fails the call. An optional vector weights the classes. `smoothing`, from 0
    to 1, spreads that part of each target evenly over all classes. `mean`
    divides by the total weight of the targets that are not ignored.

    ```mlir
    %x = named.ones : tensor<2x5xf32, #named.dims<T, V>>
    %t = named.ones : tensor<2xi64, #named.dims<T>>
    %l = named.cross_entropy %x, %t over [V] ignore -100 mean
        : tensor<2x5xf32, #named.dims<T, V>>, tensor<2xi64, #named.dims<T>> -> tensor<f32>
    ```
  }];
  let arguments = !con((ins Named_FloatTensor:$input,
                            Named_IndicesTensor:$target,
                            Optional<Named_FloatTensor>:$weight,
                            Named_DimListAttr:$dims,
                            OptionalAttr<I64Attr>:$ignore,
                            DefaultValuedOptionalAttr<F64Attr, "0.0">:$smoothing),
                       Named_LossArguments);
  let results = (outs Named_FloatTensor:$result);
  let promotion = "Exact";
  let hasVerifier = 1;
  let batchedOperands = ["input", "target"];
}

#endif // NAMED_DIALECT_NAMED_IR_LAYEROPS_TD
