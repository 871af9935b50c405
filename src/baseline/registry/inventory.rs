//! The repository's side: each schema that a registry may hold, loaded and named.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::external::{External, Pick, is_external};
use crate::base::parallel;
use crate::base::{Location, RelPath, Source};
use crate::formats::{Format, Schema};
use crate::project::naming::{Names, subject_of_reference};
use crate::project::{Project, Subject, Version, World};
use crate::registry::Wanted;
use crate::registry::snapshot::{Kind, Metadata, Reference, Snapshot};

pub(crate) struct Local {
    pub(crate) subject: Subject,
    pub(super) version: Version,
    /// `None` if it is invalid.
    pub(crate) schema: Option<Schema>,
    pub(crate) names: Names,
    /// Its direct references: the name that the registry needs, and what answers it.
    pub(crate) references: Vec<(String, Referent)>,
    /// The references that no file of the repository answers.
    external_names: BTreeSet<String>,
    /// The subjects that answer them.
    external_subjects: BTreeSet<String>,
    /// False if it is here only because another schema refers to it.
    pub(crate) is_asked_for: bool,
}

pub(crate) enum Referent {
    File(RelPath),
    /// A version that another repository has published.
    Registered {
        subject: String,
        version: u64,
    },
}

pub(crate) struct Inventory {
    pub(super) world: World,
    pub(crate) locals: Vec<Local>,
    /// The names of the repository's other subjects.
    pub(super) out_of_scope: BTreeSet<String>,
    /// The schemas are published as one text each, although the registry may have references.
    pub(crate) is_inlined: bool,
}

impl Inventory {
    /// The subjects in scope, and those that use a file in scope. Of versions kept side by side, only the newest.
    pub(crate) fn take(project: &Project, world: World) -> Self {
        let mut locals =
            parallel::map(newest_of_each_series(world.subjects(|_| true)), |subject| Local::load(subject, &world));
        name_after_references(&mut locals);
        let (locals, others): (Vec<Local>, Vec<Local>) = locals.into_iter().partition(|local| {
            let mut files = local.schema.iter().flat_map(Schema::sources);
            project.covers(&local.subject.path) || files.any(|source| project.covers(&source.path))
        });
        let out_of_scope = others.iter().flat_map(|local| local.names.tried()).cloned().collect();
        Self { world, locals, out_of_scope, is_inlined: false }
    }

    /// Adds the files that are referred to and lie out of scope or are excluded: they must be registered too.
    pub(crate) fn with_referenced(mut self) -> Self {
        let whole_files = self.locals.iter().filter(|local| local.subject.member.is_none());
        let mut known: BTreeSet<RelPath> = whole_files.map(|local| local.subject.path.clone()).collect();
        let mut next = 0;
        while let Some(holder) = self.locals.get(next) {
            let unknown = holder.referenced_files().filter(|(_, path)| known.insert(RelPath::clone(path)));
            let subjects = unknown
                .map(|(_, path)| Subject::new(path.clone(), None, holder.subject.format, self.world.settings(path)));
            let added: Vec<Local> = subjects
                .map(|subject| Local { is_asked_for: false, ..Local::load(subject, &self.world) })
                .collect();
            self.locals.extend(added);
            next += 1;
        }
        name_after_references(&mut self.locals);
        self
    }

    pub(crate) fn wanted(&self) -> Wanted {
        let mut wanted = Wanted { out_of_scope: self.out_of_scope.clone(), ..Wanted::default() };
        for local in &self.locals {
            let guesses = local.names.guesses.iter().cloned();
            match &local.names.certain {
                Some(name) => {
                    wanted.names.insert(name.clone());
                    wanted.optional.extend(guesses);
                }
                None => wanted.guesses.extend(guesses),
            }
            wanted
                .optional
                .extend(local.external_names.iter().map(|name| subject_of_reference(name).to_owned()));
            wanted.optional.extend(local.identities());
            wanted.optional.extend(local.external_subjects.iter().cloned());
        }
        wanted
    }

    /// Answers from the snapshot the references that another repository owns. That can make a schema valid, and so
    /// give it more names.
    pub(crate) fn resolve_external(&mut self, snapshot: &Snapshot) {
        if !snapshot.registry.has_references() {
            return;
        }
        for local in self.locals.iter_mut().filter(|local| !local.external_names.is_empty()) {
            local.resolve_external(&self.world, snapshot);
        }
        name_after_references(&mut self.locals);
    }
}

impl Local {
    fn load(subject: Subject, world: &World) -> Self {
        Self::load_with(subject, world, |external| external).0
    }

    /// `answer` adds the registry's schemas that the file may use.
    fn load_with(subject: Subject, world: &World, answer: impl FnOnce(External) -> External) -> (Self, Arc<External>) {
        let mut version = world.version(&subject, "");
        let external = Arc::new(answer(External::none(version.lookup, subject.format)));
        version.lookup = external.clone();
        let schema = version.clone().load_as_candidate().schema.ok();
        let referring = schema.as_ref().filter(|schema| schema.sources().len() > 1);
        let mut references = Vec::new();
        for (name, path) in referring.map(|schema| schema.registrable().references).unwrap_or_default() {
            match external.reference(&name, &path) {
                None => references.push((name, Referent::File(path))),
                Some(_) if is_external(&name) => {}
                Some(Reference { name, subject, version }) => {
                    references.push((name, Referent::Registered { subject, version }))
                }
            }
        }
        let names = Names::of(&subject, &version, schema.as_ref());
        let (external_names, external_subjects) = (external.unanswered(), external.subjects());
        (
            Self { subject, version, schema, names, references, external_names, external_subjects, is_asked_for: true },
            external,
        )
    }

    fn resolve_external(&mut self, world: &World, snapshot: &Snapshot) {
        let names = self.names.tried().iter().cloned().chain(self.identities());
        let registered = names.into_iter().find_map(|name| snapshot.subjects.get(&name));
        let history = registered.map_or(&[][..], |subject| &subject.versions);
        let load = |pick| {
            let answer = |external: External| external.answering(&self.external_names, snapshot, history, pick);
            Self::load_with(self.subject.clone(), world, answer)
        };
        let (mut resolved, mut external) = load(Pick::AsRegistered);
        // The file may have begun to use something that only a later version has.
        if resolved.schema.is_none() {
            (resolved, external) = load(Pick::Latest);
        }
        // The registered version may name a schema that this one reaches only through another.
        for reference in history.last().iter().flat_map(|latest| &latest.references) {
            let mut files = resolved.schema.iter().flat_map(Schema::sources);
            let is_used = files.any(|file| external.reference(&reference.name, &file.path).as_ref() == Some(reference));
            if is_used && resolved.references.iter().all(|(name, _)| *name != reference.name) {
                let Reference { name, subject, version } = reference.clone();
                resolved.references.push((name, Referent::Registered { subject, version }));
            }
        }
        let external_names = std::mem::take(&mut self.external_names);
        *self = Self { external_names, is_asked_for: self.is_asked_for, ..resolved };
    }

    /// The full names in a file that does not load, under which it may be registered.
    fn identities(&self) -> Vec<String> {
        match (&self.schema, self.version.main()) {
            (None, Ok(source)) => self.subject.format.outline(&source).identities,
            _ => Vec::new(),
        }
    }

    fn referenced_files(&self) -> impl Iterator<Item = (&String, &RelPath)> {
        self.references.iter().filter_map(|(name, referent)| match referent {
            Referent::File(path) => Some((name, path)),
            Referent::Registered { .. } => None,
        })
    }

    /// What the config publishes with the schema.
    pub(crate) fn metadata(&self, registry: Kind) -> Metadata {
        match &self.subject.settings.keys.metadata {
            Some(metadata) if registry.has_metadata() => metadata.value.clone(),
            _ => Metadata::new(),
        }
    }

    /// The one text that a Protobuf file with imports becomes. Its verdict differs from the file's: there, an
    /// imported message that the registered text declares would count as removed.
    pub(super) fn inlined(&self) -> Option<Version> {
        let schema = self
            .schema
            .as_ref()
            .filter(|schema| schema.format() == Format::Protobuf && schema.sources().len() > 1)?;
        let path = RelPath::new(&format!("{} (inlined)", self.subject.path));
        Some(Version { path: path.clone(), ..self.version.edited(vec![Source::new(path, schema.inlined().ok()?)]) })
    }

    /// Where a finding about the subject as a whole points.
    pub(crate) fn top(&self) -> Location {
        self.version
            .main()
            .map_or_else(|file| file.at, |source| source.at(source.line(1)))
    }
}

fn newest_of_each_series(mut subjects: Vec<Subject>) -> Vec<Subject> {
    let mut newest = BTreeMap::new();
    for member in subjects.iter().filter_map(|subject| subject.settings.series.clone()) {
        let number = newest.entry(member.series).or_insert_with(|| member.number.clone());
        *number = member.number.max(number.clone());
    }
    subjects.retain(|subject| {
        subject
            .settings
            .series
            .as_ref()
            .is_none_or(|member| newest.get(&member.series) == Some(&member.number))
    });
    subjects
}

fn name_after_references(locals: &mut [Local]) {
    let mut names = BTreeMap::<RelPath, BTreeSet<String>>::new();
    for (name, path) in locals.iter().flat_map(Local::referenced_files) {
        names.entry(path.clone()).or_default().insert(name.clone());
    }
    for local in locals.iter_mut().filter(|local| local.subject.member.is_none()) {
        names
            .get(&local.subject.path)
            .into_iter()
            .flatten()
            .for_each(|name| local.names.referred_to_as(name));
    }
}
