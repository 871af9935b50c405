//! Walks the main file and all that it refers to, and numbers each subschema on the way.

use std::collections::VecDeque;
use std::collections::hash_map::Entry as Slot;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::identifiers::Located;
use super::references::{Resolver, Shelf};
use super::remarks::{Remarks, problem};
use super::resolution::{Reference, Unresolved};
use crate::base::finding::Finding;
use crate::base::{Location, Profile, Rule, Span, shorten, width};
use crate::formats::document::Node;
use crate::formats::json_schema::compat::quirks;
use crate::formats::json_schema::model::graph::{Graph, Id, Notes, Operand, Position, Subschema};
use crate::formats::json_schema::syntax::file::File;
use crate::formats::json_schema::syntax::keyword::{Draft, Keywords};
use crate::formats::traits::Request;
use crate::rules::json as rules;

pub(crate) struct Loaded {
    pub(crate) graph: Graph,
    /// Why the registry will not load it.
    pub(crate) refusals: Vec<Finding>,
    /// Lints about its references.
    pub(crate) warnings: Vec<Finding>,
}

pub(crate) fn load(request: &Request<'_>) -> Result<Loaded, Vec<Finding>> {
    let main = request.main;
    let file = if request.member.is_some() { File::shared(main) } else { File::parse(main) };
    let shelf = Shelf::new(file.map_err(|error| vec![error.into_finding(main, rules::INVALID_SYNTAX)])?);
    let mut builder = Builder {
        profile: request.profile,
        resolver: Resolver::new(&shelf, request.lookup, request.profile),
        drafts: Vec::new(),
        subschemas: Vec::new(),
        ids: HashMap::default(),
        pending: VecDeque::new(),
        errors: Vec::new(),
        remarks: Remarks::new(request.profile),
    };
    let pointer = request.member.unwrap_or_default();
    let Some(root) = builder.resolver.member(pointer) else {
        let message = format!("the file has no schema at `{}`", shorten(pointer, width::PATH));
        return Err(vec![problem(rules::UNRESOLVED_REFERENCE, main.at(main.line(1)), message, "correct the pointer")]);
    };
    builder.open_file(root, Draft::V7);
    // References wait in a queue, so that a long chain of them takes no stack.
    while let Some(pending) = builder.pending.pop_front() {
        builder.link(&pending);
    }
    builder.finish(request.member)
}

pub(super) struct Builder<'a> {
    pub(super) profile: Profile,
    resolver: Resolver<'a>,
    /// For each of the resolver's files.
    drafts: Vec<Draft>,
    pub(super) subschemas: Vec<Subschema>,
    ids: HashMap<*const Node, Id>,
    pub(super) pending: VecDeque<Pending<'a>>,
    errors: Vec<Finding>,
    pub(super) remarks: Remarks,
}

/// A reference that is yet to be linked to its target.
pub(super) struct Pending<'a> {
    pub(super) owner: Id,
    pub(super) reference: Reference<'a>,
}

impl<'a> Builder<'a> {
    /// Takes up the resolver's newest file. The main file's `$schema` picks the loader for all of them.
    fn open_file(&mut self, root: Located<'a>, referrer: Draft) {
        let (file, node) = (root.file, root.node);
        let declared = node.get("$schema");
        let draft = match declared.and_then(Node::as_str).and_then(Draft::named) {
            Some(draft) if file == 0 || !draft.is_modern() && !referrer.is_modern() => draft,
            _ => referrer,
        };
        self.drafts.push(draft);
        if let Some(declared) = declared.filter(|declared| declared.as_str().is_none()) {
            self.mistyped(file, "`$schema`", "a string", declared);
        }
        if file == 0 || draft.is_modern() {
            self.top(root.clone());
        }
        if !draft.is_modern() || !root.keys.is_empty() {
            return;
        }
        for (span, flaw) in &self.resolver.identifiers(file, draft).flaws {
            self.remarks.identifier(self.at(file, *span), flaw);
        }
        if self.profile.has(quirks::LOADS_UNUSED_DEFINITIONS) {
            for member in node.get("definitions").and_then(Node::as_object).unwrap_or_default() {
                let keys = vec!["definitions".to_owned(), member.key.to_string()];
                self.top(Located { file, node: &member.node, keys });
            }
        }
    }

    fn link(&mut self, pending: &Pending<'a>) {
        let Pending { owner, reference } = pending;
        let resolution = self.resolver.resolve(reference);
        if self.drafts.len() < self.resolver.files.len() {
            self.open_file(self.resolver.root(self.drafts.len()), reference.draft);
        }
        let resolution = match resolution {
            Ok(resolution) => resolution,
            Err(Unresolved::File(finding)) => return self.errors.push(*finding),
            Err(Unresolved::Reference { problem, help }) => {
                let message = format!("reference `{}` {problem}", shorten(reference.text, width::PATH));
                return self.error(rules::UNRESOLVED_REFERENCE, reference.file, reference.span, message, help);
            }
        };
        if let Some(oddity) = resolution.oddity {
            self.remarks
                .reference(self.at(reference.file, reference.span), reference.text, oddity);
        }
        let Some(target) = resolution.target else { return };
        let target = self.top(target);
        for entry in self.subschemas[*owner]
            .entries
            .iter_mut()
            .filter(|entry| entry.keyword == reference.keyword)
        {
            entry.operand = Operand::Reference { text: reference.text.into(), target };
        }
    }

    fn finish(self, member: Option<&str>) -> Result<Loaded, Vec<Finding>> {
        let Self { mut resolver, mut subschemas, mut errors, mut remarks, .. } = self;
        if !errors.is_empty() {
            errors.append(&mut remarks.refusals);
            // A broken file is met once for each reference to it.
            let mut seen = HashSet::default();
            let place = |error: &Finding| error.marks.first().map(|mark| (Arc::as_ptr(&mark.at.source), mark.at.span));
            errors.retain(|error| seen.insert(place(error)));
            return Err(errors);
        }
        let mut size = subschemas.len();
        for entry in subschemas.iter().flat_map(|sub| &sub.entries) {
            if let Operand::Values(values) = &entry.operand {
                size += values.nodes.len();
            }
        }
        // Every subject that reaches a file keeps a graph of it until the run ends.
        subschemas.shrink_to_fit();
        resolver.links.shrink_to_fit();
        let files = resolver.files.into_iter().cloned().collect();
        let graph = Graph { files, subschemas, links: resolver.links, member: member.map(str::to_owned), size };
        remarks.circular_files(&graph);
        Ok(Loaded { graph, refusals: remarks.refusals, warnings: remarks.warnings })
    }

    fn top(&mut self, located: Located<'a>) -> Id {
        self.subschema(located.file, located.node, Position::Top(located.keys))
    }

    pub(super) fn subschema(&mut self, file: usize, node: &'a Node, position: Position) -> Id {
        let id = self.subschemas.len();
        match self.ids.entry(node) {
            Slot::Occupied(known) => return *known.get(),
            Slot::Vacant(slot) => slot.insert(id),
        };
        self.subschemas.push(Subschema {
            file,
            span: node.span,
            draft: self.drafts[file],
            position,
            truth: node.as_bool(),
            entries: Vec::new(),
            keywords: Keywords::default(),
            notes: Notes::default(),
        });
        let is_empty_root = id == 0 && node.as_array().is_some_and(<[Node]>::is_empty);
        if node.as_object().is_some() {
            self.read_object(id, node);
        } else if node.as_bool().is_none() && !(is_empty_root && self.profile.has(quirks::EMPTY_ARRAY_IS_A_SCHEMA)) {
            self.mistyped(file, "a schema", "an object, `true` or `false`", node);
        }
        id
    }

    pub(super) fn mistyped(&mut self, file: usize, subject: &str, expected: &str, node: &Node) {
        let message = format!("{subject} must be {expected}, not {}", node.kind());
        self.error(rules::INVALID_KEYWORD, file, node.span, message, format!("write {expected} here"));
    }

    pub(super) fn error(&mut self, rule: Rule, file: usize, span: Span, message: String, help: impl Into<String>) {
        self.errors.push(problem(rule, self.at(file, span), message, help));
    }

    pub(super) fn at(&self, file: usize, span: Span) -> Location {
        self.resolver.files[file].source.at(span)
    }
}
