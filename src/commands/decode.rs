//! `decode`: the values of captured messages, or why each cannot be decoded.

use std::cell::RefCell;
use std::path::PathBuf;

use super::baseline::RegistrySource;
use super::known_versions::Known;
use super::progress::Progress;
use super::writer_schemas::open_archive;
use crate::base::error::{Error, Result};
use crate::formats::Schema;
use crate::formats::codec::RootType;
use crate::messages::decoded::{Decoded, Outcome, Summary};
use crate::messages::{Captures, Registered, SchemaName, Store, Writers};

pub(crate) struct Options {
    pub(crate) captures: Captures,
    /// Oldest first.
    pub(crate) schemas: Vec<PathBuf>,
    pub(crate) registry: Option<RegistrySource>,
    /// The type of the messages whose prefix names none.
    pub(crate) type_name: Option<String>,
}

/// `emit` gets each message as soon as it is read.
pub(crate) fn run(
    options: Options,
    progress: &dyn Progress,
    emit: &mut dyn FnMut(&Decoded<'_>) -> Result<()>,
) -> Result<Summary> {
    let Options { mut captures, schemas, registry, type_name } = options;
    let Known { versions: files, notes: known_notes, .. } = Known::of_files(&schemas)?;
    let known_notes = RefCell::new(known_notes);
    let search = || {
        let Known { versions, notes, .. } = Known::of_working_folder();
        known_notes.replace(notes);
        versions
    };
    let archive = registry.as_ref().map(open_archive).transpose()?;
    if let Some(name) = &type_name {
        require_type(name, &files)?;
    }
    // A file's past alone must not hold up a pipe, which may never end.
    if schemas.len() > 1 {
        captures.spool_pipes()?;
    }
    let store = Store::default();
    let registered = archive.as_ref().map(|archive| archive as &dyn Registered);
    let mut writers =
        Writers::new(&store, &captures, registered, files.iter().map(|(name, schema)| (name.clone(), schema)));
    if let Some(name) = &type_name {
        writers.set_default_type(name);
    }
    if schemas.is_empty() && registry.is_none() {
        writers.set_search(&search);
    }
    let advance = progress.start("decoding", 0);
    let mut summary = Summary::default();
    let notes = captures.read(&mut |entry| {
        let decoded = Decoded::of(&entry, summary.total(), &mut writers)?;
        match &decoded.outcome {
            Outcome::Value { .. } => summary.decoded += 1,
            Outcome::Tombstone => summary.tombstones += 1,
            Outcome::Undecodable(diagnosis) => {
                *summary.undecodable.entry(diagnosis.cause).or_default() += entry.messages()
            }
        }
        advance();
        emit(&decoded)
    })?;
    summary.notes = [notes, known_notes.take(), writers.notes()].concat();
    Ok(summary)
}

fn require_type(name: &str, files: &[(SchemaName, Schema)]) -> Result<()> {
    if files.iter().any(|(_, schema)| schema.codec(RootType::Named(name)).is_ok()) {
        return Ok(());
    }
    Err(Error::usage(format!("no `--schema` file has a record or message called `{name}`"))
        .help("give its full name, such as `shop.Order`"))
}
