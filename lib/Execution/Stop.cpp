// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stop.h"

#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::named;

static thread_local function_ref<bool()> current;

StopScope::StopScope(function_ref<bool()> shouldStop)
    : outer(std::exchange(current, shouldStop)) {}

StopScope::~StopScope() { current = outer; }

bool StopScope::isStopped() { return current && current(); }

void StopScope::watch(PassManager &passes) {
  struct Watch : PassInstrumentation {
    void runBeforePass(Pass *pass, Operation *) override {
      if (isStopped())
        signalPassFailure(pass);
    }
  };
  passes.addInstrumentation(std::make_unique<Watch>());
}
