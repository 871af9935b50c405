//! The two schemas of a migration, from files or from git.

use std::path::{Path, PathBuf};

use super::Change;
use crate::base::error::{Error, Result};
use crate::base::{Profile, RelPath, listed};
use crate::baseline::files;
use crate::formats::codec::RootType;
use crate::formats::{Format, Schema};
use crate::migration::file::{MigrationFile, Step};
use crate::migration::{Model, changed_instead};
use crate::project::config::{Located, Settings};
use crate::project::{Directory, Project, Subject, Version, World, canonical};
use crate::vfs::read_file;

pub(super) struct Sides {
    pub(super) old: Opened,
    pub(super) new: Opened,
    pub(super) from_type: Option<String>,
    to_type: Option<String>,
}

pub(super) struct Opened {
    /// As the user wrote it.
    label: String,
    /// The same without its revision.
    pub(super) file: String,
    commit: Option<String>,
    schema: Schema,
    pub(super) subject: String,
    pub(super) settings: Settings,
    pub(super) consumers: Vec<String>,
}

impl Sides {
    pub(super) fn of_change(Change { old, new, type_name }: &Change) -> Result<Self> {
        let open = |name: &str| Opened::open(Path::new(""), name, type_name.as_deref());
        Self { old: open(old)?, new: open(new)?, from_type: type_name.clone(), to_type: None }.with_changed_type()
    }

    pub(super) fn of_file(path: &Path) -> Result<(Self, Vec<Located<Step>>)> {
        let source = read_file(path, &RelPath::new(&path.to_string_lossy()))
            .map_err(|error| Error::io(format!("cannot read {}: {error}", path.display())).help("check the path"))??;
        let MigrationFile { from, to, from_type, to_type, steps } = MigrationFile::parse(&source)?;
        let open = |name: &Located<String>, type_name: Option<&str>| {
            let opened = Opened::open(path.parent().unwrap_or(Path::new("")), &name.value, type_name);
            opened.map_err(|error| if error.at.is_some() { error } else { error.at(name.at.clone()) })
        };
        let (old, new) = (open(&from, from_type.as_deref())?, open(&to, to_type.as_deref().or(from_type.as_deref()))?);
        Ok((Self { old, new, from_type, to_type }.with_changed_type()?, steps))
    }

    fn with_changed_type(mut self) -> Result<Self> {
        if self.from_type.is_none() && self.to_type.is_none() && self.old.schema.format() == Format::Protobuf {
            self.from_type = self.models().map(|(old, new)| changed_instead(&old, &new))?;
        }
        Ok(self)
    }

    /// Unless it is named, the new type is the old one's namesake, or else the file's first.
    pub(super) fn models(&self) -> Result<(Model<'_>, Model<'_>)> {
        let old = Model::new(
            &self.old.label,
            &self.old.schema,
            self.from_type.as_deref().map_or(RootType::Main, RootType::Named),
        )?;
        let old_name = old
            .codec
            .type_name()
            .filter(|_| self.from_type.is_some() || old.format() == Format::Protobuf);
        let namesakes = old_name
            .iter()
            .flat_map(|name| [name.as_str(), name.rsplit('.').next().unwrap_or(name)]);
        let namesake = namesakes
            .into_iter()
            .find(|name| self.new.schema.codec(RootType::Named(name)).is_ok());
        let root = self.to_type.as_deref().or(namesake).map_or(RootType::Main, RootType::Named);
        Ok((old, Model::new(&self.new.label, &self.new.schema, root)?))
    }
}

impl Opened {
    /// `name` starts at `folder`.
    fn open(folder: &Path, name: &str, type_name: Option<&str>) -> Result<Self> {
        let (file, revision) = if folder.join(name).exists() { (name, None) } else { split_revision(name) };
        let path = folder.join(file);
        if revision.is_none() && !path.is_file() {
            return Err(Error::io(format!("`{}` is no file", path.display()))
                .help("a migration's paths start at its own folder"));
        }
        let project = Project::open(&[PathBuf::from(&path)])?;
        let (commit, world) = match revision {
            Some(revision) => project.world_at(revision).map(|(commit, world)| (Some(commit), world))?,
            None => (None, project.world(false)?),
        };
        let inside = project
            .root()
            .inside(&canonical(&crate::project::working_folder()?.join(&path)))
            .unwrap_or_default();
        let subjects = if world.tree.file(&inside).is_some() {
            world.read_as_subjects(&inside, None).unwrap_or_default()
        } else {
            Vec::new()
        };
        let (subject, version) = match (choose(name, subjects, type_name)?, revision) {
            (Some(subject), _) => {
                let version = world.version(&subject, name);
                (subject, version)
            }
            (None, Some(revision)) => {
                return Err(Error::usage(format!("there is no schema {file} at `{revision}`"))
                    .help("check the path and the revision"));
            }
            // An ignored file is no subject, and can be migrated all the same.
            (None, None) => {
                let (version, _) =
                    files::single(&path)?.ok_or_else(|| Error::usage(format!("{name} is not a schema")))?;
                (Subject::new(version.path.clone(), None, version.format, Settings::default()), version)
            }
        };
        let registered = world.certain_name(&subject).unwrap_or_else(|| subject.name.clone());
        Ok(Self {
            label: name.to_owned(),
            file: file.to_owned(),
            commit,
            schema: load(version, name)?,
            consumers: consumers_of(&world, &subject),
            subject: registered,
            settings: subject.settings,
        })
    }

    /// With its commit in the place of a revision that may move on, such as `HEAD`.
    pub(super) fn lasting_name(&self) -> String {
        self.commit
            .as_ref()
            .map_or_else(|| self.file.clone(), |commit| format!("{}@{commit}", self.file))
    }
}

/// Folders and revisions may hold an `@` too, so it is the first one after a file's extension.
fn split_revision(name: &str) -> (&str, Option<&str>) {
    let mut splits = name.match_indices('@').map(|(at, _)| (&name[..at], Some(&name[at + 1..])));
    splits
        .find(|(file, _)| Path::new(file).extension().is_some())
        .unwrap_or((name, None))
}

/// An Avro IDL file has a subject for each record.
fn choose(name: &str, mut subjects: Vec<Subject>, type_name: Option<&str>) -> Result<Option<Subject>> {
    if subjects.len() <= 1 {
        return Ok(subjects.pop());
    }
    let members: Vec<&str> = subjects.iter().filter_map(|subject| subject.member.as_deref()).collect();
    let is_wanted = |member: &&str| type_name == Some(member) || type_name == member.rsplit('.').next();
    match members.iter().position(is_wanted) {
        Some(position) => Ok(Some(subjects.swap_remove(position))),
        None => Err(Error::usage(format!("{name} holds several schemas: {}", listed(&members)))
            .help("name one with `--type`, or with `from_type` and `to_type` in the migration")),
    }
}

/// Whatever the format's own tools accept can have written messages.
fn load(version: Version, name: &str) -> Result<Schema> {
    version.under(Profile::Wire).load_as_stored().schema.map_err(|problems| {
        let problem = &problems[0];
        let error = Error::new(format!("{name} is invalid: {}", problem.message));
        Error { at: problem.marks.first().map(|mark| mark.at.clone()), help: problem.help.clone(), ..error }
    })
}

fn consumers_of(world: &World, subject: &Subject) -> Vec<String> {
    let mut names = Vec::new();
    for config in world.configs.with_consumers() {
        let wanted: Vec<&str> = config
            .consumers
            .iter()
            .map(|consumer| consumer.subject.value.as_str())
            .collect();
        let directory = Directory::for_names(world, &wanted);
        let series = |subject: &Subject| subject.settings.series.as_ref().map(|version| version.series.clone());
        let is_subject = |named: &Subject| {
            named.key() == subject.key() || series(named).is_some_and(|name| series(subject) == Some(name))
        };
        for consumer in &config.consumers {
            if directory
                .find(&consumer.subject.value, &config.folder)
                .is_ok_and(|named| named.is_some_and(is_subject))
            {
                names.push(consumer.name.value.clone());
            }
        }
    }
    names
}
