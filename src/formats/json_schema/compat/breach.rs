//! What a comparison objects to, before it is put into words.

use foldhash::HashSet;

use super::tree::NodeRef;
use crate::formats::json_schema::model::graph::{Id, Step};
use crate::formats::json_schema::syntax::keyword::Keyword;

pub(super) type Code = &'static str;

/// The codes that the lenient policy lets pass.
pub(super) const FORGIVEN: [Code; 9] = [
    "ADDITIONAL_PROPERTIES_REMOVED",
    "ADDITIONAL_PROPERTIES_NARROWED",
    "UNEVALUATED_PROPERTIES_REMOVED",
    "UNEVALUATED_PROPERTIES_NARROWED",
    "OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL",
    "REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL",
    "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL",
    "PROPERTY_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
    "PROPERTY_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
];

/// One edit, seen from the writer to the reader.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Change {
    Type,
    /// The reader adds or tightens this keyword.
    Keyword(Keyword),
    /// The reader has a part with this keyword that the writer lacks.
    PartAdded(Keyword),
    /// The writer's side is a branch that no branch of the reader's answers.
    AlternativeRemoved,
    /// The two combine their branches differently.
    Combinator,
    /// Only the reader declares this property or slot, and the writer left it open.
    AddedToOpen(Step),
    /// Only the reader declares it, and the writer has another schema for it.
    AddedUncovered(Step),
    RemovedFromClosed(Step),
    RemovedUncovered(Step),
    Required(Box<str>),
    Dependency(Keyword, Box<str>),
    /// The registry gives no verdict.
    Throws(Trigger),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Trigger {
    NullConstant,
    ExclusiveMaximumLowered,
    FractionalMultiple,
    ConnectType,
    EndlessUnion,
    MixedDependencies,
    RecursiveDefinitions,
}

/// A change between two subschemas, with the way from the top of a message to the values that they describe.
#[derive(Clone, Debug)]
pub(crate) struct Rejection {
    pub(crate) change: Change,
    pub(crate) writer: Id,
    pub(crate) reader: Id,
    pub(crate) steps: Vec<Step>,
}

pub(super) struct Breach<'a> {
    pub(super) change: Change,
    pub(super) codes: Vec<Code>,
    pub(super) writer: NodeRef<'a>,
    pub(super) reader: NodeRef<'a>,
    /// A place in the comparison's trail.
    pub(super) trail: Option<usize>,
}

/// Failures form a graph, since a type that is used in many places fails once.
pub(super) enum Failure<'a> {
    Breach(Breach<'a>),
    Several(Vec<FailureId>),
    /// The registry gives these codes, and keeps quiet about the cause.
    Masked(Vec<Code>, FailureId),
}

pub(super) type FailureId = usize;

/// `None` is a pass.
pub(super) type Outcome = Option<FailureId>;

/// Each breach under `top`, with the codes under which the registry reports it.
pub(super) fn breaches<'f, 'a>(failures: &'f [Failure<'a>], top: FailureId) -> Vec<(&'f Breach<'a>, &'f [Code])> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    let mut pending: Vec<(FailureId, Option<&[Code]>)> = vec![(top, None)];
    while let Some((id, mask)) = pending.pop() {
        if !seen.insert((id, mask)) {
            continue;
        }
        match &failures[id] {
            Failure::Breach(breach) => found.push((breach, mask.unwrap_or(&breach.codes))),
            Failure::Several(inner) => pending.extend(inner.iter().rev().map(|&id| (id, mask))),
            Failure::Masked(codes, inner) => pending.push((*inner, mask.or(Some(codes)))),
        }
    }
    found
}
