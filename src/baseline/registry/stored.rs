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
    let mut files = Files::new(main.format);
    let path = files.add(subject, main);
    let mut added = HashMap::from_iter([((subject, main.number), path.clone())]);
    let mut unvisited = vec![(path.clone(), main)];
    while let Some((from, holder)) = unvisited.pop() {
        for reference in &holder.references {
            let Some(target) = snapshot.target(reference) else { continue };
            let to = added.entry((&reference.subject, reference.version)).or_insert_with(|| {
                let to = files.add(&reference.subject, target);
                unvisited.push((to.clone(), target));
                to
            });
            files
                .references
                .entry(reference.name.clone())
                .or_default()
                .push((from.clone(), to.clone()));
        }
    }
    Version {
        label: format!("version {}", main.number),
        path,
        member: None,
        format: main.format,
        profile: Default::default(),
        lookup: Arc::new(files),
    }
}

struct Files {
    format: Format,
    sources: BTreeMap<RelPath, Arc<Source>>,
    /// For each name, the files that refer by it and to which.
    references: HashMap<String, Vec<(RelPath, RelPath)>>,
    definitions: OnceLock<HashMap<String, Vec<RelPath>>>,
}

impl Files {
    fn new(format: Format) -> Self {
        Self { format, sources: BTreeMap::new(), references: HashMap::default(), definitions: OnceLock::new() }
    }

    /// The file is named after its subject, with an extension that cannot be taken for IDL or YAML.
    fn add(&mut self, subject: &str, version: &snapshot::Version) -> RelPath {
        let extension = match version.format {
            Format::Avro => ".avsc",
            Format::Protobuf => ".proto",
            Format::Json => ".json",
        };
        let name = format!("{}{extension}", subject.strip_suffix(extension).unwrap_or(subject));
        let mut path = RelPath::default().join(&name.replace("..", "__")).unwrap_or_default();
        while self.sources.contains_key(&path) {
            path = RelPath::new(&format!("v{}/{path}", version.number));
        }
        self.sources
            .insert(path.clone(), Source::new(path.clone(), version.schema.render()));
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
