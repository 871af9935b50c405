//! The pipeline: judge each case, apply levels and waivers, fold repeats, prove, and build the report.

pub(crate) mod advice;
mod assemble;
mod consumer_report;
pub(crate) mod consumers;
pub(crate) mod fix;
mod inherited;
mod judge;
mod judged;
mod key_schema;
pub(crate) mod log;
mod meaning;
#[cfg(all(test, unix))]
mod model_test;
mod options;
mod parsed;
mod policy;
mod prove;
mod recheck;
mod repeats;
pub(crate) mod report;
mod review;
mod sample_counts;
mod samples;
pub(crate) mod summary;
pub(crate) mod survey;
mod unchanged;
mod validity;
mod waive;
mod wire;

pub(crate) use self::assemble::Judgement;
pub(crate) use self::options::Options;
pub(crate) use self::policy::plain;
pub(crate) use self::sample_counts::{SampleHits, SampleTally};
pub(crate) use self::samples::Sampling;
pub(crate) use self::waive::{Unused, Waivable};
pub(crate) use self::wire::hazard_level;
use crate::base::error::Result;
use crate::base::{limits, parallel};
use crate::baseline::Plan;
use crate::vfs::Storage;

/// `progress` is called once for each case that has been judged.
pub(crate) fn judge(plan: Plan, storage: &Storage, options: Options, progress: impl Fn() + Sync) -> Result<Judgement> {
    let Plan { baseline, cases, settled, findings, mut notes, waivers, world, before, inconclusive, lacks_history } =
        plan;
    // Only so many findings are proved, so of a large change few schemas are needed again.
    let keeps_schemas = cases.len() <= limits::PROVEN_FINDINGS;
    let judged = parallel::map(cases, |case| {
        // Any earlier version may have written a sample.
        let all_modes = options.all_modes || case.subject.settings.keys.samples.is_some();
        let mut judged = judge::judge(case, Options { all_modes, ..options })?;
        if !keeps_schemas {
            judged.release_schemas();
        }
        progress();
        Ok(judged)
    });
    storage.require_contents()?;
    let judged = judged.into_iter().collect::<Result<Vec<_>>>()?;
    if !options.all {
        notes.extend(judge::already_invalid_note(&judged, &storage.root));
    }
    let mut judgement = Judgement {
        baseline,
        judged,
        settled,
        findings,
        notes,
        waivers,
        world: world.clone(),
        inconclusive,
        lacks_history,
        validated: 0,
        samples: Default::default(),
        consumers: Default::default(),
    };
    if let Some(world) = &world {
        judgement.judge_consumers(world, before.as_ref())?;
        storage.require_contents()?;
    }
    Ok(judgement)
}
