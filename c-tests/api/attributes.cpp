// Launch attributes, graph nodes, libraries' kernels and handles of another context.
#include "fixture.h"

#include <string>

// What the toolkit's headers declare of the half types, as far as cudrv::launch looks.
struct __half {
    unsigned short bits;
};
struct __nv_bfloat16 {
    unsigned short bits;
};
float __half2float(__half);
float __bfloat162float(__nv_bfloat16);

namespace
{

const CUresult invalid = CUDA_ERROR_INVALID_VALUE, bad_cluster = CUDA_ERROR_INVALID_CLUSTER_SIZE;

CUfunction from_ptx(const std::string &name, const std::string &rest, const char *sections = "")
{
    const std::string ptx = ".version 8.0\n.target sm_" + std::to_string(device_sm()) +
                            "\n.address_size 64\n" + ".visible .entry " + name + rest + "\n{\nret;\n}\n" +
                            sections;
    CUmodule loaded;
    CUfunction function;
    CUDRV_CHECK(cudrv_module_load_data(&loaded, ptx.data(), ptx.size()));
    CUDRV_CHECK(cudrv_module_get_function(loaded, name.c_str(), &function));
    return function;
}

// The mistakes of the plain launch, made in some other way.
template <class Launch> void same_diagnoses(const std::string &way, Launch launch)
{
    const auto named = [&](const char *what) { return way + ": " + what; };
    begin();
    EXPECT_ERROR(named("too wide a block").c_str(), launch("blur", 2048, 0), invalid, "blur(int*)",
                 "block's x is 2048", "1024");
    EXPECT_ERROR(named("past the launch bound").c_str(), launch("bounded", 128, 0), invalid,
                 "__launch_bounds__ allow 64");
    EXPECT_ERROR(named("shared memory").c_str(), launch("tiled", 1, 20000), invalid, "52000 bytes", "49152",
                 "SetAttribute");
    EXPECT_ERROR(named("too few arguments").c_str(), launch("five", 1, 0), invalid, "5 parameters",
                 "1 argument");
    expect_success(named("a right launch").c_str(), launch("blur", 1, 0));
    cudrv_params_push_i32(params, 1);
    EXPECT_ERROR(named("an int for a float").c_str(), launch("plain", 1, 0), invalid, "argument 2",
                 "a float");
    CUDRV_CHECK(cuCtxSynchronize());
}

CUresult by_ex(CUfunction function, unsigned threads, unsigned shared_bytes)
{
    const CUlaunchConfig config = {1, 1, 1, threads, 1, 1, shared_bytes, nullptr, nullptr, 0};
    const cudrv_launch_config described = cudrv_launch_config_of(&config);
    void **array;
    const CUresult code = cudrv_params_array(params, function, nullptr, &array);
    return code ? code
                : cudrv_launch_diagnose(cuLaunchKernelEx(&config, function, array, nullptr), function,
                                        &described, array);
}

CUresult by_node(CUfunction function, unsigned threads, unsigned shared_bytes)
{
    const cudrv_launch_config described = {
        sizeof described, one, {threads, 1, 1}, shared_bytes, nullptr, {0, 0, 0}, 0, 1};
    CUDA_KERNEL_NODE_PARAMS node = {};
    CUgraph graph;
    CUgraphNode added;
    node.func = function;
    node.gridDimX = node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
    node.blockDimX = threads;
    node.sharedMemBytes = shared_bytes;
    if (const CUresult code = cudrv_params_array(params, function, nullptr, &node.kernelParams))
        return code;
    CUDRV_CHECK(cuGraphCreate(&graph, 0));
    const CUresult code = cudrv_launch_diagnose(cuGraphAddKernelNode(&added, graph, nullptr, 0, &node),
                                                function, &described, node.kernelParams);
    CUDRV_CHECK(cuGraphDestroy(graph));
    return code;
}

void other_ways()
{
    same_diagnoses("cuLaunchKernelEx", [](const char *name, unsigned threads, unsigned bytes) {
        return by_ex(kernel(name), threads, bytes);
    });
    same_diagnoses("a graph node", [](const char *name, unsigned threads, unsigned bytes) {
        return by_node(kernel(name), threads, bytes);
    });
    begin();
    EXPECT_RESULT("the checked array reaches the kernel", by_ex(kernel("blur"), 1, 0), 1);
    EXPECT_RESULT("a cooperative launch",
                  cudrv::launch(kernel("blur"), cudrv::config(1, 1).cooperative(), out), 1);
    EXPECT_ERROR("a cooperative launch's arguments",
                 cudrv::launch(kernel("blur"), cudrv::config(1, 1).cooperative()), invalid, "0 arguments");
    EXPECT_ERROR("a cooperative grid that does not fit",
                 cudrv::launch(kernel("nothing"), cudrv::config(100000, 256).cooperative()),
                 CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "100000 blocks", "at once", "launch at most");
}

#if CUDA_VERSION >= 12050
void library_kernels()
{
    static CUlibrary library;
    static const auto find = [](const char *name) {
        CUkernel found;
        CUDRV_CHECK(cudrv_library_get_kernel(library, name, &found));
        return found;
    };
    CUDRV_CHECK(cudrv_library_load(&library, "kernels/api.fatbin"));
    same_diagnoses("a CUkernel", [](const char *name, unsigned threads, unsigned bytes) {
        return cudrv_function_launch(reinterpret_cast<CUfunction>(find(name)), one, {threads, 1, 1}, bytes,
                                     nullptr, params);
    });
    EXPECT_RESULT("a CUkernel in C++", cudrv::launch(find("scale<double>"), {1, 1}, out, 1.0), 8);
    EXPECT_RESULT("a CUkernel with attributes",
                  cudrv::launch(find("blur"), cudrv::config(1, 1).cooperative(), out), 1);
    EXPECT_ERROR("a CUkernel's way out", cudrv::launch(find("blur"), {1, 1, 100000}, out), invalid,
                 "cuKernelSetAttribute");
    begin();
    // The fix comes from the driver's log.
    if (on_linux("a CUkernel in a node's func"))
        EXPECT_ERROR("a CUkernel in a node's func", by_node(reinterpret_cast<CUfunction>(find("blur")), 1, 0),
                     CUDA_ERROR_INVALID_HANDLE, "`kern`");
    EXPECT_ERROR("a CUkernel's registers", cudrv::launch(find("hungry"), {1, 1024}, out, 1),
                 CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "registers a thread", "at most 512");
    CUDRV_CHECK(cudrv_library_unload(library));
}
#endif

void required_sizes()
{
    const CUfunction exact = from_ptx("k", "() .reqntid 128");
    EXPECT_ERROR("a block above .reqntid", cudrv::launch(exact, {1, 256}), invalid, "256 threads",
                 "exactly 128 threads");
    EXPECT_ERROR("a block below .reqntid", cudrv::launch(exact, {1, 64}), invalid, "64 threads",
                 "exactly 128 threads");
    expect_success("the block of .reqntid", cudrv::launch(exact, {1, 128}));
    if (device_sm() < 90) {
        skip("clusters", "they came with sm_90");
        return;
    }
    const CUfunction any = kernel("nothing"),
                     pairs = from_ptx("k", "() .explicitcluster .reqnctapercluster 2,1,1");
    expect_success("a cluster", cudrv::launch(any, cudrv::config(4, 32).cluster(2)));
    EXPECT_ERROR("a grid that the cluster does not divide",
                 cudrv::launch(any, cudrv::config(3, 32).cluster(2)), bad_cluster, "grid's x is 3",
                 "which is 2", "up to 4");
    EXPECT_ERROR("too large a cluster", cudrv::launch(any, cudrv::config(16, 32).cluster(16)), bad_cluster,
                 "16 blocks", "limit is 8", "NON_PORTABLE");
    CUDRV_CHECK(cuFuncSetAttribute(any, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
    EXPECT_ERROR("even after opting in", cudrv::launch(any, cudrv::config(32, 32).cluster(32)), bad_cluster,
                 "32 blocks", "at most 16");
    EXPECT_ERROR("the kernel's own cluster", cudrv::launch(pairs, {3, 32}), bad_cluster, "grid's x is 3",
                 "which is 2");
    EXPECT_ERROR("another than its own", cudrv::launch(pairs, cudrv::config(4, 32).cluster(4)), bad_cluster,
                 "cluster is 4", "exactly 2");
    EXPECT_ERROR("no cluster size", cudrv::launch(from_ptx("k", "() .explicitcluster"), {2, 32}), bad_cluster,
                 "no cluster size");
}

void special_arguments()
{
    const CUfunction half = from_ptx("_Z1k6__half", "(.param .align 2 .b8 p[2])");
    const CUfunction pair = from_ptx("_Z1k7__half2", "(.param .align 4 .b8 p[4])");
    expect_success("a __half", cudrv::launch(half, {1, 1}, __half{0}));
    expect_success("a __half's bits", cudrv::launch(half, {1, 1}, static_cast<unsigned short>(0)));
    EXPECT_ERROR("a bfloat16 for a __half", cudrv::launch(half, {1, 1}, __nv_bfloat16{0}), invalid,
                 "argument 1", "(__half)", "(__nv_bfloat16)");
    EXPECT_ERROR("a float for a __half2", cudrv::launch(pair, {1, 1}, 1.0f), invalid, "argument 1",
                 "(__half2)", "a float");

    const char *producer = ".section .debug_info\n{\n.b8 1,116,114,105,116,111,110,0\n}\n"; // "triton"
    const char *scratch = ",\n.param .u64 .ptr .global .align 1 add_param_";
    const CUfunction triton = from_ptx(
        "add", std::string("(\n.param .u32 add_param_0") + scratch + "1" + scratch + "2\n)\n.reqntid 128",
        producer);
    EXPECT_ERROR("a Triton kernel without its scratch pointers", cudrv::launch(triton, {1, 128}, 1), invalid,
                 "3 parameters", "1 argument", "Triton appends");
}

void other_contexts()
{
    char first[32], second[32];
    const CUfunction nothing = kernel("nothing");
    CUstream stream;
    const CUcontext other = new_context();
    snprintf(first, sizeof first, "%#llx",
             static_cast<unsigned long long>(reinterpret_cast<uintptr_t>(context)));
    snprintf(second, sizeof second, "%#llx",
             static_cast<unsigned long long>(reinterpret_cast<uintptr_t>(other)));
    CUDRV_CHECK(cuStreamCreate(&stream, 0));
    EXPECT_ERROR("a function of another context", cudrv::launch(nothing, {1, 1}), CUDA_ERROR_INVALID_HANDLE,
                 "function nothing()", first, second);
    CUDRV_CHECK(cuCtxSetCurrent(context));
    EXPECT_ERROR("a stream of another context", cudrv::launch(nothing, {1, 1, 0, stream}),
                 CUDA_ERROR_INVALID_HANDLE, "the stream", first, second);
    CUDRV_CHECK(cuStreamDestroy(stream));
    CUDRV_CHECK(cuCtxDestroy(other));
}

} // namespace

int main()
{
    set_up("kernels/api.fatbin");
    other_ways();
#if CUDA_VERSION >= 12050
    library_kernels();
#endif
    required_sizes();
    special_arguments();
    other_contexts();
    return tear_down();
}
