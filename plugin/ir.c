/* Small questions about a module's functions and source files. */
#include "ir.h"

#include "allocate.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

LLVMValueRef next_defined_function(LLVMModuleRef module, LLVMValueRef previous)
{
    LLVMValueRef function = previous ? LLVMGetNextFunction(previous) : LLVMGetFirstFunction(module);
    while (function && (LLVMIsDeclaration(function) ||
                        LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage))
        function = LLVMGetNextFunction(function);
    return function;
}

size_t count_defined_functions(LLVMModuleRef module)
{
    size_t count = 0;
    for (LLVMValueRef function = NULL; (function = next_defined_function(module, function));)
        count++;
    return count;
}

const char *function_name(LLVMValueRef function)
{
    size_t size;
    const char *name = LLVMGetValueName2(function, &size);
    if (size == 0)
        return "__unnamed";
    /* This byte marks a name that is not to be decorated. */
    return name[0] == '\1' ? name + 1 : name;
}

struct place function_place(LLVMValueRef function)
{
    LLVMMetadataRef debug = LLVMGetSubprogram(function);
    if (!debug)
        return (struct place){0};
    return (struct place){LLVMDIScopeGetFile(debug), LLVMDISubprogramGetLine(debug), 0};
}

char *copy_text(struct text text)
{
    return allocated(strndup(text.size ? text.start : "", text.size));
}

char *source_path(LLVMMetadataRef file)
{
    unsigned name_size, directory_size;
    const char *name = LLVMDIFileGetFilename(file, &name_size);
    const char *directory = LLVMDIFileGetDirectory(file, &directory_size);
    if (directory_size == 0 || name_size == 0 || name[0] == '/')
        return copy_text((struct text){name, name_size});
    char *path;
    int size = asprintf(&path, "%.*s/%.*s", (int)directory_size, directory, (int)name_size, name);
    return allocated(size < 0 ? NULL : path);
}
