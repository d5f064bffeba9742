//! Arrays and objects whose values all have one type.

use core::fmt;
use core::marker::PhantomData;

use crate::error::Result;
use crate::json::{Array, FromJson, Items, Members, Object, Str, Value};

/// An iterator over an array of `T`. An item that is no `T` is an error, and spoils no other.
pub struct List<'a, T>(pub(super) Items<'a>, pub(super) PhantomData<fn() -> T>);

impl<'a, T> FromJson<'a> for List<'a, T> {
    fn from_json(value: Value<'a>) -> Result<Self> {
        Ok(Self(value.read::<Array<'a>>()?.items(), PhantomData))
    }
}

impl<'a, T: FromJson<'a>> Iterator for List<'a, T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        self.0.next().map(Value::read)
    }
}

impl<T> Clone for List<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

/// The empty list.
impl<T> Default for List<'_, T> {
    fn default() -> Self {
        Self(Array::EMPTY.items(), PhantomData)
    }
}

impl<T> fmt::Debug for List<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.0.clone()).finish()
    }
}

/// An iterator over an object whose members are all `T`, and whose keys the peer chose.
pub struct Map<'a, T> {
    whole: Object<'a>,
    rest: Members<'a>,
    item: PhantomData<fn() -> T>,
}

impl<'a, T> Map<'a, T> {
    fn of(whole: Object<'a>) -> Self {
        Self { whole, rest: whole.members(), item: PhantomData }
    }

    /// The whole object.
    pub fn as_object(&self) -> Object<'a> {
        self.whole
    }

    /// One member, unless it is absent or `null`.
    pub fn get(&self, key: &str) -> Result<Option<T>>
    where
        T: FromJson<'a>,
    {
        self.whole.get(key).map_or(Ok(None), Value::read)
    }
}

impl<'a, T> FromJson<'a> for Map<'a, T> {
    fn from_json(value: Value<'a>) -> Result<Self> {
        value.read().map(Self::of)
    }
}

impl<'a, T: FromJson<'a>> Iterator for Map<'a, T> {
    type Item = (Str<'a>, Result<T>);

    fn next(&mut self) -> Option<Self::Item> {
        self.rest.next().map(|(key, value)| (key, value.read()))
    }
}

impl<T> Clone for Map<'_, T> {
    fn clone(&self) -> Self {
        Self { rest: self.rest.clone(), ..*self }
    }
}

/// The empty map.
impl<T> Default for Map<'_, T> {
    fn default() -> Self {
        Self::of(Object::EMPTY)
    }
}

impl<T> fmt::Debug for Map<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.rest.clone()).finish()
    }
}
