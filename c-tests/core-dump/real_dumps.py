#!/usr/bin/env python3
"""Holds `cudrv inspect` to the driver's dumps and to cuda-gdb, and the writer to the driver.

Run it in the build tree or the GPU bundle. As bench-core-dump, it times the dump of a full GPU.
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path("core-dump")
LEFT_OUT = ["nonrelocated_elf_images", "global_memory", "shared_memory", "local_memory", "constbank_memory"]
EXCEPTIONS = {"illegal-address": 14, "wrong-address-space": 7, "misaligned-address": 6, "out-of-range": 5, "assert": 12, "trap": -1}
# By its address, one wild access is either of these.
WILD = ["illegal-address", "wrong-address-space"]

TRITON = """import torch, triton, triton.language as tl
@triton.jit
def gather(cells, at):
    value = tl.load(cells + at)  # fault
    tl.store(cells, value)
gather[(1,)](torch.zeros(8, device="cuda"), 1 << 34)
torch.cuda.synchronize()
"""
CUPY = """import cupy; source = '''extern "C" __global__ void bump(int *cells, long at) {
    cells[0] = cells[at];  // # fault
}'''
cupy.RawKernel(source, "bump", options=("-lineinfo",))((1,), (1,), (cupy.zeros(8), cupy.int64(1 << 34)))
cupy.cuda.Device().synchronize()
"""
NUMBA = """import numpy
numpy.row_stack = numpy.vstack  # NumPy 2.5 dropped it, and Numba still names it.
from numba import cuda
@cuda.jit(lineinfo=True)
def bump(cells, at):
    cells[0] = cells[at]  # fault
bump[1, 1](cuda.to_device(numpy.zeros(8)), 1 << 34)
cuda.synchronize()
"""


class Skip(Exception):
    pass


def expect(actual: object, expected: object) -> None:
    assert actual == expected, f"got {actual}, expected {expected}"


def dump(work: Path, command: list[str], on_request: bool = False) -> Path:
    settings = {
        "CUDA_ENABLE_COREDUMP_ON_EXCEPTION": "1",
        "CUDA_ENABLE_USER_TRIGGERED_COREDUMP": str(int(on_request)),
        "CUDA_COREDUMP_FILE": f"{work}/%p.core",
        "CUDA_COREDUMP_PIPE": f"{work}/pipe",
        "CUDA_COREDUMP_GENERATION_FLAGS": ",".join(f"skip_{part}" for part in LEFT_OUT),
    }
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdout
        if on_request:
            expect(process.stdout.readline(), "launched\n")
            time.sleep(0.5)
            (work / "pipe").write_bytes(b"1")
        output = process.stdout.read()
    if missing := re.search("ModuleNotFoundError: (.*)", output):
        raise Skip(missing[1])
    path = work / f"{process.pid}.core"
    assert path.exists(), f"no dump; status {process.returncode}: {output[-500:]}"
    return path


def inspect(path: Path) -> Any:
    return json.loads(subprocess.check_output(["bin/cudrv", "inspect", "--json", path]))


def cuda_gdb(path: Path) -> str:
    if not shutil.which("cuda-gdb"):
        raise Skip("cuda-gdb is not installed")
    command = ["cuda-gdb", "-q", "-nx", "-batch", "-ex", f"target cudacore {path}", "-ex", "bt"]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False).stdout


def lines(frames: Any) -> list[str]:
    return [f"{Path(frame['file']).name}:{frame['line']}" for frame in frames]


def line_of(comment: str) -> str:
    numbered = ((path.name, *pair) for path in HERE.glob("*.cu") for pair in enumerate(path.read_text().splitlines(), 1))
    return next(f"{name}:{number}" for name, number, text in numbered if text.endswith(f"// {comment}"))


def expect_cuda_gdbs_line(path: Path, fault: Any) -> None:
    """It puts a trap or an assert at the next instruction, and may not find a warp that has exited."""
    if fault["kind"] not in ("trap", "assert") and fault["threads"]:
        said = cuda_gdb(path)
        line = re.search(r"triggered at PC .*\(([^()]+?:\d+)", said) or re.search(r"#0 .* at (?:.*/)?(\S+:\d+)", said)
        expect(line and line[1], lines(fault["frames"])[0])


def expect_the_writer_to_agree(work: Path, program: str, real: Any) -> None:
    fault, (launch,) = real["fault"], real["launches"]
    # A trap's or an assert's offset is that of the next instruction.
    offset = fault["frames"][0]["offset"] - (16 if fault["kind"] in ("assert", "trap") else 0)
    fields = [f"kernel={launch['name']}", f"kind={EXCEPTIONS[fault['kind']]}", f"offset={offset}"]
    fields += [f"parameters={launch['param_bytes']}", f"block={launch['block'][0]}"]
    subprocess.run(["bin/core-dump-write", work / "ours", HERE / f"{program}.cubin", *fields], check=True)
    ours = inspect(work / "ours")
    expect([ours["fault"], ours["diagnosis"]], [fault, real["diagnosis"]])
    expect(ours["launches"], [launch | {key: ours["launches"][0][key] for key in ("id", "device")}])


def faults(program: str, kernel: str, kinds: list[str], *comments: str) -> Callable[[Path], None]:
    def check(work: Path) -> None:
        path = dump(work, [str(HERE / program), kernel])
        real = inspect(path)
        fault = real["fault"]
        assert fault["kind"] in kinds, fault
        expect(lines(fault["frames"]), [line_of(comment) for comment in comments or [kernel]])
        # The cubin is for sm_90, and an offset is from the kernel's start only in the kernel itself.
        is_sm_90 = fault["threads"] and re.search("H[12]00", real["launches"][0]["device"])
        if is_sm_90 and program == "faults" and kernel != "calls":
            expect_the_writer_to_agree(work, program, real)
        expect_cuda_gdbs_line(path, fault)

    return check


def faults_in_python(source: str) -> Callable[[Path], None]:
    def check(work: Path) -> None:
        # The wait on the last line can fail before the dump is written.
        start, wait = source.rstrip().rsplit("\n", 1)
        (work / "kernel.py").write_text(f"{start}\ntry: {wait}\nfinally: import time; time.sleep(30)\n")
        path = dump(work, [sys.executable, str(work / "kernel.py")])
        fault = inspect(path)["fault"]
        assert fault["kind"] in WILD, fault
        expect(fault["frames"][0]["line"], source[: source.index("# fault")].count("\n") + 1)
        expect_cuda_gdbs_line(path, fault)

    return check


def hangs(work: Path) -> None:
    real = inspect(dump(work, [str(HERE / "faults"), "spins"], on_request=True))
    expect([real["fault"], real["launches"][0]["resident_blocks"]], [None, 2])
    threads = {lines(place["frames"])[-1]: place["thread_count"] for place in real["places"]}
    expect([threads[line_of("spins")], sum(place["thread_count"] for place in real["places"])], [64, 256])


CHECKS = {
    "an illegal address": faults("faults", "plain", WILD),
    "a store as the last instruction": faults("faults", "stores", WILD),
    "an inlined function": faults("faults", "inlines", WILD, "innermost", "middle", "inlines"),
    "a called function": faults("faults", "calls", WILD, "fetch", "callee", "calls"),
    "separately compiled code": faults("faults-linked", "calls", WILD, "fetch", "callee", "calls"),
    "code built with -G": faults("faults-debug", "inlines", WILD, "innermost", "middle", "inlines"),
    "a misaligned address": faults("faults", "misaligned", ["misaligned-address"]),
    "shared memory out of range": faults("faults", "shared", ["out-of-range"]),
    "an assert": faults("faults", "asserts", ["assert"]),
    "a trap": faults("faults", "traps", ["trap"]),
    "a hang": hangs,
    "Triton": faults_in_python(TRITON),
    "CuPy": faults_in_python(CUPY),
    "Numba": faults_in_python(NUMBA),
}


def outcome(name: str) -> str:
    try:
        with tempfile.TemporaryDirectory() as work:
            CHECKS[name](Path(work))
    except Skip as why:
        return f"SKIP the dump of {name}: {why}"
    except Exception as why:
        return f"FAIL the dump of {name}: {why!r}"
    return f"PASS the dump of {name}"


def bench(path: Path) -> None:
    def seconds(read: Callable[[Path], object]) -> float:
        start = time.perf_counter()
        read(path)
        return time.perf_counter() - start

    reader = subprocess.Popen(["bin/cudrv", "inspect", path], stdout=subprocess.DEVNULL)
    megabytes = os.wait4(reader.pid, 0)[2].ru_maxrss * 1024 / 1e6
    ours, theirs = (min(seconds(read) for _ in range(2)) for read in (inspect, cuda_gdb))
    print(f"a full GPU's dump of {path.stat().st_size / 1e6:.0f} MB: cudrv {ours:.3f} s, cuda-gdb {theirs:.2f} s")
    for name, value, target in [("time against cuda-gdb's", ours / theirs, 0.25), ("memory in MB", megabytes, 300)]:
        print(f"{'PASS' if value <= target else 'FAIL'} {name}: {value:.3g}, target {target}")


def main() -> int:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if Path(sys.argv[0]).name.startswith("bench"):
        try:
            with tempfile.TemporaryDirectory() as work:
                bench(dump(Path(work), [str(HERE / "faults"), "fills"]))
        except Skip as why:
            print(f"SKIP a full GPU's dump: {why}")
        return 0
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(outcome, CHECKS))
    print("\n".join(outcomes))
    return any(line.startswith("FAIL") for line in outcomes)


if __name__ == "__main__":
    sys.exit(main())
