//! One build of `server.c`.

use libloading::{Library, Symbol};

use crate::{Memory, Side};

pub struct Running<'l>(&'l Library);

impl<'l> Running<'l> {
    pub fn new(library: &'l Library, it: &Memory) -> Self {
        let sizes = [it.line, it.output, it.slots, it.notes, it.subscriptions, it.uris];
        let server = Self(library);
        assert_eq!(
            server.get::<extern "C" fn(&[usize; 6], usize) -> i32>("start")(&sizes, it.setting),
            0
        );
        server
    }

    fn get<T>(&self, name: &str) -> Symbol<'l, T> {
        // SAFETY: each caller gives the type that the function has in `server.c`.
        unsafe { self.0.get(name.as_bytes()) }.unwrap()
    }
}

impl Side for Running<'_> {
    fn feed(&mut self, bytes: &[u8]) -> usize {
        self.get::<extern "C" fn(*const u8, usize) -> usize>("feed")(bytes.as_ptr(), bytes.len())
    }

    fn take(&mut self, most: usize) -> Vec<u8> {
        let mut bytes = vec![0; most];
        let count =
            self.get::<extern "C" fn(*mut u8, usize) -> usize>("take")(bytes.as_mut_ptr(), most);
        bytes.truncate(count);
        bytes
    }

    fn operate(&mut self, operation: u8, amount: u8, choice: u8) -> String {
        self.get::<extern "C" fn(u8, u8, u8) -> u32>("operate")(operation, amount, choice)
            .to_string()
    }
}
