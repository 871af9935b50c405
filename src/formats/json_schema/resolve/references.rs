//! Follows a `$ref` to a value in the same or another file, and notes where the registry would not.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use url::Url;

use super::identifiers::{Identifiers, Located, Scope, has_identifiers};
use super::locate::{self, Address};
use super::resolution::{Oddity, Reference, Resolution, Unresolved};
use crate::base::finding::Finding;
use crate::base::{Profile, RelPath, nearest, shorten, width};
use crate::formats::document::{Node, pointer};
use crate::formats::json_schema::compat::quirks;
use crate::formats::json_schema::model::graph::Link;
use crate::formats::json_schema::syntax::address::{self, decoded, is_uri};
use crate::formats::json_schema::syntax::file::{File, Index};
use crate::formats::json_schema::syntax::keyword::{Draft, Keyword};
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

/// The last value that a pointer reached, and the key that it lacks.
struct DeadEnd<'a>(&'a Node, String);

pub(super) struct Resolver<'a> {
    lookup: &'a dyn Lookup,
    profile: Profile,
    last: &'a Shelf,
    pub(super) files: Vec<&'a Arc<File>>,
    /// For each file, the URI under which the registry first looks for it. Empty for the main file.
    addresses: Vec<String>,
    pub(super) links: Vec<Link>,
    numbers: HashMap<RelPath, usize>,
    paths: HashMap<(usize, &'a str), Option<RelPath>>,
    linked: HashMap<(usize, &'a str), usize>,
    identifiers: HashMap<usize, Rc<Identifiers<'a>>>,
    index: Index<'a>,
    /// The first of the reference that is being resolved.
    oddity: Option<Oddity>,
    /// Suggestions cost time in proportion to the file, so only the first few failures get one.
    suggestions_left: usize,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(main: &'a Shelf, lookup: &'a dyn Lookup, profile: Profile) -> Self {
        Self {
            lookup,
            profile,
            last: main,
            files: vec![&main.file],
            addresses: vec![String::new()],
            links: Vec::new(),
            numbers: HashMap::from_iter([(main.file.source.path.clone(), 0)]),
            paths: HashMap::default(),
            linked: HashMap::default(),
            identifiers: HashMap::default(),
            index: Index::default(),
            oddity: None,
            suggestions_left: 10,
        }
    }

    pub(super) fn root(&self, file: usize) -> Located<'a> {
        Located { file, node: &self.files[file].root, keys: Vec::new() }
    }

    /// The value at a JSON pointer into the main file. The pointer is no URI, so nothing in it is percent-encoded.
    pub(super) fn member(&mut self, pointer: &str) -> Option<Located<'a>> {
        self.follow(self.root(0), pointer.split('/').skip(1).map(pointer::key_of).collect())
            .ok()
    }

    pub(super) fn resolve(&mut self, reference: &Reference<'a>) -> Result<Resolution<'a>, Unresolved> {
        self.oddity = if is_uri(reference.text) { None } else { Some(Oddity::NotUri) };
        let target = if reference.address().is_empty() {
            Some(self.within_file(reference)?)
        } else if let Some(document) = self.document(reference)? {
            Some(self.inside(document, reference).map_err(|dead_end| self.dangling(dead_end))?)
        } else {
            self.metaschema(reference)?;
            None
        };
        let target = target.map(|target| self.outermost(reference, &target).unwrap_or(target));
        Ok(Resolution { target, oddity: self.oddity })
    }

    /// A dynamic reference goes to the outermost schema on the way that has its target's anchor. Only the main file
    /// is on every way, so only that is asked.
    fn outermost(&mut self, reference: &Reference<'a>, target: &Located<'a>) -> Option<Located<'a>> {
        let (root, name) = (self.root(0), reference.fragment());
        let has_anchor = |schema: &Located<'_>| match reference.keyword {
            Keyword::DynamicRef => schema.node.get("$dynamicAnchor").and_then(Node::as_str) == Some(name),
            Keyword::RecursiveRef => schema.node.get("$recursiveAnchor").and_then(Node::as_bool) == Some(true),
            _ => false,
        };
        if !has_anchor(target) {
            return None;
        }
        let outermost = if name.is_empty() { root } else { self.anchor(&root, name, reference.draft)? };
        if has_anchor(&outermost) { Some(outermost) } else { None }
    }

    /// The registry's classic loader reads a bare pointer from the file's root, whatever ids lie between.
    fn within_file(&mut self, reference: &Reference<'a>) -> Result<Located<'a>, Unresolved> {
        if reference.text.is_empty() {
            self.note(Oddity::OwnFile { can_download: is_web_address(&self.registry_base(reference.file)) });
        }
        let root = self.root(reference.file);
        let may_start_at_root = !reference.draft.is_modern() && !reference.has_anchor();
        let starts_at_root = may_start_at_root && self.profile.has(quirks::REGISTRY_LOADERS);
        if starts_at_root && let Ok(target) = self.inside(root.clone(), reference) {
            return Ok(target);
        }
        let identifiers = self.identifiers(reference.file, reference.draft);
        let start = identifiers.scope_of(reference.holder).map_or(&root, |scope| &scope.schema);
        let mut target = self.inside(start.clone(), reference);
        if starts_at_root {
            self.note(Oddity::FromNestedId);
        } else if may_start_at_root && target.is_err() {
            target = self.inside(root, reference);
        }
        target.map_err(|dead_end| self.dangling(dead_end))
    }

    /// What the part before `#` names. `None` if no file has it.
    fn document(&mut self, reference: &Reference<'a>) -> Result<Option<Located<'a>>, Unresolved> {
        let (file, text) = (reference.file, reference.address());
        let identifiers = self.identifiers(file, reference.draft);
        let scope = identifiers.scope_of(reference.holder);
        let registry_base = match scope {
            Some(scope) if !locate::is_in_tree(&scope.base) => scope.base.to_string(),
            _ => self.registry_base(file),
        };
        let wanted = address::resolved(&registry_base, text);
        if !self.paths.contains_key(&(file, text)) {
            let from = self.files[file];
            let absolute = match scope {
                Some(scope) => scope.base.join(text).ok(),
                None if identifiers.by_uri.is_empty() => address::absolute(text),
                None => locate::from_file(from, text),
            };
            let address = Address { text, from, absolute };
            let pinned = address.pinned(self.lookup, &self.files[0].source.path);
            if pinned.is_none()
                && let Some(embedded) = address.absolute.as_ref().and_then(|uri| identifiers.by_uri.get(uri))
            {
                let is_by_id = !embedded.keys.is_empty() || from.id().is_some();
                if !is_by_id || !reference.draft.is_modern() && reference.has_pointer() {
                    self.note_own_file(file, &wanted);
                }
                return Ok(Some(embedded.clone()));
            }
            self.paths.insert(
                (file, text),
                pinned
                    .or_else(|| address.search(self.lookup))
                    .or_else(|| self.lookup.external(text)),
            );
        }
        let Some(path) = self.paths[&(file, text)].clone() else { return Ok(None) };
        let Some(to) = self.open(&path, &wanted)? else { return Ok(None) };
        if to == file {
            self.note_own_file(file, &wanted);
        } else {
            let position = *self.linked.entry((file, text)).or_insert(self.links.len());
            if position == self.links.len() {
                let (name, span) = (text.to_owned(), reference.span);
                self.links
                    .push(Link { from: file, name, span, to, address: wanted, has_anchor: false });
            }
            self.links[position].has_anchor |= reference.has_anchor();
        }
        Ok(Some(self.root(to)))
    }

    /// The file's number. `address` is where the registry looks for it.
    fn open(&mut self, path: &RelPath, address: &str) -> Result<Option<usize>, Unresolved> {
        if let Some(&number) = self.numbers.get(path) {
            return Ok(Some(number));
        }
        let broken = |finding: Finding| Unresolved::File(Box::new(finding));
        let Some(content) = self.lookup.read(path) else { return Ok(None) };
        let source = content.map_err(|file| broken(file.into()))?;
        let file = File::shared(&source).map_err(|error| broken(error.into_finding(&source, rules::INVALID_SYNTAX)))?;
        self.last = self.last.next.get_or_init(|| Box::new(Shelf::new(file)));
        self.numbers.insert(path.clone(), self.files.len());
        self.files.push(&self.last.file);
        self.addresses.push(address.to_owned());
        Ok(Some(self.files.len() - 1))
    }

    /// Validators bring the metaschemas with them. The registry has only that of 2019-09 in a form that it can load.
    fn metaschema(&mut self, reference: &Reference<'a>) -> Result<(), Unresolved> {
        let text = reference.address();
        let main_page = text.split_once("/meta/").map(|(folder, _)| format!("{folder}/schema"));
        let Some(draft) = Draft::named(main_page.as_deref().unwrap_or(text)) else { return Err(no_file(text)) };
        match draft {
            Draft::V2019 if reference.draft.is_modern() => {}
            Draft::V2020 if reference.draft.is_modern() => self.note(Oddity::RecursiveMetaschema),
            _ => self.note(Oddity::RemoteMetaschema),
        }
        Ok(())
    }

    /// What the part after `#` names in `document`.
    fn inside(&mut self, document: Located<'a>, reference: &Reference<'a>) -> Result<Located<'a>, Option<DeadEnd<'a>>> {
        let (fragment, is_modern) = (reference.fragment(), reference.draft.is_modern());
        if fragment.is_empty() {
            return Ok(document);
        }
        if reference.has_anchor() {
            match self.anchor(&document, fragment, reference.draft) {
                Some(target) => return Ok(target),
                None if is_modern => return Err(None),
                // The classic loader skips whatever stands before the first slash, and follows the rest.
                None => self.note(Oddity::UnknownAnchor),
            }
        }
        let keys_of = |fragment: &str| decoded(fragment).split('/').skip(1).map(pointer::key_of).collect::<Vec<_>>();
        // The classic loader also drops empty keys at the end.
        let trimmed = if is_modern { fragment } else { fragment.trim_end_matches('/') };
        if let Ok(target) = self.follow(document.clone(), keys_of(&trimmed.replace('+', " "))) {
            let is_as_written = trimmed == fragment && !fragment.contains('+');
            if is_as_written || self.profile.has(quirks::REGISTRY_LOADERS) {
                return Ok(target);
            }
            return Ok(self.follow(document, keys_of(fragment)).unwrap_or(target));
        }
        let target = self.follow(document, keys_of(fragment))?;
        if fragment.contains('+') {
            self.note(Oddity::PlusSign);
        }
        Ok(target)
    }

    fn follow(&mut self, mut located: Located<'a>, mut keys: Vec<String>) -> Result<Located<'a>, DeadEnd<'a>> {
        let mut is_aliased = false;
        if let [bucket, name, ..] = &mut keys[..]
            && bucket == "$defs"
            && located.keys.is_empty()
            && located.node.get("definitions").is_some()
            && located
                .node
                .get("$defs")
                .and_then(|defs| self.index.inside(defs, name))
                .is_none()
        {
            "definitions".clone_into(bucket);
            is_aliased = true;
        }
        for key in keys {
            let Some(node) = self.index.inside(located.node, &key) else { return Err(DeadEnd(located.node, key)) };
            located.node = node;
            located.keys.push(key);
        }
        if is_aliased && !self.profile.has(quirks::COPIES_DEFINITIONS) {
            self.note(Oddity::DefsForDefinitions);
        }
        Ok(located)
    }

    fn anchor(&mut self, document: &Located<'a>, name: &str, draft: Draft) -> Option<Located<'a>> {
        let identifiers = self.identifiers(document.file, draft);
        let base = match identifiers.scope_of(document.node) {
            Some(scope) => scope.base.clone(),
            None => locate::base_of(self.files[document.file])?,
        };
        identifiers.by_uri.get(&base.join(&format!("#{name}")).ok()?).cloned()
    }

    pub(super) fn identifiers(&mut self, file: usize, draft: Draft) -> Rc<Identifiers<'a>> {
        let (schema, document, profile) = (self.root(file), self.files[file], self.profile);
        // Most files have none, and working out addresses is the dearest part of following a reference.
        let collect = || {
            if has_identifiers(schema.node)
                && let Some(base) = locate::base_of(document)
            {
                return Rc::new(Identifiers::of(Scope { base, schema }, draft, profile));
            }
            Rc::default()
        };
        Rc::clone(self.identifiers.entry(file).or_insert_with(collect))
    }

    /// What the registry resolves the references of `file` against.
    fn registry_base(&self, file: usize) -> String {
        match self.files[file].id() {
            Some(id) if address::is_absolute(id) => id.to_owned(),
            _ => self.addresses[file].clone(),
        }
    }

    /// The registry knows a referenced file under the address that led to it, and the main file under none.
    fn note_own_file(&mut self, file: usize, wanted: &str) {
        if self.addresses[file] != wanted {
            self.note(Oddity::OwnFile { can_download: is_web_address(wanted) });
        }
    }

    fn note(&mut self, oddity: Oddity) {
        self.oddity.get_or_insert(oddity);
    }

    fn dangling(&mut self, dead_end: Option<DeadEnd<'_>>) -> Unresolved {
        let mut help = "define the schema that it points at, or correct the part after `#`".to_owned();
        if let Some(DeadEnd(node, key)) = dead_end
            && self.suggestions_left > 0
        {
            self.suggestions_left -= 1;
            let keys = node.as_object().unwrap_or_default().iter().map(|member| &*member.key);
            if let Some(key) = nearest(&shorten(&key, width::NAME), keys) {
                help = format!("did you mean `{key}`?");
            }
        }
        Unresolved::Reference { problem: "points at nothing", help }
    }
}

fn is_web_address(uri: &str) -> bool {
    Url::parse(uri).is_ok_and(|uri| ["http", "https"].contains(&uri.scheme()))
}

fn no_file(text: &str) -> Unresolved {
    let help = format!(
        "nothing is fetched: add the file, list its folder in `import-roots`, or map it in schemaward.toml under \
         `[references]` with \"{}\" = \"path/to/file.json\"",
        shorten(text, width::TEXT)
    );
    Unresolved::Reference { problem: "matches no local file, by path or by `$id`", help }
}
