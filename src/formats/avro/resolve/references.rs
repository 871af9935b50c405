//! Finds the files that define the names which a JSON schema uses and does not define.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::errors::{self, WIRE_ALLOWS};
use crate::base::finding::Finding;
use crate::base::{Name, RelPath, Source, limits, shorten, width};
use crate::formats::avro::compat::quirks;
use crate::formats::avro::model::name;
use crate::formats::avro::syntax::embedded::embedded;
use crate::formats::avro::syntax::names::{Document, Names, Need};
use crate::formats::document::json::{self, Dialect};
use crate::formats::traits::Request;
use crate::rules::avro as rules;

/// The main file and all that it reaches. Names that no file defines are left for the builder to report.
pub(super) struct Files {
    /// The main file, then the others, each after those that it refers to.
    pub(super) sources: Vec<Arc<Source>>,
    pub(super) documents: Vec<Arc<Document>>,
    /// For each file that the main one refers to, a name that it defines and its position.
    pub(super) references: Vec<(String, usize)>,
    /// Only where the profile allows one.
    pub(super) has_cycle: bool,
}

struct Search<'a> {
    request: &'a Request<'a>,
    /// As in [`Files::sources`].
    linked: Vec<File>,
    /// The linked file that defines each name, the main file aside.
    definers: HashMap<Name, usize>,
    waiting: Waiting,
    has_cycle: bool,
}

/// The chain of files whose needs are being met. It is indexed, since it may be a thousand files long.
#[derive(Default)]
struct Waiting {
    files: Vec<File>,
    paths: HashSet<RelPath>,
    /// The position of the outermost of them that defines each name.
    definers: HashMap<Name, usize>,
}

#[derive(Clone)]
struct File {
    source: Arc<Source>,
    document: Arc<Document>,
}

/// The file for a need, if there is any, or why none can be taken.
type Choice = Result<Option<File>, Box<Finding>>;

impl Files {
    pub(super) fn reached_from(request: &Request<'_>) -> Result<Self, Vec<Finding>> {
        let source = Arc::clone(request.main);
        let document = match request.member.filter(|member| member.is_empty() || member.starts_with('/')) {
            Some(pointer) => embedded(&source, pointer, request.lookup).map(Arc::new),
            None => Document::parse(&source),
        };
        let document = document.map_err(|error| vec![error.into_finding(&source, rules::SYNTAX)])?;
        let main = File { source, document };
        let mut search = Search {
            request,
            linked: vec![main.clone()],
            definers: HashMap::default(),
            waiting: Waiting::default(),
            has_cycle: false,
        };
        search.link_dependencies(&main)?;
        let definers = main.document.names.needed.iter().filter_map(|need| search.definer(need));
        let mut references: Vec<(String, usize)> = definers.map(|(name, file)| (name.to_owned(), file)).collect();
        references.sort_by_key(|&(_, file)| file);
        references.dedup_by_key(|&mut (_, file)| file);
        let (sources, documents) = search.linked.into_iter().map(|file| (file.source, file.document)).unzip();
        Ok(Self { sources, documents, references, has_cycle: search.has_cycle })
    }
}

impl Search<'_> {
    fn link(&mut self, file: File) -> Result<(), Vec<Finding>> {
        self.link_dependencies(&file)?;
        for name in file.document.names.defined.keys() {
            self.definers.entry(name.clone()).or_insert(self.linked.len());
        }
        self.linked.push(file);
        Ok(())
    }

    fn link_dependencies(&mut self, user: &File) -> Result<(), Vec<Finding>> {
        if user.document.names.needed.is_empty() {
            return Ok(());
        }
        self.waiting.enter(user);
        let unmet = user.document.names.needed.iter().filter(|need| self.definer(need).is_none());
        let mut choices: Vec<(&Need, Choice)> = unmet.map(|need| (need, self.choose(user, need))).collect();
        // Larger files first: one may hold a nested type that then needs no file of its own, or ends a doubt.
        choices.sort_by_key(|(_, choice)| match choice {
            Ok(Some(chosen)) => Reverse(chosen.document.names.defined.len()),
            _ => Reverse(0),
        });
        let mut errors = Vec::new();
        for (need, choice) in choices {
            if self.definer(need).is_some() {
                continue;
            }
            match choice {
                Ok(Some(_)) if self.waiting.files.len() > limits::REFERENCE_DEPTH => {
                    return Err(vec![errors::chain_too_long(user.source.at(need.span))]);
                }
                Ok(Some(chosen)) => self.link(chosen)?,
                Ok(None) => self.has_cycle |= self.waiting.definer(&need.full).is_some(),
                Err(finding) => errors.push(*finding),
            }
        }
        self.waiting.leave();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn definer<'n>(&self, need: &'n Need) -> Option<(&'n str, usize)> {
        need.spellings().find_map(|name| Some((name, *self.definers.get(name)?)))
    }

    fn choose(&self, File { source: user, document }: &File, need: &Need) -> Choice {
        let lookup = self.request.lookup;
        let pin = |name| document.files.get(name).cloned().or_else(|| lookup.pinned(&user.path, name));
        let pinned = need.spellings().find_map(pin);
        for name in need.spellings() {
            let chosen = match &pinned {
                Some(path) => self.nearest(user, need, name, vec![path.clone()])?,
                None => self.search_outwards(user, need, name)?,
            };
            if chosen.is_some() {
                return Ok(chosen);
            }
        }
        if let Some(definer) = self.waiting.definer(&need.full) {
            if self.request.profile.has(quirks::NO_REFERENCE_CYCLES) {
                return Err(Box::new(cycle(user, need, &definer.source)));
            }
            return Ok(None);
        }
        // A file that does not parse is known by its simple names, and its error says more than "unknown type".
        let mut paths = match pinned {
            Some(path) => vec![path],
            None => lookup.defining(name::simple(&need.full)),
        };
        paths.sort_by_cached_key(|path| user.path.distance_to(path));
        if let Some(error) = paths.iter().find_map(|path| self.read(path).err()) {
            return Err(error);
        }
        match need.spellings().find_map(|name| lookup.external(name)) {
            Some(path) => self.read(&path),
            None => Ok(None),
        }
    }

    /// A sound file nearby beats every file further away, so those are listed only if there is none.
    fn search_outwards(&self, user: &Arc<Source>, need: &Need, name: &str) -> Choice {
        let lookup = self.request.lookup;
        let nearby = self.nearest(user, need, name, lookup.defining_near(&user.path, name));
        match &nearby {
            Ok(Some(file)) if !self.depends_on_waiting_file(&file.document.names) => nearby,
            _ => self.nearest(user, need, name, lookup.defining(name)),
        }
    }

    fn read(&self, path: &RelPath) -> Choice {
        let Some(content) = self.request.lookup.read(path) else { return Ok(None) };
        let source = content.map_err(|unreadable| Box::new(unreadable.into()))?;
        let document = Document::shared(&source).map_err(|error| error.into_finding(&source, rules::SYNTAX))?;
        Ok(Some(File { source, document }))
    }

    /// The best of the files at `paths` that define `name`. Files beyond the nearest sound one are not read.
    fn nearest(&self, user: &Arc<Source>, need: &Need, name: &str, mut paths: Vec<RelPath>) -> Choice {
        paths.retain(|path| !self.waiting.paths.contains(path));
        let mut by_distance: Vec<_> = paths.into_iter().map(|path| (user.path.distance_to(&path), path)).collect();
        by_distance.sort_by_key(|&(distance, _)| distance);
        let mut ranked = Vec::new();
        for equally_near in by_distance.chunk_by(|one, other| one.0 == other.0) {
            for (distance, path) in equally_near {
                let Ok(Some(file)) = self.read(path) else { continue };
                let names = &file.document.names;
                if names.defined.contains_key(name) && !self.is_other_version(names) {
                    let is_nested = !names.outermost.iter().any(|outermost| outermost == name);
                    ranked.push(((self.depends_on_waiting_file(names), *distance, is_nested), file));
                }
            }
            if ranked.iter().any(|((is_dependant, ..), _)| !is_dependant) {
                break;
            }
        }
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        ranked.retain(|(rank, _)| Some(*rank) == best);
        let Some(((_, chosen), rivals)) = ranked.split_first() else { return Ok(None) };
        if !rivals.is_empty() {
            let meaning = chosen.meaning_of(name);
            if let Some((_, rival)) = rivals.iter().find(|(_, rival)| rival.meaning_of(name) != meaning) {
                return Err(Box::new(ambiguity(user, need, name, [chosen, rival])));
            }
        }
        Ok(Some(chosen.clone()))
    }

    /// The names at the top of the waiting file that defines `name`.
    fn top_of_waiting_definer(&self, name: &str) -> &[String] {
        self.waiting.definer(name).map_or(&[], |file| &file.document.names.outermost)
    }

    /// Whether a file is a sibling such as `v1.avsc` beside `v2.avsc`: the same one type at the top.
    fn is_other_version(&self, names: &Names) -> bool {
        matches!(&names.outermost[..], [only] if self.top_of_waiting_definer(only) == names.outermost)
    }

    /// Whether a file uses or repeats a type of a file that waits for it, and so is rather a dependant of that file.
    fn depends_on_waiting_file(&self, names: &Names) -> bool {
        names.needed.iter().any(|need| self.waiting.definer(&need.full).is_some())
            || names
                .defined
                .keys()
                .any(|name| self.top_of_waiting_definer(name).iter().any(|top| **top == **name))
    }
}

impl Waiting {
    fn enter(&mut self, file: &File) {
        for name in file.document.names.defined.keys() {
            self.definers.entry(name.clone()).or_insert(self.files.len());
        }
        self.paths.insert(file.source.path.clone());
        self.files.push(file.clone());
    }

    fn leave(&mut self) {
        let Some(file) = self.files.pop() else { return };
        self.paths.remove(&file.source.path);
        for name in file.document.names.defined.keys() {
            if self.definers.get(name) == Some(&self.files.len()) {
                self.definers.remove(name);
            }
        }
    }

    fn definer(&self, name: &str) -> Option<&File> {
        Some(&self.files[*self.definers.get(name)?])
    }
}

fn ambiguity(user: &Arc<Source>, need: &Need, name: &str, rivals: [&File; 2]) -> Finding {
    let [one, other] = rivals.map(|rival| rival.source.path.seen_from(&user.path.folder()));
    let shown = shorten(name, width::NAME);
    let message = format!("type `{shown}` is defined differently in `{one}` and `{other}`, which are equally near");
    Finding::new(rules::AMBIGUOUS_TYPE, name, message)
        .at(user.at(need.span), "used here")
        .help(format!("choose one under `[references]` in schemaward.toml: \"{shown}\" = \"path/to/file.avsc\""))
}

fn cycle(user: &Arc<Source>, need: &Need, definer: &Source) -> Finding {
    let (name, using, defining) = (shorten(&need.full, width::NAME), user.path.file_name(), definer.path.file_name());
    let message = format!("`{using}` uses `{name}` from `{defining}`, which itself needs `{using}`");
    let help = "the registry's references cannot form a cycle: define the types that use each other in one file";
    Finding::new(rules::REFERENCE_CYCLE, &need.full, message)
        .at(user.at(need.span), "this use closes the cycle")
        .help(format!("{help}; {WIRE_ALLOWS}"))
}

impl File {
    /// The definition of `name` without its layout, its docs and the way its name is spelled.
    fn meaning_of(&self, name: &str) -> Option<Value> {
        let text = self.source.text.get(self.document.names.defined.get(name)?.range())?;
        let mut definition = json::parse(text, Dialect::Avro).ok()?.to_json();
        definition.as_object_mut()?.retain(|key, _| key != "name" && key != "namespace");
        drop_docs(&mut definition);
        Some(definition)
    }
}

fn drop_docs(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_docs),
        Value::Object(members) => {
            members.remove("doc");
            for (key, inner) in members {
                if key != "default" {
                    drop_docs(inner);
                }
            }
        }
        _ => {}
    }
}
