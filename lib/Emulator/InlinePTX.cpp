// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads straight-line PTX: arithmetic with carries, and a few float operations.

#include "InlinePTX.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace {

class Expander {
public:
  explicit Expander(CallInst &call) : call(call), builder(&call) {}

  /// The value of the call, or null.
  Value *expand() {
    auto *several = dyn_cast<StructType>(call.getType());
    ArrayRef<Type *> results = several ? several->elements() : ArrayRef(single);
    for (Use &argument : call.args())
      registers["$" + utostr(results.size() + argument.getOperandNo())] =
          argument;
    SmallVector<StringRef> statements;
    SplitString(cast<InlineAsm>(call.getCalledOperand())->getAsmString(),
                statements, ";");
    for (StringRef statement : statements) {
      SmallVector<StringRef> words;
      SplitString(statement, words, " \t\n,{}");
      if (!words.empty() && words[0] != ".reg" &&
          !expand(words[0], ArrayRef(words).drop_front(), statement))
        return nullptr;
    }
    Value *all = PoisonValue::get(call.getType());
    for (auto [index, type] : enumerate(results)) {
      Value *value = registers.lookup("$" + utostr(index));
      if (!value || value->getType() != type)
        return nullptr;
      all = several ? builder.CreateInsertValue(all, value, index) : value;
    }
    return all;
  }

private:
  /// Reads the operands into `in`, if they are of these types.
  bool read(ArrayRef<StringRef> names, ArrayRef<Type *> types) {
    in.clear();
    for (auto [name, type] : zip(names, types)) {
      uint64_t number = 0;
      Value *value = type->isIntegerTy() && !name.getAsInteger(0, number)
                         ? ConstantInt::get(type, number, false, true)
                         : registers.lookup(name);
      if (!value || value->getType() != type)
        return false;
      in.push_back(value);
    }
    return names.size() == types.size();
  }

  bool expand(StringRef opcode, ArrayRef<StringRef> operands, StringRef text) {
    if (operands.size() < 2)
      return false;
    if (opcode == "mov.b64" && text.contains('{'))
      return operands.size() == 3 &&
             expandMove(operands, !text.rtrim().ends_with("}"));
    ArrayRef<StringRef> sources = operands.drop_front();
    Type *f32 = builder.getFloatTy();
    Type *f64 = builder.getDoubleTy();
    Value *result = nullptr;
    if (opcode.consume_back(".u32"))
      result = expandInteger(opcode, sources);
    else if (opcode == "sub.rn.f32" && read(sources, {f32, f32}))
      result = builder.CreateFSub(in[0], in[1]);
    else if (opcode == "sub.rn.f64" && read(sources, {f64, f64}))
      result = builder.CreateFSub(in[0], in[1]);
    else if (opcode == "rcp.approx.ftz.f32" && read(sources, {f32}))
      result = builder.CreateIntrinsic(Intrinsic::nvvm_rcp_approx_ftz_f, in);
    else if (opcode == "rsqrt.approx.ftz.f64" && read(sources, {f64}))
      result = builder.CreateIntrinsic(Intrinsic::nvvm_rsqrt_approx_ftz_d, in);
    else if (opcode == "setp.equ.f64" && read(sources, {f64, f64}))
      result = builder.CreateFCmpUEQ(in[0], in[1]);
    else if (opcode == "selp.f64" &&
             read(sources, {f64, f64, builder.getInt1Ty()}))
      result = builder.CreateSelect(in[2], in[0], in[1]);
    registers[operands[0]] = result;
    return result != nullptr;
  }

  /// `{low, high}, whole` if `unpacks`, or else `whole, {low, high}`.
  bool expandMove(ArrayRef<StringRef> operands, bool unpacks) {
    if (unpacks) {
      if (!read(operands[2], i64))
        return false;
      registers[operands[0]] = builder.CreateTrunc(in[0], i32);
      registers[operands[1]] = getHigh(in[0]);
      return true;
    }
    if (!read(operands.drop_front(), {i32, i32}))
      return false;
    registers[operands[0]] =
        builder.CreateOr(widen(in[0]), builder.CreateShl(widen(in[1]), 32));
    return true;
  }

  /// add, sub, mul and mad, with `c` to use the carry and `.cc` to set it.
  Value *expandInteger(StringRef opcode, ArrayRef<StringRef> sources) {
    bool setsCarry = opcode.consume_back(".cc");
    bool high = opcode.consume_back(".hi");
    bool multiplies = high || opcode.consume_back(".lo");
    bool usesCarry = opcode.consume_back("c");
    bool known = multiplies ? opcode == "mul" || opcode == "mad"
                            : opcode == "add" || opcode == "sub";
    if (!known || (usesCarry && !carry) ||
        !read(sources, SmallVector<Type *>(opcode == "mad" ? 3 : 2, i32)))
      return nullptr;
    Value *total = widen(in[0]);
    if (multiplies) {
      Value *product = builder.CreateMul(total, widen(in[1]));
      total =
          widen(high ? getHigh(product) : builder.CreateTrunc(product, i32));
    }
    auto combine = opcode == "sub" ? Instruction::Sub : Instruction::Add;
    if (opcode != "mul")
      total = builder.CreateBinOp(combine, total, widen(in.back()));
    if (usesCarry)
      total = builder.CreateBinOp(combine, total, widen(carry));
    if (setsCarry)
      carry = builder.CreateAnd(getHigh(total), 1);
    return builder.CreateTrunc(total, i32);
  }

  Value *widen(Value *value) { return builder.CreateZExt(value, i64); }
  Value *getHigh(Value *value) {
    return builder.CreateTrunc(builder.CreateLShr(value, 32), i32);
  }

  CallInst &call;
  IRBuilder<> builder;
  Type *single = call.getType();
  Type *i32 = builder.getInt32Ty();
  Type *i64 = builder.getInt64Ty();
  StringMap<Value *> registers;
  SmallVector<Value *> in;
  Value *carry = nullptr;
};

} // namespace

bool mlir::named::emulator::expandInlinePTX(CallInst &call) {
  Value *result = Expander(call).expand();
  if (!result)
    return false;
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
  return true;
}
