//! One value for each of a file's types, made when it is first needed.

use std::sync::OnceLock;

/// A schema often uses a few types of a large import, so the empty places are made a page at a time too.
const PAGE: usize = 32;

type Page<T> = Box<[OnceLock<Box<T>>]>;

pub(super) struct LazyList<T> {
    length: usize,
    pages: OnceLock<Box<[OnceLock<Page<T>>]>>,
}

impl<T> LazyList<T> {
    pub(super) fn new(length: usize) -> Self {
        Self { length, pages: OnceLock::new() }
    }

    pub(super) fn get_or_init(&self, index: usize, make: impl FnOnce() -> T) -> &T {
        let pages = self.pages.get_or_init(|| empty_places(self.length.div_ceil(PAGE)));
        let page = pages[index / PAGE].get_or_init(|| empty_places(self.length.min(PAGE)));
        page[index % PAGE].get_or_init(|| Box::new(make()))
    }
}

fn empty_places<T>(count: usize) -> Box<[OnceLock<T>]> {
    (0..count).map(|_| OnceLock::new()).collect()
}
