//! A C client, each of whose calls must end exactly once.

use std::collections::BTreeSet;
use std::mem::zeroed;
use std::ptr::null;

use fastrand::Rng;
use mcpline::arbitrary::Generator;
use mcpline::mcp::{Method, Revision};
use mcpline_c::*;

use super::{Memory, argument, copy, json};
use mcpline_fuzz::oracles::ledger::Ledger;
use mcpline_fuzz::oracles::script::{Script, Step};

struct World {
    client: *mut mcpline_client,
    now: u64,
    flying: BTreeSet<u64>,
    ledger: Ledger,
}

impl World {
    unsafe fn poll(&mut self) {
        let mut event = zeroed();
        while mcpline_client_poll(self.client, self.now, &mut event) == MCPLINE_OK {
            copy(event.value.data, event.value.size);
            copy(event.text.data, event.text.size);
            if (MCPLINE_CLIENT_RESULT..=MCPLINE_CLIENT_FAILED).contains(&event.kind) {
                assert!(self.flying.remove(&event.id), "a call ends only once");
            }
        }
    }

    unsafe fn take(&mut self, most: usize) -> bool {
        let mut bytes = null();
        let count = mcpline_client_pending(self.client, &mut bytes).min(most);
        self.ledger.sent(&copy(bytes, count));
        assert_eq!(mcpline_client_sent(self.client, count), MCPLINE_OK);
        count > 0
    }

    unsafe fn flow(&mut self) {
        self.poll();
        while self.take(usize::MAX) {
            self.poll();
        }
    }

    unsafe fn hear(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            self.poll();
            // Freed before the events are read, as a receive buffer is reused.
            let chunk: Box<[u8]> = bytes.into();
            let count = mcpline_client_feed(self.client, chunk.as_ptr().cast(), chunk.len());
            assert!(count > 0, "a client always reads");
            self.ledger.received(bytes.split_off(..count).unwrap());
        }
    }
}

pub unsafe fn run(rng: &mut Rng, script: &mut Script<'_>) {
    let (block, line) = (Memory::<mcpline_client>::new(1), Memory::<u8>::new(rng.usize(200..2000)));
    let (calls, asks) = (Memory::<mcpline_client_slot>::new(3), Memory::<mcpline_ask_slot>::new(3));
    let (output, name) = (Memory::<u8>::new(rng.usize(16..600)), c"fuzz".as_ptr());
    let revision = *rng.choice(Revision::ALL).unwrap();
    let config = mcpline_client_config {
        name,
        version: name,
        line: line.start(),
        line_size: line.size(),
        output: output.start(),
        output_size: output.size(),
        calls: calls.start(),
        calls_size: calls.size(),
        asks: asks.start(),
        asks_size: asks.size(),
        capabilities: MCPLINE_CAN_ROOTS,
        revision: revision as u32,
        timeout_ms: 1000,
        ..zeroed()
    };
    let client = block.start();
    assert_eq!(mcpline_client_end_input(client), MCPLINE_BAD_STATE);
    assert_eq!(mcpline_client_init(client, block.size(), &config), MCPLINE_OK);
    let mut world = World { client, now: 0, flying: BTreeSet::new(), ledger: Ledger::default() };
    let generator = Generator::new().with_flaws();
    world.flow();

    while let Some(step) = script.step() {
        let operation = match step {
            Step::Line(line) => {
                world.hear(line);
                continue;
            }
            Step::Operation(operation) => operation,
        };
        let (id, method) = world.ledger.requests.last().copied().unwrap_or((1, Method::Ping));
        let (amount, mut new) = (script.byte(), 0);
        match operation % 16 {
            0 => _ = world.take(amount.into()),
            1 => world.poll(),
            2..6 => {
                let params = argument(script);
                let request = mcpline_request { tool: name, params: json(&params), ..zeroed() };
                if mcpline_client_request(client, &request, world.now, &mut new) == MCPLINE_OK {
                    assert!(world.flying.insert(new));
                }
            }
            6 => _ = mcpline_client_cancel(client, id.wrapping_sub(u64::from(amount % 3))),
            7 => _ = mcpline_client_answer(client, u64::from(amount % 8), json(br#"{"roots":[]}"#)),
            8 if amount >= 224 => {
                assert_eq!(mcpline_client_reconnect(client), MCPLINE_OK);
                world.ledger.cut();
            }
            8 => world.now += u64::from(amount),
            9 | 10 => {
                let method =
                    if amount < 128 { Method::ListRoots } else { script.0.arbitrary().unwrap() };
                world.hear(
                    generator.request(&mut script.0, revision, method, id).unwrap().as_bytes(),
                );
            }
            _ => {
                world.hear(
                    generator.response(&mut script.0, revision, method, id).unwrap().as_bytes(),
                );
                world.flow();
            }
        }
    }
    world.flow();
    assert_eq!(mcpline_client_end_input(client), MCPLINE_OK);
    world.flow();
    assert!(world.flying.is_empty(), "these never ended: {:?}", world.flying);
}
