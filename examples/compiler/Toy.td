// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A dialect that joins name checking by implementing one interface.

include "mlir/IR/OpBase.td"
include "named/Dialect/Named/IR/NamedInterfaces.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::toy";
}

class Toy_Op<string mnemonic> : Op<Toy_Dialect, mnemonic,
    [DeclareOpInterfaceMethods<Named_SignatureOpInterface>]> {
  let results = (outs AnyRankedTensor:$result);
}

def Toy_NormalizeOp : Toy_Op<"normalize"> {
  let summary = "Scales each row to length 1";
  let arguments = (ins AnyRankedTensor:$input);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

def Toy_EinsumOp : Toy_Op<"einsum"> {
  let summary = "A sum of products";
  let arguments = (ins StrAttr:$equation, Variadic<AnyRankedTensor>:$factors);
  let assemblyFormat =
      "$equation $factors attr-dict `:` functional-type($factors, results)";
}

def Toy_OneHotOp : Toy_Op<"one_hot"> {
  let summary = "Spreads each label over a new last dimension, called `class`";
  let arguments = (ins AnyRankedTensor:$labels);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}
