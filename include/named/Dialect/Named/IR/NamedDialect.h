// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect, its attribute, and the names that types and functions write.

#ifndef NAMED_DIALECT_NAMED_IR_NAMEDDIALECT_H
#define NAMED_DIALECT_NAMED_IR_NAMEDDIALECT_H

#include "named/Rules/Dims.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/TensorEncoding.h"
#include "mlir/IR/Value.h"

#include "named/Dialect/Named/IR/NamedDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "named/Dialect/Named/IR/NamedAttrs.h.inc"

namespace mlir::named {

/// The encoding of `type`, if that is a tensor type with `#named.dims`.
DimsAttr getDimsEncoding(Type type);

/// The sizes of `type`, with the names in its encoding and in `extra`, which is
/// a `named.dims` attribute or null. Names of the wrong rank are ignored.
Dims getWrittenDims(Type type, DimsAttr extra = nullptr);

/// The names that the `named.dims` attribute of its op gives `result`, or null.
DimsAttr getDimsAttribute(OpResult result);

/// Checks that `attr`, the value of a `named.dims` attribute, can name `type`.
LogicalResult verifyDimsAttribute(Attribute attr, Type type,
                                  function_ref<InFlightDiagnostic()> emitError);

/// `type` with the names of `dims`; without an encoding if there are none.
RankedTensorType withNames(RankedTensorType type, const Dims &dims);

/// Checks the names in `type` against its rank. MLIR does that only in the text
/// parser, so types from bytecode or from a pass may be wrong.
LogicalResult verifyNamedType(Type type,
                              function_ref<InFlightDiagnostic()> emitError);

} // namespace mlir::named

#endif // NAMED_DIALECT_NAMED_IR_NAMEDDIALECT_H
