// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The MLIR context that graphs are built in.

#include "Graph.h"
#include "named-c/Registration.h"

#include "mlir-c/Diagnostics.h"
#include "mlir-c/Dialect/Func.h"
#include "mlir-c/Dialect/Math.h"
#include "mlir-c/Dialect/SCF.h"
#include "mlir-c/Dialect/Tensor.h"

#include <utility>

using namespace mlir::named::python;

static MlirContext createContext() {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  for (MlirDialectHandle dialect :
       {mlirGetDialectHandle__named__(), mlirGetDialectHandle__func__(),
        mlirGetDialectHandle__math__(), mlirGetDialectHandle__scf__(),
        mlirGetDialectHandle__tensor__()})
    mlirDialectHandleInsertDialect(dialect, registry);
  MlirContext context =
      mlirContextCreateWithRegistry(registry, /*threadingEnabled=*/false);
  mlirDialectRegistryDestroy(registry);
  for (const char *dialect : {"named", "func", "math", "scf", "tensor"})
    mlirContextGetOrLoadDialect(context, toRef(dialect));
  return context;
}

std::shared_ptr<Context> Context::acquire() {
  constexpr unsigned kMaxUses = 2048;
  // Never destroyed: graphs may outlive the statics.
  static auto &current = *new std::shared_ptr<Context>;
  static unsigned uses = 0;
  if (uses++ % kMaxUses == 0)
    current = std::make_shared<Context>();
  return current;
}

Context::Context() : handle(createContext()) {
  auto keepFirstError = [](MlirDiagnostic diagnostic, void *text) {
    if (mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError &&
        static_cast<std::string *>(text)->empty())
      mlirDiagnosticPrint(diagnostic, appendTo, text);
    return mlirLogicalResultSuccess();
  };
  mlirContextAttachDiagnosticHandler(handle, keepFirstError, &error, nullptr);
}

Context::~Context() {
  if (!mlirPassManagerIsNull(erasure))
    mlirPassManagerDestroy(erasure);
  mlirContextDestroy(handle);
}

Error Context::takeError() { return Error(std::exchange(error, {})); }

void Context::eraseNames(MlirOperation module) {
  if (mlirPassManagerIsNull(erasure)) {
    namedRegisterPassesAndPipelines();
    erasure = mlirPassManagerCreateOnOperation(handle, toRef("builtin.module"));
    mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(erasure),
                                 toRef("named-erase"), appendTo, &error);
  }
  if (mlirLogicalResultIsFailure(mlirPassManagerRunOnOp(erasure, module)))
    throw takeError();
}
