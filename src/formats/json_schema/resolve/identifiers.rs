//! The ids and anchors of one file. Like the registry, this looks for them everywhere, in examples too.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use url::Url;

use crate::base::{Profile, Span};
use crate::formats::document::{Member, Node};
use crate::formats::json_schema::compat::quirks;
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::address::is_uri;
use crate::formats::json_schema::syntax::keyword::Draft;

/// A value in one of the resolver's files, with the keys that lead to it.
#[derive(Clone)]
pub(super) struct Located<'a> {
    pub(super) file: usize,
    pub(super) node: &'a Node,
    pub(super) keys: Vec<String>,
}

/// A schema that has an address, against which the references inside it resolve.
pub(super) struct Scope<'a> {
    pub(super) base: Url,
    pub(super) schema: Located<'a>,
}

#[derive(Default)]
pub(super) struct Identifiers<'a> {
    pub(super) by_uri: HashMap<Url, Located<'a>>,
    /// For each object: the nearest schema around it that has an id, unless that is the root.
    scopes: HashMap<*const Node, Rc<Scope<'a>>>,
    /// What the registry's loader for 2019-09 and 2020-12 refuses.
    pub(super) flaws: Vec<(Span, Flaw)>,
}

/// The names are those of the key: `$id` or `$anchor`.
pub(super) enum Flaw {
    Malformed,
    Repeated(&'static str),
    /// It stands in a definition that the registry copies.
    Copied(&'static str),
    RootFragment,
    /// Such as `iglu:com.example/order`.
    RootScheme,
}

impl<'a> Identifiers<'a> {
    pub(super) fn of(root: Scope<'a>, draft: Draft, profile: Profile) -> Self {
        let node = root.schema.node;
        let defs = node.get("$defs").and_then(Node::as_object).unwrap_or_default();
        let mut collector = Collector {
            identifiers: Self::default(),
            draft,
            copies_definitions: profile.has(quirks::COPIES_DEFINITIONS),
            defs: defs.iter().map(|member| &*member.key).collect(),
            claimed: HashSet::from_iter([root.base.clone()]),
            trail: Vec::new(),
        };
        collector.identifiers.by_uri.insert(root.base.clone(), root.schema.clone());
        collector.visit(node, &Rc::new(root));
        collector.identifiers
    }

    pub(super) fn scope_of(&self, object: &Node) -> Option<&Scope<'a>> {
        self.scopes.get(&std::ptr::from_ref(object)).map(Rc::as_ref)
    }
}

struct Collector<'a> {
    identifiers: Identifiers<'a>,
    draft: Draft,
    copies_definitions: bool,
    /// The names under the root's `$defs`. A definition of the same name is not copied.
    defs: HashSet<&'a str>,
    claimed: HashSet<Url>,
    trail: Vec<Step<&'a str>>,
}

impl<'a> Collector<'a> {
    fn visit(&mut self, node: &'a Node, outer: &Rc<Scope<'a>>) {
        for (index, item) in node.as_array().unwrap_or_default().iter().enumerate() {
            self.trail.push(Step::Item(index));
            self.visit(item, outer);
            self.trail.pop();
        }
        let Some(members) = node.as_object() else { return };
        let scope = self.id(node, outer).unwrap_or_else(|| Rc::clone(outer));
        if self.draft.is_modern() {
            self.anchors(node, &scope);
        }
        if !scope.schema.keys.is_empty() {
            self.identifiers.scopes.insert(node, Rc::clone(&scope));
        }
        let holds_names = matches!(self.trail.last(), Some(Step::Property("properties" | "definitions" | "$defs")));
        for member in members {
            if holds_names || !["enum", "const"].contains(&&*member.key) {
                self.trail.push(Step::Property(&member.key));
                self.visit(&member.node, &scope);
                self.trail.pop();
            }
        }
    }

    /// Notes the object's id. Gives the scope that it opens, if it opens one.
    fn id(&mut self, object: &'a Node, outer: &Scope<'a>) -> Option<Rc<Scope<'a>>> {
        let written = object.get(self.draft.id_key())?;
        let id = written.as_str()?;
        if !is_uri(id) {
            self.identifiers.flaws.push((written.span, Flaw::Malformed));
        } else if self.trail.is_empty() && outer.schema.file == 0 {
            self.identifiers.flaws.extend(flaw_of_root(id).map(|flaw| (written.span, flaw)));
        }
        if self.trail.is_empty() {
            return None;
        }
        let mut uri = outer.base.join(if id.is_empty() { "#" } else { id }).ok()?;
        if uri.fragment() == Some("") {
            uri.set_fragment(None);
        }
        self.claim("$id", written.span, &uri);
        let schema = self.located(object, outer);
        self.identifiers.by_uri.entry(uri.clone()).or_insert_with(|| schema.clone());
        if uri.fragment().is_some() {
            None
        } else {
            Some(Rc::new(Scope { base: uri, schema }))
        }
    }

    fn anchors(&mut self, object: &'a Node, scope: &Scope<'a>) {
        for key in ["$anchor", "$dynamicAnchor"] {
            let Some(written) = object.get(key) else { continue };
            let Some(uri) = written.as_str().and_then(|name| scope.base.join(&format!("#{name}")).ok()) else {
                continue;
            };
            if key == "$anchor" {
                self.claim(key, written.span, &uri);
            }
            let schema = self.located(object, scope);
            self.identifiers.by_uri.insert(uri, schema);
        }
    }

    fn claim(&mut self, key: &'static str, span: Span, uri: &Url) {
        let is_copied = match self.trail[..] {
            [Step::Property("definitions"), Step::Property(name), ..] => {
                self.copies_definitions && !self.defs.contains(name)
            }
            _ => false,
        };
        if !self.claimed.insert(uri.clone()) {
            self.identifiers.flaws.push((span, Flaw::Repeated(key)));
        } else if is_copied {
            self.identifiers.flaws.push((span, Flaw::Copied(key)));
        }
    }

    fn located(&self, node: &'a Node, scope: &Scope<'a>) -> Located<'a> {
        let key = |step: &Step<&str>| match step {
            Step::Property(name) => Some((*name).to_owned()),
            Step::Item(index) => Some(index.to_string()),
            Step::OtherProperty | Step::OtherItem => None,
        };
        Located { file: scope.schema.file, node, keys: self.trail.iter().filter_map(key).collect() }
    }
}

fn flaw_of_root(id: &str) -> Option<Flaw> {
    if id.split_once('#').is_some_and(|(_, fragment)| !fragment.is_empty()) {
        return Some(Flaw::RootFragment);
    }
    match Url::parse(id) {
        Ok(uri) if uri.cannot_be_a_base() && !["urn", "tag"].contains(&uri.scheme()) => Some(Flaw::RootScheme),
        _ => None,
    }
}

pub(super) fn has_identifiers(node: &Node) -> bool {
    let is_identifier = |member: &Member| {
        ["$id", "id", "$anchor", "$dynamicAnchor"].contains(&&*member.key) && member.node.as_str().is_some()
    };
    let mut members = node.as_object().unwrap_or_default().iter();
    members.any(|member| is_identifier(member) || has_identifiers(&member.node))
        || node.as_array().unwrap_or_default().iter().any(has_identifiers)
}
