//! What a candidate raises against its earlier versions. Here reader and writer become old and new.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::judged::{Judged, Raised};
use super::{key_schema, wire};
use crate::base::finding::{Finding, Found, Side};
use crate::base::mode::{Direction, Mode};
use crate::base::parallel;
use crate::base::verdict::PairResult;
use crate::base::{Location, Profile};
use crate::formats::{Cause, Pair, Schema};
use crate::rules::{self, Class, Level, Rule};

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
        let pair = self.pair(direction, candidate, self.earlier[age].schema());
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
        let (raised, mut results) = newest_of_each(self.earlier.len().min(versions), compare)?;
        let raised = self.with_lints(candidate, raised);
        // Under `wire`, what only the history shows fails its pair like any other hazard.
        let hazards = raised
            .iter()
            .filter(|raised| raised.finding.rule == rules::protobuf::NUMBER_REUSED);
        for reused in hazards.filter(|raised| raised.default_level == Level::Error) {
            if let Some(result) = reused.age.and_then(|age| results.get_mut(age)) {
                *result = PairResult { backward: false, forward: false };
            }
        }
        Ok((raised, results))
    }

    /// What [`Self::review`] raises, without the comparisons that only other modes' verdicts need.
    pub(super) fn findings_of(&self, candidate: &Schema, versions: usize) -> Result<Vec<Raised>, Box<Finding>> {
        let compare = |age: usize| {
            let mut raised = Vec::new();
            for direction in Direction::BOTH {
                if self.requirements.reaches(direction, age) {
                    raised.extend(self.review_pair(candidate, age, direction)?.1);
                }
            }
            Ok((raised, ()))
        };
        let (raised, _) = newest_of_each(self.earlier.len().min(versions), compare)?;
        Ok(self.with_lints(candidate, raised))
    }

    /// How many of the earlier versions the mode looks at.
    pub(super) fn versions_reached(&self) -> usize {
        let is_transitive = self.requirements.modes().any(Mode::is_transitive);
        if is_transitive { self.earlier.len() } else { self.earlier.len().min(1) }
    }

    /// The two versions that `raised` is about. A lint of a new subject has the candidate on both sides.
    pub(super) fn pair_of(&self, raised: &Raised) -> Option<Pair<'_, Schema>> {
        let candidate = self.candidate.as_ref()?.schema();
        let older = match self.earlier.get(raised.age.unwrap_or(0)) {
            Some(older) if older.schema().format() == candidate.format() => older.schema(),
            _ => candidate,
        };
        Some(self.pair(raised.direction.unwrap_or(Direction::Backward), candidate, older))
    }

    fn with_lints(&self, candidate: &Schema, mut raised: Vec<Raised>) -> Vec<Raised> {
        let mut lints = self.new_lints(candidate);
        lints.extend(self.lints_from_history(candidate));
        lints.extend(self.key_hazard(candidate));
        // A lint that a pair has shown already, with its witness, is not told again.
        if !lints.is_empty() {
            let shown: HashSet<_> = raised.iter().map(|raised| raised.finding.identity()).collect();
            lints.retain(|lint| !shown.contains(&lint.finding.identity()));
        }
        raised.extend(lints);
        raised
    }

    /// Only those that this change introduces.
    fn new_lints(&self, candidate: &Schema) -> Vec<Raised> {
        let mut lints = candidate.lints();
        if lints.is_empty() {
            return Vec::new();
        }
        if let Some(previous) = self.earlier.first() {
            let old = previous.schema().lints();
            let by_name: HashSet<_> = old.iter().map(|lint| lint.finding.identity()).collect();
            let by_route: HashSet<_> = old.iter().filter_map(|lint| route_of(&lint.finding)).collect();
            lints.retain(|lint| {
                let is_on_old_route = route_of(&lint.finding).is_some_and(|route| by_route.contains(&route));
                !by_name.contains(&lint.finding.identity()) && !is_on_old_route
            });
        } else {
            let main = &candidate.main().path;
            lints.retain(|lint| lint.finding.marks.iter().any(|mark| mark.at.source.path == *main));
        }
        lints.into_iter().map(|lint| Raised::new(lint, None, None)).collect()
    }

    /// What shows only beside earlier versions, such as a reused field number.
    fn lints_from_history(&self, candidate: &Schema) -> Vec<Raised> {
        if self.requirements.modes().all(|mode| mode == Mode::None) {
            return Vec::new();
        }
        let earlier: Vec<&Schema> = self.earlier.iter().map(|older| older.schema()).collect();
        let mut raised = Vec::new();
        for lint in candidate.lints_since(&earlier) {
            let old_mark = lint.finding.marks.iter().find(|mark| mark.side == Some(Side::Writer));
            let age = old_mark.and_then(|mark| {
                let holds_mark =
                    |schema: &&Schema| schema.sources().iter().any(|file| Arc::ptr_eq(file, &mark.at.source));
                earlier.iter().position(holds_mark)
            });
            let direction = (lint.finding.rule.class == Class::Hazard).then_some(Direction::Backward);
            let age = age.unwrap_or(0);
            let mut lint = Raised::new(lint, direction, Some(age));
            let is_reached = Direction::BOTH.into_iter().any(|way| self.requirements.reaches(way, age));
            if self.requirements.profile == Profile::Wire && is_reached {
                lint.default_level = wire::hazard_level(&lint.finding);
            }
            raised.push(lint);
        }
        raised
    }

    fn key_hazard(&self, candidate: &Schema) -> Option<Raised> {
        let previous = self.earlier.first()?.schema();
        let finding = key_schema::hazard(&self.subject, self.requirements, candidate, previous)?;
        Some(Raised { age: Some(0), ..finding.into() })
    }

    pub(super) fn mark_inherited(&mut self) {
        let older_pair = |raised: &Raised| match (raised.direction, raised.age) {
            (Some(direction), Some(age @ 1..)) => Some((direction, age)),
            _ => None,
        };
        // Hazards cost a witness each, so they are sought only where the candidate has one.
        let mut has_hazard = BTreeMap::<(Direction, usize), bool>::new();
        for raised in &self.raised {
            if let Some(pair) = older_pair(raised) {
                *has_hazard.entry(pair).or_default() |= raised.finding.rule.class != Class::Rejection;
            }
        }
        let of_previous = parallel::map_quick(has_hazard, |((direction, age), has_hazard)| {
            let pair = self.pair(direction, self.earlier[0].schema(), self.earlier[age].schema());
            let mut conflicts = rejections(pair).unwrap_or_default();
            if has_hazard {
                conflicts = pair.with_hazards(conflicts);
            }
            let identities: HashSet<_> = conflicts.iter().map(|conflict| owned_identity(&conflict.finding)).collect();
            ((direction, age), identities)
        });
        let of_previous: HashMap<_, _> = of_previous.into_iter().collect();
        for raised in &mut self.raised {
            let known = older_pair(raised).map(|pair| &of_previous[&pair]);
            raised.inherited = known.is_some_and(|known| known.contains(&owned_identity(&raised.finding)));
        }
    }

    /// A hazard says nothing new where the registry rejects the same edit the other way round.
    pub(super) fn drop_hazards_covered_by_rejections(&mut self) {
        let mut raised = std::mem::take(&mut self.raised);
        let mut rejected = HashMap::default();
        for rejection in raised.iter().filter(|raised| raised.finding.rule.class == Class::Rejection) {
            rejected.insert((rejection.finding.schema_path.to_string(), rejection.direction), self.level(rejection));
        }
        raised.retain(|hazard| {
            let covers = |direction: Direction| {
                let level = rejected.get(&(hazard.finding.schema_path.to_string(), Some(direction)));
                Some(direction) != hazard.direction && level.is_some_and(|&level| level >= self.level(hazard))
            };
            let is_about_an_edit =
                hazard.finding.rule.class == Class::Hazard && hazard.finding.rule != rules::schema::KEY_CHANGED;
            !is_about_an_edit || !Direction::BOTH.into_iter().any(covers)
        });
        self.raised = raised;
    }
}

fn owned_identity(finding: &Finding) -> (Rule, String, String) {
    let (rule, path, detail) = finding.identity();
    (rule, path.to_owned(), detail.to_owned())
}

/// Identifies a lint by the fields that lead to it, which stay the same when a record on the way is renamed.
fn route_of(finding: &Finding) -> Option<(Rule, String, &str)> {
    let route = finding.schema_path.data_path();
    if route.is_empty() {
        None
    } else {
        Some((finding.rule, route, &finding.detail))
    }
}

/// Has `compare` go through so many `versions`, and keeps each problem once, against the newest version that shows it.
/// Most versions repeat the problems of the one before, so they are taken a few at a time and the repeats let go.
fn newest_of_each<T: Send>(
    versions: usize,
    compare: impl Fn(usize) -> Result<(Vec<Raised>, T), Box<Finding>> + Sync,
) -> Result<(Vec<Raised>, Vec<T>), Box<Finding>> {
    const AT_A_TIME: usize = 32;
    let (mut kept, mut results, mut first_ages) = (Vec::new(), Vec::new(), HashMap::default());
    for first in (0..versions).step_by(AT_A_TIME) {
        for compared in parallel::map_quick(first..versions.min(first + AT_A_TIME), &compare) {
            let (raised, result) = compared?;
            results.push(result);
            kept.extend(raised.into_iter().filter(|raised| {
                let key = (raised.direction, owned_identity(&raised.finding));
                *first_ages.entry(key).or_insert(raised.age) == raised.age
            }));
        }
    }
    Ok((kept, results))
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
