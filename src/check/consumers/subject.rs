//! One subject and its consumers: what each breaks on now, less what it broke on before.

use foldhash::{HashMap, HashSet};

use super::breaks::Break;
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
use crate::baseline::Before;
use crate::check::consumer_report::{JudgedConsumer, Watched};
use crate::check::judged::{Judged, Raised};
use crate::check::parsed::Parsed;
use crate::check::report::Status;
use crate::formats::structure::Structure;
use crate::project::config::{Consumer, Declaration, Settings};
use crate::project::{Subject, World};
use crate::rules::{self, Level};

pub(super) struct Scene<'a> {
    pub(super) world: &'a World,
    pub(super) before: Option<&'a Before>,
    /// The baseline's contracts, by [`Consumer::key`].
    pub(super) earlier: HashMap<(&'a str, &'a str), Vec<&'a Contract>>,
}

#[derive(Default)]
pub(super) struct Verdict {
    pub(super) raised: Vec<Raised>,
    pub(super) weakenings: Vec<(Finding, Settings)>,
    pub(super) consumers: Vec<JudgedConsumer>,
    /// The subject, where only its consumers changed.
    pub(super) unchanged: Option<Parsed>,
}

/// The subject on both sides of the change.
struct Writers<'a> {
    now: Writer<'a>,
    /// `None` if it is unchanged or new.
    previous: Option<Writer<'a>>,
    is_changed: bool,
}

impl Scene<'_> {
    /// `None` if neither the subject nor a consumer changed, or the subject does not load, which is told elsewhere.
    pub(super) fn judge(
        &self,
        subject: &Subject,
        judged: Option<&Judged>,
        contracts: &[&Contract],
    ) -> Result<Option<Verdict>> {
        let changed = judged.filter(|judged| judged.status != Status::Unchanged);
        let mut unchanged = None;
        let (candidate, previous) = match changed {
            Some(judged) => (judged.candidate.as_ref(), judged.earlier.first()),
            None => {
                let loaded = self.world.version(subject, "").load_as_stored();
                unchanged = loaded.schema.ok().map(|schema| Parsed::earlier(loaded.version, schema));
                (unchanged.as_ref(), None)
            }
        };
        let Some(candidate) = candidate else { return Ok(None) };
        let writers = Writers {
            now: writer(candidate)?,
            previous: previous.map(writer).transpose()?,
            is_changed: changed.is_some(),
        };
        let origin = Origin {
            world: self.world,
            subject,
            baseline: &previous.unwrap_or(candidate).version,
            before: self.before,
        };
        let mut verdict = Verdict::default();
        for contract in contracts {
            let (consumer, folder) = (&contract.consumer, contract.consumer.name.at.source.path.folder());
            if !writers.is_changed && !self.world.concerns(&folder) {
                continue;
            }
            match self.judge_consumer(contract, origin, &writers, &mut verdict) {
                // Nobody declared it, so its faults do not stop the run.
                Err(error) if contract.is_inferred && writers.is_changed => {
                    verdict.raised.push(not_checked(consumer, &error).into())
                }
                Err(error) if !contract.is_inferred => return Err(error),
                _ => {}
            }
        }
        if verdict.consumers.is_empty() && verdict.raised.is_empty() {
            return Ok(None);
        }
        Ok(Some(Verdict { unchanged, ..verdict }))
    }

    fn judge_consumer(
        &self,
        contract: &Contract,
        origin: Origin<'_>,
        writers: &Writers<'_>,
        verdict: &mut Verdict,
    ) -> Result<()> {
        let consumer = &contract.consumer;
        // Only a receiver's sender can differ under one key. A sender that has a previous version has moved.
        let has_same_writer = |old: &&&Contract| {
            !old.is_inferred
                || writers.previous.is_some()
                || old.subject.as_ref().is_ok_and(|old| old.key() == origin.subject.key())
        };
        let old = self
            .earlier
            .get(&consumer.key())
            .into_iter()
            .flatten()
            .find(has_same_writer)
            .map(|old| &old.consumer);
        let is_declared_alike = self.before.is_none() || old.is_some_and(|old| old.is_declared_like(consumer));
        // A shallow clone may lack the revision, which an unrelated change does not need.
        if is_declared_alike && !writers.is_changed && matches!(consumer.declaration, Declaration::Revision(_)) {
            return Ok(());
        }
        let reader = Reader::of(consumer, origin)?;
        require_known_fields(consumer, &reader, writers)?;
        let old_reader = match (old, self.before) {
            (Some(old), Some(before)) if !is_declared_alike || !reader.files.is_empty() => {
                Reader::of(old, Origin { world: &before.world, ..origin }).ok()
            }
            _ => None,
        };
        let has_same_files = self.before.is_none()
            || reader.files.is_empty()
            || old_reader.as_ref().is_some_and(|old| old.has_files_of(&reader));
        let is_same = is_declared_alike && has_same_files;
        if is_same && !writers.is_changed {
            return Ok(());
        }
        if let (Some(old), Some(old_reader), Some(before), false) = (old, &old_reader, self.before, is_same) {
            let settings = before.world.settings(&old.name.at.source.path);
            verdict
                .weakenings
                .extend(findings::narrowed(consumer, old_reader, &reader).map(|finding| (finding, settings)));
        }
        let breaks = new_breaks(&reader, if is_same { Some(&reader) } else { old_reader.as_ref() }, writers)?;
        let breakage =
            Breakage { consumer, reader: &reader, writer: &writers.now, is_consumers_edit: !writers.is_changed };
        let findings = breakage.findings(breaks);

        let mut fields: Vec<String> = findings.iter().map(|finding| finding.schema_path.data_path()).collect();
        fields.dedup();
        let watched = watched(&reader, &writers.now.structure);
        verdict
            .consumers
            .push(JudgedConsumer { watched, ..JudgedConsumer::new(consumer, fields) });
        let age = writers.previous.as_ref().map(|_| 0);
        // Documents that arrive together describe services that run already, and often have their directions backwards.
        let is_import =
            contract.is_inferred && writers.is_changed && age.is_none() && old.is_none() && !self.had_file_of(consumer);
        let default_level = if is_import { Level::Warning } else { rules::consumer::BREAKS.level };
        let raise =
            |finding: Finding| Raised { direction: Some(Direction::Forward), age, default_level, ..finding.into() };
        verdict.raised.extend(findings.into_iter().map(raise));
        Ok(())
    }

    fn had_file_of(&self, consumer: &Consumer) -> bool {
        self.before
            .zip(consumer.file())
            .is_some_and(|(before, file)| before.world.tree.file(file).is_some())
    }
}

fn writer(parsed: &Parsed) -> Result<Writer<'_>> {
    Ok(Writer { schema: parsed.schema(), structure: structure_of(parsed.schema())? })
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
    let known = identities(old_reader, previous.or((!writers.is_changed).then_some(&writers.now)))?;
    let tolerated = identities(Some(reader), previous)?;
    breaks.retain(|broken| {
        let is_tolerated = broken.is_tolerable && (previous.is_none() || tolerated.contains(&broken.identity()));
        !is_tolerated && !known.contains(&broken.identity())
    });
    Ok(breaks)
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
        let traced = Traced::of(path, Both { reader: &reader.structure, writer });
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
