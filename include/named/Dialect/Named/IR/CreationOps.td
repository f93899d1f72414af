// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that make a tensor from nothing but sizes and constants.

#ifndef NAMED_DIALECT_NAMED_IR_CREATIONOPS_TD
#define NAMED_DIALECT_NAMED_IR_CREATIONOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

// The result type gives the names. Each of its dynamic sizes takes an operand.
class Named_CreationOp<string mnemonic, string doc, string clauses = "",
                       string parameters = "{}">
    : Named_Op<mnemonic,
        "creationRule(operands, getWrittenDims(getType()), " # parameters # ")"> {
  let summary = doc;
  let promotion = "Given";
  let arguments = (ins Variadic<Index>:$extents);
  let results = (outs Named_Tensor:$result);
  let assemblyFormat = "($extents^)? " # clauses #
      " attr-dict `:` custom<CreationTypes>(type($extents), type($result))";
}

def Named_EmptyOp : Named_CreationOp<"empty", "A tensor of unspecified values">;
def Named_OnesOp : Named_CreationOp<"ones", "A tensor of ones">;
def Named_ZerosOp : Named_CreationOp<"zeros", "A tensor of zeros"> {
  let description = [{
    As for all creation ops, the result type gives the names, and each of its
    dynamic sizes takes an `index` operand.

    ```mlir
    %a = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
    %n = arith.constant 5 : index
    %b = named.zeros %n : index -> tensor<?x3xf32, #named.dims<N, C>>
    ```
  }];
}

def Named_FullOp : Named_CreationOp<"full", "A tensor of one value",
                                    "custom<Number>($value)"> {
  let description = [{
    The value is an integer, a float, `inf` or `nan`. An integer type must hold
    it exactly. A result of rank 0 is how a scalar enters a pointwise op.

    ```mlir
    %scale = named.full 0.125 : tensor<f32>
    %mask = named.full -inf : tensor<4x4xf32, #named.dims<T, S>>
    ```
  }];
  let arguments = (ins Variadic<Index>:$extents,
                       AnyAttrOf<[I64Attr, F64Attr]>:$value);
  let hasVerifier = 1;
}

class Named_RandomOp<string mnemonic, string doc>
    : Named_CreationOp<mnemonic, doc, "`seed` custom<Extent>($seed)",
                       "getSeedAttr().getInt()"> {
  let arguments = (ins Variadic<Index>:$extents, I64Attr:$seed);
  let results = (outs Named_FloatTensor:$result);
}

def Named_RandOp : Named_RandomOp<"rand", "Uniform random values in [0, 1)"> {
  let description = [{
    Each element comes from Philox4x32-10, with the seed as the key and the
    element's row-major position as the counter. The values depend on nothing
    else, so two ops with one seed give the same ones. `seed ?` takes the last
    operand.

    ```mlir
    %u = named.rand seed 42 : tensor<2x3xf32, #named.dims<N, C>>
    ```
  }];
}
def Named_RandnOp : Named_RandomOp<"randn", "Standard normal random values"> {
  let description = "The Box-Muller transform of the bits of `named.rand`.";
}

def Named_ConstantOp : Named_Op<"constant",
    "creationRule(operands, getWrittenDims(getType()))", "",
    [ConstantLike, AlwaysSpeculatable, AllTypesMatch<["value", "result"]>]> {
  let summary = "A tensor of given values";
  let promotion = "Given";
  let description = [{
    ```mlir
    %mean = named.constant dense<[0.485, 0.456, 0.406]> : tensor<3xf32, #named.dims<C>>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Named_Tensor:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
}

#endif // NAMED_DIALECT_NAMED_IR_CREATIONOPS_TD
