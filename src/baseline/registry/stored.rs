//! A registered version as files that the formats can load: its own text, and those of all that it refers to.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::base::{RelPath, Source};
use crate::formats::{Format, Lookup};
use crate::project::Version;
use crate::registry::snapshot::{self, Snapshot};
use crate::vfs::Content;

pub(super) fn version(snapshot: &Snapshot, subject: &str, main: &snapshot::Version) -> Version {
    let mut files = Files::new(main.format, "");
    let path = files.add(snapshot, subject, main);
    Version {
        label: format!("version {}", main.number),
        path,
        member: None,
        format: main.format,
        profile: Default::default(),
        lookup: Arc::new(files),
    }
}

/// Registered versions as files.
pub(super) struct Files {
    pub(super) format: Format,
    folder: RelPath,
    sources: BTreeMap<RelPath, Arc<Source>>,
    /// By subject and version number.
    paths: HashMap<(String, u64), RelPath>,
    origins: HashMap<RelPath, (String, u64)>,
    /// For each name, the files that refer by it and to which.
    references: HashMap<String, Vec<(RelPath, RelPath)>>,
    definitions: OnceLock<HashMap<String, Vec<RelPath>>>,
}

impl Files {
    pub(super) fn new(format: Format, folder: &str) -> Self {
        let (sources, paths, origins, references, definitions) = Default::default();
        Self { format, folder: RelPath::new(folder), sources, paths, origins, references, definitions }
    }

    /// Adds `main` and all that it refers to, and gives its path.
    pub(super) fn add(&mut self, snapshot: &Snapshot, subject: &str, main: &snapshot::Version) -> RelPath {
        if let Some(path) = self.paths.get(&(subject.to_owned(), main.number)) {
            return path.clone();
        }
        let main_path = self.add_file(subject, main);
        let mut unvisited = vec![(main_path.clone(), main)];
        while let Some((from, holder)) = unvisited.pop() {
            for reference in &holder.references {
                let Some(target) = snapshot.target(reference) else { continue };
                let known = self.paths.get(&(reference.subject.clone(), reference.version)).cloned();
                let to = known.unwrap_or_else(|| {
                    let to = self.add_file(&reference.subject, target);
                    unvisited.push((to.clone(), target));
                    to
                });
                self.references
                    .entry(reference.name.clone())
                    .or_default()
                    .push((from.clone(), to));
            }
        }
        main_path
    }

    /// The subject and version that the file at `path` is.
    pub(super) fn origin(&self, path: &RelPath) -> Option<(&str, u64)> {
        self.origins.get(path).map(|(subject, number)| (subject.as_str(), *number))
    }

    /// The file is named after its subject, with an extension that cannot be taken for IDL or YAML.
    fn add_file(&mut self, subject: &str, version: &snapshot::Version) -> RelPath {
        let extension = match version.format {
            Format::Avro => ".avsc",
            Format::Protobuf => ".proto",
            Format::Json => ".json",
        };
        let name = format!("{}{extension}", subject.strip_suffix(extension).unwrap_or(subject));
        let mut path = self.folder.join(&name.replace("..", "__")).unwrap_or_default();
        while self.sources.contains_key(&path) {
            path = RelPath::new(&format!("v{}/{path}", version.number));
        }
        self.sources
            .insert(path.clone(), Source::new(path.clone(), version.schema.render()));
        self.paths.insert((subject.to_owned(), version.number), path.clone());
        self.origins.insert(path.clone(), (subject.to_owned(), version.number));
        path
    }

    fn index_definitions(&self) -> HashMap<String, Vec<RelPath>> {
        let mut index = HashMap::<_, Vec<_>>::default();
        for (path, source) in &self.sources {
            for key in self.format.outline(source).defines {
                index.entry(key).or_default().push(path.clone());
            }
        }
        index.values_mut().for_each(Vec::dedup);
        index
    }
}

impl Lookup for Files {
    fn read(&self, path: &RelPath) -> Option<Content> {
        self.sources.get(path).cloned().map(Ok)
    }

    fn named(&self, key: &str) -> Vec<RelPath> {
        self.sources.keys().filter(|path| path.file_prefix() == key).cloned().collect()
    }

    fn defining(&self, key: &str) -> Vec<RelPath> {
        self.definitions
            .get_or_init(|| self.index_definitions())
            .get(key)
            .cloned()
            .unwrap_or_default()
    }

    /// The registry pools all references, so a file may also use one that only another file declares.
    fn pinned(&self, from: &RelPath, name: &str) -> Option<RelPath> {
        let uses = self.references.get(name)?;
        uses.iter()
            .find(|(holder, _)| holder == from)
            .or(uses.first())
            .map(|(_, to)| to.clone())
    }

    fn roots(&self) -> &[RelPath] {
        &[]
    }
}
