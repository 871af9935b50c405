//! The ways in which a value can satisfy a schema: one for each choice of branches and conditions.

use super::cases::has_chosen;
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::meaning::{Types, flattened};
use crate::formats::json_schema::syntax::keyword::Keyword;

const MOST_VARIANTS: usize = 128;
const MOST_CHOICES: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Variant<'a> {
    /// The schemas whose own keywords apply.
    pub(super) subs: Vec<SubschemaRef<'a>>,
    /// Schemas that must not accept the value.
    pub(super) avoided: Vec<SubschemaRef<'a>>,
    /// Properties that must be there, for their dependent schemas to apply.
    pub(super) present: Vec<&'a str>,
}

impl<'a> Variant<'a> {
    /// `subs` with their conjuncts, and with no choice made.
    pub(super) fn of(subs: &[SubschemaRef<'a>]) -> Self {
        Self { subs: flattened(subs), ..Self::default() }
    }

    pub(super) fn all_of(subs: &[SubschemaRef<'a>]) -> Vec<Self> {
        let mut variants = Vec::new();
        let mut tries = MOST_VARIANTS * MOST_CHOICES;
        Self::of(subs).choose(0, 0, &mut variants, &mut tries);
        variants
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

    pub(super) fn declared_names(&self) -> impl Iterator<Item = &'a str> {
        self.subs
            .iter()
            .flat_map(|sub| sub.named(Keyword::Properties))
            .map(|(name, _)| name)
    }

    pub(super) fn required_names(&self) -> impl Iterator<Item = &'a str> {
        self.subs.iter().flat_map(|sub| sub.required()).map(|row| &*row.name)
    }

    pub(super) fn declares(&self, name: &str) -> bool {
        self.subs.iter().any(|sub| sub.property(name).is_some())
    }

    /// The schemas that it has under `keyword`.
    pub(super) fn children(&self, keyword: Keyword) -> Vec<SubschemaRef<'a>> {
        self.subs.iter().filter_map(|sub| sub.child(keyword)).collect()
    }

    pub(super) fn numbers(&self, keyword: Keyword) -> impl Iterator<Item = f64> {
        self.subs.iter().filter_map(move |sub| sub.number(keyword))
    }

    /// The strictest lower bound on a count.
    pub(super) fn least(&self, keyword: Keyword) -> usize {
        self.numbers(keyword).fold(0.0, f64::max) as usize
    }

    fn with(&self, sub: Option<SubschemaRef<'a>>) -> Self {
        let subs = flattened(&self.subs.iter().copied().chain(sub).collect::<Vec<_>>());
        Self { subs, ..self.clone() }
    }

    /// Makes every choice that is left, counting through the entries of all of its schemas from `next`.
    fn choose(mut self, next: usize, made: usize, variants: &mut Vec<Self>, tries: &mut usize) {
        use Keyword::*;
        *tries = tries.saturating_sub(1);
        if !self.types().meets(Types::ALL) {
            return;
        }
        let entries = self
            .subs
            .iter()
            .flat_map(|&sub| sub.get().entries.iter().map(move |entry| (sub, entry.keyword)));
        let is_open = |&(_, (sub, keyword)): &(usize, (SubschemaRef<'_>, Keyword))| {
            matches!(keyword, If | DependentSchemas)
                || matches!(keyword, AnyOf | OneOf) && !has_chosen(&self.subs, sub, keyword)
        };
        let open = if made < MOST_CHOICES {
            entries.enumerate().skip(next).find(is_open)
        } else {
            None
        };
        let Some((index, (sub, keyword))) = open else {
            self.avoided.extend(self.children(Not));
            return variants.push(self);
        };
        let options: Box<dyn Iterator<Item = Self>> = match keyword {
            If => {
                let mut otherwise = self.with(sub.child(Else));
                otherwise.avoided.extend(sub.child(If));
                Box::new([self.with(sub.child(If)).with(sub.child(Then)), otherwise].into_iter())
            }
            DependentSchemas => {
                Box::new(std::iter::once(self.clone()).chain(sub.named(keyword).map(|(name, schema)| {
                    let mut variant = self.with(Some(schema));
                    variant.present.push(name);
                    variant
                })))
            }
            _ => Box::new(sub.branches(keyword).map(|branch| self.with(Some(branch)))),
        };
        for option in options {
            if variants.len() >= MOST_VARIANTS || *tries == 0 {
                break;
            }
            option.choose(index + 1, made + 1, variants, tries);
        }
    }
}
