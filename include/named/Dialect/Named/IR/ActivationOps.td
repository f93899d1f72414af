// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Activation functions and their like: pointwise ops with parameters.

#ifndef NAMED_DIALECT_NAMED_IR_ACTIVATIONOPS_TD
#define NAMED_DIALECT_NAMED_IR_ACTIVATIONOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

// The parameters are operands, so that one kernel serves all their values.
class Named_ActivationOp<string mnemonic, string doc, list<string> parameters,
                         Type type = Named_FloatTensor>
    : Named_Op<mnemonic, "pointwiseRule(operands)", "",
               [SameOperandsAndResultElementType]> {
  let summary = doc;
  let promotion = "Scale";
  let arguments = !con((ins type:$input),
      !dag(ins, !listsplat(type, !size(parameters)), parameters));
  let results = (outs type:$result);
}

let promotion = "Exact" in
def Named_SiluOp : Named_ActivationOp<"silu", "x * sigmoid(x)", []>;

def Named_EluOp : Named_ActivationOp<"elu",
    "alpha * (exp(x) - 1) in place of negative values", ["alpha"]>;

def Named_LeakyReluOp : Named_ActivationOp<"leaky_relu",
    "slope * x in place of negative values", ["slope"]> {
  let description = [{
    As in all activations, a parameter is an operand that stretches over the
    input, most often one of rank 0.

    ```mlir
    %x = named.ones : tensor<3xf32, #named.dims<C>>
    %slope = named.full 0.01 : tensor<f32>
    %y = named.leaky_relu %x, %slope
        : tensor<3xf32, #named.dims<C>>, tensor<f32> -> tensor<3xf32, #named.dims<C>>
    ```
  }];
}

def Named_SoftplusOp : Named_ActivationOp<"softplus",
    "log(1 + exp(beta * x)) / beta, or x where beta * x is over the threshold",
    ["beta", "threshold"]>;

def Named_LogitOp : Named_ActivationOp<"logit", "log(x / (1 - x))", ["eps"]> {
  let description = [{
    Unless `eps` is negative, x is first clamped to lie from `eps` to `1 - eps`.
  }];
}

let promotion = "First" in {
def Named_HardtanhOp : Named_ActivationOp<"hardtanh",
    "`clamp`, with the bounds in the element type of the input",
    ["low", "high"], Named_NumberTensor>;

def Named_NanToNumOp : Named_ActivationOp<"nan_to_num",
    "Given values in place of NaN and of each infinity",
    ["nan", "posinf", "neginf"], Named_Tensor>;
}

#endif // NAMED_DIALECT_NAMED_IR_ACTIVATIONOPS_TD
