//! The files of earlier commits, and of submodules.

use std::process::{Command, Stdio};

use super::entry::{Change, Difference, Object, Origin};
use super::{Git, git, printed, spawn};
use crate::base::error::{Error, Result};
use crate::base::{RelPath, parallel};

impl Git {
    /// What stands in for a commit before the first one.
    pub(crate) fn empty_tree(&self) -> Result<String> {
        Ok(self.output(&["hash-object", "-t", "tree", "--stdin"])?.trim().to_owned())
    }

    /// For each commit but the last, what must change in it to give the next one in the list.
    pub(crate) fn steps_between(&self, commits: &[String]) -> Result<Vec<Vec<Change>>> {
        const WORTH_A_PROCESS: usize = 250;
        let pairs: Vec<String> = commits.windows(2).map(|pair| format!("{} {}\n", pair[1], pair[0])).collect();
        let shares = pairs.chunks(parallel::share_of(pairs.len()).max(WORTH_A_PROCESS));
        let mut steps = Vec::with_capacity(pairs.len());
        for share in parallel::map(shares, |pairs| self.steps(pairs.concat())) {
            steps.extend(share.map_err(|error| self.lacking_trees(error))?);
        }
        Ok(steps)
    }

    fn steps(&self, pairs: String) -> Result<Vec<Vec<Change>>> {
        let args = ["diff-tree", "--stdin", "-r", "-z", "--always", "--no-renames", "--ignore-submodules=none"];
        let listing = self.start(&args, Some(pairs))()?;
        let mut steps: Vec<Vec<Change>> = Vec::new();
        let mut fields = listing.split_terminator('\0');
        while let Some(field) = fields.next() {
            match steps.last_mut() {
                Some(step) if field.starts_with(':') => {
                    let difference = fields.next().and_then(|path| Difference::parse(field, path));
                    step.extend(difference.map(|change| (RelPath::new(change.path), change.new.entry(Origin::Blob))));
                }
                _ => steps.push(Vec::new()),
            }
        }
        Ok(steps)
    }

    /// Git has no one message for a tree that a partial clone lacks, so any failure to list one is taken for that.
    pub(super) fn lacking_trees(&self, error: Error) -> Error {
        match self.promisor_remote() {
            Some(remote) => Error::missing_content("this partial clone lacks the files of an earlier commit", &remote),
            None => error,
        }
    }

    /// The remote that a partial clone gets its contents from.
    pub(super) fn promisor_remote(&self) -> Option<String> {
        let remote = self.promisor.get_or_init(|| {
            let keys = self.answer(&["config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$"])?;
            Some(
                keys.lines()
                    .next()?
                    .strip_prefix("remote.")?
                    .strip_suffix(".promisor")?
                    .to_owned(),
            )
        });
        remote.clone()
    }

    /// The files of the submodule at `path`, at `commit` or else as checked out. `None` if it was never cloned.
    pub(crate) fn submodule_files(&self, path: &RelPath, commit: Option<&str>) -> Result<Option<Vec<Change>>> {
        let revision = commit.unwrap_or("HEAD");
        let Some(mut command) = self.in_submodule(path, &["ls-tree", "-r", "-z", "--full-tree", revision]) else {
            return Ok(None);
        };
        let listing = match printed("ls-tree", spawn(&mut command, Stdio::null())) {
            Ok(listing) => listing,
            Err(_) if commit.is_none() => return Ok(None),
            Err(_) => {
                return Err(Error::io(format!("the submodule {path} lacks its commit {revision}"))
                    .help(format!("fetch it:\ngit -C {path} fetch origin {revision}")));
            }
        };
        // Records have the form `mode type id<TAB>path`.
        let parse = |record: &str| {
            let (details, inner) = record.split_once('\t')?;
            let object = Object { mode: details.split(' ').next()?, id: details.rsplit(' ').next()? };
            Some((path.join(inner)?, object.entry(|id| Origin::InSubmodule { submodule: path.clone(), id })))
        };
        Ok(Some(listing.split_terminator('\0').filter_map(parse).collect()))
    }

    /// `None` if the submodule was never cloned. One that the change removes is still in the repository's own folder.
    pub(super) fn in_submodule(&self, path: &RelPath, args: &[&str]) -> Option<Command> {
        let places = [path.on_disk(&self.root).join(".git"), path.on_disk(&self.git_dir.join("modules"))];
        let git_dir = places.into_iter().find(|place| place.exists())?;
        let mut command = git(args);
        command
            .current_dir(&self.root)
            .env("GIT_DIR", git_dir)
            .env("GIT_WORK_TREE", &self.root);
        for inherited in ["GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"] {
            command.env_remove(inherited);
        }
        Some(command)
    }
}
