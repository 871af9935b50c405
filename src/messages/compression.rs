//! The compression of container blocks, record batches and Glue payloads, with a bound on what comes out.

use std::fmt;
use std::io::Read;

use super::cursor::Cursor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Compression {
    None,
    Deflate,
    Zlib,
    Gzip,
    Bzip2,
    Xz,
    Zstd,
    Lz4,
    /// One block, then the CRC-32 of what it holds.
    AvroSnappy,
    /// Java's chunks, or librdkafka's one block.
    KafkaSnappy,
}

#[derive(Debug)]
pub(super) enum Failure {
    TooLarge { limit: usize },
    Corrupt(String),
}

const JAVA_SNAPPY_MAGIC: &[u8] = b"\x82SNAPPY\0";

/// Room for the dictionary of `xz -9`, which is 64 MiB.
const XZ_MEMORY_KIB: u32 = 128 << 10;

impl Compression {
    /// The uncompressed bytes, which are `packed` itself or the new content of `buffer`.
    pub(super) fn unpack<'a>(
        self,
        packed: &'a [u8],
        buffer: &'a mut Vec<u8>,
        limit: usize,
    ) -> Result<&'a [u8], Failure> {
        buffer.clear();
        match self {
            Self::None => return Ok(packed),
            Self::Deflate => drain(&mut flate2::bufread::DeflateDecoder::new(packed), buffer, limit)?,
            Self::Zlib => drain(&mut flate2::bufread::ZlibDecoder::new(packed), buffer, limit)?,
            Self::Gzip => drain(&mut flate2::bufread::MultiGzDecoder::new(packed), buffer, limit)?,
            Self::Bzip2 => drain(&mut bzip2::bufread::MultiBzDecoder::new(packed), buffer, limit)?,
            Self::Xz => drain(&mut lzma_rust2::XzReader::new_mem_limit(packed, true, XZ_MEMORY_KIB), buffer, limit)?,
            Self::Lz4 => drain(&mut lz4_flex::frame::FrameDecoder::new(packed), buffer, limit)?,
            Self::Zstd => zstd_frames(packed, buffer, limit)?,
            Self::AvroSnappy => avro_snappy(packed, buffer, limit)?,
            Self::KafkaSnappy => kafka_snappy(packed, buffer, limit)?,
        }
        Ok(buffer)
    }
}

fn drain(decoder: &mut dyn Read, buffer: &mut Vec<u8>, limit: usize) -> Result<(), Failure> {
    let room = limit - buffer.len();
    decoder.take(room as u64 + 1).read_to_end(buffer).map_err(corrupt)?;
    if buffer.len() > limit { Err(Failure::TooLarge { limit }) } else { Ok(()) }
}

fn zstd_frames(mut packed: &[u8], buffer: &mut Vec<u8>, limit: usize) -> Result<(), Failure> {
    while !packed.is_empty() {
        let mut frame = ruzstd::decoding::StreamingDecoder::new(&mut packed).map_err(corrupt)?;
        drain(&mut frame, buffer, limit)?;
    }
    Ok(())
}

fn avro_snappy(packed: &[u8], buffer: &mut Vec<u8>, limit: usize) -> Result<(), Failure> {
    let (block, checksum) = packed.split_last_chunk().ok_or_else(|| corrupt("the checksum is missing"))?;
    snappy_block(block, buffer, limit)?;
    if crc32fast::hash(buffer) != u32::from_be_bytes(*checksum) {
        return Err(corrupt("the checksum does not match"));
    }
    Ok(())
}

fn kafka_snappy(packed: &[u8], buffer: &mut Vec<u8>, limit: usize) -> Result<(), Failure> {
    let Some(after_magic) = packed.strip_prefix(JAVA_SNAPPY_MAGIC) else { return snappy_block(packed, buffer, limit) };
    let cut = || corrupt("a chunk is cut short");
    let mut chunks = Cursor::new(after_magic);
    let _versions = chunks.take(8).ok_or_else(cut)?;
    while !chunks.rest.is_empty() {
        let length = u32::from_be_bytes(chunks.array().ok_or_else(cut)?);
        snappy_block(chunks.take(length as usize).ok_or_else(cut)?, buffer, limit)?;
    }
    Ok(())
}

fn snappy_block(block: &[u8], buffer: &mut Vec<u8>, limit: usize) -> Result<(), Failure> {
    let start = buffer.len();
    let length = snap::raw::decompress_len(block).map_err(corrupt)?;
    if length > limit - start {
        return Err(Failure::TooLarge { limit });
    }
    // Snappy's best is 64 bytes from 3, so a larger claim is false and gets no memory.
    if length / 22 > block.len() {
        return Err(corrupt("a block claims more than it can hold"));
    }
    buffer.resize(start + length, 0);
    snap::raw::Decoder::new()
        .decompress(block, &mut buffer[start..])
        .map_err(corrupt)?;
    Ok(())
}

fn corrupt(reason: impl ToString) -> Failure {
    Failure::Corrupt(reason.to_string())
}

/// Goes on from the name of what was compressed: "a block".
impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge { limit } => write!(out, "unpacks to more than the limit of {} MiB", limit >> 20),
            Self::Corrupt(reason) => write!(out, "cannot be decompressed ({reason})"),
        }
    }
}
