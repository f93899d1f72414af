// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The signatures of StableHLO ops, read from their generic form.
//
// No verifier may have seen these ops, so nothing about them is taken on trust.

#include "named/Models/StableHLO/StableHLOModels.h"

#include "named/Analysis/ExternalModels.h"

#include "mlir/IR/BuiltinDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

using Integers = SmallVector<int64_t, 4>;
/// Returns whether the op's attributes could be read.
using Describe = bool (*)(Operation *, LoopSignature &);

/// Older versions write a list as dense elements.
static std::optional<Integers> getIntegers(Operation *op, StringRef name) {
  Attribute attr = op->getAttr(name);
  if (auto array = dyn_cast_if_present<DenseI64ArrayAttr>(attr))
    return Integers(array.asArrayRef());
  if (auto dense = dyn_cast_if_present<DenseIntElementsAttr>(attr);
      dense && dense.getElementType().isSignlessInteger(64) &&
      dense.getNumElements() <= kMaxRank)
    return llvm::to_vector<4>(dense.getValues<int64_t>());
  return std::nullopt;
}

/// What is inside `#stablehlo.KIND<...>`, without spaces. It prints the same
/// whether or not the dialect is loaded.
static std::optional<std::string> getBody(Operation *op, StringRef name,
                                          StringRef kind) {
  Attribute attr = op->getAttr(name);
  if (!attr)
    return std::nullopt;
  std::string text;
  llvm::raw_string_ostream(text) << attr;
  llvm::erase_if(text, llvm::isSpace);
  StringRef body = text;
  if (body.consume_front(("#stablehlo." + kind + "<").str()) &&
      body.consume_back(">"))
    return body.str();
  return std::nullopt;
}

/// Takes `[a,b]` from the front of `text`.
static std::optional<SmallVector<StringRef>> takeList(StringRef &text) {
  if (!text.consume_front("[") || !text.contains(']'))
    return std::nullopt;
  SmallVector<StringRef> entries;
  auto [list, rest] = text.split(']');
  list.split(entries, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  text = rest;
  return entries;
}

template <void (*Shared)(Operation *, LoopSignature &)>
static bool describeAs(Operation *op, LoopSignature &loops) {
  Shared(op, loops);
  return true;
}

/// Some operands of `select` and `clamp` may have rank 0.
static bool describePointwise(Operation *op, LoopSignature &loops) {
  describeElementwise(op, loops);
  unsigned rank = loops.getRank(loops.result());
  return llvm::all_of(llvm::seq(loops.result()), [&](unsigned operand) {
    return llvm::is_contained({0U, rank}, loops.getRank(operand));
  });
}

static bool describeUpdate(Operation *, LoopSignature &loops) {
  loops.putAll(0);
  loops.putAll(1, LoopSignature::Part);
  loops.putAll(loops.result());
  return true;
}

static bool describeTranspose(Operation *op, LoopSignature &loops) {
  std::optional<Integers> order = getIntegers(op, "permutation");
  if (order)
    loops.permute(*order);
  return order.has_value();
}

static bool describeBroadcast(Operation *op, LoopSignature &loops) {
  std::optional<Integers> places = getIntegers(op, "broadcast_dimensions");
  if (!places || places->size() != loops.getRank(0))
    return false;
  unsigned rank = loops.getRank(loops.result());
  loops.putAll(loops.result());
  for (auto [dim, place] : llvm::enumerate(*places)) {
    if (place < 0 || place >= rank)
      return false;
    loops.put(0, int64_t(dim), place);
  }
  loops.allowBroadcasting();
  return true;
}

static bool describeConcatenate(Operation *op, LoopSignature &loops) {
  auto dim = op->getAttrOfType<IntegerAttr>("dimension");
  if (!dim || !dim.getType().isSignlessInteger(64))
    return false;
  loops.concatenate(dim.getInt());
  return true;
}

/// The inputs, one for each result, come before the initial values.
static bool describeReduce(Operation *op, LoopSignature &loops) {
  std::optional<Integers> over = getIntegers(op, "dimensions");
  if (!over || op->getNumOperands() != 2 * op->getNumResults())
    return false;
  llvm::SmallDenseSet<int64_t> reduced;
  for (int64_t dim : *over) {
    if (dim < 0 || dim >= loops.getRank(0))
      return false;
    reduced.insert(dim);
  }
  for (unsigned index : llvm::seq(op->getNumResults())) {
    loops.putAll(index);
    unsigned next = 0;
    for (unsigned dim : llvm::seq(loops.getRank(0)))
      if (reduced.contains(dim))
        loops.setKind(dim, AxisKind::Reduced);
      else
        loops.put(loops.result(index), next++, dim);
  }
  return true;
}

/// Windows and sorted rows keep their names.
static bool describeRearranging(Operation *op, LoopSignature &loops) {
  for (unsigned tensor : llvm::seq(loops.getNumTensors()))
    loops.putAll(tensor, LoopSignature::Part);
  return true;
}

/// The result has the batch, then what is left of each operand.
static bool describeDot(Operation *op, LoopSignature &loops) {
  std::optional<std::string> body = getBody(op, "dot_dimension_numbers", "dot");
  if (!body || op->getNumOperands() != 2)
    return false;
  llvm::StringMap<Integers> fields;
  for (StringRef text = *body; !text.empty(); text.consume_front(",")) {
    auto [key, rest] = text.split('=');
    std::optional<SmallVector<StringRef>> list = takeList(text = rest);
    if (!list)
      return false;
    for (StringRef entry : *list)
      if (!llvm::to_integer(entry, fields[key].emplace_back(), 10))
        return false;
  }

  unsigned loop = 0, next = 0;
  std::array<DenseSet<int64_t>, 2> paired;
  for (StringRef role : {"batching", "contracting"}) {
    Integers lhs = fields.lookup(("lhs_" + role + "_dimensions").str());
    Integers rhs = fields.lookup(("rhs_" + role + "_dimensions").str());
    if (lhs.size() != rhs.size())
      return false;
    for (auto [left, right] : llvm::zip_equal(lhs, rhs)) {
      loops.put(0, left, loop);
      loops.put(1, right, loop);
      if (left < 0 || left >= loops.getRank(0) || right < 0 ||
          right >= loops.getRank(1))
        return false;
      paired[0].insert(left);
      paired[1].insert(right);
      if (role == "batching")
        loops.put(loops.result(), next++, loop);
      else
        loops.setKind(loop, AxisKind::Reduced);
      ++loop;
    }
  }
  for (unsigned operand : {0, 1}) {
    for (unsigned dim : llvm::seq(loops.getRank(operand))) {
      if (paired[operand].contains(dim))
        continue;
      loops.put(operand, dim, loop);
      loops.put(loops.result(), next++, loop++);
    }
  }
  return next == loops.getRank(loops.result());
}

/// Reads layouts like `[b,0,1,f]x[0,1,i,o]->[b,0,1,f]`.
static bool describeConvolution(Operation *op, LoopSignature &loops) {
  std::optional<std::string> body = getBody(op, "dimension_numbers", "conv");
  if (!body || op->getNumOperands() != 2)
    return false;
  auto isGrouped = [&](StringRef name) {
    auto count = op->getAttrOfType<IntegerAttr>(name);
    return count && count.getValue() != 1;
  };
  char batch = isGrouped("batch_group_count") ? '_' : 'x';
  char summed = isGrouped("feature_group_count") ? '_' : 'y';

  StringRef text = *body;
  std::string letters;
  // For each layout: the letters of its features and of spatial dimension 0.
  for (auto [before, separator, feature, first] :
       {std::tuple("", "", summed, 'A'), std::tuple("x", ",", summed, '_'),
        std::tuple("->", "->", 'z', 'a')}) {
    auto list = text.consume_front(before) ? takeList(text) : std::nullopt;
    if (!list)
      return false;
    letters += separator;
    for (StringRef entry : *list) {
      if (entry.size() != 1)
        return false;
      if (llvm::isDigit(entry[0]))
        letters += first == '_' ? first : char(first + entry[0] - '0');
      else
        letters += entry == "b" ? batch : entry == "o" ? 'z' : feature;
    }
  }
  loops.putLetters(letters);
  return true;
}

/// A splat is a broadcast of its one value.
static bool describeConstant(Operation *op, LoopSignature &loops) {
  loops.putAll(loops.result());
  return bool(op->getAttrOfType<SplatElementsAttr>("value"));
}

static llvm::StringMap<Describe> makeTable() {
  llvm::StringMap<Describe> table;
  auto add = [&](StringRef dialect, StringRef names, Describe describe) {
    for (StringRef name : llvm::split(names, ' '))
      table[(dialect + "." + name).str()] = describe;
  };
  add("stablehlo",
      "abs add and atan2 bitcast_convert cbrt ceil clamp compare complex "
      "convert cosine count_leading_zeros divide exponential "
      "exponential_minus_one floor imag is_finite log log_plus_one logistic "
      "maximum minimum multiply negate not or popcnt power real "
      "reduce_precision remainder round_nearest_afz round_nearest_even rsqrt "
      "select shift_left shift_right_arithmetic shift_right_logical sign sine "
      "sqrt subtract tan tanh uniform_dequantize uniform_quantize xor",
      describePointwise);
  add("chlo",
      "acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf "
      "erf_inv erfc is_inf lgamma next_after polygamma sinh square tan zeta",
      describePointwise);
  add("stablehlo", "slice dynamic_slice real_dynamic_slice pad reverse",
      describeAs<describeResizing>);
  add("stablehlo", "reshape dynamic_reshape", describeAs<describeReshape>);
  add("stablehlo", "get_dimension_size", describeAs<describeQuery>);
  add("stablehlo", "broadcast_in_dim dynamic_broadcast_in_dim",
      describeBroadcast);
  add("stablehlo", "concatenate", describeConcatenate);
  add("stablehlo", "constant", describeConstant);
  add("stablehlo", "convolution", describeConvolution);
  add("stablehlo", "dot_general", describeDot);
  add("stablehlo", "dynamic_update_slice", describeUpdate);
  add("stablehlo", "reduce", describeReduce);
  add("stablehlo", "reduce_window sort", describeRearranging);
  add("stablehlo", "transpose", describeTranspose);
  return table;
}

namespace {
struct StableHLORules final : GenericFormRules {
  using GenericFormRules::GenericFormRules;

  std::optional<LoopSignature> describe(Operation *op) const final {
    static const llvm::StringMap<Describe> table = makeTable();
    Describe describe = table.lookup(op->getName().getStringRef());
    if (!describe || !op->getNumResults())
      return std::nullopt;
    LoopSignature loops(op->getOperandTypes(), op->getResultTypes());
    if (!describe(op, loops) || !loops.isValid())
      return std::nullopt;
    return loops;
  }
};
} // namespace

void named::registerStableHLOModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, BuiltinDialect *dialect) {
    dialect->addInterfaces<StableHLORules>();
  });
}
