//! A fault on the heap.

use core::fmt;
use std::boxed::Box;

use super::OwnedId;
use crate::rpc::Fault;

/// A [`Fault`] that owns its id and its text: what is known of a line that gave no message.
#[derive(Clone)]
pub struct OwnedFault {
    /// The fault without the two parts that it would borrow.
    bare: Fault<'static>,
    id: Option<OwnedId>,
    text: Box<[u8]>,
}

impl OwnedFault {
    /// The fault as a view.
    pub fn get(&self) -> Fault<'_> {
        self.bare.with_copies(self.id.as_ref().map(OwnedId::get), &self.text)
    }
}

impl From<Fault<'_>> for OwnedFault {
    fn from(fault: Fault<'_>) -> Self {
        let (id, text) = (fault.id().map(OwnedId::from), fault.text().into());
        Self { bare: fault.with_copies(None, &[]), id, text }
    }
}

impl fmt::Display for OwnedFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.get(), formatter)
    }
}

impl fmt::Debug for OwnedFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.get(), formatter)
    }
}

impl core::error::Error for OwnedFault {}
