//! The repository's side: each schema that a registry may hold, loaded and named.

use std::collections::{BTreeMap, BTreeSet};

use super::naming::Names;
use crate::base::parallel;
use crate::base::{Location, RelPath, Source};
use crate::formats::{Format, Schema};
use crate::project::{Project, Subject, Version, World};
use crate::registry::snapshot::Wanted;

pub(crate) struct Local {
    pub(crate) subject: Subject,
    pub(super) version: Version,
    /// `None` if it is invalid.
    pub(crate) schema: Option<Schema>,
    pub(crate) names: Names,
    /// Its direct references: the name that the registry needs, and the file.
    pub(crate) references: Vec<(String, RelPath)>,
    /// False if it is here only because another schema refers to it.
    pub(crate) is_asked_for: bool,
}

pub(crate) struct Inventory {
    pub(super) world: World,
    pub(crate) locals: Vec<Local>,
}

impl Inventory {
    /// The subjects in scope, and those that use a file in scope. Of versions kept side by side, only the newest.
    pub(crate) fn take(project: &Project, world: World) -> Self {
        let mut locals =
            parallel::map(newest_of_each_series(world.subjects(|_| true)), |subject| Local::load(subject, &world));
        name_after_references(&mut locals);
        locals.retain(|local| {
            let mut files = local.schema.iter().flat_map(Schema::sources);
            project.covers(&local.subject.path) || files.any(|source| project.covers(&source.path))
        });
        Self { world, locals }
    }

    /// Adds the files that are referred to and lie out of scope or are excluded: they must be registered too.
    pub(crate) fn with_referenced(mut self) -> Self {
        let whole_files = self.locals.iter().filter(|local| local.subject.member.is_none());
        let mut known: BTreeSet<RelPath> = whole_files.map(|local| local.subject.path.clone()).collect();
        let mut next = 0;
        while let Some(holder) = self.locals.get(next) {
            let unknown = holder.references.iter().filter(|(_, path)| known.insert(path.clone()));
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
        let names = self.locals.iter().map(|local| &local.names);
        Wanted {
            names: names.clone().filter_map(|names| names.certain.clone()).collect(),
            guesses: names.flat_map(|names| names.guesses.iter().cloned()).collect(),
            all_subjects: false,
        }
    }
}

impl Local {
    fn load(subject: Subject, world: &World) -> Self {
        let version = world.version(&subject, "");
        let schema = version.clone().load_as_candidate().schema.ok();
        let referring = schema.as_ref().filter(|schema| schema.sources().len() > 1);
        let references = referring.map(|schema| schema.registrable().references).unwrap_or_default();
        let names = Names::of(&subject, schema.as_ref(), speaks_for_file(&version));
        Self { subject, version, schema, names, references, is_asked_for: true }
    }

    /// The one text that a Protobuf file with imports becomes. Its verdict differs from the file's: there, an
    /// imported message that the registered text declares would count as removed.
    pub(super) fn inlined(&self) -> Option<Version> {
        let schema = self
            .schema
            .as_ref()
            .filter(|own| own.format() == Format::Protobuf && own.sources().len() > 1)?;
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

/// Of an IDL file's records, only its main one does. Where that cannot be told, none is let off.
fn speaks_for_file(version: &Version) -> bool {
    version.member.as_ref().is_none_or(|member| {
        let whole = Version { member: None, ..version.clone() }.load_as_candidate().schema;
        whole
            .ok()
            .and_then(|schema| schema.record_name())
            .is_none_or(|main| main == *member)
    })
}

fn newest_of_each_series(mut subjects: Vec<Subject>) -> Vec<Subject> {
    let mut newest = BTreeMap::new();
    for own in subjects.iter().filter_map(|subject| subject.settings.series.clone()) {
        let number = newest.entry(own.series).or_insert_with(|| own.number.clone());
        *number = own.number.max(number.clone());
    }
    subjects.retain(|subject| {
        subject
            .settings
            .series
            .as_ref()
            .is_none_or(|own| newest.get(&own.series) == Some(&own.number))
    });
    subjects
}

fn name_after_references(locals: &mut [Local]) {
    let mut names = BTreeMap::<RelPath, BTreeSet<String>>::new();
    for (name, path) in locals.iter().flat_map(|local| &local.references) {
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
