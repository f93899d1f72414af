// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RuleTable.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::hlo;

void RuleTable::add(StringRef dialect, StringRef mnemonics, Describe describe) {
  for (StringRef mnemonic : llvm::split(mnemonics, ' '))
    ops[(dialect + "." + mnemonic).str()] = {describe};
  if (dialect == "stablehlo")
    add("mhlo", mnemonics, describe);
}

void RuleTable::addTyped(StringRef dialect, StringRef mnemonics,
                         Describe describe) {
  add(dialect, mnemonics, describe);
  for (StringRef mnemonic : llvm::split(mnemonics, ' '))
    ops[(dialect + "." + mnemonic).str()].isTyped = true;
}

void RuleTable::addTargets(StringRef names, Describe describe) {
  for (StringRef name : llvm::split(names, ' '))
    targets[name] = {describe};
}

RuleTable::Rule RuleTable::find(Operation *op) const {
  StringRef name = op->getName().getStringRef();
  if (name != "stablehlo.custom_call" && name != "mhlo.custom_call")
    return ops.lookup(name);
  auto target = op->getAttrOfType<StringAttr>("call_target_name");
  return target ? targets.lookup(target.getValue()) : Rule();
}

/// Whether the dimensions that are exactly one loop have one static size.
static bool sizesAgree(const LoopSignature &loops) {
  SmallVector<int64_t, 8> sizes(loops.getNumLoops(), ShapedType::kDynamic);
  for (unsigned tensor : llvm::seq(loops.getNumTensors())) {
    for (auto [place, size] :
         llvm::zip_equal(loops.getPlaces(tensor), loops.getShape(tensor))) {
      if (place.use != LoopSignature::Exact || ShapedType::isDynamic(size))
        continue;
      int64_t known = std::exchange(sizes[place.loop], size);
      if (known != size && !ShapedType::isDynamic(known))
        return false;
    }
  }
  return true;
}

bool RuleTable::describe(Operation *op, LoopSignature &loops) const {
  Rule rule = find(op);
  if (!rule.describe)
    return false;
  for (unsigned tensor : llvm::seq(loops.getNumTensors()))
    if (loops.getRank(tensor) > kMaxRank)
      return false;
  loops.isTyped = rule.isTyped;
  return rule.describe(op, loops) && loops.isValid() && sizesAgree(loops);
}

bool hlo::putOn(LoopSignature &loops, unsigned tensor, ArrayRef<int64_t> onto) {
  for (auto [dim, loop] : llvm::enumerate(onto))
    loops.put(tensor, int64_t(dim), loop);
  return loops.getRank(tensor) == onto.size();
}

bool hlo::putAll(LoopSignature &loops, unsigned tensor, unsigned rank,
                 LoopSignature::Use use) {
  loops.putAll(tensor, use);
  return loops.getRank(tensor) == rank;
}
