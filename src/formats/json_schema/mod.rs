//! JSON Schema, drafts 4 to 2020-12, in JSON or YAML.
//!
//! `read` turns files into a [`Graph`] of subschemas. `registry` gives the registry's verdict on two of them, and
//! `proof` asks what they really admit.

mod bundle;
mod differences;
mod edit;
mod file;
mod fixes;
mod graph;
mod keyword;
mod lints;
mod literal;
mod naming;
mod pattern;
mod proof;
mod read;
mod recognise;
mod registry;
mod table;

use std::sync::Arc;

use self::graph::Graph;
use self::proof::Decoder;
use self::registry::{Rejection, Tree};
use super::traits::{Outline, Pair, Registrable, Request, SchemaFormat};
use crate::base::Source;
use crate::base::finding::{Difference, Evidence, Finding, Fix, Found};

pub(crate) struct Schema {
    sources: Vec<Arc<Source>>,
    graph: Graph,
    tree: Tree,
    decoder: Decoder,
}

impl SchemaFormat for Schema {
    /// Only rejections have evidence to find, or fixes.
    type Cause = Option<Rejection>;

    fn recognises(source: &Arc<Source>) -> bool {
        recognise::recognises(source)
    }

    fn outline(source: &Arc<Source>) -> Outline {
        recognise::outline(source)
    }

    fn load(request: &Request<'_>) -> Result<Self, Vec<Finding>> {
        let graph = read::read(request)?;
        let tree = Tree::build(&graph).map_err(|finding| vec![*finding])?;
        let sources = graph.files.iter().map(|file| Arc::clone(&file.source)).collect();
        Ok(Self { sources, graph, tree, decoder: Decoder::default() })
    }

    fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    fn record_name(&self) -> Option<String> {
        self.graph.root().file().root.get("title")?.as_str().map(str::to_owned)
    }

    fn reference_name(&self) -> Option<String> {
        let main = self.graph.root().file();
        Some(main.id().unwrap_or(main.source.path.file_name()).to_owned())
    }

    fn canonical(&self) -> String {
        bundle::canonical(&self.graph)
    }

    fn registrable(&self) -> Registrable {
        bundle::registrable(&self.graph)
    }

    fn inlined(&self) -> Result<String, String> {
        bundle::inlined(&self.graph)
    }

    fn lints(&self) -> Vec<Found<Self::Cause>> {
        without_cause(lints::lints(&self.graph))
    }

    fn rejections(pair: Pair<'_, Self>) -> Result<Vec<Found<Self::Cause>>, Box<Finding>> {
        let found = registry::rejections(pair)?.into_iter();
        Ok(found
            .map(|Found { finding, cause }| Found { finding, cause: Some(cause) })
            .collect())
    }

    fn hazards(pair: Pair<'_, Self>, rejected: &[&Self::Cause]) -> Vec<Found<Self::Cause>> {
        without_cause(proof::hazards(pair, rejected.iter().copied().flatten().cloned()))
    }

    fn evidence(pair: Pair<'_, Self>, cause: &Self::Cause) -> Evidence {
        cause
            .as_ref()
            .map_or(Evidence::NotFound, |rejection| proof::evidence(pair, rejection))
    }

    fn fixes(pair: Pair<'_, Self>, cause: &Self::Cause) -> Vec<Fix> {
        cause.as_ref().map_or_else(Vec::new, |rejection| fixes::fixes(pair, rejection))
    }

    fn differences(&self, old: &Self) -> Vec<Difference> {
        differences::between(&bundle::whole(&old.graph), &bundle::whole(&self.graph))
    }
}

fn without_cause(findings: Vec<Finding>) -> Vec<Found<Option<Rejection>>> {
    findings.into_iter().map(|finding| Found { finding, cause: None }).collect()
}
