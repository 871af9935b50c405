//! The baseline of `compare`: files that the user names, each resolved in its own folder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::pairing::{Features, moves};
use super::{Basis, Case, Overrides, Plan, Settled, stored};
use crate::base::error::{Error, Result};
use crate::base::{RelPath, Root};
use crate::formats::asyncapi::{self, Api, Payload};
use crate::formats::{Format, Lookup};
use crate::project::config::{self, Config, Settings};
use crate::project::{Subject, Version, canonical, common_folder, recognise, working_folder};
use crate::vfs::{Content, Link, Storage, Tree, may_hold_members, read_file, telling_format};

/// `paths` come oldest first, and the last is the candidate.
pub(crate) fn plan(paths: &[PathBuf], format: Option<Format>, flags: Overrides) -> Result<(Plan, Root)> {
    let files = NamedFiles::open(paths, format, "pass `--format avro`, `--format protobuf` or `--format json`")?;
    let [.., previous, newest] = &files.mains[..] else { return Err(Error::usage("two files are needed")) };
    let older = &files.mains[..files.mains.len() - 1];
    let subject = |main: &Main, member| Subject::new(main.path.clone(), member, main.format, files.settings.clone());
    let predecessors: Vec<_> = older.iter().rev().map(|main| (main, newest.predecessors_in(main))).collect();
    let case = |member: Option<String>| {
        let version_in = |(main, predecessors): &(&Main, HashMap<&String, &String>)| match &member {
            Some(member) if !main.members.is_empty() => Some(files.version(main, Some(predecessors.get(member)?))),
            _ => Some(files.version(main, member.as_ref())),
        };
        let earlier = stored(predecessors.iter().filter_map(version_in).collect());
        Case::new(subject(newest, member.clone()), files.version(newest, member.as_ref()), earlier, Basis::Files, flags)
    };
    let root = files.storage.root.clone();
    let mut plan = Plan { baseline: format!("{} earlier files", older.len()), ..Plan::default() };
    if let [only] = older {
        plan.baseline = root.show(&only.path);
    }
    if let Some(api) = files.api(newest) {
        files.plan_payloads(&mut plan, &api, flags);
        return Ok((plan, root));
    }
    plan.cases = newest.members_to_judge(previous).into_iter().map(case).collect();
    let succeeded: HashSet<&String> = newest.predecessors_in(previous).into_values().collect();
    for gone in previous
        .members
        .iter()
        .filter(|name| !newest.members.is_empty() && !succeeded.contains(name))
    {
        plan.settled.push(Settled::removed(
            subject(previous, Some(gone.clone())),
            &files.version(previous, Some(gone)),
            flags,
        ));
    }
    Ok((plan, root))
}

/// One file on its own, with its references resolved as `compare` would.
pub(crate) fn single(path: &Path) -> Result<Option<(Version, Root)>> {
    let files =
        NamedFiles::open(&[path.to_owned()], None, "name a schema file that ends in .avsc, .avdl, .proto or .json")?;
    Ok(files
        .mains
        .first()
        .map(|main| (files.version(main, None), files.storage.root.clone())))
}

struct NamedFiles {
    storage: Arc<Storage>,
    mains: Vec<Main>,
    /// References may read below these: the working folder and the files' own.
    bounds: Arc<[RelPath]>,
    /// Those of the candidate.
    settings: Settings,
}

#[derive(Clone)]
struct Main {
    path: RelPath,
    content: Content,
    format: Format,
    /// The records of an IDL file.
    members: Vec<String>,
}

impl Main {
    /// For each member that `older` has too, what it is called there.
    fn predecessors_in<'a>(&'a self, older: &'a Self) -> HashMap<&'a String, &'a String> {
        let [members, earlier]: [HashSet<&String>; 2] = [self, older].map(|main| main.members.iter().collect());
        let mut predecessors: HashMap<_, _> = members.intersection(&earlier).map(|&member| (member, member)).collect();
        let added: Vec<&String> = self.members.iter().filter(|member| !earlier.contains(member)).collect();
        let removed: Vec<&String> = older.members.iter().filter(|member| !members.contains(member)).collect();
        for moved in moves::find(&older.features(&removed), &self.features(&added)) {
            predecessors.entry(added[moved.to]).or_insert(removed[moved.from]);
        }
        predecessors
    }

    fn features(&self, members: &[&String]) -> Vec<Features> {
        let subject =
            |member: &String| Subject::new(self.path.clone(), Some(member.clone()), self.format, Settings::default());
        members
            .iter()
            .map(|member| Features::of(&subject(member), Some(&self.content)))
            .collect()
    }

    /// Each record of an IDL file; but beside a plain schema, only the one that answers to it.
    fn members_to_judge(&self, previous: &Self) -> Vec<Option<String>> {
        if self.members.is_empty() || may_hold_members(&previous.path) {
            let members = self.members.iter().cloned().map(Some);
            return members.chain(self.members.is_empty().then_some(None)).collect();
        }
        let names = previous
            .content
            .as_ref()
            .map(|source| previous.format.outline(source).identities)
            .unwrap_or_default();
        vec![self.members.iter().find(|member| names.contains(member)).cloned()]
    }
}

impl NamedFiles {
    /// `help` is for a file whose format nothing tells.
    fn open(paths: &[PathBuf], format: Option<Format>, help: &str) -> Result<Self> {
        let working_folder = working_folder()?;
        // The file itself may be a link or a pipe, so only its folder is resolved.
        let locate = |path: &PathBuf| {
            let path = working_folder.join(path);
            path.parent()
                .zip(path.file_name())
                .map_or(path.clone(), |(folder, name)| canonical(folder).join(name))
        };
        let absolute: Vec<PathBuf> = paths.iter().map(locate).collect();
        let config_file = absolute.last().and_then(|candidate| nearest_config(candidate));
        let mut folders: Vec<&Path> = absolute.iter().filter_map(|path| path.parent()).collect();
        folders.push(&working_folder);
        let with_config: Vec<&Path> = folders
            .iter()
            .copied()
            .chain(config_file.as_deref().and_then(Path::parent))
            .collect();
        let root = common_folder(&with_config).ok_or_else(|| Error::usage("the files lie on different drives"))?;
        let root = Root::new(root.to_owned(), &working_folder);
        let read = |on_disk: &Path| {
            let path = root.inside(on_disk).unwrap_or_default();
            let failure =
                |error| Error::io(format!("cannot read {}: {error}", root.show(&path))).help("check the path");
            read_file(on_disk, &path)
                .map_err(failure)
                .map(|content| (path.clone(), content))
        };
        let config = config_file
            .map(|file| read(&file).and_then(|(path, content)| Config::parse(&content?, path.folder())))
            .transpose()?;
        let settings_of = |path: &RelPath| config.as_ref().map(|config| config.settings(path)).unwrap_or_default();
        let main = |on_disk: &PathBuf| {
            let (path, content) = read(on_disk)?;
            let configured = || settings_of(&path).keys.format.map(|set| set.value);
            let format = telling_format(&path)
                .or(format)
                .or_else(configured)
                .or_else(|| recognise(&path, &content));
            let is_json = ["json", "yaml", "yml"].iter().any(|extension| path.has_extension(extension));
            let format = format
                .or(is_json.then_some(Format::Json))
                .ok_or_else(|| Error::usage(format!("cannot tell the format of {}", root.show(&path))).help(help))?;
            let idl = content.as_ref().ok().filter(|_| may_hold_members(&path));
            let members = idl.map(|source| format.outline(source).members).unwrap_or_default();
            Ok(Main { path, content, format, members })
        };
        let mains: Vec<Main> = absolute.iter().map(main).collect::<Result<_>>()?;
        Ok(Self {
            settings: mains.last().map(|newest| settings_of(&newest.path)).unwrap_or_default(),
            bounds: folders.iter().filter_map(|folder| root.inside(folder)).collect(),
            storage: Storage::new(root, None),
            mains,
        })
    }

    fn api(&self, main: &Main) -> Option<Arc<Api>> {
        let source = main
            .content
            .as_ref()
            .ok()
            .filter(|source| asyncapi::kind_of(source).is_some())?;
        Some(Api::of(source, &*self.version(main, None).lookup))
    }

    /// `api` is the newest file's. An earlier file that is a plain schema is the earlier version of every payload.
    fn plan_payloads(&self, plan: &mut Plan, api: &Api, flags: Overrides) {
        let Some((newest, older)) = self.mains.split_last() else { return };
        let version = |main: &Main, payload: &Payload| {
            let main = Main { format: payload.format, ..main.clone() };
            Version { member: payload.member.clone(), ..self.version(&main, None) }
        };
        let older: Vec<_> = older.iter().rev().map(|main| (main, self.api(main))).collect();
        for payload in &api.payloads {
            let earlier = older.iter().filter_map(|(main, old)| match old {
                Some(old) => Some(version(main, old.counterpart(payload, api)?)),
                None => Some(self.version(main, None)),
            });
            let subject = Subject::of_payload(&newest.path, payload, &self.settings);
            plan.cases.push(Case::new(
                subject,
                version(newest, payload),
                stored(earlier.collect()),
                Basis::Files,
                flags,
            ));
        }
        if let Some((previous, Some(old))) = older.first() {
            for gone in old.payloads.iter().filter(|payload| api.counterpart(payload, old).is_none()) {
                let subject = Subject::of_payload(&previous.path, gone, &self.settings);
                plan.settled.push(Settled::removed(subject, &version(previous, gone), flags));
            }
        }
    }

    fn version(&self, main: &Main, member: Option<&String>) -> Version {
        let lookup = Folder {
            storage: Arc::clone(&self.storage),
            main: main.clone(),
            bounds: Arc::clone(&self.bounds),
            config: self.settings.config.clone(),
            below: OnceLock::new(),
        };
        Version {
            label: self.storage.root.show(&main.path),
            path: main.path.clone(),
            member: member.filter(|_| may_hold_members(&main.path)).cloned(),
            format: main.format,
            profile: Default::default(),
            lookup: Arc::new(lookup),
        }
    }
}

/// The search ends at a repository's top.
fn nearest_config(file: &Path) -> Option<PathBuf> {
    let holds = |folder: &Path, name: &str| folder.join(name).exists();
    let folder = file
        .ancestors()
        .skip(1)
        .find(|folder| holds(folder, config::FILE_NAME) || holds(folder, ".git"))?;
    holds(folder, config::FILE_NAME).then(|| folder.join(config::FILE_NAME))
}

/// Reads by path within the bounds, and searches only the main file's folder, which is walked on first need.
struct Folder {
    storage: Arc<Storage>,
    main: Main,
    bounds: Arc<[RelPath]>,
    config: Option<Arc<Config>>,
    below: OnceLock<Tree>,
}

impl Folder {
    fn below(&self) -> &Tree {
        self.below.get_or_init(|| Tree::walk(&self.storage, &self.main.path.folder()).0)
    }
}

impl Lookup for Folder {
    fn read(&self, path: &RelPath) -> Option<Content> {
        if *path == self.main.path {
            return Some(self.main.content.clone());
        }
        Some(self.storage.read(&*self.storage.unlisted(path, &self.bounds)?).clone())
    }

    fn named(&self, key: &str) -> Vec<RelPath> {
        self.below().named(key)
    }

    fn defining(&self, key: &str) -> Vec<RelPath> {
        self.below().linked(self.main.format, Link::Defines, &[key])
    }

    fn pinned(&self, _from: &RelPath, name: &str) -> Option<RelPath> {
        self.config.as_ref()?.references.get(name).cloned()
    }

    fn roots(&self) -> &[RelPath] {
        self.config.as_ref().map_or(&[], |config| &config.import_roots)
    }
}
