use super::{m2, m3, proto3};
use crate::support::{Run, Scratch, compare, text};

/// The candidate after the fixes of all its findings, which must then pass.
#[track_caller]
fn fixed(old: &str, new: &str, mode: &str) -> String {
    let run = |new: &str| -> Run { compare("m.proto", &[old, new], &["--mode", mode]) };
    let findings = run(new).raw_findings();
    let mut edits: Vec<_> = findings
        .iter()
        .flat_map(|found| found["fix"]["edits"].as_array().unwrap())
        .collect();
    edits.sort_by_key(|edit| edit["start"].as_u64());
    let mut result = new.to_owned();
    for edit in edits.iter().rev() {
        let [start, end] = ["start", "end"].map(|key| edit[key].as_u64().unwrap() as usize);
        result.replace_range(start..end, text(&edit["text"]));
    }
    assert_eq!(run(&result).code, 0, "{result}");
    result
}

#[test]
fn a_retyped_field_moves_to_a_new_number_in_the_authors_layout() {
    let file = |members: &str| proto3(&format!("message M {{\n\treserved 2;\n{members}}}")).replace('\n', "\r\n");
    let (old, new) = (file("\t// In cents.\n\tint64 a = 1;\n"), file("\t// In cents.\n\tdouble a = 1;\n"));
    assert_eq!(fixed(&old, &new, "BACKWARD"), file("\treserved 1;\n\t// In cents.\n\tdouble a = 3;\n"));
}

#[test]
fn two_retyped_fields_get_different_numbers() {
    assert_eq!(
        fixed(&m3("bool a = 1; bool b = 2;"), &m3("float a = 1; float b = 2;"), "BACKWARD"),
        m3("reserved 1; float a = 3; reserved 2; float b = 4;")
    );
}

#[test]
fn a_retyped_oneof_member_stays_beside_the_new_one() {
    assert_eq!(
        fixed(&m3("oneof o { bool a = 1; }"), &m3("oneof o { float a = 1; }"), "BACKWARD"),
        m3("oneof o { bool a_old = 1 [deprecated = true]; float a = 2; }")
    );
}

#[test]
fn a_new_required_field_becomes_optional_in_either_direction() {
    for mode in ["BACKWARD", "FORWARD"] {
        assert_eq!(fixed(&m2(""), &m2("required bool a = 1;"), mode), m2("optional bool a = 1;"));
    }
}

#[test]
fn a_deleted_field_is_reserved() {
    let file = |last: &str| proto3(&format!("message M {{\n    bool a = 1;\n{last}}}"));
    assert_eq!(
        fixed(&file("    bool b = 2;\n"), &file(""), "BACKWARD"),
        file("    reserved 2;\n    reserved \"b\";\n")
    );
}

#[test]
fn fields_that_join_a_oneof_get_new_numbers() {
    assert_eq!(
        fixed(&m3("bool a = 1; bool b = 2;"), &m3("oneof o { bool a = 1; bool b = 2; }"), "BACKWARD"),
        m3("reserved 1, 2; oneof o { bool a = 3; bool b = 4; }")
    );
}

#[test]
fn a_removed_message_comes_back_deprecated_or_else_empty() {
    let file = |last: &str| proto3(&format!("message M {{}}{last}"));
    assert_eq!(
        fixed(&file("\nmessage N {\n\tbool a = 1;\n}"), &file(""), "BACKWARD"),
        file("\n\nmessage N {\n\toption deprecated = true;\n\tbool a = 1;\n}")
    );
    // Its field's type went with it.
    assert_eq!(
        fixed(&m3("message N { E a = 1; } enum E { A = 0; }"), &m3("bool b = 1;"), "BACKWARD"),
        m3("bool b = 1; message N { option deprecated = true; reserved 1 to max; }")
    );
}

/// What plain `--fix` makes of `new`, and its exit code.
fn after_fix(old: &str, new: &str) -> (i32, String) {
    let repo = Scratch::repo_with(&[("m.proto", old)]);
    repo.write("m.proto", new);
    let code = repo.run(&["check", "--fix"]).code;
    (code, std::fs::read_to_string(repo.path("m.proto")).unwrap())
}

#[test]
fn shifted_fields_get_their_numbers_back() {
    let old = m3("string id = 1; bool fragile = 2; string depot = 3; int64 grams = 4;");
    assert_eq!(
        after_fix(&old, &m3("string id = 1; string depot = 2; int64 grams = 3;")),
        (0, m3("string id = 1; string depot = 3; int64 grams = 4; reserved 2; reserved \"fragile\";"))
    );
    let inserted = m3("string id = 1; float rate = 2; bool fragile = 3; string depot = 4; int64 grams = 5;");
    assert_eq!(
        after_fix(&old, &inserted),
        (0, m3("string id = 1; float rate = 6; bool fragile = 2; string depot = 3; int64 grams = 4;"))
    );
}

#[test]
fn shifted_enum_values_get_their_numbers_back() {
    let file = |values: &str| m3(&format!("E e = 1; enum E {{ A = 0; {values} }}"));
    assert_eq!(
        fixed(&file("B = 1; C = 2;"), &file("NEW = 1; B = 2; C = 3;"), "BACKWARD"),
        file("NEW = 4; B = 1; C = 2;")
    );
}

#[test]
fn a_message_that_moved_to_an_import_gets_no_twin() {
    let size = "message Size { int32 cm = 1; }";
    let new = proto3("import \"size.proto\"; message M { Size size = 1; }");
    let repo = Scratch::repo_with(&[("m.proto", &(m3("Size size = 1;") + size))]);
    repo.write_all(&[("m.proto", &new), ("size.proto", &proto3(size))]);
    let findings = repo.report(&["check"]).raw_findings();
    assert_eq!(findings.iter().map(|finding| finding["fix"].is_null()).collect::<Vec<_>>(), [true]);
}
