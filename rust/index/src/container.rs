//! A memory-mapped file of typed arrays, called *sections*, with checksums.
//!
//! The file is checked in *blocks*, each when it is first read, so that opening a large file does
//! not read all of it.
//!
//! The sections come first, each aligned to 64 bytes. They are followed by a CRC-32 for each block,
//! a u64 start and end for each section, and a `Footer`. Everything is in little-endian memory
//! order.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use memmap2::{Mmap, MmapMut};
use shapekin_geometry::interrupt::checkpoint;
use std::io::{self, Write};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Larger blocks make a first query read more of the file; smaller ones make opening it slower.
const BLOCK_BYTES: usize = 1 << 13;
const ALIGNMENT: usize = 64;
const MAGIC: [u8; 8] = *b"shapekin";
/// The bytes written between two checkpoints. More delay Ctrl-C on a slow disk; fewer take more
/// system calls.
pub const BYTES_PER_WRITE: usize = 1 << 22;

/// The error for a file whose bytes are not what was written.
#[derive(Debug, PartialEq)]
pub struct Damaged;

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

/// The bytes that `write` would write, in an anonymous mapping. A database in memory thus takes the
/// same path as one on disk.
pub fn in_memory(sections: &[&[u8]]) -> io::Result<Mmap> {
    let body: usize = sections
        .iter()
        .map(|bytes| bytes.len().next_multiple_of(ALIGNMENT))
        .sum();
    let tables = 4 * body.div_ceil(BLOCK_BYTES) + 16 * sections.len();
    let mut memory = MmapMut::map_anon(body + tables + size_of::<Footer>())?;
    write(&mut memory[..], sections)?;
    memory.make_read_only()
}

/// Where one section lies in its container.
#[derive(Clone, Copy)]
pub struct Section<T> {
    start: usize,
    len: usize,
    item: PhantomData<T>,
}

impl<T> Section<T> {
    pub fn len(&self) -> usize {
        self.len
    }
}

/// An open container.
pub struct Container {
    bytes: Mmap,
    body_length: usize,
    sections: Vec<[u64; 2]>,
    /// For each block, whether its checksum has been verified.
    verified: Vec<AtomicBool>,
    damaged: AtomicBool,
}

impl Container {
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
        Ok(Self {
            sections: bytemuck::pod_collect_to_vec(&tables[4 * blocks..]),
            verified: (0..blocks).map(|_| AtomicBool::new(false)).collect(),
            damaged: AtomicBool::new(false),
            bytes,
            body_length,
        })
    }

    /// Finds a section by its number, as an array of `T`.
    pub fn section<T: Pod>(&self, number: usize) -> Result<Section<T>, Damaged> {
        let [start, end] = self
            .sections
            .get(number)
            .ok_or(Damaged)?
            .map(|at| at as usize);
        let bytes = self.bytes[..self.body_length]
            .get(start..end)
            .ok_or(Damaged)?;
        let items: &[T] = bytemuck::try_cast_slice(bytes).map_err(|_| Damaged)?;
        Ok(Section {
            start,
            len: items.len(),
            item: PhantomData,
        })
    }

    /// Some items of a section, after verifying the blocks that they lie in.
    #[inline]
    pub fn get<T: Pod>(&self, section: &Section<T>, items: Range<usize>) -> Result<&[T], Damaged> {
        if items.start > items.end || items.end > section.len {
            return Err(self.mark_damaged());
        }
        let [start, end] =
            [items.start, items.end].map(|item| section.start + item * size_of::<T>());
        for block in start / BLOCK_BYTES..end.div_ceil(BLOCK_BYTES) {
            if !self.verified[block].load(Relaxed) {
                self.verify(block)?;
            }
        }
        Ok(cast_slice(&self.bytes[start..end]))
    }

    #[inline]
    pub fn one<T: Pod>(&self, section: &Section<T>, item: usize) -> Result<&T, Damaged> {
        Ok(&self.get(section, item..item + 1)?[0])
    }

    pub fn all<T: Pod>(&self, section: &Section<T>) -> Result<&[T], Damaged> {
        self.get(section, 0..section.len)
    }

    #[cold]
    fn verify(&self, block: usize) -> Result<(), Damaged> {
        checkpoint();
        let found = crc32fast::hash(
            &self.bytes[block * BLOCK_BYTES..self.body_length.min((block + 1) * BLOCK_BYTES)],
        );
        if self.bytes[self.body_length + 4 * block..][..4] != found.to_le_bytes() {
            return Err(self.mark_damaged());
        }
        self.verified[block].store(true, Relaxed);
        Ok(())
    }

    #[cold]
    fn mark_damaged(&self) -> Damaged {
        self.damaged.store(true, Relaxed);
        Damaged
    }

    /// Whether any read so far has met damage.
    pub fn is_damaged(&self) -> bool {
        self.damaged.load(Relaxed)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}
