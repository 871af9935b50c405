//! `check`: judges the repository's schemas against a baseline, and applies fixes.

use super::baseline::{self, BaselineOptions};
use super::explain;
use super::progress::Progress;
use super::samples::SampleOptions;
use crate::base::error::Result;
use crate::base::{Root, limits, save};
use crate::check::fix::{AppliedFix, FixChoice, FixedFile, Fixes};
use crate::check::report::Report;
use crate::project::Project;

pub(crate) struct Options {
    pub(crate) baseline: BaselineOptions,
    /// Also validate the schemas that did not change.
    pub(crate) all: bool,
    pub(crate) deny_warnings: bool,
    /// List every change too, for an output that shows them.
    pub(crate) changes: bool,
    pub(crate) fix: Option<FixOptions>,
    pub(crate) samples: SampleOptions,
}

pub(crate) struct FixOptions {
    pub(crate) unsafe_fixes: bool,
    /// Write nothing, and return the edited files.
    pub(crate) dry_run: bool,
    /// Rule ids or registry codes. If there are any, only their fixes are applied.
    pub(crate) rules: Vec<String>,
}

pub(crate) struct Checked {
    /// Of the files as they are on disk at the end.
    pub(crate) report: Report,
    /// What a dry run would have written.
    pub(crate) unwritten: Vec<FixedFile>,
}

pub(crate) fn run(options: &Options, progress: &dyn Progress) -> Result<Checked> {
    let Some(fix) = &options.fix else {
        return Ok(Checked { report: report(options, progress)?, unwritten: Vec::new() });
    };
    // They are read only after the files have been written.
    options.samples.captures()?;
    let choice = FixChoice { unsafe_fixes: fix.unsafe_fixes, rules: explain::all_rules_named(&fix.rules)? };
    let project = Project::open(&options.baseline.paths)?;
    let plan = baseline::plan(&project, &options.baseline, progress)?;
    let fixes =
        baseline::judge(plan, &project.storage, Default::default(), progress)?.into_fixes(&project.storage, &choice);
    let notes = notes_on(&fixes, project.root(), if fix.dry_run { "would fix" } else { "fixed" });

    let mut unwritten: Vec<FixedFile> = fixes.files.into_values().collect();
    if !fix.dry_run {
        write(&std::mem::take(&mut unwritten), project.root())?;
    }
    let mut report = report(options, progress)?;
    report.notes.splice(0..0, notes);
    Ok(Checked { report, unwritten })
}

fn report(options: &Options, progress: &dyn Progress) -> Result<Report> {
    let project = Project::open(&options.baseline.paths)?;
    let plan = baseline::plan(&project, &options.baseline, progress)?;
    let check = crate::check::Options {
        all_modes: options.baseline.all_modes || options.samples.need_history(),
        all: options.all,
        compare_unchanged: false,
        deny_warnings: options.deny_warnings,
        changes: options.changes,
        prove: true,
        profile: options.baseline.overrides.profile,
    };
    let mut judgement = baseline::judge(plan, &project.storage, check, progress)?;
    options
        .samples
        .replay(&mut judgement, project.root(), options.baseline.registry.as_ref(), progress)?;
    if options.all {
        judgement.validate_unchanged(&project, options.baseline.overrides)?;
    }
    judgement.into_report(&project.storage, check)
}

/// One fix may span several files, so none is written unless all can be.
fn write(files: &[FixedFile], root: &Root) -> Result<()> {
    for file in files {
        save::require_writable(&root.on_disk(&file.after.path))?;
    }
    for FixedFile { after, .. } in files {
        save::replace(&root.on_disk(&after.path), &after.encoding.encode(&after.text))?;
    }
    Ok(())
}

fn notes_on(fixes: &Fixes, root: &Root, verb: &str) -> Vec<String> {
    let mut notes = Vec::new();
    for AppliedFix { file, summary, cost } in &fixes.applied {
        let cost = cost.as_ref().map(|cost| format!(" ({cost})")).unwrap_or_default();
        notes.push(format!("{verb} {}: {summary}{cost}", root.show(file)));
    }
    if fixes.stopped_early {
        notes.push(format!("stopped after {} rounds of fixes; run it again for more", limits::FIX_ROUNDS));
    }
    notes
}
