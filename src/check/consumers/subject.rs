//! One subject and its consumers: what each breaks on now, less what it broke on before.

use foldhash::HashSet;

use super::breaks::{Break, Harm};
use super::compare;
use super::contracts::Contract;
use super::findings::{self, Breakage, shown_name};
use super::reader::{Origin, Reader, structure_of};
use super::values::Traced;
use super::witness::Writer;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::mode::Direction;
use crate::base::{Both, Name, nearest};
use crate::baseline::{Basis, Before};
use crate::check::consumer_report::{JudgedConsumer, Watched};
use crate::check::judged::{Judged, Raised};
use crate::check::parsed::Parsed;
use crate::check::report::Status;
use crate::formats::structure::{Form, Scalar, Structure};
use crate::project::config::{Consumer, Declaration, Settings};
use crate::project::{Subject, SubjectKey, Version, World, same_texts};
use crate::rules::{self, Level};

pub(super) struct Scene<'a> {
    pub(super) world: &'a World,
    pub(super) before: Option<&'a Before>,
    /// The subjects that equal a version in the registry, and so were compared with nothing.
    pub(super) registered: HashSet<SubjectKey>,
}

/// A contract, and what it was in the baseline.
#[derive(Clone, Copy)]
pub(super) struct Continued<'a> {
    pub(super) now: &'a Contract,
    pub(super) old: Option<&'a Contract>,
}

#[derive(Default)]
pub(super) struct Verdict {
    pub(super) raised: Vec<Raised>,
    pub(super) weakenings: Vec<(Finding, Settings)>,
    pub(super) consumers: Vec<JudgedConsumer>,
    /// The subject, where only its consumers had it loaded.
    pub(super) loaded: Option<Parsed>,
    pub(super) is_changed: bool,
}

/// The subject on both sides of the change.
struct Writers<'a> {
    now: Writer<'a>,
    /// `None` if it is unchanged or new.
    previous: Option<Writer<'a>>,
    /// That of `previous`, if it is among the versions that the subject was compared with.
    age: Option<usize>,
    is_changed: bool,
}

impl<'a> Continued<'a> {
    pub(super) fn old_subject(self) -> Option<&'a Subject> {
        self.old?.subject.as_ref().ok()
    }
}

impl Writers<'_> {
    fn baseline(&self) -> &Writer<'_> {
        self.previous.as_ref().unwrap_or(&self.now)
    }

    /// `None` if the subject is new.
    fn earlier(&self) -> Option<&Writer<'_>> {
        self.previous.as_ref().or((!self.is_changed).then_some(&self.now))
    }
}

impl Scene<'_> {
    /// `None` if neither the subject nor a consumer changed, or the subject does not load, which is told elsewhere.
    pub(super) fn judge(
        &self,
        subject: &Subject,
        judged: Option<&Judged>,
        contracts: &[Continued<'_>],
    ) -> Result<Option<Verdict>> {
        let changed = judged.filter(|judged| judged.status != Status::Unchanged);
        let loaded = if changed.is_none() { parsed(self.world.version(subject, "")) } else { None };
        let Some(candidate) = changed.map_or(loaded.as_ref(), |judged| judged.candidate.as_ref()) else {
            return Ok(None);
        };
        let compared = changed.map_or(&[][..], |judged| &judged.earlier);
        let in_git = self
            .in_git(subject, changed, contracts)
            .filter(|old| !same_texts(&old.sources, &candidate.sources));
        let previous = in_git.as_ref().or(compared.first());
        let writers = Writers {
            now: writer(candidate)?,
            previous: previous.map(writer).transpose()?,
            age: previous
                .and_then(|previous| compared.iter().position(|old| old.version.path == previous.version.path)),
            is_changed: changed.is_some() || previous.is_some(),
        };
        let origin = Origin {
            world: self.world,
            subject,
            baseline: &previous.unwrap_or(candidate).version,
            before: self.before,
        };
        let mut verdict = Verdict { is_changed: writers.is_changed, ..Verdict::default() };
        for &contract in contracts {
            let Contract { consumer, is_inferred, is_guess, .. } = contract.now;
            if !writers.is_changed && !self.world.concerns(&consumer.name.at.source.path.folder()) {
                continue;
            }
            match self.judge_consumer(contract, origin, &writers, &mut verdict) {
                // Nobody declared it, so its faults do not stop the run.
                Err(error) if *is_inferred && !is_guess && writers.is_changed => {
                    verdict.raised.push(not_checked(consumer, &error).into())
                }
                Err(error) if !is_inferred => return Err(error),
                _ => {}
            }
        }
        if verdict.consumers.is_empty() && verdict.raised.is_empty() {
            return Ok(None);
        }
        Ok(Some(Verdict { loaded, ..verdict }))
    }

    /// What the consumers read in the base commit, where the subject was not compared with that: a series can gain
    /// several versions or lose one, and a registry may have this version already, or no other.
    fn in_git(&self, subject: &Subject, changed: Option<&Judged>, contracts: &[Continued<'_>]) -> Option<Parsed> {
        let old = contracts.iter().find_map(|contract| contract.old_subject())?;
        let is_needed = match changed {
            Some(judged) if judged.basis == Basis::Registry => judged.earlier.is_empty(),
            _ => {
                self.registered.contains(&subject.key())
                    || (old.settings.series.is_some() && old.key() != subject.key())
            }
        };
        parsed(self.before.filter(|_| is_needed)?.world.version(old, ""))
    }

    fn judge_consumer(
        &self,
        contract: Continued<'_>,
        origin: Origin<'_>,
        writers: &Writers<'_>,
        verdict: &mut Verdict,
    ) -> Result<()> {
        let (consumer, old) = (&contract.now.consumer, contract.old.map(|old| &old.consumer));
        let is_declared_alike = self.before.is_none() || old.is_some_and(|old| old.is_declared_like(consumer));
        // A shallow clone may lack the revision, which an unrelated change does not need.
        if is_declared_alike && !writers.is_changed && matches!(consumer.declaration, Declaration::Revision(_)) {
            return Ok(());
        }
        let reader = Reader::of(consumer, origin)?.aligned(writers.baseline());
        require_known_fields(consumer, &reader, writers)?;
        require_visible_fields(consumer, &reader, writers.baseline())?;
        let old_reader = match (old, self.before) {
            (Some(old), Some(before)) if !is_declared_alike || !reader.files.is_empty() => {
                let reader = Reader::of(old, Origin { world: &before.world, ..origin }).ok();
                reader.map(|reader| reader.aligned(writers.baseline()))
            }
            _ => None,
        };
        let has_same_contract = self.before.is_none()
            || reader.files.is_empty()
            || old_reader.as_ref().is_some_and(|old| old.has_contract_of(&reader));
        let is_same = is_declared_alike && has_same_contract;
        if (is_same && !writers.is_changed) || (contract.now.is_guess && !was_read(contract, &old_reader, writers)?) {
            return Ok(());
        }
        // An edit of a file that the two share is the subject's, and no sign that the consumer has shipped.
        let unshipped = old_reader.as_ref().filter(|old| {
            !is_same && is_declared_alike && writers.is_changed && reader.changes_only_with(old, writers.now.schema)
        });
        if let (Some(old), Some(old_reader), Some(before)) = (old, &old_reader, self.before)
            && !is_same
            && unshipped.is_none()
        {
            let settings = before.world.settings(&old.name.at.source.path);
            verdict
                .weakenings
                .extend(findings::narrowed(consumer, old_reader, &reader).map(|finding| (finding, settings)));
        }
        let reader = unshipped.unwrap_or(&reader);
        let breaks = new_breaks(reader, if is_same { Some(reader) } else { old_reader.as_ref() }, writers)?;
        let (is_consumers_edit, is_shared_edit) = (!writers.is_changed, unshipped.is_some());
        let findings =
            Breakage { consumer, reader, writer: &writers.now, is_consumers_edit, is_shared_edit }.findings(breaks);

        let mut fields: Vec<String> = findings.iter().map(|finding| finding.schema_path.data_path()).collect();
        fields.dedup();
        let watched = watched(reader, &writers.now.structure);
        verdict
            .consumers
            .push(JudgedConsumer { watched, ..JudgedConsumer::new(consumer, fields) });
        // Documents that arrive together describe services that run already, and often have their directions backwards.
        let is_import = writers.earlier().is_none() && old.is_none() && !self.had_file_of(consumer);
        // A receiver that has no copy of its own does not say which fields it needs.
        let is_doubtful = contract.now.is_inferred && (is_import || is_shared_edit);
        let default_level = if is_doubtful { Level::Warning } else { rules::consumer::BREAKS.level };
        let (direction, age) = (Some(Direction::Forward), writers.age);
        let raise = |finding: Finding| Raised { direction, age, default_level, ..finding.into() };
        verdict.raised.extend(findings.into_iter().map(raise));
        Ok(())
    }

    fn had_file_of(&self, consumer: &Consumer) -> bool {
        self.before
            .zip(consumer.file())
            .is_some_and(|(before, file)| before.world.tree.file(file).is_some())
    }
}

fn parsed(version: Version) -> Option<Parsed> {
    let loaded = version.load_as_stored();
    Some(Parsed::earlier(loaded.version, loaded.schema.ok()?))
}

fn writer(parsed: &Parsed) -> Result<Writer<'_>> {
    Ok(Writer { schema: parsed.schema(), structure: structure_of(parsed.schema())? })
}

/// Whether a receiver read this payload before the change: it was its consumer, or found all its fields there.
fn was_read(contract: Continued<'_>, old_reader: &Option<Reader>, writers: &Writers<'_>) -> Result<bool> {
    let (Some(old), Some(reader), Some(writer)) = (contract.old, old_reader, writers.earlier()) else {
        return Ok(false);
    };
    let is_misfit = |broken: &Break| broken.harm == Harm::LostField || broken.field.is_empty();
    Ok(!old.is_guess || !(reader.summary().is_empty() || compare::breaks(reader, writer)?.iter().any(is_misfit)))
}

/// `old_reader` is `None` for a new consumer.
fn new_breaks(reader: &Reader, old_reader: Option<&Reader>, writers: &Writers<'_>) -> Result<Vec<Break>> {
    let mut breaks = compare::breaks(reader, &writers.now)?;
    if breaks.is_empty() {
        return Ok(breaks);
    }
    let identities = |reader: Option<&Reader>, writer: Option<&Writer<'_>>| -> Result<HashSet<_>> {
        let Some((reader, writer)) = reader.zip(writer) else { return Ok(HashSet::default()) };
        Ok(compare::breaks(reader, writer)?.iter().map(Break::identity).collect())
    };
    let previous = writers.previous.as_ref();
    let is_same_reader = old_reader.is_some_and(|old| std::ptr::eq(old, reader));
    let known = identities(old_reader, writers.earlier())?;
    let tolerated = if is_same_reader { known.clone() } else { identities(Some(reader), previous)? };
    let unreadable = known.iter().filter(|(harm, ..)| is_same_reader && *harm == Harm::Unreadable);
    let unreadable: HashSet<&[Name]> = unreadable.map(|(_, field, _)| &field[..]).collect();
    breaks.retain(|broken| {
        let is_tolerated = broken.is_tolerable && (previous.is_none() || tolerated.contains(&broken.identity()));
        // A writer that narrows a field changes how it was unreadable, and adds nothing.
        let is_eased = || {
            broken.harm == Harm::Unreadable
                && unreadable.contains(&broken.field[..])
                && previous.is_some_and(|before| compare::sends_no_more(reader, &broken.field, &writers.now, before))
        };
        !is_tolerated && !known.contains(&broken.identity()) && !is_eased()
    });
    Ok(breaks)
}

/// Version 3 writes a body that is no JSON as one string. It would fail alike before and after every change.
fn require_visible_fields(consumer: &Consumer, reader: &Reader, writer: &Writer<'_>) -> Result<()> {
    let example = reader.structure.part(Structure::ROOT);
    let is_text = reader.schema.is_none() && matches!(example.form, Form::Scalar(Scalar::Text));
    if !is_text || writer.structure.records(&[Structure::ROOT]).is_empty() {
        return Ok(());
    }
    let message =
        format!("the pact of {} has a string for a message, so its fields cannot be seen", shown_name(consumer));
    Err(Error::config(message)
        .at(example.at.clone())
        .help("declare this consumer with `schema` or `reads`"))
}

fn require_known_fields(consumer: &Consumer, reader: &Reader, writers: &Writers<'_>) -> Result<()> {
    let mut structures = vec![&reader.structure, &writers.now.structure];
    structures.extend(writers.previous.as_ref().map(|previous| &previous.structure));
    let is_known = |path: &[Name]| structures.iter().any(|structure| !structure.fields_at(path).is_empty());
    let Some(field) = consumer.named_fields().find(|field| !is_known(&field.value)) else { return Ok(()) };

    let path = &field.value;
    let known = (1..path.len()).take_while(|&length| is_known(&path[..length])).count();
    let structure = &writers.now.structure;
    let holders: Vec<_> = match known {
        0 => vec![Structure::ROOT],
        _ => structure.fields_at(&path[..known]).iter().map(|field| field.part).collect(),
    };
    let siblings = structure
        .records(&holders)
        .into_iter()
        .flat_map(|id| structure.part(id).fields());
    let help = match nearest(&path[known], siblings.map(|field| &*field.name)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "correct the path, or delete it if the field is gone".to_owned(),
    };
    let message = format!(
        "the consumer {} reads `{}`, which `{}` does not have",
        shown_name(consumer),
        path.join("."),
        consumer.subject.value
    );
    Err(Error::config(message).at(field.at.clone()).help(help))
}

fn watched(reader: &Reader, writer: &Structure) -> Vec<Watched> {
    let mut watched = Vec::new();
    for (path, allowed) in &reader.values {
        let traced = Traced::of(path, reader, writer);
        if traced.open_part(writer).is_some() {
            watched
                .push(Watched { field: Both { reader: path.clone(), writer: traced.way }, allowed: allowed.clone() });
        }
    }
    watched
}

fn not_checked(consumer: &Consumer, error: &Error) -> Finding {
    let message = format!("the receiver {} was not checked: {}", shown_name(consumer), error.message);
    let finding = Finding::new(rules::workflow::NOT_CHECKED, &consumer.name.value, message);
    Finding { help: error.help.clone(), ..finding.at(error.at.as_ref().unwrap_or(&consumer.name.at).clone(), "") }
}
