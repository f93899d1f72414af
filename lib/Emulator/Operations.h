// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the emulator does for each NVVM intrinsic that it knows.

#ifndef NAMED_LIB_EMULATOR_OPERATIONS_H
#define NAMED_LIB_EMULATOR_OPERATIONS_H

#include "llvm/ADT/StringMap.h"

#include <cstring>
#include <functional>

namespace mlir::named::emulator {

/// An operation finds each operand at the start of a slot, and leaves its
/// result, laid out as in C, at the start of the first.
struct Slot {
  template <typename T>
  T get() const {
    T value;
    std::memcpy(&value, &bits, sizeof(T));
    return value;
  }
  template <typename T>
  void set(T value) {
    std::memcpy(&bits, &value, sizeof(T));
  }

  uint64_t bits;
};
constexpr unsigned kNumSlots = 10;

struct Operation {
  /// Whom a thread waits for, after `run`.
  enum class Wait : uint8_t { None, Warp, Block, ForEver };

  /// By each thread. May be empty.
  std::function<void(Slot *)> run;
  Wait wait = Wait::None;
  /// Once a whole warp has arrived, with the slots of each lane.
  std::function<void(Slot *const *)> exchange = nullptr;
  /// For messages, if it waits.
  const char *name = nullptr;
};

/// By the name of the intrinsic, after `llvm.nvvm.`.
using OperationTable = llvm::StringMap<Operation>;
const OperationTable &getOperations();

void addMathOperations(OperationTable &table);

} // namespace mlir::named::emulator

#endif // NAMED_LIB_EMULATOR_OPERATIONS_H
