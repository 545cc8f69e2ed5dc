//! What a segment holds for searches by tolerance: each shape's radii, and its list of witnesses.

use crate::container::{Array, Container, Damaged, Section, array};
use shapekin_matcher::difference::{Radii, Witness};

/// The sections that hold the radii and the witnesses.
pub struct WitnessLists {
    pub radii: Section<Radii>,
    /// For each shape, where its witnesses end.
    ends: Section<u64>,
    witnesses: Section<Witness>,
}

impl WitnessLists {
    pub fn new(container: &Container, first_section: usize) -> Result<Self, Damaged> {
        Ok(Self {
            radii: container.section(first_section)?,
            ends: container.section(first_section + 1)?,
            witnesses: container.section(first_section + 2)?,
        })
    }

    #[inline]
    pub fn of<'a>(&self, container: &'a Container, shape: usize) -> Result<&'a [Witness], Damaged> {
        let end = |shape: usize| container.one(&self.ends, shape).map(|&end| end as usize);
        let start = shape.checked_sub(1).map_or(Ok(0), end)?;
        container.get(&self.witnesses, start..end(shape)?)
    }
}

#[derive(Default)]
pub struct WitnessListsBuilder {
    radii: Vec<Radii>,
    ends: Vec<u64>,
    witnesses: Vec<Witness>,
}

impl WitnessListsBuilder {
    pub fn add_shape(&mut self, radii: Radii, witnesses: &[Witness]) {
        self.radii.push(radii);
        self.witnesses.extend(witnesses);
        self.ends.push(self.witnesses.len() as u64);
    }

    /// The sections that [`WitnessLists::new`] reads.
    pub fn sections(self) -> [Box<dyn Array>; 3] {
        [array(self.radii), array(self.ends), array(self.witnesses)]
    }
}
