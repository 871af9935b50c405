//! A yardstick for `bench/replay.py`: reads a container file with apache-avro and a reader schema, and prints how
//! many messages it held.

use std::error::Error;
use std::fs::{self, File};
use std::io::BufReader;

use apache_avro::{Reader, Schema};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [schema, container] = &arguments[..] else { return Err("give a reader schema and a container file".into()) };
    let schema = Schema::parse_str(&fs::read_to_string(schema)?)?;
    let mut messages = 0;
    for message in Reader::builder(BufReader::new(File::open(container)?))
        .reader_schema(&schema)
        .build()?
    {
        std::hint::black_box(message?);
        messages += 1;
    }
    println!("{messages}");
    Ok(())
}
