//! Named things in the order they were written, with quick look-up however many there are.

use std::sync::OnceLock;

use foldhash::HashMap;

use crate::base::Span;

pub(crate) struct Table<T> {
    rows: Vec<Row<T>>,
    index: OnceLock<HashMap<Box<str>, usize>>,
}

pub(crate) struct Row<T> {
    pub(crate) name: Box<str>,
    /// Where the name is written.
    pub(crate) span: Span,
    pub(crate) value: T,
}

impl<T> Table<T> {
    pub(crate) fn new(rows: Vec<Row<T>>) -> Self {
        Self { rows, index: OnceLock::new() }
    }

    pub(crate) fn rows(&self) -> &[Row<T>] {
        &self.rows
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().map(|row| &*row.name)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Row<T>> {
        const FEW: usize = 32;
        if self.rows.len() <= FEW {
            return self.rows.iter().find(|row| &*row.name == name);
        }
        let index = self.index.get_or_init(|| self.names().map(Box::from).zip(0..).collect());
        self.rows.get(*index.get(name)?)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }
}
