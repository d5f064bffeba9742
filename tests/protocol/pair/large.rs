//! Messages far longer than any buffer. `scripts/check large` sets `MCPLINE_LARGE` for full size.

use std::cell::RefCell;

use mcpline::mcp::Revision;

use crate::exchange::{client, download, upload};
use crate::service::{Digest, PATTERN, server};

const ERAS: [Revision; 2] = [Revision::V2025_11_25, Revision::V2026_07_28];

/// How often the pattern repeats in `mebibytes`, or as many kibibytes in a quick run.
fn repeats(mebibytes: u64) -> u64 {
    let shift = if std::env::var_os("MCPLINE_LARGE").is_some() { 20 } else { 10 };
    (mebibytes << shift).div_ceil(PATTERN.len() as u64)
}

#[test]
fn a_text_result_reaches_the_client_through_buffers_of_512_bytes() {
    let expected = Digest::of_pattern(repeats(256)).value();
    for revision in ERAS {
        let server = RefCell::new(server(512, 512));
        let mut client = client(&server, revision, 512);
        client.connect().unwrap();
        download(&mut client, repeats(256));
        let witness = client.last_result().1;
        assert_eq!((witness.spilled.value(), witness.commits), (expected, 1));
        println!("{revision}: {} bytes of text, hash {:016x}", expected[0], expected[1]);
    }
}

#[test]
fn a_blob_argument_reaches_the_server_through_buffers_of_512_bytes() {
    let expected = Digest::of_pattern(repeats(16)).value();
    for revision in ERAS {
        let server = RefCell::new(server(512, 512));
        let mut client = client(&server, revision, 512);
        client.connect().unwrap();
        upload(&mut client, repeats(16));
        assert_eq!(server.borrow_mut().state().upload.value(), expected);
        println!("{revision}: {} bytes of blob, hash {:016x}", expected[0], expected[1]);
    }
}
