//! What a program with a heap gets: owned messages, tokio, and schemas from its own structs.

mod codec;
mod owned;
mod schemas;
mod serving;
