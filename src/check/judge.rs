//! One subject: its status, the registry's verdicts, and everything that there is to say about it.

use foldhash::{HashMap, HashSet};

use super::Options;
use crate::baseline::{Basis, Case, Earlier, Terms};
use crate::error::{Error, Result};
use crate::finding::{Difference, Finding, Found, Side};
use crate::formats::{Cause, Format, Pair, Schema};
use crate::mode::{Direction, Mode};
use crate::report::Status;
use crate::rules::{self, Class, Level, Rule};
use crate::text::{Encoding, Location};
use crate::verdict::{PairResult, Verdicts};
use crate::workspace::{Loaded, Subject, Version};

pub(super) struct Judged {
    pub(super) subject: Subject,
    pub(super) basis: Basis,
    pub(super) terms: Terms,
    pub(super) status: Status,
    pub(super) verdicts: Option<Verdicts>,
    pub(super) raised: Vec<Raised>,
    pub(super) differences: Option<Vec<Difference>>,
    /// `None` if it did not load, or was not compared.
    pub(super) candidate: Option<Parsed>,
    /// Newest first; an index into it is a version's *age*.
    pub(super) earlier: Vec<Parsed>,
}

pub(super) struct Parsed {
    pub(super) version: Version,
    pub(super) schema: Schema,
}

pub(super) struct Raised {
    pub(super) finding: Finding,
    pub(super) cause: Cause,
    pub(super) direction: Option<Direction>,
    /// The age of the version that it is against.
    pub(super) age: Option<usize>,
    /// The previous version has the same conflict with that older one.
    pub(super) inherited: bool,
}

impl From<Finding> for Raised {
    fn from(finding: Finding) -> Self {
        Self::new(Found { finding, cause: Cause::Other }, None, None)
    }
}

impl Raised {
    fn new(Found { finding, cause }: Found<Cause>, direction: Option<Direction>, age: Option<usize>) -> Self {
        Self { finding, cause, direction, age, inherited: false }
    }

    /// What stays the same when the candidate is edited elsewhere.
    pub(super) fn key(&self) -> (Option<Direction>, (Rule, &str, &str)) {
        (self.direction, self.finding.identity())
    }
}

pub(super) fn judge(case: Case, options: Options) -> Result<Judged> {
    let Case { subject, candidate, mut earlier, basis, terms, findings } = case;
    let raised = findings.into_iter().map(Raised::from).collect();
    let mut judged = Judged {
        subject,
        basis,
        terms,
        status: Status::New,
        verdicts: None,
        raised,
        differences: None,
        candidate: None,
        earlier: Vec::new(),
    };
    let candidate = candidate.load_as_candidate();
    let previous = earlier.next().transpose()?;
    judged.raised.extend(encoding_warnings(&candidate, previous.as_ref()).map(Raised::from));
    if basis == Basis::Git && previous.as_ref().is_some_and(|previous| is_unchanged(&candidate, previous)) {
        return Ok(Judged { status: Status::Unchanged, ..judged });
    }
    let schema = match candidate.schema {
        Ok(schema) => schema,
        Err(problems) => return Ok(judged.invalid(problems)),
    };
    let refusals = schema.refusals();
    if refusals.iter().any(|found| judged.subject.settings.level(found.rule) == Level::Error) {
        return Ok(judged.invalid(refusals));
    }
    judged.raised.extend(refusals.into_iter().map(Raised::from));
    let whole_history = options.all_modes || basis != Basis::Git || terms.modes().any(Mode::is_transitive);
    judged.load_earlier(previous, earlier, whole_history, &schema)?;
    let (raised, results) = match judged.review(&schema) {
        Ok(review) => review,
        Err(limit) => return Ok(judged.invalid(vec![*limit])),
    };
    if let Some(previous) = judged.earlier.first() {
        // The registry takes a schema that means the same for the version that it has, unchecked.
        // Asked only where it matters: beside findings, and for a record whose file holds others.
        let in_doubt = judged.raised.is_empty() && (!raised.is_empty() || judged.subject.member.is_some());
        if basis == Basis::Git && in_doubt && is_same_version(&schema, &previous.schema, results[0]) {
            return Ok(Judged { status: Status::Unchanged, ..judged });
        }
        if basis != Basis::Sibling {
            let verdicts = Verdicts::fold(&results, whole_history);
            let passes = terms.modes().all(|mode| verdicts.passes(mode) == Some(true));
            judged.status = if passes { Status::Compatible } else { Status::Incompatible };
            judged.verdicts = Some(verdicts);
        }
        judged.differences = options.differences.then(|| differences(&schema, &previous.schema));
    }
    judged.raised.extend(raised);
    judged.mark_inherited();
    judged.drop_second_accounts();
    Ok(Judged { candidate: Some(Parsed { version: candidate.version, schema }), ..judged })
}

impl Judged {
    fn invalid(mut self, problems: Vec<Finding>) -> Self {
        self.raised.extend(problems.into_iter().map(Raised::from));
        Self { status: Status::Invalid, ..self }
    }

    /// Loads the previous version, or all of them. One that does not load is skipped, with a note.
    fn load_earlier(&mut self, previous: Option<Loaded>, rest: Earlier, whole: bool, candidate: &Schema) -> Result<()> {
        let mut skipped: Vec<(Version, Finding)> = Vec::new();
        for loaded in previous.map(Ok).into_iter().chain(rest) {
            let Loaded { version, schema } = loaded?;
            match schema {
                Ok(schema) => self.earlier.push(Parsed { version, schema }),
                Err(problems) => skipped.extend(problems.into_iter().next().map(|problem| (version, problem))),
            }
            if !whole && !self.earlier.is_empty() {
                break;
            }
        }
        let Some((version, problem)) = skipped.first() else { return Ok(()) };
        if self.earlier.is_empty() && matches!(self.basis, Basis::Files | Basis::Registry) {
            let error =
                Error::new(format!("cannot compare with {}, which is invalid: {}", version.label, problem.message));
            return Err(Error {
                at: problem.marks.first().map(|mark| mark.at.clone()),
                help: problem.help.clone(),
                ..error
            });
        }
        let more = if skipped.len() > 1 { format!(" (and {} more)", skipped.len() - 1) } else { String::new() };
        let message =
            format!("skipped the earlier version {}{more}, which is invalid: {}", version.label, problem.message);
        self.raised.push(Finding::new(rules::workflow::VERSION_SKIPPED, "", message).at(top_of(candidate), "").into());
        Ok(())
    }

    pub(super) fn pair<'a>(&self, direction: Direction, newer: &'a Schema, older: &'a Schema) -> Pair<'a, Schema> {
        let policy = self.terms.policy;
        match direction {
            Direction::Backward => Pair { reader: newer, writer: older, candidate: Side::Reader, policy },
            Direction::Forward => Pair { reader: older, writer: newer, candidate: Side::Writer, policy },
        }
    }

    /// What `candidate` raises under the subject's terms, and how it fares against each earlier version.
    /// A problem with several versions is raised once, against the newest.
    pub(super) fn review(&self, candidate: &Schema) -> Result<(Vec<Raised>, Vec<PairResult>), Box<Finding>> {
        let (mut raised, mut results) = (Vec::new(), Vec::new());
        let mut first_ages = HashMap::default();
        for (age, older) in self.earlier.iter().enumerate() {
            let mut passes = |direction| {
                let pair = self.pair(direction, candidate, &older.schema);
                let mut found = rejections(pair)?;
                let passed = found.is_empty();
                if self.terms.reaches(direction, age) {
                    found.extend(pair.hazards());
                    found.retain(|Found { finding, .. }| {
                        *first_ages
                            .entry((direction, finding.rule, finding.path.clone(), finding.detail.clone()))
                            .or_insert(age)
                            == age
                    });
                    raised.extend(found.into_iter().map(|found| Raised::new(found, Some(direction), Some(age))));
                }
                Ok::<_, Box<Finding>>(passed)
            };
            results.push(PairResult { backward: passes(Direction::Backward)?, forward: passes(Direction::Forward)? });
        }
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
            None => lints
                .retain(|found| found.finding.marks.iter().any(|mark| mark.at.source.path == candidate.main().path)),
        }
        let mut raised: Vec<Raised> = lints.into_iter().map(|found| Raised::new(found, None, None)).collect();
        if self.terms.modes().any(|mode| mode != Mode::None) {
            let earlier: Vec<&Schema> = self.earlier.iter().map(|older| &older.schema).collect();
            raised.extend(candidate.lints_since(&earlier).into_iter().map(|found| {
                let old_source =
                    found.finding.marks.iter().find(|mark| mark.side == Some(Side::Writer)).map(|mark| &mark.at.source);
                let holds = |schema: &&Schema| {
                    schema.sources().iter().any(|own| old_source.is_some_and(|old| std::sync::Arc::ptr_eq(own, old)))
                };
                let direction = (found.finding.rule.class == Class::Hazard).then_some(Direction::Backward);
                let age = earlier.iter().position(holds).unwrap_or(0);
                Raised::new(found, direction, Some(age))
            }));
        }
        raised
    }

    fn mark_inherited(&mut self) {
        let mut of_previous = HashMap::default();
        let mut raised = std::mem::take(&mut self.raised);
        for own in &mut raised {
            let Some((direction, age @ 1..)) = own.direction.zip(own.age) else { continue };
            let known: &HashSet<_> = of_previous.entry((direction, age)).or_insert_with(|| {
                let pair = self.pair(direction, &self.earlier[0].schema, &self.earlier[age].schema);
                let found = rejections(pair).unwrap_or_default().into_iter().chain(pair.hazards());
                found.map(|Found { finding, .. }| (finding.rule, finding.path, finding.detail)).collect()
            });
            own.inherited = known.contains(&(own.finding.rule, own.finding.path.clone(), own.finding.detail.clone()));
        }
        self.raised = raised;
    }

    /// A hazard says nothing new where the registry rejects the same edit the other way round.
    fn drop_second_accounts(&mut self) {
        let level = |own: &Raised| self.subject.settings.level(own.finding.rule);
        let rejections = self.raised.iter().filter(|own| own.finding.rule.class == Class::Rejection);
        let rejected: HashMap<_, _> =
            rejections.map(|own| ((own.finding.path.clone(), own.direction), level(own))).collect();
        self.raised.retain(|own| {
            let mut others = Direction::BOTH.into_iter().map(Some).filter(|&other| other != own.direction);
            own.finding.rule.class != Class::Hazard
                || !others.any(|other| {
                    rejected.get(&(own.finding.path.clone(), other)).is_some_and(|&theirs| theirs >= level(own))
                })
        });
    }
}

/// A candidate that is refused only as a new schema, and that nobody touched, is unchanged too.
fn is_unchanged(candidate: &Loaded, previous: &Loaded) -> bool {
    match (&candidate.schema, &previous.schema) {
        (Err(_), Ok(_)) => candidate.same_files(&previous.version.clone().load_as_candidate()),
        _ => candidate.same_files(previous),
    }
}

/// The registry inlines Avro's references before it looks a schema up. In the other formats, moving a type to
/// another file makes a new version, and can be a break.
fn is_same_version(candidate: &Schema, previous: &Schema, result: PairResult) -> bool {
    let files = [candidate, previous].map(|schema| schema.sources().len());
    let same_split = files == [1, 1] || (files[0] == files[1] && result.backward && result.forward);
    (candidate.format() == Format::Avro || same_split) && candidate.canonical() == previous.canonical()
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

fn differences(new: &Schema, old: &Schema) -> Vec<Difference> {
    new.differences(old).unwrap_or_else(|| {
        vec![Difference {
            path: String::new(),
            description: format!("changed the format from {} to {}", old.format(), new.format()),
        }]
    })
}

fn top_of(schema: &Schema) -> Location {
    schema.main().at(schema.main().line(1))
}

/// IDL and YAML are left out: the registry never sees their bytes.
fn encoding_warnings(candidate: &Loaded, previous: Option<&Loaded>) -> impl Iterator<Item = Finding> {
    let old = previous.and_then(|previous| previous.schema.as_ref().ok()).map_or(&[][..], Schema::sources);
    candidate.schema.iter().flat_map(Schema::sources).filter_map(move |source| {
        let what = match source.encoding {
            Encoding::PLAIN => return None,
            Encoding::Utf8 { .. } => "starts with a byte order mark",
            Encoding::Utf16 { .. } => "is saved as UTF-16",
        };
        let converted = ["avdl", "yaml", "yml"].iter().any(|extension| source.path.has_extension(extension));
        let untouched =
            old.iter().any(|old| old.path == source.path && old.encoding == source.encoding && old.same_text(source));
        let message = format!("{} {what}, and the registry refuses those bytes as they are", source.path.file_name());
        let finding = Finding::new(rules::schema::ENCODING, source.path.file_name(), message)
            .at(source.at(source.line(1)), "")
            .help("save the file as UTF-8 without a byte order mark");
        (!converted && !untouched).then_some(finding)
    })
}
