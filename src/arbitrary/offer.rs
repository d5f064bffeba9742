//! What a server offers, learnt from its lists.

use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use arbitrary::{Result, Unstructured};

use super::schema::Instances;
use super::tree::Tree;
use super::{edges, one_in};
use crate::json::{Array, Object, Str, Value};
use crate::mcp::{Method, Revision, meta_key};
use crate::rpc::Message;
use crate::server::Server;

#[derive(Clone, Debug, Default)]
pub(super) struct Offer {
    /// Each name with the JSON of its `inputSchema`.
    tools: Vec<(String, String)>,
    /// Each name with those of its arguments.
    prompts: Vec<(String, Vec<String>)>,
    /// URIs, and templates of them.
    pub(super) uris: Vec<String>,
    cursors: Vec<String>,
}

fn entries<'a>(object: Object<'a>, key: &str) -> impl Iterator<Item = Object<'a>> + use<'a> {
    object.get(key).and_then(Array::of).into_iter().flat_map(Array::items).filter_map(Object::of)
}

fn string(object: Object<'_>, key: &str) -> Option<String> {
    object.get(key).and_then(Str::of).map(|text| text.to_string())
}

impl Offer {
    pub(super) fn learn(&mut self, list: Object<'_>) {
        self.tools.extend(entries(list, "tools").filter_map(|tool| {
            Some((string(tool, "name")?, tool.get("inputSchema")?.to_string()))
        }));
        self.prompts.extend(entries(list, "prompts").filter_map(|prompt| {
            let arguments = entries(prompt, "arguments").filter_map(|it| string(it, "name"));
            Some((string(prompt, "name")?, arguments.collect()))
        }));
        self.uris.extend(entries(list, "resources").filter_map(|it| string(it, "uri")));
        let templates = entries(list, "resourceTemplates");
        self.uris.extend(templates.filter_map(|it| string(it, "uriTemplate")));
        self.cursors.extend(string(list, "nextCursor"));
    }

    /// Reads every page of every list, in whichever era the server speaks.
    pub(super) fn learn_from<S>(&mut self, server: &mut Server<'_, S>) {
        use Method::{ListPrompts, ListResourceTemplates, ListResources, ListTools};
        let opening = format!(r#""protocolVersion":"{}""#, Revision::NEWEST_LEGACY);
        let meta = match ask(server, Method::Initialize, &opening) {
            Some(_) => String::new(),
            None => {
                let (version, capabilities) =
                    (meta_key::PROTOCOL_VERSION, meta_key::CLIENT_CAPABILITIES);
                format!(r#""{version}":"{}","{capabilities}":{{}}"#, Revision::NEWEST)
            }
        };
        for method in [ListTools, ListPrompts, ListResources, ListResourceTemplates] {
            let mut params = format!(r#""_meta":{{{meta}}}"#);
            while let Some(page) = ask(server, method, &params) {
                let page = Value::parse(&page).ok().and_then(Object::of).unwrap_or(Object::EMPTY);
                self.learn(page);
                let Some(cursor) = page.get("nextCursor") else { break };
                params = format!(r#""_meta":{{{meta}}},"cursor":{cursor}"#);
            }
        }
        server.reset();
    }

    /// Every name and URI that a request may give.
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        let prompts =
            self.prompts.iter().flat_map(|(name, arguments)| arguments.iter().chain([name]));
        self.tools.iter().map(|(name, _)| name).chain(prompts).chain(&self.uris)
    }

    pub(super) fn schemas(&self) -> impl Iterator<Item = Value<'_>> {
        self.tools.iter().flat_map(|(_, schema)| Value::parse(schema))
    }

    /// Arguments for the tool called `name`, if there is one.
    pub(super) fn arguments(
        &self,
        data: &mut Unstructured<'_>,
        name: &str,
        has_edges: bool,
    ) -> Result<Option<Tree>> {
        let schema = self.tools.iter().find(|(other, _)| other == name);
        let schema = schema.and_then(|(_, schema)| Value::parse(schema).ok());
        schema.map(|schema| Instances::of(data, schema, has_edges)).transpose()
    }

    /// Makes the params of a request name something that is on offer.
    pub(super) fn aim(
        &self,
        data: &mut Unstructured<'_>,
        method: Method,
        params: &mut Tree,
        has_edges: bool,
    ) -> Result<()> {
        let text = |data: &mut Unstructured<'_>| edges::text(data, has_edges).map(Tree::Text);
        match method {
            _ if has_edges && one_in(data, 24)? => {}
            Method::CallTool if !self.tools.is_empty() => {
                let (name, _) = data.choose(&self.tools)?;
                params.set("name", Tree::text(name));
                match self.arguments(data, name, has_edges)? {
                    _ if has_edges && one_in(data, 16)? => params.remove("arguments"),
                    Some(arguments @ Tree::Object(_)) => params.set("arguments", arguments),
                    _ => {}
                }
            }
            Method::GetPrompt if !self.prompts.is_empty() => {
                let (name, arguments) = data.choose(&self.prompts)?;
                let mut given = Vec::new();
                for argument in arguments {
                    if !(has_edges && one_in(data, 6)?) {
                        given.push((argument.clone(), text(data)?));
                    }
                }
                match given.is_empty() && has_edges && one_in(data, 2)? {
                    true => params.remove("arguments"),
                    false => params.set("arguments", Tree::Object(given)),
                }
                params.set("name", Tree::text(name));
            }
            Method::Complete if !self.prompts.is_empty() && !one_in(data, 2)? => {
                let (name, arguments) = data.choose(&self.prompts)?;
                let prompt = [("type", Tree::text("ref/prompt")), ("name", Tree::text(name))];
                params.set("ref", Tree::object(prompt));
                if let Ok(name) = data.choose(arguments) {
                    let argument = [("name", Tree::text(name)), ("value", text(data)?)];
                    params.set("argument", Tree::object(argument));
                }
            }
            Method::ListRoots => {}
            _ if method.name().ends_with("/list")
                && !self.cursors.is_empty()
                && one_in(data, 3)? =>
            {
                params.set("cursor", Tree::text(data.choose(&self.cursors)?));
            }
            _ => {}
        }
        Ok(())
    }
}

/// The result of one request, as JSON.
fn ask<S>(server: &mut Server<'_, S>, method: Method, params: &str) -> Option<String> {
    let request =
        format!(r#"{{"jsonrpc":"2.0","id":0,"method":"{method}","params":{{{params}}}}}"#);
    server.feed((request + "\n").as_bytes());
    let mut output = Vec::new();
    while let pending @ [_, ..] = server.pending() {
        output.extend_from_slice(pending);
        let count = pending.len();
        server.sent(count);
    }
    output.split(|&byte| byte == b'\n').find_map(|line| match Message::parse(line) {
        Ok(Message::Response(response)) => Some(response.result().to_string()),
        _ => None,
    })
}
