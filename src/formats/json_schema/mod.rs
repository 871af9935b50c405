//! JSON Schema, drafts 4 to 2020-12, in JSON or YAML.
//!
//! `syntax` parses files and `resolve` links them into the [`Graph`] of `model`. `compat` gives the registry's verdict
//! on two graphs. `codec`, `witness` and `hazards` ask which messages they really admit.

mod codec;
mod compat;
mod diff;
mod fixes;
mod hazards;
mod model;
mod print;
mod resolve;
mod syntax;
mod witness;

use std::sync::Arc;

use self::compat::{Rejection, Tree};
use self::model::graph::Graph;
use self::syntax::{address, outline, sniff};
use self::witness::outside::OutsideValidator;
use super::traits::{Outline, Pair, Registrable, Request, SchemaFormat, Shape};
use crate::base::Source;
use crate::base::finding::{Difference, Evidence, Finding, Fix, Found};

pub(crate) struct Schema {
    sources: Vec<Arc<Source>>,
    graph: Graph,
    tree: Tree,
    decoder: OutsideValidator,
}

impl SchemaFormat for Schema {
    /// Only rejections have evidence to find, or fixes.
    type Cause = Option<Rejection>;

    fn recognises(source: &Arc<Source>) -> bool {
        sniff::recognises(source)
    }

    fn resembles(source: &Arc<Source>) -> bool {
        sniff::resembles(source)
    }

    fn shapes(source: &Arc<Source>) -> Vec<Shape> {
        vec![outline::shape(source)]
    }

    fn outline(source: &Arc<Source>) -> Outline {
        outline::outline(source)
    }

    fn link_keys(name: &str) -> Vec<String> {
        address::link_keys(name)
    }

    fn load(request: &Request<'_>) -> Result<Self, Vec<Finding>> {
        let graph = resolve::read(request)?;
        let tree = Tree::build(&graph).map_err(|finding| vec![*finding])?;
        let sources = graph.files.iter().map(|file| Arc::clone(&file.source)).collect();
        Ok(Self { sources, graph, tree, decoder: OutsideValidator::default() })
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
        print::canonical(&self.graph)
    }

    fn registrable(&self) -> Registrable {
        print::registrable(&self.graph)
    }

    fn inlined(&self) -> Result<String, String> {
        print::inlined(&self.graph)
    }

    fn lints(&self) -> Vec<Found<Self::Cause>> {
        without_cause(hazards::lints::lints(&self.graph))
    }

    fn rejections(pair: Pair<'_, Self>) -> Result<Vec<Found<Self::Cause>>, Box<Finding>> {
        let found = compat::rejections(pair)?.into_iter();
        Ok(found
            .map(|Found { finding, cause }| Found { finding, cause: Some(cause) })
            .collect())
    }

    fn hazards(pair: Pair<'_, Self>, rejected: &[&Self::Cause]) -> Vec<Found<Self::Cause>> {
        without_cause(hazards::hazards(pair, rejected.iter().copied().flatten().cloned()))
    }

    fn evidence(pair: Pair<'_, Self>, cause: &Self::Cause) -> Evidence {
        cause
            .as_ref()
            .map_or(Evidence::NotFound, |rejection| witness::evidence(pair, rejection))
    }

    fn fixes(pair: Pair<'_, Self>, cause: &Self::Cause) -> Vec<Fix> {
        cause.as_ref().map_or_else(Vec::new, |rejection| fixes::fixes(pair, rejection))
    }

    fn differences(&self, old: &Self) -> Vec<Difference> {
        diff::between(&print::whole(&old.graph), &print::whole(&self.graph))
    }
}

fn without_cause(findings: Vec<Finding>) -> Vec<Found<Option<Rejection>>> {
    findings.into_iter().map(|finding| Found { finding, cause: None }).collect()
}
