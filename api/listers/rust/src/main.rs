//! Lists the public items in a file of rustdoc's JSON, one on each line.

use std::collections::HashSet;

/// Traits that the compiler implements by itself, and that no program should rely on here.
const UNPROMISED: [&str; 6] =
    ["Freeze", "RefUnwindSafe", "StructuralPartialEq", "Unpin", "UnsafeUnpin", "UnwindSafe"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args().nth(1).ok_or("usage: list-rust JSON")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let (mut trait_impls, mut printed) = (HashSet::new(), HashSet::new());
    for item in api.items() {
        // These only save flash: the layout of a Rust type is not promised.
        let line = item.to_string().replace("#[repr(C)] ", "").replace("#[repr(usize)] ", "");
        let is_promised = match line.split_once(" for ").filter(|_| line.starts_with("impl")) {
            Some((head, _)) => {
                trait_impls.insert(item.id());
                !head.contains('!') && !UNPROMISED.iter().any(|name| head.ends_with(name))
            }
            // An `impl` of a trait says all that its methods would.
            None if item.parent_id().is_some_and(|id| trait_impls.contains(&id)) => {
                line.starts_with("pub type")
            }
            None => true,
        };
        if is_promised && printed.insert(line.clone()) {
            println!("{}", line.replace("mcpline::", ""));
        }
    }
    Ok(())
}
