//! Binary captures that hold values alone: `kcat -f '%R%s'`, and a file that is one message.

use super::sink::Sink;
use super::stream::Stream;
use crate::base::error::Result;
use crate::base::limits;

const TOMBSTONE: [u8; 4] = (-1_i32).to_be_bytes();

pub(super) fn read_length_prefixed(stream: &mut Stream<'_>, sink: &mut Sink<'_, '_>) -> Result<()> {
    while !stream.is_at_end()? {
        let Ok(prefix) = <[u8; 4]>::try_from(stream.peek(4)?) else {
            return sink.damaged(1, "the capture ends inside a length");
        };
        if prefix == TOMBSTONE {
            stream.take(4)?;
            sink.bare(None)?;
            continue;
        }
        let length = u32::from_be_bytes(prefix) as usize;
        if length > limits::MESSAGE_BYTES {
            return Err(stream.too_large("a message", limits::MESSAGE_BYTES));
        }
        let message = &stream.take(4 + length)?[4..];
        if message.len() < length {
            return sink.damaged(1, &format!("the capture ends after {} of its {length} bytes", message.len()));
        }
        sink.bare(Some(message))?;
    }
    Ok(())
}

/// Whether the lengths at the start lead from one message to the next. Confluent's prefix looks like a length too,
/// so one step proves nothing.
pub(super) fn is_length_prefixed(stream: &mut Stream<'_>) -> Result<bool> {
    const CONVINCING: usize = 4;
    const BEFORE_DAMAGE: usize = 2;
    const MOST_STEPS: usize = 10_000;
    let (mut at, mut messages) = (0, 0);
    for _ in 0..MOST_STEPS {
        let ahead = stream.peek(at + 4)?;
        if ahead.len() == at || messages == CONVINCING {
            return Ok(at > 0);
        }
        let Ok(prefix) = <[u8; 4]>::try_from(&ahead[at..]) else { return Ok(messages >= BEFORE_DAMAGE) };
        let length = if prefix == TOMBSTONE { 0 } else { u32::from_be_bytes(prefix) as usize };
        if length > limits::MESSAGE_BYTES || stream.peek(at + 4 + length)?.len() < at + 4 + length {
            return Ok(messages >= BEFORE_DAMAGE);
        }
        at += 4 + length;
        messages += usize::from(length > 0);
    }
    Ok(true)
}

pub(super) fn read_whole(stream: &mut Stream<'_>, sink: &mut Sink<'_, '_>) -> Result<()> {
    if stream.peek(limits::MESSAGE_BYTES + 1)?.len() > limits::MESSAGE_BYTES {
        return Err(stream.too_large("a message", limits::MESSAGE_BYTES));
    }
    sink.bare(Some(stream.buffered()))
}
