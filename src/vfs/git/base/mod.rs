//! Choosing the commit to judge against. It is never the change itself, and no commit goes unjudged in silence.

mod branches;
mod missing;

use self::branches::Branch;
pub(super) use self::branches::list_branches;
use self::missing::{no_merge_base, not_checked_out};
use super::ci::{self, Event, PullRequest, Run};
use super::{Chain, Git, HistoryKind, short};
use crate::base::error::{Error, Fetch, Result};
use crate::base::finding::Finding;

pub(crate) struct Base {
    /// `None` before the first commit.
    pub(crate) commit: Option<String>,
    /// To follow the word "against".
    pub(crate) description: String,
    pub(crate) note: Option<String>,
    /// Says that commits go unjudged.
    pub(crate) warning: Option<Finding>,
}

impl Base {
    fn at(commit: String, what: &str) -> Self {
        let description = if commit.starts_with(what) {
            short(&commit).to_owned()
        } else {
            format!("{what} ({})", short(&commit))
        };
        Self { description, commit: Some(commit), note: None, warning: None }
    }

    fn nothing() -> Self {
        let description = "nothing, as there is no earlier commit".to_owned();
        Self { commit: None, description, note: None, warning: None }
    }

    /// Where `name`, at `tip`, and HEAD part.
    fn fork(commit: String, tip: &str, name: &str) -> Self {
        if commit == tip {
            Self::at(commit, name)
        } else {
            Self::at(commit, &format!("the merge base with {name}"))
        }
    }

    fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}

impl Git {
    pub(crate) fn base(&self, against: Option<&str>, history: HistoryKind) -> Result<Base> {
        self.choose_base(against, history).map_err(ci::with_advice)
    }

    /// Fails where a CI run is about a pull request, and has its target checked out instead.
    pub(crate) fn require_change_checked_out(&self) -> Result<()> {
        // An event that cannot be read is reported where the base is taken from it.
        let Ok(Some(run)) = ci::run() else { return Ok(()) };
        let is_on_target = match &run.event {
            Event::PullRequest(request) => self.is_on_target_of(request)?,
            Event::AboutPullRequest => self.is_at(self.default_branch_of(run.default_branch.as_deref())?),
            _ => false,
        };
        if is_on_target { Err(not_checked_out()) } else { Ok(()) }
    }

    fn choose_base(&self, against: Option<&str>, history: HistoryKind) -> Result<Base> {
        self.require_sound_head()?;
        if against != Some("HEAD") {
            self.require_change_checked_out()?;
        }
        let base = match against {
            Some(revision) => self.named_base(revision)?,
            None => match ci::run()? {
                Some(run) => self.base_of_run(run)?,
                None => self.base_without_event()?,
            },
        };
        match &base.commit {
            Some(commit) if history == HistoryKind::Tags => {
                Ok(Base { warning: base.warning, ..self.latest_tag(commit)? })
            }
            _ => Ok(base),
        }
    }

    /// A branch with no commit yet still has a name. A damaged one does not resolve at all.
    fn require_sound_head(&self) -> Result<()> {
        if self.head.is_some() || self.answer(&["symbolic-ref", "--quiet", "HEAD"]).is_some() {
            return Ok(());
        }
        Err(Error::no_base("HEAD is damaged: its branch names no commit")
            .help("see what is wrong, then restore the branch from `.git/logs/HEAD` or clone again:\ngit fsck"))
    }

    fn is_on_target_of(&self, request: &PullRequest) -> Result<bool> {
        if request.merge.is_some() && request.merge == self.head {
            return Ok(false);
        }
        let Some(head) = &request.head else { return Ok(request.runs_on_target) };
        let target_branch = match &request.target_branch {
            Some(name) => self.branch_named(name)?,
            None => None,
        };
        let may_be = request.runs_on_target || self.head.as_ref() == Some(&request.target) || self.is_at(target_branch);
        Ok(may_be && !self.head_contains(head))
    }

    fn head_contains(&self, commit: &String) -> bool {
        self.head.as_ref() == Some(commit)
            || self.parents("HEAD").contains(commit)
            || self
                .answer(&["merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD"])
                .is_some()
    }

    fn is_at(&self, branch: Option<Branch>) -> bool {
        branch.is_some_and(|branch| Some(branch.tip) == self.head)
    }

    /// A workflow that names its branch also runs on pushes to that branch, which by then holds the change.
    fn named_base(&self, revision: &str) -> Result<Base> {
        let base = self.base_against(revision)?;
        if base.commit == self.head
            && let Ok(Some(Run { event: Event::Push { branch: Some(branch), before: Some(before) }, .. })) = ci::run()
            && (revision == branch || revision.ends_with(&format!("/{branch}")))
        {
            return self.exactly(&before, &format!("{revision} before the push"));
        }
        Ok(base)
    }

    fn base_against(&self, revision: &str) -> Result<Base> {
        match self.commit_named(revision) {
            Some(tip) => self.base_against_tip(tip, revision),
            None if revision == "HEAD" => Ok(Base::nothing()),
            None => Err(self.missing_revision(revision)),
        }
    }

    fn base_against_tip(&self, tip: String, name: &str) -> Result<Base> {
        match self.merge_base(&tip) {
            Some(commit) => Ok(Base::fork(commit, &tip, name)),
            None if self.parents("HEAD").contains(&tip) => Ok(Base::at(tip, name)),
            None if self.shallow => Err(no_merge_base(name)),
            None => Ok(Base::at(tip, name)
                .with_note(format!("{name} shares no history with HEAD, so it is the baseline as it stands"))),
        }
    }

    fn base_of_run(&self, Run { event, default_branch, .. }: Run) -> Result<Base> {
        let default_name = default_branch.as_deref();
        match event {
            Event::PullRequest(request) => match &self.parents("HEAD")[..] {
                // GitHub checks out a merge into the target, whose first parent can be newer than the event's.
                [first, second] if request.head.as_ref() == Some(second) => {
                    self.exactly(first, "the pull request's base")
                }
                _ => self.base_against(&request.target),
            },
            Event::IntoBranch(name) => match self.branch_named(&name)? {
                Some(target) => self.base_against_tip(target.tip.clone(), &target.label()),
                None => Err(self.missing_branch(&name, "the target branch")),
            },
            Event::After { commit, what } => {
                let commit = self.commit_named(&commit).ok_or_else(|| self.missing_commit(&commit, what))?;
                Ok(Base::at(self.merge_base(&commit).unwrap_or(commit), what))
            }
            Event::Push { branch, before } => self.base_of_push(branch.as_deref(), before.as_deref(), default_name),
            Event::AboutPullRequest | Event::NoChange => self.fork_from_default(default_name),
            Event::Unknown { last_passed } => self.base_of_unknown_event(last_passed.as_deref(), default_name),
        }
    }

    /// Only the default branch's earlier state counts as released, so only there is `before` the base.
    fn base_of_push(&self, branch: Option<&str>, before: Option<&str>, default_name: Option<&str>) -> Result<Base> {
        let is_to_default = match (branch, default_name) {
            (None, _) => before.is_some(),
            (Some(branch), Some(default_name)) => branch == default_name,
            (Some(branch), None) => match self.default_branch()? {
                Some(default) => branch == default.name || (default.name == "HEAD" && self.is_at(Some(default))),
                None => self.no_default_branch()?.is_none(),
            },
        };
        match before {
            _ if !is_to_default => self.fork_from_default(default_name),
            // After a force push it is no ancestor, and is still what consumers have.
            Some(before) => self.exactly(before, "the commit before the push"),
            None => Ok(Base::nothing()),
        }
    }

    /// On the default branch the merge base is HEAD itself, so the run is taken for a push.
    fn base_of_unknown_event(&self, last_passed: Option<&str>, default_name: Option<&str>) -> Result<Base> {
        let base = self.fork_from_default(default_name)?;
        if base.commit != self.head {
            return Ok(base);
        }
        if let Some(commit) = last_passed {
            return self.exactly(commit, "the last commit that passed");
        }
        match self.parents("HEAD").first() {
            Some(parent) => Ok(self.exactly(parent, "the commit before HEAD")?.with_note(
                "this CI service does not say where a push began, so only its last commit was judged; \
                 `--against REV` reaches further back",
            )),
            None => Ok(base),
        }
    }

    fn base_without_event(&self) -> Result<Base> {
        let base = self.fork_from_default(None)?;
        if ci::is_active() && base.commit == self.head && !self.remotes().is_empty() {
            return Ok(base.with_note(
                "HEAD is on the default branch, so only uncommitted changes were judged; \
                 to judge a push, name the commit before it with `--against REV`",
            ));
        }
        Ok(base)
    }

    fn default_branch_of(&self, name: Option<&str>) -> Result<Option<Branch>> {
        match name {
            Some(name) => self.branch_named(name),
            None => self.default_branch(),
        }
    }

    fn fork_from_default(&self, default_name: Option<&str>) -> Result<Base> {
        let warning = match (self.default_branch_of(default_name)?, default_name) {
            (Some(default), _) => match self.merge_base(&default.tip) {
                Some(commit) => return Ok(Base::fork(commit, &default.tip, &default.label())),
                None if self.shallow && self.head.is_some() => return Err(no_merge_base(&default.label())),
                None => Some(self.unrelated(&default)?),
            },
            (None, Some(name)) => return Err(self.missing_branch(name, "the default branch")),
            (None, None) if self.head.is_none() => None,
            (None, None) => self.no_default_branch()?,
        };
        Ok(Base { warning, ..self.base_against("HEAD")? })
    }

    fn exactly(&self, commit: &str, what: &str) -> Result<Base> {
        match self.commit_named(commit) {
            Some(commit) => Ok(Base::at(commit, what)),
            None => Err(self.missing_commit(commit, what)),
        }
    }

    fn latest_tag(&self, base: &str) -> Result<Base> {
        let chain = self.chain(base, HistoryKind::Tags)?;
        // In the run of a release, its own tag is the change.
        let is_of_tag = ci::run().is_ok_and(|run| run.is_some_and(|run| run.is_of_tag));
        let released = self.head.as_ref().filter(|_| is_of_tag);
        match chain.commits.into_iter().find(|commit| Some(commit) != released) {
            Some(commit) => {
                let name = self
                    .answer(&["describe", "--tags", "--exact-match", &commit])
                    .unwrap_or_default();
                Ok(Base::at(commit, &format!("the tag {name}")))
            }
            None if chain.cut_short => Err(Chain::too_shallow()),
            None => {
                let reach = if released.is_some_and(|head| head == base) {
                    "before"
                } else {
                    "at or before"
                };
                let message = format!("`--history tags` found no tag {reach} {}", short(base));
                let fetch = Fetch::new(["--tags", &self.remote()]);
                let help = format!("tag a release, or fetch the tags:\n{fetch}");
                Err(Error::missing_history(message, fetch).help(help))
            }
        }
    }

    /// During a merge, what the other side brings in is not this change's doing.
    fn merge_base(&self, tip: &str) -> Option<String> {
        if self.head.as_deref() == Some(tip) {
            return self.head.clone();
        }
        let merging = self.git_dir.join("MERGE_HEAD").exists().then_some("MERGE_HEAD");
        // The pre-merge-commit hook runs before that file is written; git then names the other side in a variable.
        let announced: Vec<String> = std::env::vars_os()
            .filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("GITHEAD_")?.to_owned()))
            .collect();
        let sides = merging.into_iter().chain(announced.iter().map(String::as_str));
        self.answer(&["merge-base", tip, "HEAD"].into_iter().chain(sides).collect::<Vec<_>>())
    }
}
