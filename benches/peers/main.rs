//! mcpline beside its peers, interleaved in one run. docs/performance.md explains the rows.
//!
//! `cargo bench --bench peers [-- SECTION...]`, where a section is `decode`, `encode`, `typed`,
//! `echo`, `worst` or `read`. `MCPLINE_CORPUS` names a folder of `.ndjson` files to use in place of the
//! generated ones, and `MCPLINE_SECONDS` the time for each table.

mod corpus;
mod decode;
mod echo;
mod encode;
mod native;
mod race;
mod read;
mod rmcp_peer;
mod typed;
mod worst;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    // Some sections start this program again, to have a process of their own to measure.
    match arguments[..] {
        ["--worst", case, size] => return worst::measure(case, size.parse().expect("a size")),
        ["--serve", "mcpline"] => return echo::serve(),
        ["--serve", "rmcp"] => return rmcp_peer::serve(),
        _ => {}
    }
    let sections: [(&str, fn()); 6] = [
        ("decode", decode::run),
        ("encode", encode::run),
        ("typed", typed::run),
        ("echo", echo::run),
        ("worst", worst::run),
        ("read", read::run),
    ];
    let wanted: Vec<&str> = arguments.into_iter().filter(|it| !it.starts_with('-')).collect();
    for name in &wanted {
        assert!(sections.iter().any(|(it, _)| it == name), "no section is called {name}");
    }
    for (name, run) in sections {
        if wanted.is_empty() || wanted.contains(&name) {
            run();
        }
    }
}
