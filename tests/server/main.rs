//! The server, driven through its public API as a client on the wire would drive it.

mod arguments;
mod batches;
mod changes;
mod deferred;
mod field_cases;
mod input;
mod lifecycle;
mod loops;
mod messages;
mod overruns;
mod records;
mod replies;
mod session;
mod sizes;
mod staging;
mod streams;
mod support;
mod tables;
