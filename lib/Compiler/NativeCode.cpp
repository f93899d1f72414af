// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loads a lowered module into this process.

#include "Compiler/NativeCode.h"

#include "Compiler/HostJIT.h"
#include "Compiler/Translation.h"

using namespace mlir;
using namespace mlir::named;
namespace orc = llvm::orc;

llvm::Expected<NativeCode>
named::loadNativeCode(ModuleOp module, StringRef symbol, bool optimize) {
  auto host = describeHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(optimize ? llvm::CodeGenOptLevel::Aggressive
                                    : llvm::CodeGenOptLevel::None);
  auto machine = host->createTargetMachine();
  if (!machine)
    return machine.takeError();
  auto context = std::make_unique<llvm::LLVMContext>();
  auto code = translateToLLVM(module, **machine, *context);
  if (!code)
    return code.takeError();

  auto created = createJIT(*host);
  if (!created)
    return created.takeError();
  std::shared_ptr<orc::LLJIT> jit = std::move(*created);
  if (llvm::Error error =
          jit->addIRModule({std::move(*code), std::move(context)}))
    return error;
  llvm::Expected<orc::ExecutorAddr> address = jit->lookup(symbol);
  if (!address)
    return address.takeError();
  return NativeCode{address->toPtr<runtime::EntryPoint>(), jit};
}
