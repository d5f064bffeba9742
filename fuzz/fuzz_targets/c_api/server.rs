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
        {"type": "object", "required": ["action", "word"], "properties": {
            "action": {"type": "integer", "minimum": 0, "maximum": 255},
            "word": {"type": "string", "maxLength": 9}}}}]}"#;
    Generator::new().with_flaws().with_list(Value::parse(list).unwrap().read().unwrap())
});

#[repr(C)]
#[derive(Default)]
struct Args {
    action: u8,
    word: [u8; 12],
}

struct Context {
    server: *mut mcpline_server,
    tickets: Vec<mcpline_ticket>,
    /// The handle of a call that has returned.
    last_call: *mut mcpline_call,
}

/// Fails halfway if it has a context.
unsafe extern "C" fn read(fails: *mut c_void, offset: u64, buffer: *mut u8, size: usize) -> isize {
    buffer.write_bytes(b'"', size);
    match offset {
        40.. if !fails.is_null() => MCPLINE_FAILED as isize,
        _ => size.min(90 - offset as usize) as isize,
    }
}

unsafe extern "C" fn act(call: *mut mcpline_call, args: *const c_void) -> mcpline_status {
    let context: *mut Context = mcpline_call_context(call).cast();
    let plain = Args::default();
    let Args { action, word } = args.cast::<Args>().as_ref().unwrap_or(&plain);
    assert!(word.contains(&0), "a string argument has lost its end");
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
        14 => mcpline_reply_text(call, null()),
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
    let context =
        &raw mut *Box::leak(Box::new(Context { server, tickets: vec![0], last_call: null_mut() }));

    let args_size = size_of::<Args>() as u16;
    let param = |name: &'static std::ffi::CStr, offset: usize, size| mcpline_param {
        name: name.as_ptr(),
        offset: offset as u16,
        size,
        args_size,
        ..zeroed()
    };
    let params = [
        mcpline_param {
            type_of: Some(mcpline_type_uint),
            ..param(c"action", offset_of!(Args, action), 1)
        },
        mcpline_param {
            type_of: Some(mcpline_type_string),
            ..param(c"word", offset_of!(Args, word), 12)
        },
    ];
    let (name, handler): (_, mcpline_handler) = (c"act".as_ptr(), Some(act));
    let tool = mcpline_tool {
        name,
        description: name,
        handler,
        params: params.as_ptr(),
        param_count: 2,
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
    let take = |peer: &mut Peer<'_>, most: usize| {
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
            12..15 => peer.say(script),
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
