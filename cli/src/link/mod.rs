//! Opens a byte stream to a server: a child process, a TCP connection, a serial port or a URL.

mod child;
mod config;
mod handshake;
mod http;
mod serial;
pub mod tap;
mod tcp;
mod transport;

use std::ffi::OsString;
use std::io::{Read, Write};

use mcpline::io::SerialLine;

pub use child::{Launch, TOKEN_VARIABLE, kill_children};
pub use handshake::Handshake;
pub use http::{Connector, Headers, Url};
pub use serial::first_id;
pub use transport::Transport;

use crate::exit::{Failure, Result};
use crate::size::Size;

/// Where the server is. Exactly one member of the group `target` is given.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Server", group = clap::ArgGroup::new("target").required(true))]
pub struct Target {
    /// Connect to a server over Streamable HTTP
    #[arg(long, value_name = "URL", group = "target")]
    pub url: Option<http::Url>,

    /// Send this header to the URL, or those in @FILE; may be repeated
    #[arg(long = "header", value_name = "NAME: VALUE", conflicts_with_all = ["tcp", "serial", "command"])]
    pub headers: Vec<http::Headers>,

    /// Connect to a server that speaks newline-framed MCP over TCP
    #[arg(long, value_name = "HOST:PORT", group = "target")]
    pub tcp: Option<String>,

    /// Open a serial port, such as /dev/ttyACM0 or COM3
    #[arg(long, value_name = "PORT", group = "target")]
    pub serial: Option<String>,

    #[command(flatten)]
    pub port: serial::Settings,

    #[command(flatten)]
    pub config: config::Config,

    /// Start this program, and speak to it over its standard input and output
    #[arg(last = true, value_name = "SERVER", group = "target")]
    pub command: Vec<OsString>,

    #[arg(skip)]
    pub launch: Launch,
}

impl Target {
    /// `max_size` bounds what a link that must gather whole messages holds of one.
    pub fn open(&self, max_size: Size) -> Result<Link> {
        if let Some(url) = &self.url {
            return http::open(url, &self.headers, max_size);
        }
        match (&self.tcp, &self.serial, self.command.split_first()) {
            (Some(address), ..) => tcp::open(address),
            (_, Some(port), _) => serial::open(port, self.port),
            (.., Some((program, arguments))) => child::open(program, arguments, &self.launch),
            _ => Err(Failure::usage("no server was named")),
        }
    }

    /// What must stand between a client and the link, if that is a serial port.
    pub fn serial_line(&self) -> Option<SerialLine> {
        self.serial.is_some().then(|| self.port.line())
    }
}

/// An open link. Its parts may go to different threads.
pub struct Link {
    /// What the server writes. A read blocks until there is something, or the link ends. On a
    /// serial port it may also fail with `TimedOut`, and is then to be made again.
    pub reader: Box<dyn Read + Send>,
    /// What the server reads. It is not buffered.
    pub writer: Box<dyn Write + Send>,
    /// Dropping it closes the link, and ends any read or write that is blocked.
    pub guard: Box<dyn Guard>,
}

/// Keeps a link open. Dropping that of a child may block for a few seconds, until it has ended.
pub trait Guard: Send {
    /// Ends a child at once, so that dropping the guard does not wait for it.
    fn kill(&mut self) {}

    /// Once the reader has ended: what became of the server, as in "exited with status 1".
    fn fate(&mut self) -> String {
        "closed the connection".into()
    }
}
