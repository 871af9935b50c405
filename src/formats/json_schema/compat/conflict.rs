//! What a comparison objects to, before it is put into words.

use foldhash::HashSet;

use super::tree::NodeRef;
use crate::base::{Both, SchemaPath};
use crate::formats::json_schema::model::graph::{Id, SubschemaRef};
use crate::formats::json_schema::model::naming::without_branches;
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::Keyword;
use crate::rules::json::Code;

/// One edit, seen from the writer to the reader.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Conflict {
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

/// The part of the reader's subschema that a conflict is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aspect {
    Whole,
    Keyword(Keyword),
    /// What it applies to one property or item, and that it requires the property.
    Member(Step),
    Requirement(Box<str>),
}

impl Conflict {
    pub(crate) fn aspect(&self) -> Aspect {
        match self {
            Self::Type | Self::AlternativeRemoved | Self::Combinator | Self::Throws(_) => Aspect::Whole,
            Self::Keyword(Keyword::MinContains | Keyword::MaxContains) => Aspect::Keyword(Keyword::Contains),
            Self::PartAdded(Keyword::Then | Keyword::Else) => Aspect::Keyword(Keyword::If),
            Self::Keyword(keyword) | Self::PartAdded(keyword) | Self::Dependency(keyword, _) => {
                Aspect::Keyword(*keyword)
            }
            Self::Required(name) => Aspect::Requirement(name.clone()),
            Self::AddedToOpen(step)
            | Self::AddedUncovered(step)
            | Self::RemovedFromClosed(step)
            | Self::RemovedUncovered(step) => Aspect::Member(step.clone()),
        }
    }

    /// The path of its finding. `steps` lead from the top of a message to a value of the candidate's `subschema`.
    pub(crate) fn path(&self, subschema: SubschemaRef<'_>, steps: &[Step]) -> SchemaPath {
        let path = subschema.path_from(steps);
        match self.aspect() {
            Aspect::Member(step) => path.then(step.path_step()),
            Aspect::Requirement(name) => path.field(&*name),
            // One side is the union and the other its branch, and the two share only their name.
            Aspect::Whole if *self == Self::AlternativeRemoved => without_branches(&path),
            Aspect::Whole | Aspect::Keyword(_) => path,
        }
    }
}

/// A conflict between two subschemas, with the way from the top of a message to the values that they describe.
#[derive(Clone, Debug)]
pub(crate) struct Rejection {
    pub(crate) conflict: Conflict,
    pub(crate) subschemas: Both<Id>,
    pub(crate) steps: Vec<Step>,
}

/// A conflict as the comparison meets it.
pub(super) struct Mismatch<'a> {
    pub(super) conflict: Conflict,
    pub(super) codes: Vec<Code>,
    pub(super) nodes: Both<NodeRef<'a>>,
    /// A place in the comparison's trail.
    pub(super) trail: Option<usize>,
}

/// Failures form a graph, since a type that is used in many places fails once.
pub(super) enum Failure<'a> {
    Mismatch(Mismatch<'a>),
    Several(Vec<FailureId>),
    /// The registry gives these codes, and keeps quiet about the cause.
    Masked(Vec<Code>, FailureId),
}

pub(super) type FailureId = usize;

pub(super) type Outcome = crate::base::Outcome<FailureId>;

/// Each mismatch under `top`, with the codes under which the registry reports it.
pub(super) fn mismatches<'f, 'a>(failures: &'f [Failure<'a>], top: FailureId) -> Vec<(&'f Mismatch<'a>, &'f [Code])> {
    let (mut mismatches, mut seen) = (Vec::new(), HashSet::default());
    let mut pending: Vec<(FailureId, Option<&[Code]>)> = vec![(top, None)];
    while let Some((id, mask)) = pending.pop() {
        if !seen.insert((id, mask)) {
            continue;
        }
        match &failures[id] {
            Failure::Mismatch(mismatch) => mismatches.push((mismatch, mask.unwrap_or(&mismatch.codes))),
            Failure::Several(inner) => pending.extend(inner.iter().rev().map(|&id| (id, mask))),
            Failure::Masked(codes, inner) => pending.push((*inner, mask.or(Some(codes)))),
        }
    }
    mismatches
}
