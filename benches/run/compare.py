#!/usr/bin/env python3
"""What `cudrv run` costs: each kind of call, start-up, memory, and a PyTorch training step.

Run it in the build tree or the GPU bundle. With arguments, it measures only the parts that they name.
"""

import importlib
import importlib.util
import os
import statistics
import subprocess
import sys
import time
from typing import Any

WATCHED = ["bin/cudrv", "run", "--"]
PAIRS = 3
STEPS = 4


def calls() -> None:
    subprocess.run([*WATCHED, "bin/bench-run-calls"], check=True)


def start_up() -> None:
    """A program that loads the driver and ends. The time of cuInit varies by more than all that we add."""
    command = ["bin/bench-run-calls", "--load-only"]
    times: list[list[float]] = [[], []]
    for turn in range(42):
        began = time.perf_counter()
        subprocess.run(WATCHED * (turn % 2) + command, check=True)
        times[turn % 2].append((time.perf_counter() - began) * 1e3)
    alone, watched = (statistics.median(samples) for samples in times)
    print(f"start-up: {alone:.1f} ms alone, {watched:.1f} ms watched, {watched - alone:+.1f} ms  target +50 ms")


def memory() -> None:
    growth = subprocess.check_output([*WATCHED, "watched/correct", "growth", "1000000"], text=True).split()[0]
    print(f"memory: {growth} KiB more after a million launches, allocations and frees  target flat")


def trainer() -> None:
    """Answers each line on stdin with the milliseconds of a step. The model is small, so the host sets the pace."""
    torch: Any = importlib.import_module("torch")
    nn = torch.nn
    blocks = [layer for _ in range(6) for layer in (nn.Conv2d(16, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU())]
    model = nn.Sequential(*blocks, nn.Flatten(), nn.Linear(16 * 16 * 16, 256), nn.ReLU(), nn.Linear(256, 10)).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    batch, labels = torch.randn(32, 16, 16, 16, device="cuda"), torch.randint(10, (32,), device="cuda")
    cores = sorted(os.sched_getaffinity(0))[-2:]
    for turn, _ in enumerate(sys.stdin):
        began = time.perf_counter()
        for _ in range(STEPS):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(batch), labels).backward()
            optimizer.step()
        torch.cuda.synchronize()
        print((time.perf_counter() - began) * 1e3 / STEPS, flush=True)
        # Once warm, all trainers share two cores, so that none is luckier in its placement.
        for thread in os.listdir("/proc/self/task") if turn == 0 else []:
            os.sched_setaffinity(int(thread), cores)


def training() -> None:
    """Several processes of each kind take turns, since two alike differ by a percent or more."""
    if not importlib.util.find_spec("torch"):
        print("SKIP a training step: torch is not installed")
        return
    commands = [WATCHED * (index % 2) + [sys.executable, __file__, "trainer"] for index in range(2 * PAIRS)]
    trainers = [subprocess.Popen(it, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for it in commands]
    pipes = [(it.stdin, it.stdout) for it in trainers if it.stdin and it.stdout]
    for to, _ in pipes:
        to.write(b"\n")
    for _, back in pipes:
        back.readline()
    times: list[list[float]] = [[] for _ in pipes]
    for _ in range(60):
        for samples, (to, back) in zip(times, pipes):
            to.write(b"\n")
            samples.append(float(back.readline()))
    medians = [statistics.median(samples) for samples in times]
    alone, watched = statistics.mean(medians[0::2]), statistics.mean(medians[1::2])
    print(f"training step: {alone:.3f} ms alone, {watched:.3f} ms watched, {watched / alone:.3f}x  target 1.02x")
    print("  each process, alone and watched in turn:", " ".join(f"{it:.3f}" for it in medians))
    for trainer in trainers:
        trainer.communicate()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calls, start_up, memory, training, trainer)}
    for name in sys.argv[1:] or ["calls", "start_up", "memory", "training"]:
        parts[name]()
        sys.stdout.flush()
