//! Loads one subject of an IDL file: follows the imports, then builds only the types that the subject reaches.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::build::{Builder, Order};
use super::names::{Names, Need, full_name};
use crate::base::finding::Finding;
use crate::base::limits;
use crate::base::{RelPath, Source, Span, shorten};
use crate::formats::avro::idl::{self, Import, ImportKind, Item, Parsed, Unit};
use crate::formats::avro::model::{Schema, Slot};
use crate::formats::avro::name;
use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Node, SyntaxError, Value};
use crate::formats::traits::{Lookup, Request};
use crate::rules::avro as rules;

/// A file of any kind that can be imported, with the items that define each name.
struct Indexed {
    parsed: Arc<Parsed>,
    items_by_name: HashMap<String, Vec<usize>>,
    /// The use at which a chain of the file's types passes the limit.
    overlong: Option<Span>,
}

/// The memos of the two kinds of JSON file, which differ in what they take for items.
struct AsSchema(Arc<Indexed>);
struct AsProtocol(Arc<Indexed>);

struct Imports<'a> {
    lookup: &'a dyn Lookup,
    sources: Vec<Arc<Source>>,
    files: Vec<Arc<Indexed>>,
    /// Each file after those that it imports.
    order: Vec<usize>,
    seen: HashSet<RelPath>,
    errors: Vec<Finding>,
}

pub(super) fn load(request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
    let (sources, files, order, seen, errors) = Default::default();
    let mut imports = Imports { lookup: request.lookup, sources, files, order, seen, errors };
    imports.add(Arc::clone(request.main), ImportKind::Idl, 0);
    let Imports { sources, files, order, errors, .. } = imports;
    if !errors.is_empty() {
        return Err(errors);
    }
    let root = root_of(request.member, &files, &order);
    let mut builder = Builder::new(&sources, request.stored, Order::Any);
    let slot = builder.read(0, &root.node, &root.namespace);
    let (mut asked, mut built, mut next) = (HashSet::default(), HashSet::default(), 0);
    while let Some(pending) = builder.pending.get(next) {
        next += 1;
        if !asked.insert(pending.full.clone()) {
            continue;
        }
        let mut definitions = definitions_of(&pending.full, &files);
        if definitions.is_empty() {
            definitions = definitions_of(&pending.written, &files);
        }
        for (file, position) in definitions.into_iter().filter(|&definition| built.insert(definition)) {
            let item = &files[file].parsed.unit.items[position];
            builder.read(file, &item.node, &item.namespace);
        }
    }
    let slot = builder.settle(slot)?;
    let types = builder.into_types();
    // A member is not used anywhere in its file, so its place is that of its definition.
    let place = if request.member.is_some() { types[slot.id].place } else { slot.place };
    Ok(Schema::new(types, Slot { place, ..slot }, sources, Vec::new()))
}

/// The file's subjects. One that is refused as a whole is a single subject, so that the refusal is quick.
pub(super) fn members(source: &Source) -> Vec<String> {
    let indexed = Indexed::of_idl(source);
    indexed.parsed.unit.records().filter(|_| indexed.overlong.is_none()).collect()
}

fn definitions_of(name: &str, files: &[Arc<Indexed>]) -> Vec<(usize, usize)> {
    let found = files
        .iter()
        .enumerate()
        .filter_map(|(file, indexed)| Some((file, indexed.items_by_name.get(name)?)));
    found
        .flat_map(|(file, positions)| positions.iter().map(move |&position| (file, position)))
        .collect()
}

/// The member, or else the file's main schema, or else a union of every named type.
fn root_of(member: Option<&str>, files: &[Arc<Indexed>], order: &[usize]) -> Item {
    let use_of = |name: &str, span| Node { span, value: Value::String(name.into()) };
    let main = &files[0].parsed.unit;
    let node = match (member, &main.schema) {
        (Some(member), _) => use_of(member, Span::default()),
        (None, Some(schema)) => return schema.clone(),
        (None, None) => {
            let mut seen = HashSet::default();
            let mut branches = Vec::new();
            for &file in order {
                for item in &files[file].parsed.unit.items {
                    let span = item
                        .node
                        .get("name")
                        .filter(|_| file == 0)
                        .map_or(main.heading, |name| name.span);
                    let names = match full_name(&item.node, &item.namespace) {
                        Some(full) => vec![full],
                        None => Names::of(&item.node, &item.namespace).outermost,
                    };
                    branches.extend(names.iter().filter(|&it| seen.insert(it.clone())).map(|it| use_of(it, span)));
                }
            }
            Node { span: main.heading, value: Value::Array(branches) }
        }
    };
    Item { node, namespace: "".into() }
}

impl Imports<'_> {
    fn add(&mut self, source: Arc<Source>, kind: ImportKind, depth: usize) {
        // As in Avro's own compiler a file is read once, so imports may form a cycle.
        if !self.seen.insert(source.path.clone()) {
            return;
        }
        let indexed = match kind {
            ImportKind::Idl => Indexed::of_idl(&source),
            ImportKind::Schema => Arc::clone(&source.memo(|| AsSchema(from_json(&source, schema_items))).0),
            ImportKind::Protocol => Arc::clone(&source.memo(|| AsProtocol(from_json(&source, protocol_items))).0),
        };
        let file = self.sources.len();
        self.sources.push(Arc::clone(&source));
        self.files.push(Arc::clone(&indexed));
        self.errors.extend(
            indexed
                .parsed
                .error
                .clone()
                .map(|error| error.into_finding(&source, rules::SYNTAX)),
        );
        self.errors
            .extend(indexed.overlong.map(|span| super::too_long_a_chain(&source, span)));
        for import in &indexed.parsed.unit.imports {
            match self.find(&source, import) {
                Ok(_) if depth >= limits::REFERENCE_DEPTH => {
                    self.errors.push(super::too_long_a_chain(&source, import.span));
                }
                Ok(imported) => self.add(imported, import.kind, depth + 1),
                Err(finding) => self.errors.push(*finding),
            }
        }
        self.order.push(file);
    }

    /// Beside the importing file, then under the import roots, which stand for Java's class path.
    fn find(&self, from: &Arc<Source>, import: &Import) -> Result<Arc<Source>, Box<Finding>> {
        let folder = from.path.folder();
        let folders = std::iter::once(&folder).chain(self.lookup.roots());
        let pinned = self.lookup.pinned(&from.path, &import.path);
        let mut paths = pinned.into_iter().chain(folders.filter_map(|folder| folder.join(&import.path)));
        if let Some(found) = paths.find_map(|path| self.lookup.read(&path)) {
            return found.map_err(|file| Box::new(file.into()));
        }
        let message = format!("cannot find the imported file `{}`", shorten(&import.path, 80));
        let finding = Finding::new(rules::UNRESOLVED_IMPORT, &*import.path, message)
            .at(from.at(import.span), "not beside this file, nor under an import root")
            .help("correct the path, or add the folder that it starts from to `import-roots` in schemaward.toml");
        Err(Box::new(finding))
    }
}

impl Indexed {
    fn of_idl(source: &Source) -> Arc<Self> {
        source.memo(|| Self::new(idl::parsed(source)))
    }

    fn new(parsed: Arc<Parsed>) -> Self {
        let mut needs = Vec::new();
        let mut items_by_name = HashMap::<String, Vec<usize>>::default();
        for (position, item) in parsed.unit.items.iter().enumerate() {
            let names = Names::of(&item.node, &item.namespace);
            needs.push(names.needed);
            for name in names.defined.into_keys() {
                items_by_name.entry(name).or_default().push(position);
            }
        }
        let mut chains = Chains { needs: &needs, items_by_name: &items_by_name, lengths: vec![None; needs.len()] };
        let overlong = (0..needs.len()).find_map(|item| chains.length_from(item, 0).err());
        Self { parsed, items_by_name, overlong }
    }
}

/// Measures chains of types that each use the next. Every record is a subject that loads all it reaches, so the
/// work on a file grows with the square of its longest chain.
struct Chains<'a> {
    needs: &'a [Vec<Need>],
    items_by_name: &'a HashMap<String, Vec<usize>>,
    lengths: Vec<Option<usize>>,
}

impl Chains<'_> {
    /// The error is the use at which a chain, `depth` long so far, passes the limit.
    fn length_from(&mut self, item: usize, depth: usize) -> Result<usize, Span> {
        if let Some(known) = self.lengths[item] {
            return Ok(known);
        }
        self.lengths[item] = Some(0);
        let mut length = 0;
        for need in &self.needs[item] {
            let Some(&next) = need.spellings().find_map(|name| self.items_by_name.get(name)?.first()) else { continue };
            let rest = if depth < limits::REFERENCE_DEPTH {
                self.length_from(next, depth + 1)?
            } else {
                0
            };
            length = length.max(1 + rest);
            if depth + length > limits::REFERENCE_DEPTH {
                return Err(need.span);
            }
        }
        self.lengths[item] = Some(length);
        Ok(length)
    }
}

fn from_json(source: &Source, items_of: fn(Node) -> Result<Vec<Item>, SyntaxError>) -> Arc<Indexed> {
    let (items, error) = match json::parse(&source.text, Dialect::Avro).and_then(items_of) {
        Ok(items) => (items, None),
        Err(error) => (Vec::new(), Some(error)),
    };
    Arc::new(Indexed::new(Arc::new(Parsed { unit: Unit { items, ..Unit::default() }, error })))
}

fn schema_items(root: Node) -> Result<Vec<Item>, SyntaxError> {
    Ok(vec![Item { node: root, namespace: "".into() }])
}

fn protocol_items(root: Node) -> Result<Vec<Item>, SyntaxError> {
    let Some(protocol) = root.get("protocol").and_then(Node::as_str) else {
        let message = "expected an Avro protocol, which has a `protocol` name".to_owned();
        return Err(SyntaxError::Malformed { span: Span::at(root.span.start()), message });
    };
    let full = name::qualify(protocol, root.get("namespace").and_then(Node::as_str).unwrap_or_default());
    let types = root.get("types").and_then(Node::as_array).unwrap_or_default();
    Ok(types
        .iter()
        .map(|node| Item { node: node.clone(), namespace: name::namespace(&full).into() })
        .collect())
}
