/* What code for the MSVC target expects of Microsoft's C runtime, and MinGW's lacks. */

int _fltused;

/* type_info's table of virtual functions, of which a Rust panic needs only the address. */
__asm__(".data\n"
        ".globl \"??_7type_info@@6B@\"\n"
        "\"??_7type_info@@6B@\": .quad 0\n"
        ".text\n"
        ".globl __chkstk\n"
        "__chkstk: jmp ___chkstk_ms\n");
