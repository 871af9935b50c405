//! Reading the corpus, and going through it on every core.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;

use schemaward::{Direction, Finding, Format, Level, Mode, Options, Report, Schema};
use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Case {
    pub(super) id: String,
    pub(super) format: Format,
    pub(super) main: String,
    /// Each version's files, oldest first.
    pub(super) versions: Vec<BTreeMap<String, String>>,
    pub(super) expect: Verdicts,
    pub(super) expect_lenient: Option<Verdicts>,
    #[serde(default)]
    pub(super) reasons: BTreeMap<Direction, BTreeSet<String>>,
    pub(super) hazard: Option<bool>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub(super) enum Verdicts {
    Modes(BTreeMap<Mode, bool>),
    /// The word "invalid".
    Invalid(String),
}

impl Verdicts {
    /// `None` for an invalid schema.
    pub(super) fn passes(&self, mode: Mode) -> Option<bool> {
        match self {
            Self::Modes(modes) => modes.get(&mode).copied(),
            Self::Invalid(_) => None,
        }
    }
}

impl Case {
    pub(super) fn compare(&self, options: Options) -> Report {
        let mut schemas = Vec::new();
        for files in &self.versions {
            let main = Schema::new(self.format, &self.main, &files[&self.main]);
            schemas.push(files.iter().fold(main, |schema, (path, text)| schema.with_file(path, text)));
        }
        let (candidate, earlier) = schemas.split_last().unwrap();
        schemaward::compare(earlier, candidate, options).unwrap_or_else(|error| panic!("{}: {error}", self.id))
    }

    pub(super) fn is_valid_pair(&self) -> bool {
        self.versions.len() == 2 && matches!(self.expect, Verdicts::Modes(_))
    }
}

pub(super) fn load(corpus: &str) -> Vec<Case> {
    let lines = std::fs::read_to_string(format!("{}/tests/corpus/{corpus}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The results come in no fixed order.
pub(super) fn in_parallel<T: Send>(cases: &[Case], work: impl Fn(&Case) -> T + Sync) -> Vec<T> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let share = |core: usize| cases.iter().skip(core).step_by(cores).map(&work).collect::<Vec<_>>();
    thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|core| scope.spawn(move || share(core))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    })
}

/// `check` says what is wrong with a case.
pub(super) fn assert_each(cases: &[Case], check: impl Fn(&Case) -> Result<(), String> + Sync) {
    let results = in_parallel(cases, |case| check(case).map_err(|fault| format!("{}: {fault}", case.id)));
    let mut faults: Vec<String> = results.into_iter().filter_map(Result::err).collect();
    faults.sort();
    assert!(!cases.is_empty());
    assert!(faults.is_empty(), "{} of {} cases disagree:\n{}", faults.len(), cases.len(), faults.join("\n"));
}

/// The findings of one level in which the candidate reads.
pub(super) fn backward(report: &Report, level: Level) -> impl Iterator<Item = &Finding> {
    let findings = report.findings.iter();
    findings.filter(move |finding| finding.direction == Some(Direction::Backward) && finding.level == level)
}
