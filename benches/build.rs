//! Compiles the glue for mcpline's C library, and for those of simdjson, cJSON and jsmn that are
//! installed.

use std::env;
use std::path::{Path, PathBuf};

/// Each piece of glue in native/, whose stem is also its `cfg`, and the library that it needs.
const GLUE: [(&str, Option<&str>); 5] = [
    ("simdjson.cpp", Some("simdjson")),
    ("read_simdjson.cpp", Some("simdjson")),
    ("read_mcpline.c", None),
    ("cjson.c", Some("cjson")),
    ("jsmn.c", None),
];

/// Where simdjson is installed, unless it is the system's that is to be used.
fn simdjson_prefix() -> Option<PathBuf> {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/tools/conda/simdjson");
    let named = ["MCPLINE_SIMDJSON", "CONDA_PREFIX"].map(|name| {
        println!("cargo::rerun-if-env-changed={name}");
        env::var_os(name).map(PathBuf::from)
    });
    let [chosen, active] = named;
    [chosen, Some(tools), active]
        .into_iter()
        .flatten()
        .find(|it| it.join("include/simdjson.h").exists())
}

fn main() {
    println!("cargo::rerun-if-changed=native");
    println!("cargo::rerun-if-changed=../include/mcpline.h");
    println!("cargo::rustc-check-cfg=cfg(simdjson, read_simdjson, read_mcpline, cjson, jsmn)");
    // Linting has no use for them, and simdjson's header is slow to compile.
    if env::var("PROFILE").is_ok_and(|profile| profile != "release") {
        return;
    }
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let prefix = simdjson_prefix();
    if let Some(libraries) = prefix.as_ref().map(|it| it.join("lib")) {
        println!("cargo::rustc-link-search={}", libraries.display());
        println!("cargo::rustc-link-arg=-Wl,-rpath,{}", libraries.display());
    }
    for (glue, library) in GLUE {
        let (name, extension) = glue.split_once('.').expect("a file's name");
        let mut build = cc::Build::new();
        build.file(Path::new("native").join(glue)).include("../include");
        build.define("NDEBUG", None).cargo_warnings(false);
        if extension == "cpp" {
            build.cpp(true).std("c++17").includes(prefix.iter().map(|it| it.join("include")));
        }
        if flags.contains("target-cpu=native") {
            build.flag("-march=native");
        }
        if build.try_compile(&format!("{name}_glue")).is_ok() {
            println!("cargo::rustc-cfg={name}");
            library.inspect(|library| println!("cargo::rustc-link-lib={library}"));
        }
    }
}
