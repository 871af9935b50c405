//! The schemas that a command which reads messages is given: files, and a registry or its snapshot.

use std::path::Path;

use super::baseline::RegistrySource;
use crate::base::SchemaId;
use crate::base::error::{Error, Result};
use crate::baseline::files;
use crate::baseline::registry::{Archive, Archived};
use crate::formats::Schema;
use crate::messages::{Registered, SchemaName};
use crate::project::Version;
use crate::registry::snapshot::Snapshot;

pub(super) fn open_archive(source: &RegistrySource) -> Result<Archive> {
    Ok(match source {
        RegistrySource::Snapshot(file) => Archive::of_snapshot(Snapshot::read(file)?),
        RegistrySource::Live(connection) => Archive::of_registry(connection.open()?),
    })
}

/// One schema, or for Avro IDL one for each record, the last first: that is the one that tends to hold the others.
pub(super) fn load_file(path: &Path) -> Result<Vec<(SchemaName, Schema)>> {
    let name = path.display().to_string();
    let (version, _) = files::single(path)?.ok_or_else(|| Error::usage(format!("{name} is not a schema")))?;
    let members = version.format.outline(&version.main()?).members;
    if members.is_empty() {
        return Ok(vec![load(version, name)?]);
    }
    let load_member = |member: String| {
        let name = format!("{member} in {name}");
        load(Version { member: Some(member), ..version.clone() }, name)
    };
    members.into_iter().rev().map(load_member).collect()
}

/// Leniently, since a schema that wrote messages was accepted once.
fn load(version: Version, name: String) -> Result<(SchemaName, Schema)> {
    match version.load_as_stored().schema {
        Ok(schema) => Ok((SchemaName::of_file(name), schema)),
        Err(problems) => {
            let problem = &problems[0];
            let error = Error::new(format!("cannot decode with {name}, which is invalid: {}", problem.message));
            Err(Error { at: problem.marks.first().map(|mark| mark.at.clone()), help: problem.help.clone(), ..error })
        }
    }
}

impl Registered for Archive {
    fn with_id(&self, id: SchemaId) -> Result<Vec<(SchemaName, Schema)>> {
        Ok(self.find(&id)?.into_iter().map(named).collect())
    }

    fn every_version(&self) -> Result<Vec<(SchemaName, Schema)>> {
        Ok(self.all(&[])?.into_iter().map(named).collect())
    }
}

fn named(Archived { subject, version, id, schema }: Archived) -> (SchemaName, Schema) {
    (SchemaName { subject, version, id: Some(id), file: None }, schema)
}
