//! The ways in which a value can satisfy a schema: one for each choice of branches and conditions.

use super::meaning::{Types, flattened};
use crate::formats::json_schema::graph::Sub;
use crate::formats::json_schema::keyword::Keyword;

const MOST_SHAPES: usize = 128;
const MOST_CHOICES: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Shape<'a> {
    /// The schemas whose own keywords apply.
    pub(super) subs: Vec<Sub<'a>>,
    /// Schemas that must not accept the value.
    pub(super) avoided: Vec<Sub<'a>>,
    /// Properties that must be there, for their dependent schemas to apply.
    pub(super) present: Vec<&'a str>,
}

impl<'a> Shape<'a> {
    pub(super) fn all_of(subs: &[Sub<'a>]) -> Vec<Self> {
        let mut shapes = Vec::new();
        let mut tries = MOST_SHAPES * MOST_CHOICES;
        Self { subs: flattened(subs), ..Self::default() }.choose(0, 0, &mut shapes, &mut tries);
        shapes
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        Self {
            subs: [&self.subs[..], &other.subs].concat(),
            avoided: [&self.avoided[..], &other.avoided].concat(),
            present: [&self.present[..], &other.present].concat(),
        }
    }

    pub(super) fn types(&self) -> Types {
        Types::common(&self.subs)
    }

    pub(super) fn numbers(&self, keyword: Keyword) -> impl Iterator<Item = f64> {
        self.subs.iter().filter_map(move |sub| sub.number(keyword))
    }

    /// The strictest lower bound on a count.
    pub(super) fn least(&self, keyword: Keyword) -> usize {
        self.numbers(keyword).fold(0.0, f64::max) as usize
    }

    fn with(&self, sub: Option<Sub<'a>>) -> Self {
        let subs = flattened(&self.subs.iter().copied().chain(sub).collect::<Vec<_>>());
        Self { subs, ..self.clone() }
    }

    /// Makes every choice that is left, counting through the entries of all of its schemas from `next`.
    fn choose(mut self, next: usize, made: usize, shapes: &mut Vec<Self>, tries: &mut usize) {
        use Keyword::*;
        *tries = tries.saturating_sub(1);
        if !self.types().meets(Types::ALL) {
            return;
        }
        let entries = self
            .subs
            .iter()
            .flat_map(|&sub| sub.get().entries.iter().map(move |entry| (sub, entry.keyword)));
        let is_open = |&(_, (sub, keyword)): &(usize, (Sub<'_>, Keyword))| {
            matches!(keyword, If | DependentSchemas)
                || matches!(keyword, AnyOf | OneOf) && !has_chosen(&self.subs, sub, keyword)
        };
        let Some((index, (sub, keyword))) =
            entries.enumerate().skip(next).find(is_open).filter(|_| made < MOST_CHOICES)
        else {
            self.avoided.extend(self.subs.iter().filter_map(|sub| sub.child(Not)));
            return shapes.push(self);
        };
        let options: Box<dyn Iterator<Item = Self>> = match keyword {
            If => {
                let mut otherwise = self.with(sub.child(Else));
                otherwise.avoided.extend(sub.child(If));
                Box::new([self.with(sub.child(If)).with(sub.child(Then)), otherwise].into_iter())
            }
            DependentSchemas => {
                Box::new(std::iter::once(self.clone()).chain(sub.named(keyword).map(|(name, schema)| {
                    let mut shape = self.with(Some(schema));
                    shape.present.push(name);
                    shape
                })))
            }
            _ => Box::new(sub.branches(keyword).map(|branch| self.with(Some(branch)))),
        };
        for option in options {
            if shapes.len() >= MOST_SHAPES || *tries == 0 {
                break;
            }
            option.choose(index + 1, made + 1, shapes, tries);
        }
    }
}

/// Whether `flat` holds one of the branches that `union` has under `keyword`.
pub(super) fn has_chosen(flat: &[Sub<'_>], union: Sub<'_>, keyword: Keyword) -> bool {
    flat.iter()
        .filter_map(|sub| sub.parent())
        .any(|(parent, entry, _)| parent == union && entry.keyword == keyword)
}
