//! What a finding is about, as its witness and its fixes need to know it.

use std::sync::Arc;

use super::misfit::Misfit;
use super::trail::Trail;
use super::types::TypeId;
use crate::base::Name;

/// What keeps a reader type from reading a writer type. Numbers are positions in the lists that they name.
#[derive(Clone, Debug)]
pub(crate) enum Fault {
    Type,
    Name,
    Size,
    /// The writer's symbols that the reader lacks.
    Symbols(Vec<usize>),
    /// A reader field with no default that the writer lacks.
    Field(usize),
    /// A reader field that matches more than once, by its name and aliases.
    SeveralMatches(usize),
    /// No branch of the reader's union is for the writer's type.
    NoBranch,
    /// The writer's branches that nothing in the reader is for.
    Branches(Vec<usize>),
}

/// Types and positions are the reader's.
#[derive(Clone)]
pub(crate) enum Reason {
    /// `renamed_from` is the writer's field that a missing reader field seems to be.
    Fault {
        trail: Arc<Trail>,
        fault: Fault,
        renamed_from: Option<usize>,
    },
    /// The field seems to be the one that the writer calls `alias`.
    Rename {
        record: TypeId,
        field: usize,
        alias: Name,
    },
    /// The record is the one that the writer calls `alias`, in another namespace.
    Move {
        record: TypeId,
        alias: Name,
    },
    Misfit(Misfit),
    /// The field's default belongs to this branch of its union.
    LaterBranch {
        record: TypeId,
        field: usize,
        branch: usize,
    },
    MisplacedLogicalType {
        record: TypeId,
        field: usize,
    },
    /// Nothing short of undoing the change fixes it.
    Other,
}
