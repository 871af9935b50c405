//! What a schema that can be understood still does wrong in the registry's eyes, put into words.

use super::identifiers::Flaw;
use super::resolution::Oddity;
use crate::base::finding::Finding;
use crate::base::{Location, Profile, Rule, SchemaPath, shorten, width};
use crate::formats::json_schema::compat::quirks;
use crate::formats::json_schema::model::graph::{Graph, Link};
use crate::rules::json as rules;

pub(super) const URI_HELP: &str = "remove or percent-encode spaces and other characters that a URI cannot hold";

pub(super) struct Remarks {
    profile: Profile,
    pub(super) refusals: Vec<Finding>,
    pub(super) warnings: Vec<Finding>,
}

/// A finding about the text at one place of a file.
pub(super) fn problem(rule: Rule, at: Location, message: String, help: impl Into<String>) -> Finding {
    Finding::new(rule, SchemaPath::default(), message.clone())
        .detail(message)
        .at(at, "here")
        .help(help)
}

impl Remarks {
    pub(super) fn new(profile: Profile) -> Self {
        Self { profile, refusals: Vec::new(), warnings: Vec::new() }
    }

    /// Something that validators take and the registry does not.
    pub(super) fn refuse(&mut self, rule: Rule, at: Location, message: String, help: &str) {
        if self.profile.has(quirks::REGISTRY_LOADERS) {
            self.refusals
                .push(problem(rule, at, message, format!("{help}; {}", quirks::WITHOUT_A_REGISTRY)));
        }
    }

    pub(super) fn identifier(&mut self, at: Location, flaw: &Flaw) {
        let (message, help) = match flaw {
            Flaw::Malformed => ("`$id` is not a URI".to_owned(), URI_HELP),
            Flaw::Repeated(key) => (
                format!("the registry refuses an `{key}` that names two schemas"),
                "remove it, or give each schema a name of its own",
            ),
            Flaw::Copied(key) => (
                format!("the registry refuses an `{key}` under `definitions` from draft 2019-09 on"),
                "rename `definitions` to `$defs`, since the registry copies it there and then sees the name twice",
            ),
            Flaw::RootFragment => (
                "the root's `$id` cannot have a fragment from draft 2019-09 on".to_owned(),
                "remove the part after `#`",
            ),
            Flaw::RootScheme => (
                "the registry cannot use this `$id` as a base from draft 2019-09 on".to_owned(),
                "write it with `//` after its scheme, or as a `urn:`",
            ),
        };
        self.refuse(rules::INVALID_KEYWORD, at, message, help);
    }

    pub(super) fn reference(&mut self, at: Location, text: &str, oddity: Oddity) {
        const BY_POINTER: &str = "within a file, refer by a pointer from its root, such as `#/definitions/Name`";
        let reference = format!("reference `{}`", shorten(text, width::PATH));
        let warning = |rule, message, help| problem(rule, at.clone(), message, help).detail(text);
        let (message, help) = match oddity {
            Oddity::NotUri => (format!("{reference} is not a URI, so the registry cannot follow it"), URI_HELP),
            Oddity::PlusSign => (format!("the registry reads the `+` in {reference} as a space"), "write it as `%2B`"),
            Oddity::FromNestedId => (
                format!(
                    "up to draft 7 the registry reads {reference} from the file's root, not from the `$id` around it"
                ),
                BY_POINTER,
            ),
            Oddity::DefsForDefinitions => {
                (format!("{reference} points at nothing, since the file has `definitions`"), "write `#/definitions/`")
            }
            Oddity::OwnFile { can_download: false } => (
                format!("the registry tries to download {reference}, although it leads into the same file"),
                BY_POINTER,
            ),
            Oddity::RecursiveMetaschema => (
                "the registry cannot load a reference to the metaschema of draft 2020-12".to_owned(),
                "write `\"type\": [\"object\", \"boolean\"]` instead",
            ),
            Oddity::OwnFile { can_download: true } | Oddity::RemoteMetaschema => {
                if self.profile.has(quirks::REGISTRY_LOADERS) {
                    let message = format!("the registry may download {reference}, and refuses the schema if it cannot");
                    let help = if oddity == Oddity::RemoteMetaschema {
                        "refer to a local copy"
                    } else {
                        BY_POINTER
                    };
                    self.warnings.push(warning(rules::REFERENCE_DOWNLOADED, message, help));
                }
                return;
            }
            Oddity::UnknownAnchor => {
                let message = format!("{reference} names no `$id`, so the registry reads it from the file's root");
                let help = "up to draft 7 an anchor is written `\"$id\": \"#name\"`, and a pointer starts with `#/`";
                return self.warnings.push(warning(rules::ANCHOR_NOT_FOUND, message, help));
            }
        };
        let rule = rules::UNRESOLVED_REFERENCE;
        if oddity == Oddity::DefsForDefinitions {
            // No validator follows it either, so no other profile is a way out.
            self.refusals.push(problem(rule, at, message, help));
        } else {
            self.refuse(rule, at, message, help);
        }
    }

    /// A file is registered after those that it refers to, so files that refer to each other have no order.
    pub(super) fn circular_files(&mut self, graph: &Graph) {
        if !self.profile.has(quirks::REGISTRY_LOADERS) || graph.member.is_some() || graph.links.len() < 2 {
            return;
        }
        let mut outgoing = vec![Vec::new(); graph.files.len()];
        for link in &graph.links {
            outgoing[link.from].push(link);
        }
        let Some(link) = closing_link(0, &outgoing, &mut vec![Visit::New; graph.files.len()]) else { return };
        let (from, to) = (&graph.files[link.from].source, &graph.files[link.to].source);
        let message = format!(
            "`{}` and `{}` refer to each other, so neither can be registered first",
            from.path.file_name(),
            to.path.file_name()
        );
        let help = "move what they share into one file, or publish with `--inline`";
        self.warnings
            .push(problem(rules::CIRCULAR_FILES, from.at(link.span), message, help).detail(&link.name));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    Open,
    Done,
}

/// The first link that leads back to a file on the way to it.
fn closing_link<'g>(file: usize, outgoing: &[Vec<&'g Link>], visits: &mut [Visit]) -> Option<&'g Link> {
    visits[file] = Visit::Open;
    for &link in &outgoing[file] {
        let closing = match visits[link.to] {
            Visit::Open => Some(link),
            Visit::New => closing_link(link.to, outgoing, visits),
            Visit::Done => None,
        };
        if closing.is_some() {
            return closing;
        }
    }
    visits[file] = Visit::Done;
    None
}
