use fastrand::Rng;
use serde_json::json;

use super::{generate, load, outside};
use crate::base::{Value, limits};
use crate::formats::codec::{DecodeErrorKind, EncodeErrorKind, NoCodec, RootType};
use crate::formats::traits::SchemaFormat;

/// The value as text, or the error.
fn decoded(schema: serde_json::Value, bytes: impl AsRef<[u8]>) -> String {
    match load(&schema).codec(RootType::Main).unwrap().decode(bytes.as_ref()) {
        Ok(decoded) => decoded.value.to_string(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn both_ways_it_takes_exactly_the_messages_that_the_outside_validator_takes() {
    let (mut valid, mut invalid) = (0, 0);
    for seed in 0..300 {
        let json = generate::schema(seed);
        let (schema, outside, mut rng) = (load(&json), outside(&json), Rng::with_seed(seed));
        let codec = schema.codec(RootType::Main).unwrap();
        for _ in 0..20 {
            let message = generate::message(&mut rng, &json);
            let (decoded, encoded) =
                (codec.decode(format!("{message:#}").as_bytes()), codec.encode(&(&message).into()));
            let is_valid = outside.is_valid(&message);
            assert_eq!((decoded.is_ok(), encoded.is_ok()), (is_valid, is_valid), "{message} under {json}");
            if is_valid {
                assert_eq!(decoded.unwrap().value.to_json(), message);
                assert_eq!(serde_json::from_slice::<serde_json::Value>(&encoded.unwrap()).unwrap(), message);
                valid += 1;
            } else {
                invalid += 1;
            }
        }
    }
    assert!(valid > 1_000 && invalid > 1_000, "{valid} valid and {invalid} invalid");
}

#[test]
fn numbers_are_exact() {
    let numbers = "[9007199254740993,123456789012345678901234567890123456789012,1.10,1e400]";
    assert_eq!(decoded(json!({}), numbers), numbers);
    let at_most = json!({"maximum": 9_007_199_254_740_992_u64});
    assert_eq!(decoded(at_most.clone(), "9007199254740992.0"), "9007199254740992.0");
    assert_eq!(decoded(at_most, "9007199254740993"), "the value fails `maximum` 9007199254740992 at byte 0");
    assert_eq!(decoded(json!({"items": {"multipleOf": 0.01}}), "[19.99,0.07,1e400]"), "[19.99,0.07,1e400]");
    assert_eq!(decoded(json!({"multipleOf": 0.01}), "0.075"), "the value fails `multipleOf` 0.01 at byte 0");
    assert_eq!(decoded(json!({"type": "integer", "enum": [100]}), "1.0e2"), "1.0e2");
    assert_eq!(
        decoded(json!({"type": "integer"}), "1.00000000000000000001"),
        "the value is not of type integer at byte 0"
    );
}

#[test]
fn an_error_has_its_path_and_its_byte() {
    let schema =
        json!({"properties": {"lines": {"items": {"required": ["sku"], "properties": {"n": {"type": "integer"}}}}}});
    let cases: [(&[u8], &str); 6] = [
        (
            r#"{"é": 1, "lines": [{"sku": 1, "n": "2"}]}"#.as_bytes(),
            "the value is not of type integer in `lines[0].n` at byte 36",
        ),
        (br#"{"lines": [{"sku": 1}, {}]}"#, "the value is missing in `lines[1].sku` at byte 23"),
        (br#"{"lines": [{"sku": "a,b"}, {"sku": "x"#, "the message ends too early in `lines[1].sku` at byte 37"),
        (br#"{"lines": [1, 2,]}"#, "JSON allows no comma after the last item in `lines[1]` at byte 15"),
        (b"{\"a\": \"caf\xe9\"}", "the text is not UTF-8 in `a` at byte 10"),
        (b"hello", "expected a JSON value, found `hello` at byte 0"),
    ];
    for (bytes, error) in cases {
        assert_eq!(decoded(schema.clone(), bytes), error);
    }
}

#[test]
fn every_cut_of_a_message_is_a_truncation() {
    let message = r#"{"a": [true, false, null, -1.5e+3], "b\u00e9\"": "€\n", "c": {}}"#.as_bytes();
    let schema = load(&json!({}));
    let codec = schema.codec(RootType::Main).unwrap();
    for length in 0..message.len() {
        assert_eq!(codec.decode(&message[..length]).unwrap_err().kind, DecodeErrorKind::Truncated, "{length}");
    }
    let padded = [b"\xef\xbb\xbf", message, b"\r\n\xff"].concat();
    assert_eq!(codec.decode(&padded).unwrap().length, padded.len() - 1);
}

#[test]
fn depth_is_bounded_and_nested_unions_take_linear_time() {
    let run = || {
        let too_deep = decoded(json!({}), "[".repeat(100 * limits::NESTING));
        assert!(too_deep.starts_with("the message is nested more than 1000 levels deep"), "{too_deep}");
        // Each branch goes all the way down before it fails, which doubles the work at each level unless it is remembered.
        let branch = |tag: &str| json!({"properties": {"next": {"$ref": "#"}}, "required": [tag]});
        let message = format!("{}{{\"b\":1}}{}", "{\"next\":".repeat(200), ",\"b\":1}".repeat(200));
        assert_eq!(decoded(json!({"anyOf": [branch("a"), branch("b")]}), &message), message);
        assert!(decoded(json!({"$ref": "#"}), "1").starts_with("the message is nested"));
    };
    std::thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(run)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn values_of_other_formats_are_encoded_in_the_types_of_json() {
    let schema = load(
        &json!({"properties": {"a": {}, "n": {"type": "integer"}}, "required": ["a"], "additionalProperties": false}),
    );
    let codec = schema.codec(RootType::Main).unwrap();
    let encode =
        |name: &str, value| codec.encode(&Value::Record(vec![("a".into(), Value::Null), (name.into(), value)]));
    let map = Value::Map(vec![(1.into(), Value::Branch(1, Box::new(Value::Symbol("PAID".into()))))]);
    let record = Value::Record(vec![("a".into(), Value::List(vec![map, Value::Float(0.1), Value::Double(1e300)]))]);
    assert_eq!(codec.encode(&record).unwrap(), br#"{"a":[{"1":"PAID"},0.1,1e300]}"#);
    assert_eq!(codec.encode(&Value::Record(Vec::new())).unwrap_err().kind, EncodeErrorKind::MissingField);
    assert_eq!(encode("x", Value::Null).unwrap_err().kind, EncodeErrorKind::UnknownField);
    assert_eq!(encode("n", "1".into()).unwrap_err().to_string(), "the value does not fit `integer` in `n`");
    assert_eq!(encode("n", Value::Double(f64::NAN)).unwrap_err().to_string(), "JSON has no number for NaN in `n`");
    assert_eq!(encode("a", Value::Null).unwrap_err().to_string(), "the property is set twice in `a`");
}

#[test]
fn a_pattern_that_only_java_can_run_gives_no_codec() {
    let error = load(&json!({"pattern": r"\p{javaLowerCase}"})).codec(RootType::Main).err();
    assert_eq!(error, Some(NoCodec::Unsupported(r"the pattern `\p{javaLowerCase}`".to_owned())));
}

#[test]
fn a_dynamic_reference_leads_to_the_main_files_anchor() {
    let list = json!({"$id": "list", "items": {"$dynamicRef": "#item"}, "$defs": {"any": {"$dynamicAnchor": "item"}}});
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$ref": "list",
        "$defs": {"list": list, "text": {"$dynamicAnchor": "item", "type": "string"}},
    });
    assert_eq!(decoded(schema, r#"["a", 1]"#), "the value is not of type string in `[1]` at byte 6");
}
