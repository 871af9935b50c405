//! Loads a file with everything that it imports, and resolves its type names.

pub(super) mod builtin;
mod imports;
mod names;
mod validity;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::model::{Schema, Unit};
use super::syntax::{self, File, SyntaxError};
use crate::base::finding::Finding;
use crate::base::{Location, Profile, RelPath, Source, limits};
use crate::formats::traits::{Lookup, Request};
use crate::rules::protobuf::IMPORT_CYCLE;
use crate::rules::schema::LIMIT_EXCEEDED;

pub(super) fn load(request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
    let (main, lookup) = (request.main, request.lookup);
    let file = syntax::parse(&main.text).map_err(|error| vec![validity::syntax_error(main, &error)])?;
    let root = imports::infer_root(lookup, &main.path, &file.imports);
    let mut loader = Loader {
        lookup,
        profile: request.profile,
        units: Vec::new(),
        known: HashMap::default(),
        order: Vec::new(),
        problems: vec![],
    };
    loader.add(Unit::new(Arc::clone(main), Arc::new(file), false), root.as_ref(), 0);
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

/// Parses a file that many subjects may share, once.
pub(super) fn parse_shared(source: &Source) -> Result<Arc<File>, SyntaxError> {
    Result::clone(&source.memo(|| syntax::parse(&source.text).map(Arc::new)))
}

struct Loader<'a> {
    lookup: &'a dyn Lookup,
    profile: Profile,
    units: Vec<Unit>,
    /// Every file met so far, by its path and whether it is built in.
    known: HashMap<(RelPath, bool), State>,
    order: Vec<usize>,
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
        self.known.insert((source.path.clone(), is_builtin), State::Loading);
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
        self.known.insert((source.path.clone(), is_builtin), State::Loaded(index));
        self.order.push(index);
        index
    }

    fn add_import(&mut self, located: imports::Located, statement: Location, depth: usize) -> Option<usize> {
        let path = located
            .source
            .as_ref()
            .map_or_else(|unreadable| &unreadable.at.source.path, |source| &source.path);
        let key = (path.clone(), false);
        let problem = match (self.known.get(&key), located.source) {
            (Some(State::Loaded(index)), _) => return Some(*index),
            (Some(State::Failed), _) => return None,
            (Some(State::Loading), _) => cycle(statement, key.0.file_name()),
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
        if builtin::is_withheld(path, self.profile) {
            return None;
        }
        let source = builtin::source(path)?;
        if let Some(State::Loaded(index)) = self.known.get(&(source.path.clone(), true)) {
            return Some(*index);
        }
        let file = parse_shared(&source).ok()?;
        Some(self.add(Unit::new(source, file, true), None, 0))
    }

    fn add_originals_of_copies(&mut self) {
        let mut paths = Vec::new();
        for unit in self.units.iter().skip(1).filter(|unit| !unit.builtin && !unit.has_builtin_path) {
            paths.extend(builtin::declaring(unit.package(), unit.top_level_names().map(|name| unit.slice(name))));
        }
        for path in paths {
            self.add_builtin(path);
        }
    }

    /// The registry knows built-in types without their import. Those files are loaded only when a name needs them.
    fn resolve_names(&mut self) {
        if self.profile.has(builtin::BEATS_COPIES) {
            self.add_originals_of_copies();
        }
        let mut targets = names::resolve(&self.units, &self.order, self.profile);
        let unresolved = self.units.iter().zip(&targets).flat_map(|(unit, targets)| {
            let names = unit.file.type_names.iter().zip(targets).filter(|(_, target)| target.is_none());
            names.flat_map(|(used, _)| used.name.text(unit.text()).split('.'))
        });
        let words: HashSet<&str> = unresolved.collect();
        if !words.is_empty() {
            let wanted: Vec<_> = builtin::types().filter(|(_, name)| words.contains(name)).collect();
            for (path, _) in wanted {
                self.add_builtin(path);
            }
            targets = names::resolve(&self.units, &self.order, self.profile);
        }
        for (unit, targets) in self.units.iter_mut().zip(targets) {
            unit.targets = targets;
        }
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
