//! What every kind of declaration becomes: a reader's schema, the fields that it reads, and the values that it handles.

use std::sync::Arc;

use super::alignment::Alignment;
use super::pairing::Step;
use super::witness::Writer;
use crate::base::error::{Error, Result};
use crate::base::{Both, Location, Name, Profile, RelPath, Source};
use crate::baseline::{Before, world_at};
use crate::check::review::top_of;
use crate::formats::pact::{Allowed, Pact};
use crate::formats::structure::Structure;
use crate::formats::{Format, Schema, asyncapi};
use crate::project::config::{Consumer, Declaration, Located};
use crate::project::{Directory, Subject, Version, World, recognise, same_texts};
use crate::vfs::telling_format;

pub(crate) struct Reader {
    /// `None` for a pact, whose examples belong to no format.
    pub(super) schema: Option<Schema>,
    pub(crate) structure: Structure,
    /// `None` if it reads all that its structure has.
    pub(super) fields: Option<Vec<Located<Vec<Name>>>>,
    pub(super) values: Vec<(Vec<Name>, Allowed)>,
    /// The files of its own that declare it.
    pub(super) files: Vec<Arc<Source>>,
    pub(super) alignment: Alignment,
    /// The producer that a pact names.
    pub(crate) provider: Option<String>,
}

/// Where a consumer's reader comes from.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    /// The one that holds the consumer.
    pub(crate) world: &'a World,
    pub(crate) subject: &'a Subject,
    /// The subject's version that gives `reads` its types.
    pub(crate) baseline: &'a Version,
    pub(crate) before: Option<&'a Before>,
}

impl Reader {
    pub(crate) fn of(consumer: &Consumer, origin: Origin<'_>) -> Result<Self> {
        let name = &consumer.name;
        let mut reader = match &consumer.declaration {
            Declaration::Reads(_) => {
                let fields = Some(consumer.named_fields().cloned().collect());
                Self { fields, ..Self::of_version(origin.baseline.clone(), name)? }
            }
            Declaration::Revision(revision) => Self::of_version(at_revision(consumer, revision, origin)?, name)?,
            Declaration::Schema { file, member } => {
                let reader = Self::of_version(own_version(consumer, file, member, origin)?, name)?;
                Self { files: reader.schema.iter().flat_map(Schema::sources).cloned().collect(), ..reader }
            }
            Declaration::Pact(file) => {
                let source = read(consumer, file, origin.world)?;
                let certain = origin.world.certain_name(origin.subject);
                let names = [&consumer.subject.value, certain.as_ref().unwrap_or(&origin.subject.name)];
                let Pact { provider, structure, allowed } =
                    Pact::read(&source, |topic| names.iter().any(|name| is_of_topic(name, topic)))?;
                let (files, alignment) = (vec![source], Alignment::default());
                Self { schema: None, structure, fields: None, values: allowed, files, alignment, provider }
            }
        };
        for (field, allowed) in &consumer.values {
            reader.values.retain(|(path, _)| *path != field.value);
            reader.values.push((field.value.clone(), allowed.clone()));
        }
        Ok(reader)
    }

    fn of_version(version: Version, name: &Located<String>) -> Result<Self> {
        let schema = version.under(Profile::Wire).load_as_stored().schema.map_err(|problems| {
            let problem = problems.into_iter().next();
            let reason = problem.as_ref().map_or("", |problem| &problem.message);
            let error = Error::config(format!("the schema of the consumer `{}` is invalid: {reason}", name.value));
            let at = problem
                .as_ref()
                .and_then(|problem| problem.marks.first())
                .map_or(&name.at, |mark| &mark.at);
            Error { help: problem.as_ref().and_then(|problem| problem.help.clone()), ..error.at(at.clone()) }
        })?;
        let structure = structure_of(&schema)?;
        Ok(Self {
            schema: Some(schema),
            structure,
            fields: None,
            values: Vec::new(),
            files: Vec::new(),
            alignment: Alignment::default(),
            provider: None,
        })
    }

    /// `baseline` is the subject before the change, or as it is if it has no past.
    pub(super) fn aligned(self, baseline: &Writer<'_>) -> Self {
        if baseline.schema.format() != Format::Protobuf {
            return self;
        }
        Self { alignment: Alignment::of(Both { reader: &self.structure, writer: &baseline.structure }), ..self }
    }

    pub(super) fn first_step(&self, writer: &Structure) -> Step {
        let parts = Both { reader: vec![Structure::ROOT], writer: self.alignment.starts(writer) };
        Step { parts, ways: Both::default() }
    }

    /// Whether it holds whole messages to a JSON Schema, and so fails on what it does not read too.
    pub(super) fn validates(&self) -> bool {
        self.fields.is_none() && self.schema.as_ref().is_some_and(|schema| schema.format() == Format::Json)
    }

    /// Whether it reads the field at `path`, or something in it.
    pub(crate) fn reads(&self, path: &[Name]) -> bool {
        self.selects(path) && !self.structure.fields_at(path).is_empty()
    }

    pub(super) fn selects(&self, path: &[Name]) -> bool {
        let is_on_the_way =
            |field: &Located<Vec<Name>>| field.value.starts_with(path) || path.starts_with(&field.value);
        self.fields.as_ref().is_none_or(|fields| fields.iter().any(is_on_the_way))
    }

    /// Whether it reads everything in the field at `path`.
    pub(super) fn selects_all_of(&self, path: &[Name]) -> bool {
        self.fields
            .as_ref()
            .is_none_or(|fields| fields.iter().any(|field| path.starts_with(&field.value)))
    }

    /// The fields that it names, or else those at the top of its schema.
    pub(crate) fn summary(&self) -> Vec<String> {
        let mut names: Vec<String> = match &self.fields {
            Some(fields) => fields.iter().map(|field| field.value.join(".")).collect(),
            None => {
                let records = self.structure.records(&[Structure::ROOT]).into_iter();
                records
                    .flat_map(|id| self.structure.part(id).fields())
                    .map(|field| field.name.to_string())
                    .collect()
            }
        };
        let mut seen = foldhash::HashSet::default();
        names.retain(|name| seen.insert(name.clone()));
        names
    }

    /// Where it says that it reads `path`, if it does so in a file of its own or in the config.
    pub(super) fn declaration_of(&self, path: &[Name]) -> Option<Location> {
        match &self.fields {
            Some(fields) => {
                let mut named = fields
                    .iter()
                    .filter(|field| field.value.starts_with(path) || path.starts_with(&field.value));
                named.next().map(|field| field.at.clone())
            }
            None if self.files.is_empty() => None,
            None => self.structure.fields_at(path).first().map(|field| field.at.clone()),
        }
    }

    /// One document holds many payloads, so an edit of its text need not be one of this.
    pub(super) fn has_contract_of(&self, other: &Self) -> bool {
        let canonical = |reader: &Self| reader.schema.as_ref().map(Schema::canonical);
        same_texts(&self.files, &other.files) || (self.schema.is_some() && canonical(self) == canonical(other))
    }

    /// Whether all that differs from `old` lies in files that `writer` is made of too.
    pub(super) fn changes_only_with(&self, old: &Self, writer: &Schema) -> bool {
        let is_kept = |file: &Source| old.files.iter().any(|before| before.same_text(file));
        let is_shared = |file: &Source| writer.sources().iter().any(|source| source.path == file.path);
        self.files.iter().all(|file| is_kept(file) || is_shared(file))
    }
}

/// As the naming strategies and AsyncAPI name a subject after its topic.
fn is_of_topic(subject: &str, topic: &str) -> bool {
    subject
        .strip_prefix(topic)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '/']))
}

pub(crate) fn structure_of(schema: &Schema) -> Result<Structure> {
    schema.structure().ok_or_else(|| {
        Error::new("this schema has more types, or combinations of unions, than the limit for a consumer's subject")
            .at(top_of(schema))
            .help("split the schema")
    })
}

fn read(consumer: &Consumer, file: &Located<RelPath>, world: &World) -> Result<Arc<Source>> {
    let Some(content) = world.tree.read_reference(&file.value) else {
        let shown = world.tree.storage.root.show(&file.value);
        return Err(Error::config(format!(
            "{shown}, the contract of the consumer `{}`, does not exist",
            consumer.name.value
        ))
        .at(file.at.clone())
        .help("paths start at this file's folder, and a file that git ignores is not read"));
    };
    Ok(content?)
}

fn own_version(
    consumer: &Consumer,
    file: &Located<RelPath>,
    member: &Option<String>,
    origin: Origin<'_>,
) -> Result<Version> {
    let (world, path) = (origin.world, &file.value);
    let source = read(consumer, file, world)?;
    // A document says the format of each payload itself, and is not to be searched again for each.
    let by_content = || {
        asyncapi::kind_of(&source)
            .is_none()
            .then(|| recognise(path, &Ok(Arc::clone(&source))))?
    };
    let format = telling_format(path).or_else(by_content).unwrap_or(origin.subject.format);
    let subject = Subject::new(path.clone(), member.clone(), format, world.settings(path));
    Ok(world.version(&subject, ""))
}

fn at_revision(consumer: &Consumer, revision: &Located<String>, origin: Origin<'_>) -> Result<Version> {
    let (world, name) = (world_at(revision, origin.world, origin.before)?, &consumer.subject.value);
    let in_place = || {
        let mut subjects = world.classify(&origin.baseline.path, None).unwrap_or_default().into_iter();
        subjects.find(|subject| subject.member == origin.baseline.member)
    };
    let by_name = Directory::for_names(&world, &[name])
        .find(name, &revision.at.source.path.folder())
        .ok()
        .flatten()
        .cloned();
    let subject = by_name.or_else(in_place).ok_or_else(|| {
        Error::config(format!("there is no subject `{name}` at `{}`", revision.value))
            .at(revision.at.clone())
            .help("name a later revision, or give the consumer a copy of that version as its `schema`")
    })?;
    Ok(world.version(&subject, &revision.value))
}
