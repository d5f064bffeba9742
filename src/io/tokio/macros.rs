//! Declares a tool whose body is `async`.

/// Makes a [`Tool`](crate::server::Tool) as [`tool!`](crate::server::tool) does, with a body that
/// may `.await`.
///
/// The closure takes the application's state as an `Arc<T>`, an
/// [`AsyncCall`](crate::io::tokio::AsyncCall), and then the tool's parameters. These outlive the
/// request's line, so they must own their data: take a `String` and not a `Str`. The body gives
/// `Ok` with anything that makes a [`Reply`](crate::io::tokio::Reply). It may use `?` on any error,
/// whose text the model then sees as an `isError` result.
///
/// ```
/// use mcpline::io::tokio::{AsyncState, async_tool};
/// use mcpline::server::{Progress, Tool};
///
/// const COUNT: Tool<AsyncState> = async_tool!("count", "Counts slowly", |_, call,
///     /// Where to stop.
///     to: u32 [range(1, 100)],
/// | {
///     for done in 1..=to {
///         tokio::time::sleep(std::time::Duration::from_secs(1)).await;
///         call.progress(Progress::steps(done, Some(to))).await?;
///     }
///     Ok(format!("counted to {to}"))
/// });
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __async_tool {
    (
        $name:expr, $description:expr,
        |$app:tt $(: $app_type:ty)?, $call:tt, ..$arguments:ident: $type:ty $(,)?| $body:expr $(,)?
    ) => {
        $crate::server::tool!($name, $description, |state, call, ..$arguments: $type| {
            $crate::__spawn!(state, call, |$app $(: $app_type)?, $call| $body)
        })
    };
    (
        $name:expr, $description:expr,
        |$app:tt $(: $app_type:ty)?, $call:tt $(,
            $(#[doc = $doc:literal])*
            $argument:ident: $type:ty $([$($rules:tt)+])? $(= $default:literal)?
        )* $(,)?| $body:expr $(,)?
    ) => {
        $crate::server::tool!($name, $description, |state, call $(,
            $(#[doc = $doc])* $argument: $type $([$($rules)+])? $(= $default)?
        )*| $crate::__spawn!(state, call, |$app $(: $app_type)?, $call| $body))
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __spawn {
    ($state:ident, $plain:ident, |$app:tt $(: $app_type:ty)?, $call:tt| $body:expr) => {
        $crate::io::tokio::AsyncState::spawn($state, $plain, move |$app $(: $app_type)?, $call| {
            async move { $body }
        })
    };
}
