//! What a candidate raises against its earlier versions. Here alone, reader and writer become old and new.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::judge::Judged;
use super::wire;
use crate::base::finding::{Finding, Found, Side};
use crate::base::mode::{Direction, Mode};
use crate::base::parallel;
use crate::base::verdict::PairResult;
use crate::base::{Location, Profile};
use crate::formats::{Cause, Pair, Schema};
use crate::rules::{self, Class, Level, Rule};

pub(super) struct Raised {
    pub(super) finding: Finding,
    pub(super) cause: Cause,
    pub(super) direction: Option<Direction>,
    /// The age of the version that it is against.
    pub(super) age: Option<usize>,
    /// The previous version has the same conflict with that older one.
    pub(super) inherited: bool,
    /// Its level under the profile, unless the config sets another.
    pub(super) default_level: Level,
}

impl From<Finding> for Raised {
    fn from(finding: Finding) -> Self {
        Self::new(Found { finding, cause: Cause::Other }, None, None)
    }
}

impl Raised {
    fn new(Found { finding, cause }: Found<Cause>, direction: Option<Direction>, age: Option<usize>) -> Self {
        Self { default_level: finding.rule.level, finding, cause, direction, age, inherited: false }
    }

    /// What stays the same when the candidate is edited elsewhere.
    pub(super) fn key(&self) -> (Option<Direction>, (Rule, &str, &str)) {
        (self.direction, self.finding.identity())
    }
}

impl Judged {
    pub(super) fn level(&self, raised: &Raised) -> Level {
        self.subject
            .settings
            .configured_level(raised.finding.rule)
            .unwrap_or(raised.default_level)
    }

    /// Whether `candidate` passes in `direction` against the version of `age`, and what that raises in the mode.
    fn review_pair(
        &self,
        candidate: &Schema,
        age: usize,
        direction: Direction,
    ) -> Result<(bool, Vec<Raised>), Box<Finding>> {
        let pair = self.pair(direction, candidate, &self.earlier[age].schema);
        let rejected = rejections(pair)?;
        let is_in_mode = self.requirements.reaches(direction, age);
        let raise = |found| Raised::new(found, Some(direction), Some(age));
        if self.requirements.profile != Profile::Wire {
            let passes = rejected.is_empty();
            let findings = if is_in_mode { pair.with_hazards(rejected) } else { Vec::new() };
            return Ok((passes, findings.into_iter().map(raise).collect()));
        }
        let findings = pair.with_hazards(rejected);
        let levels = wire::levels(pair, &findings, self.requirements);
        let passes = !levels.contains(&Level::Error);
        if !is_in_mode {
            return Ok((passes, Vec::new()));
        }
        let raised = findings
            .into_iter()
            .zip(levels)
            .map(|(found, default_level)| Raised { default_level, ..raise(found) });
        Ok((passes, raised.collect()))
    }

    pub(super) fn pair<'a>(&self, direction: Direction, newer: &'a Schema, older: &'a Schema) -> Pair<'a, Schema> {
        let (profile, policy) = wire::format_settings(self.requirements);
        match direction {
            Direction::Backward => Pair { reader: newer, writer: older, candidate: Side::Reader, policy, profile },
            Direction::Forward => Pair { reader: older, writer: newer, candidate: Side::Writer, policy, profile },
        }
    }

    /// What `candidate` raises under the subject's requirements, and how it fares against each of the newest `versions`.
    /// A problem with several versions is raised once, against the newest.
    pub(super) fn review(
        &self,
        candidate: &Schema,
        versions: usize,
    ) -> Result<(Vec<Raised>, Vec<PairResult>), Box<Finding>> {
        let compare = |age: usize| {
            let (backward, mut raised) = self.review_pair(candidate, age, Direction::Backward)?;
            let (forward, raised_forward) = self.review_pair(candidate, age, Direction::Forward)?;
            raised.extend(raised_forward);
            Ok((raised, PairResult { backward, forward }))
        };
        let compared = parallel::map_quick(0..self.earlier.len().min(versions), compare);
        let (by_age, results): (Vec<_>, Vec<_>) = compared.into_iter().collect::<Result<_, Box<Finding>>>()?;
        let mut raised = newest_of_each(by_age);
        // A lint that a pair has shown already, with its witness, is not told again.
        let mut lints = self.lints(candidate);
        if !lints.is_empty() {
            let shown: HashSet<_> = raised.iter().map(|own| own.finding.identity()).collect();
            lints.retain(|lint| !shown.contains(&lint.finding.identity()));
        }
        raised.extend(lints);
        Ok((raised, results))
    }

    /// Only what this change introduces.
    fn lints(&self, candidate: &Schema) -> Vec<Raised> {
        let mut lints = candidate.lints();
        match self.earlier.first().filter(|_| !lints.is_empty()) {
            Some(previous) => {
                let old = previous.schema.lints();
                let old: HashSet<_> = old.iter().map(|found| found.finding.identity()).collect();
                lints.retain(|found| !old.contains(&found.finding.identity()));
            }
            None => lints.retain(|found| {
                found
                    .finding
                    .marks
                    .iter()
                    .any(|mark| mark.at.source.path == candidate.main().path)
            }),
        }
        let mut raised: Vec<Raised> = lints.into_iter().map(|found| Raised::new(found, None, None)).collect();
        if self.requirements.modes().any(|mode| mode != Mode::None) {
            let earlier: Vec<&Schema> = self.earlier.iter().map(|older| &older.schema).collect();
            raised.extend(candidate.lints_since(&earlier).into_iter().map(|found| {
                let old_source = found
                    .finding
                    .marks
                    .iter()
                    .find(|mark| mark.side == Some(Side::Writer))
                    .map(|mark| &mark.at.source);
                let holds = |schema: &&Schema| {
                    schema
                        .sources()
                        .iter()
                        .any(|own| old_source.is_some_and(|old| std::sync::Arc::ptr_eq(own, old)))
                };
                let direction = (found.finding.rule.class == Class::Hazard).then_some(Direction::Backward);
                let age = earlier.iter().position(holds).unwrap_or(0);
                Raised::new(found, direction, Some(age))
            }));
        }
        raised
    }

    pub(super) fn mark_inherited(&mut self) {
        let older = |own: &Raised| own.direction.zip(own.age).filter(|&(_, age)| age > 0);
        let pairs: BTreeSet<(Direction, usize)> = self.raised.iter().filter_map(older).collect();
        let of_previous = parallel::map_quick(pairs.iter().copied(), |(direction, age)| {
            let pair = self.pair(direction, &self.earlier[0].schema, &self.earlier[age].schema);
            let found = pair.with_hazards(rejections(pair).unwrap_or_default()).into_iter();
            found
                .map(|Found { finding, .. }| (finding.rule, finding.path, finding.detail))
                .collect::<HashSet<_>>()
        });
        let of_previous: HashMap<_, _> = pairs.into_iter().zip(of_previous).collect();
        for own in &mut self.raised {
            let Finding { rule, path, detail, .. } = &own.finding;
            let known = older(own).map(|pair| &of_previous[&pair]);
            own.inherited = known.is_some_and(|known| known.contains(&(*rule, path.clone(), detail.clone())));
        }
    }

    /// A hazard says nothing new where the registry rejects the same edit the other way round.
    pub(super) fn drop_second_accounts(&mut self) {
        let settings = &self.subject.settings;
        let level = |own: &Raised| settings.configured_level(own.finding.rule).unwrap_or(own.default_level);
        let rejections = self.raised.iter().filter(|own| own.finding.rule.class == Class::Rejection);
        let rejected: HashMap<_, _> = rejections
            .map(|own| ((own.finding.path.clone(), own.direction), level(own)))
            .collect();
        self.raised.retain(|own| {
            let mut others = Direction::BOTH.into_iter().map(Some).filter(|&other| other != own.direction);
            own.finding.rule.class != Class::Hazard
                || !others.any(|other| {
                    rejected
                        .get(&(own.finding.path.clone(), other))
                        .is_some_and(|&theirs| theirs >= level(own))
                })
        });
    }
}

/// `by_age` holds what each version raised, newest first.
fn newest_of_each(by_age: Vec<Vec<Raised>>) -> Vec<Raised> {
    let mut first_ages = HashMap::default();
    let is_first = by_age
        .iter()
        .flatten()
        .map(|own| *first_ages.entry(own.key()).or_insert(own.age) == own.age);
    let is_first: Vec<bool> = is_first.collect();
    by_age
        .into_iter()
        .flatten()
        .zip(is_first)
        .filter_map(|(own, is_first)| is_first.then_some(own))
        .collect()
}

fn rejections(pair: Pair<'_, Schema>) -> Result<Vec<Found<Cause>>, Box<Finding>> {
    pair.rejections().unwrap_or_else(|| {
        let (reader, writer) = (pair.reader.format(), pair.writer.format());
        let finding = Finding::new(
            rules::schema::FORMAT_CHANGED,
            "",
            format!("reader format {reader} cannot read writer format {writer}"),
        )
        .reader(top_of(pair.reader), reader.to_string())
        .writer(top_of(pair.writer), writer.to_string())
        .help("a subject keeps its format; use a new subject for the new one");
        Ok(vec![Found { finding, cause: Cause::Other }])
    })
}

pub(super) fn top_of(schema: &Schema) -> Location {
    schema.main().at(schema.main().line(1))
}
