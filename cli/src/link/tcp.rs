//! A server at the other end of a TCP connection.

use std::io;
use std::net::{Shutdown, TcpStream, ToSocketAddrs};
use std::time::Duration;

use super::{Guard, Link};
use crate::exit::{Failure, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn open(address: &str) -> Result<Link> {
    connect(address).map_err(|error| match error.kind() {
        io::ErrorKind::InvalidInput => {
            Failure::usage(format_args!("--tcp needs HOST:PORT, not `{address}`"))
        }
        _ => Failure::protocol(format_args!("cannot connect to {address}: {error}")),
    })
}

fn connect(address: &str) -> io::Result<Link> {
    let mut attempt = Err(io::Error::other("the name has no address"));
    for candidate in address.to_socket_addrs()? {
        attempt = attempt.or_else(|_| TcpStream::connect_timeout(&candidate, CONNECT_TIMEOUT));
    }
    let stream = attempt?;
    stream.set_nodelay(true)?;
    Ok(Link {
        reader: Box::new(stream.try_clone()?),
        writer: Box::new(stream.try_clone()?),
        guard: Box::new(Connection(stream)),
    })
}

struct Connection(TcpStream);

impl Guard for Connection {}

impl Drop for Connection {
    fn drop(&mut self) {
        // It fails only if the peer has closed the connection first.
        _ = self.0.shutdown(Shutdown::Both);
    }
}
