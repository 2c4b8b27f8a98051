std::vector<int, std::allocator<int> >::sum(int) const:
        mov     rdi, QWORD PTR [rdi]
        call    operator new(unsigned long)@PLT
        jmp     main::{lambda(int)#1}::operator()(int) const   # TAILCALL
