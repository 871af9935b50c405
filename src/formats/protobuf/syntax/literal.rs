//! The values of numbers, strings and names as they are written in a file.

use super::lexer::{Kind, Lexer};

/// An integer as protoc reads it: hexadecimal after `0x`, octal after `0`.
pub(crate) fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = match text.strip_prefix('-') {
        Some(digits) => (-1, digits.trim_start()),
        None => (1, text),
    };
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| sign * i128::from(value))
}

/// The bytes of one quoted string, or of several side by side.
pub(crate) fn bytes(text: &str) -> Vec<u8> {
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

pub(crate) fn string(text: &str) -> String {
    String::from_utf8_lossy(&bytes(text)).into_owned()
}

/// `orderId` for `order_id`, as protoc derives names.
pub(crate) fn camel_case(name: &str) -> String {
    let mut converted = String::with_capacity(name.len());
    let mut after_underscore = false;
    for letter in name.chars() {
        if letter != '_' {
            converted.push(if after_underscore { letter.to_ascii_uppercase() } else { letter });
        }
        after_underscore = letter == '_';
    }
    converted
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
        b'a' => (0x07, tail),
        b'b' => (0x08, tail),
        b't' => (0x09, tail),
        b'n' => (0x0a, tail),
        b'v' => (0x0b, tail),
        b'f' => (0x0c, tail),
        b'r' => (0x0d, tail),
        _ => (u32::from(*letter), tail),
    };
    value.push(code as u8);
    rest
}

fn digits(text: &[u8], radix: u32, most: usize) -> (u32, &[u8]) {
    let values = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (code, length) = values.fold((0, 0), |(code, length), digit| (code * radix + digit, length + 1));
    (code, &text[length..])
}
