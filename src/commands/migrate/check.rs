//! `migrate check`: proves a migration by its types, and runs it on samples.

use std::path::Path;

use super::with_migration;
use crate::base::error::Result;
use crate::commands::baseline::RegistrySource;
use crate::commands::progress::Progress;
use crate::commands::writer_schemas::open_archive;
use crate::messages::{Captures, Registered};
use crate::migration::problem::Verdict;
use crate::migration::stream::Tally;

pub(crate) fn run(
    path: &Path,
    samples: Option<&Captures>,
    registry: Option<&RegistrySource>,
    progress: &dyn Progress,
) -> Result<Verdict> {
    with_migration(path, |migration| {
        let (from, to) = (migration.old.label.clone(), migration.new.label.clone());
        let type_name = migration.old.codec.type_name();
        let mut verdict = Verdict { from, to, type_name, problems: migration.problems(), samples: None };
        let Some(captures) = samples else { return Ok(verdict) };
        let archive = registry.map(open_archive).transpose()?;
        let (advance, mut tally) = (progress.start("migrating", 0), Tally::default());
        tally.remarks =
            migration.stream(captures, archive.as_ref().map(|archive| archive as &dyn Registered), &mut |outcome| {
                tally.count(outcome.map(|migrated| migrated.body.is_some()));
                advance();
                Ok(())
            })?;
        verdict.samples = Some(tally);
        Ok(verdict)
    })
}
