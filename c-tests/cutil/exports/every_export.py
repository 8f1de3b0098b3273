#!/usr/bin/env python3
"""Calls every export of libcudrv-cutil rightly, then with each pointer NULL and each size 0 and huge.

The calls are made from the generated prototypes, so a new export is covered or fails this test.
"""

from __future__ import annotations

import ctypes as c
import locale
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

OUT = Path(os.environ["CUDRV_OUT"])
LIBRARY = c.CDLL(str(OUT / "lib/libcudrv-cutil.so"))
SCALARS: dict[str, Any] = {
    "void": None, "bool": c.c_bool, "CUTBoolean": c.c_int, "shrBOOL": c.c_int, "int": c.c_int,
    "unsigned int": c.c_uint, "size_t": c.c_size_t, "CUTThread": c.c_ulong, "float": c.c_float,
    "double": c.c_double,
}  # fmt: skip
HUGE = {"int": [2**31 - 1, -1], "unsigned int": [2**32 - 1], "size_t": [2**64 - 1, 2**40]}
SIZES = {"len", "w", "h", "size", "num", "argc", "group_size", "global_size"}

# The odd arguments that are no error, as "function parameter=value".
ALLOWED = re.compile(
    r"...Free |cutCheckBankAccess |cutStartThread data=|\w+ executablePath=|\w+ argc=|\w+ num=(0|-1)"
    r"|...(Compare|WriteFile)\w+ len=0|shr\w+Array size=0|shrRoundUp (global_size=0|\w+=2147483647)"
)


class Prototype(NamedTuple):
    name: str
    result: str
    parameters: dict[str, str]


def prototypes() -> Iterator[Prototype]:
    for header in sorted(Path("include/cutil").glob("cudrv_*_functions.h")):
        code = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)
        declaration = r"^(?:extern )?(?:enum )?([\w ]+ \**)(\w+)\(([^()]*)\);"
        for result, name, listed in re.findall(declaration, code, re.M):
            pairs = re.findall(r"\s*([^,]*[ *])(\w+)(?:,|$)", listed)
            yield Prototype(name, result.strip(), {name: kind.strip() for kind, name in pairs})


def c_type(kind: str) -> Any:
    return c.c_void_p if "*" in kind or kind == "CUT_THREADROUTINE" else SCALARS[kind]


def new_thread() -> int:
    LIBRARY.cutStartThread.restype = c.c_ulong
    return int(LIBRARY.cutStartThread(c.CDLL(None).sched_yield, None))


def good_value(function: str, name: str, kind: str) -> Any:
    """An argument with which the call succeeds."""
    if kind == "const char *":
        if name == "name" and function.startswith("cutFind"):
            return b"data" if function == "cutFindDir" else b"values"
        if "Save" in function or "Write" in function:
            return b"output"
        texts = {"name": "n", "filename": "values", "startDir": Path.cwd().name}
        return texts.get(name, "image").encode()
    if name == "argv":
        return (c.c_char_p * 3)(b"program", b"-n=1", None)
    if name == "routine":
        return c.CDLL(None).sched_yield
    if name in ("thread", "threads"):
        return new_thread() if name == "thread" else (c.c_ulong * 1)(new_thread())
    if name == "ptr":
        return None
    if kind.endswith("**"):
        return (c.c_void_p * 1)()
    if kind.endswith("*"):
        return (c.c_float * 32)(1.0)
    if "Timer" in function:
        handle = c.c_uint()
        LIBRARY.cutCreateTimer(c.byref(handle))
        return handle.value
    return 2 if name == "argc" else 1


def call(function: Prototype, odd: dict[str, int | None]) -> tuple[Any, str]:
    """Gives the result, and what the call wrote to stderr."""
    values = {name: good_value(function.name, name, kind) for name, kind in function.parameters.items()} | odd
    target = c.CFUNCTYPE(c_type(function.result), *map(c_type, function.parameters.values()))
    with open("stdout", "w") as output, open("stderr", "w") as errors:
        os.dup2(output.fileno(), 1)
        os.dup2(errors.fileno(), 2)
        result = target((function.name, LIBRARY))(*values.values())
    return result, Path("stderr").read_text()


def check_export(function: Prototype) -> None:
    says_success = function.result in ("CUTBoolean", "shrBOOL", "CUTThread") or "*" in function.result
    result, errors = call(function, {})
    assert "fix:" not in errors and (result or not says_success), f"a right call gave {result} {errors}"

    for name, kind in function.parameters.items():
        values: list[int | None] = [None] if c_type(kind) is c.c_void_p else []
        if kind in HUGE and (name in SIZES or "Timer" in function.name):
            values = [0, *HUGE[kind]]
        elif kind == "CUTThread":
            values = [0]
        for value in values:
            result, errors = call(function, {name: value})
            case = f"{function.name} {name}={value}"
            assert "cudrv itself failed" not in errors, f"{case}: {errors}"
            if not ALLOWED.match(case):
                assert not (says_success and result), f"{case} succeeded"
                assert errors.startswith(function.name.removesuffix("Ex")), f"{case} said {errors!r}"


def words(*command: str | Path) -> set[str]:
    return set(subprocess.check_output(command, text=True).split())


def check_symbols(names: set[str]) -> None:
    exported = words("nm", "--dynamic", "--defined-only", "-j", OUT / "lib/libcudrv-cutil.so")
    assert exported == names, f"exported or declared, but not both: {exported ^ names}"
    called = names & words("readelf", "--relocs", "--wide", OUT / "lib/libcudrv-cutil.a")
    assert not called, f"a program's own {called} would be called by the library"


def check_locale() -> None:
    """Runs in a locale with a decimal comma, made here since few machines have one."""
    Path("charmap").write_text("CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n")
    rules = 'decimal_point ","\nthousands_sep "."\ngrouping 3'
    Path("source").write_text(f"LC_NUMERIC\n{rules}\nEND LC_NUMERIC\n")
    subprocess.run(["localedef", "-c", "-f", "./charmap", "-i", "./source", "./comma"], capture_output=True)
    os.environ["LOCPATH"] = os.getcwd()
    locale.setlocale(locale.LC_NUMERIC, "comma")
    assert locale.localeconv()["decimal_point"] == ","

    values, read, count = (c.c_float * 1)(1234.5), c.POINTER(c.c_float)(), c.c_uint()
    assert LIBRARY.cutWriteFilef(b"output", values, 1, c.c_float(0.5), 0)
    assert Path("output").read_text() == "# 0.5\n1234.5 \n"
    assert LIBRARY.cutReadFilef(b"output", c.byref(read), c.byref(count), 0) and read[0] == 1234.5
    assert LIBRARY.cutGetCmdLineArgumentf(2, (c.c_char_p * 2)(b"", b"-x=2.5"), b"x", values)
    assert values[0] == 2.5
    LIBRARY.shrLogEx(2, 0, b"%.1f", c.c_double(2.5))
    assert Path("SdkConsoleLog.txt").read_text() == "2.5"


def passes(name: str, check: Callable[..., None], *arguments: Any) -> bool:
    """Runs a check in a process of its own, so that a crash is named."""
    if os.fork() == 0:
        verdicts = os.dup(1)
        try:
            check(*arguments)
        except Exception as error:
            os.write(verdicts, f"FAIL {name}: {error!r}\n".encode())
            os._exit(1)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    if status <= 0:
        print(f"FAIL {name}: signal {-status}" if status else f"PASS {name}", flush=True)
    return status == 0


def main() -> int:
    functions = list(prototypes())
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        Path("data").mkdir()
        for name in ("values", "data/values"):
            Path(name).write_text("1\n")
        Path("image").write_text("P5 1 1 255 x")
        results = [passes(function.name, check_export, function) for function in functions]
        results.append(passes("exports", check_symbols, {function.name for function in functions}))
        results.append(passes("locale", check_locale))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
