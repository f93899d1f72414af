// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes that passes.md describes.

include "named/Conversion/NamedToLinalg/Passes.td"
include "named/Dialect/Named/Transforms/Passes.td"
