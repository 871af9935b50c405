//! The parts of a reader that rejections already speak of, and that hazards therefore leave alone.

use foldhash::HashSet;

use crate::formats::json_schema::graph::{Graph, Step, Sub};
use crate::formats::json_schema::keyword::Keyword;
use crate::formats::json_schema::registry::{Change, Rejection};

#[derive(Default)]
pub(super) struct Excuses<'a> {
    schemas: HashSet<Sub<'a>>,
    keywords: HashSet<(Sub<'a>, Keyword)>,
    members: HashSet<(Sub<'a>, Step)>,
    requirements: HashSet<(Sub<'a>, Box<str>)>,
}

impl<'a> Excuses<'a> {
    pub(super) fn new(reader: &'a Graph, rejections: impl Iterator<Item = Rejection>) -> Self {
        let mut excuses = Self::default();
        for rejection in rejections {
            let sub = reader.sub(rejection.reader);
            match rejection.change {
                Change::Type | Change::AlternativeRemoved | Change::Combinator | Change::Throws(_) => {
                    excuses.schemas.insert(sub);
                }
                Change::Keyword(Keyword::MinContains | Keyword::MaxContains) => {
                    excuses.keywords.insert((sub, Keyword::Contains));
                }
                Change::PartAdded(Keyword::Then | Keyword::Else) => {
                    excuses.keywords.insert((sub, Keyword::If));
                }
                Change::Keyword(keyword) | Change::PartAdded(keyword) | Change::Dependency(keyword, _) => {
                    excuses.keywords.insert((sub, keyword));
                }
                Change::Required(name) => {
                    excuses.requirements.insert((sub, name));
                }
                Change::AddedToOpen(step)
                | Change::AddedUncovered(step)
                | Change::RemovedFromClosed(step)
                | Change::RemovedUncovered(step) => {
                    if let Step::Property(name) = &step {
                        excuses.requirements.insert((sub, name.clone()));
                    }
                    excuses.members.insert((sub, step));
                }
            }
        }
        excuses
    }

    pub(super) fn schema(&self, sub: Sub<'a>) -> bool {
        self.schemas.contains(&sub)
    }

    pub(super) fn keyword(&self, sub: Sub<'a>, keyword: Keyword) -> bool {
        self.keywords.contains(&(sub, keyword))
    }

    pub(super) fn member(&self, sub: Sub<'a>, step: Step<&str>) -> bool {
        !self.members.is_empty() && self.members.contains(&(sub, step.owned()))
    }

    pub(super) fn requirement(&self, sub: Sub<'a>, name: &str) -> bool {
        !self.requirements.is_empty() && self.requirements.contains(&(sub, name.into()))
    }
}
