//! `mcpline bridge`: serves a device or a child on standard input and output, or over HTTP.
//!
//! A front ([`stdio`] or [`listen`]) takes its clients' messages to a [`relay`], which stands
//! between them and one server; [`upstream`] keeps that server's link open. All of it runs on one
//! thread, but for the reads and writes in [`pipe`], which block.

mod call;
mod handshake;
mod listen;
mod pipe;
mod relay;
mod stdio;
mod upstream;

use std::time::Duration;

use crate::exit::{Failure, Result};
use crate::interrupt;
use crate::link::Target;
use crate::size::Size;

/// How often timers, and the request to end, are looked at.
const TICK: Duration = Duration::from_millis(200);

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The longest message to pass on
    #[arg(long, value_name = "SIZE", default_value = "32MiB")]
    max_size: Size,

    #[command(flatten)]
    listen: listen::Options,

    #[command(flatten)]
    target: Target,
}

pub fn run(Arguments { max_size, listen, target }: Arguments) -> Result {
    if !(128..=1 << 30).contains(&max_size.0) {
        return Err(Failure::usage("the bridge holds whole messages: --max-size is 128 to 1GiB"));
    }
    interrupt::watch()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime =
        runtime.map_err(|error| Failure::protocol(format_args!("no runtime: {error}")))?;
    // Tasks close their links as they are dropped. Inside the runtime they do so side by side.
    let _inside = runtime.enter();
    let server = upstream::Server { target, max_size: max_size.0 as usize };
    tokio::task::LocalSet::new().block_on(&runtime, async {
        if listen.is_wanted() {
            listen::serve(listen, server).await
        } else {
            stdio::serve(server).await
        }
    })
}
