#!/usr/bin/env python3
"""Prints CUDA kernels with seeded random signatures, each of which echoes its arguments.

The array `layouts` holds, for each kernel, its argument count and then each argument's
size, alignment and CUDRV_TYPE_*, all as the compiler sees them.
"""

import random

KERNELS = 300
UNKNOWN, INTEGER, FLOAT, POINTER = range(4)
SCALARS = {
    **dict.fromkeys(["char", "unsigned char", "short", "int", "unsigned", "long long", "size_t"], INTEGER),
    **dict.fromkeys(["float", "double"], FLOAT),
    **dict.fromkeys(["float *", "const void *"], POINTER),
}
VECTORS = ["char2", "uchar3", "short4", "int2", "float3", "float4", "double2", "ulonglong2"]


def structs(rng: random.Random) -> list[str]:
    """Prints struct types, nested up to twice and some over-aligned, and returns their names."""
    names: list[str] = []
    for index in range(36):
        members = [*SCALARS, *VECTORS, *names[: index // 12 * 12 : 2]]
        alignment = f"alignas({rng.choice([32, 64, 128])}) " if index % 2 and rng.random() < 0.6 else ""
        fields = [f"{rng.choice(members)} m{at}{rng.choice(['', '', '[2]'])};" for at in range(rng.randint(1, 3))]
        print(f"struct {alignment}S{index} {{ {' '.join(fields)} }};")
        names.append(f"S{index}")
    return names


def main() -> None:
    rng = random.Random(2009)
    families = [list(SCALARS), VECTORS, structs(rng)]
    print("__device__ __noinline__ char *put(char *out, const void *value, int size) {")
    print("#pragma unroll 1")
    print("  for (int i = 0; i < size; i++) out[i] = static_cast<const char *>(value)[i];")
    print("  return out + size; }")
    layouts: list[str] = []
    for index in range(KERNELS):
        types = [rng.choice(rng.choice(families)) for _ in range(rng.randint(0, 9))]
        # __grid_constant__ gives the parameter's own address, so padding bytes are echoed too.
        params = "".join(f", __grid_constant__ {name} const a{at}" for at, name in enumerate(types))
        body = " ".join(f"out = put(out, &a{at}, sizeof a{at});" for at in range(len(types)))
        linkage = 'extern "C" ' if index % 2 else ""
        print(f"{linkage}__global__ void echo_{index}(char *out{params}) {{ {body} }}")
        layouts.append(str(len(types)))
        layouts += [f"sizeof({name}), alignof({name}), {SCALARS.get(name, UNKNOWN)}" for name in types]
    print(f"__device__ unsigned layouts[] = {{ {', '.join(layouts)} }};")


main()
