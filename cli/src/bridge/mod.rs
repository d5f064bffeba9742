//! `mcpline bridge`: serves a device or a child on standard input and output, or over HTTP.
//!
//! A front ([`stdio`] or [`listen`]) takes its clients' messages to a [`relay`], which stands
//! between them and one server; [`upstream`] keeps that server's link open. All of it runs on one
//! thread, but for the reads and writes in [`pipe`], which block. Only [`transparent`],
//! the front for a tap on a child, has no relay.

mod call;
mod listen;
mod outlet;
mod pipe;
mod relay;
mod stdio;
mod transparent;
mod upstream;

use std::path::PathBuf;
use std::time::Duration;

use crate::exit::{Failure, Result};
use crate::interrupt;
use crate::link::Target;
use crate::link::tap::Tap;
use crate::size::Size;

/// How often timers, and the request to end, are looked at.
const TICK: Duration = Duration::from_millis(200);
/// How long the replies that are owed at the end of input may take.
const LAST_CALL: Duration = Duration::from_secs(60);

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The longest message to pass on
    #[arg(long, value_name = "SIZE", default_value = "32MiB")]
    max_size: Size,

    /// Fail and cancel a call that has had no answer for this long [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = crate::client::seconds)]
    timeout: Option<Duration>,

    /// Record every line to and from the server in this file, for `mcpline decode`
    #[arg(long, value_name = "FILE")]
    tap: Option<PathBuf>,

    #[command(flatten)]
    listen: listen::Options,

    #[command(flatten)]
    target: Target,
}

pub fn run(Arguments { max_size, timeout, tap, listen, target }: Arguments) -> Result {
    if !(128..=1 << 30).contains(&max_size.0) {
        return Err(Failure::usage("the bridge holds whole messages: --max-size is 128 to 1GiB"));
    }
    let target = target.resolve()?;
    interrupt::watch()?;
    let (tap, timeout) = (tap.as_deref().map(Tap::create), timeout.filter(|it| !it.is_zero()));
    let tap = tap.transpose()?;
    if let Some(tap) = &tap
        && !(target.command.is_empty() || listen.is_wanted() || timeout.is_some())
    {
        return transparent::serve(tap.watch(target.open(max_size)?));
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime =
        runtime.map_err(|error| Failure::protocol(format_args!("no runtime: {error}")))?;
    // Tasks close their links as they are dropped. Inside the runtime they do so side by side.
    let _inside = runtime.enter();
    let server = upstream::Server { target, max_size: max_size.0 as usize, timeout, tap };
    tokio::task::LocalSet::new().block_on(&runtime, async {
        if listen.is_wanted() {
            listen::serve(listen, server).await
        } else {
            stdio::serve(server).await
        }
    })
}
