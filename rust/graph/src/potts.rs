//! The Potts model of superparamagnetic clustering (Blatt, Wiseman and Domany, 1996), sampled by
//! Swendsen and Wang's method.
//!
//! Each node has a *spin*, and each edge a *coupling* that favours equal spins at its ends. A
//! *sweep* freezes edges between equal spins at random, and gives each connected *patch* of frozen
//! edges a new random spin. Dense groups of nodes stay in one patch up to a higher temperature than
//! sparse ones do, so how often two spins agree tells whether their nodes belong together.

use crate::sparse::Node;
use crate::union_find::UnionFind;
use fastrand::Rng;
use rayon::prelude::*;
use shapekin_geometry::interrupt::checkpoint_after;

/// The states of a spin (q). The result depends little on it; more make transitions sharper.
const STATES: u8 = 20;

/// One graph of spins, simulated independently at several temperatures.
pub struct PottsModel {
    edges: Vec<[Node; 2]>,
    couplings: Vec<f64>,
    replicas: Vec<Replica>,
}

/// The state of the simulation at one temperature.
struct Replica {
    temperature: f64,
    random: Rng,
    spins: Vec<u8>,
    /// For each edge, the measured sweeps in which both ends were in one frozen patch.
    together: Vec<u32>,
    measured: u32,
}

impl PottsModel {
    pub fn new(
        count: usize,
        edges: Vec<[Node; 2]>,
        couplings: Vec<f64>,
        temperatures: &[f64],
        seed: u64,
    ) -> Self {
        let mut random = Rng::with_seed(seed);
        let replica = |&temperature| Replica {
            temperature,
            random: random.fork(),
            spins: vec![0; count],
            together: vec![0; edges.len()],
            measured: 0,
        };
        Self {
            replicas: temperatures.iter().map(replica).collect(),
            edges,
            couplings,
        }
    }

    /// Runs more sweeps at every temperature. They count towards the correlations only if `measure`
    /// is set, so that the spins can first come to equilibrium.
    pub fn sweep(&mut self, sweeps: usize, measure: bool) {
        let (edges, couplings) = (&self.edges, &self.couplings);
        self.replicas
            .par_iter_mut()
            .with_max_len(1)
            .for_each(|replica| replica.sweep(edges, couplings, sweeps, measure));
    }

    /// For each edge, how often the spins at its ends agree at the temperature numbered `level`.
    pub fn correlations(&self, level: usize) -> Vec<f32> {
        let (replica, by_chance) = (&self.replicas[level], f32::from(STATES).recip());
        let share = |together: u32| together as f32 / replica.measured as f32;
        replica
            .together
            .iter()
            .map(|&together| by_chance + (1.0 - by_chance) * share(together))
            .collect()
    }
}

impl Replica {
    fn sweep(&mut self, edges: &[[Node; 2]], couplings: &[f64], sweeps: usize, measure: bool) {
        let chance =
            |coupling: &f64| -(-coupling / self.temperature).exp_m1() * f64::from(u32::MAX);
        let chances: Vec<_> = couplings
            .iter()
            .map(|coupling| chance(coupling) as u32)
            .collect();
        let (mut patches, mut frozen) = (UnionFind::new(self.spins.len()), edges.to_vec());
        for _ in 0..sweeps {
            checkpoint_after(edges.len());
            // Listing the frozen bonds first avoids a branch that cannot be predicted.
            let mut count = 0;
            for (&[a, b], &chance) in edges.iter().zip(&chances) {
                frozen[count] = [a, b];
                let aligned = self.spins[a as usize] == self.spins[b as usize];
                count += usize::from(aligned & (self.random.u32(..) < chance));
            }
            patches.reset();
            for &bond in &frozen[..count] {
                patches.join(bond);
            }
            let roots = patches.roots();
            for (node, &root) in roots.iter().enumerate() {
                self.spins[node] = self.random.u8(..STATES);
                self.spins[node] = self.spins[root as usize];
            }
            if measure {
                self.measured += 1;
                for (together, &[a, b]) in self.together.iter_mut().zip(edges) {
                    *together += u32::from(roots[a as usize] == roots[b as usize]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_spins_agree_as_often_as_boltzmann_says() {
        let (coupling, temperatures) = (0.1, [0.02, 0.035, 0.1]);
        let mut model = PottsModel::new(2, vec![[0, 1]], vec![coupling], &temperatures, 3);
        model.sweep(400_000, true);
        for (level, temperature) in temperatures.iter().enumerate() {
            let aligned = (coupling / temperature).exp();
            let expected = aligned / (aligned + f64::from(STATES - 1));
            assert!((f64::from(model.correlations(level)[0]) - expected).abs() < 0.01);
        }
    }
}
