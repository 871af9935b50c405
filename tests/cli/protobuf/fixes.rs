use super::{m2, m3, proto3};
use crate::support::{Run, compare, text};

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
fn a_removed_message_leaves_its_name_behind() {
    assert_eq!(
        fixed(&m3("message N { bool a = 1; }"), &m3("bool b = 1;"), "BACKWARD"),
        m3("bool b = 1; message N { option deprecated = true; reserved 1 to max; }")
    );
}
