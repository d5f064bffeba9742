//! `mcpline resources` and `mcpline read`.

use mcpline::json::Kind;
use mcpline::mcp::Method;
use mcpline::rpc::code;
use mcpline::session::ClientRequest;

use super::Destination;
use crate::client::content::required;
use crate::client::{Options, listing, note_if_empty};
use crate::exit::Result;

#[derive(Debug, clap::Args)]
pub struct ReadArguments {
    /// The resource's URI
    uri: String,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    options: Options,
}

pub fn list(options: Options) -> Result {
    let mut session = options.connect()?;
    let resources = (Method::ListResources, "resources");
    let templates = (Method::ListResourceTemplates, "resourceTemplates");
    let mut count = session.print_list(resources, options.json, listing::resource)?;
    count += match session.print_list(templates, options.json, listing::resource) {
        // Many servers without templates do not know the method.
        Err(_) if session.rejection() == Some(code::METHOD_NOT_FOUND) => 0,
        outcome => outcome?,
    };
    note_if_empty(count, &options, "resources");
    Ok(())
}

pub fn read(arguments: ReadArguments) -> Result {
    let ReadArguments { uri, destination, options } = arguments;
    let mut session = options.connect()?;
    let call = ClientRequest::resource(&uri).with_progress();
    let result = session.request(Method::ReadResource.name(), call)?;
    Ok(destination.print(&result, options.json, |printer| {
        let [contents] = result.pick(["contents"])?;
        required(contents, "contents", Kind::Array)?.each_item(|item| printer.resource(&item))
    })?)
}
