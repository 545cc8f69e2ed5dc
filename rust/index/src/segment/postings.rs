//! A segment's inverted index of parts: its compact outlines, and their parts filed by cell of the
//! codebook.
//!
//! Parts are stored in order of cell, in blocks of 64. Within a cell they are ordered by median
//! splits, so a crowded cell becomes many tight blocks, among which a search can choose by their
//! means. Parts, cells and twins are defined in [`shapekin_matcher::fragment`].

use super::median_split::sort_into_groups;
use crate::container::{Array, Container, Damaged, Section, array, make_room};
use bytemuck::{Pod, Zeroable};
use fearless_simd::dispatch;
use num_complex::Complex32;
use rayon::prelude::*;
use shapekin_geometry::fast_angle;
use shapekin_geometry::interrupt::checkpoint;
use shapekin_geometry::simd::vector_level;
use shapekin_matcher::fragment::{
    CELLS, CODE_BYTES, CODEBOOK, CodeBlock, CosineCode, LANES, StoredOutline, Vertex, stored_parts,
};
use std::array::from_fn;
use std::collections::HashMap;
use std::f32::consts::TAU;

/// One contour of a stored shape, as it lies in the file. Most fields are those of `StoredOutline`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct OutlineRecord {
    pub twin_key: u64,
    /// The shape's number in the segment.
    pub shape: u32,
    /// The next record with the same outline, or 0 if there is none. Only the first of such twins
    /// has its parts filed.
    pub next_twin: u32,
    pub first_vertex: u32,
    pub vertices: u16,
    pub closed: u16,
    /// Turns and scales the outline into the shape's coordinates, in units of the shape's radius.
    pub factor: Complex32,
    /// Where the outline's centre lies from the main contour's, in the same units.
    pub offset: Complex32,
    /// The outline's length, in units of the shape's radius.
    pub length: f32,
    padding: u32,
}

/// Which part of which record a code belongs to.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PartOwner {
    pub record: u32,
    pub part: u16,
    /// The part's direction in the shape's coordinates, in 256ths of a turn.
    pub heading: u8,
}

/// The angle of a direction, in 256ths of a turn.
#[inline(always)]
pub fn heading_byte(direction: Complex32) -> u8 {
    (fast_angle(direction) * (256.0 / TAU) + 256.5) as i32 as u8
}

/// The sections that hold the inverted index.
pub struct Postings {
    /// Each shape's first record, followed by the total number of records.
    pub first_records: Section<u32>,
    pub records: Section<OutlineRecord>,
    pub vertices: Section<Vertex>,
    /// Each cell's first part, followed by the total number of parts.
    pub first_parts: Section<u32>,
    pub blocks: Section<CodeBlock>,
    pub owners: Section<[PartOwner; LANES]>,
    /// The mean code of each block. The means are themselves stored in blocks.
    pub means: Section<CodeBlock>,
}

impl Postings {
    pub fn new(container: &Container, first_section: usize) -> Result<Self, Damaged> {
        Ok(Self {
            first_records: container.section(first_section)?,
            records: container.section(first_section + 1)?,
            vertices: container.section(first_section + 2)?,
            first_parts: container.section(first_section + 3)?,
            blocks: container.section(first_section + 4)?,
            owners: container.section(first_section + 5)?,
            means: container.section(first_section + 6)?,
        })
    }

    /// The outline of the record with this number.
    pub fn outline<'a>(
        &self,
        container: &'a Container,
        number: usize,
    ) -> Result<StoredOutline<'a>, Damaged> {
        let record = *container.one(&self.records, number)?;
        let first = record.first_vertex as usize;
        let vertices =
            container.get(&self.vertices, first..first + usize::from(record.vertices))?;
        Ok(StoredOutline {
            vertices: vertices.into(),
            closed: record.closed != 0,
            factor: record.factor,
            offset: record.offset,
            length: record.length,
            twin_key: record.twin_key,
        })
    }

    /// The outline of each of a shape's contours.
    pub fn outlines<'a>(
        &self,
        container: &'a Container,
        shape: usize,
    ) -> Result<Vec<StoredOutline<'a>>, Damaged> {
        let span = container.get(&self.first_records, shape..shape + 2)?;
        (span[0]..span[1])
            .map(|number| self.outline(container, number as usize))
            .collect()
    }
}

/// One entry of the inverted index.
type Posting = (CosineCode, PartOwner);

/// Collects the outlines of a new segment, and files their parts by cell.
pub struct PostingsBuilder {
    first_records: Vec<u32>,
    records: Vec<OutlineRecord>,
    vertices: Vec<Vertex>,
    /// For each twin key, the latest record that has it.
    latest_twins: HashMap<u64, u32>,
    /// Records whose parts are still to be filed.
    unfiled: Vec<u32>,
    cells: Vec<Vec<Posting>>,
}

impl Default for PostingsBuilder {
    fn default() -> Self {
        Self {
            first_records: vec![0],
            records: Vec::new(),
            vertices: Vec::new(),
            latest_twins: HashMap::new(),
            unfiled: Vec::new(),
            cells: vec![Vec::new(); CELLS],
        }
    }
}

impl PostingsBuilder {
    /// Adds the next shape's outlines. Their parts are filed by the next call of `file_parts`.
    pub fn add_shape(&mut self, outlines: &[StoredOutline]) {
        for outline in outlines {
            let (number, vertices) = (self.records.len() as u32, &outline.vertices[..]);
            let earlier = self.latest_twins.insert(outline.twin_key, number);
            match earlier.map(|earlier| &mut self.records[earlier as usize]) {
                Some(twin) => twin.next_twin = number,
                None => self.unfiled.push(number),
            }
            self.records.push(OutlineRecord {
                shape: self.first_records.len() as u32 - 1,
                next_twin: 0,
                first_vertex: self.vertices.len() as u32,
                vertices: vertices.len() as u16,
                twin_key: outline.twin_key,
                closed: outline.closed.into(),
                factor: outline.factor,
                offset: outline.offset,
                length: outline.length,
                padding: 0,
            });
            make_room(&mut self.vertices, vertices.len());
            self.vertices.extend(vertices);
        }
        self.first_records.push(self.records.len() as u32);
    }

    /// Files the parts of the shapes added so far, on all threads.
    pub fn file_parts(&mut self) {
        let entries = |&number: &u32| {
            checkpoint();
            let record = &self.records[number as usize];
            let vertices = &self.vertices[record.first_vertex as usize..][..record.vertices.into()];
            let parts = stored_parts(vertices, record.closed != 0);
            let mut entries = Vec::with_capacity(parts.len());
            dispatch!(vector_level(), simd => for (i, part) in parts.iter().enumerate() {
                let heading = heading_byte(part.heading * record.factor);
                let owner = PartOwner { record: number, part: i as u16, heading };
                entries.push((CODEBOOK.cell(simd, &part.code), (part.code, owner)));
            });
            entries
        };
        let filed: Vec<_> = self.unfiled.par_iter().panic_fuse().map(entries).collect();
        self.unfiled.clear();
        for (cell, entry) in filed.into_iter().flatten() {
            self.cells[cell].push(entry);
        }
    }

    /// The sections that `Postings::new` reads.
    pub fn sections(mut self) -> [Box<dyn Array>; 7] {
        self.file_parts();
        let mut first_parts = vec![0];
        for cell in &self.cells {
            first_parts.push(first_parts[first_parts.len() - 1] + cell.len() as u32);
        }
        self.cells
            .par_iter_mut()
            .zip(&first_parts)
            .panic_fuse()
            .for_each(|(cell, &first)| sort_into_groups(cell, first as usize, LANES));

        let total = first_parts[CELLS] as usize;
        let block = |number: usize| {
            checkpoint();
            let cell = first_parts.partition_point(|&first| first as usize <= number * LANES) - 1;
            let skipped = number * LANES - first_parts[cell] as usize;
            let entries = self.cells[cell][skipped..]
                .iter()
                .chain(self.cells[cell + 1..].iter().flatten());
            let (mut owners, mut sums) = ([PartOwner::zeroed(); LANES], [0; CODE_BYTES]);
            let block = CodeBlock::new(entries.zip(&mut owners).take(LANES).map(
                |((code, owner), slot)| {
                    *slot = *owner;
                    sums = from_fn(|byte| sums[byte] + usize::from(code[byte]));
                    code
                },
            ));
            let count = LANES.min(total - number * LANES);
            (
                block,
                (owners, sums.map(|sum| ((sum + count / 2) / count) as u8)),
            )
        };
        let (blocks, (owners, means)): (Vec<_>, (Vec<_>, Vec<_>)) = (0..total.div_ceil(LANES))
            .into_par_iter()
            .panic_fuse()
            .map(block)
            .collect();
        [
            array(self.first_records),
            array(self.records),
            array(self.vertices),
            array(first_parts),
            array(blocks),
            array(owners),
            array(CodeBlock::all(&means)),
        ]
    }
}
