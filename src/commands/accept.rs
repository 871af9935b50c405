//! `accept`: writes waivers for the current errors, and removes those that cover nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::baseline::{self, BaselineOptions};
use super::explain;
use super::progress::Progress;
use super::samples::SampleOptions;
use crate::base::error::{Error, Result};
use crate::base::{RelPath, Root, save};
use crate::baseline::Basis;
use crate::baseline::git::histories;
use crate::baseline::waivers::{self, Filed, Waiver};
use crate::check::report::{Diagnostic, Report, subject_label};
use crate::check::{Unused, Waivable};
use crate::project::{Project, canonical};
use crate::rules::{self, Rule};

pub(crate) struct Options {
    pub(crate) baseline: BaselineOptions,
    /// Nothing is waived without one.
    pub(crate) reason: Option<String>,
    /// Rule ids or registry codes. If there are any, only their findings are waived, warnings included.
    pub(crate) rules: Vec<String>,
    /// Names or files. If there are any, only their findings are waived.
    pub(crate) subjects: Vec<String>,
    pub(crate) deny_warnings: bool,
    pub(crate) prune: bool,
    pub(crate) samples: SampleOptions,
}

pub(crate) struct Accepted {
    /// To follow the word "against".
    pub(crate) baseline: String,
    pub(crate) findings: Vec<Chosen>,
    pub(crate) files: Vec<ChangedFile>,
}

/// A finding that the options ask to waive.
pub(crate) struct Chosen {
    /// The subject, or the file where there is none.
    pub(crate) label: String,
    pub(crate) rule: Rule,
    pub(crate) message: String,
    /// An invalid schema, for one, cannot be waived.
    pub(crate) is_waived: bool,
}

pub(crate) struct ChangedFile {
    /// As the user would type it.
    pub(crate) path: String,
    pub(crate) added: usize,
    pub(crate) removed: usize,
    /// Git ignores it, so no check reads it.
    pub(crate) is_ignored: bool,
}

/// The changes to make to each waiver file.
#[derive(Default)]
struct Updates(BTreeMap<RelPath, Update>);

#[derive(Default)]
struct Update {
    remove: Vec<Waiver>,
    add: Vec<Waiver>,
}

struct Choice<'a> {
    report: &'a Report,
    rules: Vec<Rule>,
    subjects: &'a [String],
}

pub(crate) fn run(options: &Options, progress: &dyn Progress) -> Result<Accepted> {
    let reason = options.reason.as_deref().map(str::trim);
    if reason == Some("") {
        return Err(Error::usage("the reason is empty").help("say why the break is intended; reviewers will read it"));
    }
    let rules = explain::all_rules_named(&options.rules)?;
    let project = Project::open(&options.baseline.paths)?;
    let plan = baseline::plan(&project, &options.baseline, progress)?;
    let deny_warnings = options.deny_warnings || !rules.is_empty();
    let check =
        crate::check::Options { deny_warnings, all_modes: options.samples.need_history(), ..Default::default() };
    let mut judgement = baseline::judge(plan, &project.storage, check, progress)?;
    options
        .samples
        .replay(&mut judgement, project.root(), options.baseline.registry.as_ref(), progress)?;
    let report = judgement.report(&project.storage, check)?;
    let choice = Choice { report: &report, rules, subjects: &options.subjects };
    choice.require_known_subjects()?;

    let review = judgement.review_waivers(&project.storage);
    let (mut updates, mut findings) = (Updates::default(), Vec::new());
    if let Some(reason) = reason {
        for waivable in review.waivable.into_iter().filter(|waivable| choice.includes(waivable)) {
            let label = subject_label(&waivable.key.subject, &waivable.schema, project.root());
            findings.push(Chosen::new(label, &waivable.diagnostic, true));
            updates.waive(waivable, reason, project.root());
        }
        findings.extend(choice.unwaivable());
    }
    if options.prune {
        updates.remove(stale(review.unused, &options.baseline, progress)?);
    }
    let files = updates.write(&project)?;
    Ok(Accepted { baseline: report.baseline, findings, files })
}

/// Leaves out the waivers that cover a conflict in the history of a subject that this change does not touch.
fn stale(mut unused: Vec<Unused>, options: &BaselineOptions, progress: &dyn Progress) -> Result<Vec<Filed>> {
    let in_doubt = || unused.iter().filter(|unused| !unused.was_judged).map(|unused| &unused.filed);
    if options.registry.is_none() && in_doubt().next().is_some() {
        let project = Project::open(&options.paths)?;
        if let Some(git) = project.git() {
            let files: BTreeSet<&RelPath> = in_doubt().map(|filed| &filed.schema).collect();
            let may_have_moved = in_doubt().any(|filed| !filed.schema_exists);
            let mut plan = histories(&project, git, &options.for_git())?;
            plan.cases.retain(|case| {
                let has_history =
                    case.requirements.mode.is_transitive() && (may_have_moved || files.contains(&case.subject.path));
                has_history || case.basis == Basis::Series
            });
            let check = crate::check::Options { compare_unchanged: true, ..Default::default() };
            let review = baseline::judge(plan, &project.storage, check, progress)?.review_waivers(&project.storage);
            let place = |unused: &Unused| (unused.filed.file.clone(), unused.filed.at.span);
            let unused_there_too: BTreeSet<_> = review.unused.iter().map(place).collect();
            unused.retain(|unused| unused.was_judged || unused_there_too.contains(&place(unused)));
        }
    }
    Ok(unused.into_iter().map(|unused| unused.filed).collect())
}

impl Chosen {
    fn new(label: String, finding: &Diagnostic, is_waived: bool) -> Self {
        Self { label, rule: finding.rule, message: finding.message.clone(), is_waived }
    }
}

impl Choice<'_> {
    fn require_known_subjects(&self) -> Result<()> {
        for wanted in self.subjects {
            let mut subjects = self.report.subjects.iter();
            if !subjects.any(|subject| self.is_called(wanted, &subject.name, &subject.path)) {
                return Err(Error::usage(format!("no changed subject is called `{wanted}`"))
                    .help("`schemaward list` gives the names"));
            }
        }
        Ok(())
    }

    fn includes(&self, Waivable { schema, key, diagnostic, inherited, .. }: &Waivable) -> bool {
        let has_rule =
            self.has_rule(diagnostic.rule) || (*inherited && self.has_rule(rules::workflow::INHERITED_CONFLICT));
        has_rule && self.report.fails_on(diagnostic) && self.has_subject(&key.subject, schema)
    }

    /// The chosen failures that no waiver can lift.
    fn unwaivable(&self) -> Vec<Chosen> {
        let mut chosen = Vec::new();
        for (subject, finding) in self.report.diagnostics() {
            if finding.waivable || !self.report.fails_on(finding) || !self.has_rule(finding.rule) {
                continue;
            }
            let label = match subject {
                Some(subject) if self.has_subject(&subject.name, &subject.path) => subject.label(&self.report.root),
                None if self.subjects.is_empty() => self.report.root.show(&finding.at.source.path),
                _ => continue,
            };
            chosen.push(Chosen::new(label, finding, false));
        }
        chosen
    }

    fn has_rule(&self, rule: Rule) -> bool {
        self.rules.is_empty() || self.rules.contains(&rule)
    }

    fn has_subject(&self, name: &str, path: &RelPath) -> bool {
        self.subjects.is_empty() || self.subjects.iter().any(|wanted| self.is_called(wanted, name, path))
    }

    fn is_called(&self, wanted: &str, name: &str, path: &RelPath) -> bool {
        let root = &self.report.root;
        let is_its_file = |file: &Path| canonical(file) == canonical(&root.on_disk(path));
        wanted == name
            || wanted == root.show(path)
            || (Path::new(wanted).ends_with(path.file_name()) && is_its_file(Path::new(wanted)))
    }
}

impl Updates {
    fn waive(&mut self, Waivable { schema, key, diagnostic, outdated, .. }: Waivable, reason: &str, root: &Root) {
        let (path, file) = waivers::place_for(root, &key.subject, &schema);
        let waiver = Waiver { reason: reason.to_owned(), finding: diagnostic.message, file, key };
        self.0.entry(path).or_default().add.push(waiver);
        self.remove(outdated);
    }

    fn remove(&mut self, waivers: Vec<Filed>) {
        for Filed { file, waiver, .. } in waivers {
            self.0.entry(file).or_default().remove.push(waiver);
        }
    }

    fn write(&self, project: &Project) -> Result<Vec<ChangedFile>> {
        let root = project.root();
        for path in self.0.keys() {
            save::require_writable(&root.on_disk(path))?;
        }
        let mut files = Vec::new();
        for (path, Update { remove, add }) in &self.0 {
            let waivers::Updated { added, removed } = waivers::update(root, path, remove, add)?;
            let is_ignored = project.git().is_some_and(|git| git.ignores(path));
            files.push(ChangedFile { path: root.show(path), added, removed, is_ignored });
        }
        Ok(files)
    }
}
