// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that set names, or put dimensions in another order.

#ifndef NAMED_DIALECT_NAMED_IR_NAMINGOPS_TD
#define NAMED_DIALECT_NAMED_IR_NAMINGOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

def Named_RenameOp : Named_ViewOp<"rename", [{
      getDims() ? renameRule(operands, toRefs(getDimsAttr()), toNames(getNames()))
                : renameRule(operands, toNames(getNames()))}],
    "custom<Renaming>($dims, $names)"> {
  let computation = "Rename";
  let summary = "Set, change or drop names";
  let description = [{
    Takes one name for each dimension, where `*` drops a name and `...` keeps
    those that it covers; or pairs `dim -> name`, which apply simultaneously.

    ```mlir
    %x = named.zeros : tensor<2x3x4xf32, #named.dims<N, C, W>>
    %a = named.rename %x [B, *, W]
        : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<B, *, W>>
    %b = named.rename %x [N -> C, C -> N]
        : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<C, N, W>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_PatternAttr:$names,
                       OptionalAttr<Named_DimListAttr>:$dims);
  let positionalForm = "PositionalForm()";
}

def Named_RefineNamesOp : Named_ViewOp<"refine_names",
    "refineRule(operands, toNames(getNames()))", "custom<Entries>($names)"> {
  let summary = "Name unnamed dimensions, and check the others";
  let description = [{
    ```mlir
    %x = named.zeros : tensor<2x3xf32, #named.dims<*, C>>
    %a = named.refine_names %x [N, ...]
        : tensor<2x3xf32, #named.dims<*, C>> -> tensor<2x3xf32, #named.dims<N, C>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_PatternAttr:$names);
  let positionalForm = "PositionalForm()";
}

def Named_AlignToOp : Named_ViewOp<"align_to",
    "alignToRule(operands, toNames(getNames()))", "custom<Entries>($names)"> {
  let summary = "Permute into an order of names";
  let description = [{
    A name that the input lacks, or `*`, adds a dimension of size 1. `...`
    stands for all unlisted dimensions, in their present order; without it every
    dimension must be named and listed.

    ```mlir
    %x = named.zeros : tensor<2x3x4xf32, #named.dims<N, C, W>>
    %a = named.align_to %x [C, H, ..., N]
        : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<3x1x4x2xf32, #named.dims<C, H, W, N>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_PatternAttr:$names);
  let positionalForm = "asPermute(getContext(), signature)";
}

def Named_AlignAsOp : Named_ViewOp<"align_as", "alignAsRule(operands)", ""> {
  let summary = "`align_to` the names of another tensor";
  let arguments = (ins Named_Tensor:$input, Named_ShapeOnlyTensor:$other);
  let positionalForm = "asPermute(getContext(), signature)";
}

def Named_PermuteOp : Named_ViewOp<"permute",
    "permuteRule(operands, toRefs(getDims()))", "custom<Entries>($dims)"> {
  let summary = "Permute by name or position";
  let description = [{
    Lists each dimension once; `*` inserts an unnamed one of size 1. Erasure
    turns `align_to` and `align_as` into this op.

    ```mlir
    %x = named.zeros : tensor<2x3xf32>
    %a = named.permute %x [1, *, 0] : tensor<2x3xf32> -> tensor<3x1x2xf32>
    ```
  }];
  let arguments = (ins Named_Tensor:$input,
      Named_DimEntriesAttr<"kDim | kName", "names, positions or '*'">:$dims);
}

def Named_TransposeOp : Named_ViewOp<"transpose",
    "transposeRule(operands, toRefs(getDims()))", "custom<Entries>($dims)"> {
  let summary = "Swap two dimensions";
  let description = [{
    ```mlir
    %x = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
    %t = named.transpose %x [N, C]
        : tensor<2x3xf32, #named.dims<N, C>> -> tensor<3x2xf32, #named.dims<C, N>>
    ```
  }];
  let arguments = (ins Named_Tensor:$input, Named_DimListAttr:$dims);
}

#endif // NAMED_DIALECT_NAMED_IR_NAMINGOPS_TD
