//! Lines, and whole conversations of them.

use core::fmt;
use std::vec::Vec;

use arbitrary::{Arbitrary, Result, Unstructured};

use super::generator::choose_method;
use super::{Generator, one_in};
use crate::mcp::{Method, Revision};

/// The most exchanges after a conversation's opening.
const LONGEST: usize = 64;

/// One generated message. As [`Arbitrary`], it is of any revision, and may be flawed.
#[derive(Clone)]
pub struct Line {
    pub(super) bytes: Vec<u8>,
    pub(super) revision: Revision,
    pub(super) method: Method,
    pub(super) is_from_client: bool,
    pub(super) is_flawed: bool,
}

impl Line {
    pub(super) fn new(revision: Revision, method: Method, is_from_client: bool) -> Self {
        Self { bytes: Vec::new(), revision, method, is_from_client, is_flawed: false }
    }

    /// The bytes on the wire, whose only line feed is the last.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The revision that it was made for.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// Its method or, for a response, that of the request.
    pub fn method(&self) -> Method {
        self.method
    }

    /// Whether the client sends it, and not the server.
    pub fn is_from_client(&self) -> bool {
        self.is_from_client
    }

    /// Whether it was spoilt. If not, a parser must accept it; if so, it may still be valid.
    pub fn is_flawed(&self) -> bool {
        self.is_flawed
    }
}

/// A fuzzer prints this for a failing input, so it shows the wire.
impl fmt::Debug for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.is_from_client { "client: " } else { "server: " })?;
        self.bytes.trim_ascii_end().utf8_chunks().try_for_each(|chunk| {
            chunk.valid().chars().try_for_each(|it| match it.is_control() {
                true => write!(formatter, "{}", it.escape_default()),
                false => write!(formatter, "{it}"),
            })?;
            write!(formatter, "{}", chunk.invalid().escape_ascii())
        })
    }
}

impl Arbitrary<'_> for Line {
    fn arbitrary(data: &mut Unstructured<'_>) -> Result<Self> {
        let revision = data.arbitrary()?;
        Generator::new().with_flaws().line(data, revision)
    }
}

/// Both sides of a connection, from its opening on. Requests overlap, and some are cancelled. As
/// [`Arbitrary`], it is of any revision, and its lines may be flawed.
#[derive(Clone, Debug)]
pub struct Conversation {
    lines: Vec<Line>,
}

impl Conversation {
    /// Every line, in order.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// All that the client sends: the input for a server.
    pub fn client_bytes(&self) -> Vec<u8> {
        self.bytes(true)
    }

    /// All that the server sends: the input for a client.
    pub fn server_bytes(&self) -> Vec<u8> {
        self.bytes(false)
    }

    fn bytes(&self, is_from_client: bool) -> Vec<u8> {
        let lines = self.lines.iter().filter(|line| line.is_from_client == is_from_client);
        lines.flat_map(Line::as_bytes).copied().collect()
    }
}

impl Arbitrary<'_> for Conversation {
    fn arbitrary(data: &mut Unstructured<'_>) -> Result<Self> {
        let revision = data.arbitrary()?;
        Generator::new().with_flaws().conversation(data, revision)
    }
}

impl Generator {
    /// The opening of `revision`, and then exchanges until `data` runs out, 64 at most.
    pub fn conversation(
        &self,
        data: &mut Unstructured<'_>,
        revision: Revision,
    ) -> Result<Conversation> {
        let opening = if revision.is_stateless() { Method::Discover } else { Method::Initialize };
        let mut lines = Vec::from([
            self.request(data, revision, opening, 1)?,
            self.response(&mut Unstructured::new(&[]), revision, opening, 1)?,
        ]);
        if !revision.is_stateless() {
            lines.push(self.request(data, revision, Method::Initialized, 1)?);
        }

        let mut open: Vec<(Method, u64)> = Vec::new();
        for id in (2..).take(LONGEST) {
            if data.is_empty() {
                break;
            }
            let (method, latest) = (choose_method(data, revision)?, open.last().copied());
            match (method, latest) {
                (Method::Initialize | Method::Initialized, _) => {}
                (Method::Cancelled | Method::Progress, None) => {}
                (Method::Cancelled | Method::Progress, Some((request, id))) => {
                    // A request's sender cancels it, and its receiver reports on it.
                    let is_clients = request.sender() != crate::mcp::Sender::Server;
                    let is_from_client = is_clients == (method == Method::Cancelled);
                    lines
                        .push(Line { is_from_client, ..self.request(data, revision, method, id)? });
                    open.pop_if(|_| method == Method::Cancelled);
                }
                _ => {
                    lines.push(self.request(data, revision, method, id)?);
                    open.extend((!method.is_notification()).then_some((method, id)));
                }
            }
            while !open.is_empty() && !one_in(data, 3)? {
                let (method, id) = open.remove(data.choose_index(open.len())?);
                lines.push(self.response(data, revision, method, id)?);
            }
        }
        for (method, id) in open {
            lines.push(self.response(data, revision, method, id)?);
        }
        Ok(Conversation { lines })
    }
}
