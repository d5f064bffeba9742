// A Rust server on the crate that is called `mcpline` where this file is included.

use mcpline::mcp::Revision;
use mcpline::server::{Server, ServerSlot, Subscription};

use crate::{Memory, Side};

include!("../../../target/first-release/service.rs");

/// The fuzzing service, with what it lacks.
const FULL: Service<App> = SERVICE
    .title("Fuzz")
    .icons(&Raw(r#"[{"src": "data:,"}]"#))
    .experimental(&Raw(r#"{"x": {}}"#))
    .cache(60, true)
    .fallback(|app, call| match call.arguments().members().count() as u8 {
        0 => call.not_found(),
        1 => call.result(&Raw(r#"{"ttlMs": 1}"#)),
        count => act_all(app, call, [count * 7]),
    });

/// Lists that can change are declared so by both servers, which spares each conversation with
/// subscriptions from parting at its first line.
static CHANGING: Service<App> =
    FULL.tools_from(&Tables).resources_from(&Tables).prompts_from(&Tables);

struct Tables;

impl mcpline::server::Catalog<App> for Tables {
    fn tool(&self, index: usize) -> Option<mcpline::server::Tool<'_, App>> {
        TOOLS.get(index).copied()
    }

    fn resource(&self, index: usize) -> Option<Resource<'_, App>> {
        RESOURCES.get(index).copied()
    }

    fn prompt(&self, index: usize) -> Option<mcpline::server::Prompt<'_, App>> {
        PROMPTS.get(index).copied()
    }
}

pub struct Running {
    server: Server<'static, App>,
}

impl Running {
    pub fn new(memory: &Memory) -> Self {
        let bytes = |size| vec![0xFF; size].leak();
        let (line, output) = (bytes(memory.line), bytes(memory.output));
        let mut server = Server::new(
            if memory.subscriptions > 0 { &CHANGING } else { &FULL },
            App::default(),
            line,
            output,
        )
        .with_slots(vec![ServerSlot::EMPTY; memory.slots].leak())
        .with_notes(bytes(memory.notes))
        .with_input_timeout_ms(200)
        .with_switches(bytes(1))
        .with_staging(stage);
        if memory.subscriptions > 0 {
            let subscriptions = vec![Subscription::EMPTY; memory.subscriptions].leak();
            server = server.with_subscriptions(subscriptions, bytes(memory.uris));
        }
        match memory.setting {
            0 => server = server.answering_noise().on_serial_line(),
            1 => server = server.with_revisions(Revision::V2024_11_05, Revision::V2025_06_18),
            2 => server = server.with_revisions(Revision::V2026_07_28, Revision::V2026_07_28),
            _ => {}
        }
        Self { server }
    }
}

impl Side for Running {
    fn feed(&mut self, bytes: &[u8]) -> usize {
        self.server.feed(bytes)
    }

    fn take(&mut self, most: usize) -> Vec<u8> {
        let bytes: Vec<u8> = self.server.pending().iter().take(most).copied().collect();
        self.server.sent(bytes.len());
        bytes
    }

    fn operate(&mut self, operation: u8, amount: u8, choice: u8) -> String {
        let server = &mut self.server;
        let tickets = &server.state().tickets;
        let ticket = tickets.iter().rev().nth(usize::from(choice % 3)).copied();
        let outcome = match (operation, ticket) {
            (0..4, Some(it)) => server.finish(it, |app, call| act_all(app, call, [amount, choice])),
            (4, Some(it)) => {
                server.progress(it, Progress::steps(amount.into(), Some(9)).message("é"))
            }
            (5, _) => server.log(ticket, LogLevel::Error, "fuzz", &amount),
            (6, _) => server.ping().map(drop),
            (7, _) => server.notify("notifications/own", &Raw("{}")),
            _ => {
                match operation {
                    8 => server.state().is_stalled = amount % 4 == 1,
                    9 => server.changes().tools(),
                    10 => server.changes().resource_updated(URI),
                    11 => server.changes().prompts(),
                    12 => server.end_subscriptions(),
                    13 => server.tick(u64::from(amount) * 4),
                    14 if amount > 200 => server.reset(),
                    15 if amount > 230 => server.end_input(),
                    _ => {}
                }
                Ok(())
            }
        };
        let app = server.state();
        format!("{:?} {} {}", outcome.map_err(|error| error.kind()), app.runs, app.abandoned)
    }
}
