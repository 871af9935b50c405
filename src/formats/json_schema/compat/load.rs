//! Turns a graph into the registry's tree, with the loader that its draft picks.

use std::sync::Arc;

use super::load_order::LoadOrder;
use super::tree::Tree;
use super::{classic, modern};
use crate::base::Profile;
use crate::base::finding::Finding;
use crate::formats::json_schema::model::graph::Graph;

/// What the registry will not load is added to `refusals`. The error is a limit that the references exceed.
pub(crate) fn load(graph: &Arc<Graph>, profile: Profile, refusals: &mut Vec<Finding>) -> Result<Tree, Box<Finding>> {
    let mut tree = Tree::new(Arc::clone(graph), LoadOrder::of(graph)?);
    if graph.root().draft.is_modern() {
        refusals.extend(modern::fold(graph, profile, &mut tree));
    } else {
        classic::fold(graph, profile, &mut tree);
    }
    tree.nodes.shrink_to_fit();
    Ok(tree)
}
