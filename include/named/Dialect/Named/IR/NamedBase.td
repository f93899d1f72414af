// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect and its one attribute.

#ifndef NAMED_DIALECT_NAMED_IR_NAMEDBASE_TD
#define NAMED_DIALECT_NAMED_IR_NAMEDBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/DialectBase.td"
include "mlir/IR/TensorEncoding.td"

def Named_Dialect : Dialect {
  let name = "named";
  let cppNamespace = "::mlir::named";
  let summary = "Tensors whose dimensions have names";
  let description = [{
    Every op is written `named.OP operands clauses : operand types -> result
    types`. If the operands and the one result have the same type, that alone
    may follow the colon: `named.add %a, %b : tensor<3xf32>`. The syntax below
    writes either form as `custom<Types>`. In the clauses:

    - A *dim* is a name or a position; negative positions count from the end.
    - A *name* is an ASCII identifier, or `*` for none.
    - `?` in place of an integer takes its value from the next `index` operand.

    A result type may leave out names and static sizes that the op gives, or add
    ones that it does not give. It may not contradict them. Operands agree on
    their element type; `named.cast` converts.

    An argument or result of a function, any op's result, and a global may carry
    their names in the attribute `named.dims` instead of their types. On an op with
    several results, it is an array with an entry for each: names, or `unit`.

    A result with `named.writes = N` is the new value of argument `N`. A call of
    the compiled function stores it there, in place. Within the IR it is a result
    like any other.
  }];

  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;

  let extraClassDeclaration = [{
    /// The attribute that names the dimensions of an argument, a result or a
    /// global.
    static constexpr ::llvm::StringLiteral kDimsAttrName = "named.dims";

    /// On a function's result: the position of the argument that a call from
    /// outside stores it in.
    static constexpr ::llvm::StringLiteral kWritesAttrName = "named.writes";

  private:
    void registerAttributes();
    void registerCollectiveOps();
    void registerContractionOps();
    void registerControlOps();
    void registerCreationOps();
    void registerIndexingOps();
    void registerLayerOps();
    void registerNamingOps();
    void registerOrderOps();
    void registerPointwiseOps();
    void registerRandomOps();
    void registerReductionOps();
    void registerShapeOps();
    void registerWindowOps();
  }];
}

def Named_DimsAttr : AttrDef<Named_Dialect, "Dims",
    [DeclareAttrInterfaceMethods<VerifiableTensorEncoding>]> {
  let mnemonic = "dims";
  let summary = "The names of a tensor's dimensions";
  let description = [{
    A tensor encoding with one entry for each dimension: a name, or `*` where
    none is written. No name occurs twice. A tensor without the encoding is the
    same as one with only `*`.

    ```mlir
    !batch = tensor<?x3xf32, #named.dims<N, C>>
    !partly = tensor<8x3xf32, #named.dims<*, C>>
    ```
  }];
  let parameters = (ins
    ArrayRefParameter<"::mlir::StringAttr", "null where unnamed">:$names);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

#endif // NAMED_DIALECT_NAMED_IR_NAMEDBASE_TD
