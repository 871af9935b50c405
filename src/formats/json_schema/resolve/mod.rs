//! Reads files into a [`Graph`], and refuses what the registry's loaders refuse.

mod locate;
mod operands;
mod references;

use std::collections::VecDeque;
use std::collections::hash_map::Entry as Slot;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::references::{Resolver, Shelf, Spot, Unresolved};
use crate::base::finding::Finding;
use crate::base::{Span, shorten};
use crate::formats::document::Node;
use crate::formats::json_schema::model::graph::{Graph, Id, Notes, Operand, Place, Subschema};
use crate::formats::json_schema::syntax::file::File;
use crate::formats::json_schema::syntax::keyword::{Draft, Keyword, Keywords};
use crate::formats::traits::Request;
use crate::rules::{Rule, json as rules};

pub(super) fn read(request: &Request<'_>) -> Result<Graph, Vec<Finding>> {
    let main = request.main;
    let shelf = Shelf::new(File::parse(main).map_err(|error| vec![error.into_finding(main, rules::INVALID_SYNTAX)])?);
    let mut reader = Reader {
        resolver: Resolver::new(&shelf, request.lookup),
        drafts: Vec::new(),
        subschemas: Vec::new(),
        ids: HashMap::default(),
        references: VecDeque::new(),
        errors: Vec::new(),
    };
    reader.open_file(Draft::V7);
    // References wait in a queue, so that a long chain of them takes no stack.
    while let Some(reference) = reader.references.pop_front() {
        reader.link(&reference);
    }
    let Reader { resolver, subschemas, mut errors, .. } = reader;
    if errors.is_empty() {
        return Ok(Graph { files: resolver.files.into_iter().cloned().collect(), subschemas, links: resolver.links });
    }
    // A broken file is met once for each reference to it.
    let mut seen = HashSet::default();
    errors.retain(|error| seen.insert(error.marks.first().map(|mark| (Arc::as_ptr(&mark.at.source), mark.at.span))));
    Err(errors)
}

struct Reader<'a> {
    resolver: Resolver<'a>,
    /// For each of the resolver's files.
    drafts: Vec<Draft>,
    subschemas: Vec<Subschema>,
    ids: HashMap<*const Node, Id>,
    references: VecDeque<Reference<'a>>,
    errors: Vec<Finding>,
}

struct Reference<'a> {
    from: Id,
    keyword: Keyword,
    holder: &'a Node,
    text: &'a str,
    span: Span,
}

impl<'a> Reader<'a> {
    /// Takes up the resolver's newest file. The main file's `$schema` picks the loader for all of them.
    fn open_file(&mut self, referrer: Draft) {
        let file = self.drafts.len();
        let root = self.resolver.root(file);
        let declared = root.node.get("$schema");
        let own = declared.and_then(Node::as_str).and_then(Draft::named);
        let draft = own
            .filter(|own| file == 0 || !own.is_modern() && !referrer.is_modern())
            .unwrap_or(referrer);
        self.drafts.push(draft);
        if let Some(declared) = declared.filter(|declared| declared.as_str().is_none()) {
            self.mistyped(file, "`$schema`", "a string", declared);
        }
        if file == 0 || draft.is_modern() {
            self.top(root.clone());
        }
        let definitions = root
            .node
            .get("definitions")
            .filter(|_| draft.is_modern())
            .and_then(Node::as_object);
        for member in definitions.unwrap_or_default() {
            self.top(Spot { file, node: &member.node, keys: vec!["definitions".to_owned(), member.key.to_string()] });
        }
    }

    fn link(&mut self, reference: &Reference<'a>) {
        let &Reference { from, keyword, holder, text, span } = reference;
        let Subschema { file, draft, .. } = self.subschemas[from];
        let resolved = self.resolver.resolve(file, holder, text, draft);
        if self.drafts.len() < self.resolver.files.len() {
            self.open_file(draft);
        }
        match resolved {
            Ok(spot) => {
                let target = self.top(spot);
                for entry in self.subschemas[from]
                    .entries
                    .iter_mut()
                    .filter(|entry| entry.keyword == keyword)
                {
                    entry.operand = Operand::Reference { text: text.into(), target };
                }
            }
            Err(Unresolved::File(finding)) => self.errors.push(*finding),
            Err(Unresolved::Reference { problem, help }) => {
                let message = format!("reference `{}` {problem}", shorten(text, 120));
                self.refuse(rules::UNRESOLVED_REFERENCE, file, span, message, help);
            }
        }
    }

    fn top(&mut self, spot: Spot<'a>) -> Id {
        self.subschema(spot.file, spot.node, Place::Top(spot.keys))
    }

    fn subschema(&mut self, file: usize, node: &'a Node, place: Place) -> Id {
        let id = self.subschemas.len();
        match self.ids.entry(node) {
            Slot::Occupied(known) => return *known.get(),
            Slot::Vacant(slot) => slot.insert(id),
        };
        self.subschemas.push(Subschema {
            file,
            span: node.span,
            draft: self.drafts[file],
            place,
            truth: node.as_bool(),
            entries: Vec::new(),
            keywords: Keywords::default(),
            notes: Notes::default(),
        });
        if node.as_object().is_some() {
            self.read_object(id, node);
        } else if node.as_bool().is_none() {
            self.mistyped(file, "a schema", "an object, `true` or `false`", node);
        }
        id
    }

    fn mistyped(&mut self, file: usize, subject: &str, expected: &str, found: &Node) {
        let message = format!("{subject} must be {expected}, not {}", found.kind());
        self.refuse(rules::INVALID_KEYWORD, file, found.span, message, format!("write {expected} here"));
    }

    fn refuse(&mut self, rule: Rule, file: usize, span: Span, message: String, help: impl Into<String>) {
        let at = self.resolver.files[file].source.at(span);
        self.errors.push(
            Finding::new(rule, "", message.clone())
                .detail(message)
                .at(at, "here")
                .help(help),
        );
    }
}
