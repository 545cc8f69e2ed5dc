//! A numbered list of typed arrays, called *sections*, in memory or in a [`file`].
//!
//! A container is built in memory, and can be saved and mapped again. Both forms are read alike.

mod file;

use bytemuck::{Pod, cast_slice, try_cast_slice};
use file::MappedFile;
use memmap2::Mmap;
use std::io::{self, Write};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The error for a file whose bytes are not what was written.
#[derive(Debug, PartialEq)]
pub struct Damaged;

/// An array of any plain type.
pub trait Array: Send + Sync {
    fn bytes(&self) -> &[u8];
}

impl<T: Pod + Send + Sync> Array for Vec<T> {
    fn bytes(&self) -> &[u8] {
        cast_slice(self)
    }
}

/// The content of a section in memory.
pub fn array<T: Pod + Send + Sync>(items: Vec<T>) -> Box<dyn Array> {
    Box::new(items)
}

/// Makes room for `more` items in an array that may grow to hundreds of megabytes.
///
/// Each move of an array touches new memory, which is slow, while room that is never used costs
/// almost nothing. So a large array grows in a few big steps.
pub fn make_room<T>(items: &mut Vec<T>, more: usize) {
    const GROWTH: usize = 15;
    const MAX_SPARE_BYTES: usize = 1 << 28;
    if items.capacity() < items.len() + more {
        items.reserve(more + (GROWTH * items.len()).min(MAX_SPARE_BYTES / size_of::<T>()));
    }
}

/// A section whose type has been checked.
#[derive(Clone, Copy)]
pub struct Section<T> {
    number: usize,
    len: usize,
    item: PhantomData<T>,
}

impl<T> Section<T> {
    pub fn len(&self) -> usize {
        self.len
    }
}

enum Storage {
    Memory(Vec<Box<dyn Array>>),
    File(MappedFile),
}

pub struct Container {
    storage: Storage,
    damaged: AtomicBool,
}

impl Container {
    pub fn in_memory(sections: Vec<Box<dyn Array>>) -> Self {
        Self::new(Storage::Memory(sections))
    }

    pub fn mapped(bytes: Mmap) -> Result<Self, Damaged> {
        Ok(Self::new(Storage::File(MappedFile::new(bytes)?)))
    }

    fn new(storage: Storage) -> Self {
        Self {
            storage,
            damaged: AtomicBool::new(false),
        }
    }

    /// Writes the file that `mapped` reads.
    pub fn save(&self, out: impl Write) -> io::Result<()> {
        match &self.storage {
            Storage::Memory(sections) => file::write(
                out,
                &Vec::from_iter(sections.iter().map(|array| array.bytes())),
            ),
            Storage::File(file) => file.copy_to(out),
        }
    }

    /// Finds a section by its number, as an array of `T`.
    pub fn section<T: Pod>(&self, number: usize) -> Result<Section<T>, Damaged> {
        let items: &[T] = try_cast_slice(self.unverified(number)?).map_err(|_| Damaged)?;
        Ok(Section {
            number,
            len: items.len(),
            item: PhantomData,
        })
    }

    #[inline]
    fn unverified(&self, number: usize) -> Result<&[u8], Damaged> {
        match &self.storage {
            Storage::Memory(sections) => sections.get(number).map(|array| array.bytes()),
            Storage::File(file) => file.section(number),
        }
        .ok_or(Damaged)
    }

    /// Some items of a section. Those in a file are verified first.
    #[inline]
    pub fn get<T: Pod>(&self, section: &Section<T>, items: Range<usize>) -> Result<&[T], Damaged> {
        if items.start > items.end || items.end > section.len {
            return Err(self.mark_damaged());
        }
        let bytes = items.start * size_of::<T>()..items.end * size_of::<T>();
        if let Storage::File(file) = &self.storage {
            file.verify(section.number, bytes.clone())
                .map_err(|_| self.mark_damaged())?;
        }
        Ok(cast_slice(&self.unverified(section.number)?[bytes]))
    }

    #[inline]
    pub fn one<T: Pod>(&self, section: &Section<T>, item: usize) -> Result<&T, Damaged> {
        Ok(&self.get(section, item..item + 1)?[0])
    }

    pub fn all<T: Pod>(&self, section: &Section<T>) -> Result<&[T], Damaged> {
        self.get(section, 0..section.len)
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
}
