//! Files as people save them.

use super::*;

fn savings(text: &str) -> [Vec<u8>; 3] {
    let marked = format!("\u{FEFF}{text}");
    let units = || marked.encode_utf16();
    [
        marked.clone().into_bytes(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[test]
fn a_mark_or_utf16_gives_the_clean_result_and_a_warning() {
    let repo = order_repo();
    for bytes in savings(&order(&["id:long"])) {
        assert_eq!(repo.write("order.avsc", bytes).report(&["check"]).rules(), [RETYPED, "warning schema/encoding"]);
    }
    for bytes in savings(&order(&["id:string"])) {
        assert_eq!(repo.write("order.avsc", bytes).report(&["check"]).rules(), ["warning schema/encoding"]);
    }
}

#[test]
fn a_config_is_read_in_any_of_them() {
    for bytes in savings("mode = \"FULL\"\r\n") {
        assert_eq!(order_repo().write("schemaward.toml", bytes).report(&["list"]).subject()["mode"], "FULL");
    }
}

#[test]
fn line_endings_and_odd_paths_change_nothing() {
    let path = "événements/my order ✓.AVSC";
    let repo = Scratch::repo_with(&[(path, &order(&["id:string"]))]);
    assert_eq!(
        repo.write(path, order(&["id:string"]).replace('\n', "\r\n"))
            .report(&["check"])
            .statuses(),
        NOTHING
    );
    let run = repo.write(path, order(&["id:long"]).replace('\n', "\r\n")).report(&["check"]);
    assert_eq!(
        run.findings(),
        [format!("{path}:2 {RETYPED}: reader type `long` cannot read writer type `string` at `Order.id`")]
    );
}

#[test]
fn a_fix_keeps_the_encoding_and_the_line_endings() {
    let repo = order_repo();
    let [before, after] =
        ["note:string", "note:string=\"\""].map(|field| savings(&order(&["id:string", field]).replace('\n', "\r\n")));
    for (before, after) in before.iter().zip(after) {
        assert_eq!(repo.write("order.avsc", before).run(&["check", "--fix"]).code, 0);
        assert_eq!(std::fs::read(repo.path("order.avsc")).unwrap(), after);
    }
}

#[test]
fn other_bytes_and_huge_files_are_refused_with_their_line() {
    let repo = order_repo();
    let run = repo.write("order.avsc", b"{\n\"doc\": \"caf\xE9\"}").report(&["check"]);
    assert_eq!(
        run.findings(),
        ["order.avsc:2 error schema/unreadable: the file holds bytes that are neither UTF-8 nor UTF-16 text"]
    );
    std::fs::File::create(repo.path("order.avsc"))
        .unwrap()
        .set_len(33 << 20)
        .unwrap();
    let expected = "order.avsc:1 error schema/unreadable: the file is larger than the limit of 32 MiB";
    assert_eq!(repo.report(&["check"]).findings(), [expected]);
}

#[test]
fn utf16_without_a_mark_is_refused_by_name() {
    let bytes: Vec<u8> = order(&["id:string"]).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = "order.avsc:1 error schema/unreadable: the file starts with a zero byte, as UTF-16 without a byte order mark does";
    assert_eq!(order_repo().write("order.avsc", bytes).report(&["check"]).findings(), [expected]);
}

#[test]
fn a_lone_cr_ends_a_line_in_every_format() {
    // Each has the field on its third line. The registry refuses a Protobuf `//` comment that ends in a lone CR.
    let files = [
        (
            "a.avsc",
            "{\"type\": \"record\", \"name\": \"A\",\n\"fields\": [ // ids\n{\"name\": \"id\", \"type\": \"string\"}]}\n",
            "boolean",
        ),
        ("b.avdl", "protocol P { record B {\n// ids\nstring id; } }\n", "boolean"),
        ("c.proto", "syntax = \"proto3\"; message C {\n/* ids */\nstring id = 1; }\n", "bool"),
        ("d.schema.json", "{\"type\": \"object\",\n\"properties\": {\n\"id\": {\"type\": \"string\"}}}\n", "boolean"),
        ("e.schema.yaml", "type: object\nproperties: # ids\n  id: {type: string}\n", "boolean"),
    ];
    for (name, text, other_type) in files {
        let repo = Scratch::repo_with(&[(name, text)]);
        assert_eq!(repo.write(name, text.replace('\n', "\r")).report(&["check"]).statuses(), NOTHING, "{name}");
        let retyped = text.replace("string", other_type);
        let clean = repo.write(name, &retyped).report(&["check"]).findings();
        assert!(clean[0].starts_with(&format!("{name}:3 error")), "{clean:?}");
        assert_eq!(repo.write(name, retyped.replace('\n', "\r")).report(&["check"]).findings(), clean);
    }
}

#[test]
fn a_slip_in_a_config_is_named() {
    for (line, help) in [
        ("mode =\u{a0}\"FULL\"", "invisible character U+00A0"),
        ("mode = “FULL”", "straight quotes"),
        (r#"exclude = ["old\schemas"]"#, "write a path with `/`"),
        ("<<<<<<< HEAD", "merge conflict"),
        ("mode = \"“FULL”\"", "correct this line"),
    ] {
        let run = Scratch::repo_with(&[("a.avsc", "\"int\""), ("schemaward.toml", line)]).run(&["list"]);
        assert!(run.code == 2 && run.stderr.contains(help), "{run:#?}");
    }
}
