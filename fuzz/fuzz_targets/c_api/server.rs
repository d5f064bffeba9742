//! A C server, whose handlers do what their arguments say.

use std::ffi::c_void;
use std::mem::{offset_of, zeroed};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use fastrand::Rng;
use mcpline::arbitrary::Generator;
use mcpline::json::Value;
use mcpline::mcp::Revision;
use mcpline_c::*;

use super::{Memory, argument, copy, json, text};
use mcpline_fuzz::oracles::script::{Script, Step};
use mcpline_fuzz::oracles::server::Peer;

static GENERATOR: LazyLock<Generator> = LazyLock::new(|| {
    let list = r#"{"resources": [{"uri": "test://act"}], "tools": [{"name": "act", "inputSchema":
        {"type": "object", "required": ["action", "word", "points"], "properties": {
            "action": {"type": "integer", "minimum": 0, "maximum": 255},
            "word": {"type": "string", "maxLength": 9},
            "points": {"type": "array", "maxItems": 3, "items": {"type": "object",
                "required": ["tenths"], "properties": {"tenths": {"enum": [0.1, 0.2, 0.3, -0.4, 0.5, 7, 1e-9]}}}}}}}]}"#;
    Generator::new().with_flaws().with_list(Value::parse(list).unwrap().read().unwrap())
});

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Args {
    action: u8,
    word: [u8; 12],
    points: [Point; 2],
    count: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Point {
    tenths: i16,
}

struct Context {
    server: *mut mcpline_server,
    tickets: Vec<mcpline_ticket>,
    /// The handle of a call that has returned.
    last_call: *mut mcpline_call,
    record: *const mcpline_record,
    /// What a reply that streams is written from.
    kept: Args,
}

/// Fails halfway if it has a context.
unsafe extern "C" fn read(fails: *mut c_void, offset: u64, buffer: *mut u8, size: usize) -> isize {
    buffer.write_bytes(b'"', size);
    match offset {
        40.. if !fails.is_null() => MCPLINE_FAILED as isize,
        _ => size.min(90 - offset as usize) as isize,
    }
}

/// Fails halfway if it has a context.
unsafe extern "C" fn write(
    fails: *mut c_void,
    piece: usize,
    json: *mut mcpline_writer,
) -> mcpline_status {
    match piece {
        0 => mcpline_write_object(json),
        5.. if !fails.is_null() => MCPLINE_FAILED,
        9.. => mcpline_write_end(json),
        _ => mcpline_write_key(json, c"\"".as_ptr()).min(match piece % 2 {
            0 => mcpline_write_fixed(json, -213, piece as u8),
            _ => mcpline_write_float(json, 21.3),
        }),
    }
}

unsafe extern "C" fn act(call: *mut mcpline_call, args: *const c_void) -> mcpline_status {
    let context: *mut Context = mcpline_call_context(call).cast();
    let plain = Args::default();
    let Args { action, word, points, count } = args.cast::<Args>().as_ref().unwrap_or(&plain);
    assert!(word.contains(&0), "a string argument has lost its end");
    assert!(*count <= points.len(), "an array of structs has overflowed");
    assert_eq!(mcpline_server_reset((*context).server), MCPLINE_REENTERED);
    (*context).last_call = call;
    let (word, mut ticket, mut answer) = (word.as_ptr().cast(), 0, zeroed());
    let mut perform = |action: u8| match action {
        0 => mcpline_reply_text(call, word),
        1 => mcpline_reply_str(call, mcpline_call_subject(call)),
        2 => mcpline_reply_int(call, i64::MIN),
        3 => mcpline_reply_blob(call, c"image/gif".as_ptr(), word.cast(), 12),
        4 => mcpline_reply_stream(call, Some(read), null_mut()),
        5 => mcpline_reply_stream(call, Some(read), context.cast()),
        6 => mcpline_reply_structured(call, mcpline_call_arguments(call)),
        7 | 8 => mcpline_defer(call, &mut ticket),
        9 => mcpline_fail(call, word),
        10 => mcpline_refuse(call, -1, word, mcpline_json_of(word)),
        11 => mcpline_call_progress(call, 1, 2, word),
        12 => mcpline_call_log(call, MCPLINE_LOG_ERROR, word, json(b"1")),
        13 if mcpline_call_answer(call, c"a".as_ptr(), &mut answer) != MCPLINE_OK => {
            mcpline_ask(call, c"a".as_ptr(), c"roots/list".as_ptr(), json(b"{}"))
        }
        14 if args.is_null() => mcpline_reply_text(call, null()),
        14 => match points[0].tenths.unsigned_abs() % 8 {
            0 => mcpline_reply_text(call, null()),
            1 => mcpline_reply_stream_structured(call, Some(write), null_mut()),
            2 => mcpline_reply_stream_structured(call, Some(write), context.cast()),
            3 => mcpline_reply_struct(call, (*context).record, args),
            4 => {
                (*context).kept = *args.cast();
                let kept = (&raw const (*context).kept).cast();
                mcpline_reply_stream_struct(call, (*context).record, kept)
            }
            5 => mcpline_reply_float(call, f32::from_bits(u32::from(action) << 24)),
            _ => mcpline_reply_fixed(call, i64::MIN, points[1].tenths as u8),
        },
        _ => MCPLINE_OK,
    };
    let status = perform(action % 16).min(if *action < 16 { 0 } else { perform(action / 16) });
    (*context).tickets.extend((ticket != 0).then_some(ticket));
    status
}

pub unsafe fn run(rng: &mut Rng, script: &mut Script<'_>) {
    let (block, blank) = (Memory::<mcpline_server>::new(1), Memory::<mcpline_server>::new(1));
    let (line, output) =
        (Memory::<u8>::new(rng.usize(160..900)), Memory::<u8>::new(rng.usize(16..300)));
    let (slots, notes) = (Memory::<mcpline_server_slot>::new(2), Memory::<u8>::new(600));
    let (subscriptions, uris) = (Memory::<mcpline_subscription>::new(2), Memory::<u8>::new(40));
    let server: *mut mcpline_server = block.start();

    let args_size = size_of::<Args>() as u16;
    let param = |name: &'static std::ffi::CStr, offset: usize, size| mcpline_param {
        name: name.as_ptr(),
        offset: offset as u16,
        size,
        args_size,
        ..zeroed()
    };
    let record_of = |params: &[mcpline_param]| mcpline_record {
        schema: [MCPLINE_RECORD_MARK as _, 0],
        params: params.as_ptr(),
        param_count: params.len(),
    };
    let point_params = [mcpline_param {
        type_of: Some(mcpline_type_fixed),
        args_size: size_of::<Point>() as u16,
        reserved: 1,
        ..param(c"tenths", 0, 2)
    }];
    let point = record_of(&point_params);
    let params = [
        mcpline_param {
            type_of: Some(mcpline_type_uint),
            ..param(c"action", offset_of!(Args, action), 1)
        },
        mcpline_param {
            type_of: Some(mcpline_type_string),
            ..param(c"word", offset_of!(Args, word), 12)
        },
        mcpline_param {
            type_of: Some(mcpline_type_struct),
            schema: (&raw const point).cast(),
            reserved: (offset_of!(Args, count) + 1) as _,
            flags: MCPLINE_OPTIONAL as _,
            ..param(c"points", offset_of!(Args, points), 4)
        },
    ];
    let record = record_of(&params);
    let context = Box::into_raw(Box::new(Context {
        server,
        tickets: vec![0],
        last_call: null_mut(),
        record: &record,
        kept: Args::default(),
    }));
    let (name, handler): (_, mcpline_handler) = (c"act".as_ptr(), Some(act));
    let tool = mcpline_tool {
        name,
        description: name,
        handler,
        params: params.as_ptr(),
        param_count: params.len(),
        ..zeroed()
    };
    let resource = mcpline_resource { uri: c"test://act".as_ptr(), name, handler, ..zeroed() };
    let set_up = |step: u8, server| match step % 8 {
        0 => mcpline_server_tools(server, &tool, 1),
        1 => mcpline_server_resources(server, &resource, 1),
        2 => mcpline_server_slots(server, slots.start(), slots.size()),
        3 => mcpline_server_notes(server, notes.start(), notes.size(), 100),
        4 => mcpline_server_subscriptions(
            server,
            subscriptions.start(),
            subscriptions.size(),
            uris.start(),
            uris.size(),
        ),
        5 => mcpline_server_logging(server),
        6 if step & 8 != 0 => mcpline_server_fixed_lists(server),
        6 if step & 16 != 0 => mcpline_server_declare(server, u32::from(step) * 0x0101_0101),
        6 => mcpline_server_page_size(server, usize::from(step / 64)),
        _ => mcpline_server_tools(server, &tool, usize::from(step / 128)),
    };
    let (revision, skipped) = (*rng.choice(Revision::ALL).unwrap(), rng.u8(..16));
    let start = || {
        let (input, size) = (line.start(), block.size());
        let status = mcpline_server_init(
            server,
            size,
            name,
            name,
            input,
            line.size(),
            output.start(),
            output.size(),
        );
        assert_eq!(
            (status, mcpline_server_context(server, context.cast())),
            (MCPLINE_OK, MCPLINE_OK)
        );
        (0..6)
            .filter(|it| *it != skipped)
            .for_each(|it| assert_eq!(set_up(it, server), MCPLINE_OK));
        assert_eq!(mcpline_server_check(server, null_mut()), MCPLINE_OK);
        Peer::new(&GENERATOR, revision, 2)
    };
    let feed = |peer: &mut Peer<'_>, most: usize| {
        let bytes: Box<[u8]> = peer.unsent.iter().take(most).copied().collect();
        let count = mcpline_feed(server, bytes.as_ptr().cast(), bytes.len());
        peer.ledger.received(&bytes[..count]);
        peer.unsent.drain(..count).count() > 0
    };
    // This one gives a line as a whole message, in two parts.
    let receive = |peer: &mut Peer<'_>, cut: usize| {
        let unsent = peer.unsent.make_contiguous();
        let Some(end) = unsent.iter().position(|&byte| byte == b'\n') else { return };
        let (first, last) = unsent[..end].split_at(cut.min(end));
        if mcpline_server_receive_part(server, first.as_ptr().cast(), first.len()) == MCPLINE_OK {
            assert_eq!(mcpline_server_receive(server, json(last)), MCPLINE_OK);
            peer.ledger.received(&unsent[..=end]);
            peer.unsent.drain(..=end);
        }
    };
    let takes_fragments = rng.bool();
    let take = |peer: &mut Peer<'_>, most: usize| {
        if takes_fragments {
            let mut fragment: mcpline_fragment = zeroed();
            if mcpline_pending_fragment(server, &mut fragment) != MCPLINE_OK {
                return false;
            }
            let bytes = copy(fragment.bytes, fragment.size.min(most));
            assert!(fragment.id.size == 0 || mcpline_json_kind(fragment.id) != MCPLINE_KIND_NONE);
            peer.ledger.sent(&bytes);
            assert_eq!(mcpline_fragment_sent(server, bytes.len()), MCPLINE_OK);
            if let Some(&last) = bytes.last() {
                assert_eq!(mcpline_server_is_between_lines(server) == 1, last == b'\n');
            }
            return !bytes.is_empty();
        }
        let mut bytes = null();
        let count = mcpline_pending(server, &mut bytes).min(most);
        peer.ledger.sent(&copy(bytes, count));
        assert_eq!(mcpline_sent(server, count), MCPLINE_OK);
        count > 0
    };
    let flow = |peer: &mut Peer<'_>| while feed(peer, 999) | take(peer, 999) | feed(peer, 999) {};

    let mut peer = start();
    while let Some(step) = script.step() {
        let operation = match step {
            Step::Line(line) => {
                peer.unsent.extend(line);
                continue;
            }
            Step::Operation(operation) => operation,
        };
        let (ticket, amount) = (script.pick(&(*context).tickets).unwrap(), script.byte());
        match operation % 24 {
            0 | 1 => _ = feed(&mut peer, amount.into()),
            2 | 3 => _ = take(&mut peer, amount.into()),
            4 | 5 => {
                let args = Args { action: amount, ..Args::default() };
                let was_waiting = mcpline_is_waiting(server, ticket) == 1;
                let status = mcpline_finish(server, ticket, handler, (&raw const args).cast());
                assert!(was_waiting || status == MCPLINE_STALE);
            }
            6 => {
                _ = mcpline_progress(
                    server,
                    ticket ^ u32::from(amount / 128),
                    amount.into(),
                    0,
                    null(),
                )
            }
            7 => {
                _ = mcpline_server_log(
                    server,
                    ticket,
                    u32::from(amount % 10),
                    name,
                    json(&argument(script)),
                )
            }
            8 => _ = mcpline_server_change(server, u32::from(amount % 8), resource.uri),
            9 => _ = set_up(amount, server),
            10 => {
                let bad = [null_mut(), blank.start(), server.byte_add(1), line.start()];
                assert!(set_up(amount, bad[usize::from(amount / 64)]) < MCPLINE_OK);
                assert!(mcpline_reply_str((*context).last_call, text(b"late", false)) < MCPLINE_OK);
            }
            11 if amount >= 224 => peer = start(),
            11 => _ = mcpline_server_tick(server, u64::from(amount) * 3),
            12 if amount >= 192 => {
                if mcpline_server_input_lost(server) == MCPLINE_OK {
                    peer.ledger.input_lost();
                }
            }
            12 => receive(&mut peer, amount.into()),
            13 | 14 => peer.say(script),
            _ => {
                peer.say(script);
                flow(&mut peer);
            }
        }
    }
    flow(&mut peer);
    assert_eq!(peer.unsent.len(), 0, "the server takes no more input");
    drop(Box::from_raw(context));
}
