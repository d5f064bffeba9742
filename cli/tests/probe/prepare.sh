# shellcheck shell=bash
# Builds and installs what the files in this folder need. Source it after scripts/lib.sh.
apt_packages cmake clang libclang-rt-dev llvm
# shellcheck disable=SC2034
python=$(python_env probe mcp==2.4.1 pytest==9.2.0 pytest-xdist==3.9.0)
packages=$(npm_packages probe @modelcontextprotocol/server@2.6.0 zod@4.6.7)
export NODE_PATH=$packages/node_modules

step build
cargo build --quiet --release --bin mcpline
cargo build --quiet --profile c --package mcpline-mutator
mkdir -p target/probe
cmake -DOUTPUT=target/probe/libmcpline.a -P bindings/c/cmake/archive.cmake >/dev/null
