//! Which files a commit, the index and the work tree hold.

use super::Git;
use crate::base::RelPath;
use crate::base::error::{Error, Result};
use crate::base::parallel;

pub(crate) type ObjectId = Box<str>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    Absent,
    /// With no id, the content is on disk only.
    File(Option<ObjectId>),
    Symlink,
    Submodule,
}

/// What stands at a path, where that may differ from what it is compared with.
pub(crate) type Change = (RelPath, Entry);

/// A commit, and what lies over it.
pub(crate) struct Checkout {
    pub(crate) files: Vec<Change>,
    /// Tracked files that may differ from the commit on disk. One that was only touched is among them.
    pub(crate) on_disk: Vec<Change>,
    /// The index's changes if those were asked for, and otherwise the files that git neither tracks nor ignores.
    pub(crate) others: Vec<Change>,
}

const UNTRACKED: [&str; 4] = ["ls-files", "-z", "--others", "--exclude-standard"];

impl Git {
    pub(crate) fn checkout(&self, commit: &str, staged: bool) -> Result<Checkout> {
        let in_index = ["diff-index", "-z", "--cached", "--ita-invisible-in-index", commit, "--"];
        let on_disk = self.start(&["diff-index", "-z", "--ignore-submodules=dirty", commit, "--"], None);
        let others = self.start(if staged { &in_index } else { &UNTRACKED }, None);
        let listing = self.start(&["ls-tree", "-r", "-z", "--full-tree", commit], None);
        self.expect_reading();
        let files = listing().map(|listing| files(&listing));
        let (on_disk, others) = (on_disk(), others());
        Ok(Checkout {
            files: files?,
            on_disk: changes(&on_disk?)?,
            others: if staged {
                changes(&others?)?
            } else {
                paths(&others?).map(|path| self.found(path)).collect()
            },
        })
    }

    /// Ignored files, and folders that are ignored whole.
    pub(crate) fn ignored(&self) -> Result<Vec<RelPath>> {
        Ok(paths(&self.output(&[&UNTRACKED[..], &["--ignored", "--directory"]].concat())?).collect())
    }

    /// What stands in for a commit before the first one.
    pub(crate) fn empty_tree(&self) -> Result<String> {
        Ok(self.output(&["hash-object", "-t", "tree", "--stdin"])?.trim().to_owned())
    }

    /// For each commit but the last, what must change in it to give the next one in the list.
    pub(crate) fn steps_between(&self, commits: &[String]) -> Result<Vec<Vec<Change>>> {
        const WORTH_A_PROCESS: usize = 250;
        let pairs: Vec<String> = commits.windows(2).map(|pair| format!("{} {}\n", pair[1], pair[0])).collect();
        let shares = pairs.chunks(parallel::share_of(pairs.len()).max(WORTH_A_PROCESS));
        let steps: Vec<_> = parallel::map(shares, |pairs| self.steps(pairs.concat()))
            .into_iter()
            .collect::<Result<_>>()?;
        Ok(steps.into_iter().flatten().collect())
    }

    fn steps(&self, pairs: String) -> Result<Vec<Vec<Change>>> {
        let listing = self.start(&["diff-tree", "--stdin", "-r", "-z", "--always", "--no-renames"], Some(pairs))()?;
        let mut steps: Vec<Vec<Change>> = Vec::new();
        let mut fields = listing.split_terminator('\0');
        while let Some(field) = fields.next() {
            match steps.last_mut().filter(|_| field.starts_with(':')) {
                Some(step) => step.extend(fields.next().and_then(|path| change(field, path))),
                None => steps.push(Vec::new()),
            }
        }
        Ok(steps)
    }

    fn found(&self, path: RelPath) -> Change {
        let entry = match self.root.join(path.as_str()).symlink_metadata() {
            Ok(found) if found.is_file() => Entry::File(None),
            Ok(found) if found.is_symlink() => Entry::Symlink,
            Ok(found) if found.is_dir() => Entry::Submodule,
            _ => Entry::Absent,
        };
        (path, entry)
    }
}

fn paths(listing: &str) -> impl Iterator<Item = RelPath> {
    listing
        .split_terminator('\0')
        .map(|path| RelPath::new(path.trim_end_matches('/')))
}

/// Reads records of the form `mode type id<TAB>path`.
fn files(listing: &str) -> Vec<Change> {
    let parse = |record: &str| {
        let (details, path) = record.split_once('\t')?;
        Some((RelPath::new(path), entry(details.split(' ').next()?, details.rsplit(' ').next()?)))
    };
    listing.split('\0').filter_map(parse).collect()
}

fn changes(listing: &str) -> Result<Vec<Change>> {
    let fields: Vec<&str> = listing.split_terminator('\0').collect();
    let records = fields.as_chunks::<2>().0;
    if let Some([_, path]) = records.iter().find(|[details, _]| details.ends_with('U')) {
        return Err(Error::new(format!("{path} has a merge conflict")).help("resolve it and stage the result"));
    }
    Ok(records.iter().filter_map(|[details, path]| change(details, path)).collect())
}

/// Reads `:oldmode newmode oldid newid status`.
fn change(details: &str, path: &str) -> Option<Change> {
    let mut fields = details.split(' ');
    Some((RelPath::new(path), entry(fields.nth(1)?, fields.nth(1)?)))
}

fn entry(mode: &str, id: &str) -> Entry {
    match mode {
        "000000" => Entry::Absent,
        "120000" => Entry::Symlink,
        "160000" => Entry::Submodule,
        _ => Entry::File(id.bytes().any(|digit| digit != b'0').then(|| id.into())),
    }
}
