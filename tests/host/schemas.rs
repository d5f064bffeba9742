//! Tools whose schemas come from structs.

use std::sync::Arc;

use mcpline::io::tokio::{AsyncState, async_tool};
use mcpline::json::Serde;
use mcpline::server::{Described, Service, Tool, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::serving::{Peer, text};

/// A place.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Point {
    /// From the left.
    x: i64,
    #[serde(default)]
    y: i64,
}

#[derive(Deserialize, JsonSchema)]
struct Label<'a> {
    text: &'a str,
    at: Point,
}

#[derive(Deserialize, JsonSchema)]
struct Tree {
    children: Vec<Tree>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Order {
    Up,
    Down,
}

const TOOLS: &[Tool<AsyncState>] = &[
    tool!("label", "Takes a struct", |_, call, ..label: Label<'_>| {
        call.text_fmt(format_args!("{} at {}", label.text, label.at.x))
    }),
    async_tool!("mirror", "Gives a struct", |_, _, ..point: Point| {
        Ok(Serde(Point { x: point.y, y: point.x }))
    })
    .output_schema_of::<Point>(),
    tool!(
        "parts",
        "Takes several",
        |_,
         call,
         /// Where to start.
         from: Described<Point>,
         tree: Described<Tree>,
         order: Option<Described<Order>>,
         path: Vec<Described<Point>>| {
            let is_down = matches!(order, Some(Described(Order::Down)));
            call.text_fmt(format_args!(
                "{} {} {is_down} {}",
                from.0.x,
                tree.0.children.len(),
                path.len()
            ))
        }
    ),
];
const SERVICE: Service<AsyncState> = Service::new("test", "1").tools(TOOLS);

fn point(description: &str, required: Value) -> Value {
    let x = json!({"type": "integer", "format": "int64", "description": "From the left."});
    let y = json!({"type": "integer", "format": "int64", "default": 0});
    json!({"type": "object", "description": description, "properties": {"x": x, "y": y}, "required": required})
}

fn untitled(schema: &Value) -> Value {
    let mut schema = schema.clone();
    schema.as_object_mut().unwrap().remove("title");
    schema
}

#[tokio::test(start_paused = true)]
async fn the_list_shows_what_each_struct_holds() {
    let list = Peer::new(&SERVICE, Arc::new(())).await.ask("tools/list", json!({})).await;
    let [label, mirror, parts] = &list["result"]["tools"].as_array().unwrap()[..] else { panic!() };
    assert_eq!(label["inputSchema"]["properties"]["at"], point("A place.", json!(["x"])));
    assert_eq!(untitled(&mirror["inputSchema"]), point("A place.", json!(["x"])));
    // A field with a default may be left out of an argument, but is always in a result.
    assert_eq!(untitled(&mirror["outputSchema"]), point("A place.", json!(["x", "y"])));

    let properties = &parts["inputSchema"]["properties"];
    assert_eq!(parts["inputSchema"]["required"], json!(["from", "tree", "path"]));
    assert_eq!(untitled(&properties["from"]), point("Where to start.", json!(["x"])));
    assert_eq!(untitled(&properties["path"]["items"]), point("A place.", json!(["x"])));
    assert_eq!(untitled(&properties["order"]), json!({"type": "string", "enum": ["up", "down"]}));
    assert_eq!(properties["tree"]["$id"], "urn:parameter:tree");
    assert_eq!(properties["tree"]["properties"]["children"]["items"], json!({"$ref": "#"}));
}

#[tokio::test(start_paused = true)]
async fn the_arguments_are_read_as_the_struct_and_a_bad_one_is_named() {
    let mut peer = Peer::new(&SERVICE, Arc::new(())).await;
    assert_eq!(text(&peer.call("label", json!({"text": "a", "at": {"x": 3}})).await), "a at 3");
    let mirrored = peer.call("mirror", json!({"x": 3})).await;
    assert_eq!(mirrored["result"]["structuredContent"], json!({"x": 0, "y": 3}));
    let tree = json!({"children": [{"children": []}]});
    let parts = json!({"from": {"x": 1}, "tree": tree, "order": "down", "path": []});
    assert_eq!(text(&peer.call("parts", parts).await), "1 1 true 0");

    for arguments in [json!({}), json!({"x": "3"})] {
        let response = peer.call("mirror", arguments).await;
        assert_eq!(response["result"]["isError"], true);
        assert!(text(&response).starts_with("x: "), "{response}");
    }
}
