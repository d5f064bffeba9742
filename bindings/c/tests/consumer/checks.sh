# shellcheck shell=bash
# What the suites `c` and `dist` ask of an archive. They set $outside to a scratch folder.

# quietly COMMAND...: shows the command's output only if it fails.
quietly() { "$@" >"${outside:?}/log" 2>&1 || { cat "$outside/log" >&2 && fail "failed: $*"; }; }

# defines_only_its_own_names ARCHIVE
defines_only_its_own_names() {
    local names
    names=$(readelf --syms --wide "$1" | awk '$5 ~ /GLOBAL|WEAK|UNIQUE/ && $7 != "UND" { print $8 }')
    grep -qx mcpline_feed <<<"$names" || fail "$1 has no server"
    ! grep -v '^mcpline_' <<<"$names" || fail "$1 defines these names"
}

# leaves_a_cortex_m4f_its_libraries ARCHIVE: with the archive first on the linker's command line,
# the program's sinf, sqrtf and memcpy still come from newlib, and the linker has no warning.
leaves_a_cortex_m4f_its_libraries() {
    local name
    quietly arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Os \
        -I"$ROOT/include" "$ROOT/bindings/c/tests/consumer/own_libraries.c" "$1" -lm \
        --specs=nano.specs --specs=nosys.specs -Wl,--gc-sections,-y,sinf,-y,sqrtf,-y,memcpy \
        -o "$outside/own_libraries.elf"
    for name in sinf sqrtf memcpy; do
        grep -qE "/lib(m|[cg]_nano)\.a\(.*: definition of $name\$" "$outside/log" ||
            fail "$name does not come from newlib: $(<"$outside/log")"
    done
    ! grep 'executable stack' "$outside/log" || fail "$1 makes the linker warn"
}
