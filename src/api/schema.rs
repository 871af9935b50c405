//! One version of a schema, as texts in memory.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::base::error::{Error, Result};
use crate::base::{RelPath, Source, Unreadable};
use crate::formats::{Format, Lookup};
use crate::project::config::Settings;
use crate::project::{Subject, Version};

/// One version of a schema: its main file, and the files that it refers to.
#[derive(Clone, Debug)]
#[must_use]
pub struct Schema {
    format: Format,
    main: String,
    files: BTreeMap<String, String>,
}

impl Schema {
    /// `path` names the file in findings and in other files' references. Its extension tells Avro IDL (`.avdl`) and
    /// YAML (`.yaml`, `.yml`) from JSON.
    pub fn new(format: Format, path: impl Into<String>, text: impl Into<String>) -> Self {
        let main = path.into();
        Self { format, files: BTreeMap::from([(main.clone(), text.into())]), main }
    }

    /// Adds a file that references may resolve in, as if all the paths started in one folder. It replaces a file
    /// with the same path.
    pub fn with_file(mut self, path: impl Into<String>, text: impl Into<String>) -> Self {
        self.files.insert(path.into(), text.into());
        self
    }

    pub(super) fn subject(&self) -> Result<Subject> {
        Ok(Subject::new(normalised(&self.main)?, None, self.format, Settings::default()))
    }

    pub(super) fn version(&self, label: &str) -> Result<Version> {
        let mut contents = BTreeMap::new();
        for (path, text) in &self.files {
            let path = normalised(path)?;
            contents.insert(path.clone(), Source::decode(path, text.clone().into_bytes()));
        }
        let folder = Folder { format: self.format, contents, names: OnceLock::new(), definitions: OnceLock::new() };
        Ok(Version::of(&self.subject()?, label, Arc::new(folder)))
    }
}

fn normalised(path: &str) -> Result<RelPath> {
    RelPath::default().join(path).ok_or_else(|| {
        Error::usage(format!("`{path}` leads out of its folder"))
            .help("start all the paths in one folder above the files")
    })
}

type Index = HashMap<String, Vec<RelPath>>;

struct Folder {
    format: Format,
    contents: BTreeMap<RelPath, Result<Arc<Source>, Unreadable>>,
    names: OnceLock<Index>,
    definitions: OnceLock<Index>,
}

impl Folder {
    fn index(&self, keys_of: impl Fn(&Arc<Source>) -> Vec<String>) -> Index {
        let mut index = Index::default();
        for (path, content) in &self.contents {
            let mut keys = content.as_ref().map(&keys_of).unwrap_or_default();
            keys.push(path.file_prefix().to_owned());
            for key in keys {
                index.entry(key).or_default().push(path.clone());
            }
        }
        index.values_mut().for_each(Vec::dedup);
        index
    }
}

impl Lookup for Folder {
    fn read(&self, path: &RelPath) -> Option<Result<Arc<Source>, Unreadable>> {
        self.contents.get(path).cloned()
    }

    fn named(&self, key: &str) -> Vec<RelPath> {
        let names = self.names.get_or_init(|| self.index(|_| Vec::new()));
        names.get(key).cloned().unwrap_or_default()
    }

    fn defining(&self, key: &str) -> Vec<RelPath> {
        let definitions = self
            .definitions
            .get_or_init(|| self.index(|source| self.format.outline(source).defines));
        definitions.get(key).cloned().unwrap_or_default()
    }

    fn pinned(&self, _from: &RelPath, _name: &str) -> Option<RelPath> {
        None
    }

    fn roots(&self) -> &[RelPath] {
        &[]
    }
}
