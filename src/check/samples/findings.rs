//! The findings that only samples can raise.

use super::replay::Unexplained;
use crate::base::finding::{Finding, Side};
use crate::base::mode::Direction;
use crate::base::{SchemaPath, shorten, width};
use crate::check::judged::{Judged, Raised};
use crate::check::review::top_of;
use crate::check::sample_counts::SampleTally;
use crate::formats::Schema;
use crate::formats::codec::Loss;
use crate::rules;

pub(super) fn unexplained(
    judged: &Judged,
    candidate: &Schema,
    unexplained: &Unexplained<'_>,
    tally: SampleTally,
) -> Raised {
    let Unexplained { loss, writer, hits } = unexplained;
    let hits = hits.clone().out_of(tally.total);
    let rule = if hits.fail { rules::samples::REJECTED } else { rules::samples::MISREAD };
    let finding = match cause(judged, candidate, writer, loss) {
        Some(mut cause) => {
            // The writer may be a container's schema, or a registry's, which is no file to point at.
            cause.marks.retain(|mark| mark.side != Some(Side::Writer));
            let finding = Finding::new(rule, loss.path.clone(), format!("{}: {}", hits.share(), cause.message));
            Finding { marks: cause.marks, ..finding }.at(top_of(candidate), "")
        }
        None if loss.path.is_empty() => Finding::new(rule, loss.path.clone(), hits.share()).at(top_of(candidate), ""),
        None => {
            let message = format!("{} at `{}`", hits.share(), shorten(loss.path.as_str(), width::PATH));
            Finding::new(rule, loss.path.clone(), message).at(top_of(candidate), "")
        }
    };
    let help = "the topic holds messages that the mode does not protect; keep what they need until they have expired";
    let age = (!judged.earlier.is_empty()).then_some(0);
    Raised { direction: Some(Direction::Backward), age, samples: Some(hits), ..finding.help(help).into() }
}

/// What a comparison with the messages' own writer says of the place.
fn cause(judged: &Judged, candidate: &Schema, writer: &Schema, loss: &Loss) -> Option<Finding> {
    let pair = judged.pair(Direction::Backward, candidate, writer);
    let findings = pair
        .with_hazards(pair.rejections()?.ok()?)
        .into_iter()
        .map(|found| found.finding);
    findings
        .filter(|finding| finding.schema_path == loss.path)
        .min_by_key(|finding| Some(finding.rule) != loss.rule)
}

pub(super) fn nothing_read(candidate: &Schema, tally: SampleTally) -> Option<Raised> {
    if tally.fine + tally.fail + tally.misread > 0 {
        return None;
    }
    let finding =
        Finding::new(rules::samples::UNREADABLE, SchemaPath::default(), "no sampled message could be replayed")
            .at(top_of(candidate), "")
            .help("check that the samples are this subject's; `schemaward decode` says what they are");
    Some(finding.into())
}
