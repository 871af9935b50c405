//! Which files a commit, the index and the work tree hold.

use super::Git;
use crate::error::{Error, Result};
use crate::text::RelPath;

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

impl Git {
    pub(crate) fn files_at(&self, commit: &str) -> Result<Vec<Change>> {
        let listing = self.output(&["ls-tree", "-r", "-z", "--full-tree", commit], None)?;
        let parse = |record: &str| {
            let (details, path) = record.split_once('\t')?;
            Some((RelPath::new(path), entry(details.split(' ').next()?, details.rsplit(' ').next()?)))
        };
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(parse).collect())
    }

    /// Tracked files that may differ from `commit`. One that was only touched is among them.
    pub(crate) fn work_tree_changes(&self, commit: &str) -> Result<Vec<Change>> {
        self.changes(&["diff-index", "-z", "--ignore-submodules=dirty", commit, "--"])
    }

    pub(crate) fn staged_changes(&self, commit: &str) -> Result<Vec<Change>> {
        self.changes(&["diff-index", "-z", "--cached", "--ita-invisible-in-index", commit, "--"])
    }

    /// Files that git neither tracks nor ignores.
    pub(crate) fn untracked(&self) -> Result<Vec<Change>> {
        let kind = |path: &RelPath| match self.root.join(path.as_str()).symlink_metadata() {
            Ok(found) if found.is_file() => Entry::File(None),
            Ok(found) if found.is_symlink() => Entry::Symlink,
            Ok(found) if found.is_dir() => Entry::Submodule,
            _ => Entry::Absent,
        };
        Ok(self.others(&[])?.into_iter().map(|path| (path.clone(), kind(&path))).collect())
    }

    /// Ignored files, and folders that are ignored whole.
    pub(crate) fn ignored(&self) -> Result<Vec<RelPath>> {
        self.others(&["--ignored", "--directory"])
    }

    /// What stands in for a commit before the first one.
    pub(crate) fn empty_tree(&self) -> Result<String> {
        let id = self.output(&["hash-object", "-t", "tree", "--stdin"], None)?;
        Ok(String::from_utf8_lossy(&id).trim().to_owned())
    }

    /// For each commit but the last, what must change in it to give the next one in the list.
    pub(crate) fn steps_between(&self, commits: &[String]) -> Result<Vec<Vec<Change>>> {
        let pairs: String = commits.windows(2).map(|pair| format!("{} {}\n", pair[1], pair[0])).collect();
        let listing = self.output(&["diff-tree", "--stdin", "-r", "-z", "--always", "--no-renames"], Some(&pairs))?;
        let listing = String::from_utf8_lossy(&listing);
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

    fn others(&self, flags: &[&str]) -> Result<Vec<RelPath>> {
        let listing = self.output(&[&["ls-files", "-z", "--others", "--exclude-standard"], flags].concat(), None)?;
        let listing = String::from_utf8_lossy(&listing);
        Ok(listing.split_terminator('\0').map(|path| RelPath::new(path.trim_end_matches('/'))).collect())
    }

    fn changes(&self, args: &[&str]) -> Result<Vec<Change>> {
        let listing = self.output(args, None)?;
        let listing = String::from_utf8_lossy(&listing);
        let fields: Vec<&str> = listing.split_terminator('\0').collect();
        let records = fields.as_chunks::<2>().0;
        if let Some([_, path]) = records.iter().find(|[details, _]| details.ends_with('U')) {
            return Err(Error::new(format!("{path} has a merge conflict")).help("resolve it and stage the result"));
        }
        Ok(records.iter().filter_map(|[details, path]| change(details, path)).collect())
    }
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
