//! Loads one subject of an IDL file or a protocol: follows the imports, then builds the types that it reaches.

use std::sync::Arc;

use foldhash::HashSet;

use super::build::{Builder, Order, Pending};
use super::errors;
use crate::base::finding::Finding;
use crate::base::{RelPath, Source, Span, limits, shorten, width};
use crate::formats::avro::model::{Schema, Slot};
use crate::formats::avro::syntax::index::{Index, SCHEMA_MEMBER};
use crate::formats::avro::syntax::names::{Names, full_name};
use crate::formats::avro::syntax::unit::{Import, Item, Syntax};
use crate::formats::document::{Node, Value};
use crate::formats::{Lookup, Request};
use crate::rules::avro as rules;

/// The main file, first, and all that it imports.
#[derive(Default)]
struct Imports {
    sources: Vec<Arc<Source>>,
    indexes: Vec<Arc<Index>>,
    /// Each file after those that it imports.
    order: Vec<usize>,
    seen: HashSet<RelPath>,
    errors: Vec<Finding>,
}

pub(super) fn load(request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
    let mut imports = Imports::default();
    imports.add(request.lookup, Arc::clone(request.main), Syntax::of(request.main), 0);
    if !imports.errors.is_empty() {
        return Err(imports.errors);
    }
    let named_member = request.member.filter(|member| *member != SCHEMA_MEMBER);
    let root = match (named_member, &imports.indexes[0].unit.schema) {
        (Some(member), _) => Item { node: use_of(member, imports.indexes[0].unit.heading), namespace: "".into() },
        (None, Some(declared)) => declared.clone(),
        (None, None) => imports.union_of_all(),
    };
    let own_files = imports.sources.len();
    let (mut builder, root_slot) = loop {
        let mut builder = Builder::new(&imports.sources, request, Order::Any);
        let root_slot = builder.read(0, &root.node, &root.namespace);
        let unknown = imports.build_pending(&mut builder);
        let held = unknown.iter().filter_map(|&position| {
            let pending = &builder.pending[position];
            imports.in_registry(request.lookup, pending, pending.slot.place.file >= own_files)
        });
        let held: Vec<Arc<Source>> = held.collect();
        if held.is_empty() {
            break (builder, root_slot);
        }
        for source in held {
            imports.add(request.lookup, source, Syntax::Schema, 0);
        }
        if !imports.errors.is_empty() {
            return Err(imports.errors);
        }
    };
    let Slot { id, mut place } = builder.settle(root_slot)?;
    let types = builder.into_types();
    if named_member.is_some() {
        // A member is not used anywhere in its file, so its place is that of its definition.
        place = types[id].place;
    }
    Ok(Schema::new(types, Slot { id, place }, imports.sources, None))
}

impl Imports {
    fn add(&mut self, lookup: &dyn Lookup, source: Arc<Source>, syntax: Syntax, depth: usize) {
        // As in Avro's own compiler a file is read once, so imports may form a cycle.
        if !self.seen.insert(source.path.clone()) {
            return;
        }
        let index = Index::of(&source, syntax);
        let file = self.sources.len();
        self.sources.push(Arc::clone(&source));
        self.indexes.push(Arc::clone(&index));
        if let Some(error) = &index.unit.error {
            self.errors.push(error.clone().into_finding(&source, rules::SYNTAX));
        }
        if let Some(span) = index.overlong {
            self.errors.push(errors::chain_too_long(source.at(span)));
        }
        for import in &index.unit.imports {
            match find(lookup, &source, import) {
                Ok(_) if depth >= limits::REFERENCE_DEPTH => {
                    self.errors.push(errors::chain_too_long(source.at(import.span)));
                }
                Ok(imported) => self.add(lookup, imported, import.syntax, depth + 1),
                Err(finding) => self.errors.push(*finding),
            }
        }
        self.order.push(file);
    }

    /// Reads the definition of each name that the builder has met, and of each that those bring in. Gives the
    /// positions of the pending uses that no file defines.
    fn build_pending<'a>(&'a self, builder: &mut Builder<'a>) -> Vec<usize> {
        let mut unknown = Vec::new();
        let mut asked = HashSet::default();
        let mut built = HashSet::default();
        let mut next = 0;
        while let Some(pending) = builder.pending.get(next) {
            next += 1;
            if !asked.insert(pending.full.clone()) {
                continue;
            }
            let mut definitions = self.definitions_of(&pending.full);
            if definitions.is_empty() {
                definitions = self.definitions_of(&pending.written);
            }
            if definitions.is_empty() {
                unknown.push(next - 1);
            }
            for (file, position) in definitions {
                if built.insert((file, position)) {
                    let item = &self.indexes[file].unit.items[position];
                    builder.read(file, &item.node, &item.namespace);
                }
            }
        }
        unknown
    }

    /// The registry's schema for a name, if it is not read yet. A type of the repository needs its import instead.
    fn in_registry(&self, lookup: &dyn Lookup, pending: &Pending, is_used_by_registry: bool) -> Option<Arc<Source>> {
        let mut names = [&pending.full, &pending.written].into_iter();
        let path = if is_used_by_registry {
            names.find_map(|name| lookup.pinned(&self.sources[pending.slot.place.file].path, name))
        } else if lookup.defining(&pending.full).is_empty() {
            names.find_map(|name| lookup.external(name))
        } else {
            None
        };
        lookup.read(&path.filter(|path| !self.seen.contains(path))?)?.ok()
    }

    /// The file and the position of each item that defines `name`.
    fn definitions_of(&self, name: &str) -> Vec<(usize, usize)> {
        let mut definitions = Vec::new();
        for (file, index) in self.indexes.iter().enumerate() {
            definitions.extend(index.items_defining(name).iter().map(|&position| (file, position)));
        }
        definitions
    }

    /// What stands for a file without a `schema` declaration, where no member is asked for.
    fn union_of_all(&self) -> Item {
        let heading = self.indexes[0].unit.heading;
        let mut seen = HashSet::default();
        let mut branches = Vec::new();
        for &file in &self.order {
            for item in &self.indexes[file].unit.items {
                let span = match item.node.get("name") {
                    Some(name) if file == 0 => name.span,
                    _ => heading,
                };
                let names = match full_name(&item.node, &item.namespace) {
                    Some(name) => vec![name],
                    None => Names::of(&item.node, &item.namespace).outermost,
                };
                for name in names {
                    if seen.insert(name.clone()) {
                        branches.push(use_of(&name, span));
                    }
                }
            }
        }
        Item { node: Node { span: heading, value: Value::Array(branches) }, namespace: "".into() }
    }
}

fn use_of(name: &str, span: Span) -> Node {
    Node { span, value: Value::String(name.into()) }
}

/// Looks where the config says, then beside the importing file, then under the import roots, which stand for Java's
/// class path.
fn find(lookup: &dyn Lookup, from: &Arc<Source>, import: &Import) -> Result<Arc<Source>, Box<Finding>> {
    let folder = from.path.folder();
    let folders = std::iter::once(&folder).chain(lookup.roots());
    let pinned = lookup.pinned(&from.path, &import.path);
    for path in pinned.into_iter().chain(folders.filter_map(|folder| folder.join(&import.path))) {
        if let Some(content) = lookup.read(&path) {
            return content.map_err(|unreadable| Box::new(unreadable.into()));
        }
    }
    let message = format!("cannot find the imported file `{}`", shorten(&import.path, width::NAME));
    let finding = Finding::new(rules::UNRESOLVED_IMPORT, &*import.path, message)
        .at(from.at(import.span), "not beside this file, nor under an import root")
        .help("correct the path, or add the folder that it starts from to `import-roots` in schemaward.toml");
    Err(Box::new(finding))
}
