/* Loading: every kind of file and of bytes ends in a module, or in its cause and fix. */
#include "fixture.h"

#include <sys/stat.h>

static char folder[] = "/tmp/cudrv-XXXXXX", path[64];

static CUresult load_bytes(const void *bytes, size_t size)
{
    CUmodule loaded;
    const CUresult code = cudrv_module_load_data(&loaded, bytes, size);
    return code ? code : cudrv_module_unload(loaded);
}

static CUresult load_text(const char *text)
{
    return load_bytes(text, strlen(text));
}

static CUresult load_path(const char *name)
{
    CUmodule loaded;
    const CUresult code = cudrv_module_load(&loaded, name);
    return code ? code : cudrv_module_unload(loaded);
}

static CUresult load_saved(const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    fwrite(bytes, 1, size, file);
    fclose(file);
    return load_path(path);
}

#define LOAD_SAVED(literal) load_saved(literal, sizeof(literal) - 1)

static void wrong_files(void)
{
    if (on_linux("a missing file, with a control character in its name"))
        EXPECT_ERROR("a missing file", load_path("no\033such.ptx"), 301, "does not exist",
                     "/no\\u{1b}such.ptx");
    EXPECT_ERROR("a directory", load_path("kernels"), 301, "a directory", "/kernels");
    EXPECT_ERROR("a host object", load_path("kernels/object.cubin"), 200, "object file", "-cubin");
    if (on_linux("an executable"))
        EXPECT_ERROR("an executable", load_path("/proc/self/exe"), 200, "executable", "cuobjdump");
    EXPECT_ERROR("CUDA source", LOAD_SAVED("#include <stdio.h>\n__global__ void k() {}\n"), 200, "k.cubin",
                 "source", "nvcc");
    EXPECT_ERROR("an archive", LOAD_SAVED("!<arch>\nk.o/            0 "), 200, "k.cubin", "archive");
    EXPECT_ERROR("an LFS pointer",
                 LOAD_SAVED("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"), 200,
                 "k.cubin", "LFS", "git lfs pull");
    EXPECT_ERROR("bytes of no known kind", LOAD_SAVED("\x01\x02\x03\x04\x05\x06\x07\x08"), 200, "k.cubin",
                 "PTX");
    EXPECT_ERROR("an empty file", load_saved("", 0), 200, "k.cubin", "0 bytes");
}

static void no_permission(void)
{
#ifdef _WIN32
    on_linux("no permission");
#else
    /* Root may read anything. */
    if (getuid() == 0 && setuid(65534) != 0)
        skip("no permission", "this process cannot give up root");
    else
        EXPECT_ERROR("no permission", load_path(path), 301, "permission", path);
#endif
}

static void truncated(const char *name, const char *whole)
{
    char claimed[32], actual[32];
    size_t size;
    char *bytes = read_file(whole, &size);
    snprintf(claimed, sizeof claimed, " %zu bytes", size);
    snprintf(actual, sizeof actual, "has %zu", size / 2);
    EXPECT_ERROR(name, load_saved(bytes, size / 2), 200, "k.cubin", "truncated", claimed, actual);
    free(bytes);
}

/* Loads from a buffer with nothing after it, so that the sanitizers see any read past the end. */
static CUresult run_ptx(const char *bytes, size_t size)
{
    char *exact = memcpy(malloc(size), bytes, size);
    CUmodule loaded;
    CUfunction k;
    const CUresult code = cudrv_module_load_data(&loaded, exact, size);
    free(exact);
    if (code)
        return code;
    begin();
    CUDRV_CHECK(cudrv_params_push_i32(params, 42));
    CUDRV_CHECK(cudrv_module_get_function(loaded, "k", &k));
    CUDRV_CHECK(cudrv_function_launch(k, one, one, 0, NULL, params));
    CUDRV_CHECK(cuCtxSynchronize());
    return cudrv_module_unload(loaded);
}

static void ptx_as_people_save_it(void)
{
    static const char clean[] = STORE_PTX("u32"), marked[] = "\xef\xbb\xbf" STORE_PTX("u32");
    static const char accented[] = "// caf\xc3\xa9 \xe2\x80\x94 fin\n" STORE_PTX("u32");
    char wide[2 * sizeof clean] = "\xff\xfe", crlf[2 * sizeof clean];
    size_t length = 0;
    for (size_t i = 0; clean[i]; i++) {
        wide[2 + 2 * i] = clean[i];
        if (clean[i] == '\n')
            crlf[length++] = '\r';
        crlf[length++] = clean[i];
    }
    EXPECT_RESULT("PTX with no NUL", run_ptx(clean, sizeof clean - 1), 42);
    EXPECT_RESULT("PTX with its NUL", run_ptx(clean, sizeof clean), 42);
    EXPECT_RESULT("PTX with a BOM", run_ptx(marked, sizeof marked - 1), 42);
    EXPECT_RESULT("PTX in UTF-16", run_ptx(wide, sizeof wide), 42);
    EXPECT_RESULT("PTX with CRLF", run_ptx(crlf, length), 42);
    EXPECT_RESULT("PTX with accents in a comment", run_ptx(accented, sizeof accented - 1), 42);
}

#define EMPTY_KERNEL ".visible .entry k()\n{\nret;\n}\n"

static void code_for_something_else(void)
{
    char held[16], gpu[32];
    snprintf(held, sizeof held, "sm_%d", other_sm());
    snprintf(gpu, sizeof gpu, "-arch=sm_%d", device_sm());
    EXPECT_ERROR("a cubin for another GPU", load_path(cubin_for("api", other_sm())), 209, held, "device 0",
                 gpu);
    if (device_sm() < 90 || device_sm() >= 120) {
        skip("targets above the GPU", "they are written for GPUs from sm_90 to sm_119");
    } else {
        EXPECT_ERROR("a fatbin for other GPUs", load_path("kernels/old_gpus.fatbin"), 209, "sm_75", "sm_80",
                     gpu);
        EXPECT_ERROR("a .target above the GPU",
                     load_text(".version 8.7\n.target sm_120\n.address_size 64\n" EMPTY_KERNEL), 218,
                     "sm_120", "device 0", gpu);
        EXPECT_ERROR("code tied to another GPU",
                     load_text(".version 8.7\n.target sm_120a\n.address_size 64\n" EMPTY_KERNEL), 218,
                     "sm_120a", "device 0", gpu);
    }
    EXPECT_ERROR("PTX newer than the driver",
                 load_text(".version 9.9\n.target sm_75\n.address_size 64\n" EMPTY_KERNEL), 222, "9.9",
                 "CUDA 13.9", "driver");
    EXPECT_ERROR("32-bit PTX", load_text(".version 6.3\n.target sm_75\n.address_size 32\n" EMPTY_KERNEL), 218,
                 "32-bit", "rebuild");
    EXPECT_ERROR("a text cubin",
                 LOAD_SAVED("architecture {sm_10}\nabiversion {1}\nmodname {cubin}\ncode {\n}\n"), 200,
                 "sm_1", "text cubin", "rebuild");
}

static void jit_log(void)
{
    enum { TYPOS = 600 };
    static char many[64 + 20 * TYPOS + sizeof PTX_HEADER] =
        PTX_HEADER ".visible .entry k()\n{\n.reg .u32 a;\n";
    CUmodule loaded = NULL;
    cudrv_jit *jit;
    size_t value = 0;

    EXPECT_ERROR("a misspelt instruction",
                 load_text(PTX_HEADER ".visible .entry k()\n{\n.reg .u32 a;\naddd.u32 a, a, 1;\n}\n"), 218,
                 "line 7", "'addd'", "7 | addd.u32 a, a, 1;");

    for (int i = 0; i < TYPOS; i++)
        strcat(many, "addd.u32 a, a, 1;\n");
    strcat(many, "}\n");
    CUDRV_CHECK(cudrv_jit_new(&jit));
    CUDRV_CHECK(cudrv_jit_set(jit, CU_JIT_MAX_REGISTERS, 24));
    CUDRV_CHECK(cudrv_jit_set(jit, CU_JIT_MAX_REGISTERS, 32));
    EXPECT_ERROR("a long log is whole", cudrv_module_load_data_jit(&loaded, many, strlen(many), jit), 218,
                 "line 7;", "line 606;");
    EXPECT("the options keep the log", strstr(cudrv_jit_log(jit), "line 606;"));
    EXPECT("a failed load writes no output", loaded == NULL);
    EXPECT_ERROR("a log option", cudrv_jit_set(jit, CU_JIT_ERROR_LOG_BUFFER, 0), 1, "CU_JIT_ERROR_LOG_BUFFER",
                 "cudrv_jit_log");
    EXPECT_ERROR("an option that was not set", cudrv_jit_get(jit, CU_JIT_TARGET, &value), 500,
                 "CU_JIT_TARGET");

    int registers = 0;
    CUfunction hungry;
    CUDRV_CHECK(cudrv_jit_set(jit, CU_JIT_LOG_VERBOSE, 1));
    CUDRV_CHECK(cudrv_jit_set(jit, CU_JIT_CACHE_MODE, CU_JIT_CACHE_OPTION_NONE));
    CUDRV_CHECK(cudrv_jit_set(jit, CU_JIT_WALL_TIME, 0));
    CUDRV_CHECK(cudrv_module_load_jit(&loaded, "kernels/api.ptx", jit));
    CUDRV_CHECK(cudrv_module_get_function(loaded, "hungry", &hungry));
    CUDRV_CHECK(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, hungry));
    EXPECT("the next load has a new log", !strstr(cudrv_jit_log(jit), "addd"));
    EXPECT_ON_GPU("the register limit is applied", registers == 32);
    EXPECT_ON_GPU("a load that works has its log", strstr(cudrv_jit_log(jit), "registers"));
    EXPECT_ON_GPU("the driver answers in an option", !cudrv_jit_get(jit, CU_JIT_WALL_TIME, &value) && value);
    CUDRV_CHECK(cudrv_module_unload(loaded));
    cudrv_jit_free(jit);
}

static void unresolved_externs(void)
{
    CUmodule loaded;
    CUfunction function;
    EXPECT_ERROR("an extern in PTX", load_path("kernels/unresolved.ptx"), 218, "defined_elsewhere(float)",
                 "link");
    CUDRV_CHECK(cudrv_module_load(&loaded, cubin_for("unresolved", device_sm())));
    EXPECT_ERROR("an extern in a cubin", cudrv_module_get_function(loaded, "needs_link", &function), 500,
                 "defined_elsewhere(float)", "link");
    EXPECT_ERROR("the same by its symbol", cudrv_module_get_function(loaded, "_Z10needs_linkPi", &function),
                 500, "defined_elsewhere(float)", "link");
    CUDRV_CHECK(cudrv_module_unload(loaded));
    CUDRV_CHECK(cudrv_module_load(&loaded, cubin_for("unlinked", device_sm())));
    EXPECT_ERROR("relocatable code with no extern", cudrv_module_get_function(loaded, "prints", &function),
                 200, "relocatable", "-dlink");
    CUDRV_CHECK(cudrv_module_unload(loaded));
}

/* A file this large is mapped, not read. */
static void large_ptx(void)
{
    static const char kernel_text[] = STORE_PTX("u32");
    const size_t size = 2 << 20;
    char *text = memset(malloc(size), '\n', size);
    memcpy(text, kernel_text, sizeof kernel_text - 1);
    expect_success("PTX that fills its last page", load_saved(text, size));
    free(text);
}

int main(void)
{
    snprintf(path, sizeof path, "%s/k.cubin", mkdtemp(folder));
    /* The driver's own cache would hide the compiler's log. */
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    set_up(NULL);
    wrong_files();
    truncated("half a cubin", cubin_for("api", device_sm()));
    truncated("half a fatbin", "kernels/picture.fatbin");
    ptx_as_people_save_it();
    code_for_something_else();
    jit_log();
    unresolved_externs();
    large_ptx();
    chmod(path, 0);
    in_child("no permission", no_permission);
    unlink(path);
    rmdir(folder);
    return tear_down();
}
