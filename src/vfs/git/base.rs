//! Choosing the commit to judge against. A base that should exist and does not is always an error.

use super::ci::{self, Event};
use super::{Chain, Git, HistoryKind, short};
use crate::base::error::{Error, Result};

/// Where the default branch is looked for, in order. A remote's comes first: the local one may hold unreleased work.
const DEFAULT_BRANCHES: [&str; 9] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/remotes/upstream/HEAD",
    "refs/remotes/upstream/main",
    "refs/remotes/upstream/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/trunk",
];

/// The arguments that list those which exist, each with its commit and its short name.
pub(super) fn list_branches() -> Vec<&'static str> {
    let format = "--format=%(refname) %(objectname) %(if)%(symref)%(then)%(symref:short)%(else)%(refname:short)%(end)";
    [&["for-each-ref", format], &DEFAULT_BRANCHES[..]].concat()
}

pub(crate) struct Base {
    /// `None` before the first commit.
    pub(crate) commit: Option<String>,
    /// To follow the word "against".
    pub(crate) description: String,
    pub(crate) note: Option<String>,
}

impl Base {
    fn at(commit: String, what: &str) -> Self {
        let description = if commit.starts_with(what) {
            short(&commit).to_owned()
        } else {
            format!("{what} ({})", short(&commit))
        };
        Self { description, commit: Some(commit), note: None }
    }

    fn nothing() -> Self {
        Self { commit: None, description: "nothing, as there is no earlier commit".to_owned(), note: None }
    }

    /// Where `name`, at `tip`, and HEAD part.
    fn fork(commit: String, tip: &str, name: &str) -> Self {
        if commit == tip {
            Self::at(commit, name)
        } else {
            Self::at(commit, &format!("the merge base with {name}"))
        }
    }
}

impl Git {
    pub(crate) fn base(&self, against: Option<&str>, history: HistoryKind) -> Result<Base> {
        let base = match against {
            Some(revision) => self.base_against(revision)?,
            None => ci::event()?.map_or_else(|| self.default_base(), |event| self.base_of_event(event))?,
        };
        match &base.commit {
            Some(commit) if history == HistoryKind::Tags => self.latest_tag(commit),
            _ => Ok(base),
        }
    }

    fn base_against(&self, revision: &str) -> Result<Base> {
        let Some(tip) = self.commit_named(revision) else {
            let unborn = revision == "HEAD";
            return if unborn { Ok(Base::nothing()) } else { Err(self.missing(revision)) };
        };
        match self.merge_base(&tip) {
            Some(commit) => Ok(Base::fork(commit, &tip, revision)),
            None if self.parents("HEAD").contains(&tip) => Ok(Base::at(tip, revision)),
            None if self.shallow => Err(no_merge_base(revision)),
            None => Ok(Base {
                note: Some(format!("{revision} shares no history with HEAD, so it is the baseline as it stands")),
                ..Base::at(tip, revision)
            }),
        }
    }

    fn base_of_event(&self, event: Event) -> Result<Base> {
        let exactly = |commit: &str, what: &str| {
            let commit = self.commit_named(commit).ok_or_else(|| self.missing(commit))?;
            Ok(Base::at(self.merge_base(&commit).unwrap_or(commit), what))
        };
        match event {
            Event::After { commit, what } => exactly(&commit, what),
            Event::PullRequest { target, head } => match &self.parents("HEAD")[..] {
                // GitHub checks out a merge into the target, whose first parent can be newer than the event's.
                [first, second] if head.as_ref() == Some(second) => exactly(first, "the pull request's base"),
                _ => self.base_against(&target),
            },
            Event::NewBranch { default_branch: Some(name) } => {
                let remote = format!("origin/{name}");
                let only_local = self.commit_named(&remote).is_none() && self.commit_named(&name).is_some();
                self.base_against(if only_local { &name } else { &remote })
            }
            Event::NewBranch { default_branch: None } => self.default_base(),
            Event::FirstPush => Ok(Base::nothing()),
        }
    }

    fn default_base(&self) -> Result<Base> {
        let found = self.branches.as_ref().map_err(Clone::clone)?;
        let describe = |wanted: &&str| {
            found
                .lines()
                .find_map(|line| line.strip_prefix(wanted)?.strip_prefix(' ')?.split_once(' '))
        };
        let branch = DEFAULT_BRANCHES.iter().find_map(describe);
        if let Some((commit, (tip, name))) = branch.and_then(|(tip, _)| self.merge_base(tip)).zip(branch) {
            return Ok(Base::fork(commit, tip, name));
        }
        match (self.commit_named("HEAD"), branch) {
            (None, _) => Ok(Base::nothing()),
            (Some(_), Some((_, name))) if self.shallow => Err(no_merge_base(name)),
            (Some(_), None) if self.shallow => Err(Error::new("this shallow clone lacks the default branch").help(
                "pass `--against HEAD` to judge only uncommitted changes, or fetch the branches:\n\
                 git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'",
            )),
            (Some(head), _) => Ok(Base::at(head, "HEAD")),
        }
    }

    fn latest_tag(&self, base: &str) -> Result<Base> {
        let chain = self.chain(base, HistoryKind::Tags)?;
        match chain.commits.into_iter().next() {
            Some(commit) => {
                let name = self
                    .answer(&["describe", "--tags", "--exact-match", &commit])
                    .unwrap_or_default();
                Ok(Base::at(commit, &format!("the tag {name}")))
            }
            None if chain.cut_short => Err(Chain::too_shallow()),
            None => Err(Error::new(format!("`--history tags` found no tag at or before {}", short(base)))
                .help("tag a release, or fetch the tags:\ngit fetch --tags origin")),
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

    fn missing(&self, revision: &str) -> Error {
        let is_id = revision.len() >= 40 && revision.bytes().all(|digit| digit.is_ascii_hexdigit());
        let deepen = if self.shallow { " --unshallow" } else { "" };
        let branch = revision.strip_prefix("origin/").unwrap_or(revision);
        let help = match revision {
            _ if is_id => format!("fetch it:\ngit fetch origin {revision}"),
            _ if revision.contains(['~', '^']) && self.shallow => {
                "fetch the history:\ngit fetch --unshallow".to_owned()
            }
            _ if revision.contains(['~', '^']) => "name a commit that exists".to_owned(),
            _ => format!(
                "check the name; if it is a branch on origin, fetch it and use origin/{branch}:\n\
                 git fetch{deepen} origin +refs/heads/{branch}:refs/remotes/origin/{branch}"
            ),
        };
        Error::new(format!("the baseline `{revision}` is not in this clone")).help(help)
    }
}

fn no_merge_base(name: &str) -> Error {
    Error { message: format!("this shallow clone lacks the merge base of HEAD and {name}"), ..Chain::too_shallow() }
}
