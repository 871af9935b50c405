//! An error on its way out of a value. It gathers its path as it goes, so a sound message pays nothing for paths.

use crate::base::{PathStep, SchemaPath};

pub(super) struct Traced<Kind> {
    pub(super) kind: Kind,
    /// The innermost step first.
    steps: Vec<PathStep>,
}

impl<Kind> Traced<Kind> {
    #[cold]
    pub(super) fn new(kind: Kind) -> Box<Self> {
        Box::new(Self { kind, steps: Vec::new() })
    }

    #[cold]
    pub(super) fn inside(mut self: Box<Self>, step: PathStep) -> Box<Self> {
        self.steps.push(step);
        self
    }

    pub(super) fn depth(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn path(&self) -> SchemaPath {
        self.steps.iter().rev().cloned().collect()
    }
}
