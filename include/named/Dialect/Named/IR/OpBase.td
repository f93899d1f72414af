// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the families of ops share: types, clauses and the base classes.

#ifndef NAMED_DIALECT_NAMED_IR_OPBASE_TD
#define NAMED_DIALECT_NAMED_IR_OPBASE_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "named/Dialect/Named/IR/NamedBase.td"
include "named/Dialect/Named/IR/NamedInterfaces.td"

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

defvar Named_Floats = [F16, BF16, F32, F64];
defvar Named_Integers = [UI8, I8, I16, I32, I64];

// `kind` is an `ElementKind`, which tells front ends what to cast.
class Named_TensorOf<string kind, list<Type> elements, string text>
    : RankedTensorOf<elements> {
  let summary = "ranked tensor of " # text;
  string elementKind = kind;
}

class Named_AnyTensor<string kind>
    : Named_TensorOf<kind, Named_Floats # Named_Integers # [I1],
                     "f16, bf16, f32, f64, i1, ui8, i8, i16, i32 or i64">;

def Named_Tensor : Named_AnyTensor<"Any">;
def Named_NumberTensor : Named_TensorOf<"Number", Named_Floats # Named_Integers,
    "f16, bf16, f32, f64, ui8, i8, i16, i32 or i64">;
def Named_FloatTensor
    : Named_TensorOf<"Float", Named_Floats, "f16, bf16, f32 or f64">;
def Named_BitsTensor : Named_TensorOf<"Bits", Named_Integers # [I1],
    "i1, ui8, i8, i16, i32 or i64">;
def Named_BoolTensor : Named_TensorOf<"Bool", [I1], "i1">;
def Named_IndicesTensor : Named_TensorOf<"Indices", [I64], "i64">;
def Named_F64Tensor : Named_TensorOf<"F64", [F64], "f64">;
def Named_ShapeOnlyTensor : Named_AnyTensor<"ShapeOnly">;

// The parts of an `ElementRule` for the operands or results in `values`.
class Named_Elements<dag values> {
  list<TypeConstraint> types = !filter(type,
      !foreach(i, !range(!size(values)), !getdagarg<TypeConstraint>(values, i)),
      !initialized(type));
  list<TypeConstraint> bases = !foreach(type, types, !cond(
      !isa<Variadic>(type): !cast<Variadic>(type).baseType,
      !isa<Optional>(type): !cast<Optional>(type).baseType,
      true: type));
  list<string> kinds = !foreach(type, bases, "ElementKind::" #
      !if(!isa<Named_TensorOf>(type), !cast<Named_TensorOf>(type).elementKind,
          "Index"));

  string all = !interleave(kinds, ", ");
  string tensors =
      !interleave(!filter(kind, kinds, !ne(kind, "ElementKind::Index")), ", ");
  string varies = !if(!foldl(false, types, found, type, !or(found,
      !isa<Optional>(type),
      !if(!isa<Variadic>(type),
          !isa<Named_TensorOf>(!cast<Variadic>(type).baseType), false))),
      "true", "false");
}

//===----------------------------------------------------------------------===//
// Clauses
//===----------------------------------------------------------------------===//

// An entry of a clause: a string or a position. `allowed` is a set of
// `Entry` flags from CustomDirectives.h.
class Named_EntryPred<string allowed>
    : CPred<"isEntry($_self, " # allowed # ")">;

class Named_EntryListAttr<string allowed, string text>
    : TypedArrayAttrBase<Attr<Named_EntryPred<allowed>>, text>;

// Markers for the attributes that refer to dimensions of operand 0: directly,
// or as the first of each pair. Erasure and batching rewrite them.
class Named_HoldsDims;
class Named_HoldsPairs;

class Named_DimEntriesAttr<string allowed, string text>
    : Named_EntryListAttr<allowed, text>, Named_HoldsDims;

def Named_DimAttr
    : Attr<Named_EntryPred<"kDim">, "a name or a position">, Named_HoldsDims {
  let storageType = "::mlir::Attribute";
  let returnType = "::mlir::Attribute";
  let convertFromStorage = "$_self";
  let constBuilderCall = "$0";
}
def Named_NameAttr : StringBasedAttr<Named_EntryPred<"kName">, "a name or '*'">;
def Named_DimListAttr : Named_DimEntriesAttr<"kDim", "names or positions">;
def Named_NameListAttr : Named_EntryListAttr<"kName", "names or '*'">;
def Named_PatternAttr
    : Named_EntryListAttr<"kName | kRest", "names, '*' or '...'">;
def Named_PairListAttr : TypedArrayAttrBase<Attr<CPred<"isDimPair($_self)">>,
    "names, positions or pairs of them">, Named_HoldsPairs;

//===----------------------------------------------------------------------===//
// Base classes
//===----------------------------------------------------------------------===//

class Named_Trait<string name> : NativeOpTrait<name> {
  let cppNamespace = "::mlir::named";
}

def Named_FollowsSignature : Named_Trait<"FollowsSignature">;
def Named_HasUniformResult : Named_Trait<"HasUniformResult">;
def Named_IsView : Named_Trait<"IsView">;
def Named_StopsGradient : Named_Trait<"StopsGradient">;
def Named_SumLike : Named_Trait<"SumLike">;
def Named_IsRandom
    : TraitList<[Named_Trait<"IsRandom">, Named_SeededOpInterface]>;

// `wrapped` without any `OptionalAttr` around it.
class Named_Unwrapped<Attr wrapped> {
  Attr attr = !if(!initialized(wrapped.baseAttr), wrapped.baseAttr, wrapped);
}

// The names of an op's `arguments` or results, by kind, and the parts of its
// assembly format that list them.
class Named_Arguments<dag arguments> {
  defvar all = !range(!size(arguments));
  defvar operandIndices =
      !filter(i, all, !initialized(!getdagarg<TypeConstraint>(arguments, i)));
  defvar attrIndices = !listremove(all, operandIndices);

  list<string> operands = !foreach(i, operandIndices, !getdagname(arguments, i));
  list<string> dimAttrs = !foreach(i, !filter(i, attrIndices,
      !isa<Named_HoldsDims>(Named_Unwrapped<!getdagarg<Attr>(arguments, i)>.attr)),
      !getdagname(arguments, i));
  list<string> pairAttrs = !foreach(i, !filter(i, attrIndices,
      !isa<Named_HoldsPairs>(Named_Unwrapped<!getdagarg<Attr>(arguments, i)>.attr)),
      !getdagname(arguments, i));

  string format = !interleave(!foreach(i, operandIndices, !cond(
      !eq(i, 0): "$" # operands[i],
      !or(!isa<Variadic>(!getdagarg<TypeConstraint>(arguments, i)),
          !isa<Optional>(!getdagarg<TypeConstraint>(arguments, i))):
          "(`,` $" # operands[i] # "^)?",
      true: "`,` $" # operands[i])), " ");
  string refs = !interleave(!foreach(name, operands, "ref($" # name # ")"), ", ");
  string types = !interleave(!foreach(name, operands, "type($" # name # ")"), ", ");
}

// C++ lists: of string literals, and of the positions of `names` in `all`.
class Named_Strings<list<string> names> {
  string text = !interleave(!foreach(name, names, "\"" # name # "\""), ", ");
}
class Named_Positions<list<string> all, list<string> names> {
  string text = !interleave(!filter(i, !range(all),
      !not(!empty(!filter(name, names, !eq(name, all[i]))))), ", ");
}

// The base of all ops with a signature. `rule` is the C++ expression for that,
// given `operands`. The ops are not speculatable, since a dynamic size may
// fail its check.
class Named_Op<string mnemonic, code rule, string clauses = "",
               list<Trait> traits = []>
    : Op<Named_Dialect, mnemonic, traits # [
        NoMemoryEffect,
        DeclareOpInterfaceMethods<Named_SignatureOpInterface, ["getComputation"]>,
        DeclareOpInterfaceMethods<Named_BuildableOpInterface>,
        Named_FollowsSignature]> {
  // A `Computation`, and a `Promotion`.
  string computation = "Other";
  string promotion = "Common";
  // The fields of `TransformRule`: a `Batching`, a `Combiner` or nothing, and
  // operands by name.
  string batching = "Decompose";
  list<string> batchedOperands = [];
  string combiner = "";
  string addend = "";
  code definitions = "";

  Named_Arguments args = Named_Arguments<arguments>;
  assert !empty(!listremove(batchedOperands # [addend], args.operands # [""])),
         "'batchedOperands' and 'addend' of " # mnemonic # " must name operands";
  let assemblyFormat = args.format # " " # clauses #
      " attr-dict `:` custom<Types>(" # args.refs # ", " # args.types # ", " #
      Named_Arguments<results>.types # ")";
  let extraClassDefinition = [{
    RuleOr<Signature> $cppClass::getSignature(ArrayRef<Dims> operands) {
      return }] # rule # [{;
    }
    Computation $cppClass::getComputation() {
      return Computation::}] # computation # [{;
    }
    ElementRule $cppClass::getElementRule() {
      static const std::initializer_list<ElementKind>
          operands{}] # Named_Elements<arguments>.tensors # [{},
          results{}] # Named_Elements<results>.all # [{};
      return {Promotion::}] # promotion # [{,
              operands, }] # Named_Elements<arguments>.varies # [{,
              results, }] # Named_Elements<results>.varies # [{};
    }
    TransformRule $cppClass::getTransformRule() {
      static const std::initializer_list<StringRef>
          dimAttrs{}] # Named_Strings<args.dimAttrs>.text # [{},
          pairAttrs{}] # Named_Strings<args.pairAttrs>.text # [{};
      static const std::initializer_list<unsigned>
          batched{}] # Named_Positions<args.operands, batchedOperands>.text # [{};
      return {dimAttrs, pairAttrs, Batching::}] # batching # [{, batched,
              {}] # !if(!empty(combiner), "", "Combiner::" # combiner) # [{},
              {}] # Named_Positions<args.operands, [addend]>.text # [{}};
    }
    StringRef $cppClass::getSummary() { return "}] # summary # [{"; }
  }] # definitions;
}

// An op whose clauses refer to dims. Unless it says otherwise, its first
// operand alone takes a batch.
class Named_ByNameOp<string mnemonic, code rule, string clauses,
                     list<Trait> traits = []>
    : Named_Op<mnemonic, rule, clauses,
               traits # [DeclareOpInterfaceMethods<Named_ByNameOpInterface>]> {
  let batching = "Shift";
  let batchedOperands = [args.operands[0]];
  // The C++ expression for the op without names, given `operands` and
  // `signature`.
  code positionalForm = "withPositions(*this, operands)";
  code formDefinition = [{
    PositionalForm $cppClass::getPositionalForm(ArrayRef<Dims> operands,
                                                const Signature &signature) {
      return }] # positionalForm # [{;
    }
  }];
  let definitions = formDefinition;
}

defvar Named_KeepsElementType = AllElementTypesMatch<["input", "result"]>;
defvar Named_FillsElements = AllElementTypesMatch<["input", "value", "result"]>;

// A view: its result holds elements of `input`, unchanged. It folds away
// where its signature is the identity.
class Named_ViewOp<string mnemonic, code rule, string clauses>
    : Named_ByNameOp<mnemonic, rule, clauses,
                     [Named_KeepsElementType, Named_IsView]> {
  let computation = "Move";
  let results = (outs Named_Tensor:$result);
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
  let definitions = formDefinition # [{
    OpFoldResult $cppClass::fold(FoldAdaptor) { return foldIdentity(*this); }
    LogicalResult $cppClass::canonicalize($cppClass op,
                                          PatternRewriter &rewriter) {
      return composeViews(op, rewriter);
    }
  }];
}

#endif // NAMED_DIALECT_NAMED_IR_OPBASE_TD
