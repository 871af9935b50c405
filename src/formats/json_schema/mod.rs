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
mod structure;
mod syntax;
#[cfg(test)]
mod tests;
mod witness;

use std::sync::{Arc, OnceLock};

use self::codec::JsonCodec;
use self::codec::resolve::JsonResolver;
use self::compat::{Rejection, Tree};
use self::model::graph::Graph;
use self::model::layout::Layout;
use self::resolve::Loaded;
pub(crate) use self::syntax::sniff::holds_only_definitions;
use self::syntax::{address, file, outline, sniff};
pub(crate) use self::witness::constraints::Constraints;
use self::witness::outside::OutsideValidator;
use super::codec::{Codec, NoCodec, Resolver, RootType};
use super::structure::Structure;
use super::traits::{Feature, Outline, Pair, Registrable, Request, SchemaFormat, Shape};
use crate::base::change::Change;
use crate::base::finding::{Evidence, Finding, Fix, Found, Safety};
use crate::base::{Both, Location, Side, Source};

pub(crate) struct Schema {
    sources: Vec<Arc<Source>>,
    graph: Arc<Graph>,
    tree: Tree,
    refusals: Vec<Finding>,
    /// The lints that were met while following its references.
    reference_lints: Vec<Finding>,
    layout: OnceLock<Option<Layout>>,
    outside: OutsideValidator,
}

impl Schema {
    /// `None` if its unions combine in too many ways.
    fn layout(&self) -> Option<&Layout> {
        self.layout.get_or_init(|| Layout::of(&self.graph).ok()).as_ref()
    }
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
        let Loaded { graph, mut refusals, warnings } = resolve::load(request)?;
        let graph = Arc::new(graph);
        let tree = compat::load(&graph, request.profile, &mut refusals).map_err(|limit| vec![*limit])?;
        Ok(Self {
            sources: graph.files.iter().map(|file| Arc::clone(&file.source)).collect(),
            graph,
            tree,
            refusals,
            reference_lints: warnings,
            layout: OnceLock::new(),
            outside: OutsideValidator::default(),
        })
    }

    fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    fn record_name(&self) -> Option<String> {
        self.graph.title()
    }

    fn reference_name(&self) -> Option<String> {
        let id = self.graph.root().node().and_then(file::id_of);
        Some(id.unwrap_or(self.sources[0].path.file_name()).to_owned())
    }

    fn canonical(&self) -> String {
        print::canonical(&self.graph)
    }

    fn version_key(&self, _normalize: bool) -> String {
        print::version_key(&self.graph)
    }

    fn features(&self) -> Vec<(Feature, Location)> {
        let root = self.graph.root();
        match root.file().root.get("$schema") {
            Some(declared) if root.draft.is_modern() => {
                vec![(Feature::ModernDraft, root.file().source.at(declared.span))]
            }
            _ => Vec::new(),
        }
    }

    fn registrable(&self) -> Registrable {
        print::registrable(&self.graph)
    }

    fn inlined(&self) -> Result<String, String> {
        print::inlined(&self.graph)
    }

    fn refusals(&self) -> Vec<Finding> {
        self.refusals.clone()
    }

    fn lints(&self) -> Vec<Found<Self::Cause>> {
        without_cause([hazards::lints::lints(&self.graph), self.reference_lints.clone()].concat())
    }

    fn rejections(pair: Pair<'_, Self>) -> Result<Vec<Found<Self::Cause>>, Box<Finding>> {
        let rejections = compat::rejections(pair)?.into_iter();
        Ok(rejections
            .map(|Found { finding, cause }| Found { finding, cause: Some(cause) })
            .collect())
    }

    fn hazards(pair: Pair<'_, Self>, rejected: &[&Self::Cause]) -> Vec<Found<Self::Cause>> {
        let rejections: Vec<&Rejection> = rejected.iter().copied().flatten().collect();
        let mut findings = hazards::refused_values(pair, &rejections);
        findings.extend(hazards::dropped_properties(pair, &rejections));
        without_cause(findings)
    }

    fn evidence(pair: Pair<'_, Self>, cause: &Self::Cause) -> Evidence {
        match cause {
            Some(rejection) => witness::evidence(pair, rejection),
            None => Evidence::NotFound,
        }
    }

    fn fixes(pair: Pair<'_, Self>, cause: &Self::Cause) -> Vec<Fix> {
        match cause {
            Some(rejection) => fixes::fixes(pair, rejection),
            None => Vec::new(),
        }
    }

    fn fix_safety(old: &Self, candidate: &Self, fixed: &Self) -> Safety {
        fixes::proof::safety(old, candidate, fixed)
    }

    fn changes(&self, old: &Self) -> Vec<Change> {
        diff::changes(&old.graph, &self.graph)
    }

    fn structure(&self) -> Option<Structure> {
        structure::structure(&self.graph)
    }

    fn codec(&self, root: RootType<'_>) -> Result<Box<dyn Codec + '_>, NoCodec> {
        Ok(Box::new(JsonCodec::new(&self.graph, root)?))
    }

    fn resolver<'a>(schemas: Both<&'a Self>, root: RootType<'_>) -> Result<Box<dyn Resolver + 'a>, NoCodec> {
        JsonCodec::new(&schemas.writer.graph, root)?;
        codec::compile_patterns(&schemas.reader.graph)?;
        let Both { reader: Some(reader), writer: Some(writer) } = schemas.map(Self::layout) else {
            return Err(NoCodec::Unsupported("unions that combine in so many ways".to_owned()));
        };
        // They only name the failures, so a comparison that exceeds its limit does no harm here.
        let rejections = compat::rejections(Pair::new(schemas, Side::Reader)).unwrap_or_default();
        Ok(Box::new(JsonResolver::new(Both { reader, writer }, rejections)))
    }
}

fn without_cause(findings: Vec<Finding>) -> Vec<Found<Option<Rejection>>> {
    findings.into_iter().map(|finding| Found { finding, cause: None }).collect()
}
