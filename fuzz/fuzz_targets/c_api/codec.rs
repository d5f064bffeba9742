//! The C decoder against Rust's, the views on any bytes, and the writer in any order of calls.

use std::mem::zeroed;
use std::ptr::null_mut;

use fastrand::Rng;
use mcpline::frame::Decoder;
use mcpline_c::*;
use serde_json::value::RawValue;

use super::{Memory, argument, copy, json, text};
use mcpline_fuzz::oracles::script::{Script, Step};

/// Reads a value as everything that it might be. The caller may have made it up.
unsafe fn walk(value: mcpline_json, depth: u8) {
    // Within a few bytes of what a copy needs, on either side.
    let (buffer, mut length) = (Memory::<u8>::new(value.size - value.size % 5), 0);
    let (mut string, mut iterator, mut inner) = (zeroed(), zeroed(), zeroed());
    mcpline_json_int(value, &mut 0);
    mcpline_json_number(value, &mut 0.0);
    mcpline_json_base64(value, buffer.start(), buffer.size(), &mut length);
    let member = mcpline_json_get(value, c"id".as_ptr());
    copy(member.data, member.size);
    if mcpline_json_str(value, &mut string) == MCPLINE_OK
        && mcpline_str_copy(string, buffer.start(), buffer.size(), &mut length) == MCPLINE_OK
    {
        str::from_utf8(&copy(buffer.start::<u8>(), length + 1)).unwrap();
    }
    if depth > 0 && mcpline_json_iterate(value, &mut iterator) == MCPLINE_OK {
        while mcpline_json_next(&mut iterator, &mut string, &mut inner) == MCPLINE_OK {
            assert!(inner.size < value.size);
            walk(inner, depth - 1);
        }
    }
}

/// Reads all of a node. Unless it `is_stale`, it must give what the calls that validate give.
unsafe fn walk_node(node: mcpline_node, is_stale: bool, depth: u8) {
    let bytes = |json: mcpline_json| copy(json.data, json.size);
    let copies = [(); 2].map(|()| Memory::<u8>::new(node.json.size - node.json.size % 5));
    let (mut length, mut expected_length) = (0, 0);
    let status = mcpline_node_copy(&node, copies[0].start(), copies[0].size(), &mut length);
    let member = bytes(mcpline_node_get(node, c"id".as_ptr()).json);
    copy(node.text.data, node.text.size);
    if !is_stale {
        assert_eq!(node.kind, mcpline_json_kind(node.json));
        assert_eq!(member, bytes(mcpline_json_get(node.json, c"id".as_ptr())));
    }
    if !is_stale && node.kind == MCPLINE_KIND_STRING {
        assert_eq!(
            status,
            mcpline_str_copy(node.text, copies[1].start(), copies[1].size(), &mut expected_length)
        );
        assert!(
            status != MCPLINE_OK
                || copy(copies[0].start::<u8>(), length)
                    == copy(copies[1].start::<u8>(), expected_length)
        );
    }
    let (mut children, mut key, mut child) = (zeroed(), zeroed(), zeroed());
    let (mut iterator, mut expected_key, mut expected) = (zeroed(), zeroed(), zeroed());
    if depth == 0 || mcpline_node_iterate(&node, &mut children) != MCPLINE_OK {
        return;
    }
    mcpline_json_iterate(node.json, &mut iterator);
    loop {
        let status = mcpline_node_next(&mut children, &mut key, &mut child);
        assert!(
            is_stale
                || status == mcpline_json_next(&mut iterator, &mut expected_key, &mut expected)
        );
        if status != MCPLINE_OK {
            break;
        }
        let found = (copy(key.data, key.size), key.is_escaped, bytes(child.json));
        assert!(
            is_stale
                || found
                    == (
                        copy(expected_key.data, expected_key.size),
                        expected_key.is_escaped,
                        bytes(expected)
                    )
        );
        walk_node(child, is_stale, depth - 1);
    }
}

/// The text of each step of a walk, unescaped where it can be.
unsafe fn visits(node: mcpline_node, room: usize) -> Vec<(Vec<u8>, mcpline_kind)> {
    let (mut walk, steps, mut seen) = (zeroed(), Memory::<mcpline_visit>::new(room), Vec::new());
    mcpline_node_walk(&node, &mut walk);
    while let count @ 1.. = mcpline_walk_next(&mut walk, steps.start(), room) {
        for visit in std::slice::from_raw_parts(steps.start::<mcpline_visit>(), count) {
            let (text, mut length) = (Memory::<u8>::new(visit.text.size + 1), 0);
            let status = mcpline_visit_copy(visit, text.start(), text.size(), &mut length);
            seen.push((
                copy(text.start::<u8>(), if status == MCPLINE_OK { length } else { 0 }),
                visit.kind,
            ));
        }
    }
    seen
}

/// Indexes `bytes` in memory of any size, and reads them before and after that is damaged.
unsafe fn parse_node(bytes: &[u8], rng: &mut Rng) {
    let (memory, mut node) = (Memory::<u8>::new(rng.usize(1..=4 * bytes.len() + 1)), zeroed());
    let status = mcpline_node_parse(json(bytes), memory.start(), memory.size(), &mut node);
    assert_eq!(status == MCPLINE_OK, mcpline_json_kind(json(bytes)) != MCPLINE_KIND_NONE);
    walk_node(node, false, 4);
    assert_eq!(visits(node, rng.usize(1..9)), visits(mcpline_node { entries: 0, ..node }, 5));
    for _ in 0..4 {
        memory.start::<u8>().add(rng.usize(..memory.size())).write(rng.u8(..) >> rng.u8(..8));
    }
    walk_node(node, true, 4);
    visits(node, 3);
}

pub unsafe fn run(rng: &mut Rng, script: &mut Script<'_>) {
    let (decoder, line) = (Memory::<mcpline_decoder>::new(1), Memory::<u8>::new(rng.usize(1..400)));
    let (block, output) = (Memory::<mcpline_writer>::new(1), Memory::<u8>::new(rng.usize(1..200)));
    let (mut buffer, writer) = (vec![0; line.size()], block.start());
    let mut reference = Decoder::new(&mut buffer);
    let status = mcpline_decoder_init(decoder.start(), decoder.size(), line.start(), line.size());
    assert_eq!((status, mcpline_write_null(writer)), (MCPLINE_OK, MCPLINE_BAD_STATE));
    mcpline_writer_init(writer, block.size(), output.start(), output.size());

    while let Some(step) = script.step() {
        let (operation, bytes) = match step {
            Step::Line(line) => (0, line.into()),
            Step::Operation(operation) => (operation, argument(script)),
        };
        match operation % 16 {
            0 | 1 => {
                let (mut data, mut size, mut message) = (bytes.as_ptr(), bytes.len(), zeroed());
                let mut rest = &*bytes;
                while mcpline_decode(decoder.start(), &mut data, &mut size, &mut message)
                    == MCPLINE_OK
                {
                    match reference.decode(&mut rest).unwrap() {
                        Ok(it) => {
                            let whole = copy(message.whole.data, message.whole.size);
                            assert_eq!(whole, it.as_value().as_json().as_bytes());
                            walk(message.whole, 3);
                            walk_node(mcpline_node_whole(&message), false, 3);
                            walk_node(mcpline_node_payload(&message), false, 3);
                            parse_node(&whole, rng);
                        }
                        Err(it) => assert_eq!(message.fault.offset, it.offset()),
                    }
                }
                assert!(size == 0 && reference.decode(&mut rest).is_none());
            }
            2 => {
                walk(json(&bytes), 3);
                parse_node(&bytes, rng);
            }
            3 => _ = mcpline_write_object(writer),
            4 => _ = mcpline_write_array(writer),
            5 => _ = mcpline_write_string(writer),
            6 => _ = mcpline_write_end(writer),
            7 => _ = mcpline_write_key(writer, [&*bytes, &[0]].concat().as_ptr().cast()),
            8 => _ = mcpline_write_part(writer, text(&bytes, operation >= 128)),
            9 => _ = mcpline_write_str(writer, text(&bytes, operation >= 128)),
            10 => _ = mcpline_write_json(writer, json(&bytes)),
            11 => _ = mcpline_write_base64(writer, bytes.as_ptr().cast(), bytes.len()),
            12 => _ = mcpline_write_number(writer, script.0.arbitrary().unwrap()),
            13 => assert!(mcpline_write_null(decoder.start()) < MCPLINE_OK),
            _ => {
                let mut written = zeroed();
                if mcpline_writer_finish(writer, &mut written, null_mut()) == MCPLINE_OK {
                    serde_json::from_slice::<&RawValue>(&copy(written.data, written.size)).unwrap();
                }
                mcpline_writer_init(writer, block.size(), output.start(), output.size());
            }
        }
    }
}
