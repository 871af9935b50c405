//! The registry's test of a reader against a writer, quirks included. Nothing else decides a verdict.

use std::rc::Rc;

use foldhash::HashMap;

use crate::base::limits;
use crate::formats::avro::Versions;
use crate::formats::avro::model::resolution::{self, Fault, Outcome};
use crate::formats::avro::model::trail::{Step, Via};
use crate::formats::avro::model::{Kind, Slot, TypeId};

/// A set of the registry's codes.
#[derive(Clone, Copy, Default)]
pub(super) struct Codes(u8);

impl Codes {
    const NAMES: [&'static str; 6] = [
        "TYPE_MISMATCH",
        "NAME_MISMATCH",
        "FIXED_SIZE_MISMATCH",
        "MISSING_ENUM_SYMBOLS",
        "READER_FIELD_MISSING_DEFAULT_VALUE",
        "MISSING_UNION_BRANCH",
    ];
    const TYPE: Self = Self(1);
    const NAME: Self = Self(1 << 1);
    const SIZE: Self = Self(1 << 2);
    const SYMBOLS: Self = Self(1 << 3);
    const DEFAULT: Self = Self(1 << 4);
    pub(super) const BRANCH: Self = Self(1 << 5);

    fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMES
            .into_iter()
            .enumerate()
            .filter(move |(bit, _)| self.0 >> bit & 1 == 1)
            .map(|(_, name)| name)
    }
}

/// Why one pair of types fails. Pairs that are reached in several ways share one.
pub(super) struct Failure {
    pub(super) problems: Vec<Problem>,
    /// All that the registry reports for the pair.
    pub(super) codes: Codes,
}

pub(super) enum Problem {
    Here(Fault, Codes),
    Inside(Step, Rc<Failure>),
}

pub(super) struct Verdict {
    pub(super) failure: Option<Rc<Failure>>,
    /// Quirk: a reader field that matches several times fails the whole test, even in a branch that is only tried.
    /// Each entry is the pair of records, and the field's position.
    pub(super) aborts: Vec<(Slot, Slot, usize)>,
}

/// The reader's type at which the test ran out of steps or depth.
pub(super) struct PastLimit(pub(super) Slot);

pub(super) fn judge(pair: Versions<'_>) -> Result<Verdict, PastLimit> {
    let (results, leaves_traces, tracing_branches, aborts) = Default::default();
    let mut test = Test { pair, results, leaves_traces, tracing_branches, aborts, steps: 0, depth: 0, stopped: None };
    let failure = test.pair(pair.reader.root, pair.writer.root);
    test.stopped
        .map_or(Ok(Verdict { failure, aborts: test.aborts }), |at| Err(PastLimit(at)))
}

struct Test<'a> {
    pair: Versions<'a>,
    results: HashMap<(TypeId, TypeId), Option<Rc<Failure>>>,
    leaves_traces: HashMap<TypeId, bool>,
    /// For each of the reader's unions, the records that leave traces.
    tracing_branches: HashMap<TypeId, Vec<usize>>,
    aborts: Vec<(Slot, Slot, usize)>,
    steps: usize,
    depth: usize,
    stopped: Option<Slot>,
}

impl Test<'_> {
    fn pair(&mut self, reader: Slot, writer: Slot) -> Option<Rc<Failure>> {
        let (ours, theirs) = (&self.pair.reader[reader], &self.pair.writer[writer]);
        if let (Kind::Primitive(ours), Kind::Primitive(theirs)) = (&ours.kind, &theirs.kind)
            && resolution::reads(*ours, *theirs)
        {
            return None;
        }
        let key = (reader.id, writer.id);
        self.steps += 1;
        if self.stopped.is_some() || self.steps > limits::COMPARISON_STEPS || self.depth > limits::COMPARISON_DEPTH {
            self.stopped.get_or_insert(reader);
            return None;
        }
        if let Some(known) = self.results.get(&key) {
            return known.clone();
        }
        // Quirk: a pair under test counts as compatible, and results that relied on this are kept even if it fails.
        self.results.insert(key, None);
        self.steps += ours.fields().len() + theirs.symbols().len();
        self.depth += 1;
        let problems = match (ours.is_union(), theirs.is_union()) {
            (_, true) => self.each_writer_branch(reader, writer),
            (true, false) => self.any_reader_branch(reader, writer).into_iter().collect(),
            (false, false) => self.plain(reader, writer),
        };
        self.depth -= 1;
        if problems.is_empty() {
            return None;
        }
        // A reader's union hides the errors of its branches.
        let codes = if ours.is_union() { Codes::BRANCH } else { codes_of(&problems) };
        let failure = Rc::new(Failure { problems, codes });
        self.results.insert(key, Some(Rc::clone(&failure)));
        Some(failure)
    }

    fn plain(&mut self, reader: Slot, writer: Slot) -> Vec<Problem> {
        let mut problems = Vec::new();
        resolution::resolve(self.pair, reader, writer, |outcome| match outcome {
            Outcome::Inside(step) => {
                problems.extend(
                    self.pair(step.reader, step.writer)
                        .map(|failure| Problem::Inside(step, failure)),
                );
            }
            Outcome::Fault(Fault::SeveralMatches(field)) => self.aborts.push((reader, writer, field)),
            Outcome::Fault(fault) => {
                let code = self.code_of(&fault, reader);
                problems.push(Problem::Here(fault, code));
            }
        });
        problems
    }

    fn code_of(&self, fault: &Fault, reader: Slot) -> Codes {
        match fault {
            Fault::Name => Codes::NAME,
            Fault::Size => Codes::SIZE,
            Fault::Symbols(_) => Codes::SYMBOLS,
            // Quirk: a missing field whose type is an enum with its own default gets another code.
            Fault::Field(field) => match &self.pair.reader[self.pair.reader[reader].fields()[*field].slot].kind {
                Kind::Enum(enumeration) if enumeration.default.is_some() => Codes::TYPE,
                _ => Codes::DEFAULT,
            },
            _ => Codes::TYPE,
        }
    }

    /// Branches that nothing in the reader is meant for become one problem, which carries all their codes.
    fn each_writer_branch(&mut self, reader: Slot, writer: Slot) -> Vec<Problem> {
        let (mut problems, mut strays, mut stray_codes) = (Vec::new(), Vec::new(), Codes::default());
        for (position, &branch) in self.pair.writer[writer].branches().iter().enumerate() {
            let Some(failure) = self.pair(reader, branch) else { continue };
            if let Some(Problem::Here(Fault::Type | Fault::Name | Fault::NoBranch, _)) = failure.problems.first() {
                strays.push(position);
                stray_codes = stray_codes.and(failure.codes);
            } else {
                let step = Step { via: Via::WriterBranch(position), reader, writer: branch };
                problems.push(Problem::Inside(step, failure));
            }
        }
        if !strays.is_empty() {
            problems.push(Problem::Here(Fault::Branches(strays), stray_codes));
        }
        problems
    }

    fn any_reader_branch(&mut self, reader: Slot, writer: Slot) -> Option<Problem> {
        let branches = self.pair.reader[reader].branches();
        for position in self.worth_trying(reader, writer) {
            self.pair(branches[position], writer)?;
        }
        let cause = resolution::chosen_branch(self.pair, reader, writer).and_then(|position| {
            let step = Step { via: Via::ReaderBranch, reader: branches[position], writer };
            Some(Problem::Inside(step, self.pair(step.reader, writer)?))
        });
        cause.or(Some(Problem::Here(Fault::NoBranch, Codes::BRANCH)))
    }

    /// The registry tries every branch in full, which is quadratic. Only a counterpart can pass, and of the others
    /// only a record that leaves traces can change the verdict, so skipping the rest gives the same answer.
    fn worth_trying(&mut self, reader: Slot, writer: Slot) -> Vec<usize> {
        let mut positions = resolution::counterparts(self.pair, reader, writer);
        if let Kind::Record(_) = self.pair.writer[writer].kind {
            if !self.tracing_branches.contains_key(&reader.id) {
                let schema = self.pair.reader;
                let branches = schema[reader].branches().iter().enumerate();
                let records = branches.filter(|&(_, &branch)| matches!(schema[branch].kind, Kind::Record(_)));
                let tracing = records
                    .filter(|&(_, &record)| self.leaves_traces(record, 0))
                    .map(|(at, _)| at)
                    .collect();
                self.tracing_branches.insert(reader.id, tracing);
            }
            positions.extend(&self.tracing_branches[&reader.id]);
            positions.sort_unstable();
            positions.dedup();
        }
        self.steps += positions.len();
        positions
    }

    /// Whether a test of this reader type can abort or rely on a pair under test: it reaches an alias or a cycle.
    fn leaves_traces(&mut self, reader: Slot, depth: usize) -> bool {
        if let Some(&known) = self.leaves_traces.get(&reader.id) {
            return known;
        }
        self.leaves_traces.insert(reader.id, true);
        let own = &self.pair.reader[reader];
        let traces = depth > limits::COMPARISON_DEPTH
            || own.fields().iter().any(|field| !field.aliases.is_empty())
            || own.children().any(|child| self.leaves_traces(child, depth + 1));
        self.leaves_traces.insert(reader.id, traces);
        traces
    }
}

fn codes_of(problems: &[Problem]) -> Codes {
    problems.iter().fold(Codes::default(), |codes, problem| match problem {
        Problem::Here(_, own) => codes.and(*own),
        Problem::Inside(_, failure) => codes.and(failure.codes),
    })
}
