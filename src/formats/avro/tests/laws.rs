//! The verdict, held to what happens to real messages.

use fastrand::Rng;

use super::generate::{self, Range};
use super::{avsc, resolver};
use crate::base::Side;
use crate::base::finding::Evidence;
use crate::formats::avro::Schema;
use crate::formats::avro::codec::AvroCodec;
use crate::formats::avro::model::Versions;
use crate::formats::avro::witness::outside::Outside;
use crate::formats::codec::{Codec, LossKind, Resolver};
use crate::formats::traits::SchemaFormat;

const SEEDS: u64 = 300;

#[test]
fn an_accepted_pair_reads_every_message_as_apache_avro_does() {
    let (mut messages, mut confirmed) = (0, 0);
    for seed in 0..SEEDS {
        let versions = generate::versions(seed);
        let schemas = versions.as_ref();
        let is_accepted = Schema::rejections(Versions::new(schemas, Side::Reader)).unwrap().is_empty();
        if !is_accepted || schemas.agree(Schema::canonical) {
            continue;
        }
        let (codecs, resolver, outside) =
            (schemas.map(AvroCodec::new), resolver(schemas), Outside::new(schemas).unwrap());
        let mut random = Rng::with_seed(seed);
        for _ in 0..5 {
            let bytes = codecs
                .writer
                .encode(&generate::value(schemas.writer, &mut random, Range::Tame))
                .unwrap();
            let reading = resolver.read(&bytes).unwrap();
            let read = reading.value.unwrap_or_else(|| panic!("seed {seed}: {:?}", reading.losses));
            messages += 1;
            confirmed += usize::from(outside.reads_as(&bytes, &codecs.reader.encode(&read).unwrap()));
        }
    }
    assert!(messages >= 200, "only {messages} messages");
    assert_eq!(confirmed, messages);
}

#[test]
fn every_rejection_has_a_message_that_fails_at_its_path() {
    let mut rejections = 0;
    for seed in 0..SEEDS {
        let versions = generate::versions(seed);
        let pair = Versions::new(versions.as_ref(), Side::Reader);
        for rejection in Schema::rejections(pair).unwrap() {
            let Evidence::Witness(witness) = Schema::evidence(pair, &rejection.cause) else {
                panic!("seed {seed}: no witness for {}", rejection.finding.message);
            };
            let losses = resolver(pair.schemas()).check(&witness.bytes.unwrap()).unwrap().losses;
            // Inside a type whose name differs, the reader has failed before it comes to the rest.
            let place = rejection.finding.schema_path.data_path();
            let mut failures = losses.iter().filter(|loss| loss.kind == LossKind::Fails);
            assert!(failures.any(|loss| place.starts_with(&loss.path.data_path())), "seed {seed}: {place} {losses:?}");
            rejections += 1;
        }
    }
    assert!(rejections >= 100, "only {rejections} rejections");
}

#[test]
fn a_schema_agrees_with_its_inlined_form() {
    for seed in 0..SEEDS / 3 {
        let schema = generate::versions(seed).reader;
        let inlined = avsc(&schema.inlined().unwrap());
        assert_eq!((inlined.canonical(), inlined.changes(&schema).len()), (schema.canonical(), 0), "seed {seed}");
    }
}
