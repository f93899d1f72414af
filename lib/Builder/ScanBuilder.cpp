// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Builder/ScanBuilder.h"

#include "named/Builder/ControlFlow.h"
#include "named/Builder/Functions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::named;

ScanBuilder::ScanBuilder(Emitter &e, StringAttr name, Size length, bool reverse)
    : e(e), loc(e.loc), name(name), length(length), reverse(reverse) {
  loc.getContext()->loadDialect<scf::SCFDialect>();
  holder = scf::ExecuteRegionOp::create(e.builder, loc, TypeRange());
  body = e.builder.createBlock(&holder->getRegion(0), {},
                               e.builder.getIndexType(), loc);
}

bool ScanBuilder::isOutside(Value value) const {
  return !body->getParent()->isAncestor(value.getParentRegion());
}

Value ScanBuilder::addCarry(Value init) {
  inits.push_back(init);
  Value carry = body->insertArgument(inits.size(), init.getType(), loc);
  for (auto [dim, own] : llvm::enumerate(getWrittenDims(init.getType())))
    if (own.isDynamic())
      e.setSize(carry, int64_t(dim), e.getSize(init, int64_t(dim)));
  return carry;
}

TensorExpr ScanBuilder::addInput(TensorExpr input, int64_t dim) {
  Dims dims = getWrittenDims(input.getType());
  if (dims[dim].name && dims[dim].name != name) {
    dims[dim].name = nullptr;
    input = ahead([&] { return rename(input, dims); });
  }
  inputs.push_back(input.value);
  positions.push_back(dim);
  dims.erase(dims.begin() + dim);
  Value point = body->addArgument(getTensorType(dims, input.getElement()), loc);
  for (int64_t own : llvm::seq<int64_t>(int64_t(dims.size())))
    if (dims[own].isDynamic())
      e.setSize(point, own, input.getSize(own + (own >= dim)));
  return e.expr(point);
}

unsigned ScanBuilder::addOutput(Value value) {
  return outputs.try_emplace(value, outputs.size()).first->second;
}

ScanOp ScanBuilder::finish(ValueRange next) {
  e.builder.setInsertionPointToEnd(body);
  e.loc = loc;
  SmallVector<Value> yielded;
  SmallVector<Type> types;
  for (auto [value, init] : llvm::zip_equal(next, inits)) {
    types.push_back(init.getType());
    yielded.push_back(adapt(e, value, init.getType()));
  }
  for (Value value : outputs.keys()) {
    TensorExpr output = toTensor(e, value);
    Dims dims = getWrittenDims(output.getType());
    if (std::optional<unsigned> twin = dims.find(name))
      dims[*twin].name = nullptr;
    yielded.push_back(rename(output, dims).value);
    dims.insert(dims.begin(), {name, length.known});
    types.push_back(getTensorType(dims, output.getElement()));
  }
  YieldOp::create(e.builder, loc, yielded);

  e.builder.setInsertionPointAfter(holder);
  auto scan = ScanOp::create(
      e.builder, loc, types, inits, inputs, e.toValue(length),
      name ? name : e.builder.getStringAttr(kWildcard),
      positions.empty() ? nullptr : e.builder.getDenseI64ArrayAttr(positions),
      reverse ? e.builder.getUnitAttr() : nullptr);
  scan.getRegion().takeBody(holder->getRegion(0));
  return scan;
}

Size named::getLength(Emitter &e, ScanOp scan) {
  if (Value length = scan.getLength())
    return {e, length};
  return e.getSize(scan.getInputs().front(), scan.findDim(0).value_or(0));
}

ScanOp named::convertToScan(Emitter &e, Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop || !llvm::all_of(op->getResultTypes(), isNameableOrNumber))
    return nullptr;
  OpBuilder &b = e.builder;
  Location loc = e.loc = op->getLoc();
  Value first = loop.getLowerBound(), step = loop.getStep();
  Type type = first.getType();
  auto convert = [&](Value value, Type to) {
    return value.getType() == to
               ? value
               : b.createOrFold<arith::IndexCastUIOp>(loc, to, value);
  };
  Value end =
      loop.getUnsignedCmp()
          ? b.createOrFold<arith::MaxUIOp>(loc, loop.getUpperBound(), first)
          : b.createOrFold<arith::MaxSIOp>(loc, loop.getUpperBound(), first);
  Value trips = b.createOrFold<arith::CeilDivUIOp>(
      loc, b.createOrFold<arith::SubIOp>(loc, end, first), step);

  ScanBuilder scan(e, nullptr, {e, convert(trips, b.getIndexType())},
                   /*reverse=*/false);
  IRMapping mapping;
  mapping.map(loop.getInductionVar(),
              b.createOrFold<arith::AddIOp>(
                  loc, first,
                  b.createOrFold<arith::MulIOp>(
                      loc, convert(scan.getPosition(), type), step)));
  for (auto [carry, init] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getInitArgs()))
    mapping.map(carry, scan.addCarry(init));
  copyOps(e, *loop.getBody(), mapping);
  return scan.finish(
      llvm::map_to_vector(loop.getYieldedValues(), [&](Value value) {
        return mapping.lookupOrDefault(value);
      }));
}
