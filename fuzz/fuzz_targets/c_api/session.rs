//! A C session, which must give each request at most one reply, in whatever order it is driven.

use std::mem::zeroed;
use std::ptr::null;

use fastrand::Rng;
use mcpline::arbitrary::Generator;
use mcpline::mcp::{Method, Revision};
use mcpline_c::*;

use super::{Memory, argument, copy, json, text};
use mcpline_fuzz::oracles::ledger::Ledger;
use mcpline_fuzz::oracles::script::{Script, Step};

struct World {
    session: *mut mcpline_session,
    tickets: Vec<mcpline_ticket>,
    ledger: Ledger,
}

impl World {
    unsafe fn poll(&mut self) -> mcpline_status {
        let (mut event, mut message) = (zeroed(), zeroed());
        let status = mcpline_session_poll(self.session, &mut event);
        if status == MCPLINE_OK {
            copy(event.method.data, event.method.size);
            copy(event.params.data, event.params.size);
            copy(event.progress_token.data, event.progress_token.size);
            assert_eq!(mcpline_session_message(self.session, &mut message), MCPLINE_OK);
            copy(message.whole.data, message.whole.size);
            copy(message.fault.text.data, message.fault.text.size);
        }
        status
    }

    unsafe fn take(&mut self, most: usize) {
        let mut bytes = null();
        let count = mcpline_session_pending(self.session, &mut bytes).min(most);
        self.ledger.sent(&copy(bytes, count));
        assert_eq!(mcpline_session_sent(self.session, count), MCPLINE_OK);
    }

    unsafe fn flow(&mut self) {
        while self.poll() != MCPLINE_MISSING {
            self.take(usize::MAX);
        }
    }

    /// Leaves the last line's first event in hand, for the operations that follow.
    unsafe fn hear(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            self.flow();
            // Freed before the events are read, as a receive buffer is reused.
            let chunk: Box<[u8]> = bytes.into();
            let count = mcpline_session_feed(self.session, chunk.as_ptr().cast(), chunk.len());
            assert!(count > 0, "a session that has run dry reads");
            self.ledger.received(bytes.split_off(..count).unwrap());
        }
        self.poll();
    }

    unsafe fn receive(&mut self, message: &[u8]) {
        if mcpline_session_receive(self.session, json(message)) == MCPLINE_OK {
            let line: Vec<u8> =
                message.iter().map(|&byte| if byte == b'\n' { b'\r' } else { byte }).collect();
            self.ledger.received(&[&line, b"\r\n".as_slice()].concat());
        }
    }
}

pub unsafe fn run(rng: &mut Rng, script: &mut Script<'_>) {
    let (block, slots) = (Memory::<mcpline_session>::new(1), Memory::<mcpline_server_slot>::new(2));
    let (line, output) =
        (Memory::<u8>::new(rng.usize(1..900)), Memory::<u8>::new(rng.usize(..900)));
    let (session, name) = (block.start(), c"fuzz".as_ptr());
    assert_eq!(mcpline_session_reset(session), MCPLINE_BAD_STATE);
    let status = mcpline_session_init(
        session,
        block.size(),
        name,
        name,
        MCPLINE_CAN_TOOLS,
        line.start(),
        line.size(),
        output.start(),
        output.size(),
    );
    assert_eq!(status, MCPLINE_OK);
    assert_eq!(mcpline_session_slots(session, slots.start(), slots.size()), MCPLINE_OK);
    let revision = *rng.choice(Revision::ALL).unwrap();
    let generator = Generator::new().with_flaws();
    let mut world = World { session, tickets: vec![0], ledger: Ledger::default() };

    while let Some(step) = script.step() {
        let operation = match step {
            Step::Line(line) => {
                world.hear(line);
                continue;
            }
            Step::Operation(operation) => operation,
        };
        let ticket = script.pick(&world.tickets).unwrap_or(0);
        match operation % 16 {
            0 | 1 => world.hear(generator.line(&mut script.0, revision).unwrap().as_bytes()),
            2 => {
                let request = generator.request(&mut script.0, revision, Method::Initialize, 0);
                request.iter().for_each(|request| world.hear(request.as_bytes()));
            }
            3 => world.receive(&argument(script)),
            4 => _ = world.poll(),
            5 => world.take(script.byte().into()),
            6 => {
                let mut ticket = 0;
                mcpline_session_defer(session, &mut ticket);
                world.tickets.push(ticket);
            }
            7 => {
                // The ledger holds a result against its method's shape, which no constant has. So
                // only the memory is checked, and the connection starts afresh.
                mcpline_session_answer(session, ticket, json(&argument(script)));
                let mut bytes = null();
                let count = mcpline_session_pending(session, &mut bytes);
                copy(bytes, count);
                assert_eq!(mcpline_session_reset(session), MCPLINE_OK);
                world.ledger.cut();
            }
            8 | 9 => _ = mcpline_session_refuse(session, ticket, 1, name, json(&argument(script))),
            10 => {
                let (kind, text) = (MCPLINE_MESSAGE_NOTIFICATION, text(b"fuzz/note", false));
                mcpline_session_send(session, &mcpline_outgoing { kind, text, ..zeroed() });
            }
            11 => _ = mcpline_session_describe(session, name, name),
            12 => _ = mcpline_session_extensions(session, json(br#"{"fuzz/it": {}}"#)),
            13 => {
                _ = mcpline_session_revisions(session, (operation / 16 % 4).into(), revision as u32)
            }
            14 => {
                let reason = mcpline_session_reason(session);
                copy(reason.data, reason.size);
            }
            _ => assert!(mcpline_session_is_ready(session) <= mcpline_session_revision(session)),
        }
    }
    world.flow();
}
