//! Runs one comparison, and makes one finding of each edit that it objects to.

use foldhash::HashMap;

use super::conflict::{self, Outcome, Rejection};
use super::messages::{self, Context};
use super::quirks;
use super::tree::NodeRef;
use super::walk::Comparison;
use crate::base::finding::{Finding, Found};
use crate::base::mode::JsonPolicy;
use crate::base::{Both, SchemaPath, Side, limits};
use crate::formats::json_schema::Schema;
use crate::formats::json_schema::model::fingerprint::Fingerprints;
use crate::formats::traits::Pair;
use crate::rules;

pub(crate) fn rejections(pair: Pair<'_, Schema>) -> Result<Vec<Found<Rejection>>, Box<Finding>> {
    let roots = Both {
        reader: NodeRef::root(&pair.reader.tree, Side::Reader),
        writer: NodeRef::root(&pair.writer.tree, Side::Writer),
    };
    let has_policies = pair.profile.has(quirks::LENIENT_POLICY);
    let mut comparison = Comparison::new(if has_policies { pair.policy } else { JsonPolicy::Strict });
    let outcome = comparison.compare(roots);
    if comparison.is_past_limit {
        return Err(Box::new(limit_exceeded(roots)));
    }
    let mut mismatches: Vec<_> = comparison.throws.iter().map(|mismatch| (mismatch, &[][..])).collect();
    if let Outcome::Incompatible(top) = outcome {
        mismatches.extend(conflict::mismatches(&comparison.failures, top));
    }
    let mut context = Context {
        candidate: pair.candidate,
        is_lenient: has_policies && pair.policy == JsonPolicy::Lenient,
        has_policies,
        fingerprints: Fingerprints::default(),
    };
    let mut rejections: Vec<Found<Rejection>> = Vec::new();
    let mut positions = HashMap::default();
    for (mismatch, codes) in mismatches {
        let steps = comparison.steps_to(mismatch.trail);
        let finding = messages::finding(mismatch, &steps, &mut context).codes(codes.iter().copied());
        let identity = (finding.rule, finding.schema_path.to_string(), finding.detail.clone());
        let position = *positions.entry(identity).or_insert(rejections.len());
        match rejections.get_mut(position) {
            Some(earlier) => earlier.finding = earlier.finding.clone().codes(codes.iter().copied()),
            None => {
                let subschemas = mismatch.nodes.map(|node| node.sub().id);
                let cause = Rejection { conflict: mismatch.conflict.clone(), subschemas, steps };
                rejections.push(Found { finding, cause });
            }
        }
    }
    Ok(rejections)
}

fn limit_exceeded(roots: Both<NodeRef<'_>>) -> Finding {
    let message = format!(
        "comparing takes more than the limit of {} steps or {} levels",
        limits::COMPARISON_STEPS,
        limits::COMPARISON_DEPTH
    );
    Finding::new(rules::schema::LIMIT_EXCEEDED, SchemaPath::default(), message)
        .reader(roots.reader.sub().head(), "this schema")
        .writer(roots.writer.sub().head(), "this schema")
        .help("split the schema, or reduce its unions and mutual recursion")
}
