// The C++ layer.
#include "fixture.h"

#include <stdexcept>

namespace
{

struct alignas(64) Aligned {
    int value;
    ~Aligned() {}
};

struct Size {
    unsigned x, y, z;
};

enum class Step { three = 3 };

void launches()
{
    const CUfunction five = kernel("five"), ignore = kernel("ignore");
    const size_t count = 10;
    const int blocks = 2;

    EXPECT_RESULT("five arguments", cudrv::launch(five, {1, 1}, out, count, 2.0f, Step::three, 100.0), 123);
    EXPECT_RESULT("an over-aligned struct",
                  cudrv::launch(kernel("with_aligned"), {1, 1}, out, Aligned{50}, 5), 55);
    EXPECT_RESULT(
        "a full configuration",
        cudrv::launch(kernel("blur"), {{blocks, 2}, Size{2, 2, 2}, count * sizeof(float), nullptr}, out), 1);
    expect_success("no arguments", cudrv::launch(kernel("nothing"), {count, one}));
    EXPECT_ERROR("too few", cudrv::launch(five, {1, 1}, out), CUDA_ERROR_INVALID_VALUE, "5 parameters",
                 "1 argument");
    EXPECT_ERROR("a double for a float", cudrv::launch(five, {1, 1}, out, count, 2.0, 3, 100.0),
                 CUDA_ERROR_INVALID_VALUE, "argument 3", "a double");
    EXPECT_ERROR("an int for a float", cudrv::launch(five, {1, 1}, out, count, 2, 3, 100.0),
                 CUDA_ERROR_INVALID_VALUE, "argument 3", "an integer");
    EXPECT_ERROR("a grid beyond 32 bits", cudrv::launch(kernel("nothing"), {(1ULL << 32) + 1, 1}),
                 CUDA_ERROR_INVALID_VALUE, "grid's x");

    cudrv_pointer_checks_set(1);
    expect_success("nullptr", cudrv::launch(ignore, {1, 1}, 0, nullptr));
    EXPECT_ERROR("a marked pointer", cudrv::launch(kernel("plain"), {1, 1}, cudrv::pointer(0x1000), 1.0f),
                 CUDA_ERROR_INVALID_VALUE, "argument 1", "32 bits");
}

void symbols_and_handlers()
{
    CUDRV_SYMBOL_TYPE(cuMemFree) release = nullptr;
    CUDRV_CHECK(CUDRV_SYMBOL_GET(cuMemFree, &release));
    // On Windows, the program holds the address of a jump to it.
    if (on_linux("the symbol is the linked one"))
        EXPECT("the symbol is the linked one", release == &cuMemFree);

    bool caught = false;
    cudrv_check_set_handler(
        [](CUresult, const char *message, int, void *) { throw std::runtime_error(message); }, nullptr);
    try {
        CUDRV_CHECK(cudrv::launch<int, int>(kernel("nothing"), {1, 1}, 1, 2));
    } catch (const std::runtime_error &error) {
        caught = strstr(error.what(), "2 arguments") != nullptr;
    }
    cudrv_check_set_handler(nullptr, nullptr);
    EXPECT("a handler may throw", caught);
}

} // namespace

int main()
{
    set_up(nullptr);
    launches();
    symbols_and_handlers();
    return tear_down();
}
