// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that make a tensor from nothing but sizes and constants.

#ifndef NAMED_DIALECT_NAMED_IR_CREATIONOPS_TD
#define NAMED_DIALECT_NAMED_IR_CREATIONOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

// The result type gives the names. Each of its dynamic sizes takes an operand.
class Named_CreationOp<string mnemonic, string doc, string clauses = "",
    code rule = "creationRule(operands, getWrittenDims(getType()))",
    list<Trait> traits = []>
    : Named_Op<mnemonic, rule, "", traits> {
  let summary = doc;
  let promotion = "Given";
  let arguments = (ins Variadic<Index>:$extents);
  let results = (outs Named_Tensor:$result);
  let assemblyFormat = "($extents^)? " # clauses #
      " attr-dict `:` custom<CreationTypes>(type($extents), type($result))";
  let batching = "Creation";
}

class Named_FillOp<string mnemonic, string doc, string clauses = "">
    : Named_CreationOp<mnemonic, doc, clauses, traits = [Named_HasUniformResult]>;

def Named_EmptyOp : Named_FillOp<"empty", "A tensor of unspecified values">;
def Named_OnesOp : Named_FillOp<"ones", "A tensor of ones">;
def Named_ZerosOp : Named_FillOp<"zeros", "A tensor of zeros"> {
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

def Named_FullOp : Named_FillOp<"full", "A tensor of one value",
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
    : Named_CreationOp<mnemonic, doc, "`seed` custom<Extent>($seed)", [{
      creationRule(operands, getWrittenDims(getType()), getSeedAttr().getInt())}],
      [Named_IsRandom]> {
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

def Named_RandpermOp : Named_CreationOp<"randperm",
    "The integers from 0 up to the size, in a random order",
    "`seed` custom<Extent>($seed)", [{
      rangeRule(operands, getWrittenDims(getType()), 1, getSeedAttr().getInt())}],
    [Named_IsRandom]> {
  let description = [{
    The order is that of 64 random bits for each element, so all are equally
    likely, but for a chance of under `size^2 / 2^65` that two elements tie. The
    seed is as in `named.rand`. An element type that does not hold all the
    integers fails the call.

    ```mlir
    %p = named.randperm seed 42 : tensor<10xi64, #named.dims<N>>
    ```
  }];
  let arguments = (ins Variadic<Index>:$extents, I64Attr:$seed);
  let results = (outs Named_NumberTensor:$result);
  let batching = "Decompose";
}

def Named_ArangeOp : Named_CreationOp<"arange", "Evenly spaced integers",
    "(`from` custom<Extent>($start)^)? (`step` custom<Extent>($step)^)?", [{
      rangeRule(operands, getWrittenDims(getType()), 1, getStartAndStep())}]> {
  let description = [{
    Element `i` is `start + i * step`, computed in i64 and converted as by
    `named.cast`. The start is by default 0, and the step 1. The result type
    gives the number of elements, whose operand comes first if it is dynamic.

    ```mlir
    %a = named.arange : tensor<5xf32, #named.dims<T>>
    %length = arith.constant 3 : index
    %past = arith.constant 7 : index
    %b = named.arange %length, %past from ? : index, index -> tensor<?xi64, #named.dims<T>>
    ```
  }];
  let arguments = (ins Variadic<Index>:$extents, OptionalAttr<I64Attr>:$start,
                       OptionalAttr<I64Attr>:$step);
  let results = (outs Named_NumberTensor:$result);
  let extraClassDeclaration = [{
    /// Each is `ShapedType::kDynamic` if an operand gives it.
    std::array<int64_t, 2> getStartAndStep() {
      return {int64_t(getStart().value_or(0)), int64_t(getStep().value_or(1))};
    }
  }];
}

def Named_EyeOp : Named_CreationOp<"eye",
    "A matrix with ones on its diagonal, and zeros elsewhere", "",
    "rangeRule(operands, getWrittenDims(getType()), 2)"> {
  let description = [{
    ```mlir
    %e = named.eye : tensor<2x3xf32, #named.dims<R, C>>
    ```
  }];
}

def Named_LinspaceOp : Named_Op<"linspace",
    "rangeRule(operands, getWrittenDims(getType()), 1, {}, /*numScalars=*/2)"> {
  let summary = "Evenly spaced values from `start` to `end`, both included";
  let promotion = "Given";
  let description = [{
    The bounds have rank 0, and a single element is `start`. For a result of
    integers, the bounds and then the values are rounded toward 0.

    ```mlir
    %low = named.full -90.0 : tensor<f64>
    %high = named.full 90.0 : tensor<f64>
    %l = named.linspace %low, %high : tensor<f64>, tensor<f64> -> tensor<7xf32, #named.dims<lat>>
    ```
  }];
  let arguments = (ins Named_F64Tensor:$start, Named_F64Tensor:$end,
                       Variadic<Index>:$extents);
  let results = (outs Named_NumberTensor:$result);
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
