//! Values that a consumer does not handle, in fields for which the schema lists none. Only messages can show them.

use super::findings::{breaks_finding, shown_name};
use crate::base::error::Result;
use crate::base::mode::Direction;
use crate::base::{Name, Value};
use crate::check::consumer_report::{JudgedConsumer, Watched};
use crate::check::judged::{Judged, Raised};
use crate::check::sample_counts::SampleHits;
use crate::messages::{Captures, Entry, Identified, Writers};

/// A finding for each field in which some message has a value that the consumer does not handle.
pub(in crate::check) fn unhandled_samples(
    consumers: &mut [JudgedConsumer],
    judged: &Judged,
    (captures, mut writers): (&Captures, Writers<'_>),
    shows_values: bool,
) -> Result<Vec<Raised>> {
    let all: Vec<&Watched> = consumers.iter().flat_map(|consumer| &consumer.watched).collect();
    let (mut hits, mut total): (Vec<Option<SampleHits>>, _) = (vec![None; all.len()], 0);
    captures.read(&mut |entry| {
        total += entry.messages();
        let Entry::Record(record) = &entry else { return Ok(()) };
        let Identified::Message(message) = writers.identify(record)? else { return Ok(()) };
        let codec = &writers.writer(message.writer).codec;
        let Ok(decoded) = codec.decode(&message.body) else { return Ok(()) };
        for (watched, hits) in all.iter().zip(&mut hits) {
            if has_unhandled(&decoded.value, &watched.field.writer, watched) {
                let first = || {
                    let value = shows_values.then(|| codec.show(&decoded.value));
                    SampleHits { count: 0, total: 0, fail: true, first: record.place.clone(), value }
                };
                hits.get_or_insert_with(first).count += 1;
            }
        }
        Ok(())
    })?;

    let (mut hits, mut raised) = (hits.into_iter(), Vec::new());
    for JudgedConsumer { report, consumer, watched } in consumers {
        for (Watched { field, allowed }, hits) in watched.iter().zip(hits.by_ref()) {
            let Some(hits) = hits else { continue };
            let (name, path) = (shown_name(consumer), field.reader.join("."));
            let message =
                format!("breaks {name}, which reads `{path}`: sampled messages have a value that it does not handle");
            let finding = breaks_finding(consumer, &field.reader, &allowed.at, message)
                .detail(format!("{} sampled", consumer.name.value))
                .at(allowed.at.clone(), format!("{name} handles these"))
                .help(format!(
                    "make {name} handle the value, and list it; `--show-values` shows the first such message"
                ));
            let (direction, age) = (Some(Direction::Forward), (!judged.earlier.is_empty()).then_some(0));
            raised.push(Raised { direction, age, samples: Some(SampleHits { total, ..hits }), ..finding.into() });
            report.broken_fields.push(path);
        }
    }
    Ok(raised)
}

fn has_unhandled(value: &Value, way: &[Name], watched: &Watched) -> bool {
    match (value.without_branch(), way.split_first()) {
        (Value::List(items), _) => items.iter().any(|item| has_unhandled(item, way, watched)),
        (Value::Map(entries), _) => entries.iter().any(|(_, inner)| has_unhandled(inner, way, watched)),
        (record @ Value::Record(_), Some((name, rest))) => {
            record.field(name).is_some_and(|inner| has_unhandled(inner, rest, watched))
        }
        // A JSON object that stands for a map.
        (Value::Record(entries), None) => entries.iter().any(|(_, inner)| has_unhandled(inner, way, watched)),
        (Value::Null, _) | (_, Some(_)) => false,
        (scalar, None) => !watched.allowed.includes(scalar),
    }
}
