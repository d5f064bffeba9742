//! Changes a fuzzer's input one message or one value at a time, so that it stays MCP.

use std::string::{String, ToString};
use std::vec::Vec;

use arbitrary::{Result, Unstructured};

use super::generator::{choose_method, travels_in};
use super::tree::Tree;
use super::{Generator, edges, flaws, one_in};
use crate::json::{Object, Str};
use crate::mcp::{Method, Revision, Sender, meta_key};
use crate::rpc::Message;

/// Changes bytes at random, as libFuzzer's own mutator does.
type Scramble<'s> = &'s mut dyn FnMut(&mut Vec<u8>);

impl Generator {
    /// A variation of `input`, which holds lines: this is a custom mutator for a fuzzer that
    /// works on bytes. It adds, drops, repeats or moves a line, or changes one value in one. Input
    /// that holds no message is replaced by a client's opening and one request.
    ///
    /// `scramble` should change the bytes that it is given at random. It is applied to the content
    /// of single strings and numbers, so the fuzzer's own mutator, which knows what the program
    /// compared them with, can work without breaking the JSON around them.
    pub fn mutate(
        &self,
        data: &mut Unstructured<'_>,
        input: &[u8],
        scramble: &mut dyn FnMut(&mut Vec<u8>),
    ) -> Result<Vec<u8>> {
        let lines = input.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        let mut lines: Vec<_> = lines.map(<[u8]>::to_vec).collect();
        let messages = || lines.iter().filter_map(|line| Message::parse(line).ok());
        let Some(first) = messages().next() else { return self.start(data) };
        let revision = messages().find_map(revision_of).unwrap_or(Revision::NEWEST_LEGACY);
        let has_responses = messages().any(|it| matches!(it, Message::Response(_)));
        // Nothing is served without the opening, so it is seldom touched.
        let opens = first.method().is_some_and(|method| method == Method::Initialize);
        let kept = if opens && !one_in(data, 16)? { lines.len().min(2) } else { 0 };
        let movable = lines.len() - kept;
        let at = kept + data.choose_index(movable).unwrap_or(0);
        let id = u64::from(data.arbitrary::<u8>()?) + 2;
        match (data.int_in_range(0..=15)?, lines.get_mut(at)) {
            (0..=1, Some(line)) => self.change_arguments(data, line)?,
            (2..=7, Some(line)) => change_value(data, line, scramble)?,
            (8, Some(line)) if self.has_flaws => flaws::damage(data, line)?,
            (9 | 10, Some(_)) => _ = lines.remove(at),
            (11, Some(line)) => {
                let copy = line.clone();
                lines.insert(at, copy);
            }
            (12, Some(_)) => lines.swap(at, kept + data.choose_index(movable)?),
            _ => {
                let mut line = match has_responses {
                    true => self.line(data, revision)?.bytes,
                    false => self.client_line(data, revision, id)?,
                };
                line.pop();
                lines.insert(kept + data.choose_index(movable + 1)?, line);
            }
        }
        Ok(lines.into_iter().flat_map(|line| line.into_iter().chain([b'\n'])).collect())
    }

    fn start(&self, data: &mut Unstructured<'_>) -> Result<Vec<u8>> {
        let revision = data.arbitrary()?;
        let opening = self.conversation(&mut Unstructured::new(&[]), revision)?.client_bytes();
        Ok([opening, self.client_line(data, revision, 2)?].concat())
    }

    fn client_line(
        &self,
        data: &mut Unstructured<'_>,
        revision: Revision,
        id: u64,
    ) -> Result<Vec<u8>> {
        let method = Some(choose_method(data, revision)?)
            .filter(|it| it.sender() != Sender::Server && *it != Method::Initialize)
            .filter(|it| travels_in(*it, revision));
        Ok(self.request(data, revision, method.unwrap_or(Method::CallTool), id)?.bytes)
    }

    /// Gives a tool call one new argument, or all new ones, from the tool's schema.
    fn change_arguments(&self, data: &mut Unstructured<'_>, line: &mut Vec<u8>) -> Result<()> {
        let Ok(Message::Request(call)) = Message::parse(line) else { return Ok(()) };
        let name = call.params().get("name").and_then(Str::of).map(|name| name.to_string());
        let fresh = name.map(|name| self.offer.arguments(data, &name, self.has_edges));
        let Some(Tree::Object(mut fresh)) = fresh.transpose()?.flatten() else { return Ok(()) };
        let mut message = Tree::parse(Message::Request(call).as_value());
        let Some(params) = message.get_mut("params") else { return Ok(()) };
        match (params.get_mut("arguments"), data.choose_index(fresh.len())) {
            (Some(arguments), Ok(index)) if !one_in(data, 4)? => {
                let (key, value) = fresh.swap_remove(index);
                arguments.set(&key, value);
            }
            _ => params.set("arguments", Tree::Object(fresh)),
        }
        *line = message.plain()?;
        Ok(())
    }
}

/// The revision that an `initialize`, its result or a stateless request names.
fn revision_of(message: Message<'_>) -> Option<Revision> {
    let holder = match message {
        Message::Request(request) => request.params(),
        Message::Response(response) => Object::of(response.result())?,
        _ => return None,
    };
    let in_meta = || Object::of(holder.get("_meta")?)?.get(meta_key::PROTOCOL_VERSION);
    Revision::named(Str::of(holder.get("protocolVersion").or_else(in_meta)?)?)
}

/// Changes one string or number, most often among a call's arguments.
fn change_value(
    data: &mut Unstructured<'_>,
    line: &mut Vec<u8>,
    scramble: Scramble<'_>,
) -> Result<()> {
    let Ok(message) = Message::parse(line) else {
        scramble(line);
        return Ok(());
    };
    let mut message = Tree::parse(message.as_value());
    let mut part = &mut message;
    for key in ["params", "result", "arguments"] {
        if part.get_mut(key).is_some() && !one_in(data, 8)? {
            part = part.get_mut(key).ok_or(arbitrary::Error::IncorrectFormat)?;
        }
    }
    match part.descend(data)? {
        Tree::Text(text) => {
            let mut bytes = core::mem::take(text).into_bytes();
            scramble(&mut bytes);
            *text = String::from_utf8_lossy(&bytes).into();
        }
        Tree::Raw(json) => match json.parse::<i64>() {
            Ok(number) => *json = change_integer(data, number, scramble)?.to_string(),
            Err(_) if json == "true" || json == "false" => *json = (json != "true").to_string(),
            Err(_) => *json = String::from_utf8_lossy(&Tree::number(data)?.plain()?).into(),
        },
        other => *other = Tree::any(data, 1)?,
    }
    *line = message.plain()?;
    Ok(())
}

fn change_integer(
    data: &mut Unstructured<'_>,
    number: i64,
    scramble: Scramble<'_>,
) -> Result<i128> {
    Ok(match data.int_in_range(0..=3)? {
        0 => i128::from(number) + data.int_in_range(-8..=8)?,
        1 => edges::integer(data)?,
        _ => {
            // The program compares the number in binary, so that is the form to change.
            let mut bytes = number.to_le_bytes().to_vec();
            scramble(&mut bytes);
            bytes.resize(8, 0);
            i64::from_le_bytes(bytes.try_into().unwrap_or_default()).into()
        }
    })
}
