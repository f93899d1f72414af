// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Communication between the ranks of a job. `--named-shard` inserts them.

#ifndef NAMED_DIALECT_NAMED_IR_COLLECTIVEOPS_TD
#define NAMED_DIALECT_NAMED_IR_COLLECTIVEOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

def Named_Comparable : AnyTypeOf<[AnyInteger, Index, AnyFloat,
    RankedTensorOf<[AnyInteger, Index, AnyFloat]>]>;

def Named_TakesAnyDims : Named_Trait<"TakesAnyDims">;
def Named_IsCollective : Named_Trait<"IsCollective">;

def Named_JoinOp : Op<Named_Dialect, "join", [Named_TakesAnyDims]> {
  let summary = "Wait for all ranks, and check that they run the same program";
  let description = [{
    A *job* is the processes that one `mpiexec` started, or else this process
    alone. Each is a *rank*. The call fails on all of them unless they give the
    same `program` and the same operands and, with `ranks`, are that many. From
    here on, a failure on one rank fails the call on all. Tensors are compared by
    a hash of their bits. The types may be left out if all are `index`.

    ```mlir
    %n = arith.constant 5 : index
    named.join %n program "8f0c" ranks 2
    %x = named.ones : tensor<3xf32>
    named.join %n, %x program "8f0c" : index, tensor<3xf32>
    ```
  }];
  let arguments = (ins Variadic<Named_Comparable>:$values, StrAttr:$program,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$ranks);
  let assemblyFormat = [{
    $values `program` $program (`ranks` $ranks^)? attr-dict ``
    custom<IndexOrTypes>(ref($values), type($values))
  }];
}

def Named_PartOp : Op<Named_Dialect, "part", [NoMemoryEffect]> {
  let summary = "The start and the length of this rank's part of a dimension";
  let description = [{
    The parts follow each other in the order of the ranks. The first
    `size % ranks` have one element more than the rest, which may have none.

    ```mlir
    %n = arith.constant 5 : index
    %start, %length = named.part %n
    ```
  }];
  let arguments = (ins Index:$size);
  let results = (outs Index:$start, Index:$length);
  let assemblyFormat = "$size attr-dict";
}

// A `Combiner`, stored by its name so that bytecode does not depend on the order
// of the cases.
def Named_CombinerAttr : StringBasedAttr<CPred<[{
      ::llvm::isa<::mlir::StringAttr>($_self) &&
      symbolizeCombiner(::llvm::cast<::mlir::StringAttr>($_self).getValue())
    }]>, "'sum', 'prod', 'max' or 'min'"> {
  let returnType = "::mlir::named::Combiner";
  let convertFromStorage =
      "symbolizeCombiner($_self.getValue()).value_or(Combiner::Sum)";
  let constBuilderCall = "$_builder.getStringAttr(stringifyCombiner($0))";
}

let promotion = "Exact" in {

def Named_AllReduceOp : Named_Op<"all_reduce", "pointwiseRule(operands)",
    "`by` custom<Entry>($by)", [Named_KeepsElementType, Named_IsCollective]> {
  let summary = "Combine the tensors of all ranks, element by element";
  let description = [{
    `by` is `sum`, `prod`, `max` or `min`, which combine as `named.add`,
    `named.mul`, `named.maximum` and `named.minimum` do. The tensors have the
    same sizes, and each rank gets the same result. As for every collective, all
    ranks must reach the op, or the call fails on all.

    ```mlir
    %x = named.ones : tensor<3xf32, #named.dims<C>>
    %y = named.all_reduce %x by sum : tensor<3xf32, #named.dims<C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_CombinerAttr:$by);
  let results = (outs Named_Tensor:$result);
  let batching = "Broadcast";
}

def Named_AllGatherOp : Named_ByNameOp<"all_gather",
    "allGatherRule(operands, toRefs(getDims()), getSizeAttr().getInt())",
    "`over` custom<Entries>($dims) `size` custom<Extent>($size)",
    [Named_KeepsElementType, Named_IsCollective]> {
  let summary = "Concatenate the tensors of all ranks along a dimension";
  let description = [{
    In the order of the ranks. Their sizes along the dimension may differ, and
    must add up to `size`.

    ```mlir
    %x = named.ones : tensor<2x3xf32, #named.dims<N, C>>
    %y = named.all_gather %x over [N] size 4
        : tensor<2x3xf32, #named.dims<N, C>> -> tensor<4x3xf32, #named.dims<N, C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Variadic<Index>:$extents,
                       Named_DimListAttr:$dims, I64Attr:$size);
  let results = (outs Named_Tensor:$result);
}

} // let promotion

#endif // NAMED_DIALECT_NAMED_IR_COLLECTIVEOPS_TD
