//! A subject's versions, each with what it changed and the modes that it passed.

use super::wire;
use crate::base::change::Change;
use crate::base::verdict::{PairResult, Verdicts};
use crate::base::{Both, Profile, Side, parallel};
use crate::baseline::Requirements;
use crate::formats::{Pair, Schema};
use crate::project::Loaded;
use crate::rules::Level;

pub(crate) struct Log {
    pub(crate) subject: String,
    pub(crate) path: String,
    /// Newest first.
    pub(crate) versions: Vec<LoggedVersion>,
}

pub(crate) struct LoggedVersion {
    /// A commit or a file.
    pub(crate) label: String,
    /// Those of the commit.
    pub(crate) date: Option<String>,
    pub(crate) title: Option<String>,
    /// Why it does not load. The next version is then compared with the one before it.
    pub(crate) problem: Option<String>,
    pub(crate) changes: Vec<Change>,
    /// `None` for the first version, and for one that does not load.
    pub(crate) verdicts: Option<Verdicts>,
}

/// `versions` come newest first. One that differs from the one before it only in its layout is left out.
pub(crate) fn judge_versions(versions: Vec<Loaded>, requirements: Requirements) -> Vec<LoggedVersion> {
    let (profile, _) = wire::format_settings(requirements);
    let versions: Vec<Loaded> = versions.into_iter().map(|loaded| loaded.under(profile)).collect();
    let logged = parallel::map(0..versions.len(), |position| {
        let Loaded { version, schema } = &versions[position];
        let label = version.label.clone();
        let mut logged =
            LoggedVersion { label, date: None, title: None, problem: None, changes: Vec::new(), verdicts: None };
        let earlier: Vec<&Schema> = versions[position + 1..]
            .iter()
            .filter_map(|older| older.schema.as_ref().ok())
            .collect();
        match (schema, earlier.first()) {
            (Err(problems), _) => logged.problem = problems.first().map(|problem| problem.message.clone()),
            (Ok(_), None) => {}
            (Ok(schema), Some(previous)) => {
                logged.changes = schema.changes(previous);
                if logged.changes.is_empty() && schema.canonical() == previous.canonical() {
                    return None;
                }
                logged.verdicts = Some(verdicts(schema, &earlier, requirements));
            }
        }
        Some(logged)
    });
    logged.into_iter().flatten().collect()
}

fn verdicts(schema: &Schema, earlier: &[&Schema], requirements: Requirements) -> Verdicts {
    let mut results = Vec::new();
    let mut so_far = PairResult { backward: true, forward: true };
    for &older in earlier {
        // One failure settles a direction's transitive mode, so it is not tried against still older versions.
        so_far.backward = so_far.backward && passes(Both { reader: schema, writer: older }, Side::Reader, requirements);
        so_far.forward = so_far.forward && passes(Both { reader: older, writer: schema }, Side::Writer, requirements);
        results.push(so_far);
    }
    Verdicts::fold(&results, true)
}

fn passes(schemas: Both<&Schema>, candidate: Side, requirements: Requirements) -> bool {
    let (profile, policy) = wire::format_settings(requirements);
    let pair = Pair { profile, policy, ..Pair::new(schemas, candidate) };
    let Some(Ok(rejections)) = pair.rejections() else { return false };
    if requirements.profile == Profile::Wire {
        !wire::levels(pair, &pair.with_hazards(rejections), requirements).contains(&Level::Error)
    } else {
        rejections.is_empty()
    }
}
