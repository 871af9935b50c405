//! Tells a capture's kind from its first bytes, and refuses the kinds that lose bytes or hide where messages end.
//!
//! It reads no further than it must, so that a pipe from a live topic starts to flow with its first message.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;

use super::lines::Spelling;
use super::stream::{BYTE_ORDER_MARK, Stream};
use super::{CaptureKind, SAFE_CAPTURE, container, framed, json, segment};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::messages::text::is_binary;

/// How much of a text is looked at, besides its first line.
const WINDOW: usize = 4 << 10;

/// The names of one JSON object's members.
struct Keys(BTreeMap<String, IgnoredAny>);

pub(super) fn kind(stream: &mut Stream<'_>, is_example: bool, expects_json: bool) -> Result<CaptureKind> {
    match stream.peek(4)? {
        container::MAGIC => return Ok(CaptureKind::Container),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
            let help = "PowerShell's `>` does that, and spoils binary messages; redirect with cmd or PowerShell 7.4, \
                        or save text as UTF-8";
            return Err(stream.refuse("is saved as UTF-16").help(help));
        }
        [0x1F, 0x8B, 0x08, _] => return Err(compressed(stream, "gzip")),
        [0x28, 0xB5, 0x2F, 0xFD] => return Err(compressed(stream, "zstd")),
        b"\xFD7zX" => return Err(compressed(stream, "xz")),
        b"PK\x03\x04" => return Err(stream.refuse("is a zip archive").help("unpack it, and name the folder")),
        _ => {}
    }
    // A length prefix of -1 is a tombstone.
    if is_binary(window(stream)) || stream.buffered().starts_with(&[0xFF; 4]) {
        return binary_kind(stream, is_example);
    }
    let mark = if stream.buffered().starts_with(BYTE_ORDER_MARK) {
        BYTE_ORDER_MARK.len()
    } else {
        0
    };
    let start = json::after_blanks(stream, mark)?;
    let first_line_end = stream.line_end(start)?;
    if is_binary(window(stream)) {
        return binary_kind(stream, is_example);
    }
    stream.take(mark)?;
    text_kind(stream, first_line_end - mark, is_example, expects_json)
}

fn compressed(stream: &Stream<'_>, tool: &str) -> Error {
    stream
        .refuse(format!("is compressed with {tool}"))
        .help(format!("pipe it through `{tool} -dc`, and name `-`"))
}

fn window<'a>(stream: &'a Stream<'_>) -> &'a [u8] {
    let buffered = stream.buffered();
    &buffered[..buffered.len().min(WINDOW)]
}

fn binary_kind(stream: &mut Stream<'_>, is_example: bool) -> Result<CaptureKind> {
    if segment::is_segment(stream)? {
        return Ok(CaptureKind::Segment);
    }
    if framed::is_length_prefixed(stream)? {
        return Ok(CaptureKind::LengthPrefixed);
    }
    if is_one_message(stream.peek(limits::MESSAGE_BYTES + 1)?, is_example) {
        return Ok(CaptureKind::Raw);
    }
    Err(unframed(stream))
}

/// kcat and the console consumer put a line break after each message, and binary messages hold that byte too.
fn is_one_message(bytes: &[u8], is_example: bool) -> bool {
    let holds = |part: &[u8]| memchr::memmem::find(bytes, part).is_some();
    let later_messages: [&[u8]; 4] = [b"\n\0\0\0", b"\n\0\0\x01", b"\n\x03\0", b"\n\x03\x05"];
    let has_prefix = matches!(bytes, [0, 0, ..] | [3, 0 | 5, ..]);
    // Only a prefix would show where a second message starts.
    let may_be_lines = bytes.ends_with(b"\n") && (!(has_prefix || is_example) || holds(b"\nnull\n"));
    bytes.len() <= limits::MESSAGE_BYTES && !may_be_lines && !later_messages.into_iter().any(holds)
}

fn unframed(stream: &Stream<'_>) -> Error {
    stream
        .refuse("looks like messages with line breaks between them, which cannot be split: messages hold that byte too")
        .help(format!("capture them with `{SAFE_CAPTURE}`\nif the file is one message, pass `--capture raw`"))
}

fn text_kind(
    stream: &mut Stream<'_>,
    first_line_end: usize,
    is_example: bool,
    expects_json: bool,
) -> Result<CaptureKind> {
    let start = json::after_blanks(stream, 0)?;
    if stream.buffered().get(start) == Some(&b'[') {
        return array_kind(stream, start, is_example);
    }
    if json::is_indented(stream)? {
        let end = json::value_end(stream, start)?;
        return match Keys::of(&stream.buffered()[start..end]) {
            Some(keys) if keys.are_kcat() => Err(stream
                .refuse("is the output of `kcat -J` after a tool such as jq, which changes the bytes of messages")
                .help(format!("use the output of `{SAFE_CAPTURE}` as it is"))),
            Some(keys) => object_kind(&keys, &stream.buffered()[start..end], stream),
            None => Ok(CaptureKind::Json),
        };
    }
    // The first line may be cut, or be a remark, so the whole lines that came with it have a say.
    let buffered = stream.buffered();
    let more = &buffered[first_line_end..buffered.len().min(first_line_end + WINDOW)];
    let end = first_line_end + memchr::memrchr2(b'\n', b'\r', more).unwrap_or(0);
    let lines: Vec<&[u8]> = buffered[..end]
        .split(|byte| matches!(byte, b'\n' | b'\r'))
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty() && *line != b"null")
        .collect();
    if let Some((keys, line)) = lines.iter().find_map(|line| Some((Keys::of(line)?, line))) {
        return object_kind(&keys, line, stream);
    }
    let is_json = |line: &&[u8]| serde_json::from_slice::<IgnoredAny>(line).is_ok();
    let is_hex = |line: &&[u8]| Spelling::Hex.parse(line).is_some();
    match lines.first() {
        Some([b'%', b' ', ..]) => Ok(CaptureKind::Kcat),
        Some(line) if line.starts_with(b"version https://git-lfs") => Err(stream
            .refuse("is a Git LFS pointer, not the capture")
            .help("fetch it with `git lfs pull`")),
        None | Some([b'{' | b'"', ..]) => Ok(CaptureKind::Json),
        // Numbers or booleans.
        Some(_) if lines.iter().all(is_json) && (expects_json || !lines.iter().all(is_hex)) => Ok(CaptureKind::Json),
        Some(_) => spelled_kind(&lines, stream),
    }
}

fn object_kind(keys: &Keys, text: &[u8], stream: &Stream<'_>) -> Result<CaptureKind> {
    let holds = |part: &str| memchr::memmem::find(text, part.as_bytes()).is_some();
    if keys.are_kcat() {
        return Ok(CaptureKind::Kcat);
    }
    if keys.include(&["eventSource", "records"]) || (keys.include(&["Records"]) && holds("\"kinesis\"")) {
        return Ok(CaptureKind::Lambda);
    }
    let plain_json = "if these are the messages themselves, pass `--capture json`";
    if keys.include(&["topic", "partition", "offset", "timestamp"]) && keys.are_among(&RPK_KEYS) {
        return Err(stream
            .refuse("is the JSON output of `rpk topic consume`, which loses bytes that are not UTF-8")
            .help(format!("capture with `rpk topic consume TOPIC -f '%p %o %v{{base64}}\\n'`\n{plain_json}")));
    }
    if keys.include(&["Partition", "Offset", "Value"]) {
        return Err(stream
            .refuse("is the JSON output of `kafkactl consume`, which does not mark which values are base64")
            .help(format!("capture with `kafkactl consume TOPIC --value-encoding=base64`\n{plain_json}")));
    }
    Ok(CaptureKind::Json)
}

const RPK_KEYS: [&str; 7] = ["topic", "key", "value", "headers", "timestamp", "partition", "offset"];

fn array_kind(stream: &mut Stream<'_>, start: usize, is_example: bool) -> Result<CaptureKind> {
    let item_start = json::after_blanks(stream, start + 1)?;
    if stream.buffered().get(item_start) != Some(&b'{') {
        return Ok(CaptureKind::Json);
    }
    let item_end = json::value_end(stream, item_start)?;
    let keys = Keys::of(&stream.buffered()[item_start..item_end]);
    if keys.is_some_and(|keys| keys.include(&["partition", "offset", "key", "value"])) {
        return Ok(CaptureKind::RestProxy);
    }
    if is_example || has_second_value(stream, start) {
        return Ok(CaptureKind::Json);
    }
    Err(stream
        .refuse("is one JSON array of objects, which may be one message or a list of them")
        .help("pass `--capture json-array` if each item is a message, or `--capture json` if the whole array is"))
}

/// An array that is too large for a message has none after it that counts.
fn has_second_value(stream: &mut Stream<'_>, start: usize) -> bool {
    let next = json::value_end(stream, start).and_then(|end| json::after_blanks(stream, end));
    next.is_ok_and(|next| next < stream.buffered().len())
}

fn spelled_kind(lines: &[&[u8]], stream: &Stream<'_>) -> Result<CaptureKind> {
    let parsed = |spelling: Spelling| lines.iter().filter(|line| spelling.parse(line).is_some()).count();
    let (in_hex, in_base64) = (parsed(Spelling::Hex), parsed(Spelling::Base64));
    // Hexadecimal digits are base64 too. Confluent's prefix in base64 starts with what could be hexadecimal.
    let is_hex = in_hex >= in_base64 && !lines[0].starts_with(b"AAAA");
    let (kind, name, wrap_widths, lines_read) = if is_hex {
        (CaptureKind::Hex, "hex", &[60][..], in_hex)
    } else {
        (CaptureKind::Base64, "base64", &[64, 76][..], in_base64)
    };
    if 2 * lines_read < lines.len() {
        return Err(stream.refuse("is text, but not JSON, base64 or hexadecimal").help(format!(
            "capture messages with `{SAFE_CAPTURE}`\nif the file is one message, pass `--capture raw`"
        )));
    }
    if let [first, second, ..] = lines
        && wrap_widths.contains(&first.len())
        && second.len() <= first.len()
        && !second.starts_with(&first[..2])
    {
        return Err(stream
            .refuse(format!("looks like one message in {name} that is wrapped over lines"))
            .help(format!(
                "write each message on one line, as `base64 -w0` and `xxd -p -c0` do\n\
             if each line is a message, pass `--capture {name}`"
            )));
    }
    Ok(kind)
}

impl Keys {
    /// Values are skipped unread, so kcat's raw bytes do no harm.
    fn of(text: &[u8]) -> Option<Self> {
        serde_json::from_slice(text).ok().map(Self)
    }

    fn include(&self, names: &[&str]) -> bool {
        names.iter().all(|name| self.0.contains_key(*name))
    }

    fn are_among(&self, names: &[&str]) -> bool {
        self.0.keys().all(|key| names.contains(&key.as_str()))
    }

    fn are_kcat(&self) -> bool {
        self.include(&["topic", "partition", "offset", "payload"])
    }
}
