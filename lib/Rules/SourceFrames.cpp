// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/SourceFrames.h"

#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;
using named::SourceFrames;

/// The Python packages whose lines a model's author does not write.
constexpr StringLiteral kFrameworks[] = {
    "beartype", "einops",     "equinox",    "flax",     "haiku",      "jax",
    "jaxlib",   "jaxtyping",  "keras",      "numpy",    "named_mlir", "optax",
    "torch",    "tensorflow", "torch_mlir", "typeguard"};

void SourceFrames::add(Location loc) {
  // Locations share their parts, so there may be exponentially many paths.
  constexpr unsigned kMaxVisits = 512;
  SmallVector<Location> pending{loc};
  for (unsigned visits = 0; !pending.empty() && visits < kMaxVisits; ++visits) {
    Location next = pending.pop_back_val();
    if (auto range = dyn_cast<FileLineColRange>(next)) {
      // MLIR's diagnostics show a range as an unknown place.
      auto line = FileLineColLoc::get(range.getFilename(), range.getStartLine(),
                                      range.getStartColumn());
      if (lines.empty() || lines.back() != line)
        lines.push_back(line);
    } else if (auto call = dyn_cast<CallSiteLoc>(next)) {
      pending.append({call.getCaller(), call.getCallee()});
    } else if (auto name = dyn_cast<NameLoc>(next)) {
      pending.push_back(name.getChildLoc());
    } else if (auto opaque = dyn_cast<OpaqueLoc>(next)) {
      pending.push_back(opaque.getFallbackLocation());
    } else if (auto fused = dyn_cast<FusedLoc>(next)) {
      const Location *first =
          llvm::find_if(fused.getLocations(), [](Location part) {
            return bool(part->findInstanceOf<FileLineColRange>());
          });
      if (first != fused.getLocations().end())
        pending.push_back(*first);
    }
  }
}

/// A folder of the user's may have a framework's name, so only the top folder
/// of an installed package counts, or that of a path made relative to one.
static bool isInFramework(StringRef path) {
  // Our own package also runs from a checkout.
  if (path.contains("/named_mlir/_"))
    return true;
  if (size_t at = path.rfind("-packages"); at != StringRef::npos)
    path = path.substr(at + strlen("-packages/"));
  size_t end = path.find_first_of("/\\");
  return end != StringRef::npos && path.ends_with(".py") &&
         llvm::is_contained(kFrameworks, path.take_front(end));
}

size_t SourceFrames::findUserFrame() const {
  for (auto [index, line] : llvm::enumerate(lines))
    if (!isInFramework(line.getFilename()))
      return index;
  return 0;
}

Location named::getShownLocation(Location loc) {
  if (loc->findInstanceOf<FileLineColLoc>())
    return loc;
  SourceFrames frames;
  frames.add(loc);
  return frames.lines.empty() ? loc : frames.lines[frames.findUserFrame()];
}

std::pair<StringRef, StringRef> named::splitScope(Location loc) {
  if (auto fused = dyn_cast<FusedLoc>(loc);
      fused && !fused.getLocations().empty())
    loc = fused.getLocations().back();
  auto name = dyn_cast<NameLoc>(loc);
  if (!name)
    return {};
  StringRef path = name.getName();
  // JAX puts the kind of some ops around that, as in "pure_callback:".
  if (auto inner = dyn_cast<NameLoc>(name.getChildLoc());
      inner && path.ends_with(":"))
    path = inner.getName();
  if (!path.contains('/'))
    return {"", path};
  return path.rsplit('/');
}

bool named::isInBackwardPass(Location loc) {
  // Ours for PyTorch, and JAX's own.
  StringRef scope = splitScope(loc).first;
  return scope.starts_with("backward()") || scope.contains("transpose(jvp(");
}
