//! A container as a memory-mapped file with checksums.
//!
//! The file is checked in *blocks*, each when it is first read, so that opening a large file does
//! not read all of it.
//!
//! The sections come first, each aligned to 64 bytes. They are followed by a CRC-32 for each block,
//! a u64 start and end for each section, and a `Footer`. Everything is in little-endian memory
//! order.

use super::Damaged;
use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use memmap2::Mmap;
use shapekin_geometry::interrupt::checkpoint;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Larger blocks make a first query read more of the file; smaller ones make opening it slower.
const BLOCK_BYTES: usize = 1 << 13;
const ALIGNMENT: usize = 64;
const MAGIC: [u8; 8] = *b"shapekin";
/// The bytes written between two checkpoints. More delay Ctrl-C on a slow disk; fewer take more
/// system calls.
const BYTES_PER_WRITE: usize = 1 << 22;

/// The last bytes of a container, from which the rest is found.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Footer {
    magic: [u8; 8],
    body_length: u64,
    sections: u32,
    /// The CRC-32 of everything between the sections and the footer.
    checksum: u32,
}

/// Writes a container with these sections.
pub fn write(mut out: impl Write, sections: &[&[u8]]) -> io::Result<()> {
    let (mut checksums, mut spans) = (Vec::new(), Vec::new());
    let (mut block, mut written) = (crc32fast::Hasher::new(), 0);
    for section in sections {
        spans.push([written, written + section.len()].map(|at| at as u64));
        let padding = &[0; ALIGNMENT][..section.len().next_multiple_of(ALIGNMENT) - section.len()];
        for mut bytes in section.chunks(BYTES_PER_WRITE).chain([padding]) {
            checkpoint();
            out.write_all(bytes)?;
            while !bytes.is_empty() {
                let piece;
                (piece, bytes) =
                    bytes.split_at(bytes.len().min(BLOCK_BYTES - written % BLOCK_BYTES));
                block.update(piece);
                written += piece.len();
                if written.is_multiple_of(BLOCK_BYTES) {
                    checksums.push(std::mem::take(&mut block).finalize());
                }
            }
        }
    }
    if !written.is_multiple_of(BLOCK_BYTES) {
        checksums.push(block.finalize());
    }
    let tables: Vec<u8> = [cast_slice(&checksums), cast_slice(&spans)].concat();
    let footer = Footer {
        magic: MAGIC,
        body_length: written as u64,
        sections: sections.len() as u32,
        checksum: crc32fast::hash(&tables),
    };
    out.write_all(&tables)?;
    out.write_all(bytes_of(&footer))?;
    out.flush()
}

/// An open file.
pub struct MappedFile {
    bytes: Mmap,
    body_length: usize,
    /// The bytes of each section, which lie within the body.
    sections: Vec<Range<usize>>,
    /// For each block, whether its checksum has been verified.
    verified: Vec<AtomicBool>,
}

impl MappedFile {
    /// Checks the footer and the tables before it. The sections are checked as they are read.
    pub fn new(bytes: Mmap) -> Result<Self, Damaged> {
        let footer_start = bytes
            .len()
            .checked_sub(size_of::<Footer>())
            .ok_or(Damaged)?;
        let footer: Footer = bytemuck::pod_read_unaligned(&bytes[footer_start..]);
        let body_length = usize::try_from(footer.body_length).map_err(|_| Damaged)?;
        let tables = bytes.get(body_length..footer_start).ok_or(Damaged)?;
        let blocks = body_length.div_ceil(BLOCK_BYTES);
        if footer.magic != MAGIC
            || tables.len() != 4 * blocks + 16 * footer.sections as usize
            || crc32fast::hash(tables) != footer.checksum
        {
            return Err(Damaged);
        }
        let spans: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&tables[4 * blocks..]);
        let checked = |[start, end]: [u64; 2]| {
            let is_inside = start <= end && end <= footer.body_length;
            is_inside
                .then_some(start as usize..end as usize)
                .ok_or(Damaged)
        };
        Ok(Self {
            sections: spans.into_iter().map(checked).collect::<Result<_, _>>()?,
            verified: (0..blocks).map(|_| AtomicBool::new(false)).collect(),
            bytes,
            body_length,
        })
    }

    /// A section's bytes, which have not been verified.
    #[inline]
    pub fn section(&self, number: usize) -> Option<&[u8]> {
        Some(&self.bytes[self.sections.get(number)?.clone()])
    }

    /// Verifies the blocks that some bytes of a section lie in.
    #[inline]
    pub fn verify(&self, number: usize, bytes: Range<usize>) -> Result<(), Damaged> {
        let start = self.sections[number].start;
        for block in (start + bytes.start) / BLOCK_BYTES..(start + bytes.end).div_ceil(BLOCK_BYTES)
        {
            if !self.verified[block].load(Relaxed) {
                self.verify_block(block)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn verify_block(&self, block: usize) -> Result<(), Damaged> {
        checkpoint();
        let found = crc32fast::hash(
            &self.bytes[block * BLOCK_BYTES..self.body_length.min((block + 1) * BLOCK_BYTES)],
        );
        if self.bytes[self.body_length + 4 * block..][..4] != found.to_le_bytes() {
            return Err(Damaged);
        }
        self.verified[block].store(true, Relaxed);
        Ok(())
    }

    /// Copies the file as it is, so that any damage still shows in the copy.
    pub fn copy_to(&self, mut out: impl Write) -> io::Result<()> {
        for bytes in self.bytes.chunks(BYTES_PER_WRITE) {
            checkpoint();
            out.write_all(bytes)?;
        }
        out.flush()
    }
}
