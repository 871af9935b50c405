//! Finding the default branch, or a named one, among a clone's remotes and its own branches.

use crate::base::error::Result;
use crate::vfs::git::Git;

const FORMAT: &str = "--format=%(refname) %(objectname) %(symref)";

/// What a default branch is taken to be called where no remote says, in order.
const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];

/// The arguments that list every branch that could be the default one.
pub(in crate::vfs::git) fn list_branches() -> Vec<&'static str> {
    vec![
        "for-each-ref",
        FORMAT,
        "refs/remotes/**/HEAD",
        "refs/remotes/*/main",
        "refs/remotes/*/master",
        "refs/remotes/*/trunk",
        "refs/heads/main",
        "refs/heads/master",
        "refs/heads/trunk",
    ]
}

#[derive(Clone)]
pub(super) struct Branch {
    /// `None` for a local branch.
    pub(super) remote: Option<String>,
    pub(super) name: String,
    pub(super) tip: String,
    /// Its remote names it as the default branch.
    is_remote_head: bool,
}

impl Branch {
    /// As git shows it: `origin/main`, or `main`.
    pub(super) fn label(&self) -> String {
        match &self.remote {
            Some(remote) => format!("{remote}/{}", self.name),
            None => self.name.clone(),
        }
    }

    /// Reads one line of [`FORMAT`].
    fn parse(line: &str) -> Option<Self> {
        let [refname, tip, target] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        let branch = |remote: Option<&str>, name: &str, is_remote_head| Self {
            remote: remote.map(str::to_owned),
            name: name.to_owned(),
            tip: tip.to_owned(),
            is_remote_head,
        };
        if let Some(name) = refname.strip_prefix("refs/heads/") {
            return Some(branch(None, name, false));
        }
        let tracking = refname.strip_prefix("refs/remotes/")?;
        if let Some(remote) = tracking.strip_suffix("/HEAD") {
            let name = target.strip_prefix(&format!("refs/remotes/{remote}/")).unwrap_or("HEAD");
            return Some(branch(Some(remote), name, true));
        }
        let (remote, name) = tracking.split_once('/')?;
        Some(branch(Some(remote), name, false))
    }
}

impl Git {
    /// The remote to fetch from.
    pub(crate) fn remote(&self) -> String {
        self.remotes().into_iter().next().unwrap_or_else(|| "origin".to_owned())
    }

    /// In order of preference.
    pub(super) fn remotes(&self) -> Vec<String> {
        let mut remotes = self.lines(&["remote"]).unwrap_or_default();
        remotes.sort_by_key(|remote| rank(Some(remote)));
        remotes
    }

    /// The default branch, as far as the clone itself tells.
    pub(super) fn default_branch(&self) -> Result<Option<Branch>> {
        let listed = self.listed_branches()?;
        if let Some(head) = listed.iter().find(|branch| branch.is_remote_head) {
            return Ok(listed.iter().find(|branch| branch.name == head.name).cloned());
        }
        let usual = listed.into_iter().filter_map(|branch| {
            let position = USUAL_NAMES.iter().position(|name| *name == branch.name)?;
            Some(((rank(branch.remote.as_deref()), position), branch))
        });
        if let Some((_, branch)) = usual.min_by_key(|(order, _)| *order) {
            return Ok(Some(branch));
        }
        // With a remote, this setting says nothing: it was not this machine that named the branch.
        match self.answer(&["config", "init.defaultBranch"]) {
            Some(name) if self.remotes().is_empty() => self.branch_named(&name),
            _ => Ok(None),
        }
    }

    pub(super) fn branch_named(&self, name: &str) -> Result<Option<Branch>> {
        let is_named = |branch: &Branch| branch.name == name;
        let listed = self.listed_branches()?.into_iter().find(is_named);
        if USUAL_NAMES.contains(&name) {
            return Ok(listed);
        }
        let patterns = [format!("refs/remotes/*/{name}"), format!("refs/heads/{name}")];
        let listing = self.output(&["for-each-ref", FORMAT, &patterns[0], &patterns[1]])?;
        Ok(by_preference(&listing).into_iter().find(is_named).or(listed))
    }

    /// A branch that lacks some of HEAD's commits.
    pub(super) fn branch_without_head(&self) -> Result<Option<Branch>> {
        let listing = self.output(&["for-each-ref", FORMAT, "--no-contains=HEAD", "refs/heads", "refs/remotes"])?;
        Ok(by_preference(&listing).into_iter().next())
    }

    fn listed_branches(&self) -> Result<Vec<Branch>> {
        Ok(by_preference(self.branches.as_ref().map_err(Clone::clone)?))
    }
}

fn by_preference(listing: &str) -> Vec<Branch> {
    let mut branches: Vec<Branch> = listing.lines().filter_map(Branch::parse).collect();
    branches.sort_by_key(|branch| rank(branch.remote.as_deref()));
    branches
}

/// A local branch comes last, since it may hold unreleased work.
fn rank(remote: Option<&str>) -> u8 {
    match remote {
        Some("origin") => 0,
        Some("upstream") => 1,
        Some(_) => 2,
        None => 3,
    }
}
