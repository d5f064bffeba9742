"""Races libFuzzer with the mutator against libFuzzer alone, on the C example: race.py SECONDS"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import MCPLINE, ROOT

EXAMPLE = ROOT / "bindings/mutator/examples/fuzz_tools.c"
ARCHIVES = [ROOT / "target/c/libmcpline_mutator.a", ROOT / "target/probe/libmcpline.a"]
# The example's tools as its server lists them, for `mcpline corpus`.
SERVER = """
#include <stdio.h>
int main(void) {
    static uint8_t all[4096];
    size_t size = 0, shown = 0;
    for (int byte; (byte = getchar()) != EOF && size < sizeof all;) {
        if ((all[size++] = byte) != '\\n') continue;
        size_t length = serve(all, size);
        fwrite(replies + shown, 1, length - shown, stdout);
        fflush(stdout);
        shown = length;
    }
}
"""


def compile_c(source, program, *options):
    includes = [f"-I{ROOT / it}" for it in ("include", "bindings/mutator/include")]
    command = ["clang", "-g", "-O1", "-Wall", "-Wextra", "-Werror", *includes, *options, source]
    subprocess.run([*command, *ARCHIVES, "-o", program], check=True)
    return program


def build(folder, has_mutator):
    options = ["-fsanitize=fuzzer,address"] + ([] if has_mutator else ["-DPLAIN"])
    return compile_c(EXAMPLE, folder / ("mutator" if has_mutator else "plain"), *options)


def runs_to_crash(target, seed, folder, options):
    """Gives the runs until the fault, or None if it was not found; the seconds; and the log."""
    folder.mkdir()
    command = [target, f"-seed={seed}", "-print_final_stats=1", "-max_len=4096", folder, *options]
    start = time.monotonic()
    done = subprocess.run(command, cwd=folder.parent, stderr=subprocess.PIPE, errors="replace")
    runs = int(re.search(r"number_of_executed_units: (\d+)", done.stderr)[1])
    return runs if done.returncode else None, time.monotonic() - start, done.stderr


def main(seconds, folder):
    (folder / "server.c").write_text(f'#include "{EXAMPLE}"\n{SERVER}')
    server = compile_c(folder / "server.c", folder / "server", "-DPLAIN")
    # Few seeds, so that none of them is itself the failing input.
    corpus = [MCPLINE, "corpus", folder, "--count", "10", "--revision", "2025-11-25", "--", server]
    subprocess.run(corpus, check=True, stdout=subprocess.DEVNULL)
    plain, mutator = build(folder, has_mutator=False), build(folder, has_mutator=True)
    dictionary, seeds = [f"-dict={folder}/mcp.dict"], [folder / "valid"]
    rivals = {
        "dictionary": (plain, dictionary),
        "dictionary and seeds": (plain, dictionary + seeds),
        "mutator": (mutator, []),
    }
    for name, (target, options) in rivals.items():
        options = [f"-max_total_time={seconds}", *options]
        results = [runs_to_crash(target, it, folder / f"{name}{it}", options) for it in range(1, 6)]
        runs = [it[0] for it in results if it[0]]
        times = sorted(round(it[1], 1) for it in results if it[0])
        median = statistics.median(runs) if runs else None
        print(f"{name}: found {len(runs)} of 5; median runs {median}; runs {runs}; seconds {times}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(int(sys.argv[1]), Path(temporary))
