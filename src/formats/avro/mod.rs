#![allow(unused_variables)]

use std::sync::Arc;

use super::language::{Language, Outline, Pair, Part, Request};
use crate::finding::{Difference, Evidence, Finding, Fix, Found};
use crate::text::Source;

pub(crate) struct Schema;

impl Language for Schema {
    type Cause = ();
    fn recognises(source: &Arc<Source>) -> bool {
        false
    }
    fn outline(source: &Arc<Source>) -> Outline {
        Outline::default()
    }
    fn load(request: &Request<'_>) -> Result<Self, Vec<Finding>> {
        todo!()
    }
    fn sources(&self) -> &[Arc<Source>] {
        todo!()
    }
    fn record_name(&self) -> Option<String> {
        todo!()
    }
    fn reference_name(&self) -> Option<String> {
        todo!()
    }
    fn canonical(&self) -> String {
        todo!()
    }
    fn parts(&self) -> Vec<Part> {
        todo!()
    }
    fn inlined(&self) -> Result<String, String> {
        todo!()
    }
    fn lints(&self) -> Vec<Found<()>> {
        todo!()
    }
    fn rejections(pair: Pair<'_, Self>) -> Result<Vec<Found<()>>, Box<Finding>> {
        todo!()
    }
    fn hazards(pair: Pair<'_, Self>) -> Vec<Found<()>> {
        todo!()
    }
    fn evidence(pair: Pair<'_, Self>, cause: &()) -> Evidence {
        todo!()
    }
    fn fixes(pair: Pair<'_, Self>, cause: &()) -> Vec<Fix> {
        todo!()
    }
    fn differences(&self, old: &Self) -> Vec<Difference> {
        todo!()
    }
}
