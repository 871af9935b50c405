//! Loads a file with everything that it imports, and resolves its type names.

pub(super) mod builtin;
mod declarations;
mod imports;
mod names;
mod reload;
mod shared;
mod validity;

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::HashMap;

use self::names::Packages;
pub(super) use self::reload::LoadedFiles;
use self::shared::Context;
use super::model::{FileKey, Links, Schema, Unit};
use super::syntax::parse_shared;
use crate::base::finding::Finding;
use crate::base::{Location, Profile, RelPath, limits};
use crate::formats::traits::{Lookup, Request};
use crate::rules::protobuf::IMPORT_CYCLE;
use crate::rules::schema::LIMIT_EXCEEDED;

pub(super) fn load(request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
    let (main, lookup) = (request.main, request.lookup);
    let file = parse_shared(main).map_err(|error| vec![validity::syntax_error(main, &error)])?;
    let root = imports::infer_root(lookup, &main.path, &file.imports);
    let mut loader = Loader {
        lookup,
        profile: request.profile,
        units: Vec::new(),
        known: HashMap::default(),
        unresolved: Vec::new(),
        problems: vec![],
    };
    loader.add(Unit::new(Arc::clone(main), file, false), root.as_ref(), 0);
    if loader.problems.is_empty() {
        loader.resolve_names();
        let in_tree = loader.units.iter().filter(|unit| !unit.builtin);
        loader.problems.extend(in_tree.flat_map(validity::problems));
    }
    if !loader.problems.is_empty() {
        return Err(loader.problems);
    }
    let import_path = imports::import_path(lookup, &main.path, root.as_ref(), loader.units[0].package());
    Ok(Schema::new(loader.units, import_path, request.profile))
}

struct Loader<'a> {
    lookup: &'a dyn Lookup,
    profile: Profile,
    units: Vec<Unit>,
    /// Every file met so far.
    known: HashMap<FileKey, State>,
    /// Each after those that it imports.
    unresolved: Vec<usize>,
    problems: Vec<Finding>,
}

#[derive(Clone, Copy)]
enum State {
    Loading,
    Loaded(usize),
    Failed,
}

impl Loader<'_> {
    fn add(&mut self, unit: Unit, root: Option<&RelPath>, depth: usize) -> usize {
        let index = self.units.len();
        let (source, file, is_builtin) = (Arc::clone(&unit.source), Arc::clone(&unit.file), unit.builtin);
        self.units.push(unit);
        let key = FileKey { path: source.path.clone(), is_builtin };
        self.known.insert(key.clone(), State::Loading);
        for import in &file.imports {
            let located = if is_builtin {
                None
            } else {
                imports::locate(self.lookup, &source.path, root, &import.path)
            };
            let imported = match located.or_else(|| imports::external(self.lookup, &import.path)) {
                Some(located) => self.add_import(located, source.at(import.span), depth + 1),
                None => self.add_builtin(&import.path),
            };
            if let Some(imported) = imported {
                self.units[imported].has_builtin_path |= builtin::exists(&import.path);
            }
            self.units[index].lacks_import |= imported.is_none_or(|imported| self.units[imported].lacks_import);
            self.units[index].imports.push(imported);
        }
        self.known.insert(key, State::Loaded(index));
        self.unresolved.push(index);
        index
    }

    fn add_import(&mut self, located: imports::Located, statement: Location, depth: usize) -> Option<usize> {
        let path = located
            .source
            .as_ref()
            .map_or_else(|unreadable| &unreadable.at.source.path, |source| &source.path);
        let key = FileKey { path: path.clone(), is_builtin: false };
        let problem = match (self.known.get(&key), located.source) {
            (Some(State::Loaded(index)), _) => return Some(*index),
            (Some(State::Failed), _) => return None,
            (Some(State::Loading), _) => cycle(statement, key.path.file_name()),
            (None, Err(unreadable)) => unreadable.into(),
            (None, _) if depth > limits::REFERENCE_DEPTH => too_deep(statement),
            (None, Ok(source)) => match parse_shared(&source) {
                Ok(file) => return Some(self.add(Unit::new(source, file, false), located.root.as_ref(), depth)),
                Err(error) => validity::syntax_error(&source, &error),
            },
        };
        self.known.insert(key, State::Failed);
        self.problems.push(problem);
        None
    }

    fn add_builtin(&mut self, path: &str) -> Option<usize> {
        let (source, file) = builtin::parsed(path, self.profile)?;
        match self.known.get(&FileKey { path: source.path.clone(), is_builtin: true }) {
            Some(State::Loaded(index)) => Some(*index),
            _ => Some(self.add(Unit::new(source, file, true), None, 0)),
        }
    }

    /// The registry knows built-in types without their import. Those files are loaded when a name needs them, and
    /// are then resolved in a further round.
    fn resolve_names(&mut self) {
        while !self.unresolved.is_empty() {
            let order = std::mem::take(&mut self.unresolved);
            for (index, links) in order.iter().zip(self.link(&order)) {
                // A file that defines a type was imported or is built in, so it is always found.
                let linked_units = links.files.iter().filter_map(|file| match self.known.get(file) {
                    Some(State::Loaded(index)) => Some(*index),
                    _ => self.add_builtin(file.path.as_str()),
                });
                self.units[*index].linked_units = linked_units.collect();
                self.units[*index].links = links;
            }
        }
    }

    /// `order` has each unit after those that it imports.
    fn link(&self, order: &[usize]) -> Vec<Arc<Links>> {
        let packages = LazyCell::new(|| Packages::of(&self.units, self.profile));
        let mut ids: Vec<u64> = self.units.iter().map(|unit| unit.links.id).collect();
        let mut linked = Vec::with_capacity(order.len());
        for &index in order {
            let unit = &self.units[index];
            let imports = unit
                .imports
                .iter()
                .map(|imported| imported.map(|imported| ids[imported]))
                .collect();
            let links =
                shared::links(&unit.source, Context { profile: self.profile, imports }, || packages.link(index));
            ids[index] = links.id;
            linked.push(links);
        }
        linked
    }
}

fn cycle(statement: Location, imported: &str) -> Finding {
    let message = format!("`{}` and `{imported}` import each other", statement.source.path.file_name());
    Finding::new(IMPORT_CYCLE, "", message)
        .detail(imported)
        .at(statement, "this import closes the cycle")
        .help("move the types that both need to a third file, since a file is registered after those that it imports")
}

fn too_deep(statement: Location) -> Finding {
    Finding::new(LIMIT_EXCEEDED, "", format!("the chain of imports is longer than {} files", limits::REFERENCE_DEPTH))
        .at(statement, "the limit is exceeded here")
        .help("shorten the chain")
}
