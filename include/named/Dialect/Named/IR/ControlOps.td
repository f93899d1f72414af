// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The loop along a dimension. Branches and other loops are those of `scf`.

#ifndef NAMED_DIALECT_NAMED_IR_CONTROLOPS_TD
#define NAMED_DIALECT_NAMED_IR_CONTROLOPS_TD

include "named/Dialect/Named/IR/OpBase.td"

def Named_Carried : AnyTypeOf<[Named_Tensor, AnySignlessInteger, Index, AnyFloat]>;

def Named_ScanOp : Op<Named_Dialect, "scan",
    [AttrSizedOperandSegments, RecursiveMemoryEffects]> {
  let summary = "Run a body for each point of a dimension";
  let description = [{
    The body takes the position along the dimension, the carried values, and a
    *point* of each input: the input without that dimension. It yields the next
    carried values, and then any number of outputs. The results are the last
    carried values, and each output stacked along a new first dimension of that
    name. With `reverse`, the positions run from the last to the first; an output
    still lies at its position.

    Each input has the dimension, under its name or else at the position that
    `at` lists for it. All have one size there, which is `length` if that is
    given. A carried value keeps its sizes and names from step to step, and so
    does an output.

    ```mlir
    %xs = named.ones : tensor<2x5xf32, #named.dims<N, T>>
    %zero = named.zeros : tensor<2xf32, #named.dims<N>>
    %total, %sums = named.scan over T
        carry(%zero : tensor<2xf32, #named.dims<N>>)
        inputs(%xs : tensor<2x5xf32, #named.dims<N, T>>)
        -> tensor<2xf32, #named.dims<N>>, tensor<5x2xf32, #named.dims<T, N>> {
    ^bb0(%t: index, %sum: tensor<2xf32>, %x: tensor<2xf32>):
      %next = named.add %sum, %x : tensor<2xf32>
      named.yield %next, %next : tensor<2xf32>, tensor<2xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<Named_Carried>:$inits,
                       Variadic<Named_Tensor>:$inputs, Optional<Index>:$length,
                       Named_NameAttr:$over,
                       OptionalAttr<DenseI64ArrayAttr>:$positions,
                       UnitAttr:$reverse);
  let results = (outs Variadic<Named_Carried>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `over` custom<Entry>($over) (`at` $positions^)? (`reverse` $reverse^)?
    (`length` $length^)? (`carry` `(` $inits^ `:` type($inits) `)`)?
    (`inputs` `(` $inputs^ `:` type($inputs) `)`)? (`->` type($results)^)?
    attr-dict-with-keyword $region
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    Block *getBody() { return &getRegion().front(); }
    BlockArgument getPosition() { return getBody()->getArgument(0); }
    Block::BlockArgListType getCarries() {
      return getBody()->getArguments().slice(1, getInits().size());
    }
    Block::BlockArgListType getPoints() {
      return getBody()->getArguments().take_back(getInputs().size());
    }
    MutableArrayRef<OpOperand> getNextCarries() {
      return getBody()->back().getOpOperands().take_front(getInits().size());
    }
    MutableArrayRef<OpOperand> getOutputs() {
      return getBody()->back().getOpOperands().drop_front(getInits().size());
    }
    ResultRange getStacks() { return getResults().drop_front(getInits().size()); }

    /// Null for `*`.
    StringAttr getDimName();

    /// The position of the dimension in input `index`, given its `dims`, or
    /// else those that its type writes.
    std::optional<unsigned> findDim(unsigned index, const Dims &dims);
    std::optional<unsigned> findDim(unsigned index);

    /// Checks the inputs among `operands`. The signature has no results.
    RuleOr<Signature> checkInputs(ArrayRef<Dims> operands);

    /// The op without names, where `checkInputs` accepts `operands`.
    PositionalForm getPositionalForm(ArrayRef<Dims> operands);
  }];
}

def Named_YieldOp : Op<Named_Dialect, "yield",
    [HasParent<"ScanOp">, Pure, Terminator]> {
  let summary = "End a step of `named.scan`";
  let description = "Takes the next carried values, and then the outputs.";
  let arguments = (ins Variadic<Named_Carried>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif // NAMED_DIALECT_NAMED_IR_CONTROLOPS_TD
