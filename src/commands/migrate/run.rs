//! `migrate run`: turns a capture into messages of the new schema.

use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use super::with_migration;
use crate::base::error::{Error, Result};
use crate::base::{SchemaId, listed, save};
use crate::baseline::registry::Archive;
use crate::commands::baseline::RegistrySource;
use crate::commands::progress::Progress;
use crate::commands::writer_schemas::open_archive;
use crate::messages::{Captures, Input, Registered};
use crate::migration::sink::{LeftOut, Sink, SinkKind};
use crate::migration::stream::{Miss, Tally};
use crate::migration::{Migration, Model};
use crate::project::canonical;

pub(crate) struct Options {
    pub(crate) migration: PathBuf,
    pub(crate) captures: Captures,
    pub(crate) registry: Option<RegistrySource>,
    /// That of the new schema: a number or a UUID.
    pub(crate) id: Option<String>,
    pub(crate) kind: SinkKind,
    pub(crate) file: Option<PathBuf>,
    /// Leave out a message that fails, rather than stop at it.
    pub(crate) keeps_going: bool,
}

pub(crate) struct Summary {
    pub(crate) tally: Tally,
    pub(crate) left_out: LeftOut,
    /// It stopped at a message, so no file was written.
    pub(crate) has_stopped: bool,
}

/// Without a file the messages go to `out`. `report` gets each one that fails.
pub(crate) fn run(
    options: &Options,
    progress: &dyn Progress,
    out: &mut dyn Write,
    report: &dyn Fn(&Miss),
) -> Result<Summary> {
    options.captures.require_readable()?;
    with_migration(&options.migration, |migration| {
        let Some(file) = &options.file else { return copy(migration, options, progress, out, report) };
        require_other_than_inputs(file, options)?;
        save::require_writable(file)?;
        let mut spool = tempfile::tempfile().map_err(cannot_write)?;
        let summary = copy(migration, options, progress, &mut spool, report)?;
        if !summary.has_stopped {
            spool.rewind().map_err(cannot_write)?;
            save::replace_from(file, &mut spool)?;
        }
        Ok(summary)
    })
}

/// The capture may be the only copy of what the migration drops.
fn require_other_than_inputs(file: &Path, options: &Options) -> Result<()> {
    let captures = options.captures.inputs.iter().filter_map(|input| match input {
        Input::Path { path, .. } => Some(path),
        _ => None,
    });
    if file.is_file()
        && captures
            .chain([&options.migration])
            .any(|input| canonical(input) == canonical(file))
    {
        return Err(Error::usage(format!("the output would overwrite {}, which this run reads", file.display()))
            .help("name another file with `--output`"));
    }
    Ok(())
}

fn copy(
    migration: &Migration<'_>,
    options: &Options,
    progress: &dyn Progress,
    out: &mut dyn Write,
    report: &dyn Fn(&Miss),
) -> Result<Summary> {
    let archive = options.registry.as_ref().map(open_archive).transpose()?;
    let id = match (&options.id, &archive) {
        (Some(text), _) => Some(parse_id(text)?),
        (None, Some(archive)) if options.kind == SinkKind::Kcat => Some(registered_id(archive, migration.new)?),
        (None, _) => None,
    };
    let mut sink = Sink::new(options.kind, migration.new, options.captures.part, id)?;
    let (mut out, is_live) = (BufWriter::new(out), options.captures.has_pipe());
    let (advance, mut tally, mut has_stopped) = (progress.start("migrating", 0), Tally::default(), false);
    let registry = archive.as_ref().map(|archive| archive as &dyn Registered);
    let streamed = migration.stream(&options.captures, registry, &mut |outcome| {
        let added = outcome.and_then(|migrated| match sink.add(&migrated) {
            Ok(()) => Ok(migrated.body.is_some()),
            Err(reason) => {
                Err(Miss { place: migrated.record.place.clone(), messages: 1, reason, is_unreadable: false })
            }
        });
        has_stopped = added.as_ref().inspect_err(|miss| report(miss)).is_err() && !options.keeps_going;
        tally.count(added);
        if has_stopped {
            return Err(Error::new("stopped"));
        }
        advance();
        sink.drain(&mut out, false).map_err(cannot_write)?;
        if is_live { out.flush().map_err(cannot_write) } else { Ok(()) }
    });
    if !has_stopped {
        tally.remarks = streamed?;
    }
    sink.drain(&mut out, true).and_then(|()| out.flush()).map_err(cannot_write)?;
    Ok(Summary { tally, left_out: sink.left_out, has_stopped })
}

fn parse_id(text: &str) -> Result<SchemaId> {
    let uuid = || hex::decode(text.replace('-', "")).ok()?.try_into().ok();
    let number = text.parse().ok().or_else(|| text.parse().ok().map(i64::cast_unsigned));
    let id = number.map(SchemaId::Confluent).or_else(|| uuid().map(SchemaId::Glue));
    id.ok_or_else(|| {
        Error::usage(format!("`{text}` is no schema id")).help("give a number, or the UUID of a Glue schema version")
    })
}

fn registered_id(archive: &Archive, new: &Model<'_>) -> Result<SchemaId> {
    let text = new.schema.canonical();
    let versions = archive.all(&[])?.into_iter();
    let mut ids: Vec<String> = versions
        .filter(|version| version.schema.canonical() == text)
        .map(|version| version.id)
        .collect();
    ids.sort();
    ids.dedup();
    match &ids[..] {
        [id] => parse_id(id),
        [] => Err(Error::registry(format!("{} is not registered, so its messages can have no id", new.label))
            .help("publish it first, or pass `--id`")),
        _ => {
            Err(Error::registry(format!("{} has several ids: {}", new.label, listed(&ids)))
                .help("choose one with `--id`"))
        }
    }
}

fn cannot_write(error: io::Error) -> Error {
    Error::io(format!("cannot write the messages: {error}"))
}
