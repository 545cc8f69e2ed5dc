//! An immutable slice of the index: everything a search needs about a run of catalog rows.

use crate::container::{self, Container, Damaged, Section};
use crate::frame::{Frame, Framed};
use crate::partial::{Postings, PostingsBuilder, shape_outlines};
use crate::shortlist::Sketches;
use bytemuck::cast_slice;
use memmap2::Mmap;
use rayon::prelude::*;
use shapekin_matcher::context::{Descriptor, Sketch};
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

/// Raise this with any change to what a segment holds. Older segments are then rebuilt.
pub const DESCRIPTOR_VERSION: u32 = 8;

pub struct Segment {
    container: Container,
    rows: Section<i64>,
    frames: Section<Frame>,
    descriptors: Section<Descriptor>,
    sketches: Sketches,
    postings: Postings,
}

impl Segment {
    /// Maps a file. The inner error is for one that is damaged, outdated or has another stamp.
    pub fn open(path: &Path, stamp: &[u8]) -> io::Result<Result<Self, Damaged>> {
        // SAFETY: segment files are written under another name, and never changed once renamed.
        let bytes = unsafe { Mmap::map(&File::open(path)?)? };
        Ok(Self::new(bytes, stamp))
    }

    fn new(bytes: Mmap, stamp: &[u8]) -> Result<Self, Damaged> {
        let container = Container::new(bytes)?;
        if container.all::<u8>(&container.section(0)?)? != versioned(stamp) {
            return Err(Damaged);
        }
        Ok(Self {
            rows: container.section(1)?,
            frames: container.section(2)?,
            descriptors: container.section(3)?,
            sketches: Sketches::new(&container, 4)?,
            postings: Postings::new(&container, 8)?,
            container,
        })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_damaged(&self) -> bool {
        self.container.is_damaged()
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        std::fs::write(path, self.container.bytes())
    }

    /// The catalog's row of each shape, rising.
    pub fn rows(&self) -> Result<&[i64], Damaged> {
        self.container.all(&self.rows)
    }

    pub fn frames(&self) -> Result<&[Frame], Damaged> {
        self.container.all(&self.frames)
    }

    pub(crate) fn frame(&self, shape: usize) -> Result<Frame, Damaged> {
        self.container.one(&self.frames, shape).copied()
    }

    pub(crate) fn sketches(&self) -> (&Container, &Sketches) {
        (&self.container, &self.sketches)
    }

    pub(crate) fn postings(&self) -> (&Container, &Postings) {
        (&self.container, &self.postings)
    }

    pub(crate) fn descriptor(&self, shape: usize) -> Result<&Descriptor, Damaged> {
        self.container.one(&self.descriptors, shape)
    }
}

fn versioned(stamp: &[u8]) -> Vec<u8> {
    [&DESCRIPTOR_VERSION.to_le_bytes(), stamp].concat()
}

/// Collects shapes in rising order of row, from the catalog or from other segments.
#[derive(Default)]
pub struct SegmentBuilder {
    rows: Vec<i64>,
    frames: Vec<Frame>,
    sketches: Vec<Sketch>,
    descriptors: Vec<Descriptor>,
    postings: PostingsBuilder,
}

impl SegmentBuilder {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn add_shapes(&mut self, rows: &[i64], shapes: &[Framed]) {
        let describe = |framed: &Framed| {
            let main = Descriptor::standardise(&framed.shape);
            let descriptor = Descriptor::new(&framed.shape, &main);
            (
                framed.frame(&main),
                Sketch::new(&descriptor),
                descriptor,
                shape_outlines(&framed.shape, &main),
            )
        };
        self.rows.extend(rows);
        for (frame, sketch, descriptor, outlines) in
            shapes.par_iter().map(describe).collect::<Vec<_>>()
        {
            self.frames.push(frame);
            self.sketches.push(sketch);
            self.descriptors.push(descriptor);
            self.postings.add_shape(&outlines);
        }
        self.postings.file_parts();
    }

    /// Copies these shapes of `segment`.
    pub fn add_segment(&mut self, segment: &Segment, shapes: &[usize]) -> Result<(), Damaged> {
        for &shape in shapes {
            self.rows
                .push(*segment.container.one(&segment.rows, shape)?);
            self.frames.push(segment.frame(shape)?);
            self.sketches.push(Sketch::new(segment.descriptor(shape)?));
            self.descriptors.push(*segment.descriptor(shape)?);
            self.postings
                .add_shape(&segment.postings.outlines(&segment.container, shape)?);
        }
        self.postings.file_parts();
        Ok(())
    }

    pub fn write(&mut self, path: &Path, stamp: &[u8]) -> io::Result<()> {
        self.with_sections(stamp, |sections| {
            container::write(BufWriter::new(File::create(path)?), sections)
        })
    }

    pub fn in_memory(&mut self, stamp: &[u8]) -> io::Result<Segment> {
        let bytes = self.with_sections(stamp, container::in_memory)?;
        Ok(Segment::new(bytes, stamp).expect("a segment just built is whole"))
    }

    fn with_sections<T>(&mut self, stamp: &[u8], consume: impl FnOnce(&[&[u8]]) -> T) -> T {
        let whole = [
            &versioned(stamp),
            cast_slice(&self.rows),
            cast_slice(&self.frames),
            cast_slice(&self.descriptors),
        ];
        Sketches::with_sections(&self.sketches, |sketches| {
            self.postings
                .with_sections(|parts| consume(&[&whole, sketches, parts].concat()))
        })
    }
}
