//! Neither role touches the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};

use mcpline::mcp::Revision;

use crate::exchange::{client, converse};
use crate::service::server;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the contract of `alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `pointer` came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_whole_exchange_allocates_nothing() {
    for &revision in Revision::ALL {
        let start = ALLOCATIONS.get();
        let server = RefCell::new(server(1024, 512));
        let mut client = client(&server, revision, 2048);
        let before = ALLOCATIONS.get();
        assert!(before > start, "the buffers must have been counted");
        converse(&mut client, &server);
        assert_eq!(ALLOCATIONS.get() - before, 0, "in {revision}");
    }
}
