//! Tells apart the lines in the output buffer, for a link that sends each as a message of its own.

use super::Output;
use crate::rpc::Message;

/// What a line of output is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::server) enum Line {
    /// No line has been begun.
    None,
    Response,
    /// The array that answers a batch.
    Batch,
    /// A notification or a request that belongs to the outbound message's id.
    Prompted,
    /// One that the application sent between requests.
    Unprompted,
}

impl Output<'_> {
    /// What the line is that the pending bytes start with. `start` is as much of it as there is.
    pub(in crate::server) fn kind_of_line(&self, start: &[u8]) -> Line {
        let lines = self.encoder.pending().iter().filter(|&&byte| byte == b'\n');
        if self.unprompted > 0
            && lines.take(usize::from(self.unprompted) + 1).count() <= self.unprompted.into()
        {
            Line::Unprompted
        } else if start.first() == Some(&b'[') {
            Line::Batch
        // The lines that a handler sends ahead of its reply are queued whole.
        } else if self.message.is_reply
            && !matches!(Message::parse(start), Ok(Message::Notification(_)))
        {
            Line::Response
        } else {
            Line::Prompted
        }
    }
}
