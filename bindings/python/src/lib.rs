//! The module `mcpline._native`: the crate's codec, state machines and server, for Python.
//!
//! Nothing here does I/O. The Python half, in `python/mcpline`, moves the bytes and turns type
//! hints into schemas. `_native.pyi` there declares what this exports.

mod client;
mod decoder;
mod dump;
mod encode;
mod errors;
mod fault;
mod generator;
mod id;
mod load;
mod memory;
mod message;
mod names;
mod quote;
mod raw;
mod serial;
mod server;
mod session;
mod spool;
mod strings;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::client::{ClientEvent, ClientSession, EventDecoder, Sequel};
    #[pymodule_export]
    use crate::client::{body_format, check_header_schema, request_headers};
    #[pymodule_export]
    use crate::decoder::Decoder;
    #[pymodule_export]
    use crate::encode::{encode_error, encode_notification, encode_request, encode_result};
    #[pymodule_export]
    use crate::generator::{GeneratedLine, MessageGenerator};
    #[pymodule_export]
    use crate::message::Message;
    #[pymodule_export]
    use crate::raw::Raw;
    #[pymodule_export]
    use crate::serial::SerialLine;
    #[pymodule_export]
    use crate::server::{Declaration, Engine};
    #[pymodule_export]
    use crate::session::{ServerEvent, ServerSession};
    #[pymodule_export]
    use crate::spool::SpoolingDecoder;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
