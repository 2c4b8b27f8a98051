/* Hashes a function's IR, so that a profile of other code is never taken for its own. */
#include "sites.h"

#include "branch/profile.h"
#include "ir.h"
#include "numbering.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

/* The compiler renames, merges and rewrites these after the point where we instrument. */
static bool is_local_constant(LLVMValueRef value)
{
    return LLVMIsAGlobalVariable(value) && LLVMIsGlobalConstant(value) &&
           (LLVMGetLinkage(value) == LLVMPrivateLinkage ||
            LLVMGetLinkage(value) == LLVMInternalLinkage);
}

/* In position-independent code, a late pass turns the address and load of a table's entry into a
 * shift and a call. Both forms are left out of the hash. */
static bool is_table_lookup(LLVMValueRef value)
{
    if (LLVMIsAGetElementPtrInst(value))
        return is_local_constant(LLVMGetOperand(value, 0));
    if (LLVMIsALoadInst(value))
        return LLVMIsAGetElementPtrInst(LLVMGetOperand(value, 0)) &&
               is_table_lookup(LLVMGetOperand(value, 0));
    if (LLVMIsABinaryOperator(value) && LLVMGetFirstUse(value))
        value = LLVMGetUser(LLVMGetFirstUse(value));
    return calls_prefix(value, "llvm.load.relative");
}

static uint64_t hash_type(uint64_t hash, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    hash = bc_hash_number(hash, kind);
    if (kind == LLVMVectorTypeKind)
        return hash_type(bc_hash_number(hash, LLVMGetVectorSize(type)), LLVMGetElementType(type));
    return kind == LLVMIntegerTypeKind ? bc_hash_number(hash, LLVMGetIntTypeWidth(type)) : hash;
}

static uint64_t hash_constant(uint64_t hash, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsAGlobalValue(constant))
        return is_local_constant(constant) ? hash : bc_hash_text(hash, function_name(constant));
    if (LLVMIsAConstantExpr(constant)) {
        for (int i = 0; i < LLVMGetNumOperands(constant); i++)
            hash = hash_constant(hash, LLVMGetOperand(constant, i));
    } else if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
            hash = hash_constant(hash, LLVMGetAggregateElement(constant, i));
    } else if (LLVMIsAConstantInt(constant) && LLVMGetIntTypeWidth(type) <= 64) {
        hash = bc_hash_number(hash, LLVMConstIntGetZExtValue(constant));
    } else if (LLVMIsAConstantFP(constant)) {
        LLVMBool inexact;
        double number = LLVMConstRealGetDouble(constant, &inexact);
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        hash = bc_hash_number(hash, bits);
    }
    return hash;
}

static uint64_t hash_operand(uint64_t hash, numbering *numbers, LLVMValueRef value)
{
    if (LLVMIsAConstant(value))
        return hash_constant(bc_hash_number(hash, UINT64_MAX), value);
    bool numbered = LLVMIsAArgument(value) || LLVMIsABasicBlock(value) ||
                    (LLVMIsAInstruction(value) && !is_table_lookup(value));
    return numbered ? bc_hash_number(hash, number_of(numbers, value)) : hash;
}

static uint64_t hash_instruction(uint64_t hash, numbering *numbers, LLVMValueRef instruction)
{
    hash = hash_operand(hash, numbers, instruction);
    hash = bc_hash_number(hash, LLVMGetInstructionOpcode(instruction));
    hash = hash_type(hash, LLVMTypeOf(instruction));
    if (LLVMIsAICmpInst(instruction))
        hash = bc_hash_number(hash, LLVMGetICmpPredicate(instruction));
    if (LLVMIsAFCmpInst(instruction))
        hash = bc_hash_number(hash, LLVMGetFCmpPredicate(instruction));
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        hash = hash_operand(hash, numbers, LLVMGetOperand(instruction, i));
#if LLVM_VERSION_MAJOR >= 22 /* A switch's cases are no longer among its operands. */
    for (unsigned i = 1; LLVMIsASwitchInst(instruction) && i < LLVMGetNumSuccessors(instruction);
         i++)
        hash = hash_constant(hash, LLVMGetSwitchCaseValue(instruction, i));
#endif
    return hash;
}

uint64_t hash_function(LLVMValueRef function)
{
    numbering numbers = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        number_of(&numbers, LLVMGetParam(function, i));
    uint64_t hash = 0;
    EACH_BLOCK(block, function) {
        hash = hash_operand(hash, &numbers, LLVMBasicBlockAsValue(block));
        EACH_INSTRUCTION(instruction, block)
            if (!LLVMIsADbgInfoIntrinsic(instruction) && !is_table_lookup(instruction))
                hash = hash_instruction(hash, &numbers, instruction);
    }
    numbering_free(&numbers);
    return hash;
}
