//! A valid file with a few words replaced is refused at a place, or gets through every step.

use std::sync::Arc;

use super::{RICH, load, load_under};
use crate::base::{Both, Profile, RelPath, Side, Source};
use crate::formats::protobuf::Schema;
use crate::formats::traits::{Pair, SchemaFormat};

const PIECES: &str = "{ } < > [ ] ( ) ; , = - . \" \\ /* // \r\n \r é 0 010 99999999999 map<string,Order> group oneof \
                      message enum extend required repeated optional Order Line Status string bytes int32 bool \
                      option\tmap_entry=true; ";

/// Replaces a few words with other words, or cuts the text anywhere.
fn damage(random: &mut fastrand::Rng) -> String {
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let mut words: Vec<&str> = RICH.split(' ').collect();
    for _ in 0..random.usize(1..3) {
        let (at, from) = (random.usize(..words.len()), random.usize(..words.len()));
        words[at] = if random.bool() { pieces[from % pieces.len()] } else { words[from] };
    }
    let mut text = words.join(" ");
    if random.u8(..8) == 0 {
        text.truncate(text.floor_char_boundary(random.usize(..text.len())));
    }
    text
}

#[test]
fn damaged_files_are_refused_at_a_place_or_survive_every_step() {
    let original = load(&[("order.proto", RICH)]);
    let mut random = fastrand::Rng::with_seed(7);
    let mut loaded = 0;
    for _ in 0..2_000 {
        let text = damage(&mut random);
        let source = Source::new(RelPath::new("order"), text.clone());
        let _ = (Schema::recognises(&source), Schema::outline(&source));
        match load_under(Profile::default(), &[("order.proto", &text)]) {
            Err(problems) => assert!(text.get(problems[0].marks[0].at.span.range()).is_some(), "{text}"),
            Ok(damaged) => {
                loaded += 1;
                exercise(&damaged, &original);
            }
        }
    }
    assert!(loaded > 50, "only {loaded} damaged files got past the parser");
}

fn exercise(new: &Schema, old: &Schema) {
    let _ = (new.canonical(), new.refusals(), new.changes(old));
    let backward = Pair::new(Both { reader: new, writer: old }, Side::Reader);
    let forward = Pair::new(Both { reader: old, writer: new }, Side::Writer);
    let lints = new
        .lints()
        .into_iter()
        .chain(new.lints_since(&[old]))
        .map(|raised| (backward, raised));
    let compared = [backward, forward].into_iter().flat_map(|pair| {
        let findings = Schema::rejections(pair).unwrap().into_iter().chain(Schema::hazards(pair, &[]));
        findings.map(move |raised| (pair, raised))
    });
    for (pair, raised) in lints.chain(compared) {
        Schema::evidence(pair, &raised.cause);
        for edit in Schema::fixes(pair, &raised.cause).iter().flat_map(|fix| &fix.edits) {
            assert!(Arc::ptr_eq(&edit.at.source, &new.sources()[0]), "{:?} edits the baseline", raised.finding);
        }
    }
}
