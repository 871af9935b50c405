//! The parts of a reader that rejections already speak of. Hazards leave them alone, and a message that fails in
//! one of them is explained by that rejection.

use foldhash::HashMap;

use crate::formats::json_schema::compat::{Aspect, Rejection};
use crate::formats::json_schema::model::graph::{Graph, SubschemaRef};
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::Keyword;

/// Each method gives the position of the first rejection that speaks of the part.
#[derive(Default)]
pub(crate) struct AlreadyRejected<'a>(HashMap<SubschemaRef<'a>, HashMap<Aspect, usize>>);

impl<'a> AlreadyRejected<'a> {
    pub(crate) fn new<'r>(reader: &'a Graph, rejections: impl IntoIterator<Item = &'r Rejection>) -> Self {
        let mut rejected = Self::default();
        for (position, rejection) in rejections.into_iter().enumerate() {
            let aspects = rejected.0.entry(reader.sub(rejection.subschemas.reader)).or_default();
            let aspect = rejection.conflict.aspect();
            if let Aspect::Member(Step::Property(name)) = &aspect {
                aspects.entry(Aspect::Requirement(name.clone())).or_insert(position);
            }
            aspects.entry(aspect).or_insert(position);
        }
        rejected
    }

    pub(crate) fn schema(&self, sub: SubschemaRef<'a>) -> Option<usize> {
        self.0.get(&sub)?.get(&Aspect::Whole).copied()
    }

    pub(crate) fn keyword(&self, sub: SubschemaRef<'a>, keyword: Keyword) -> Option<usize> {
        self.0.get(&sub)?.get(&Aspect::Keyword(keyword)).copied()
    }

    pub(crate) fn member(&self, sub: SubschemaRef<'a>, step: Step<&str>) -> Option<usize> {
        self.0.get(&sub)?.get(&Aspect::Member(step.owned())).copied()
    }

    pub(crate) fn requirement(&self, sub: SubschemaRef<'a>, name: &str) -> Option<usize> {
        self.0.get(&sub)?.get(&Aspect::Requirement(name.into())).copied()
    }
}
