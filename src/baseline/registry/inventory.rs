//! The repository's side: each schema that a registry may hold, loaded and named.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::external::{External, Pick, is_external};
use crate::base::parallel;
use crate::base::{Location, Profile, RelPath, Source};
use crate::baseline::series;
use crate::formats::{Format, Schema};
use crate::project::naming::{Names, may_be_registered, subject_of_reference};
use crate::project::{Project, Subject, Version, World};
use crate::registry::Wanted;
use crate::registry::snapshot::{self, Kind, Metadata, Reference, Snapshot};
use crate::vfs::may_hold_members;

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
    profile: Option<Profile>,
    /// The schemas are published as one text each, although the registry may have references.
    pub(crate) is_inlined: bool,
}

impl Inventory {
    /// The subjects in scope, and those that use a file in scope. Of versions kept side by side, only the newest.
    /// `profile` beats the config's.
    pub(crate) fn take(project: &Project, world: World, profile: Option<Profile>) -> Self {
        let superseded = series::superseded(&world);
        let mut subjects = world.subjects(|_| true);
        subjects.retain(|subject| may_be_registered(subject) && !superseded.contains(&subject.key()));
        let mut locals = parallel::map(subjects, |subject| Local::load(subject, &world, profile));
        drop_repeated_records(&mut locals);
        name_after_references(&mut locals);
        let (locals, others): (Vec<Local>, Vec<Local>) = locals.into_iter().partition(|local| {
            let mut files = local.schema.iter().flat_map(Schema::sources);
            project.covers(&local.subject.path) || files.any(|source| project.covers(&source.path))
        });
        let out_of_scope = others.iter().flat_map(|local| local.names.tried()).cloned().collect();
        Self { world, locals, out_of_scope, profile, is_inlined: false }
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
                .map(|subject| Local { is_asked_for: false, ..Local::load(subject, &self.world, self.profile) })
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
        let latest = self.locals.iter().filter_map(|local| local.history(snapshot).last());
        let mut shared: Vec<&Reference> = latest.flat_map(|version| &version.references).collect();
        // Of several versions under one name, the newest.
        shared.sort_by_key(|reference| (&reference.name, Reverse(reference.version)));
        shared.dedup_by_key(|reference| &reference.name);
        for local in &mut self.locals {
            local.resolve_external(&self.world, snapshot, &shared);
        }
        name_after_references(&mut self.locals);
    }
}

impl Local {
    fn load(subject: Subject, world: &World, flag: Option<Profile>) -> Self {
        // `wire` does not change what a registry loads.
        let profile = flag.or(subject.settings.profile()).filter(|profile| *profile != Profile::Wire);
        let version = world.version(&subject, "").under(profile.unwrap_or_default());
        Self::load_with(subject, version, |external| external).0
    }

    /// `answer` adds the registry's schemas that the file may use.
    fn load_with(
        subject: Subject,
        mut version: Version,
        answer: impl FnOnce(External) -> External,
    ) -> (Self, Arc<External>) {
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

    /// The versions of the first subject that may be this file's.
    fn history<'s>(&self, snapshot: &'s Snapshot) -> &'s [snapshot::Version] {
        let mut names = self.names.tried().iter().cloned().chain(self.identities());
        names
            .find_map(|name| snapshot.subjects.get(&name))
            .map_or(&[], |subject| &subject.versions)
    }

    fn resolve_external(&mut self, world: &World, snapshot: &Snapshot, shared: &[&Reference]) {
        let history = self.history(snapshot);
        let built_in = self.registered_built_ins(snapshot, history);
        if self.external_names.is_empty() && built_in.is_empty() {
            return;
        }
        let load = |pick| {
            let answer = |external: External| {
                external
                    .answering(&self.external_names, snapshot, history, shared, pick)
                    .pinning(&built_in, snapshot)
            };
            Self::load_with(self.subject.clone(), world.version(&self.subject, "").under(self.version.profile), answer)
        };
        let (mut resolved, mut external) = load(Pick::AsRegistered);
        // The file may have begun to use something that only a later version has.
        if resolved.schema.is_none() {
            (resolved, external) = load(Pick::Latest);
        }
        // The registered version may name a schema that this one reaches only through another.
        // IDL is registered as one text, which holds them all.
        let latest = history.last().filter(|_| !may_hold_members(&self.subject.path));
        for reference in latest.iter().flat_map(|latest| &latest.references) {
            let mut files = resolved.schema.iter().flat_map(Schema::sources);
            let is_used = files.any(|file| external.reference(&reference.name, &file.path).as_ref() == Some(reference));
            // A second name for one Avro text would define its types twice.
            let is_sent = |(name, referent): &(String, Referent)| match referent {
                Referent::Registered { subject, .. } if self.subject.format == Format::Avro => {
                    *name == reference.name || *subject == reference.subject
                }
                _ => *name == reference.name,
            };
            if is_used && !resolved.references.iter().any(is_sent) {
                let Reference { name, subject, version } = reference.clone();
                resolved.references.push((name, Referent::Registered { subject, version }));
            }
        }
        let external_names = std::mem::take(&mut self.external_names);
        *self = Self { external_names, is_asked_for: self.is_asked_for, ..resolved };
    }

    /// Some serializers register even `google/protobuf/timestamp.proto` as a reference. These are the references
    /// that the latest version reaches, and that are neither files of the repository nor missing from it.
    fn registered_built_ins<'s>(&self, snapshot: &'s Snapshot, history: &'s [snapshot::Version]) -> Vec<&'s Reference> {
        let (Some(latest), Some(schema), Format::Protobuf) = (history.last(), &self.schema, self.subject.format) else {
            return Vec::new();
        };
        let is_in_repository = |name: &str| {
            let mut paths = schema.sources().iter().map(|source| source.path.as_str());
            paths.any(|path| !is_external(path) && Path::new(path).ends_with(name))
        };
        let mut references = snapshot.reached_from(latest);
        references
            .retain(|reference| !is_in_repository(&reference.name) && !self.external_names.contains(&reference.name));
        references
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

/// IDL's `schema Order;` makes a second subject of a record that the file has anyway.
fn drop_repeated_records(locals: &mut Vec<Local>) {
    let members: BTreeSet<_> = locals.iter().map(|local| local.subject.key()).collect();
    locals.retain(|local| {
        let Subject { path, member, .. } = &local.subject;
        let record = local.schema.as_ref().and_then(Schema::record_name);
        member.is_none() || record.is_none() || record == *member || !members.contains(&(path.clone(), record))
    });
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
