/* Each launch reads what was bound when it was made: on any stream, from any thread, however launched.
 * tests.mk builds it in several ways. */
#include <algorithm>
#include <thread>
#include <vector>

#include "../harness.h"

enum { rounds = 16, width = 1 << 16, workers = 4 };

texture<int> shared_source, own_0, own_1, own_2, own_3;
texture<float, 2> ramp;
surface<void, 2> canvas;

__global__ void dawdle()
{
    for (const long long start = clock64(); clock64() - start < 1000000;) {
    }
}

__global__ void copy(int *out, int source)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = source == 0   ? tex1Dfetch(own_0, i)
             : source == 1 ? tex1Dfetch(own_1, i)
             : source == 2 ? tex1Dfetch(own_2, i)
             : source == 3 ? tex1Dfetch(own_3, i)
                           : tex1Dfetch(shared_source, i);
}

/* Row r holds r + 1 throughout. */
static std::vector<int> numbered_rows()
{
    std::vector<int> rows;
    for (int row = 0; row < rounds; ++row)
        rows.insert(rows.end(), width, row + 1);
    return rows;
}

/* Copies each row by a binding and a launch of its own, taking the streams in turn, and waits for none. */
static bool copies_rows(const textureReference &reference, int source, std::vector<cudaStream_t> streams)
{
    const std::vector<int> rows = numbered_rows();
    std::vector<int> copied(rows.size());
    const size_t size = rows.size() * sizeof(int);
    int *in = nullptr, *out = nullptr, failed = 0;
    failed |= cudaMalloc(&in, size) | cudaMalloc(&out, size);
    failed |= cudaMemcpy(in, rows.data(), size, cudaMemcpyHostToDevice) | cudaDeviceSynchronize();
    for (int row = 0; row < rounds; ++row) {
        const cudaStream_t stream = streams[row % streams.size()];
        failed |= cudaBindTexture(nullptr, reference, in + row * width, width * sizeof(int));
        dawdle<<<1, 1, 0, stream>>>();
        copy<<<width / 256, 256, 0, stream>>>(out + row * width, source);
        if (row % 3 == 0)
            failed |= cudaUnbindTexture(reference);
    }
    failed |= cudaDeviceSynchronize() | cudaMemcpy(copied.data(), out, size, cudaMemcpyDeviceToHost);
    failed |= cudaFree(in) | cudaFree(out) | cudaGetLastError();
    return !failed && copied == rows;
}

static cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking)
{
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

static void rebinding()
{
    EXPECT("rebinding on the default stream", copies_rows(shared_source, -1, {0}));
    EXPECT("on an ordinary stream", copies_rows(shared_source, -1, {new_stream(cudaStreamDefault)}));
    EXPECT("on a non-blocking stream", copies_rows(shared_source, -1, {new_stream()}));
    EXPECT("on the thread's own stream", copies_rows(shared_source, -1, {cudaStreamPerThread}));
    EXPECT("on three streams in turn", copies_rows(shared_source, -1, {new_stream(), new_stream(), 0}));

    const textureReference *const own[workers] = {&own_0, &own_1, &own_2, &own_3};
    bool right[workers] = {};
    std::vector<std::thread> threads;
    for (int i = 0; i < workers; ++i)
        threads.emplace_back([&, i] { right[i] = copies_rows(*own[i], i, {new_stream(), 0}); });
    for (std::thread &thread : threads)
        thread.join();
    EXPECT("from four threads, each with a texture", std::count(right, right + workers, true) == workers);
}

__global__ void sample(float *out)
{
    *out = tex2D(ramp, 1, 0);
}

__global__ void paint(float value)
{
    surf2Dwrite(value, canvas, 0, 0);
}

/* Two elements: 0 and 8. */
static cudaArray *new_array()
{
    const float values[] = {0, 8};
    cudaArray *array = nullptr;
    cudaMallocArray(&array, &ramp.channelDesc, 2, 1, cudaArraySurfaceLoadStore);
    cudaMemcpy2DToArray(array, 0, 0, values, sizeof values, sizeof values, 1, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
    return array;
}

static void settings()
{
    const cudaStream_t stream = new_stream();
    float *out = nullptr, got[4] = {};
    cudaMalloc(&out, sizeof got);
    cudaBindTextureToArray(ramp, new_array());
    dawdle<<<1, 1, 0, stream>>>();
    sample<<<1, 1, 0, stream>>>(out);
    ramp.filterMode = cudaFilterModeLinear;
    sample<<<1, 1, 0, stream>>>(out + 1);

    float *next = out + 2;
    void *args[] = {&next};
    cudaTextureFilterMode *const filter = &ramp.filterMode;
    *filter = cudaFilterModePoint;
    cudaLaunchKernel((const void *)sample, 1, 1, args, 0, stream);
    ++next;
    *filter = cudaFilterModeLinear;
    cudaLaunchCooperativeKernel((const void *)sample, 1, 1, args, 0, stream);

    cudaDeviceSynchronize();
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    EXPECT("a queued launch keeps its filter", got[0] == 8 && got[1] == 4);
    EXPECT("a filter set through a pointer reaches the launch functions", got[2] == 8 && got[3] == 4);
}

static void surfaces()
{
    const cudaStream_t stream = new_stream();
    cudaArray *const arrays[] = {new_array(), new_array()};
    float got[2] = {};
    dawdle<<<1, 1, 0, stream>>>();
    for (int i = 0; i < 2; ++i) {
        cudaBindSurfaceToArray(canvas, arrays[i]);
        paint<<<1, 1, 0, stream>>>(float(i + 1));
    }
    cudaDeviceSynchronize();
    for (int i = 0; i < 2; ++i)
        cudaMemcpy2DFromArray(got + i, 4, arrays[i], 0, 0, 4, 1, cudaMemcpyDeviceToHost);
    EXPECT("a queued launch keeps its surface", got[0] == 1 && got[1] == 2);
}

int main()
{
    rebinding();
    settings();
    surfaces();
    return failures != 0;
}
