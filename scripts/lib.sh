# shellcheck shell=bash
# What the suites share. A suite starts, in the repository's root, with `source scripts/lib.sh`.
#
# Tools are installed under target/tools, once for each list of packages. Functions that print a
# folder are used as `folder=$(function ...)`, on a line of its own so that a failure stops the
# suite.
set -euo pipefail

ROOT=$PWD
TOOLS=$ROOT/target/tools
# The conda-forge toolchain that stands in for targets which rustup has not installed.
CROSS_RUST=1.95.0

# step TEXT: announces the next part of a suite.
step() { printf -- '---- %s\n' "$*" >&2; }

# fail TEXT: ends the suite.
fail() {
    echo "error: $*" >&2
    exit 1
}

# has_shared PATH: whether ../shared/PATH, reference material kept outside the repository, is
# there. Its absence is announced, and ends the suite if MCPLINE_REQUIRE_SHARED is set.
has_shared() {
    [[ -e $ROOT/../shared/$1 ]] && return
    [[ ${MCPLINE_REQUIRE_SHARED:-} ]] && fail "../shared/$1 is missing"
    echo "skipped: ../shared/$1 is missing" >&2
    return 1
}

# install_once FOLDER INSTALLER ARGUMENT...: runs `INSTALLER FOLDER ARGUMENT...` unless the folder
# was completed with the same arguments, then prints the folder.
install_once() (
    local folder=$1 installer=$2
    shift 2
    mkdir -p "${folder%/*}"
    # Suites that run side by side may ask for the same tool.
    exec 9>"$folder.lock"
    ! type -P flock >/dev/null || flock 9
    if [[ ! -f $folder/.installed || $(<"$folder/.installed") != "$*" ]]; then
        step "installing $*"
        rm -rf "$folder"
        "$installer" "$folder" "$@" >&2 || fail "could not install $*"
        echo "$*" >"$folder/.installed"
    fi
    echo "$folder"
)

# python_env NAME REQUIREMENT...: prints the folder of a virtual environment with these packages.
python_env() { install_once "$TOOLS/python/$1" install_python "${@:2}"; }
install_python() {
    python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# npm_packages NAME PACKAGE@VERSION...: prints the folder whose node_modules holds these packages.
npm_packages() { install_once "$TOOLS/npm/$1" install_npm "${@:2}"; }
install_npm() {
    mkdir "$1" &&
        npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel=error "${@:2}"
}

# conda_prefix NAME PACKAGE=VERSION...: prints a prefix with these packages from conda-forge.
conda_prefix() { install_once "$TOOLS/conda/$1" install_conda "${@:2}"; }
install_conda() {
    local conda
    conda=$(type -P micromamba mamba conda | head -n 1)
    [[ $conda ]] || fail "micromamba, mamba or conda is needed for: ${*:2}"
    "$conda" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# apt_packages [OPTION...] PACKAGE...: installs Debian's packages, unless all are there. An option
# goes to `apt-get install` and is one word, as in --target-release=NAME; so does `PACKAGE-`.
apt_packages() (
    local word missing=() as_root=()
    for word; do
        [[ $word == -* || $word == *- ]] && continue
        [[ $(dpkg-query -W -f '${db:Status-Status}' "${word%%[=/]*}" 2>/dev/null) == installed ]] ||
            missing+=("$word")
    done
    ((${#missing[@]})) || return 0
    type -P apt-get >/dev/null || fail "install what Debian calls: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    step "installing ${missing[*]}"
    take_turn_at_apt
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" >&2 8>&-
)

# take_turn_at_apt: holds a lock until the subshell ends, as apt does not wait for its lists.
take_turn_at_apt() {
    mkdir -p "$TOOLS"
    exec 8>"$TOOLS/apt.lock"
    flock 8
}

# unpacked_packages NAME PACKAGE...: prints a folder that holds the files of Debian's packages, and
# of those that they need and the system lacks. It serves where installing would remove others.
unpacked_packages() { install_once "$TOOLS/debian/$1" install_unpacked "${@:2}"; }
install_unpacked() {
    local folder=$1 archive packages
    shift
    take_turn_at_apt
    ((EUID != 0)) || apt-get update -qq || return
    packages=$(apt-get install --simulate --no-install-recommends "$@" |
        awk '$1 == "Inst" { print $2 }') || return
    mkdir "$folder" && (cd "$folder" && xargs -r apt-get download -qq <<<"$packages") || return
    for archive in "$folder"/*.deb; do
        dpkg-deb --extract "$archive" "$folder" && rm "$archive" || return
    done
}

# cross_rust: prints the prefix of a toolchain that has the standard library's source, and
# llvm-nm, llvm-size and llvm-cov.
cross_rust() { conda_prefix rust "rust=$CROSS_RUST" "rust-src=$CROSS_RUST"; }

# cargo_cross TARGET[,TARGET...] SUBCOMMAND ARGUMENT...: runs cargo for targets without an operating
# system. Either way, the artefacts are in target/TARGET.
cargo_cross() {
    local subcommand=$2 target targets=() are_installed=true prefix
    for target in ${1//,/ }; do
        targets+=(--target "$target")
        [[ -d $(rustc --print target-libdir --target "$target") ]] || are_installed=false
    done
    shift 2
    if $are_installed; then
        cargo "$subcommand" "${targets[@]}" "$@"
    else
        prefix=$(cross_rust)
        # Two compilers that share a build folder would each discard the other's build scripts.
        PATH=$prefix/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_BUILD_BUILD_DIR=$ROOT/target/cross \
            cargo "$subcommand" -Zbuild-std=core "${targets[@]}" "$@"
    fi
}

# cross_archive TARGET FILE OPTION...: builds the C library, for the least flash, for a target without
# an operating system. The options are those of bindings/c/cmake/archive.cmake.
cross_archive() (
    local options=(-DRUST_TARGET="$1" -DOUTPUT="$2" -DSMALL=ON "${@:3}") prefix
    [[ $1 != thumb* ]] || options+=(-DOBJCOPY=arm-none-eabi-objcopy)
    if [[ ! -d $(rustc --print target-libdir --target "$1") ]]; then
        prefix=$(cross_rust)
        export PATH=$prefix/bin:$PATH CARGO_BUILD_BUILD_DIR=$ROOT/target/cross
        options+=(-DBUILD_STD=ON)
    fi
    CARGO_TERM_QUIET=true cmake "${options[@]}" -P "$ROOT/bindings/c/cmake/archive.cmake"
)
