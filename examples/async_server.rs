//! A server on tokio, with a slow tool that reports its progress and a tool that takes a struct.

use std::time::Duration;

use mcpline::io::tokio::{AsyncState, async_tool, serve};
use mcpline::json::Serde;
use mcpline::server::{Progress, Service, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const COUNT: Tool<AsyncState> = async_tool!("count", "Counts slowly", |_, call,
    /// Where to stop.
    to: u32 [range(1, 1000)],
| {
    for done in 1..=to {
        tokio::time::sleep(Duration::from_millis(100)).await;
        call.progress(Progress::steps(done, Some(to))).await?;
    }
    Ok(format!("counted to {to}"))
});

#[derive(Deserialize, JsonSchema)]
struct Sum {
    /// Whole numbers, as text.
    terms: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Total {
    total: i64,
}

const ADD: Tool<AsyncState> = async_tool!("add", "Adds numbers", |_, _, ..sum: Sum| {
    let mut total = 0_i64;
    for term in sum.terms {
        total = total.checked_add(term.parse()?).ok_or("the sum is too large")?;
    }
    Ok(Serde(Total { total }))
})
.output_schema_of::<Total>();

const SERVICE: Service<AsyncState> = Service::new("counter", "1.0.0").tools(&[COUNT, ADD]);

#[tokio::main]
async fn main() -> std::io::Result<()> {
    serve(&SERVICE, (), tokio::io::stdin(), tokio::io::stdout()).await
}
