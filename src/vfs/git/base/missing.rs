//! What to say when the base is not there, each time with the command that mends it.

use super::branches::Branch;
use crate::base::error::{Error, Fetch, Result};
use crate::base::finding::Finding;
use crate::base::{RelPath, SchemaPath, Source, Span};
use crate::rules;
use crate::vfs::git::{Git, ci};

const ONLY_UNCOMMITTED: &str = "pass `--against HEAD` to judge only uncommitted changes";

impl Git {
    /// The error for a revision whose merge base with HEAD is needed.
    pub(super) fn missing_revision(&self, revision: &str) -> Error {
        let message = format!("the baseline `{revision}` is not in this clone");
        let remotes = self.remotes();
        let is_relative = revision.contains(['~', '^']);
        let is_name = !revision.contains(|character: char| character.is_control() || " :?*[\\".contains(character));
        if is_relative && self.shallow {
            return Error::missing_history(message, Fetch::new(["--unshallow"]));
        }
        if is_relative || !is_name || remotes.is_empty() {
            return Error::no_base(message).help("name a commit that exists with `--against REV`");
        }
        if is_commit_id(revision) {
            return Error::missing_history(message, self.fetch_with_history(&remotes[0], revision));
        }
        let on_remote = |remote| Some((remote, revision.strip_prefix(&format!("{remote}/"))?));
        let (remote, name) = remotes.iter().find_map(on_remote).unwrap_or((&remotes[0], revision));
        let fetch = self.fetch_branch(remote, name);
        let help = format!("check the name; if it is a branch on {remote}, fetch it and use {remote}/{name}:\n{fetch}");
        Error::missing_history(message, fetch).help(help)
    }

    /// The error for a commit that is needed without its history.
    pub(super) fn missing_commit(&self, commit: &str, what: &str) -> Error {
        if !is_commit_id(commit) {
            return self.missing_revision(commit);
        }
        let remote = self.remote();
        // A depth would cut a whole clone short. No branch may lead to the commit, so its contents must come now.
        let fetch = if self.shallow {
            Fetch::new(["--depth=1", "--no-tags", "--no-filter", &remote, commit])
        } else {
            Fetch::new(["--no-filter", &remote, commit])
        };
        let help = format!("fetch it:\n{fetch}");
        Error::missing_history(format!("{what}, {commit}, is not in this clone"), fetch).help(help)
    }

    pub(super) fn missing_branch(&self, name: &str, what: &str) -> Error {
        let fetch = self.fetch_branch(&self.remote(), name);
        Error::missing_history(format!("{what} `{name}` is not in this clone"), fetch)
    }

    /// The warning that HEAD's commits go unjudged for want of a default branch, or the error where that cannot pass.
    pub(super) fn no_default_branch(&self) -> Result<Option<Finding>> {
        let cause = "no default branch is known";
        let Some(remote) = self.remotes().into_iter().next() else {
            let Some(Branch { name, .. }) = self.branch_without_head()? else { return Ok(None) };
            let help = format!(
                "name it for one run, as in `schemaward check --against {name}`, \
                 or for good, as in `git config init.defaultBranch {name}`"
            );
            return self.unjudged(cause, help).map(Some);
        };
        if ci::is_active() {
            // This ref does not follow the remote's later commits, so it suits only a clone that is thrown away.
            let fetch = self.fetch_with_history(&remote, &format!("+HEAD:refs/remotes/{remote}/HEAD"));
            let help = format!("name it with `--against REV`, or fetch it:\n{fetch}");
            return Err(Error::missing_history("this clone lacks the default branch", fetch).help(help));
        }
        let fetch = self.fetch_branch(&remote, "*");
        let set_head = format!("git remote set-head {remote} --auto");
        if self.shallow {
            let help = format!("{ONLY_UNCOMMITTED}, or fetch the branches:\n{fetch}\n{set_head}");
            return Err(Error::missing_history("this shallow clone lacks the default branch", fetch).help(help));
        }
        self.unjudged(cause, format!("run `{fetch} && {set_head}`, or {ONLY_UNCOMMITTED}"))
            .map(Some)
    }

    pub(super) fn unrelated(&self, default: &Branch) -> Result<Finding> {
        let name = default.label();
        let help =
            format!("run `schemaward check --against {name}` to judge against it as it stands, or {ONLY_UNCOMMITTED}");
        self.unjudged(&format!("this branch shares no history with {name}"), help)
    }

    /// In CI nobody would read a warning, and nothing is uncommitted.
    fn unjudged(&self, cause: &str, help: String) -> Result<Finding> {
        if ci::is_active() {
            return Err(Error::no_base(format!("{cause}, so the commits cannot be judged")).help(help));
        }
        // A finding needs a place, and the file that names the branch is the one that this is about.
        let head = std::fs::read_to_string(self.git_dir.join("HEAD")).unwrap_or_default();
        let line = Span::new(0, head.trim_end().len());
        let message = format!("{cause}, so committed changes may go unjudged");
        Ok(Finding::new(rules::workflow::NO_BASE, SchemaPath::named("HEAD"), message)
            .at(Source::new(RelPath::new(".git/HEAD"), head).at(line), "this branch")
            .help(help))
    }

    fn fetch_branch(&self, remote: &str, name: &str) -> Fetch {
        self.fetch_with_history(remote, &format!("+refs/heads/{name}:refs/remotes/{remote}/{name}"))
    }

    fn fetch_with_history(&self, remote: &str, refspec: &str) -> Fetch {
        if self.shallow {
            Fetch::new(["--unshallow", remote, refspec])
        } else {
            Fetch::new([remote, refspec])
        }
    }
}

pub(super) fn no_merge_base(name: &str) -> Error {
    let message = format!("this shallow clone lacks the merge base of HEAD and {name}");
    Error::missing_history(message, Fetch::new(["--unshallow"]))
}

pub(super) fn not_checked_out() -> Error {
    Error::no_base("the pull request is not checked out, so its base would be compared with itself").help(
        "run the workflow `on: pull_request`, or give actions/checkout `ref: refs/pull/NUMBER/merge`, which does this:\n\
         git fetch origin refs/pull/NUMBER/merge && git checkout FETCH_HEAD",
    )
}

fn is_commit_id(revision: &str) -> bool {
    revision.len() >= 40 && revision.bytes().all(|digit| digit.is_ascii_hexdigit())
}
