//! Compiles the glue for those of simdjson, cJSON and jsmn that are installed.

use std::env;

/// A peer's name as a `cfg`, its glue, and the library to link.
const PEERS: [(&str, &str, Option<&str>); 3] = [
    ("simdjson", "native/simdjson.cpp", Some("simdjson")),
    ("cjson", "native/cjson.c", Some("cjson")),
    ("jsmn", "native/jsmn.c", None),
];

fn main() {
    println!("cargo::rerun-if-changed=native");
    println!("cargo::rustc-check-cfg=cfg(simdjson, cjson, jsmn)");
    // Linting has no use for them, and simdjson's header is slow to compile.
    if env::var("PROFILE").is_ok_and(|profile| profile != "release") {
        return;
    }
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    for (name, glue, library) in PEERS {
        let mut build = cc::Build::new();
        build.file(glue).define("NDEBUG", None).cargo_warnings(false);
        if glue.ends_with(".cpp") {
            build.cpp(true).std("c++17");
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
