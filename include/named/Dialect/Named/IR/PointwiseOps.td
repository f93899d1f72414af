// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that work element by element.

#ifndef NAMED_DIALECT_NAMED_IR_POINTWISEOPS_TD
#define NAMED_DIALECT_NAMED_IR_POINTWISEOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

class Named_PointwiseOp<string mnemonic, string doc, list<Trait> traits,
                        string clauses = "">
    : Named_Op<mnemonic, "pointwiseRule(operands)", clauses, traits> {
  let summary = doc;
  let batching = "Broadcast";
}

class Named_UnaryOp<string mnemonic, string doc, Type type = Named_FloatTensor,
                    string clauses = "">
    : Named_PointwiseOp<mnemonic, doc, [SameOperandsAndResultElementType],
                        clauses> {
  let arguments = (ins type:$input);
  let results = (outs type:$result);
}

class Named_BinaryOp<string mnemonic, string doc, Type type>
    : Named_PointwiseOp<mnemonic, doc, [SameOperandsAndResultElementType]> {
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs type:$result);
}

class Named_PredicateOp<string mnemonic, string doc>
    : Named_PointwiseOp<mnemonic, doc, []> {
  let arguments = (ins Named_Tensor:$input);
  let results = (outs Named_BoolTensor:$result);
}

class Named_ComparisonOp<string mnemonic, string doc>
    : Named_PointwiseOp<mnemonic, doc, [SameOperandsElementType]> {
  let arguments = (ins Named_Tensor:$lhs, Named_Tensor:$rhs);
  let results = (outs Named_BoolTensor:$result);
}

def Named_AddOp : Named_BinaryOp<"add", "Sum; for i1, or", Named_Tensor> {
  let computation = "Add";
  let description = [{
    As in all pointwise ops, the operands are aligned from the right,
    and their names unify. A static size 1 broadcasts. Integers wrap around, and
    f16 and bf16 are computed in f32.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, *>>
    %b = named.ones : tensor<3xf32, #named.dims<C>>
    %y = named.add %x, %b
        : tensor<2x3xf32, #named.dims<N, *>>, tensor<3xf32, #named.dims<C>>
        -> tensor<2x3xf32, #named.dims<N, C>>
    ```
  }];
}
def Named_SubOp : Named_BinaryOp<"sub", "Difference", Named_NumberTensor> {
  let computation = "Add";
}
let promotion = "Scale" in {
def Named_MulOp : Named_BinaryOp<"mul", "Product; for i1, and", Named_Tensor> {
  let computation = "Multiply";
}
def Named_DivOp : Named_BinaryOp<"div", "True quotient", Named_FloatTensor> {
  let computation = "Divide";
}
}
def Named_FloorDivideOp : Named_BinaryOp<"floor_divide",
    "Quotient rounded down; an integer divisor of 0 fails the call",
    Named_NumberTensor>;
def Named_RemainderOp : Named_BinaryOp<"remainder",
    "Remainder of `floor_divide`, with the divisor's sign", Named_NumberTensor>;
def Named_TruncDivideOp : Named_BinaryOp<"trunc_divide",
    "Quotient rounded toward 0; an integer divisor of 0 fails the call",
    Named_NumberTensor>;
def Named_FmodOp : Named_BinaryOp<"fmod",
    "Remainder of a quotient rounded toward 0, with the dividend's sign",
    Named_NumberTensor>;
def Named_CopySignOp : Named_BinaryOp<"copysign",
    "The magnitude of the first with the sign of the second", Named_FloatTensor>;
def Named_PowOp : Named_BinaryOp<"pow",
    "Power; for integers, truncated toward 0", Named_NumberTensor>;
def Named_Atan2Op : Named_BinaryOp<"atan2", "Angle of the point (rhs, lhs)", Named_FloatTensor>;
def Named_HypotOp : Named_BinaryOp<"hypot", "Length of the vector (lhs, rhs)", Named_FloatTensor>;
def Named_LogAddExpOp : Named_BinaryOp<"logaddexp", "log(exp(lhs) + exp(rhs))", Named_FloatTensor>;
def Named_LogAddExp2Op : Named_BinaryOp<"logaddexp2", "log2(exp2(lhs) + exp2(rhs))", Named_FloatTensor>;
def Named_IgammaOp : Named_BinaryOp<"igamma",
    "Regularised lower incomplete gamma function P(lhs, rhs)", Named_FloatTensor>;
def Named_IgammacOp : Named_BinaryOp<"igammac",
    "Regularised upper incomplete gamma function Q(lhs, rhs)", Named_FloatTensor>;
def Named_MaximumOp : Named_BinaryOp<"maximum", "Maximum; propagates NaN", Named_Tensor>;
def Named_MinimumOp : Named_BinaryOp<"minimum", "Minimum; propagates NaN", Named_Tensor>;
def Named_BitwiseAndOp : Named_BinaryOp<"bitwise_and", "Bitwise and", Named_BitsTensor> {
  let computation = "And";
}
def Named_BitwiseOrOp : Named_BinaryOp<"bitwise_or", "Bitwise or", Named_BitsTensor>;
def Named_BitwiseXorOp : Named_BinaryOp<"bitwise_xor", "Bitwise exclusive or", Named_BitsTensor>;

def Named_EqOp : Named_ComparisonOp<"eq", "Equal">;
def Named_NeOp : Named_ComparisonOp<"ne", "Not equal; true for NaN">;
def Named_LtOp : Named_ComparisonOp<"lt", "Less">;
def Named_LeOp : Named_ComparisonOp<"le", "Less or equal">;
def Named_GtOp : Named_ComparisonOp<"gt", "Greater">;
def Named_GeOp : Named_ComparisonOp<"ge", "Greater or equal">;
def Named_LogicalAndOp : Named_ComparisonOp<"logical_and", "Both are nonzero"> {
  let computation = "And";
}
def Named_LogicalOrOp : Named_ComparisonOp<"logical_or", "Either is nonzero">;
def Named_LogicalXorOp : Named_ComparisonOp<"logical_xor", "Exactly one is nonzero">;

def Named_LogicalNotOp : Named_PredicateOp<"logical_not", "Is 0">;
def Named_SignBitOp : Named_PredicateOp<"signbit", "Has a minus sign, as -0.0 does">;
def Named_IsNanOp : Named_PredicateOp<"isnan", "Is NaN">;
def Named_IsInfOp : Named_PredicateOp<"isinf", "Is infinite">;
def Named_IsFiniteOp : Named_PredicateOp<"isfinite", "Is neither infinite nor NaN">;

def Named_BitwiseNotOp : Named_UnaryOp<"bitwise_not", "Bitwise not", Named_BitsTensor>;
def Named_AbsOp : Named_UnaryOp<"abs", "Absolute value", Named_NumberTensor>;
def Named_NegOp : Named_UnaryOp<"neg", "Negation", Named_NumberTensor>;
def Named_SignOp : Named_UnaryOp<"sign", "-1, 0 or 1; 0 for NaN", Named_Tensor>;
def Named_SquareOp : Named_UnaryOp<"square", "Square", Named_NumberTensor>;
def Named_ReluOp : Named_UnaryOp<"relu", "0 in place of negative values", Named_NumberTensor>;
def Named_ReciprocalOp : Named_UnaryOp<"reciprocal", "1 / x"> {
  let computation = "Reciprocal";
}
def Named_SqrtOp : Named_UnaryOp<"sqrt", "Square root">;
def Named_RsqrtOp : Named_UnaryOp<"rsqrt", "1 / sqrt(x)">;
def Named_ExpOp : Named_UnaryOp<"exp", "Exponential"> {
  let computation = "Exp";
}
def Named_Exp2Op : Named_UnaryOp<"exp2", "Power of 2">;
def Named_Expm1Op : Named_UnaryOp<"expm1", "exp(x) - 1">;
def Named_LogOp : Named_UnaryOp<"log", "Natural logarithm">;
def Named_Log2Op : Named_UnaryOp<"log2", "Logarithm to base 2">;
def Named_Log10Op : Named_UnaryOp<"log10", "Logarithm to base 10">;
def Named_Log1pOp : Named_UnaryOp<"log1p", "log(1 + x)">;
def Named_SinOp : Named_UnaryOp<"sin", "Sine">;
def Named_CosOp : Named_UnaryOp<"cos", "Cosine">;
def Named_TanOp : Named_UnaryOp<"tan", "Tangent">;
def Named_AsinOp : Named_UnaryOp<"asin", "Inverse sine">;
def Named_AcosOp : Named_UnaryOp<"acos", "Inverse cosine">;
def Named_AtanOp : Named_UnaryOp<"atan", "Inverse tangent">;
def Named_SinhOp : Named_UnaryOp<"sinh", "Hyperbolic sine">;
def Named_CoshOp : Named_UnaryOp<"cosh", "Hyperbolic cosine">;
def Named_TanhOp : Named_UnaryOp<"tanh", "Hyperbolic tangent">;
def Named_AsinhOp : Named_UnaryOp<"asinh", "Inverse hyperbolic sine">;
def Named_AcoshOp : Named_UnaryOp<"acosh", "Inverse hyperbolic cosine">;
def Named_AtanhOp : Named_UnaryOp<"atanh", "Inverse hyperbolic tangent">;
def Named_ErfOp : Named_UnaryOp<"erf", "Error function">;
def Named_ErfcOp : Named_UnaryOp<"erfc", "1 - erf(x)">;
def Named_SigmoidOp : Named_UnaryOp<"sigmoid", "1 / (1 + exp(-x))">;
def Named_SoftsignOp : Named_UnaryOp<"softsign", "x / (1 + abs(x))">;
def Named_TanhshrinkOp : Named_UnaryOp<"tanhshrink", "x - tanh(x)">;
def Named_Deg2RadOp : Named_UnaryOp<"deg2rad", "Degrees to radians">;
def Named_Rad2DegOp : Named_UnaryOp<"rad2deg", "Radians to degrees">;
def Named_ErfinvOp : Named_UnaryOp<"erfinv", "Inverse error function">;
def Named_I0Op : Named_UnaryOp<"i0", "Modified Bessel function of the first kind and order 0">;
def Named_I1Op : Named_UnaryOp<"i1", "Modified Bessel function of the first kind and order 1">;
def Named_LgammaOp : Named_UnaryOp<"lgamma", "Logarithm of the gamma function's magnitude">;
def Named_DigammaOp : Named_UnaryOp<"digamma", "Derivative of `lgamma`">;
def Named_CeilOp : Named_UnaryOp<"ceil", "Round up", Named_NumberTensor>;
def Named_FloorOp : Named_UnaryOp<"floor", "Round down", Named_NumberTensor>;
def Named_RoundOp : Named_UnaryOp<"round", "Round to nearest, ties to even", Named_NumberTensor>;
def Named_TruncOp : Named_UnaryOp<"trunc", "Round toward 0", Named_NumberTensor>;
def Named_FracOp : Named_UnaryOp<"frac", "x - trunc(x)"> {
  let promotion = "Exact";
}

def Named_PolygammaOp : Named_UnaryOp<"polygamma", "Derivative number `n` of `digamma`",
                                      Named_FloatTensor, "`order` $n"> {
  let description = [{
    ```mlir
    %x = named.full 0.5 : tensor<3xf32, #named.dims<C>>
    %y = named.polygamma %x order 1 : tensor<3xf32, #named.dims<C>>
    ```
  }];
  let arguments = (ins Named_FloatTensor:$input,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$n);
}

let promotion = "Exact" in
def Named_GeluOp : Named_UnaryOp<"gelu", "Gaussian error linear unit",
                                 Named_FloatTensor, "(`tanh` $tanh^)?"> {
  let description = "With `tanh`, the tanh approximation.";
  let arguments = (ins Named_FloatTensor:$input, UnitAttr:$tanh);
}

def Named_ClampOp : Named_PointwiseOp<"clamp",
    "minimum(maximum(input, low), high)", [SameOperandsAndResultElementType],
    "(`min` $min^)? (`max` $max^)?"> {
  let description = [{
    The bounds are `low` and `high`; or only `low`, with `min`; or only `high`,
    with `max`. Only those two forms take i1. Where the input equals a bound it
    gets all of the gradient, which `maximum` and `minimum` would share.

    ```mlir
    %x = named.ones : tensor<3xf32, #named.dims<C>>
    %low = named.zeros : tensor<f32>
    %y = named.clamp %x, %low min
        : tensor<3xf32, #named.dims<C>>, tensor<f32> -> tensor<3xf32, #named.dims<C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Named_Tensor>:$bounds,
                       UnitAttr:$min, UnitAttr:$max);
  let results = (outs Named_Tensor:$result);
  let hasVerifier = 1;
}

def Named_ThresholdOp : Named_PointwiseOp<"threshold",
    "`value` where the input is at most `threshold`, and the input elsewhere",
    [SameOperandsAndResultElementType]> {
  let promotion = "First";
  let arguments = (ins Named_NumberTensor:$input, Named_NumberTensor:$threshold,
                       Named_NumberTensor:$value);
  let results = (outs Named_NumberTensor:$result);
}

class Named_ScaledAddOp<string mnemonic, string doc, Type type>
    : Named_PointwiseOp<mnemonic, doc, [SameOperandsAndResultElementType]> {
  let arguments = (ins type:$input, type:$lhs, type:$rhs, type:$scale);
  let results = (outs type:$result);
}
def Named_AddcmulOp : Named_ScaledAddOp<"addcmul", "input + scale * lhs * rhs", Named_NumberTensor>;
def Named_AddcdivOp : Named_ScaledAddOp<"addcdiv", "input + scale * lhs / rhs", Named_FloatTensor>;

def Named_LerpOp : Named_PointwiseOp<"lerp", "input + weight * (end - input)",
    [SameOperandsAndResultElementType]> {
  let promotion = "Scale";
  let arguments = (ins Named_FloatTensor:$input, Named_FloatTensor:$end,
                       Named_FloatTensor:$weight);
  let results = (outs Named_FloatTensor:$result);
}

def Named_IsCloseOp : Named_PointwiseOp<"isclose",
    "Equal, or a finite distance apart of at most atol + rtol * abs(rhs)",
    [AllElementTypesMatch<["lhs", "rhs"]>], "(`equal_nan` $equal_nan^)?"> {
  let description = [{
    With `equal_nan`, NaN is close to NaN. A negative tolerance fails the call.

    ```mlir
    %x = named.ones : tensor<3xf32, #named.dims<C>>
    %tolerance = named.full 0.001 : tensor<f64>
    %c = named.isclose %x, %x, %tolerance, %tolerance equal_nan
        : tensor<3xf32, #named.dims<C>>, tensor<3xf32, #named.dims<C>>, tensor<f64>, tensor<f64>
        -> tensor<3xi1, #named.dims<C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$lhs, Named_Tensor:$rhs,
                       Named_F64Tensor:$rtol, Named_F64Tensor:$atol,
                       UnitAttr:$equal_nan);
  let results = (outs Named_BoolTensor:$result);
}

def Named_WhereOp : Named_PointwiseOp<"where",
    "`lhs` where the condition holds, and `rhs` elsewhere",
    [AllElementTypesMatch<["lhs", "rhs", "result"]>]> {
  let computation = "Select";
  let arguments = (ins Named_BoolTensor:$condition, Named_Tensor:$lhs,
                       Named_Tensor:$rhs);
  let results = (outs Named_Tensor:$result);
}

def Named_CastOp : Named_PointwiseOp<"cast", "Convert the element type", []> {
  let computation = "Move";
  let promotion = "Given";
  let description = [{
    Anything but 0 becomes a true i1. Integers wrap around. Floats become
    integers by rounding toward 0; one that does not fit gives an unspecified
    value.
  }];
  let arguments = (ins Named_Tensor:$input);
  let results = (outs Named_Tensor:$result);
  let hasFolder = 1;
}

def Named_DetachOp : Named_PointwiseOp<"detach",
    "The input, as a constant for gradients",
    [Named_KeepsElementType, Named_IsView, Named_StopsGradient]> {
  let computation = "Move";
  let arguments = (ins Named_Tensor:$input);
  let results = (outs Named_Tensor:$result);
}

def Named_RequireOp : Named_PointwiseOp<"require",
    "The input, once a condition is known to hold everywhere",
    [Named_KeepsElementType], "`else` $message"> {
  let description = [{
    Otherwise the call fails, with the op's name and then `message`. This is how
    the decomposition of a composite op checks the elements of its operands. Like
    any other op, it may be dropped if its result is unused or empty.

    ```mlir
    %x = named.ones : tensor<3xf32, #named.dims<C>>
    %c = named.isfinite %x : tensor<3xf32, #named.dims<C>> -> tensor<3xi1, #named.dims<C>>
    %y = named.require %x, %c else "needs finite elements"
        : tensor<3xf32, #named.dims<C>>, tensor<3xi1, #named.dims<C>>
        -> tensor<3xf32, #named.dims<C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_BoolTensor:$condition,
                       StrAttr:$message);
  let results = (outs Named_Tensor:$result);
}

def Named_AssignOp : Named_Op<"assign", "assignRule(operands)", "",
                              [SameOperandsAndResultElementType]> {
  let summary = "The target after a value is written into it";
  let promotion = "Into";
  let description = [{
    The rule of `out=` and of in-place ops: `x.add_(y)` is `assign(x, add(x,
    y))`. The sizes must be equal. A target with no names takes the value's; one
    with any name must have exactly those already. Tensors are values, so
    `target` itself does not change.
  }];
  let arguments = (ins Named_Tensor:$target, Named_Tensor:$value);
  let results = (outs Named_Tensor:$result);
  let batching = "Shift";
  let batchedOperands = ["target", "value"];
}

// The parameters are operands, so that one kernel serves all their values.
class Named_ActivationOp<string mnemonic, string doc, list<string> parameters,
                         Type type = Named_FloatTensor>
    : Named_PointwiseOp<mnemonic, doc, [SameOperandsAndResultElementType]> {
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
    As in all activations, a parameter is an operand that broadcasts over the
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

def Named_MaskedFillOp : Named_Op<"masked_fill", "maskedFillRule(operands)", "",
    [Named_FillsElements]> {
  let computation = "Select";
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

#endif // NAMED_DIALECT_NAMED_IR_POINTWISEOPS_TD
