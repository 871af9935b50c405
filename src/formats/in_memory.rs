//! A few files in memory, such as the schema in an Avro container file.

use std::sync::Arc;

use super::Lookup;
use crate::base::{RelPath, Source, Unreadable};

pub(crate) struct Files(pub(crate) Vec<Arc<Source>>);

impl Lookup for Files {
    fn read(&self, path: &RelPath) -> Option<Result<Arc<Source>, Unreadable>> {
        self.0.iter().find(|source| source.path == *path).cloned().map(Ok)
    }

    fn named(&self, key: &str) -> Vec<RelPath> {
        self.0
            .iter()
            .map(|source| source.path.clone())
            .filter(|path| path.file_prefix() == key)
            .collect()
    }

    fn defining(&self, _key: &str) -> Vec<RelPath> {
        self.0.iter().map(|source| source.path.clone()).collect()
    }

    fn pinned(&self, _from: &RelPath, _name: &str) -> Option<RelPath> {
        None
    }

    fn roots(&self) -> &[RelPath] {
        &[]
    }
}
