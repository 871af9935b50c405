//! Which files the base commit, the index and the work tree hold.
//!
//! The index lists nearly all of them at once. The commit and the work tree are taken as differences from it.

use std::io;
use std::process::{Child, Command, Stdio};
use std::sync::PoisonError;

use foldhash::{HashMap, HashSet};

use super::entry::{Change, Difference, Entry, Object, Origin};
use super::{Git, printed, spawn};
use crate::base::RelPath;
use crate::base::error::{Error, Result};

/// A commit's files, and what the candidate changes in them. A file that was only touched is among the changes.
pub(crate) struct Checkout {
    pub(crate) base: Vec<Change>,
    pub(crate) changes: Vec<Change>,
}

/// The listings that do not depend on the base, under way while that is chosen.
pub(super) struct Listing {
    index: io::Result<Child>,
    on_disk: io::Result<Child>,
}

impl Listing {
    /// `command` makes a call of git in the repository's top folder. A file named `always` is listed even if ignored.
    pub(super) fn start(command: impl Fn(&[&str]) -> Command, always: &str) -> Self {
        let start = |args: &[&str]| spawn(&mut command(args), Stdio::null());
        let keep = format!("--exclude=!{always}");
        Self {
            on_disk: start(&["diff-files", "-z", "--ignore-submodules=dirty", "--ita-invisible-in-index"]),
            index: start(&["ls-files", "-z", "--stage", "-v", "--others", "--exclude-standard", &keep]),
        }
    }
}

/// The answer of `git ls-files --stage -v --others`.
#[derive(Default)]
struct Index<'a> {
    tracked: Vec<Tracked<'a>>,
    untracked: Vec<RelPath>,
}

struct Tracked<'a> {
    path: &'a str,
    object: Object<'a>,
    watch: Watch,
}

/// Whether git looks at the file on disk.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Watch {
    Watched,
    AssumedUnchanged,
    /// `skip-worktree`, which a sparse clone sets for the files that it leaves out.
    Skipped,
}

impl Git {
    /// The candidate is the work tree or, if `staged`, the index. With no `commit`, the index stands in for the base.
    pub(crate) fn checkout(&self, commit: Option<&str>, staged: bool) -> Result<Checkout> {
        let started = self.listing.lock().unwrap_or_else(PoisonError::into_inner).take();
        let listing = started.unwrap_or_else(|| Listing::start(|args| self.command(args), self.config_name));
        let since_base = commit.map(|commit| {
            self.start(
                &["diff-index", "-z", "--cached", "--ita-visible-in-index", "--ignore-submodules=none", commit, "--"],
                None,
            )
        });
        // The longest answer is parsed while git works on the others.
        let index = printed("ls-files", listing.index)?;
        let index = Index::parse(&index);
        let on_disk = printed("diff-files", listing.on_disk)?;
        let since_base = match since_base {
            Some(answer) => answer().map_err(|error| self.lacking_trees(error))?,
            None => String::new(),
        };
        let (on_disk, since_base) = (Difference::all(&on_disk), Difference::all(&since_base));
        if staged && let Some(conflict) = on_disk.iter().find(|difference| difference.status == "U") {
            return Err(
                Error::new(format!("{} has a merge conflict", conflict.path)).help("resolve it and stage the result")
            );
        }
        if !on_disk.is_empty() || !since_base.is_empty() {
            self.expect_reading();
        }
        let attributes = index
            .tracked
            .iter()
            .map(|file| file.path)
            .chain(index.untracked.iter().map(RelPath::as_str));
        self.filters.expect(attributes);

        let is_dirty: HashSet<&str> = on_disk.iter().map(|difference| difference.path).collect();
        let is_staged: HashSet<&str> = since_base.iter().map(|difference| difference.path).collect();
        let mut base = Vec::with_capacity(index.tracked.len());
        let mut changes = HashMap::default();
        base.extend(
            since_base
                .iter()
                .map(|difference| (RelPath::new(difference.path), difference.old.entry(Origin::Blob))),
        );
        changes.extend(
            since_base
                .iter()
                .map(|difference| (RelPath::new(difference.path), Entry::Absent)),
        );
        for file in &index.tracked {
            let is_on_disk = file.watch == Watch::Watched && !is_dirty.contains(file.path);
            let entry = file.object.entry(if is_on_disk { Origin::CheckedOut } else { Origin::Blob });
            if is_staged.contains(file.path) {
                changes.insert(RelPath::new(file.path), entry);
            } else {
                base.push((RelPath::new(file.path), entry));
            }
        }
        if staged {
            // `git add --intent-to-add` stages nothing.
            let intended = on_disk.iter().filter(|difference| difference.status == "A");
            changes.extend(intended.map(|difference| (RelPath::new(difference.path), Entry::Absent)));
        } else {
            changes.extend(self.edits_on_disk(&index, &on_disk));
        }
        for path in index.untracked {
            let is_ignored = path.file_name() == self.config_name && self.ignores(&path);
            let entry = self.on_disk(&path);
            if is_ignored && !is_staged.contains(path.as_str()) {
                // No change can touch it, so both sides have it.
                base.push((path, entry));
            } else if is_ignored || !staged {
                changes.insert(path, entry);
            }
        }
        Ok(Checkout { base, changes: changes.into_iter().collect() })
    }

    /// The tracked files that may differ from the index on disk, also those that git was told not to look at.
    fn edits_on_disk(&self, index: &Index<'_>, on_disk: &[Difference<'_>]) -> Vec<Change> {
        let mut edits = Vec::new();
        for difference in on_disk {
            let path = RelPath::new(difference.path);
            let entry = if difference.status == "U" {
                self.on_disk(&path)
            } else {
                difference.new.entry(Origin::CheckedOut)
            };
            edits.push((path, entry));
        }
        let mut absent_folder: Option<RelPath> = None;
        for file in index.tracked.iter().filter(|file| file.watch != Watch::Watched) {
            let path = RelPath::new(file.path);
            if file.watch == Watch::Skipped && absent_folder.as_ref().is_some_and(|folder| path.below(folder).is_some())
            {
                continue;
            }
            match self.on_disk(&path) {
                Entry::Absent if file.watch == Watch::Skipped => {
                    absent_folder = path
                        .ancestors()
                        .take_while(|folder| !folder.on_disk(&self.root).exists())
                        .last();
                }
                entry => edits.push((path, entry)),
            }
        }
        edits
    }

    /// Ignored files, and folders that are ignored whole.
    pub(crate) fn ignored(&self) -> Result<Vec<RelPath>> {
        let listing = self.output(&[&IGNORED[..], &["--directory"]].concat())?;
        Ok(listing.split_terminator('\0').map(listed_path).collect())
    }

    /// The ignored files at or below `path`.
    pub(crate) fn ignored_files(&self, path: &RelPath) -> Result<Vec<Change>> {
        let listing = self.output(&[&IGNORED[..], &["--", &format!(":(literal)./{path}")]].concat())?;
        let paths = listing.split_terminator('\0').map(listed_path);
        Ok(paths.map(|path| (path.clone(), self.on_disk(&path))).collect())
    }

    pub(crate) fn ignores(&self, path: &RelPath) -> bool {
        self.answer(&["check-ignore", "--quiet", "--", path.as_str()]).is_some()
    }

    fn on_disk(&self, path: &RelPath) -> Entry {
        match path.on_disk(&self.root).symlink_metadata() {
            Ok(metadata) if metadata.is_file() => Entry::File(Origin::Disk),
            Ok(metadata) if metadata.is_symlink() => Entry::Symlink(Origin::Disk),
            Ok(metadata) if metadata.is_dir() => Entry::Submodule(None),
            _ => Entry::Absent,
        }
    }
}

const IGNORED: [&str; 5] = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"];

impl<'a> Index<'a> {
    /// Reads records of the form `tag mode id stage<TAB>path`, or `? path`.
    fn parse(listing: &'a str) -> Self {
        let mut index = Self::default();
        for record in listing.split_terminator('\0') {
            match record.strip_prefix("? ") {
                Some(path) => index.untracked.push(listed_path(path)),
                None => index.tracked.extend(Tracked::parse(record)),
            }
        }
        index
    }
}

impl<'a> Tracked<'a> {
    fn parse(record: &'a str) -> Option<Self> {
        let (details, path) = record.split_once('\t')?;
        // Only the id varies in width, with the repository's kind of hash.
        let (tag, mode, id) = (details.get(..1)?, details.get(2..8)?, details.get(9..details.len() - 2)?);
        let watch = match tag {
            "S" | "s" => Watch::Skipped,
            "h" => Watch::AssumedUnchanged,
            _ => Watch::Watched,
        };
        Some(Self { path, object: Object { mode, id }, watch })
    }
}

/// Git ends the name of a folder with a slash.
fn listed_path(name: &str) -> RelPath {
    RelPath::new(name.trim_end_matches('/'))
}
