# REQUIRES: compiler, full
# RUN: env JAX_PLATFORMS=cpu %python %s
"""Every op that jaxlib registers has a rule, or a reason here for having none.

Each op has an example that jaxlib verifies. Each name has its own size, so the
result's shape tells which names are right. Damaged examples must not crash.
"""

import random
import re
import string
import subprocess

from jax.extend.mlir import ir
from jax.interpreters import mlir
from jaxlib.mlir.dialects import chlo, sdy, stablehlo

from Support.foreign import opt
from Support.tools import refuse

REASONS = {
    "stablehlo.tuple": "a tuple has no dimensions to hold names",
    "stablehlo.get_tuple_element": "a tuple has no dimensions to hold names",
    "stablehlo.async_start": "a future has no dimensions to hold names",
    "stablehlo.async_done": "a future has no dimensions to hold names",
    "stablehlo.return": "the rule of the op around it reads it",
    "sdy.return": "the rule of the op around it reads it",
    "sdy.mesh": "it has no operands or results",
}
SIZES = dict(zip("BTKEFNXYVG", [2, 3, 4, 5, 7, 8, 11, 13, 17, 19], strict=True))
STRANGE_TENSORS = [":", "T", "B T", "E *0 B", "T? B? *1 N", "*1 " * 70, "!my.type"]

# ops | operands -> results | attributes | regions
#
# `B T6 *4:i32` has the names B and T, the latter resized to 6, and an unnamed size 4.
# A `?` marks what jaxlib cannot verify, as it does not load the quant dialect.
EXAMPLES = """
abs cbrt ceil convert cosine exponential exponential_minus_one floor imag log log_plus_one | B T -> B T
logistic negate real round_nearest_afz round_nearest_even rsqrt sign sine sqrt tan tanh | B T -> B T
chlo. acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf erf_inv erfc lgamma sinh square tan | B T -> B T
add atan2 divide maximum minimum multiply power remainder subtract | B *3, *2 T -> B T
chlo. next_after polygamma zeta | B *3, *2 T -> B T
and or xor shift_left shift_right_arithmetic shift_right_logical chlo.mulhi | B T:i32, B T:i32 -> B T:i32
count_leading_zeros not popcnt | B T:i32 -> B T:i32
is_finite chlo.is_inf chlo.is_neg_inf chlo.is_pos_inf | B T -> B T:i1
chlo._asin_acos_kernel | B T:complex<f32> -> B T:complex<f32>
complex | B T, B T -> B T:complex<f32>
compare | B T, B T -> B T:i1 | comparison_direction = #stablehlo<comparison_direction LT>
clamp | :, B T, : -> B T
select | :i1, B T, B T -> B T
reduce_precision | B T -> B T | exponent_bits = 5 : i32, mantissa_bits = 2 : i32
bitcast_convert | B T -> B T:i32
bitcast_convert | B T -> B T *4:i8
bitcast_convert | B T K:i8 -> B T
? uniform_quantize | B T -> B T:!quant.uniform<i8:f32,0.5>
? uniform_dequantize | B T:!quant.uniform<i8:f32,0.5> -> B T
map | B T, B T -> B T | dimensions = @[0, 1] | $SUM
chlo.broadcast_ add atan2 divide maximum minimum multiply next_after polygamma power remainder subtract zeta | B *3 E, T E -> B T E
chlo.broadcast_ and or xor shift_left shift_right_arithmetic shift_right_logical | B *1:i32, T:i32 -> B T:i32
chlo.broadcast_add | B *3 E, T -> B T E | broadcast_dimensions = @[1]
chlo.broadcast_complex | B T, T -> B T:complex<f32>
chlo.broadcast_compare | B T, T -> B T:i1 | comparison_direction = #chlo<comparison_direction LT>
chlo.broadcast_select | T:i1, B *1, : -> B T
batch_norm_inference | B *3 E, T, T, T, T -> B T E | $NORM
batch_norm_training | B T E, *3, *3 -> B T E, T, T | $NORM
batch_norm_grad | *2 T E, T, T, T, B T E -> B T E, T, T | $NORM

constant chlo.constant sdy.constant | -> *2 | value = dense<[1., 2.]> : tensor<2xf32>
chlo.constant_like | B T -> *2 *3 | value = 1. : f32
iota | -> *2 *3 | iota_dimension = 1
dynamic_iota | *2:i32 -> *2 *3 | iota_dimension = 1
rng | :, :, *2:i64 -> *2 *3 | rng_distribution = #stablehlo<rng_distribution NORMAL>
rng_bit_generator | B:ui64 -> B:ui64, *3:ui32 | rng_algorithm = #stablehlo<rng_algorithm DEFAULT>

transpose | B T E -> E B T | permutation = @[2, 0, 1]
broadcast | B T -> *5 B T | broadcast_sizes = @[5]
broadcast_in_dim | B T -> T *5 B | broadcast_dimensions = @[2, 0]
dynamic_broadcast_in_dim | T, *2:i32 -> T *5 | broadcast_dimensions = @[0]
reshape | B T -> B *1 T
dynamic_reshape | B T, *3:i32 -> B *1 T
concatenate | B T, *2 T -> B T6 | dimension = 1
slice | B E -> B E4 | start_indices = @[0, 1], limit_indices = @[2, 5], strides = @[1, 1]
dynamic_slice | B E, :i32, :i32 -> B E4 | slice_sizes = @[2, 4]
real_dynamic_slice | B E, *2:i32, *2:i32, *2:i32 -> B E4
dynamic_update_slice | *2 E, B T, :i32, :i32 -> B E
pad | B T, : -> B T6 | edge_padding_low = @[0, 1], edge_padding_high = @[0, 2], interior_padding = @[0, 0]
dynamic_pad | B T, :, *2:i32, *2:i32, *2:i32 -> B T6
reverse | B T -> B T | dimensions = @[1]
get_dimension_size | B T -> :i32 | dimension = 1
set_dimension_size | B T, :i32 -> B T | dimension = 1

reduce | B T E, : -> B E | dimensions = @[1] | $SUM
reduce_window | B N E, : -> B N4 E | $WINDOW | $SUM
select_and_scatter | *2 N E, B *4 E, : -> B N E | $WINDOW | $GREATER | $SUM
sort | B *3, *2 T -> B T, B T | dimension = -1 | $FIRST_GREATER
chlo.top_k | B V -> B V4, B V4:i32 | k = 4
chlo.scan | B T, *2 -> B T, B | dimension = 1, operandSegmentSizes = array<i32: 1, 1>, resultSegmentSizes = array<i32: 1, 1> | $STEP
fft | B N -> B *5:complex<f32> | fft_type = #stablehlo<fft_type RFFT>, fft_length = @[8]

dot_general | T B E, E F B -> B T F | dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [1], rhs_batching_dimensions = [2], $LHS = [2], $RHS = [0]>
dot | B E, E F -> B F
dot | E, E F -> F
einsum | T B E, E F B -> F B T | einsum_config = "tbe,efb->fbt"
unary_einsum | B T E -> E B | einsum_config = "bte->eb"
chlo.ragged_dot | T E, G E F, G:i32 -> T F | $RAGGED<$LHS = [1], $RHS = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>
chlo.ragged_dot | T E, T F, G:i32 -> G E F | $RAGGED<$LHS = [0], $RHS = [0], lhs_ragged_dimensions = [0]>
convolution | B X Y E, F E K *1 -> F B Y10 X | $CONV, feature_group_count = 1, batch_group_count = 1
convolution | B X Y N, K *2 *1 *1 -> K B Y X | $CONV, feature_group_count = 4, batch_group_count = 1
convolution | B X Y E, *5 *1 *1 *1 -> E B Y X | $CONV, feature_group_count = 5, batch_group_count = 1
convolution | B X Y E, *10 *1 *1 *1 -> *10 B Y X | $CONV, feature_group_count = 5, batch_group_count = 1
convolution | N X Y E, K E *1 *1 -> K *2 Y X | $CONV, feature_group_count = 1, batch_group_count = 4
dynamic_conv | B X Y E, F E K T, *2 *2:i32 -> F B Y X | $CONV, feature_group_count = 1, batch_group_count = 1
cholesky | B E *5 -> B E *5
triangular_solve | B X5 Y5, B X5 F -> B Y5 F | $SOLVE NO_TRANSPOSE>, left_side = true
triangular_solve | B X5 Y5, B Y5 F -> B X5 F | $SOLVE TRANSPOSE>, left_side = true
triangular_solve | B X5 Y5, B F Y5 -> B F X5 | $SOLVE NO_TRANSPOSE>, left_side = false

gather | V E, B T:i32 -> B E T | $ROWS, slice_sizes = @[1, 5]
gather | V E, B T *1:i32 -> B E4 T | $ROWS, slice_sizes = @[1, 4]
gather | V B, *1 T *2:i32 -> T B | dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], operand_batching_dims = [1], start_indices_batching_dims = [2], start_index_map = [0]>, slice_sizes = @[1, 1]
dynamic_gather | V E, B T:i32, *2:i32 -> B E T | $ROWS
scatter | *2 V *5, T B:i32, T E *2 -> B V E | scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [1], scatter_dims_to_operand_dims = [1], index_vector_dim = 2> | $SUM
torch_index_select | B T V E, *2 F K:i32 -> B T F K E | dim = 2, batch_dims = 1

while | B T, :i1 -> B T, :i1 | | $ARGUMENT, %c: tensor<i1>): "stablehlo.return"(%c) : (tensor<i1>) -> () | $ARGUMENT, %c: tensor<i1>): "stablehlo.return"(%x, %c) : (tensor<2x3xf32>, tensor<i1>) -> ()
if | :i1 -> B T | | "stablehlo.return"(%named) : (tensor<2x3xf32>) -> () | "stablehlo.return"(%named) : (tensor<2x3xf32>) -> ()
case | :i32 -> B T | | "stablehlo.return"(%named) : (tensor<2x3xf32>) -> ()
optimization_barrier | B T, E -> B T, E
composite | B T -> B T | name = "my.same", decomposition = @same

all_reduce | B T, E -> B T, E | $GROUPS | $SUM
collective_broadcast cross-replica-sum | B T -> B T | $GROUPS
collective_permute | B T -> B T | source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>
all_gather | B T -> B T6 | $GROUPS, all_gather_dim = 1
reduce_scatter | B N -> B N4 | $GROUPS, scatter_dimension = 1 | $SUM
all_to_all | B N T -> B N4 T6 | $GROUPS, split_dimension = 1, concat_dimension = 2, split_count = 2
after_all | $TOKEN -> $TOKEN
create_token | -> $TOKEN
partition_id replica_id | -> :ui32
infeed | $TOKEN -> *2, $TOKEN
outfeed | B T, $TOKEN -> $TOKEN
send | B T, $TOKEN -> $TOKEN | $CHANNEL, type = 2>
recv | $TOKEN -> *2, $TOKEN | $CHANNEL, type = 3>

custom_call | B T -> B T | call_target_name = "Sharding"
custom_call | B T -> B T | call_target_name = "mhlo.erf"
custom_call | B N -> B N4 | call_target_name = "SPMDFullToShardShape"
custom_call | B V -> B V4, B V4:i32 | call_target_name = "mhlo.topk"
custom_call | V B, V B:i32, :, :i32 -> V4 B, V4 B:i32 | call_target_name = "ApproxTopK", mhlo.backend_config = {reduction_dim = 0}
custom_call | B N, :, *2:i32, *2:i32, *2:i32, *2:i32, *2 *2:i32 -> B N4 | call_target_name = "stablehlo.dynamic_reduce_window"

sdy. sharding_constraint reshard | B N -> B N | sharding = $MESH [{}, {}]>
sdy.all_gather | B N -> B N | out_sharding = $MESH [{}, {}]>, gathering_axes = $AXES[{"a"}, {}]>
sdy.all_reduce | B N -> B N | out_sharding = $MESH [{"a"}, {}]>, reduction_axes = #sdy<axis_ref_list{"b"}>
sdy.all_slice | B N -> B N | out_sharding = $MESH [{"a"}, {"b"}]>, slicing_axes = $AXES[{}, {"b"}]>
sdy.all_to_all | B N -> B N | out_sharding = $MESH [{}, {"a"}]>, params = #sdy<all_to_all_param_list[{"a"}: 0->1]>
sdy.collective_permute | B N -> B N | out_sharding = $MESH [{"b"}, {}]>
sdy.reduce_scatter | B N -> B N | out_sharding = $MESH [{"a"}, {"b"}]>, reduce_scatter_axes = $AXES[{}, {"b"}]>
sdy.replicated_to_unreduced | B N -> B N | out_sharding = $MESH [{"a"}, {}], unreduced={"b"}>, axes = #sdy<axis_ref_list{"b"}>
sdy.sharded_to_unreduced | B N -> B N | out_sharding = $MESH [{}, {}], unreduced={"a"}>, axes = $AXES[{"a"}, {}]>
sdy. data_flow_edge func_data_flow_edge | B N -> B N
sdy.propagation_barrier | B N -> B N | allowed_direction = 0 : i32
sdy.sharding_group | B N -> | group_id = 0
sdy.named_computation | B T -> B T | name = "f" | $ARGUMENT): "sdy.return"(%x) : (tensor<2x3xf32>) -> ()
sdy.manual_computation | K T -> K T | in_shardings = $SHARES, out_shardings = $SHARES, manual_axes = #sdy<manual_axes{"a"}> | $ARGUMENT): "sdy.return"(%x) : (tensor<2x3xf32>) -> ()
"""
SCALARS = "^bb(%x: tensor<f32>, %y: tensor<f32>"
GREATER = """%s = "stablehlo.compare"(%x, %y) {comparison_direction = #stablehlo<comparison_direction GT>}
    : (tensor<f32>, tensor<f32>) -> tensor<i1>
    "stablehlo.return"(%s) : (tensor<i1>) -> ()"""
MACROS = {
    "ARGUMENT": "^bb(%x: tensor<2x3xf32>",
    "AXES": "#sdy<list_of_axis_ref_lists",
    "CHANNEL": "is_host_transfer = true, channel_handle = #stablehlo.channel_handle<handle = 1",
    "CONV": "dimension_numbers = #stablehlo.conv<[b, 1, 0, f]x[o, i, 0, 1]->[f, b, 0, 1]>",
    "FIRST_GREATER": f"{SCALARS}, %u: tensor<f32>, %v: tensor<f32>): {GREATER}",
    "GREATER": f"{SCALARS}): {GREATER}",
    "GROUPS": "replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>",
    "LHS": "lhs_contracting_dimensions",
    "MESH": "#sdy.sharding<@mesh,",
    "NORM": "epsilon = 0.1 : f32, feature_index = 1",
    "RAGGED": "ragged_dot_dimension_numbers = #chlo.ragged_dot",
    "RHS": "rhs_contracting_dimensions",
    "ROWS": "dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 2>",
    "SHARES": '#sdy.sharding_per_value<[<@mesh, [{"a"}, {}]>]>',
    "SOLVE": "lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose",
    "STEP": """^bb(%x: tensor<2xf32>, %y: tensor<2xf32>):
        %s = "stablehlo.add"(%x, %y) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
        "stablehlo.return"(%s, %s) : (tensor<2xf32>, tensor<2xf32>) -> ()""",
    "SUM": f"""{SCALARS}): %s = "stablehlo.add"(%x, %y) : (tensor<f32>, tensor<f32>) -> tensor<f32>
        "stablehlo.return"(%s) : (tensor<f32>) -> ()""",
    "TOKEN": "!stablehlo.token",
    "WINDOW": "window_dimensions = @[1, 2, 1], window_strides = @[1, 2, 1]",
}
MODULE = """module {{
  "sdy.mesh"() {{sym_name = "mesh", mesh = #sdy.mesh<["a" = 2, "b" = 2]>}} : () -> ()
  func.func private @same(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {{
    return %x : tensor<2x3xf32>
  }}
  func.func @example({arguments}%named: tensor<2x3xf32> {{named.dims = #named.dims<B, T>}}) {{
    "{op}"({values}) {regions} {{{attributes}}} : ({operands}) -> ({results}) loc("example":1:1)
    return
  }}
}}
"""


def read(tensor):
    """The names and the type of one tensor of an example."""
    if tensor.startswith("!"):
        return [], tensor
    dims, _, element = tensor.partition(":")
    shape = "".join(f"{dim[1:] or SIZES[dim]}x" for dim in dims.split())
    return [dim[0] for dim in dims.split()], f"tensor<{shape}{element or 'f32'}>"


def write(op, operands, results, attributes="", *regions):
    """A module that applies `op` to named arguments."""
    arguments = ""
    for index, (names, kind) in enumerate(map(read, operands)):
        given = f"named.dims = #named.dims<{', '.join(names)}>" if names else ""
        if "out_sharding " in attributes:
            given += ', sdy.sharding = #sdy.sharding<@mesh, [{"a"}, {}]>'
        arguments += f"%a{index}: {kind} {{{given.lstrip(',')}}}, "
    return MODULE.format(
        arguments=arguments,
        op=op,
        values=", ".join(f"%a{index}" for index in range(len(operands))),
        regions="({" + "}, {".join(regions) + "})" if regions else "",
        attributes=re.sub(r"@\[(.*?)\]", r"array<i64: \1>", attributes),
        operands=", ".join(read(tensor)[1] for tensor in operands),
        results=", ".join(read(tensor)[1] for tensor in results),
    )


def read_examples():
    """Yields whether jaxlib can verify each, and the arguments of `write`."""
    for line in filter(None, EXAMPLES.splitlines()):
        ops, signature, *rest = (
            string.Template(column.strip()).substitute(MACROS)
            for column in line.removeprefix("?").split("|")
        )
        sides = [
            [tensor.strip() for tensor in side.split(", ") if tensor.strip()]
            for side in signature.split("->")
        ]
        ops = ops.split()
        prefix = ops.pop(0) if ops[0][-1] in "._" else "stablehlo."
        for op in ops:
            yield line[0] != "?", (op if "." in op else prefix + op, *sides, *rest)


def print_generic(text):
    with mlir.make_ir_context() as context:
        context.allow_unregistered_dialects = True
        module = ir.Module.parse(text).operation
        return module.get_asm(
            print_generic_op_form=True, enable_debug_info=True, use_local_scope=True
        )


def check(text, op, results):
    opt(text, "--named-verify=strict")
    _, remarks = opt(text, "--named-verify=remarks")
    found = dict(re.findall(r"^example:.* result #(\d+) .* \[(.*)\]$", remarks, re.M))
    for index, (names, _) in enumerate(map(read, results)):
        unnamed = ", ".join("*" * len(names))
        assert found.get(str(index), unnamed) == ", ".join(names), (op, text, remarks)


def damage(rng, op, operands, results, attributes="", *regions):
    """The arguments of `write`, with one or two things wrong."""
    sides = [list(operands), list(results)]
    for _ in range(rng.randint(1, 2)):
        side, tensor = rng.choice(sides), rng.choice(STRANGE_TENSORS)
        at = rng.randint(0, len(side))
        numbers = list(re.finditer(r"(?<=[ \[])\d(?![\d.]| : i32)", attributes))
        if numbers and rng.random() < 0.5 and "<i32" not in attributes:
            start, end = rng.choice(numbers).span()
            number = rng.choice([-(2**63), -1, 0, 1, 2, 3, 2**32, 2**63 - 1])
            attributes = f"{attributes[:start]}{number}{attributes[end:]}"
        elif rng.random() < 0.1:
            attributes = ""
        else:
            side[at : at + rng.randint(0, 1)] = [tensor] * rng.randint(0, 1)
    return op, *sides, attributes, *regions


examples = list(read_examples())
registered = {
    value.OPERATION_NAME
    for dialect in (stablehlo, chlo, sdy)
    for value in vars(dialect).values()
    if hasattr(value, "OPERATION_NAME")
}
covered = {example[0] for _, example in examples}
assert registered - covered == REASONS.keys(), (registered - covered) ^ REASONS.keys()

for can_verify, example in examples:
    text = write(*example)
    check(print_generic(text) if can_verify else text, example[0], example[2])

# Strict mode accepts the examples because they have rules.
text = write("stablehlo.custom_call", ["B T"], ["B T"], 'call_target_name = "mine"')
command = ["named-opt", "--allow-unregistered-dialect", "--split-input-file"]
refuse(*command, "--named-verify=strict", input=text.encode(), says="has no rule")

rng = random.Random(0)
text = "// -----\n".join(
    write(*damage(rng, *example)) for _, example in examples for _ in range(40)
)
command.append("--named-verify=remarks")
result = subprocess.run(command, input=text, capture_output=True, text=True)
assert result.returncode in (0, 1), result.stderr[-2000:]
assert result.stdout.count("@example") > 0.9 * text.count("@example")
