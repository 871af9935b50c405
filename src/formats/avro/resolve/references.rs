//! Finds the files that define the names which a JSON schema uses and does not define.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use crate::base::finding::Finding;
use crate::base::limits;
use crate::base::{RelPath, Source, shorten};
use crate::formats::avro::model::Link;
use crate::formats::avro::model::name;
use crate::formats::avro::syntax::names::{Document, Need};
use crate::formats::document::json::{self, Dialect};
use crate::formats::traits::{Lookup, Request};
use crate::rules::avro as rules;

/// The main file and all that it reaches. Names that no file defines are left for the builder to report.
#[derive(Default)]
pub(super) struct Files {
    pub(super) sources: Vec<Arc<Source>>,
    pub(super) documents: Vec<Arc<Document>>,
    pub(super) links: Vec<Link>,
}

struct Search<'a> {
    lookup: &'a dyn Lookup,
    files: Files,
    /// The files whose needs are being met, outermost first.
    chain: Vec<usize>,
    /// The linked file that defines each name.
    definers: HashMap<String, usize>,
}

#[derive(Clone)]
struct Candidate {
    source: Arc<Source>,
    document: Arc<Document>,
}

/// The file for a need, if there is any, or why none can be taken.
type Choice = Result<Option<Candidate>, Box<Finding>>;

impl Files {
    pub(super) fn reached_from(request: &Request<'_>) -> Result<Self, Vec<Finding>> {
        let source = Arc::clone(request.main);
        let document = Document::parse(&source).map_err(|error| vec![error.into_finding(&source, rules::SYNTAX)])?;
        let (files, chain, definers) = Default::default();
        let mut search = Search { lookup: request.lookup, files, chain, definers };
        search.link(Candidate { source, document })?;
        Ok(search.files)
    }
}

impl Search<'_> {
    fn link(&mut self, own: Candidate) -> Result<usize, Vec<Finding>> {
        let file = self.files.sources.len();
        self.files.sources.push(Arc::clone(&own.source));
        self.files.documents.push(Arc::clone(&own.document));
        self.chain.push(file);
        let needs = &own.document.names.needed;
        let unmet = needs.iter().filter(|need| self.definer(need).is_none());
        let mut choices: Vec<(&Need, Choice)> = unmet.map(|need| (need, self.choose(&own.source, need))).collect();
        // Larger files first: one may hold a nested type that then needs no file of its own, or ends a doubt.
        choices.sort_by_key(|(_, choice)| {
            Reverse(
                choice
                    .as_ref()
                    .ok()
                    .and_then(Option::as_ref)
                    .map(|chosen| chosen.document.names.defined.len()),
            )
        });
        let mut errors = Vec::new();
        for (need, choice) in choices {
            match choice {
                _ if self.definer(need).is_some() => {}
                Ok(Some(_)) if self.chain.len() > limits::REFERENCE_DEPTH => {
                    return Err(vec![super::errors::chain_too_long(own.source.at(need.span))]);
                }
                Ok(Some(chosen)) => drop(self.link(chosen)?),
                Ok(None) => {}
                Err(finding) => errors.push(*finding),
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let mut references: Vec<(String, usize)> = needs
            .iter()
            .filter_map(|need| self.definer(need))
            .map(|(name, file)| (name.to_owned(), file))
            .collect();
        references.sort_by_key(|&(_, file)| file);
        references.dedup_by_key(|&mut (_, file)| file);
        self.files.links.push(Link { file, references });
        self.chain.pop();
        if !self.chain.is_empty() {
            for name in own.document.names.defined.keys() {
                self.definers.entry(name.clone()).or_insert(file);
            }
        }
        Ok(file)
    }

    fn definer<'n>(&self, need: &'n Need) -> Option<(&'n str, usize)> {
        need.spellings().find_map(|name| Some((name, *self.definers.get(name)?)))
    }

    fn choose(&self, from: &Arc<Source>, need: &Need) -> Choice {
        let key = name::simple(&need.full);
        let pinned = need.spellings().find_map(|name| self.lookup.pinned(&from.path, name));
        let mut paths = pinned.map_or_else(|| self.lookup.defining(key), |path| vec![path]);
        paths.retain(|path| !self.chain.iter().any(|&file| self.files.sources[file].path == *path));
        paths.sort_by_cached_key(|path| from.path.distance_to(path));
        let (mut candidates, mut broken) = (Vec::new(), None);
        for path in &paths {
            match self.read(path) {
                Some(Ok(candidate)) => candidates.extend((!self.is_other_version(&candidate)).then_some(candidate)),
                Some(Err(finding)) => broken = broken.or(Some(finding)),
                None => {}
            }
        }
        for name in need.spellings() {
            if let Some(chosen) = self.nearest(from, need, name, &candidates)? {
                return Ok(Some(chosen));
            }
        }
        if let Some(problem) = self.cycle(from, need).map(Box::new).or(broken) {
            return Err(problem);
        }
        let external = need.spellings().find_map(|name| self.lookup.external(name));
        external.and_then(|path| self.read(&path)).transpose()
    }

    fn read(&self, path: &RelPath) -> Option<Result<Candidate, Box<Finding>>> {
        Some(
            self.lookup
                .read(path)?
                .map_err(|file| Box::new(file.into()))
                .and_then(|source| {
                    let document =
                        Document::shared(&source).map_err(|error| error.into_finding(&source, rules::SYNTAX))?;
                    Ok(Candidate { source, document })
                }),
        )
    }

    fn nearest(&self, from: &Arc<Source>, need: &Need, name: &str, candidates: &[Candidate]) -> Choice {
        let rank = |candidate: &Candidate| {
            let nested = !candidate.document.names.outermost.iter().any(|outermost| outermost == name);
            (self.leans_on_chain(candidate), from.path.distance_to(&candidate.source.path), nested)
        };
        let defining = candidates
            .iter()
            .filter(|candidate| candidate.document.names.defined.contains_key(name));
        let ranked: Vec<_> = defining.map(|candidate| (rank(candidate), candidate)).collect();
        let Some(&(best, chosen)) = ranked.iter().min_by_key(|(rank, _)| *rank) else { return Ok(None) };
        let mut rivals = ranked.iter().filter(|(rank, _)| *rank == best).skip(1).peekable();
        let meaning = rivals.peek().and_then(|_| chosen.meaning_of(name));
        let Some((_, rival)) = rivals.find(|(_, rival)| rival.meaning_of(name) != meaning) else {
            return Ok(Some(chosen.clone()));
        };
        let [one, other] = [chosen, rival].map(|candidate| candidate.source.path.seen_from(&from.path.folder()));
        let shown = shorten(name, 80);
        let message = format!("type `{shown}` is defined differently in `{one}` and `{other}`, which are equally near");
        let finding = Finding::new(rules::AMBIGUOUS_TYPE, name, message).at(from.at(need.span), "used here");
        let help = format!("choose one under `[references]` in schemaward.toml: \"{shown}\" = \"path/to/file.avsc\"");
        Err(Box::new(finding.help(help)))
    }

    fn chain_documents(&self) -> impl Iterator<Item = &Document> {
        self.chain.iter().map(|&file| &*self.files.documents[file])
    }

    /// Whether it is a sibling such as `v1.avsc` beside `v2.avsc`: the same one type at the top.
    fn is_other_version(&self, candidate: &Candidate) -> bool {
        let outermost = &candidate.document.names.outermost;
        outermost.len() == 1 && self.chain_documents().any(|document| document.names.outermost == *outermost)
    }

    /// Whether it uses or repeats a type of a file that waits for it, and so is rather a dependant of that file.
    fn leans_on_chain(&self, candidate: &Candidate) -> bool {
        let names = &candidate.document.names;
        self.chain_documents().any(|waiting| {
            names.needed.iter().any(|need| waiting.names.defined.contains_key(&need.full))
                || waiting.names.outermost.iter().any(|name| names.defined.contains_key(name))
        })
    }

    fn cycle(&self, from: &Arc<Source>, need: &Need) -> Option<Finding> {
        let defines = |&&file: &&usize| self.files.documents[file].names.defined.contains_key(&need.full);
        let definer = self.files.sources[*self.chain.iter().find(defines)?].path.file_name();
        let (name, user) = (shorten(&need.full, 80), from.path.file_name());
        let message = format!("`{user}` uses `{name}` from `{definer}`, which itself needs `{user}`");
        let finding = Finding::new(rules::REFERENCE_CYCLE, &need.full, message);
        let help = "the registry's references cannot form a cycle: define the types that use each other in one file";
        Some(finding.at(from.at(need.span), "this use closes the cycle").help(help))
    }
}

impl Candidate {
    /// The definition of `name` without its layout, its docs and the way its own name is spelled.
    fn meaning_of(&self, name: &str) -> Option<Value> {
        let text = self.source.text.get(self.document.names.defined.get(name)?.range())?;
        let mut definition = json::parse(text, Dialect::Avro).ok()?.to_json();
        definition.as_object_mut()?.retain(|key, _| key != "name" && key != "namespace");
        drop_docs(&mut definition);
        Some(definition)
    }
}

fn drop_docs(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_docs),
        Value::Object(members) => {
            members.remove("doc");
            members
                .iter_mut()
                .filter(|(key, _)| *key != "default")
                .for_each(|(_, inner)| drop_docs(inner));
        }
        _ => {}
    }
}
