//! Keeps a web page from reaching a server through its visitor's browser.

use super::{Headers, Refusal, headers};
use crate::bytes::Clamped;

const LOOPBACK: &[&str] = &["localhost", "127.0.0.1", "[::1]"];

/// Refuses a request unless its `Host`, whatever the port, is `localhost`, `127.0.0.1`, `[::1]` or
/// one of `allowed`. That defeats DNS rebinding, where a page's own name is made to lead here.
pub fn check_host(headers: &dyn Headers, allowed: &[&str]) -> Result<(), Refusal> {
    match headers::get(headers, "host")?.and_then(without_port) {
        Some(host) if is_among(host, LOOPBACK) || is_among(host, allowed) => Ok(()),
        _ => Err(Refusal::invalid(403, "the Host header does not name this server")),
    }
}

/// Refuses a request from a web page, unless the page is served from loopback or its origin is
/// one of `allowed`, written as in `https://app.example:8443`. A request without an `Origin`
/// passes: browsers send one.
pub fn check_origin(headers: &dyn Headers, allowed: &[&str]) -> Result<(), Refusal> {
    let Some(origin) = headers::get(headers, "origin")? else { return Ok(()) };
    let authority = origin.strip_prefix(b"http://").or_else(|| origin.strip_prefix(b"https://"));
    let is_local = authority.and_then(without_port).is_some_and(|host| is_among(host, LOOPBACK));
    if is_local || is_among(origin, allowed) {
        return Ok(());
    }
    Err(Refusal::invalid(403, "requests from this Origin are not allowed"))
}

fn is_among(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

/// The host in `host` or `host:port`; `None` if anything else follows it.
fn without_port(authority: &[u8]) -> Option<&[u8]> {
    let bracketed = authority.iter().position(|&byte| byte == b']').map(|end| end + 1);
    let end = bracketed.or_else(|| authority.iter().position(|&byte| byte == b':'));
    let host = authority.head(end.unwrap_or(usize::MAX));
    match authority.after(host.len()) {
        [] => Some(host),
        [b':', port @ ..] => port.iter().all(u8::is_ascii_digit).then_some(host),
        _ => None,
    }
}
