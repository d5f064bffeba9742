//! The front for Streamable HTTP: its options, and the loop that accepts connections.

mod access;
mod endpoint;
mod impatient;
mod params;
mod reply;
mod session;
mod stream;

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::{task, time};

use super::TICK;
use super::upstream::Server;
use crate::exit::{Failure, Result};
use crate::size::Size;
use crate::{interrupt, terminal};
use access::Access;
use endpoint::Endpoint;
use impatient::Impatient;

const PATH: &str = "/mcp";
const MAX_CONNECTIONS: usize = 512;
/// The longest head of a request. A connection that has carried a body keeps a buffer of this size.
const MAX_HEAD: usize = 64 << 10;
/// How long a client may take over a request's head or its body, or go without reading.
const STALL: Duration = Duration::from_secs(30);

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "HTTP")]
pub struct Options {
    /// Serve Streamable HTTP at /mcp on HOST:PORT, or on a PORT of 127.0.0.1
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    listen: Option<SocketAddr>,

    /// Require the bearer token in this file [default: that in $MCPLINE_TOKEN, if set]
    #[arg(long, value_name = "FILE", requires = "listen")]
    token_file: Option<PathBuf>,

    /// Also answer to this name in the Host header
    #[arg(long, value_name = "NAME", requires = "listen")]
    allow_host: Vec<String>,

    /// Also serve web pages of this origin, such as https://app.example
    #[arg(long, value_name = "ORIGIN", requires = "listen")]
    allow_origin: Vec<String>,

    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, Debug, clap::Args)]
struct Limits {
    /// The largest request body
    #[arg(long, value_name = "SIZE", default_value = "4MiB", requires = "listen")]
    max_body: Size,

    /// How many sessions may be open; one more ends the longest idle
    #[arg(long, value_name = "N", default_value_t = 64, requires = "listen")]
    max_sessions: usize,

    /// How far a reader may fall behind, and how much a session keeps for resumption
    #[arg(long, value_name = "SIZE", default_value = "8MiB", requires = "listen")]
    max_backlog: Size,

    /// End a session, or the stateless clients' child, that has been unused for this long
    #[arg(long, value_name = "SECONDS", default_value = "600", requires = "listen")]
    #[arg(value_parser = parse_seconds)]
    idle_timeout: Duration,
}

impl Limits {
    fn backlog(&self) -> usize {
        self.max_backlog.0.try_into().unwrap_or(usize::MAX)
    }
}

impl Options {
    pub fn is_wanted(&self) -> bool {
        self.listen.is_some()
    }
}

fn parse_address(text: &str) -> std::result::Result<SocketAddr, String> {
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let addresses = text.to_socket_addrs().map_err(|error| error.to_string())?;
    addresses.min_by_key(SocketAddr::is_ipv6).ok_or("the name has no address".into())
}

fn parse_seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number")
}

pub async fn serve(options: Options, server: Server) -> Result {
    let address = options.listen.ok_or_else(|| Failure::usage("no address was given"))?;
    let access = Access::new(&options, address.ip())?;
    let cannot_listen =
        |error| Failure::protocol(format_args!("cannot listen on {address}: {error}"));
    let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;
    let endpoint = Rc::new(Endpoint::new(access, options.limits, server).await?);
    terminal::note(terminal::FAINT, "bridge", format_args!("listening on http://{address}{PATH}"));

    let mut ticks = time::interval(TICK);
    while !interrupt::is_requested() {
        // Each connection holds the endpoint. Those over the limit wait in the system's queue.
        let has_room = Rc::strong_count(&endpoint) <= MAX_CONNECTIONS;
        tokio::select! {
            _ = ticks.tick() => endpoint.tidy(),
            accepted = listener.accept(), if has_room => match accepted {
                Ok((socket, _)) => _ = task::spawn_local(converse(socket, Rc::clone(&endpoint))),
                Err(error) => {
                    terminal::note(terminal::WARNING, "bridge", format_args!("cannot accept: {error}"));
                    time::sleep(TICK).await;
                }
            },
        }
    }
    endpoint.shut_down();
    // Lets the calls that have just failed say so.
    time::sleep(TICK / 4).await;
    Ok(())
}

async fn converse(socket: TcpStream, endpoint: Rc<Endpoint>) {
    let Ok(local) = socket.local_addr() else { return };
    _ = socket.set_nodelay(true);
    let endpoint = &*endpoint;
    let service = service_fn(move |request| async move {
        Ok::<_, Infallible>(endpoint.answer(request, local.ip()).await)
    });
    // A connection that breaks is its client's affair.
    _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .max_buf_size(MAX_HEAD)
        .header_read_timeout(STALL)
        .serve_connection(TokioIo::new(Impatient::new(socket, STALL)), service)
        .await;
}
