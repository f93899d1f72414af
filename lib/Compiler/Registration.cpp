// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Compiler/Registration.h"

#include "Compiler/Pipelines.h"

using namespace mlir;

void named::registerDialects(DialectRegistry &registry) {}

void named::registerPassesAndPipelines() { registerPipelines(); }
