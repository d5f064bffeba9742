//! Valid and nearly valid MCP, made from a fuzzer's bytes.
//!
//! Messages are generated from the same tables as the types in [`mcp`](crate::mcp), so every member
//! of every revision can appear. They are written as real peers write them: in any member order,
//! with escapes and spaces. [`Line`] and [`Conversation`] implement [`Arbitrary`]. A [`Generator`]
//! can also learn a server's own tools, so that its calls get past the argument checks and reach
//! their handlers. This module uses the heap.
//!
//! ```
//! use arbitrary::Unstructured;
//! use mcpline::arbitrary::Generator;
//! use mcpline::mcp::{Revision, check_shape};
//! use mcpline::rpc::Message;
//!
//! let mut data = Unstructured::new(b"whatever the fuzzer came up with");
//! let conversation = Generator::new().conversation(&mut data, Revision::V2025_06_18)?;
//! for line in conversation.lines() {
//!     let message = Message::parse(line.as_bytes()).unwrap();
//!     assert!(check_shape(line.revision(), &message, Some(line.method())).is_ok());
//! }
//! # Ok::<(), arbitrary::Error>(())
//! ```

mod conversation;
mod dictionary;
mod edges;
mod flaws;
mod generator;
mod mutate;
mod offer;
mod schema;
mod tree;
mod typed;

use arbitrary::{Arbitrary, Result, Unstructured};
pub use conversation::{Conversation, Line};
pub use generator::Generator;

use crate::mcp::{Method, Revision};

impl Arbitrary<'_> for Revision {
    fn arbitrary(data: &mut Unstructured<'_>) -> Result<Self> {
        data.choose(Self::ALL).copied()
    }
}

impl Arbitrary<'_> for Method {
    fn arbitrary(data: &mut Unstructured<'_>) -> Result<Self> {
        data.choose(Self::ALL).copied()
    }
}

/// True once in `times`, and never once the data has run out: so whatever is rare is also finite.
fn one_in(data: &mut Unstructured<'_>, times: u8) -> Result<bool> {
    Ok(data.arbitrary::<u8>()? % times == times - 1)
}
