//! Named things in the order they were written, with quick look-up however many there are.

use crate::base::{NameIndex, Span};

pub(crate) struct Table<T> {
    rows: Vec<Row<T>>,
    index: NameIndex,
}

pub(crate) struct Row<T> {
    pub(crate) name: Box<str>,
    /// Where the name is written.
    pub(crate) span: Span,
    pub(crate) value: T,
}

impl<T> Table<T> {
    pub(crate) fn new(rows: Vec<Row<T>>) -> Self {
        Self { rows, index: NameIndex::default() }
    }

    pub(crate) fn rows(&self) -> &[Row<T>] {
        &self.rows
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().map(|row| &*row.name)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Row<T>> {
        self.rows.get(self.index.find(&self.rows, |row| &row.name, name)?)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }
}
