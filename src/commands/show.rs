//! `show`: a resolved schema as it would be registered.

use std::path::{Path, PathBuf};

use super::baseline::run_plan;
use super::progress::Progress;
use crate::base::error::{Error, Result};
use crate::base::{Profile, RelPath, nearest};
use crate::baseline::{self, Basis, Case, Overrides, Plan};
use crate::check::Options;
use crate::check::report::Report;
use crate::formats::{Format, Schema};
use crate::project::{Project, Subject, Version, canonical};
use crate::vfs::Storage;

pub(crate) enum Shown {
    /// `references` are the name that the registry needs for each, and the file that answers it.
    Schema {
        text: String,
        references: Vec<(String, RelPath)>,
    },
    Invalid(Box<Report>),
}

/// `wanted` is a subject's name or a file. `profile` beats the config's.
pub(crate) fn run(wanted: &str, profile: Option<Profile>, progress: &dyn Progress) -> Result<Shown> {
    let is_file = Path::new(wanted).is_file();
    let project = Project::open(is_file.then(|| PathBuf::from(wanted)).as_slice())?;
    let (subject, version, storage) = if is_file {
        by_file(&project, Path::new(wanted))?
    } else {
        by_name(&project, wanted)?
    };
    let flags = Overrides { profile, ..Overrides::default() };
    if let Ok(schema) = version
        .clone()
        .under(flags.requirements(&subject.settings).profile)
        .load_as_candidate()
        .schema
    {
        return as_registered(&schema);
    }
    // Judged as a new subject, so that its errors read as they do in `check`.
    let case = Case::new(subject, version, baseline::stored(Vec::new()), Basis::Files, flags);
    let plan = Plan { baseline: "nothing".to_owned(), cases: vec![case], ..Plan::default() };
    Ok(Shown::Invalid(Box::new(run_plan(plan, &storage, Options { profile, ..Options::default() }, progress)?)))
}

type Chosen = (Subject, Version, std::sync::Arc<Storage>);

fn by_file(project: &Project, file: &Path) -> Result<Chosen> {
    let world = project.world(false)?;
    let path = project.root().inside(&canonical(file)).unwrap_or_default();
    if let Some(first) = world.classify(&path, None).unwrap_or_default().into_iter().next() {
        let whole = Subject::new(path, None, first.format, first.settings);
        return Ok((whole.clone(), world.version(&whole, ""), project.storage.clone()));
    }
    // An ignored or excluded file is no subject, and can be shown all the same.
    let (version, root) = baseline::files::single(file)?.ok_or_else(|| Error::usage("no file to show"))?;
    let subject = Subject::new(version.path.clone(), None, version.format, crate::project::config::Settings::default());
    Ok((subject, version, Storage::new(root, None)))
}

fn by_name(project: &Project, name: &str) -> Result<Chosen> {
    let world = project.world(false)?;
    let subjects = project.subjects(&world)?;
    let short_name = |subject: &Subject| {
        subject
            .member
            .as_ref()
            .is_some_and(|member| member.rsplit('.').next() == Some(name))
    };
    let mut named: Vec<&Subject> = subjects
        .iter()
        .filter(|subject| subject.name == name || short_name(subject))
        .collect();
    // Of a series, the newest version.
    let series = |subject: &Subject| {
        subject
            .settings
            .series
            .clone()
            .map(|member| (member.series, std::cmp::Reverse(member.number)))
    };
    named.sort_by_key(|subject| series(subject));
    named.dedup_by(|later, first| {
        series(later)
            .zip(series(first))
            .is_some_and(|(later, first)| later.0 == first.0)
    });
    match named[..] {
        [subject] => Ok((subject.clone(), world.version(subject, ""), project.storage.clone())),
        [] => {
            let near = nearest(name, subjects.iter().map(|subject| subject.name.as_str()))
                .map(|near| format!("did you mean `{near}`? "));
            Err(Error::usage(format!("no subject or file is called `{name}`"))
                .help(near.unwrap_or_default() + "`schemaward list` gives the names"))
        }
        _ => {
            let files: Vec<String> = named.iter().map(|subject| project.root().show(&subject.path)).collect();
            Err(Error::usage(format!("several subjects are called `{name}`"))
                .help(format!("name the file:\n{}", files.join("\n"))))
        }
    }
}

/// Avro is one self-contained text. The other formats are registered with references.
fn as_registered(schema: &Schema) -> Result<Shown> {
    if schema.format() == Format::Avro {
        return Ok(Shown::Schema { text: schema.inlined().map_err(Error::new)?, references: Vec::new() });
    }
    let main = schema.registrable();
    Ok(Shown::Schema { text: main.text, references: main.references })
}
