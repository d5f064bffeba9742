//! Turns the file of assembly that `MCPLINE_ASSEMBLY` names into an object.
//!
//! `cmake/archive.cmake` edits the library's assembly, and says why. The one assembler that is sure
//! to read it is that of the compiler which wrote it, and this crate is the way to run that.

#![no_std]

core::arch::global_asm!(include_str!(env!("MCPLINE_ASSEMBLY")), options(raw));
