//! Makes single messages.

use std::string::String;
use std::vec::Vec;

use arbitrary::{Result, Unstructured};

use super::offer::Offer;
use super::tree::{Tree, text};
use super::typed::Context;
use super::{Line, edges, flaws, one_in};
use crate::json::Object;
use crate::mcp::table::Type;
use crate::mcp::{self, Method, Revision, Sender, types_of};
use crate::rpc::code;
use crate::server::Server;

/// Makes messages and conversations. The same bytes give the same result within one version of
/// this crate, and no bytes at all give the plainest.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Generator {
    pub(super) offer: Offer,
    pub(super) has_flaws: bool,
    pub(super) has_edges: bool,
}

impl Generator {
    /// A generator of valid messages, whose names and arguments are random.
    pub fn new() -> Self {
        Self::default()
    }

    /// Spoils about one line in four: a member is lost, repeated or of the wrong type, a byte is
    /// changed, a string gets bad UTF-8 or half a surrogate pair, or the line is framed wrongly.
    pub fn with_flaws(mut self) -> Self {
        self.has_flaws = true;
        self
    }

    /// Adds what is valid MCP but seldom tried: strings of up to 1 MiB, absent `params`, names
    /// that are not in the lists, and arguments that break their schema in about one call in four.
    /// One id in four is written in an unusual form, such as `0`, `""` or a number past 2^53;
    /// the same number always gives the same id, and different numbers give different ones.
    pub fn with_edges(mut self) -> Self {
        self.has_edges = true;
        self
    }

    /// Makes requests name what is in `list`, the result of `tools/list`, `prompts/list`,
    /// `resources/list` or `resources/templates/list`. A tool's arguments follow its schema.
    pub fn with_list(mut self, list: Object<'_>) -> Self {
        self.offer.learn(list);
        self
    }

    /// [`with_list`](Self::with_list), for all of the lists of an idle `server`. It is
    /// [reset](Server::reset) afterwards.
    pub fn with_lists_of<S>(mut self, server: &mut Server<'_, S>) -> Self {
        self.offer.learn_from(server);
        self
    }

    /// Any request, notification or response that `revision` has.
    pub fn line(&self, data: &mut Unstructured<'_>, revision: Revision) -> Result<Line> {
        let (method, id) = (choose_method(data, revision)?, data.arbitrary::<u8>()?.into());
        match !method.is_notification() && one_in(data, 2)? {
            true => self.response(data, revision, method, id),
            false => self.request(data, revision, method, id),
        }
    }

    /// A request with this `id`, or a notification about the request that has it. If `revision`
    /// lacks `method`, the line counts as flawed.
    pub fn request(
        &self,
        data: &mut Unstructured<'_>,
        revision: Revision,
        method: Method,
        id: u64,
    ) -> Result<Line> {
        let context = self.context(revision, method, id);
        let mut params = context.value(data, types_of(method).0)?;
        self.offer.aim(data, method, &mut params, self.has_edges)?;
        let mut message = Tree::object([("jsonrpc", Tree::text("2.0"))]);
        if !method.is_notification() {
            message.set("id", context.id.clone());
        }
        message.set("method", Tree::text(method.name()));
        let is_empty = matches!(&params, Tree::Object(members) if members.is_empty());
        if !(self.has_edges && is_empty && one_in(data, 2)?) {
            message.set("params", params);
        }
        self.spell(data, message, Line::new(revision, method, method.sender() != Sender::Server))
    }

    /// A result or an error for the request with this `method` and `id`.
    pub fn response(
        &self,
        data: &mut Unstructured<'_>,
        revision: Revision,
        method: Method,
        id: u64,
    ) -> Result<Line> {
        let context = self.context(revision, method, id);
        let mut message =
            Tree::object([("jsonrpc", Tree::text("2.0")), ("id", context.id.clone())]);
        let may_ask = revision.is_stateless()
            && matches!(method, Method::CallTool | Method::GetPrompt | Method::ReadResource);
        if one_in(data, 8)? {
            message.set("error", error(data, &context)?);
        } else if may_ask && one_in(data, 3)? {
            let mut result = context.value(data, &mcp::InputRequiredResult::TYPE)?;
            // It must have this or its requests.
            result.set("requestState", Tree::Text(text(data)?));
            message.set("result", result);
        } else {
            let result = types_of(method).1.unwrap_or(&mcp::EmptyResult::TYPE);
            message.set("result", context.value(data, result)?);
        }
        self.spell(data, message, Line::new(revision, method, method.sender() == Sender::Server))
    }

    fn context(&self, revision: Revision, method: Method, id: u64) -> Context<'_> {
        Context {
            revision: defining(method, revision),
            offer: &self.offer,
            id: if self.has_edges { edges::id(id) } else { Tree::raw(id) },
            has_edges: self.has_edges,
        }
    }

    fn spell(&self, data: &mut Unstructured<'_>, mut message: Tree, line: Line) -> Result<Line> {
        let is_spoilt = self.has_flaws && one_in(data, 4)?;
        let is_damaged = is_spoilt && one_in(data, 3)?;
        if is_spoilt && !is_damaged {
            message.spoil(data)?;
        }
        let mut json = String::new();
        message.spell(data, &mut json)?;
        let mut bytes = json.into_bytes();
        if is_damaged {
            flaws::damage(data, &mut bytes)?;
        }
        bytes.push(b'\n');
        let is_flawed = is_spoilt || !travels_in(line.method, line.revision);
        Ok(Line { bytes, is_flawed, ..line })
    }
}

/// Whether `revision` has `method` as a message of its own.
pub(super) fn travels_in(method: Method, revision: Revision) -> bool {
    let is_from_server = !method.is_notification() && method.sender() == Sender::Server;
    method.is_in(revision) && !(is_from_server && revision.is_stateless())
}

/// `revision` if it has `method`, and otherwise the newest that does.
fn defining(method: Method, revision: Revision) -> Revision {
    let mut revisions = Revision::ALL.iter().copied().chain([revision]);
    revisions.rfind(|it| method.is_in(*it)).unwrap_or(revision)
}

/// A third of the choices are `tools/call`, where most of an application's code is.
pub(super) fn choose_method(data: &mut Unstructured<'_>, revision: Revision) -> Result<Method> {
    if one_in(data, 3)? {
        return Ok(Method::CallTool);
    }
    let methods: Vec<_> = Method::ALL.iter().filter(|it| travels_in(**it, revision)).collect();
    data.choose(&methods).map(|method| **method)
}

fn error(data: &mut Unstructured<'_>, context: &Context<'_>) -> Result<Tree> {
    let errors = [
        (code::METHOD_NOT_FOUND, &Type::Any),
        (code::INVALID_PARAMS, &Type::Any),
        (code::INTERNAL_ERROR, &Type::Any),
        (code::UNSUPPORTED_VERSION, &mcp::UnsupportedVersionData::TYPE),
        (code::MISSING_CAPABILITY, &mcp::MissingCapabilityData::TYPE),
    ];
    let (code, details) = data.choose(&errors)?;
    let (message, details) = (Tree::Text(text(data)?), context.value(data, details)?);
    Ok(Tree::object([("code", Tree::raw(code)), ("message", message), ("data", details)]))
}
