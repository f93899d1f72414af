// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/Clash.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

/// A program of `named` ops that typing accepts keeps compiling.
static bool isErrorAt(Site site, const Program &program) {
  return program.hasSpecs || (isForeign(site.op) &&
                              (program.hasForeignOps || !program.hasNamedOps));
}

static bool isRepeated(const Dims &dims, StringAttr name) {
  return name &&
         llvm::count_if(dims, [&](Dim dim) { return dim.name == name; }) > 1;
}

namespace {
class ClashWriter {
public:
  ClashWriter(const AxisInference &inference, const Clash &clash, Site site);

  void write(Report &report) const;

private:
  std::string getMessage() const;
  std::string getFlowMessage(const Flow &flow) const;
  std::string getTitle(unsigned operand) const;
  std::optional<SmallVector<unsigned>> findPermutation(unsigned operand) const;
  bool addPlacement(unsigned operand, unsigned anchor, Report &report) const;
  std::optional<std::string> findRepair() const;
  const Factor *findMerged(unsigned operand, StringAttr name) const;

  Factors get(OperandDim dim) const {
    return clash.operands[dim.operand].dims[dim.dim];
  }
  std::string describe(OperandDim dim) const;

  const AxisInference &inference;
  const Clash &clash;
  Site site;
  Wording wording;
  SmallVector<Dims, 2> shown;
};
} // namespace

ClashWriter::ClashWriter(const AxisInference &inference, const Clash &clash,
                         Site site)
    : inference(inference), clash(clash), site(site), wording(site.op) {
  for (const Operand &operand : clash.operands)
    shown.push_back(inference.show(operand, site));
}

std::string named::detail::listParts(const AxisInference &inference,
                                     Factors dim, Site site) {
  Dims parts;
  for (const std::string &text : inference.display.describeParts(dim))
    parts.push_back({text.empty()
                         ? StringAttr()
                         : StringAttr::get(site.op->getContext(), text)});
  return Wording(site.op).names(parts);
}

std::string ClashWriter::getTitle(unsigned operand) const {
  if (clash.flow)
    return operand == 0 ? "the value" : "the other value";
  return operand < site.op->getNumOperands() ? wording.operand(operand)
                                             : "the table";
}

std::string ClashWriter::describe(OperandDim dim) const {
  StringAttr name = dim.in(shown).name;
  std::string text =
      formatv("{0} at position {1} of {2}{3}",
              name ? "'" + name.str() + "'" : "an unnamed dimension", dim.dim,
              clash.flow ? "" : getTitle(dim.operand) + " ",
              wording.names(shown[dim.operand]));
  if (clash.isReordering && get(dim).size() == 1 &&
      inference.display.describeParts(get(dim)).size() > 1)
    text +=
        formatv(", which merges {0}{1}", listParts(inference, get(dim), site),
                dim == clash.first ? "," : "");
  return text;
}

std::string ClashWriter::getFlowMessage(const Flow &flow) const {
  switch (flow.kind) {
  case Flow::Argument:
    if (auto name = flow.callee->getAttrOfType<StringAttr>(
            SymbolTable::getSymbolAttrName()))
      return formatv("cannot pass argument #{0} of @{1}", flow.index,
                     name.getValue());
    return formatv("cannot pass argument #{0}", flow.index);
  case Flow::Result:
    return formatv("cannot return result #{0}", flow.index);
  case Flow::Merge:
    return "merges values with different names";
  case Flow::Carry:
    return "carries a value whose names do not settle";
  case Flow::Store:
    return "cannot store into the global";
  case Flow::Written:
    return formatv("cannot give result #{0} the names written on it",
                   flow.index);
  case Flow::Expected:
    return formatv("expects other names of {0}", wording.operand(flow.index));
  case Flow::Specified:
    return "expects other names";
  case Flow::Returned:
    return formatv("gives result #{0} other names than are declared",
                   flow.index);
  }
  llvm_unreachable("all kinds are handled");
}

std::string ClashWriter::getMessage() const {
  std::string first = describe(clash.first), second = describe(clash.second);
  if (clash.flow)
    return formatv("{0}: {1} clashes with {2}", getFlowMessage(*clash.flow),
                   first, second);
  if (clash.isSummed && !clash.isReordering)
    return formatv("sums over differently named dimensions: {0} and {1}", first,
                   second);
  return formatv("matches {0} with {1}", first, second);
}

/// An order of the dimensions of `operand` that keeps all sizes, and gives each
/// loop the name that the other operands have there.
std::optional<SmallVector<unsigned>>
ClashWriter::findPermutation(unsigned operand) const {
  const Dims &own = shown[operand];
  auto getWanted = [&](unsigned loop) {
    SmallVector<StringAttr, 2> wanted;
    for (auto [index, other] : llvm::enumerate(clash.operands))
      for (auto [dim, on] : llvm::enumerate(other.loops))
        if (StringAttr name = shown[index][dim].name;
            index != operand && on == loop && on != Operand::kNoLoop && name &&
            !llvm::is_contained(wanted, name))
          wanted.push_back(name);
    return wanted;
  };
  // Which of two dimensions with one name is meant cannot be told.
  for (Dim dim : own)
    if (isRepeated(own, dim.name))
      return std::nullopt;

  SmallVector<std::optional<unsigned>> sources(own.size());
  llvm::SmallBitVector isPlaced(own.size()), needsUnnamed(own.size());
  for (auto [position, loop] : llvm::enumerate(clash.operands[operand].loops)) {
    SmallVector<StringAttr, 2> wanted = getWanted(loop);
    if (wanted.empty())
      continue;
    std::optional<unsigned> source = own.find(wanted.front());
    if (wanted.size() > 1 || (source && isPlaced[*source]))
      return std::nullopt;
    if (!source) {
      needsUnnamed.set(position);
      continue;
    }
    isPlaced.set(*source);
    sources[position] = source;
  }
  SmallVector<unsigned> order;
  for (auto [position, source] : llvm::enumerate(sources)) {
    order.push_back(source.value_or(isPlaced.find_first_unset()));
    isPlaced.set(order.back());
    if (own[order.back()].size != own[position].size ||
        (needsUnnamed[position] && own[order.back()].name))
      return std::nullopt;
  }
  if (llvm::is_sorted(order))
    return std::nullopt;
  return order;
}

/// If `operand` is broadcast, and `anchor` has all its names at other places,
/// says where they belong.
bool ClashWriter::addPlacement(unsigned operand, unsigned anchor,
                               Report &report) const {
  const Operand &own = clash.operands[operand];
  const Dims &model = shown[anchor];
  if (clash.flow || clash.isSummed || clash.isReordering ||
      own.dims.size() > model.size())
    return false;
  size_t missing = model.size() - own.dims.size();
  SmallVector<StringRef> shape(model.size(), "1");
  SmallVector<unsigned> places;
  const Event *broadcast = nullptr;
  bool isBroadcast = missing > 0;
  for (auto [position, dim] : llvm::enumerate(shown[operand])) {
    Factors factors = own.state->dims[position];
    if (!varies(factors)) {
      isBroadcast |= model[missing + position].size != 1;
      if (!factors.empty() && !broadcast)
        broadcast = factors.front().trail;
      continue;
    }
    std::optional<unsigned> place = model.find(dim.name);
    if (!place || model[*place].size != dim.size || shape[*place] != "1" ||
        own.loops[position] !=
            clash.operands[anchor].loops[missing + position] ||
        isRepeated(model, dim.name))
      return false;
    shape[*place] = dim.name;
    places.push_back(*place);
  }
  if (places.empty() || !isBroadcast)
    return false;
  if (broadcast && broadcast->kind == Event::Broadcast &&
      !llvm::is_contained(report.causes, broadcast->site.op))
    report.notes.push_back(
        {broadcast->site, {}, getTitle(operand) + " is broadcast here"});
  std::string index = llvm::join(
      llvm::map_range(shape,
                      [](StringRef dim) { return dim == "1" ? "None" : ":"; }),
      ", ");
  std::string means =
      llvm::is_sorted(places)
          ? wording.choose(
                "an unsqueeze, or keepdim in a reduction",
                "`[" + index + "]`, or `keepdim=True` in a reduction",
                "`[" + index + "]`, or `keepdims=True` in a reduction")
          : wording.choose("a transpose and an unsqueeze",
                           "`.permute()` and then `[" + index + "]`",
                           "`jnp.transpose` and then `[" + index + "]`");
  report.explanation.hints.push_back(
      formatv("broadcasting {0} from [{1}] makes the names fit; that takes {2}",
              getTitle(operand), llvm::join(shape, ", "), means));
  return true;
}

std::optional<std::string> ClashWriter::findRepair() const {
  bool isOurs = !isErrorAt(site, inference.program);
  auto hasCopies = [&](OperandDim dim) {
    return llvm::any_of(get(dim), [](const Factor &factor) {
      return factor.has(Factor::Uniform);
    });
  };
  if (clash.isReordering &&
      wording.getFramework() != Wording::Framework::None &&
      (hasCopies(clash.first) || hasCopies(clash.second)))
    return wording.choose("", "`repeat`", "`jnp.tile`") +
           " lays whole copies end to end, and " +
           wording.choose("", "`repeat_interleave`", "`jnp.repeat`") +
           " keeps those of a point together";
  if (clash.isReordering)
    return formatv("{0} can put both in one order before they are {1}",
                   isOurs ? wording.op("align_to")
                          : wording.choose("a transpose", "`.transpose()`",
                                           "`jnp.swapaxes`"),
                   isOurs ? "flattened" : "reshaped")
        .str();

  // More likely out of place is the operand of lower rank, then the one that
  // was changed last, then the one with fewer names.
  auto getBlame = [&](OperandDim side) {
    const Dims &dims = shown[side.operand];
    return std::tuple(-int(dims.size()), get(side).front().getLastChange(),
                      llvm::count_if(dims, [](Dim dim) { return !dim.name; }));
  };
  SmallVector<unsigned, 2> movers{clash.second.operand, clash.first.operand};
  if (getBlame(clash.first) > getBlame(clash.second))
    std::swap(movers[0], movers[1]);
  if (clash.flow)
    movers = {0};
  for (unsigned mover : movers) {
    std::optional<SmallVector<unsigned>> order = findPermutation(mover);
    if (!order)
      continue;
    Dims moved(llvm::map_to_vector(
        *order, [&](unsigned dim) { return shown[mover][dim]; }));
    std::string list =
        formatv("{0:$[, ]}", llvm::make_range(order->begin(), order->end()));
    return formatv("transposing {0} by {1}, to {2}, makes the names fit",
                   getTitle(mover),
                   wording.choose("[" + list + "]", "`.permute(" + list + ")`",
                                  "`jnp.transpose(x, (" + list + "))`"),
                   wording.names(moved))
        .str();
  }
  return std::nullopt;
}

/// The factor `name` of a merged dimension of `operand`, if there is one.
const Factor *ClashWriter::findMerged(unsigned operand, StringAttr name) const {
  for (Factors dim : clash.operands[operand].dims)
    for (const Factor &factor : dim)
      if (dim.size() > 1 && inference.graph.getLabel(factor.axis) == name)
        return &factor;
  return nullptr;
}

void ClashWriter::write(Report &report) const {
  report.explanation.message = getMessage();
  std::array<OperandDim, 2> sides{clash.first, clash.second};
  for (auto [dim, name] : llvm::zip_equal(sides, clash.names)) {
    if (!clash.isReordering)
      report.addOrigin(inference.graph, get(dim), name);
    report.addTrail(dim, get(dim), getTitle(dim.operand));
  }
  SmallVectorImpl<std::string> &hints = report.explanation.hints;
  if (addPlacement(clash.second.operand, clash.first.operand, report) ||
      addPlacement(clash.first.operand, clash.second.operand, report))
    return;
  if (std::optional<std::string> repair = findRepair())
    hints.push_back(std::move(*repair));
  if (clash.isReordering)
    return;

  for (unsigned side : {0, 1}) {
    unsigned own = sides[side].operand, other = sides[1 - side].operand;
    StringAttr name = clash.names[side];
    if (const Factor *merged = findMerged(other, name);
        merged && !shown[other].find(name) && !findMerged(own, name)) {
      report.addTrail(merged->trail, getTitle(other), /*inDetail=*/false, name);
      hints.push_back(kReshapeHint.str());
    }
    if (isRepeated(shown[own], name) && shown[other].find(name))
      hints.push_back(formatv("if both dimensions are '{0}', write '*' for one "
                              "of them, and it is inferred",
                              name.getValue()));
  }
}

/// Whether typing has the names that clash too.
static bool isKnownToTyping(const Clash &clash, Site site) {
  auto getTyped = [&](OperandDim dim) {
    Value value = clash.operands[dim.operand].value;
    return value ? site.expansion->instance->get(value)[dim.dim].name : nullptr;
  };
  return !clash.isReordering && getTyped(clash.first) == clash.names[0] &&
         (clash.flow || getTyped(clash.second) == clash.names[1]);
}

void named::detail::reportClash(AxisInference &inference, Clash clash) {
  Site site = inference.site;
  SmallVector<StringAttr> names(clash.names.begin(), clash.names.end());
  for (OperandDim side : {clash.first, clash.second}) {
    Factors dim = clash.operands[side.operand].dims[side.dim];
    llvm::append_range(names, inference.getNames(dim));
    for (const Factor &factor : dim)
      names.push_back(inference.graph.getWholeLabel(factor.axis));
  }
  // Two merges that have their own names set off no other finding.
  if (clash.isReordering && !isForeign(site.op) &&
      llvm::all_of(std::array{clash.first, clash.second}, [&](OperandDim side) {
        return clash.operands[side.operand].dims[side.dim].size() == 1;
      }))
    names.clear();
  // Where typing has both names, its rule holds: a sum over different ones is a
  // warning, as at `named.matmul`, and any other clash is an error.
  bool isError =
      isErrorAt(site, inference.program) &&
      (isKnownToTyping(clash, site) ? !clash.isSummed : clash.isCertain) &&
      !(inference.program.hasSpecs && clash.isSummed);
  Warning rule = clash.isReordering ? Warning::Order : Warning::Clash;
  inference.warn(
      rule, site, names,
      [&inference, clash = std::move(clash), site](Report &report) {
        ClashWriter(inference, clash, site).write(report);
      },
      isError);
}
