//! The gaps of a migration, ready to show.

use std::sync::Arc;

use foldhash::HashSet;

use super::Migration;
use super::gap::{Gap, GapKind};
use super::place::called;
use super::stream::Tally;
pub(crate) use super::witness::Witness;
use crate::base::{Location, limits};
use crate::rules::Level;

/// What `migrate check` finds.
pub(crate) struct Verdict {
    pub(crate) from: String,
    pub(crate) to: String,
    /// The old record or message.
    pub(crate) type_name: Option<String>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) samples: Option<Tally>,
}

impl Verdict {
    pub(crate) fn count(&self, level: Level) -> usize {
        self.problems.iter().filter(|problem| problem.level == level).count()
    }

    /// A sample that the old schema cannot read is not blamed on the steps, unless no sample could be tried.
    pub(crate) fn passed(&self) -> bool {
        let is_clean = |tally: &Tally| tally.failed == 0 && (tally.migrated > 0 || tally.unreadable == 0);
        self.count(Level::Error) == 0 && self.samples.as_ref().is_none_or(is_clean)
    }
}

pub(crate) struct Problem {
    pub(crate) kind: &'static str,
    pub(crate) level: Level,
    /// As a further step would name the field.
    pub(crate) path: String,
    pub(crate) message: String,
    pub(crate) help: String,
    pub(crate) at: Location,
    /// Whether `at` is in the old schema.
    pub(crate) is_in_old: bool,
    pub(crate) witness: Option<Witness>,
}

impl Migration<'_> {
    /// Errors first.
    pub(crate) fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut seen = HashSet::default();
        for gap in &self.gaps {
            let path = gap.path.join(".");
            let message = format!("{} {}", called(&path), gap.kind.predicate());
            if !seen.insert((gap.level, message.clone())) {
                continue;
            }
            // What could not be proved is an error once a message shows it, so those are always tried.
            let is_unproved = matches!(gap.kind, GapKind::Unproved { .. });
            let witness = if is_unproved || problems.len() < limits::PROVEN_FINDINGS {
                self.witness(gap)
            } else {
                None
            };
            let level = if is_unproved && witness.is_some() { Level::Error } else { gap.level };
            problems.push(Problem {
                kind: gap.kind.name(),
                level,
                path,
                message,
                help: self.help(gap),
                at: gap.at.clone(),
                is_in_old: !self
                    .new
                    .schema
                    .sources()
                    .iter()
                    .any(|source| Arc::ptr_eq(source, &gap.at.source)),
                witness,
            });
        }
        problems.sort_by_key(|problem| std::cmp::Reverse(problem.level));
        problems
    }

    fn help(&self, gap: &Gap) -> String {
        match (&gap.kind, self.remedy(gap)) {
            (GapKind::Lost, Some(step)) => format!("`move` it to its new place, or add {step}"),
            (GapKind::Missing(_), Some(step)) => format!("`move` an old field there, or add a step such as {step}"),
            (_, Some(step)) => format!("add a step such as {step}"),
            (GapKind::Constant { .. }, None) => {
                "give the step a value of the field's new type; for an Avro date or time, its number".to_owned()
            }
            (GapKind::Mismatch { .. } | GapKind::Oneof { .. }, None) => {
                "`move` its content to where it fits, or `drop` it and `set` another value".to_owned()
            }
            _ if gap.is_error() => "widen the new type, or `map` the values".to_owned(),
            _ => "`migrate run` stops at such a message; `--samples FILE` shows whether there are any".to_owned(),
        }
    }
}
