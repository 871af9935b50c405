//! A message after some steps, told in terms of the old one. What no step has touched stays a single leaf.

use super::model::Model;
use super::place::{Condition, Hop, Leaf, Place};
use crate::base::{Name, Value};
use crate::formats::structure::{Form, PartId};

#[derive(Clone)]
pub(super) enum Draft {
    Absent,
    Constant {
        value: Value,
        /// The position of the step that made it up. `None` where it stands for a value that was sent.
        step: Option<usize>,
    },
    Old(Leaf),
    Record(Record),
    /// A list or map. `item` refers to nothing outside the item.
    Items {
        source: Leaf,
        item: Box<Draft>,
    },
    /// The first whose condition holds.
    Cases(Vec<(Condition, Draft)>),
}

#[derive(Clone, Default)]
pub(super) struct Record {
    pub(super) members: Vec<Member>,
    /// `None` for a record that a step made.
    pub(super) source: Option<Leaf>,
}

#[derive(Clone)]
pub(super) struct Member {
    pub(super) name: Name,
    /// Protobuf's, until a step moves the field.
    pub(super) number: Option<i32>,
    pub(super) draft: Draft,
}

impl Draft {
    /// One level of an old value. `None` for a scalar.
    pub(super) fn open(leaf: &Leaf, old: &Model<'_>) -> Option<Self> {
        let inner = |place: Place, part: PartId| Self::Old(Leaf::new(place, part));
        Some(match &old.part(leaf.part).form {
            Form::Any | Form::Scalar(_) | Form::Symbols(_) => return None,
            Form::List(item) | Form::Map(item) => {
                Self::Items { source: leaf.clone(), item: Box::new(inner(leaf.place.then(Hop::Item), *item)) }
            }
            Form::Union(branches) => {
                let case = |(position, &part): (usize, &PartId)| {
                    let place = leaf.place.then(Hop::Branch { position, part });
                    (Condition::InBranch(place.clone()), inner(place, part))
                };
                Self::Cases(branches.iter().enumerate().map(case).collect())
            }
            Form::Record(fields) => {
                let members = fields.iter().map(|field| {
                    let place = leaf.place.field(field);
                    let mut draft = inner(place.clone(), field.part);
                    if !field.is_always_sent {
                        let absent = (Condition::Absent(place.clone()), Self::Absent);
                        draft = Self::Cases(vec![absent, (Condition::Present(place), draft)]);
                    }
                    Member { name: field.name.clone(), number: field.number, draft }
                });
                Self::Record(Record { members: members.collect(), source: Some(leaf.clone()) })
            }
        })
    }

    /// Whether leaving it out would lose something that was sent.
    pub(super) fn holds_data(&self, old: &Model<'_>) -> bool {
        match self {
            Self::Absent => false,
            Self::Constant { step, .. } => step.is_none(),
            Self::Old(leaf) => !old.is_null(leaf.part),
            Self::Record(record) => record.members.iter().any(|member| member.draft.holds_data(old)),
            Self::Items { .. } => true,
            Self::Cases(cases) => cases.iter().any(|(_, draft)| draft.holds_data(old)),
        }
    }

    /// The drafts directly inside it.
    pub(super) fn children(&self) -> Vec<&Self> {
        match self {
            Self::Absent | Self::Constant { .. } | Self::Old(_) => Vec::new(),
            Self::Record(record) => record.members.iter().map(|member| &member.draft).collect(),
            Self::Items { item, .. } => vec![item],
            Self::Cases(cases) => cases.iter().map(|(_, draft)| draft).collect(),
        }
    }

    /// The first old value that it is made of, other than null.
    pub(super) fn first_leaf(&self, old: &Model<'_>) -> Option<&Leaf> {
        match self {
            Self::Old(leaf) => (!old.is_null(leaf.part)).then_some(leaf),
            Self::Items { source, .. } => Some(source),
            _ => self.children().into_iter().find_map(|child| child.first_leaf(old)),
        }
    }
}

impl Record {
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.members.iter().position(|member| &*member.name == name)
    }

    pub(super) fn push(&mut self, name: &Name, draft: Draft) {
        self.members.push(Member { name: name.clone(), number: None, draft });
    }
}
