//! Whether a fix harms stored messages. Passing the check is not enough: it may do so by misreading them.
//!
//! A resolver's plan lists every loss that any message can meet, so this holds for all values and not for samples.

use foldhash::HashSet;

use crate::base::Both;
use crate::base::finding::Safety;
use crate::formats::avro::codec::AvroResolver;
use crate::formats::avro::model::Schema;
use crate::formats::codec::{LossKind, RootType};

/// A fix loses data if the fixed schema misreads something in an `old` message that the `candidate` did not, be it
/// because the candidate failed there. Fields that the author removed stay removed, and are not held against it.
pub(crate) fn safety(old: &Schema, candidate: &Schema, fixed: &Schema) -> Safety {
    match (misread_places(old, candidate), misread_places(old, fixed)) {
        (Some(before), Some(after)) if after.is_subset(&before) => Safety::Safe,
        _ => Safety::LosesData,
    }
}

/// `None` if the schemas exceed the limits, so that nothing is proved.
fn misread_places(writer: &Schema, reader: &Schema) -> Option<HashSet<String>> {
    let resolver = AvroResolver::new(Both { reader, writer }, RootType::Main).ok()?;
    let losses = resolver.possible_losses().iter();
    let misreadings = losses.filter(|loss| loss.kind == LossKind::Misread && loss.rule.is_some());
    Some(misreadings.map(|loss| loss.path.in_message()).collect())
}
