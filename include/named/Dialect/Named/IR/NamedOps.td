// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All ops of the dialect.

#ifndef NAMED_DIALECT_NAMED_IR_NAMEDOPS_TD
#define NAMED_DIALECT_NAMED_IR_NAMEDOPS_TD

include "named/Dialect/Named/IR/CollectiveOps.td"
include "named/Dialect/Named/IR/ContractionOps.td"
include "named/Dialect/Named/IR/ControlOps.td"
include "named/Dialect/Named/IR/CreationOps.td"
include "named/Dialect/Named/IR/IndexingOps.td"
include "named/Dialect/Named/IR/LayerOps.td"
include "named/Dialect/Named/IR/NamingOps.td"
include "named/Dialect/Named/IR/OrderOps.td"
include "named/Dialect/Named/IR/PointwiseOps.td"
include "named/Dialect/Named/IR/RandomOps.td"
include "named/Dialect/Named/IR/ReductionOps.td"
include "named/Dialect/Named/IR/ShapeOps.td"
include "named/Dialect/Named/IR/WindowOps.td"

#endif // NAMED_DIALECT_NAMED_IR_NAMEDOPS_TD
