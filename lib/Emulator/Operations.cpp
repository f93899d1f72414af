// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Barriers, asynchronous copies and what a warp does
// together, as NVIDIA's PTX ISA manual defines them.

#include "Operations.h"

#include "Grid.h"

#include "llvm/ADT/bit.h"

using namespace mlir::named::emulator;
using Wait = Operation::Wait;

static void checkMask(Slot *slots) {
  if (slots[0].get<uint32_t>() != UINT32_MAX)
    Grid::getCurrent().fail("the emulator knows only the full member mask");
}

static void addBarriers(OperationTable &table) {
  for (const char *name :
       {"barrier.cta.sync.aligned.all", "barrier.cta.sync.all"})
    table[name] = {nullptr, Wait::Block, nullptr, "a barrier"};
  table["bar.warp.sync"] = {
      checkMask, Wait::Warp,
      [](Slot *const *) { Grid::getCurrent().passWarpBarrier(); },
      "bar.warp.sync"};
  table["exit"] = {nullptr, Wait::ForEver};
  // One thread runs at a time, so memory is always in order.
  for (const char *name : {"membar.cta", "membar.gl", "membar.sys"})
    table[name] = {};
}

static void addCopies(OperationTable &table) {
  auto add = [&](const std::string &cache, unsigned bytes) {
    std::string name =
        "cp.async." + cache + ".shared.global." + std::to_string(bytes);
    for (bool sized : {false, true})
      table[sized ? name + ".s" : name] = {[=](Slot *slots) {
        Grid::getCurrent().startCopy(slots[0].bits, slots[1].bits, bytes,
                                     sized ? slots[2].get<uint32_t>() : bytes);
      }};
  };
  add("ca", 4);
  add("ca", 8);
  add("ca", 16);
  add("cg", 16);
  table["cp.async.commit.group"] = {
      [](Slot *) { Grid::getCurrent().commitCopies(); }};
  table["cp.async.wait.group"] = {[](Slot *slots) {
    Grid::getCurrent().finishCopies(slots->get<uint32_t>());
  }};
  table["cp.async.wait.all"] = {[](Slot *) {
    Grid::getCurrent().commitCopies();
    Grid::getCurrent().finishCopies(0);
  }};
}

/// `pick(lane, b, segment mask, bound)` gives the lane to read from.
template <typename Pick>
static void addShuffle(OperationTable &table, const std::string &mode,
                       Pick pick) {
  auto exchange = [=](Slot *const *lanes) {
    for (int lane = 0; lane < int{kWarpSize}; ++lane) {
      int b = lanes[lane][2].get<int>() & 31;
      int c = lanes[lane][3].get<int>();
      int segment = c >> 8 & 31;
      int bound = (lane & segment) | (c & 31 & ~segment);
      lanes[lane][0] = lanes[pick(lane, b, segment, bound)][1];
    }
  };
  for (const char *type : {".i32", ".f32"})
    table["shfl.sync." + mode + type] = {checkMask, Wait::Warp, exchange,
                                         "shfl.sync"};
}

static void addShuffles(OperationTable &table) {
  addShuffle(table, "up", [](int lane, int b, int, int bound) {
    return lane - b >= bound ? lane - b : lane;
  });
  addShuffle(table, "down", [](int lane, int b, int, int bound) {
    return lane + b <= bound ? lane + b : lane;
  });
  addShuffle(table, "bfly", [](int lane, int b, int, int bound) {
    return (lane ^ b) <= bound ? lane ^ b : lane;
  });
  addShuffle(table, "idx", [](int lane, int b, int segment, int bound) {
    int source = (lane & segment) | (b & ~segment);
    return source <= bound ? source : lane;
  });
}

/// Lane 8m + r gives the address of row r of matrix m. Register m of lane
/// 4g + t gets columns 2t and 2t + 1 of row g, of that matrix or its transpose.
static Operation makeLoadMatrix(unsigned count, bool transposed) {
  constexpr unsigned kRowBytes = 16;
  constexpr unsigned kRowSlot = 2;
  auto loadRow = [=](Slot *slots) {
    Grid &grid = Grid::getCurrent();
    if (grid.getThread() % kWarpSize < 8 * count)
      std::memcpy(slots + kRowSlot,
                  grid.find(slots->bits, kRowBytes,
                            {Access::Read, Space::Shared, kRowBytes}),
                  kRowBytes);
  };
  auto exchange = [=](Slot *const *lanes) {
    uint16_t rows[kWarpSize][8];
    for (unsigned row = 0; row < 8 * count; ++row)
      std::memcpy(rows[row], lanes[row] + kRowSlot, kRowBytes);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      uint16_t registers[4][2] = {};
      for (unsigned matrix = 0; matrix < count; ++matrix) {
        for (unsigned half : {0, 1}) {
          unsigned row = lane / 4;
          unsigned column = 2 * (lane % 4) + half;
          if (transposed)
            std::swap(row, column);
          registers[matrix][half] = rows[8 * matrix + row][column];
        }
      }
      std::memcpy(lanes[lane], registers, sizeof(registers));
    }
  };
  return {loadRow, Wait::Warp, exchange, "ldmatrix"};
}

static float widenF16(uint32_t bits) {
  uint32_t sign = (bits & 0x8000) << 16;
  uint32_t rest = bits & 0x7fff;
  if (rest < 0x400)
    return static_cast<float>(rest) * (sign ? -0x1p-24F : 0x1p-24F);
  uint32_t bias = rest >= 0x7c00 ? 255 - 31 : 127 - 15;
  return llvm::bit_cast<float>(sign | ((rest << 13) + (bias << 23)));
}

static float widenBF16(uint32_t bits) {
  return llvm::bit_cast<float>(bits << 16);
}

static float widenTF32(uint32_t bits) {
  return llvm::bit_cast<float>(bits & ~uint32_t{0x1fff});
}

/// m16n8k16 with two elements in a register, or m16n8k8 with one. Counting k in
/// registers, lane 4g + t holds
///   A at (g, t), (g + 8, t), (g, t + 4), (g + 8, t + 4),
///   B at (t, g), (t + 4, g), and
///   C and D at (g, 2t), (g, 2t + 1), (g + 8, 2t), (g + 8, 2t + 1).
template <unsigned PerRegister, float (*Widen)(uint32_t)>
static void multiplyMatrices(Slot *const *lanes) {
  constexpr unsigned kDepth = 8 * PerRegister;
  float a[16][kDepth], b[kDepth][8], c[16][8];
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Slot *slots = lanes[lane];
    unsigned g = lane / 4;
    unsigned t = lane % 4;
    for (unsigned part = 0; part < PerRegister; ++part) {
      auto getK = [&](unsigned r) { return (t + 4 * r) * PerRegister + part; };
      auto getFactor = [&](unsigned slot) {
        return Widen(slots[slot].get<uint32_t>() >> 16 * part);
      };
      for (unsigned r = 0; r < 4; ++r)
        a[g + 8 * (r % 2)][getK(r / 2)] = getFactor(r);
      for (unsigned r = 0; r < 2; ++r)
        b[getK(r)][g] = getFactor(4 + r);
    }
    for (unsigned r = 0; r < 4; ++r)
      c[g + 8 * (r / 2)][2 * t + r % 2] = slots[6 + r].get<float>();
  }
  for (unsigned row = 0; row < 16; ++row)
    for (unsigned k = 0; k < kDepth; ++k)
      for (unsigned column = 0; column < 8; ++column)
        c[row][column] += a[row][k] * b[k][column];
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    for (unsigned half : {0, 1})
      std::memcpy(lanes[lane] + half, &c[lane / 4 + 8 * half][2 * (lane % 4)],
                  2 * sizeof(float));
}

static void addMatrixOperations(OperationTable &table) {
  for (unsigned count : {1, 2, 4}) {
    std::string name = "ldmatrix.sync.aligned.m8n8.x" + std::to_string(count);
    // LLVM ends the name with the pointer's address space.
    for (const char *space : {".b16.p0", ".b16.p3"}) {
      table[name + space] = makeLoadMatrix(count, /*transposed=*/false);
      table[name + ".trans" + space] =
          makeLoadMatrix(count, /*transposed=*/true);
    }
  }
  auto add = [&](const char *name, void (*multiply)(Slot *const *)) {
    table[name] = {nullptr, Wait::Warp, multiply, "mma.sync"};
  };
  add("mma.m16n8k16.row.col.f32.f32", multiplyMatrices<2, widenF16>);
  add("mma.m16n8k16.row.col.bf16", multiplyMatrices<2, widenBF16>);
  add("mma.m16n8k8.row.col.tf32", multiplyMatrices<1, widenTF32>);
}

const OperationTable &mlir::named::emulator::getOperations() {
  static const OperationTable &operations = *[] {
    auto *table = new OperationTable;
    for (auto add : {addBarriers, addCopies, addShuffles, addMatrixOperations,
                     addMathOperations})
      add(*table);
    return table;
  }();
  return operations;
}
