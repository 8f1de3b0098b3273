/* What a binding adds to a launch, and what a bound texture adds to launches that leave it alone. */
#include <algorithm>
#include <chrono>
#include <stdio.h>

#if CUDART_VERSION < 12000
#define ROUTE "CUDA's own texture references"
#elif defined(CUDRV_TEXTURE_OBJECTS)
#define ROUTE "CUDRV_TEXTURE_OBJECTS"
#else
#define ROUTE "the usual route"
#endif

texture<float> source;

__global__ void fetch(float *out)
{
    *out = tex1Dfetch(source, 0);
}

__global__ void load(float *out, const float *in)
{
    *out = *in;
}

/* The median of nine runs, in microseconds for each step, the wait at the end included. */
template <class Step> static double time_of(Step step)
{
    enum { runs = 9, steps = 2000 };
    double times[runs];
    for (double &time : times) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < steps; ++i)
            step(i);
        cudaDeviceSynchronize();
        time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(times, times + runs);
    return times[runs / 2] / steps;
}

int main()
{
    float *in[2] = {}, *out = nullptr;
    for (float **memory : {in, in + 1, &out})
        cudaMalloc(memory, sizeof(float));

    const auto plain_launch = [&](int) { load<<<1, 1>>>(out, in[0]); };
    const double plain = time_of(plain_launch);
    const double rebound = time_of([&](int i) {
        cudaBindTexture(nullptr, source, in[i % 2], sizeof(float));
        fetch<<<1, 1>>>(out);
    });
    const double beside = time_of(plain_launch);
    if (const cudaError_t status = cudaGetLastError())
        return puts(cudaGetErrorString(status)), 1;

    printf("%s\n  launch: %.2f us\n", ROUTE, plain);
    printf("  bind and launch: %.2f us, %.2fx\n", rebound, rebound / plain);
    printf("  launch, with a texture bound: %.2f us, %.2fx\n", beside, beside / plain);
}
