/* Uses every name that needs a CUDA or OpenGL header, in each form that an SDK had. Only compiled. */
#include <cutil_inline.h>
#if __has_include(<GL/gl.h>)
#include <cutil_gl_error.h>
#include <cutil_gl_inline.h>
#endif
#include <drvapi_error_string.h>
#include <shrUtils.h>

/* A program for SDK 4.1, which lacked these, has its own. */
int _ConvertSMVer2Cores(int major, int minor)
{
    return _ConvertSMVer2Cores_local(major, minor);
}
bool checkCmdLineFlag(const int argc, const char **, const char *)
{
    return argc > 1;
}

template <class A, class B> static CUcontext *pick(CUcontext *context)
{
    return context;
}

void use_runtime_names(int argc, char **argv, cudaError err, double *real)
{
    /* clang-format off */
    CUT_DEVICE_INIT() CUT_DEVICE_INIT(argc, argv) CUT_DEVICE_SYNCHRONIZE() CUT_DEVICE_RESET()
    CUDA_SAFE_CALL(err) CUDA_SAFE_CALL_NO_SYNC(cudaThreadSynchronize();) CUDA_SAFE_THREAD_SYNC()
    CUT_CHECK_ERROR("") CUDA_CHECK_CTX_LOST("") CUFFT_SAFE_CALL(0);
    /* clang-format on */

    cutilSafeCall(cutilDeviceSynchronize()), cutilSafeCallNoSync(cutilDeviceReset()), cutilSafeThreadSync();
    cutilCheckMsg(""), cutilCheckMsgAndSync(""), cutilCudaCheckCtxLost("", __FILE__, __LINE__);
    cufftSafeCall(0), curandSafeCall(0), cutilCheckError(CUTTrue), cutilSafeMalloc(real),
        cutilCondition(argc > 0);
    cutilDeviceInit(argc, argv), cutilChooseCudaDevice(argc, argv), cutGetMaxGflopsDeviceId(),
        cutGetMaxGflopsGraphicsDeviceId();
    cutilCudaCapabilities(1, 0), cutilCudaCapabilities(1, 0, argc, argv), print_NVCC_min_spec("", "", "");
    cudaSetDoubleForDevice(real), cudaSetDoubleForHost(real),
        getCmdLineArgumentInt(argc, (const char **)argv, "");
    __cudaSafeCall(err, __FILE__, __LINE__), __cutilCheckMsg(std::string().c_str(), __FILE__, __LINE__);
    const cudaDeviceProp wanted = cudaDevicePropDontCare;
    cudaChooseDevice(&argc, &wanted);
    FPRINTF((stderr, "%d", cutilBankChecker(argv[0], 0)));
    shrLog(LOGBOTH, 0.0, "%d", argc), shrLog(LOGBOTH | MASTER, 0, "");
    cutilExit(argc, argv);
}

void use_driver_names(int argc, char **argv, CUdevice device, CUcontext context)
{
    /* clang-format off */
    CUT_DEVICE_INIT_DRV(device) CUT_DEVICE_INIT_DRV(device, argc, argv)
    CU_SAFE_CALL(cuInit(0)) CU_SAFE_CALL_NO_SYNC(cuInit(0)) CU_SAFE_CTX_SYNC() CU_CHECK_CTX_LOST("");
    /* clang-format on */

    cutilDrvSafeCall(cuCtxCreate(&context, CU_CTX_BLOCKING_SYNC, device));
#if CUDA_VERSION >= 13000
    cutilDrvSafeCallNoSync(cuCtxCreate(&context, NULL, 0, device));
    cutilDrvSafeCallNoSync(cuCtxCreate(pick<int, int>(&context), NULL, 0, device));
#endif
    cutilDrvCtxSync();
    cutilDrvCheckMsg(""), cutilDrvCudaCheckCtxLost(getCudaDrvErrorString(CUDA_SUCCESS), __FILE__, __LINE__);
    cutilDeviceInitDrv(argc, argv), cutilDeviceInitDrv(device, argc, argv),
        cutilChooseCudaDeviceDrv(argc, argv, NULL);
    cutilDrvGetMaxGflopsDeviceId(), cutilDrvGetMaxGflopsGraphicsDeviceId(), _ConvertSMVer2CoresDrvApi(1, 0);
    cutilDrvCudaCapabilities(1, 0), cutilDrvCudaDevCapabilities(1, 0, CU_COMPUTEMODE_EXCLUSIVE);
    ALIGN_OFFSET(argc, __alignof(argv)), cutilDrvAlignOffset(argc, 4);

    unsigned narrow;
    cuMemGetAddressRange(NULL, &narrow, 0), cuTexRefSetAddress(&narrow, NULL, 0, 0);

    /* The bridges leave a function's address and type alone. */
    decltype(&cuCtxCreate) create = cuCtxCreate;
    CUresult (*get_info)(size_t *, size_t *) = cuMemGetInfo;
    (void)create, (void)get_info;
}

#if __has_include(<GL/gl.h>)
bool use_gl_names(int argc, char **argv)
{
    cutilGLDeviceInit(argc, argv), cutilGLDeviceInitDrv(0, argc, argv), cutilChooseCudaGLDevice(argc, argv);
    CUT_CHECK_ERROR_GL();
    CUT_CHECK_ERROR_GL2();
    return CUT_GL_HAS_ERROR || !cutCheckErrorGL(__FILE__, __LINE__);
}
#endif
