//! What must hold of every pair of schemas, tried on sampled messages with the outside validator as the judge.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Schema, generate, load, load_files, outside};
use crate::base::finding::{Edit, Evidence, Safety};
use crate::base::mode::JsonPolicy;
use crate::base::{Both, Profile, Side};
use crate::formats::traits::{Pair, SchemaFormat};

const SEEDS: u64 = 400;

/// Sampled messages that the writer accepts and the reader refuses.
fn failing_messages(schemas: Both<&Value>, seed: u64) -> Vec<Value> {
    let (validators, mut rng) = (schemas.map(outside), Rng::with_seed(seed));
    let messages = (0..60).map(|_| generate::message(&mut rng, schemas.writer));
    messages
        .filter(|message| validators.writer.is_valid(message) && !validators.reader.is_valid(message))
        .collect()
}

/// Whether each rejection is proved to refuse no message, and no hazard has a message either.
fn is_called_harmless(pair: Pair<'_, Schema>) -> bool {
    let rejections = Schema::rejections(pair).unwrap();
    let causes: Vec<_> = rejections.iter().map(|rejection| &rejection.cause).collect();
    causes
        .iter()
        .all(|cause| matches!(Schema::evidence(pair, cause), Evidence::Strictness(_)))
        && Schema::hazards(pair, &causes)
            .iter()
            .all(|hazard| hazard.finding.witness.is_none())
}

/// Adding a property is never a hazard, so the law is about messages that hold only what their writer declares.
fn assert_passing_pairs_read_messages(profile: Profile, policy: JsonPolicy) {
    let mut passing = 0;
    // The last seeds each show a way in which the search once missed a message.
    for seed in (0..SEEDS).chain([618, 1090, 1730, 1843, 1925]) {
        let (writer, reader) = generate::versions(seed);
        let texts = Both { reader: &reader, writer: &writer };
        let schemas = texts.map(|text| load_files(&[("order.json", &text.to_string())], None, profile));
        if is_called_harmless(Pair { policy, profile, ..Pair::new(schemas.as_ref(), Side::Reader) }) {
            let is_declared = |message: &Value| schemas.writer.layout().unwrap().declares_all_of(&message.into());
            assert_eq!(failing_messages(texts, seed).into_iter().find(is_declared), None, "from {writer} to {reader}");
            passing += 1;
        }
    }
    assert!(passing > SEEDS / 5, "{passing}");
}

#[test]
fn a_pair_with_no_hazard_and_no_true_rejection_reads_sampled_messages() {
    assert_passing_pairs_read_messages(Profile::default(), JsonPolicy::Strict);
}

#[test]
fn a_pair_that_the_wire_passes_reads_sampled_messages() {
    assert_passing_pairs_read_messages(Profile::Wire, JsonPolicy::Lenient);
}

#[test]
fn after_a_safe_fix_that_passes_the_old_messages_are_read() {
    let mut proved = 0;
    for seed in 0..3 * SEEDS {
        let (old_text, new_text) = generate::versions(seed);
        let (old, new) = (load(&old_text), load(&new_text));
        let pair = Pair::new(Both { reader: &new, writer: &old }, Side::Reader);
        let rejections = Schema::rejections(pair).unwrap();
        let [rejection] = &rejections[..] else { continue };
        let fixes = Schema::fixes(pair, &rejection.cause);
        if fixes.is_empty()
            || Schema::hazards(pair, &[&rejection.cause])
                .iter()
                .any(|hazard| hazard.finding.witness.is_some())
        {
            continue;
        }
        for fix in fixes {
            let fixed_text: Value = serde_json::from_str(&Edit::apply(&fix.edits).unwrap()[0].1.text).unwrap();
            let fixed = load(&fixed_text);
            let passes = Schema::rejections(Pair { reader: &fixed, ..pair }).unwrap().is_empty();
            if passes && Schema::fix_safety(&old, &new, &fixed) == Safety::Safe {
                let failing = failing_messages(Both { reader: &fixed_text, writer: &old_text }, seed);
                assert_eq!(failing.first(), None, "`{}` from {old_text} to {fixed_text}", fix.summary);
                proved += 1;
            }
        }
    }
    assert!(proved > 40, "{proved}");
}

#[test]
fn a_schema_that_is_split_over_files_gets_the_verdict_of_its_inlined_form() {
    let split = |schema: &Value| {
        let mut main = schema.clone();
        let common = json!({"definitions": main.as_object_mut().unwrap().remove("definitions")});
        let main = main.to_string().replace("#/definitions/", "common.json#/definitions/");
        load_files(&[("order.json", &main), ("common.json", &common.to_string())], None, Profile::default())
    };
    let codes = |schemas: Both<&Schema>| {
        let rejections = Schema::rejections(Pair::new(schemas, Side::Reader)).unwrap();
        rejections
            .into_iter()
            .flat_map(|rejection| rejection.finding.registry_codes)
            .collect::<std::collections::BTreeSet<_>>()
    };
    let mut rejected = 0;
    for seed in 0..SEEDS {
        let (writer, reader) = generate::versions(seed);
        // From 2019-09 on, the registry orders the keywords of the main file in another way than those of the rest.
        if writer["$schema"].as_str().unwrap().contains("draft-07") {
            let files = Both { reader: &reader, writer: &writer }.map(split);
            let inlined = files
                .as_ref()
                .map(|schema| load(&serde_json::from_str(&schema.inlined().unwrap()).unwrap()));
            assert_eq!(codes(files.as_ref()), codes(inlined.as_ref()), "from {writer} to {reader}");
            assert_eq!(files.reader.canonical(), inlined.reader.canonical(), "{reader}");
            rejected += usize::from(!codes(files.as_ref()).is_empty());
        }
    }
    assert!(rejected > 20, "{rejected}");
}
