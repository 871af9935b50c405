//! File contents as git would check them out.

use std::process::Stdio;
use std::sync::PoisonError;

use super::cat_file::CatFile;
use super::entry::Origin;
use super::{Git, filters, finish, spawn};
use crate::base::RelPath;
use crate::base::error::{Error, Result};

impl Git {
    /// The bytes of each file. All of them are of one repository: this one, or one submodule.
    pub(crate) fn read_blobs(&self, wanted: &[(&RelPath, &Origin)]) -> Vec<Result<Vec<u8>>> {
        let submodule = match wanted {
            [(_, Origin::InSubmodule { submodule, .. }), ..] => Some(submodule),
            _ => None,
        };
        let ids: Vec<&str> = wanted.iter().map(|(_, origin)| origin.id().unwrap_or_default()).collect();
        let paths: Vec<&RelPath> = wanted.iter().map(|(path, _)| *path).collect();
        let is_filtered = if submodule.is_none() && self.filters.are_used(&self.root, &self.git_dir) {
            let args = [&["check-attr", "-z", "--stdin"][..], &filters::ATTRIBUTES].concat();
            self.filters.apply_to(&paths, |input| self.start(&args, Some(input))().ok())
        } else {
            vec![false; wanted.len()]
        };
        let mut contents = Vec::with_capacity(wanted.len());
        for (index, blob) in self.raw_blobs(submodule, &ids).into_iter().enumerate() {
            contents.push(match blob {
                Some(_) if is_filtered[index] => self.filtered(paths[index], ids[index]),
                Some(bytes) => Ok(bytes),
                None => Err(self.lacking_blob(paths[index])),
            });
        }
        contents
    }

    /// Starts the reading process now, so that it is ready by the time of the first request.
    pub(super) fn expect_reading(&self) {
        let mut readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        if !readers.contains_key(&None) {
            readers.extend(self.start_reader(None).map(|reader| (None, reader)));
        }
    }

    fn raw_blobs(&self, submodule: Option<&RelPath>, ids: &[&str]) -> Vec<Option<Vec<u8>>> {
        let mut readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut reader = readers.remove(&submodule.cloned());
        let mut blobs = Vec::with_capacity(ids.len());
        while blobs.len() < ids.len() {
            match reader.take().or_else(|| self.start_reader(submodule)) {
                Some(running) => reader = running.read(&ids[blobs.len()..], &mut blobs),
                None => blobs.resize(ids.len(), None),
            }
        }
        readers.extend(reader.map(|reader| (submodule.cloned(), reader)));
        blobs
    }

    fn start_reader(&self, submodule: Option<&RelPath>) -> Option<CatFile> {
        CatFile::start(match submodule {
            Some(path) => self.in_submodule(path, &CatFile::ARGS)?,
            None => self.command(&CatFile::ARGS),
        })
    }

    fn filtered(&self, path: &RelPath, id: &str) -> Result<Vec<u8>> {
        let mut command = self.command(&["cat-file", "--filters", &format!("--path={path}"), id]);
        let output = finish(spawn(&mut command, Stdio::null()))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(Error::io(format!("git's filter failed on an earlier version of {path}")).help(format!(
            "set the filter up so that this prints the file:\ngit cat-file --filters --path={path} {id}"
        )))
    }

    fn lacking_blob(&self, path: &RelPath) -> Error {
        let remote = self.promisor_remote().unwrap_or_else(|| self.remote());
        Error::missing_content(format!("this clone lacks the contents of an earlier version of {path}"), &remote)
    }
}
