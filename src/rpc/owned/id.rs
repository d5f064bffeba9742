//! An id on the heap.

use core::fmt;
use core::hash::{Hash, Hasher};
use std::boxed::Box;
use std::string::ToString;

use crate::error::Result;
use crate::json::{FromJson, Str, ToJson, Value, Writer};
use crate::rpc::{Id, ToId};

/// An [`Id`] that owns its text, so that it can be the key of a map of calls in flight.
///
/// It keeps the peer's spelling, and compares as an `Id` does: `1` equals `1.0`, but not `"1"`.
#[derive(Clone)]
pub struct OwnedId(Box<str>);

impl OwnedId {
    /// The id as a view.
    pub fn get(&self) -> Id<'_> {
        Id(Value::constant(&self.0))
    }
}

impl From<Id<'_>> for OwnedId {
    fn from(id: Id<'_>) -> Self {
        Self(id.as_value().as_json().into())
    }
}

impl From<u64> for OwnedId {
    fn from(number: u64) -> Self {
        Self(number.to_string().into())
    }
}

impl PartialEq for OwnedId {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl Eq for OwnedId {}

/// Equal ids must hash alike, so this hashes the value and not its spelling.
impl Hash for OwnedId {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let value = self.get().as_value();
        match value.integer() {
            Some(number) => number.hash(hasher),
            None => Str::escaped(value.excerpt()).codes().for_each(|code| code.hash(hasher)),
        }
    }
}

impl FromJson<'_> for OwnedId {
    fn from_json(value: Value<'_>) -> Result<Self> {
        value.read::<Id<'_>>().map(Self::from)
    }
}

impl ToJson for OwnedId {
    fn to_json(&self, writer: &mut Writer<'_>) {
        self.get().to_json(writer);
    }
}

impl ToId for OwnedId {}

impl fmt::Display for OwnedId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(formatter)
    }
}

impl fmt::Debug for OwnedId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
