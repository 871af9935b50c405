//! Follows a `$ref` to a value in the same or another file.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::locate::{self, Address};
use crate::base::finding::Finding;
use crate::base::{RelPath, nearest, shorten};
use crate::formats::document::Node;
use crate::formats::json_schema::model::graph::Link;
use crate::formats::json_schema::syntax::address::decoded;
use crate::formats::json_schema::syntax::file::{File, Index};
use crate::formats::json_schema::syntax::keyword::Draft;
use crate::formats::traits::Lookup;
use crate::rules::json as rules;

/// Keeps files alive and in place while more are added, so that their values can be borrowed.
pub(super) struct Shelf {
    file: Arc<File>,
    next: OnceCell<Box<Shelf>>,
}

impl Shelf {
    pub(super) fn new(file: File) -> Self {
        Self { file: Arc::new(file), next: OnceCell::new() }
    }
}

/// A value in one of the resolver's files.
#[derive(Clone)]
pub(super) struct Spot<'a> {
    pub(super) file: usize,
    pub(super) node: &'a Node,
    pub(super) keys: Vec<String>,
}

pub(super) enum Unresolved {
    /// What is wrong with the reference, and the way out.
    Reference { problem: String, help: String },
    /// The file that it names is broken.
    File(Box<Finding>),
}

/// The ids and anchors of one file.
#[derive(Default)]
struct Names<'a> {
    by_uri: HashMap<Url, Spot<'a>>,
    /// For each object: the nearest schema around it that has an id, unless that is the root.
    scopes: HashMap<*const Node, Rc<(Url, Spot<'a>)>>,
}

pub(super) struct Resolver<'a> {
    lookup: &'a dyn Lookup,
    last: &'a Shelf,
    pub(super) files: Vec<&'a Arc<File>>,
    pub(super) links: Vec<Link>,
    numbers: HashMap<RelPath, usize>,
    located: HashMap<(usize, &'a str), Option<RelPath>>,
    linked: HashSet<(usize, &'a str)>,
    names: HashMap<usize, Rc<Names<'a>>>,
    index: Index<'a>,
    /// Suggestions cost time in proportion to the file, so only the first few failures get one.
    suggestions_left: usize,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(main: &'a Shelf, lookup: &'a dyn Lookup) -> Self {
        Self {
            lookup,
            last: main,
            files: vec![&main.file],
            links: Vec::new(),
            numbers: HashMap::from_iter([(main.file.source.path.clone(), 0)]),
            located: HashMap::default(),
            linked: HashSet::default(),
            names: HashMap::default(),
            index: Index::default(),
            suggestions_left: 10,
        }
    }

    pub(super) fn root(&self, file: usize) -> Spot<'a> {
        Spot { file, node: &self.files[file].root, keys: Vec::new() }
    }

    /// Resolves `text`, which the object `holder` of `file` refers to.
    pub(super) fn resolve(
        &mut self,
        file: usize,
        holder: &Node,
        text: &'a str,
        draft: Draft,
    ) -> Result<Spot<'a>, Unresolved> {
        let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
        // The classic loader reads a bare pointer from the file's root, whatever ids lie between.
        if address.is_empty()
            && !draft.is_modern()
            && let Ok(found) = self.follow(self.root(file), fragment)
        {
            return Ok(found);
        }
        let names = self.names(file, draft);
        let scope = names.scopes.get(&std::ptr::from_ref(holder));
        let start = match scope {
            Some(scope) if address.is_empty() => scope.1.clone(),
            None if address.is_empty() => self.root(file),
            _ => self.document(file, scope.map(|scope| &scope.0), address, &names)?,
        };
        let found = if fragment.is_empty() || decoded(fragment).starts_with('/') {
            self.follow(start, fragment)
        } else {
            self.anchor(&start, fragment, draft).ok_or(None)
        };
        found.map_err(|dead_end| self.dangling(dead_end))
    }

    fn document(
        &mut self,
        file: usize,
        scope: Option<&Url>,
        text: &'a str,
        names: &Names<'a>,
    ) -> Result<Spot<'a>, Unresolved> {
        let from = self.files[file];
        if !self.located.contains_key(&(file, text)) {
            let absolute = scope
                .cloned()
                .or_else(|| locate::base_of(from))
                .and_then(|base| base.join(text).ok());
            let address = Address { text, from, absolute };
            let pinned = address.pinned(self.lookup, &self.files[0].source.path);
            if pinned.is_none()
                && let Some(embedded) = address.absolute.as_ref().and_then(|uri| names.by_uri.get(uri))
            {
                return Ok(embedded.clone());
            }
            self.located
                .insert((file, text), pinned.or_else(|| address.search(self.lookup)));
        }
        let path = self.located[&(file, text)].clone().ok_or_else(|| no_file(text))?;
        let to = self.open(&path, text)?;
        if to != file && self.linked.insert((file, text)) {
            self.links.push(Link { from: file, name: text.to_owned(), to });
        }
        Ok(self.root(to))
    }

    fn open(&mut self, path: &RelPath, text: &str) -> Result<usize, Unresolved> {
        if let Some(&number) = self.numbers.get(path) {
            return Ok(number);
        }
        let broken = |finding: Finding| Unresolved::File(Box::new(finding));
        let source = self
            .lookup
            .read(path)
            .ok_or_else(|| no_file(text))?
            .map_err(|file| broken(file.into()))?;
        let file = File::shared(&source).map_err(|error| broken(error.into_finding(&source, rules::INVALID_SYNTAX)))?;
        self.last = self.last.next.get_or_init(|| Box::new(Shelf::new(file)));
        self.numbers.insert(path.clone(), self.files.len());
        self.files.push(&self.last.file);
        Ok(self.files.len() - 1)
    }

    /// Follows a JSON pointer. The error holds the last value reached and the key that it lacks.
    fn follow(&mut self, mut spot: Spot<'a>, fragment: &str) -> Result<Spot<'a>, Option<(&'a Node, String)>> {
        let pointer = decoded(fragment);
        if pointer.is_empty() {
            return Ok(spot);
        }
        let tokens = pointer.strip_prefix('/').ok_or(None)?.split('/');
        let mut keys: Vec<String> = tokens.map(|token| token.replace("~1", "/").replace("~0", "~")).collect();
        // The registry copies a root's `definitions` into its `$defs`.
        if let [bucket, name, ..] = &mut keys[..]
            && bucket == "$defs"
            && spot.keys.is_empty()
            && spot.node.get("definitions").is_some()
            && spot.node.get("$defs").and_then(|defs| self.index.inside(defs, name)).is_none()
        {
            "definitions".clone_into(bucket);
        }
        for key in keys {
            spot.node = self
                .index
                .inside(spot.node, &key)
                .ok_or_else(|| Some((spot.node, key.clone())))?;
            spot.keys.push(key);
        }
        Ok(spot)
    }

    fn anchor(&mut self, resource: &Spot<'a>, name: &str, draft: Draft) -> Option<Spot<'a>> {
        let names = self.names(resource.file, draft);
        let base = match names.scopes.get(&std::ptr::from_ref(resource.node)) {
            Some(scope) => scope.0.clone(),
            None => locate::base_of(self.files[resource.file])?,
        };
        names.by_uri.get(&base.join(&format!("#{name}")).ok()?).cloned()
    }

    fn names(&mut self, file: usize, draft: Draft) -> Rc<Names<'a>> {
        let (root, document) = (self.root(file), self.files[file]);
        let index = || {
            let mut names = Names::default();
            if let Some(base) = locate::base_of(document) {
                names.by_uri.insert(base.clone(), root.clone());
                names.collect(root.node, &mut Vec::new(), &Rc::new((base, root)), draft);
            }
            Rc::new(names)
        };
        Rc::clone(self.names.entry(file).or_insert_with(index))
    }

    fn dangling(&mut self, dead_end: Option<(&Node, String)>) -> Unresolved {
        self.suggestions_left = self.suggestions_left.saturating_sub(1);
        let suggestion = dead_end.filter(|_| self.suggestions_left > 0).and_then(|(node, key)| {
            nearest(&shorten(&key, 100), node.as_object()?.iter().map(|member| &*member.key)).map(str::to_owned)
        });
        let help = match suggestion {
            Some(key) => format!("did you mean `{key}`?"),
            None => "define the schema that it points at, or correct the part after `#`".to_owned(),
        };
        Unresolved::Reference { problem: "points at nothing".to_owned(), help }
    }
}

fn no_file(text: &str) -> Unresolved {
    let help = format!(
        "nothing is fetched: add the file, list its folder in `import-roots`, or map it in schemaward.toml under \
         `[references]` with \"{}\" = \"path/to/file.json\"",
        shorten(text, 200)
    );
    Unresolved::Reference { problem: "matches no local file, by path or by `$id`".to_owned(), help }
}

/// A key or an index on the way to a value, kept cheap since few values have names.
type Trail<'a> = Vec<Result<&'a str, usize>>;

impl<'a> Names<'a> {
    fn collect(&mut self, node: &'a Node, trail: &mut Trail<'a>, scope: &Rc<(Url, Spot<'a>)>, draft: Draft) {
        for (index, item) in node.as_array().unwrap_or_default().iter().enumerate() {
            trail.push(Err(index));
            self.collect(item, trail, scope, draft);
            trail.pop();
        }
        let Some(members) = node.as_object() else { return };
        let keys = || {
            trail
                .iter()
                .map(|key| key.map_or_else(|index| index.to_string(), str::to_owned))
                .collect()
        };
        let spot = || Spot { file: scope.1.file, node, keys: keys() };
        let text = |key| node.get(key).and_then(Node::as_str);
        let mut scope = Rc::clone(scope);
        if let Some(uri) = text(draft.id_key())
            .filter(|_| !trail.is_empty())
            .and_then(|id| scope.0.join(id).ok())
        {
            let uri = if uri.fragment() == Some("") { uri.join("").unwrap_or(uri) } else { uri };
            self.by_uri.entry(uri.clone()).or_insert_with(spot);
            if uri.fragment().is_none() {
                scope = Rc::new((uri, spot()));
            }
        }
        for anchor in ["$anchor", "$dynamicAnchor"]
            .into_iter()
            .filter(|_| draft.is_modern())
            .filter_map(text)
        {
            self.by_uri.extend(scope.0.join(&format!("#{anchor}")).map(|uri| (uri, spot())));
        }
        if !scope.1.keys.is_empty() {
            self.scopes.insert(node, Rc::clone(&scope));
        }
        for member in members {
            trail.push(Ok(&member.key));
            self.collect(&member.node, trail, &scope, draft);
            trail.pop();
        }
    }
}
