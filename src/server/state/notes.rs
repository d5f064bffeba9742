//! The memory in which waiting calls keep what they need, and the server's own requests.

/// Long enough for a person to fill in a form.
const DEFAULT_TIMEOUT_MS: u32 = 10 * 60 * 1000;

pub(in crate::server) struct Notes<'a> {
    /// Each slot has an equal share.
    pub(in crate::server) bytes: &'a mut [u8],
    /// The slot that the call in the line buffer has just left, which still has its progress and
    /// its count of rounds.
    pub(in crate::server) resumed: Option<u8>,
    /// How long a client may take over a request for input.
    pub(in crate::server) timeout_ms: u32,
    last_id: u32,
    /// The server's requests whose answers are no longer wanted. Telling the client is a courtesy,
    /// so one that finds no room here is not told.
    pub(in crate::server) withdrawn: heapless::Vec<u32, 4, u8>,
}

impl Notes<'_> {
    pub(super) fn new() -> Self {
        Self {
            bytes: &mut [],
            resumed: None,
            timeout_ms: DEFAULT_TIMEOUT_MS,
            last_id: 0,
            withdrawn: heapless::Vec::new(),
        }
    }

    pub(in crate::server) fn forget_client(&mut self) {
        self.withdrawn.clear();
        self.resumed = None;
    }

    /// The id for the server's next request, which is never zero.
    pub(in crate::server) fn next_id(&mut self) -> u32 {
        self.last_id = self.last_id.checked_add(1).unwrap_or(1);
        self.last_id
    }
}
