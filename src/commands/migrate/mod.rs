//! `migrate`: plans a break, and writes, checks, runs and exports its migration.

pub(crate) mod check;
pub(crate) mod run;
mod schemas;

use std::path::Path;

use serde_json::json;

use self::schemas::{Opened, Sides};
use crate::base::error::{Error, Result};
use crate::baseline::Overrides;
use crate::migration::Migration;
use crate::migration::jsonata::Client;
use crate::migration::problem::Problem;
use crate::migration::propose::propose;
use crate::migration::ways::{self, Plan, Setting};
use crate::rules::Level;

/// Two schemas, each `FILE` or `FILE@REV`.
pub(crate) struct Change {
    pub(crate) old: String,
    pub(crate) new: String,
    /// The Protobuf message or Avro record, where the files have several.
    pub(crate) type_name: Option<String>,
}

pub(crate) struct Proposed {
    pub(crate) file: String,
    /// How many steps are left as comments.
    pub(crate) questions: usize,
}

pub(crate) struct Exported {
    /// `None` if the migration has an error.
    pub(crate) rule_set: Option<serde_json::Value>,
    pub(crate) problems: Vec<Problem>,
}

pub(crate) fn plan(change: &Change, overrides: Overrides) -> Result<Plan> {
    let sides = Sides::of_change(change)?;
    let (old, new) = sides.models()?;
    let Opened { subject, settings, consumers, file, .. } = &sides.new;
    let setting = Setting {
        subject: subject.clone(),
        requirements: overrides.requirements(settings),
        consumers: consumers.clone(),
        new_file: file.clone(),
    };
    ways::plan(&old, &new, setting)
}

pub(crate) fn init(change: &Change) -> Result<Proposed> {
    let sides = Sides::of_change(change)?;
    let (old, new) = sides.models()?;
    let proposal = propose(&old, &new)?;
    let mut settings = vec![("from", sides.old.lasting_name()), ("to", sides.new.lasting_name())];
    settings.extend(sides.from_type.clone().map(|name| ("from_type", name)));
    Ok(Proposed { file: proposal.file(&settings), questions: proposal.questions.len() })
}

pub(crate) fn export(path: &Path, client: Client) -> Result<Exported> {
    with_migration(path, |migration| {
        let problems = migration.problems();
        if problems.iter().any(|problem| problem.level == Level::Error) {
            return Ok(Exported { rule_set: None, problems });
        }
        let expression = migration.jsonata(client).map_err(|refusal| {
            Error::new(format!("a {} consumer cannot run this migration correctly: {}", client.name(), refusal.0)).help(
                "`schemaward migrate run` can, by copying the topic; `schemaward migrate plan` lists the other ways",
            )
        })?;
        let rule = json!({
            "name": "upgrade",
            "doc": format!("For {} consumers only. Written by schemaward migrate export.", client.name()),
            "kind": "TRANSFORM",
            "mode": "UPGRADE",
            "type": "JSONATA",
            "expr": expression,
            "disabled": false,
        });
        Ok(Exported { rule_set: Some(json!({"migrationRules": [rule]})), problems })
    })
}

fn with_migration<T>(path: &Path, work: impl FnOnce(&Migration<'_>) -> Result<T>) -> Result<T> {
    let (sides, steps) = Sides::of_file(path)?;
    let (old, new) = sides.models()?;
    work(&Migration::new(&old, &new, &steps)?)
}
