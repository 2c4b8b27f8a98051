// Reads checksums and parameters' names from debug information, which the C API cannot.
#include "glue/glue.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace
{

constexpr unsigned mostFields = 64, deepestField = 4, argumentRegisters = 6;

// Looks through typedefs and qualifiers.
const DIType *plain(const DIType *type)
{
    const auto *derived = dyn_cast_or_null<DIDerivedType>(type);
    bool transparent =
        derived && is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                                 dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type},
                                derived->getTag());
    return transparent ? plain(derived->getBaseType()) : type;
}

// Calls `visit(offset in bytes, name)` for each integer or pointer within a structure.
template <typename Visit>
void forEachField(const DIType *type, uint64_t start, unsigned depth, const Visit &visit)
{
    const auto *structure = dyn_cast_or_null<DICompositeType>(plain(type));
    if (!structure || depth == deepestField)
        return;
    for (const DINode *element : structure->getElements()) {
        const auto *member = dyn_cast_or_null<DIDerivedType>(element);
        if (!member || member->isStaticMember() || member->isBitField() || member->isVirtual())
            continue;
        const DIType *inner = plain(member->getBaseType());
        uint64_t offset = start + member->getOffsetInBits() / CHAR_BIT;
        if (isa_and_nonnull<DICompositeType>(inner))
            forEachField(inner, offset, depth + 1, visit);
        else if (!member->getName().empty())
            visit(offset, member->getName());
    }
}

// The argument that the record describes: directly, or without optimisation through its stack slot.
const Argument *argumentOf(const DbgVariableRecord &record)
{
    const Value *value = record.hasArgList() ? nullptr : record.getVariableLocationOp(0);
    if (isa_and_nonnull<AllocaInst>(value))
        for (const User *user : value->users())
            if (const auto *store = dyn_cast<StoreInst>(user))
                if (const auto *argument = dyn_cast<Argument>(store->getValueOperand()))
                    return argument;
    return dyn_cast_or_null<Argument>(value);
}

// The record that names each argument, or null.
SmallVector<const DbgVariableRecord *> findRecords(const Function &function)
{
    SmallVector<const DbgVariableRecord *> records(function.arg_size());
    for (const Instruction &instruction : function.getEntryBlock())
        for (const DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
            if (!record.getVariable()->isParameter() || record.getDebugLoc().getInlinedAt() ||
                record.getExpression()->isComplex())
                continue;
            const Argument *argument = argumentOf(record);
            if (argument && !records[argument->getArgNo()])
                records[argument->getArgNo()] = &record;
        }
    return records;
}

void nameArgument(const DbgVariableRecord &described, uint32_t argument, bool withFields,
                  bc_record *record)
{
    const DILocalVariable *variable = described.getVariable();
    std::string name = variable->getName().str();
    // A slice or a span is passed in pieces: `values.length`.
    if (auto piece = described.getExpression()->getFragmentInfo()) {
        forEachField(variable->getType(), 0, 0, [&](uint64_t offset, StringRef field) {
            if (offset == piece->OffsetInBits / CHAR_BIT)
                name = (variable->getName() + "." + field).str();
        });
        withFields = false;
    }
    if (name.empty())
        return;
    bc_record_add_parameter(record, {argument, BC_WHOLE_PARAMETER, name.c_str()});
    const auto *pointer = dyn_cast_or_null<DIDerivedType>(plain(variable->getType()));
    unsigned count = 0;
    if (withFields && pointer)
        forEachField(pointer->getBaseType(), 0, 0, [&](uint64_t offset, StringRef field) {
            if (count++ < mostFields && offset <= INT32_MAX)
                bc_record_add_parameter(record, {argument, int32_t(offset), field.str().c_str()});
        });
}

} // namespace

text glue_file_md5(LLVMMetadataRef file)
{
    auto checksum = unwrap<DIFile>(file)->getChecksum();
    if (!checksum || checksum->Kind != DIFile::CSK_MD5)
        return {};
    return {checksum->Value.data(), checksum->Value.size()};
}

void glue_name_parameters(LLVMValueRef subject, bool with_fields, bc_record *record)
{
    const Function &function = *unwrap<Function>(subject);
    // Records number the arguments as the System V convention passes them.
    if (Triple(function.getParent()->getTargetTriple()).isOSWindows())
        return;
    auto records = findRecords(function);
    uint32_t next = 0;
    for (const Argument &argument : function.args()) {
        Type *type = argument.getType();
        // A structure passed on the stack takes no register, and moves the stack's arguments.
        if (argument.hasByValAttr() && next >= argumentRegisters)
            return;
        if (argument.hasByValAttr() || !type->isIntOrPtrTy())
            continue;
        if (const DbgVariableRecord *described = records[argument.getArgNo()])
            nameArgument(*described, next, with_fields, record);
        else if (argument.hasName())
            bc_record_add_parameter(record,
                                    {next, BC_WHOLE_PARAMETER, argument.getName().str().c_str()});
        next += type->isIntegerTy(128) ? 2 : 1;
    }
}
