//! What is quicker to test without the binary: the codec, laws, damaged input in bulk, and printed texts.

mod codec;
mod damage;
mod generate;
mod laws;
mod outside;
mod texts;

use super::Schema;
use super::model::MessageRef;
use crate::base::finding::Finding;
use crate::base::{Profile, RelPath, Source};
use crate::formats::in_memory::Files;
use crate::formats::traits::{Request, SchemaFormat};

/// The first file is the main one.
fn load_under(profile: Profile, files: &[(&str, &str)]) -> Result<Schema, Vec<Finding>> {
    let sources = files
        .iter()
        .map(|(path, text)| Source::new(RelPath::new(path), (*text).to_owned()));
    let files = Files(sources.collect());
    Schema::load(&Request { main: &files.0[0], member: None, lookup: &files, stored: false, profile })
}

fn load(files: &[(&str, &str)]) -> Schema {
    load_under(Profile::default(), files).unwrap_or_else(|problems| panic!("{problems:#?}"))
}

fn load_one(text: &str) -> Schema {
    load(&[("order.proto", text)])
}

fn first_message(schema: &Schema) -> MessageRef<'_> {
    schema.top_level().next().unwrap()
}

fn proto2(body: &str) -> String {
    format!("syntax = \"proto2\";\n{body}\n")
}

fn proto3(body: &str) -> String {
    format!("syntax = \"proto3\";\n{body}\n")
}

const RICH: &str = r#"syntax = "proto2";
package shop.v1; // é
import "google/protobuf/timestamp.proto";
import "confluent/meta.proto";
option java_package = "com." 'shop';
message Order {
  option (confluent.message_meta) = { doc: "an \x6frder" tags: [ "a", "b" ] params { key: "k" value: "v" } };
  required string id = 1 [default = "é\n", json_name = "ID"]; /* unique */
  optional sint64 amount = 0x2 [default = -3];
  repeated float weights = 3 [packed = true];
  map<int32, Line> lines = 4;
  oneof payment { bytes card = 5; .shop.v1.Order parent = 6; }
  optional group Audit = 7 { optional google.protobuf.Timestamp at = 1; }
  optional Status status = 8 [default = PAID];
  message Line { required bool gift = 1; optional double price = 2 [default = 1e-3]; }
  reserved 9, 20 to 30;
  reserved "note";
  extensions 100 to max;
}
enum Status { OPEN = 0; PAID = 1; VOID = -1; reserved 5 to 7; }
extend Order { optional fixed32 trace = 100; }
service Orders { rpc Place (stream Order) returns (Order) { option deprecated = true; } }
"#;
