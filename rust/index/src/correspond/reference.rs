//! The chance model: the CPFs of a reference set, computed ahead for each cell of part space.

use super::code::{Code, WAVES, mirrored};
use super::codebook::Codebook;
use super::cpf::{Cpf, KNOTS, Radii, Ranks};
use super::distances::Codes;
use rayon::prelude::*;
use shapekin_geometry::t;

pub struct Reference {
    ranks: Ranks,
    codebook: Codebook,
    /// The exact table at the centre of each cell.
    tables: Vec<Radii>,
}

impl Reference {
    /// The reference set is `parts` and their mirror images. None if they are too few for a table.
    pub fn new(parts: &[Code]) -> Option<Self> {
        let ranks = Ranks::new(2 * parts.len())?;
        let parts: Vec<Code> = parts.iter().map(upright).collect();
        let codebook = Codebook::train(&parts, t!("G", 32) as usize, t!("C", 32) as usize);
        let centres: Vec<Code> = codebook.groups().flat_map(|(_, cells)| cells).collect();
        let parts = Codes::new(&parts);
        let tables = centres
            .par_iter()
            .map(|centre| ranks.compress(centre, &parts))
            .collect();
        Some(Self {
            ranks,
            codebook,
            tables,
        })
    }

    pub fn cpf(&self, code: &Code) -> Cpf<'_> {
        let (cell, offset) = self.codebook.cell(&upright(code));
        Cpf::new(
            self.tables[cell].map(|radius| radius + t!("ALPHA", 1) as f32 * offset),
            &self.ranks,
        )
    }

    /// Little-endian f32: the size of the reference set; then for each group its number of cells,
    /// its centre, their centres and their tables.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut words = vec![self.ranks.count() as f32];
        let mut tables = self.tables.iter();
        for (centre, cells) in self.codebook.groups() {
            words.push(cells.len() as f32);
            words.extend(centre.iter().chain(cells.as_flattened()));
            words.extend(tables.by_ref().take(cells.len()).flatten());
        }
        bytemuck::pod_collect_to_vec(&words)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let words: Vec<f32> = bytemuck::pod_collect_to_vec(bytes);
        let (&count, mut rest) = words.split_first()?;
        let (mut groups, mut tables) = (Vec::new(), Vec::new());
        while let Some(&cells) = rest.split_off_first() {
            let (&centre, centres) =
                take(&mut rest, 1 + usize::from(cells as u16))?.split_first()?;
            tables.extend(take::<KNOTS>(&mut rest, centres.len())?);
            groups.push((centre, centres.to_vec()));
        }
        let ranks = Ranks::new(count as usize).filter(|_| !tables.is_empty())?;
        Some(Self {
            ranks,
            codebook: Codebook::new(groups),
            tables,
        })
    }
}

fn take<'a, const N: usize>(words: &mut &'a [f32], rows: usize) -> Option<&'a [[f32; N]]> {
    Some(words.split_off(..rows * N)?.as_chunks().0)
}

/// The same one of a part and its mirror image. They have one CPF, so half the cells will do.
fn upright(code: &Code) -> Code {
    // The second wave across the chord, which tells an S from a Z, is the largest to change sign.
    let mut signs = code[WAVES + 1..].iter().chain(&code[WAVES..=WAVES]);
    if signs
        .find(|&&value| value != 0.0)
        .is_some_and(|&value| value < 0.0)
    {
        mirrored(code)
    } else {
        *code
    }
}
