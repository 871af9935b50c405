//! The values of numbers and strings as they are written in a file.

use super::lexer::{Kind, Lexer};

/// An integer as protoc reads it: hexadecimal after `0x`, octal after `0`.
pub(in crate::formats::protobuf) fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits.trim_start()));
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| sign * i128::from(value))
}

/// The bytes of one quoted string, or of several side by side.
pub(in crate::formats::protobuf) fn bytes(text: &str) -> Vec<u8> {
    let mut value = Vec::with_capacity(text.len());
    for (_, quoted) in Lexer::new(text).filter(|(kind, _)| *kind == Kind::Text) {
        let mut rest = &quoted.as_bytes()[1..quoted.len() - 1];
        while let [first, tail @ ..] = rest {
            rest = if *first == b'\\' {
                unescape(tail, &mut value)
            } else {
                value.push(*first);
                tail
            };
        }
    }
    value
}

pub(in crate::formats::protobuf) fn string(text: &str) -> String {
    String::from_utf8_lossy(&bytes(text)).into_owned()
}

/// Appends the escape that `text` starts with, after its backslash, and returns the rest.
fn unescape<'a>(text: &'a [u8], value: &mut Vec<u8>) -> &'a [u8] {
    let [letter, tail @ ..] = text else { return text };
    let (code, rest) = match letter {
        b'0'..=b'7' => digits(text, 8, 3),
        b'x' | b'X' => digits(tail, 16, 2),
        b'u' | b'U' => {
            let (code, rest) = digits(tail, 16, if *letter == b'u' { 4 } else { 8 });
            value.extend(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().bytes());
            return rest;
        }
        // The control characters from 7 to 13, in order.
        _ => (
            b"abtnvfr"
                .iter()
                .zip(7..)
                .find(|(own, _)| *own == letter)
                .map_or((*letter).into(), |hit| hit.1),
            tail,
        ),
    };
    value.push(code as u8);
    rest
}

fn digits(text: &[u8], radix: u32, most: usize) -> (u32, &[u8]) {
    let values = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (code, length) = values.fold((0, 0), |(code, length), digit| (code * radix + digit, length + 1));
    (code, &text[length..])
}
