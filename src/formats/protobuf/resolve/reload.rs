//! Loads a schema again with some of its files edited, as a fix would leave it.

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::{RelPath, Source, Unreadable};
use crate::formats::protobuf::model::Schema;
use crate::formats::traits::Lookup;

/// The files of a loaded schema. Each import leads where it led before.
pub(crate) struct LoadedFiles<'a> {
    sources: HashMap<&'a RelPath, &'a Arc<Source>>,
    imports: HashMap<(&'a RelPath, &'a str), &'a RelPath>,
}

impl<'a> LoadedFiles<'a> {
    pub(crate) fn new(schema: &'a Schema, edited: &'a [Arc<Source>]) -> Self {
        let sources = schema
            .sources
            .iter()
            .chain(edited)
            .map(|source| (&source.path, source))
            .collect();
        let mut imports = HashMap::default();
        for unit in schema.units.iter().filter(|unit| !unit.builtin) {
            for (import, imported) in unit.file.imports.iter().zip(&unit.imports) {
                if let Some(imported) = imported.map(|index| &schema.units[index]).filter(|unit| !unit.builtin) {
                    imports.insert((&unit.source.path, import.path.as_str()), &imported.source.path);
                }
            }
        }
        Self { sources, imports }
    }
}

impl Lookup for LoadedFiles<'_> {
    fn read(&self, path: &RelPath) -> Option<Result<Arc<Source>, Unreadable>> {
        self.sources.get(path).map(|&source| Ok(Arc::clone(source)))
    }

    fn named(&self, _key: &str) -> Vec<RelPath> {
        Vec::new()
    }

    fn defining(&self, _key: &str) -> Vec<RelPath> {
        Vec::new()
    }

    fn pinned(&self, from: &RelPath, name: &str) -> Option<RelPath> {
        self.imports.get(&(from, name)).map(|&path| path.clone())
    }

    fn roots(&self) -> &[RelPath] {
        &[]
    }
}
