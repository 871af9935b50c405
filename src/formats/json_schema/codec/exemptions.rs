//! The parts of a reader that rejections already speak of, and that hazards therefore leave alone.

use foldhash::HashSet;

use crate::formats::json_schema::compat::{Change, Rejection};
use crate::formats::json_schema::model::graph::{Graph, Step, SubschemaRef};
use crate::formats::json_schema::syntax::keyword::Keyword;

#[derive(Default)]
pub(crate) struct Exemptions<'a> {
    schemas: HashSet<SubschemaRef<'a>>,
    keywords: HashSet<(SubschemaRef<'a>, Keyword)>,
    members: HashSet<(SubschemaRef<'a>, Step)>,
    requirements: HashSet<(SubschemaRef<'a>, Box<str>)>,
}

impl<'a> Exemptions<'a> {
    pub(crate) fn new(reader: &'a Graph, rejections: impl Iterator<Item = Rejection>) -> Self {
        let mut exemptions = Self::default();
        for rejection in rejections {
            let sub = reader.sub(rejection.reader);
            match rejection.change {
                Change::Type | Change::AlternativeRemoved | Change::Combinator | Change::Throws(_) => {
                    exemptions.schemas.insert(sub);
                }
                Change::Keyword(Keyword::MinContains | Keyword::MaxContains) => {
                    exemptions.keywords.insert((sub, Keyword::Contains));
                }
                Change::PartAdded(Keyword::Then | Keyword::Else) => {
                    exemptions.keywords.insert((sub, Keyword::If));
                }
                Change::Keyword(keyword) | Change::PartAdded(keyword) | Change::Dependency(keyword, _) => {
                    exemptions.keywords.insert((sub, keyword));
                }
                Change::Required(name) => {
                    exemptions.requirements.insert((sub, name));
                }
                Change::AddedToOpen(step)
                | Change::AddedUncovered(step)
                | Change::RemovedFromClosed(step)
                | Change::RemovedUncovered(step) => {
                    if let Step::Property(name) = &step {
                        exemptions.requirements.insert((sub, name.clone()));
                    }
                    exemptions.members.insert((sub, step));
                }
            }
        }
        exemptions
    }

    pub(crate) fn schema(&self, sub: SubschemaRef<'a>) -> bool {
        self.schemas.contains(&sub)
    }

    pub(crate) fn keyword(&self, sub: SubschemaRef<'a>, keyword: Keyword) -> bool {
        self.keywords.contains(&(sub, keyword))
    }

    pub(crate) fn member(&self, sub: SubschemaRef<'a>, step: Step<&str>) -> bool {
        !self.members.is_empty() && self.members.contains(&(sub, step.owned()))
    }

    pub(crate) fn requirement(&self, sub: SubschemaRef<'a>, name: &str) -> bool {
        !self.requirements.is_empty() && self.requirements.contains(&(sub, name.into()))
    }
}
