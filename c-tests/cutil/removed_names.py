"""Holds this true: all that the driver and runtime headers have lost is bridged, or has an edit listed.

Usage: removed_names.py NEW_INCLUDE OLD_INCLUDE...
"""

import fnmatch
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = "#include <cuda.h>\n#include <cuda_runtime.h>\n"
EDITS = Path("src/bin/cudrv/port/edits.tsv")
PROTOTYPE = re.compile(r"\*/ extern (?:CUresult|cudaError_t) (cu\w+) \((.*)\);")
STRICT_C = ("-Werror=incompatible-pointer-types", "-Werror=int-conversion", "-Werror=implicit")


def gcc(flags: list[str], source: str = SOURCE, language: str = "c") -> subprocess.CompletedProcess[str]:
    command = ["gcc", *flags, "-x", language, "-"]
    return subprocess.run(command, input=source, text=True, capture_output=True, check=False)


def preprocessed(flags: list[str], mode: str) -> str:
    run = gcc([*flags, "-E", mode])
    if run.returncode:
        sys.exit(run.stderr)
    return run.stdout


def names(flags: list[str]) -> set[str]:
    """The public macros, functions, types, enumerators and fields. Parameters are left out."""
    text, count = preprocessed(flags, "-P"), 1
    while count:
        text, count = re.subn(r"\([^()]*\)", " ", text)
    macros = re.findall(r"#define (?i:(cu\w*))", preprocessed(flags, "-dM"))
    found = re.findall(r"\b[A-Za-z]\w*", text) + macros
    # Padding and the tags of typedef'd structs are not for programs.
    return {name for name in found if not re.fullmatch(r"reserved\d*|\w+_st", name)}


def calls(flags: list[str]) -> dict[str, str]:
    """A call of each function, under the name that programs write, with arguments of its types."""
    aliases = re.findall(r"#define (cu\w+) (?:__\w+\()?(cu\w+)\)? *\n", preprocessed(flags, "-dM"))
    written = {symbol: name for name, symbol in aliases}
    with tempfile.NamedTemporaryFile("r") as listing:
        gcc([*flags, "-fsyntax-only", "-aux-info", listing.name])
        prototypes = PROTOTYPE.findall(Path(listing.name).read_text())
    result = {}
    for symbol, parameters in prototypes:
        name = written.get(symbol, symbol)
        types = [] if parameters == "void" else parameters.split(", ")
        result[name] = f"{name}({', '.join(f'*(__typeof__({kind}) *)0' for kind in types)})"
    return result


def refused(old_calls: dict[str, str], flags: list[str], language: str) -> set[str]:
    """The functions whose old call does not compile."""
    lines = [f'#line 1 "{name}"\nvoid try_{name}(void) {{ {call}; }}\n' for name, call in old_calls.items()]
    strict = STRICT_C if language == "c" else ()
    options = [*flags, *strict, "-fsyntax-only", "-ftrack-macro-expansion=0"]
    errors = gcc(options, SOURCE + "".join(lines), language)
    places = set(re.findall(r"^(\S+?):\d+:\d+: error", errors.stderr, re.MULTILINE))
    if not places <= old_calls.keys():
        sys.exit(errors.stderr)
    return places


def listed() -> list[str]:
    """The names in the table's column of symptoms; * stands for any text."""
    symptoms = [row.split("\t")[1] for row in EDITS.read_text().splitlines()]
    return re.findall(r"`([\w*]+)`", " ".join(symptoms))


def main() -> None:
    new, *olds = sys.argv[1:]
    bridged = ["-Iinclude/cutil", "-Iinclude", "-isystem", new]
    today, patterns = names(bridged), listed()
    lost: set[str] = set()
    for old in olds:
        # The wheels of headers lack crt/, which the new toolkit lends.
        flags = ["-isystem", old, "-idirafter", new]
        old_calls = calls(flags)
        if len(old_calls) < 600:
            sys.exit(f"only {len(old_calls)} functions were found in {old}")
        lost |= names(flags) - today
        lost |= refused(old_calls, bridged, "c") | refused(old_calls, bridged, "c++")
    per_thread = [*bridged, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]
    lost |= refused(old_calls, per_thread, "c") | refused(old_calls, per_thread, "c++")

    missing = [name for name in sorted(lost) if not any(fnmatch.fnmatchcase(name, each) for each in patterns)]
    if missing:
        sys.exit(f"neither bridged nor in {EDITS}: {' '.join(missing)}")


if __name__ == "__main__":
    main()
