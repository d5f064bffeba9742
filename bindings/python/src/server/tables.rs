//! The entries of one connection, which may be added and removed between requests.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

use super::declaration::{Declaration, Kind};

/// An `Entry` of `_server/entry.py`, and what the crate borrows of it.
pub struct Row {
    pub entry: Py<PyAny>,
    pub declaration: Py<Declaration>,
}

impl Row {
    pub fn of(entry: &Bound<'_, PyAny>) -> PyResult<Self> {
        let declaration = entry.getattr("declaration")?.cast_into::<Declaration>()?.unbind();
        Ok(Self { entry: entry.clone().unbind(), declaration })
    }

    pub fn kind(&self) -> Kind {
        self.declaration.get().kind
    }
}

#[derive(Default)]
struct Rows {
    by_kind: [Vec<Row>; 4],
    /// The entry whose deferred call is being finished, and the index that it had when the call
    /// began. The crate looks for it there, though it may since have moved or been removed.
    pinned: Option<(usize, Row)>,
}

/// A declaration that has been lent out stays alive until one of the `unsafe` methods is called.
#[derive(Default)]
pub struct Tables(Mutex<Rows>);

impl Tables {
    fn rows(&self) -> MutexGuard<'_, Rows> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn declaration(&self, kind: Kind, index: usize) -> Option<&Declaration> {
        let rows = self.rows();
        let row = match &rows.pinned {
            Some((at, row)) if *at == index && row.kind() == kind => row,
            _ => rows.by_kind[kind as usize].get(index)?,
        };
        let declaration: *const Declaration = row.declaration.get();
        // SAFETY: a frozen Python object neither moves nor changes, and the row keeps it alive.
        // Only `remove` and `pin` drop a row, and their callers hold no borrowed declaration.
        Some(unsafe { &*declaration })
    }

    pub fn row(&self, py: Python<'_>, kind: Kind, index: usize) -> Option<Row> {
        let rows = self.rows();
        let Row { entry, declaration } = rows.by_kind[kind as usize].get(index)?;
        Some(Row { entry: entry.clone_ref(py), declaration: declaration.clone_ref(py) })
    }

    pub fn add(&self, row: Row) {
        self.rows().by_kind[row.kind() as usize].push(row);
    }

    /// # Safety
    ///
    /// No reference that [`declaration`](Self::declaration) has given may be used afterwards.
    pub unsafe fn remove(&self, unwanted: &Row) {
        self.rows().by_kind[unwanted.kind() as usize].retain(|row| !row.entry.is(&unwanted.entry));
    }

    /// Shows a row at an index in place of the table's own, or with `None` stops doing so.
    ///
    /// # Safety
    ///
    /// No reference that [`declaration`](Self::declaration) has given may be used afterwards.
    pub unsafe fn pin(&self, pinned: Option<(usize, Row)>) {
        self.rows().pinned = pinned;
    }
}
